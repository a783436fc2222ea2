"""The list of organisations, and one organisation's people, tokens and ways to log in."""

from collections.abc import Callable
from typing import Any

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.errors import InputError
from hearthwatch.model.zones import parse_zone
from hearthwatch.service.admission import identities, log_ins, managing
from hearthwatch.service.admission.identities import Provider
from hearthwatch.service.rights import tokens
from hearthwatch.service.rights.access import Role, require_manager, require_owner
from hearthwatch.store import organisations, people
from hearthwatch.store.organisations import Organisation
from hearthwatch.store.people import Person
from hearthwatch.web.pages import work_log_in
from hearthwatch.web.pages.organisation.shown_once import show_secret
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.settings import forms
from hearthwatch.web.shapes import Id

router = page_router()
PATH = "/organisations/{number}"
Change = Callable[[Connection, Organisation], Response | str]


@router.get("/organisations")
def list_organisations(page: ThisPage) -> Response:
    require_manager(viewer := page.visit.viewer)
    if viewer.role is Role.ADMIN:
        return page.go_to(PATH.format(number=viewer.organisation_id))
    with page.gate.hub.db.read() as connection:
        found = [(one, managing.size_of(connection, one.id)) for one in organisations.listed(connection)]
    return page.show("organisation/list.html", found=found)


@router.post("/organisations")
def add_organisation(page: ThisPage) -> Response:
    require_owner(page.visit.viewer)

    def change(connection: Connection) -> Response:
        made = organisations.add(connection, page.form.get("name", ""), page.visit.now)
        return page.go_to(PATH.format(number=made.id), "Added. Next, give it an admin, under Accounts.")

    return page.save(change, "/organisations", lambda: list_organisations(page))


@router.get(PATH)
def show(page: ThisPage, number: Id) -> Response:
    with page.gate.hub.db.read() as connection:
        shown: dict[str, Any] = {
            "organisation": managing.organisation(connection, page.visit.viewer, number),
            "size": managing.size_of(connection, number),
            "gateways": tokens.of_gateways(connection, number),
            "provider": identities.provider_of(connection, number),
            "redirect_uri": work_log_in.redirect_uri(page, connection, number),
        }
    return page.show("organisation/overview.html", **shown)


@router.post(PATH + "/person")
def add_person(page: ThisPage, number: Id) -> Response:
    def change(connection: Connection, _: Organisation) -> Response:
        zone = parse_zone(page.form.get("zone", ""))
        person = people.add(connection, page.form.get("name", ""), zone, page.visit.now, number)
        return page.go_to(forms.path_of(person.id, "sharing"), "Added. Now record who agreed to this, under Consent.")

    return save(page, number, change)


@router.post(PATH + "/tokens")
def add_token(page: ThisPage, number: Id) -> Response:
    def change(connection: Connection, organisation: Organisation) -> Response:
        name = page.form.get("person", "")[:200]
        holder: Person | Organisation | None = people.find_in(connection, number, name) if name else organisation
        if holder is None:
            raise InputError("Nobody in the organisation has that name.")
        issued = tokens.add(connection, holder, page.form.get("label", ""), page.visit.now)
        about = f"It can send readings for {'them' if name else 'all of its people'}, and can read nothing."
        return show_secret(page, f"A token for {holder.name}", about, issued.token, PATH.format(number=number))

    return save(page, number, change)


@router.post(PATH + "/tokens/{token}/revoke")
def revoke_token(page: ThisPage, number: Id, token: Id) -> Response:
    def change(connection: Connection, _: Organisation) -> str:
        forms.require_tick(page)
        tokens.revoke_as(connection, page.visit.viewer, token)
        return "Revoked."

    return save(page, number, change)


@router.post(PATH + "/passwords")
def allow_passwords(page: ThisPage, number: Id) -> Response:
    def change(connection: Connection, _: Organisation) -> str:
        log_ins.allow_passwords(connection, number, bool(page.form.get("is_enough")))
        return "Saved."

    return save(page, number, change)


@router.post(PATH + "/provider")
def set_provider(page: ThisPage, number: Id) -> Response:
    """The server will connect to it, so only the owner may set it."""
    require_owner(page.visit.viewer)
    page.visit.require_unsealed()

    def change(connection: Connection, _: Organisation) -> str:
        given = Provider(*(page.form.get(name, "") for name in Provider._fields))
        stored = identities.provider_of(connection, number)
        if stored and stored[:2] == given[:2] and not given.client_secret:  # the form never holds the secret
            given = stored
        identities.set_provider(connection, number, given if given.issuer else None)
        return "Saved."

    return save(page, number, change)


@router.post(PATH + "/remove")
def remove(page: ThisPage, number: Id) -> Response:
    require_owner(page.visit.viewer)

    def change(connection: Connection, organisation: Organisation) -> Response:
        managing.remove(connection, number)
        return page.go_to("/organisations", f"{organisation.name} is removed.")

    return save(page, number, change)


def save(page: Page, number: int, change: Change, show_again: Callable[[Page, int], Response] = show) -> Response:
    return page.save(
        lambda connection: change(connection, managing.organisation(connection, page.visit.viewer, number)),
        PATH.format(number=number),
        lambda: show_again(page, number),
    )
