"""What came in from a person's home and phone, and what was made of it."""

import math
from collections.abc import Generator, Iterator
from itertools import chain, islice
from typing import Any

from fastapi.responses import StreamingResponse
from pydantic import Field
from sqlalchemy import Connection, select
from starlette.types import Receive, Scope, Send

from hearthwatch.model import alert
from hearthwatch.model.alert import Level, Shift, Topic
from hearthwatch.model.errors import NotFoundError
from hearthwatch.model.guess import sensor_key
from hearthwatch.model.sensor import Kind, RoomType
from hearthwatch.model.settings import Correction
from hearthwatch.service.editing import settings
from hearthwatch.service.rights import veil
from hearthwatch.service.rights.access import Access, Act, log_look
from hearthwatch.service.stepping import days
from hearthwatch.service.stepping.context import context_of
from hearthwatch.service.views import exports
from hearthwatch.service.views.exports import Export
from hearthwatch.store import results, schema, sensors
from hearthwatch.store.chunks import fixes
from hearthwatch.store.chunks.block import MICROS
from hearthwatch.store.sensors import StoredSensor
from hearthwatch.web.paging import LARGEST_PAGE, Cursor, During, Page, Paging
from hearthwatch.web.shapes import Asked, Id, Shown, Time
from hearthwatch.web.visit import Visiting, routers

router, _ = routers("History")


class Sensor(Shown):
    name: str
    kind: Kind
    room: str
    room_type: RoomType
    guessed: bool = Field(description="Whether the kind was guessed from the name.")
    criticality: float
    correction: dict[str, str | float]
    source: str = Field(description="Empty for files and the API.")
    first_heard_at: Time
    last_heard_at: Time
    removed_at: Time | None


class SensorCorrection(Asked):
    sensor: str = Field(max_length=1_000)
    correction: Correction = Field(description="An empty one goes back to the guess.")


class Source(Shown):
    name: str
    kind: str
    up: bool | None = Field(description="Null until it is first tried.")
    changed_at: Time | None
    heard_at: Time | None
    detail: str


class Reading(Shown):
    time: Time
    sensor: str
    value: float | None = Field(description="Null for one activation.")
    label: str | None


class Fix(Shown):
    time: Time
    lat: float
    lon: float
    accuracy: float | None = Field(description="Metres.")
    speed: float | None = Field(description="Metres a second.")
    battery: float | None = Field(description="Percent.")


class Finding(Shown):
    episode: str
    cause: str
    topic: Topic
    level: Level
    at: Time
    since: Time
    sensor: str | None
    amount: float | None
    shifts: tuple[Shift, ...]
    abrupt: bool


class Csv(StreamingResponse):
    media_type = "text/csv"

    def __init__(self, pieces: Generator[str, None, None], name: str) -> None:
        super().__init__(pieces, headers={"Content-Disposition": f'attachment; filename="{name}.csv"'})
        self._pieces = pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._pieces.close()  # ends the transaction of a download that was broken off


@router.get("/people/{person_id}/sensors")
def list_sensors(visit: Visiting, person_id: Id, pager: Paging) -> Page[Sensor]:
    with visit.looking(person_id, Act.SEE_HOME, "sensors") as (connection, access):
        entries, removed = sensors.load(connection, person_id), context_of(connection, access.person).removed

    def show(entry: StoredSensor) -> Sensor:
        return Sensor.of(
            entry.sensor,
            access.person.zone,
            correction=entry.correction,
            source=entry.source,
            first_heard_at=entry.first_at,
            last_heard_at=entry.last_at,
            removed_at=removed.get(entry.clues.name),
        )

    shown = (entry for entry in entries.values() if entry.clues.name not in veil.hidden_sensors(access))
    return pager.page_of_all(shown, lambda entry: Cursor(text=sensor_key(entry.clues.name)), show)


@router.patch("/people/{person_id}/sensors", status_code=204)
def correct_sensor(visit: Visiting, person_id: Id, given: SensorCorrection) -> None:
    """The sensor is taken always to have been so, and its history is replayed."""
    with visit.acting(person_id, Act.CORRECT) as (connection, access):
        entry = settings.correct_sensor(connection, access.person, given.sensor, given.correction)
        log_look(connection, access, f"corrected the sensor {entry.clues.name}", visit.now)


@router.get("/people/{person_id}/sources")
def list_sources(visit: Visiting, person_id: Id, pager: Paging) -> Page[Source]:
    """Whether each live source is up."""
    chosen = select(*(schema.sources.c[name] for name in Source.model_fields))
    with visit.looking(person_id, Act.SEE_HOME, "sources") as (connection, access):
        rows = connection.execute(chosen.where(schema.sources.c.person_id == person_id)).all()
    return pager.page_of_all(rows, lambda row: Cursor(text=row.name), lambda row: Source.of(row, access.person.zone))


@router.get("/people/{person_id}/readings")
def list_readings(visit: Visiting, person_id: Id, period: During, pager: Paging) -> Page[Reading]:
    """Every acknowledged reading, analysed or not, apart from fixes."""
    with visit.looking(person_id, Act.SEE_HOME, "readings") as (connection, access):
        start, end = period.seconds(zone := access.person.zone)
        found = _readings(connection, access, max(start, pager.after.time), end)
        return pager.page_in_time(found, lambda one: one["time"], lambda one: Reading.of(None, zone, **one))


@router.get("/people/{person_id}/fixes")
def list_fixes(visit: Visiting, person_id: Id, period: During, pager: Paging) -> Page[Fix]:
    with visit.looking(person_id, Act.SEE_LOCATION, "location history") as (connection, access):
        start, end = period.seconds(zone := access.person.zone)
        weeks = fixes.by_week(connection, person_id, max(start, pager.after.time), end)
        found = chain.from_iterable(map(fixes.as_records, weeks))
        return pager.page_in_time(found, lambda fix: fix.time, lambda fix: Fix.of(fix, zone))


@router.get("/people/{person_id}/position")
def read_position(visit: Visiting, person_id: Id) -> Fix:
    """The fix with the latest time, in whatever order they came."""
    with visit.looking(person_id, Act.SEE_LOCATION, "latest position") as (connection, access):
        for week in fixes.by_week(connection, person_id, 0, math.inf, backwards=True):
            return Fix.of(next(fixes.as_records(week[-1:])), access.person.zone)
    raise NotFoundError("No position is known.")


@router.get("/people/{person_id}/days")
def list_days(visit: Visiting, person_id: Id, period: During, pager: Paging) -> Page[dict[str, Any]]:
    """With the columns of `analyse --days`. What is unknown is null."""
    with visit.looking(person_id, Act.SEE_DAYS, "days") as (connection, access):
        first, last = period.days(access.person.zone)
        found = exports.days_between(connection, access, max(first, pager.after.number + 1), last, pager.most)
    return pager.page(found, lambda day: Cursor(number=day.number), lambda day: days.row_of(access.person.name, day))


@router.get("/people/{person_id}/findings")
def list_findings(visit: Visiting, person_id: Id, period: During, pager: Paging) -> Page[Finding]:
    """What each detector noticed, whether or not it led to an alert."""
    with visit.looking(person_id, Act.SEE_HOME, "findings") as (connection, access):
        start, end = period.seconds(zone := access.person.zone)
        found = list(islice(_findings(connection, access, start, end, pager.after.number), pager.most))
    return pager.page(found, lambda pair: Cursor(number=pair[0]), lambda pair: Finding.of(pair[1], zone))


@router.get(
    "/people/{person_id}/export/{what}",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
)
def export(visit: Visiting, person_id: Id, what: Export, period: During) -> StreamingResponse:
    """As `hearthwatch export`. Positions are included only at the level location."""
    access = visit.look(person_id, exports.ACTS[what], f"export of {what}")
    start, end = (period.seconds_of_days if what is Export.DAYS else period.seconds)(access.person.zone)

    def pieces() -> Generator[str, None, None]:
        with visit.gate.hub.db.read() as connection:
            for piece in exports.export(connection, access, what, start, end):
                visit.confirm()
                yield piece

    return Csv(pieces(), what)


def _findings(
    connection: Connection, access: Access, start: float, end: float, after: int
) -> Iterator[tuple[int, alert.Finding]]:
    while found := results.findings_between(connection, access.person.id, start, end, after, LARGEST_PAGE):
        yield from (pair for pair in found if veil.is_lifted(access) or not veil.hides_finding(pair[1]))
        after = found[-1][0]


def _readings(connection: Connection, access: Access, start: float, end: float) -> Iterator[dict[str, Any]]:
    for block in exports.readings_for(connection, access, start, end):
        for micros, sensor, value, label in zip(block.micros, block.sensor, block.value, block.label, strict=True):
            yield {
                "time": int(micros) / MICROS,
                "sensor": block.names[sensor],
                "value": None if math.isnan(value) else float(value),
                "label": block.labels[label] or None,
            }
