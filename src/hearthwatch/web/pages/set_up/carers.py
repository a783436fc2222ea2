"""Inviting carers, clinicians and the person themself."""

from collections.abc import Callable

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.clock import DAY
from hearthwatch.model.errors import NotFoundError
from hearthwatch.model.urls import is_this_computer
from hearthwatch.service.admission import invitations
from hearthwatch.service.rights import accounts, grants
from hearthwatch.service.rights.access import Access, Act, Role, Viewer, log_look, viewers_of
from hearthwatch.service.set_up import guide
from hearthwatch.store import schema
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.set_up.steps import GUIDE, address_for_links, after, path_of, show_step
from hearthwatch.web.pages.templating import qr_code
from hearthwatch.web.pages.wording import LEVELS
from hearthwatch.web.shapes import Id

ROLES = {Role.CARER: "Family, friend or carer", Role.CLINICIAN: "Nurse or doctor"}

router = page_router()


@router.get(GUIDE + "/carers")
def show_carers(page: ThisPage, person_id: Id) -> Response:
    return _show(page, person_id)


@router.post(GUIDE + "/carers")
def go_on(page: ThisPage, person_id: Id) -> Response:
    with page.visit.acting(person_id, Act.ADMINISTER) as (connection, _):
        guide.record(connection, person_id, "carers")
    return page.go_to(after(person_id, "carers"))


@router.post(GUIDE + "/carers/invite")
def invite_carer(page: ThisPage, person_id: Id) -> Response:
    def make(connection: Connection, access: Access) -> Viewer:
        role = page.chosen("role", ROLES, "Say who they are.")
        account = accounts.add(
            connection, page.form.get("name", ""), role, page.visit.now, organisation_id=access.person.organisation_id
        )
        _give(page, connection, access, account)
        return account

    return _invite(page, person_id, make)


@router.post(GUIDE + "/carers/person")
def invite_person(page: ThisPage, person_id: Id) -> Response:
    def make(connection: Connection, access: Access) -> Viewer:
        return accounts.add(connection, page.form.get("name", ""), Role.PERSON, page.visit.now, access.person)

    return _invite(page, person_id, make)


@router.post(GUIDE + "/carers/again")
def invite_again(page: ThisPage, person_id: Id) -> Response:
    def find(connection: Connection, access: Access) -> Viewer:
        for one in viewers_of(connection, access.person):
            if str(one.viewer.id) == page.form.get("account"):
                return one.viewer
        raise NotFoundError("There is no such account.")

    return _invite(page, person_id, find)


@router.post(GUIDE + "/carers/known")
def add_known(page: ThisPage, person_id: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        account = accounts.named_for(connection, access.person, page.form.get("name", ""))
        _give(page, connection, access, account)
        return f"{account.name} can now see {access.person.name}."

    back = path_of(person_id, "carers")
    return page.save_for(person_id, (Act.ADMINISTER,), change, back, lambda: _show(page, person_id))


def _give(page: Page, connection: Connection, access: Access, account: Viewer) -> None:
    level = page.chosen("level", LEVELS, "Choose what they may see.")
    grants.give(connection, access, account, level, None, page.visit.now)


def _invite(page: Page, person_id: int, find: Callable[[Connection, Access], Viewer]) -> Response:
    def act() -> Response:
        with page.visit.acting(person_id, Act.ADMINISTER) as (connection, access):
            account = find(connection, access)
            code = invitations.invite(connection, account, page.visit.now)
            link = f"{address_for_links(page, connection)}{invitations.PREFIX}{code}"
            log_look(connection, access, f"made a link for {account.name} to choose a password", page.visit.now)
        invited = {"name": account.name, "link": link, "picture": qr_code(link), "is_local": is_this_computer(link)}
        return _show(page, person_id, invited)

    return page.attempt(act, lambda: _show(page, person_id))


def _show(page: Page, person_id: int, invited: object = None) -> Response:
    with page.visit.looking(person_id, Act.ADMINISTER, "who has access") as (connection, access):
        holders = grants.holdings(connection, access.person)
        states = invitations.states(connection, [one.account_id for one in holders], page.visit.now)
        alike = schema.accounts.c.organisation_id == access.person.organisation_id
        others = [row.name for row in accounts.listed(connection, alike) if row.role in ROLES and row.id not in states]
    return show_step(
        page,
        access,
        "carers",
        holders=holders,
        states=states,
        others=sorted(others),
        invited=invited,
        roles=ROLES,
        levels=LEVELS,
        days=round(invitations.LASTS / DAY),
    )
