"""A person's readings, days and alerts as CSV. The caller has asked `access` for the export's `ACTS`."""

import csv
import io
import math
from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import StrEnum
from itertools import islice, repeat

import numpy as np
from sqlalchemy import Connection

from hearthwatch.model.clock import day_of
from hearthwatch.model.fixes import FIX_NAMES
from hearthwatch.model.names import inert
from hearthwatch.service.rights import veil
from hearthwatch.service.rights.access import Access, Act
from hearthwatch.service.stepping import days
from hearthwatch.service.stepping.legs import days_so_far
from hearthwatch.store import alerts, results, sensors
from hearthwatch.store.chunks import fixes, readings
from hearthwatch.store.chunks.block import MICROS, Block
from hearthwatch.store.people import Person
from hearthwatch.store.results import StoredDay

NEVER = 4e9  # later than any reading
ROWS_A_PIECE = 5_000
_READINGS = ("person", "time", "sensor", "value", "kind", "room", "unit", "label")
_ALERTS = (
    "id",
    "person",
    "topic",
    "level",
    "raised_at",
    "message",
    "also",
    "since",
    "closed_at",
    "outcome",
    "measures",
    "sensor",
)
Cells = Sequence[object]


class Export(StrEnum):
    READINGS = "readings"
    DAYS = "days"
    ALERTS = "alerts"


ACTS = {Export.READINGS: Act.SEE_HOME, Export.DAYS: Act.SEE_DAYS, Export.ALERTS: Act.SEE_ALERTS}


def export(connection: Connection, access: Access, what: Export, start: float = 0, end: float = NEVER) -> Iterator[str]:
    """In pieces of text, beginning with the header. `veil` says what a viewer without location rights lacks."""
    if what is Export.READINGS:
        return _readings(connection, access, start, end)
    return as_csv((_days if what is Export.DAYS else _alerts)(connection, access, start, end))


def as_csv(rows: Iterator[Cells]) -> Iterator[str]:
    while piece := list(islice(rows, ROWS_A_PIECE)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(piece)
        yield text.getvalue()


def days_between(
    connection: Connection, access: Access, first: int, last: int, most: int | None = None
) -> list[StoredDay]:
    """The closed days, and then those that are still open."""
    found = results.days_between(connection, access.person.id, first, last, most)
    after, closed = found[-1].number if found else first - 1, len(found)
    if after < last and len(found) < (most or math.inf):
        so_far = days_so_far(connection, access.person.id)
        found += [days.stored_day(day) for day in so_far if after < day.number <= last]
    for number, day in enumerate(() if veil.is_lifted(access) else found):
        day.detail.values = veil.measures(day.detail.values, is_open=number >= closed)
    return found[:most]


def readings_for(connection: Connection, access: Access, start: float, end: float) -> Iterator[Block]:
    hidden = veil.hidden_sensors(access)
    for block in readings.in_pieces(connection, access.person.id, round(start * MICROS), round(end * MICROS)):
        yield block[np.array([name not in hidden for name in block.names], np.bool_)[block.sensor]]


def _moment(time: float | None, person: Person) -> str | None:
    return None if time is None else datetime.fromtimestamp(time, person.zone).isoformat()


def _readings(connection: Connection, access: Access, start: float, end: float) -> Iterator[str]:
    person, with_fixes = access.person, veil.is_lifted(access)
    yield from as_csv(iter([_READINGS + FIX_NAMES if with_fixes else _READINGS]))
    described: dict[str, Cells] = {}
    for entry in sensors.load(connection, person.id).values():
        given = entry.clues.hints | entry.correction  # a guess is left out, so that importing this gives the same one
        described[entry.sensor.name] = (given.get("kind"), given.get("room"), given.get("unit"))
    for block in readings_for(connection, access, start, end):
        lines = _lines(block, person, described, "," * len(FIX_NAMES) * with_fixes)
        while piece := "".join(islice(lines, ROWS_A_PIECE)):
            yield piece
    name, blanks = inert([person.name]), [None] * (len(_READINGS) - 2)
    for week in fixes.by_week(connection, person.id, start, end) if with_fixes else ():
        yield from as_csv((*name, _moment(fix.time, person), *blanks, *fix[1:]) for fix in fixes.as_records(week))


def _lines(block: Block, person: Person, described: dict[str, Cells], ending: str) -> Iterator[str]:
    """What repeats is quoted once, since the CSV writer would take most of the time."""
    whose, names = _quoted([person.name]), [_quoted([name]) for name in block.names]
    facts, labels = [_quoted(described[name]) for name in block.names], [_quoted([label]) for label in block.labels]
    amounts, amount_at = np.unique(block.value, return_inverse=True)
    values = [
        "" if one != one else int(one) if one.is_integer() and abs(one) < 1e15 else one for one in amounts.tolist()
    ]
    times = map(datetime.isoformat, map(datetime.fromtimestamp, (block.micros / MICROS).tolist(), repeat(person.zone)))
    rows = zip(times, block.sensor.tolist(), amount_at.tolist(), block.label.tolist(), strict=True)
    return (
        f"{whose},{time},{names[n]},{values[value]},{facts[n]},{labels[label]}{ending}\n"
        for time, n, value, label in rows
    )


def _quoted(cells: Cells) -> str:
    """As a part of a row. It is written with one more cell, since the writer quotes an empty cell that stands alone."""
    return next(as_csv(iter([[*inert(cells), ""]]))).removesuffix(",\n")


def _days(connection: Connection, access: Access, start: float, end: float) -> Iterator[Cells]:
    person = access.person
    yield days.COLUMNS
    for day in days_between(connection, access, day_of(start, person.zone), day_of(end - 1, person.zone)):
        yield inert(days.row_of(person.name, day).values())


def _alerts(connection: Connection, access: Access, start: float, end: float) -> Iterator[Cells]:
    person = access.person
    yield _ALERTS
    rows = alerts.between(connection, person.id, start, end, among=veil.alerts_for(access))
    lines = [(row, line) for row in rows for line in row.lines]
    for row, line in sorted(lines, key=lambda pair: pair[1]["raised_at"]):
        raised_at, since, closed_at = (_moment(time, person) for time in (line["raised_at"], row.since, row.closed_at))
        said = (line["level"], raised_at, line["message"], " ".join(line["also"]))
        ending = (since, closed_at, row.outcome, " ".join(line["measures"]), line["sensor"])
        yield inert((row.id, person.name, line["topic"], *said, *ending))
