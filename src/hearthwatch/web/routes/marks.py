"""What people tell us about a person's time: marks, and pauses."""

from zoneinfo import ZoneInfo

from pydantic import Field

from hearthwatch.model.errors import InputError
from hearthwatch.model.meanings.values import EARLIEST, FIRST_YEAR, LAST_YEAR, LATEST
from hearthwatch.model.typed import time_of
from hearthwatch.service.editing import marking
from hearthwatch.service.rights.access import Act, log_look
from hearthwatch.store import marks
from hearthwatch.store.marks import Marked
from hearthwatch.web.paging import MOMENT, Cursor, During, Page, Paging
from hearthwatch.web.shapes import Asked, Id, Note, Shown, Time
from hearthwatch.web.visit import Visiting, routers

# The others name sensors, or start and end with a sign of life.
_SEEN_AT_ANY_LEVEL = (Marked.AWAY, Marked.VISITORS, Marked.PAUSE)

router, _ = routers("Marks")


class NewMark(Asked):
    kind: Marked = Field(description=f"One of: {', '.join(marking.ACTS)}.")
    start: str | None = Field(default=None, alias="from", max_length=100, description=f"{MOMENT} By default, now.")
    end: str | None = Field(default=None, alias="to", max_length=100, description=f"{MOMENT} A date is included.")
    sensor: str | None = Field(default=None, max_length=1_000, description="For sensor_removed.")
    note: Note = ""


class Mark(Shown):
    id: str
    kind: Marked
    start: Time = Field(serialization_alias="from")
    end: Time | None = Field(serialization_alias="to")
    subject: str = Field(description="The sensor or source, if it is about one.")
    made_at: Time
    made_by: str
    note: str


class Pause(Asked):
    hours: float = Field(gt=0, strict=True)


@router.get("/people/{person_id}/marks")
def list_marks(visit: Visiting, person_id: Id, period: During, pager: Paging) -> Page[Mark]:
    """Those that touch the period. Below the level home, only time away, visitors and pauses."""
    with visit.looking(person_id, Act.SEE_ALERTS, "marks") as (connection, access):
        start, end = period.seconds(zone := access.person.zone)
        every = marks.load(connection, person_id, *(() if access.allows(Act.SEE_HOME) else _SEEN_AT_ANY_LEVEL))
    found = (mark for mark in every if mark.start < end and mark.span[1] > start)
    return pager.page_of_all(found, lambda mark: Cursor(mark.start, text=mark.id), lambda mark: Mark.of(mark, zone))


@router.post("/people/{person_id}/marks", status_code=201)
def add_mark(visit: Visiting, person_id: Id, new: NewMark) -> Mark:
    with visit.acting(person_id, Act.SEE_ALERTS) as (connection, access):  # `marking` checks for each kind
        zone = access.person.zone
        start, end = time_in_range(new.start, zone), time_in_range(new.end, zone, end=True)
        return Mark.of(marking.add(connection, access, new.kind, start, end, visit.now, new.sensor, new.note), zone)


@router.delete("/people/{person_id}/marks/{mark_id}", status_code=204)
def remove_mark(visit: Visiting, person_id: Id, mark_id: str) -> None:
    with visit.acting(person_id, Act.SEE_ALERTS) as (connection, access):
        marking.remove(connection, access, mark_id)


@router.put("/people/{person_id}/pause")
def pause(visit: Visiting, person_id: Id, wanted: Pause) -> Mark:
    """Nothing is kept but alarms, room temperatures and batteries. It ends by itself."""
    with visit.acting(person_id, Act.GOVERN) as (connection, access):
        log_look(connection, access, "paused the watching", visit.now)
        return Mark.of(marking.pause(connection, access, wanted.hours, visit.now), access.person.zone)


@router.delete("/people/{person_id}/pause", status_code=204)
def resume(visit: Visiting, person_id: Id) -> None:
    with visit.acting(person_id, Act.GOVERN) as (connection, access):
        marking.resume(connection, access, visit.now)
        log_look(connection, access, "ended any pause", visit.now)


def time_in_range(text: str | None, zone: ZoneInfo, end: bool = False) -> float | None:
    time = None if text is None else time_of(text, zone, end=end)
    if time is not None and not EARLIEST <= time <= LATEST:
        raise InputError(f"A time must lie in the years {FIRST_YEAR} to {LAST_YEAR}.")
    return time
