"""The queue, with the contacts of whomever the viewer has claimed."""

import math
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import Query, Response
from sqlalchemy import Connection

from hearthwatch.model.desk import WORDS, Outcome
from hearthwatch.model.errors import ConflictError, NotFoundError
from hearthwatch.service.audience import teams
from hearthwatch.service.desk import claims, contacts, incidents, queue
from hearthwatch.service.desk.queue import Part
from hearthwatch.service.rights import glances
from hearthwatch.service.rights.access import Access, Act, Viewer
from hearthwatch.service.status import is_running, moment
from hearthwatch.store import organisations
from hearthwatch.web.pages import live
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.paging import Period
from hearthwatch.web.routes.desk import response_times_file
from hearthwatch.web.shapes import Id

A_PAGE, MOST_OWN = 25, 100
TRIES = 20  # for "the next", while colleagues claim the same ones

router = page_router()


@router.get("/desk")
def show_desk(
    page: ThisPage,
    show: Literal["waiting", "grouped", "others"] = "waiting",
    all_teams: bool = False,
    number: Annotated[int, Query(ge=1, le=100_000)] = 1,
) -> Response:
    viewer, now, db, part = page.visit.viewer, page.visit.now, page.gate.hub.db, Part(show)
    with db.read() as connection:
        view = queue.view(connection, viewer, now, all_teams)
        counts = view.counts(connection)
        pages = max(1, math.ceil(counts[part] / A_PAGE))
        number = min(number, pages)
        mine = view.entries(connection, Part.MINE, MOST_OWN)
        listed = view.entries(connection, part, A_PAGE, skip=(number - 1) * A_PAGE)
        found: dict[str, Any] = {
            "contacts": {one.access.person.id: contacts.load(connection, one.access.person.id) for one in mine},
            "incidents": incidents.open_now(connection, viewer),
            "organisations": {one.id: one.name for one in organisations.listed(connection)},
            "has_team": bool(teams.joined_by(connection, viewer)),
            "is_running": is_running(connection, now),
        }
    glances.keep(db, [one.access for one in mine + listed], queue.WHAT, now)
    glances.keep(db, [one.access for one in mine], contacts.WHAT, now)
    found |= {"show": show, "all_teams": all_teams, "number": number, "pages": pages, "path": _path}
    found |= {"ago": partial(live.ago, now=now), "at": partial(moment, now=now), "dialled": contacts.dialled}
    found |= {"outcomes": [("", "Choose…"), *((one, WORDS[one]) for one in Outcome)]}
    found |= {"is_held": partial(claims.is_held_by, viewer=viewer)}
    return page.show("desk/queue.html", counts=counts, mine=mine, listed=listed, **found)


@router.post("/desk/next")
def claim_next(page: ThisPage) -> Response:
    visit = page.visit
    with page.gate.hub.db.read() as connection:
        view = queue.view(connection, visit.viewer, visit.now, bool(page.form.get("all_teams")))
        first = view.entries(connection, Part.WAITING, TRIES) or view.entries(connection, Part.GROUPED, TRIES)
    for alert in (entry.ticket.alert_id for entry in first):
        try:
            with visit.acting(alert, Act.RESPOND) as (connection, access):
                claims.claim(connection, access, alert, visit.now)
        except (ConflictError, NotFoundError):
            continue
        return page.go_to(f"{_back(page)}#alert-{alert}", f"You have claimed the alert for {access.person.name}.")
    return page.go_to(_back(page), "Colleagues have just claimed those. Try again." if first else "Nothing is waiting.")


@router.post("/desk/alerts/{alert_id}/claim")
def claim(page: ThisPage, alert_id: str) -> Response:
    return _on_ticket(page, alert_id, "You have claimed the alert for {}.", claims.claim, f"#alert-{alert_id}")


@router.post("/desk/alerts/{alert_id}/release")
def release(page: ThisPage, alert_id: str) -> Response:
    return _on_ticket(page, alert_id, "You have put back the alert for {}.", claims.release)


@router.post("/desk/alerts/{alert_id}/close")
def close(page: ThisPage, alert_id: str) -> Response:
    def act(connection: Connection, access: Access, alert: str, now: float, note: str) -> None:
        claims.close(connection, access, alert, page.chosen("outcome", Outcome, "Choose an outcome."), now, note)

    return _on_ticket(page, alert_id, "The alert for {} is closed.", act)


@router.post("/desk/incidents/{incident_id}/claim")
def claim_incident(page: ThisPage, incident_id: Id) -> Response:
    return _on_incident(page, incident_id, "The incident is yours.", incidents.claim)


@router.post("/desk/incidents/{incident_id}/split")
def split_incident(page: ThisPage, incident_id: Id) -> Response:
    return _on_incident(page, incident_id, "Each alert will stand alone.", incidents.split)


@router.get("/desk/response-times")
def download_response_times(page: ThisPage, start: str = "", end: str = "") -> Response:
    return response_times_file(page.visit, Period(start or None, end or None))


def _on_ticket(
    page: Page, alert: str, said: str, deed: Callable[[Connection, Access, str, float, str], None], anchor: str = ""
) -> Response:
    def change(connection: Connection, access: Access) -> str:
        deed(connection, access, alert, page.visit.now, page.form.get("note", ""))
        return said.format(access.person.name)

    return page.save_for(alert, (Act.RESPOND,), change, _back(page) + anchor, lambda: _show_again(page))


def _on_incident(
    page: Page, number: int, said: str, deed: Callable[[Connection, Viewer, int, float], None]
) -> Response:
    def change(connection: Connection) -> str:
        deed(connection, page.visit.viewer, number, page.visit.now)
        return said

    return page.save(change, _back(page), lambda: _show_again(page))


def _show_again(page: Page) -> Response:
    return show_desk(page, all_teams=bool(page.form.get("all_teams")))


def _back(page: Page) -> str:
    return _path("waiting", bool(page.form.get("all_teams")))


def _path(show: str, all_teams: bool, number: int = 1) -> str:
    asked = {"show": show != "waiting" and show, "all_teams": all_teams and "true", "number": number > 1 and number}
    query = urlencode({name: value for name, value in asked.items() if value})
    return "/desk" + "?" * bool(query) + query
