"""A person's alerts, and one alert with its evidence and what carers did about it."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import Query, Response
from sqlalchemy import Connection

from hearthwatch.model.alert import Level
from hearthwatch.model.errors import InputError
from hearthwatch.service.messages import answers
from hearthwatch.service.rights import veil
from hearthwatch.service.rights.access import Access, Act
from hearthwatch.service.status import status_of
from hearthwatch.service.status_columns import ASKS_SOMETHING
from hearthwatch.service.views import whereabouts
from hearthwatch.service.views.evidence import evidence_for
from hearthwatch.store import alerts, schema
from hearthwatch.web.day_picture import picture_of
from hearthwatch.web.pages import live
from hearthwatch.web.pages.alert_facts import facts_of
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.shapes import Id

A_PAGE = 15
SNOOZES = {
    Level.URGENT: {"15": "15 minutes", "60": "1 hour", "240": "4 hours"},
    Level.NOTICE: {"1440": "1 day", "4320": "3 days", "10080": "1 week"},
}

router = page_router()


@router.get("/people/{person_id}/alerts")
def list_alerts(
    page: ThisPage,
    person_id: Id,
    show: Literal["main", "info"] = "main",
    number: Annotated[int, Query(ge=1, le=100_000)] = 1,
) -> Response:
    access, now = live.look(page, person_id, "alerts"), page.visit.now
    is_info = schema.alerts.c.level == Level.INFO
    among = veil.alerts_for(access) & (is_info if show == "info" else ~is_info & ~ASKS_SOMETHING)
    with page.gate.hub.db.read() as connection:
        status = status_of(connection, access.person, now)
        rows = alerts.newest(connection, person_id, among, (number - 1) * A_PAGE, A_PAGE + 1)
    listed: dict[str, Any] = {"rows": rows[:A_PAGE], "has_more": len(rows) > A_PAGE, "show": show, "number": number}
    return page.show("alerts.html", access, status=status, **live.time_words(access.person, now) | listed)


@router.get("/alerts/{alert_id}")
def show_alert(page: ThisPage, alert_id: str) -> Response:
    access, db, now = live.look(page, alert_id, "an alert and its evidence"), page.gate.hub.db, page.visit.now
    with db.read() as connection:
        is_shared = whereabouts.is_shared_by(alert := veil.visible_alert(connection, access, alert_id))
    with db.write() if is_shared else db.read() as connection:
        if is_shared:  # it may have ended since
            alert = alerts.get(connection, access.person.id, alert_id)
        facts = facts_of(connection, access, alert, whereabouts.How.PAGE, now)
        evidence = None if facts["found"] else evidence_for(connection, access, alert, now)
    snoozes = None if answers.why_no_snooze(alert) else SNOOZES[alert.level]
    facts |= {"evidence": evidence, "picture_of": picture_of, "snoozes": snoozes}
    return page.show("alert.html", access, charts=bool(evidence and evidence.figure), **facts)


@router.post("/alerts/{alert_id}/acknowledge")
def acknowledge(page: ThisPage, alert_id: str) -> Response:
    return _answer(page, alert_id, "Acknowledged.", answers.acknowledge)


@router.post("/alerts/{alert_id}/snooze")
def snooze(page: ThisPage, alert_id: str) -> Response:
    def act(connection: Connection, access: Access, alert: str, now: float) -> None:
        minutes = page.form.get("minutes", "")
        if not any(minutes in choices for choices in SNOOZES.values()):
            raise InputError("Choose how long to snooze it for.")
        answers.snooze(connection, access, alert, int(minutes), now)

    return _answer(page, alert_id, "Snoozed.", act)


@router.post("/alerts/{alert_id}/note")
def add_note(page: ThisPage, alert_id: str) -> Response:
    def act(connection: Connection, access: Access, alert: str, now: float) -> None:
        if not page.form.get("note"):
            raise InputError("Write the note first.")

    return _answer(page, alert_id, "Your note has been saved.", act)


@router.post("/alerts/{alert_id}/feedback")
def give_feedback(page: ThisPage, alert_id: str) -> Response:
    def act(connection: Connection, access: Access, alert: str, now: float) -> None:
        if page.form.get("useful") not in ("yes", "no"):
            raise InputError("Choose useful or not useful.")
        answers.give_feedback(connection, access, alert, page.form["useful"] == "yes", now)

    return _answer(page, alert_id, "Thank you. Your answer has been saved.", act)


@router.post("/alerts/{alert_id}/fine")
def call_trip_fine(page: ThisPage, alert_id: str) -> Response:
    return _answer(page, alert_id, "You have said that the trip was fine.", answers.call_trip_fine)


@router.post("/alerts/{alert_id}/not-fine")
def take_back_fine(page: ThisPage, alert_id: str) -> Response:
    return _answer(page, alert_id, "That has been taken back.", answers.take_back_fine)


def _answer(page: Page, alert_id: str, said: str, answer: Callable[[Connection, Access, str, float], None]) -> Response:
    """A note that has been typed is saved with whichever answer is given."""

    def change(connection: Connection, access: Access) -> str:
        veil.visible_alert(connection, access, alert_id)
        answer(connection, access, alert_id, page.visit.now)
        if note := page.form.get("note"):
            answers.add_note(connection, access, alert_id, note, page.visit.now)
        return said

    return page.save_for(alert_id, (Act.RESPOND,), change, f"/alerts/{alert_id}", lambda: show_alert(page, alert_id))
