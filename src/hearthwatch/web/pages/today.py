"""A carer's first page: how things stand, and marking time away or visitors."""

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.clock import DAY_STARTS, HOUR, day_of, time_at
from hearthwatch.model.errors import InputError
from hearthwatch.service.audience import channels
from hearthwatch.service.editing import marking
from hearthwatch.service.rights.access import Access, Act, Role
from hearthwatch.service.set_up import guide
from hearthwatch.service.status import NO_CHANNEL, NO_CONSENT, moment, status_of
from hearthwatch.service.views.today import day_beside_usual
from hearthwatch.service.views.whereabouts import is_shared_by
from hearthwatch.store import monitors
from hearthwatch.store.marks import Marked
from hearthwatch.web.day_picture import picture_of
from hearthwatch.web.pages import live
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.shapes import Id

LENGTHS = {
    Marked.AWAY: {"today": "For the rest of today", "night": "Until tomorrow night", "open": "Until they are back"},
    Marked.VISITORS: {"hours": "For 3 hours", "today": "For the rest of today", "week": "Staying for a week"},
}
_MORE_DAYS = {"today": 0, "night": 1, "week": 7}

router = page_router()


@router.get("/people/{person_id}")
def show_today(page: ThisPage, person_id: Id) -> Response:
    access, now = live.look(page, person_id, "how things are today"), page.visit.now
    person, day = access.person, None
    with page.gate.hub.db.read() as connection:
        status = status_of(connection, person, now)
        is_tracked = monitors.get(connection, person.id).newest_fix is not None
        has_company = bool(guide.answers(connection, person.id).get("household"))
        viewer = access.viewer
        is_reached = viewer.role is Role.PERSON or bool(channels.of_accounts(connection, [viewer.id or 0]))
        if not access.allows(Act.SEE_DAYS):
            status = status._replace(last_sign_at=None)
        elif status.last_sign_at is not None:
            day = day_beside_usual(connection, person, now, status.last_sign_at if status.doubt else now)
    return page.show(
        "today.html",
        access,
        status=status,
        picture=day and picture_of(day, moment(now, person, now)),
        marked={mark.kind: mark for mark in status.marks if mark.kind in LENGTHS},
        mapped=[row.id for row in status.open_alerts if is_tracked and is_shared_by(row)],
        lengths=LENGTHS,
        no_channel=NO_CHANNEL,
        no_consent=NO_CONSENT,
        has_company=has_company,
        is_reached=is_reached,
        **live.time_words(person, now),
    )


@router.post("/people/{person_id}/mark")
def add_mark(page: ThisPage, person_id: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        kind, length, now = page.form.get("kind", ""), page.form.get("length", ""), page.visit.now
        if kind not in LENGTHS or length not in LENGTHS[Marked(kind)]:
            raise InputError("Choose away or visitors, and for how long.")
        zone, end = access.person.zone, now + 3 * HOUR if length == "hours" else None
        if length in _MORE_DAYS:
            end = time_at(day_of(now, zone) + 1 + _MORE_DAYS[length], DAY_STARTS, zone)
        # A second tap, or a second carer, must not leave a mark behind the one that is undone.
        if all(mark.kind != kind for mark in status_of(connection, access.person, now).marks):
            marking.add(connection, access, Marked(kind), None, end, now)
        return "Marked as away." if kind == Marked.AWAY else "Visitors marked."

    return page.save_for(person_id, (Act.MARK,), change, f"/people/{person_id}", lambda: show_today(page, person_id))


@router.post("/people/{person_id}/unmark")
def undo_mark(page: ThisPage, person_id: Id) -> Response:
    with page.visit.acting(person_id, Act.MARK) as (connection, access):
        marking.remove(connection, access, page.form.get("mark", ""))
    return page.go_to(f"/people/{person_id}", "The mark has been taken off.")


@router.post("/people/{person_id}/end-mark")
def end_mark(page: ThisPage, person_id: Id) -> Response:
    with page.visit.acting(person_id, Act.MARK) as (connection, access):
        marking.finish(connection, access, page.form.get("mark", ""), page.visit.now)
    return page.go_to(f"/people/{person_id}", "The mark has ended.")
