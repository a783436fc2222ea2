"""Setting up the desk: teams, their members and people, and alarm centres."""

from collections.abc import Callable

from fastapi import Response
from sqlalchemy import Connection, select

from hearthwatch.model.errors import InputError
from hearthwatch.service.admission import managing
from hearthwatch.service.audience import teams
from hearthwatch.service.audience.teams import Team
from hearthwatch.service.desk import centres
from hearthwatch.service.rights.access import managed_by, require_manager, require_owner, staff_of
from hearthwatch.store import schema
from hearthwatch.store.schema import accounts
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.shapes import Id

router = page_router()


@router.get("/desk/teams")
def show_teams(page: ThisPage) -> Response:
    require_manager(viewer := page.visit.viewer)
    with page.gate.hub.db.read() as connection:
        theirs = managing.visible(connection, viewer)
        found = teams.where(connection, managed_by(viewer, schema.teams))
        staff = select(accounts.c.id, accounts.c.name).order_by(accounts.c.key)
        return page.show(
            "desk/teams.html",
            organisations=theirs,
            teams=[(team, teams.members(connection, team), teams.headcount(connection, team)) for team in found],
            staff={one.id: connection.execute(staff.where(staff_of(one.id))).all() for one in theirs},
            centres=centres.where(connection, managed_by(viewer, accounts)),
        )


@router.post("/desk/organisations/{organisation_id}/teams")
def add_team(page: ThisPage, organisation_id: Id) -> Response:
    def change(connection: Connection) -> str:
        organisation = managing.organisation(connection, page.visit.viewer, organisation_id)
        teams.add(connection, organisation.id, page.form.get("name", ""))
        return "The team has been added."

    return _save(page, change)


@router.post("/desk/teams/{team_id}/members")
def add_member(page: ThisPage, team_id: Id) -> Response:
    return _on_team(
        page,
        team_id,
        lambda connection, team: teams.join(connection, team, _number(page, "account", "Choose a member of staff.")),
    )


@router.post("/desk/teams/{team_id}/members/{account_id}/remove")
def remove_member(page: ThisPage, team_id: Id, account_id: Id) -> Response:
    return _on_team(page, team_id, lambda connection, team: teams.leave(connection, team, account_id))


@router.post("/desk/teams/{team_id}/minutes")
def set_minutes(page: ThisPage, team_id: Id) -> Response:
    return _on_team(
        page,
        team_id,
        lambda connection, team: teams.set_claim_minutes(
            connection, team, _number(page, "minutes", "Give whole minutes.")
        ),
    )


@router.post("/desk/teams/{team_id}/people")
def assign_people(page: ThisPage, team_id: Id) -> Response:
    def deed(connection: Connection, team: Team) -> None:
        teams.assign_named(connection, team, page.form.get("people", "").splitlines())

    return _on_team(page, team_id, deed)


@router.post("/desk/teams/{team_id}/remove")
def remove_team(page: ThisPage, team_id: Id) -> Response:
    return _on_team(page, team_id, teams.remove)


@router.post("/desk/organisations/{organisation_id}/centres")
def add_centre(page: ThisPage, organisation_id: Id) -> Response:
    def change(connection: Connection) -> Response:
        require_owner(page.visit.viewer)
        organisation, form = managing.organisation(connection, page.visit.viewer, organisation_id), page.form
        centre, keys = centres.add(
            connection, organisation.id, form.get("name", ""), form.get("webhook") or None, page.visit.now
        )
        return page.show("desk/keys.html", centre=centre, keys=keys)

    return _save(page, change)


@router.post("/desk/centres/{centre_id}/remove")
def remove_centre(page: ThisPage, centre_id: Id) -> Response:
    require_owner(page.visit.viewer)
    with page.visit.changing() as connection:
        centres.remove(connection, centres.get(connection, centre_id))
    return page.go_to("/desk/teams", "The alarm centre has been removed.")


def _number(page: Page, name: str, otherwise: str) -> int:
    text = page.form.get(name, "")
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise InputError(otherwise)
    return int(text)


def _on_team(page: Page, team_id: int, deed: Callable[[Connection, Team], object]) -> Response:
    def change(connection: Connection) -> str:
        deed(connection, teams.managed(connection, page.visit.viewer, team_id))
        return "Saved."

    return _save(page, change)


def _save(page: Page, change: Callable[[Connection], Response | str]) -> Response:
    require_manager(page.visit.viewer)
    return page.save(change, "/desk/teams", lambda: show_teams(page))
