"""Who supplied which readings and fixes, so that an import can be undone.

An import's supply is a packed copy of all that it gave for one day, new or not. What a sender gave as well, before or
after, is a supply under `SENT`. So a reading rests on files alone if an import's supply holds it and that of `SENT`
does not.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, select

from hearthwatch.store.chunks.shapes import DAY_US, FIXES, READINGS, Rows, Shape
from hearthwatch.store.database import replacing
from hearthwatch.store.schema import supplies

SENT = 0  # in place of an import's number

_IN_DAYS = (
    select(supplies.c.import_id, supplies.c.block)
    .where(supplies.c.person_id == bindparam("person"), supplies.c.is_fixes == bindparam("is_fixes"))
    .where(supplies.c.day.between(bindparam("first"), bindparam("last")))
    .order_by(supplies.c.import_id, supplies.c.day)
)


class Supply(NamedTuple):
    by: int
    packed: bytes


class Change(NamedTuple):
    """To the supplies of one import. Those of the `days` that have no row go."""

    by: int
    days: set[int]
    rows: list[dict[str, Any]]


def in_days(connection: Connection, person: int, shape: Shape[Rows], first: int, last: int) -> list[Supply]:
    asked = {"person": person, "is_fixes": shape.is_fixes, "first": first, "last": last}
    return [Supply(*row) for row in connection.execute(_IN_DAYS, asked)]


def days_of(connection: Connection, person: int, shape: Shape[Rows], number: int) -> Sequence[int]:
    theirs = select(supplies.c.day).where(_theirs(person, shape), supplies.c.import_id == number)
    return connection.scalars(theirs.order_by(supplies.c.day)).all()


def rows_of(shape: Shape[Rows], held: Iterable[Supply], *, by: int | None = None, besides: int = SENT) -> Rows:
    """Those supplied `by` one, or else by any import `besides` one."""
    wanted = (supply for supply in held if (supply.by not in (SENT, besides) if by is None else supply.by == by))
    return shape.load(supply.packed for supply in wanted)


def changed(shape: Shape[Rows], by: int, rows: Rows, differing: Rows) -> Change:
    """The supply is to be `rows`, which matters only on the days of `differing`."""
    days = shape.parts_of(differing, DAY_US)
    parts = shape.packed(shape.within(rows, DAY_US, days), DAY_US) if days else ()
    return Change(by, days, [{"day": day, "block": part["block"]} for day, part in parts])


def grown(shape: Shape[Rows], held: Sequence[Supply], by: int, rows: Rows) -> Change:
    before = rows_of(shape, held, by=by)
    new = shape.without(rows, before)
    return changed(shape, by, shape.merge(before, new), new)


def apply(connection: Connection, person: int, shape: Shape[Rows], change: Change) -> None:
    if gone := change.days - {row["day"] for row in change.rows}:
        chosen = (_theirs(person, shape), supplies.c.import_id == change.by, supplies.c.day.in_(gone))
        connection.execute(delete(supplies).where(*chosen))
    if change.rows:
        key = {"person_id": person, "is_fixes": shape.is_fixes, "import_id": change.by}
        connection.execute(replacing(connection.dialect.name, supplies), [key | row for row in change.rows])


def note_sent(connection: Connection, person: int, shape: Shape[Rows], rows: Rows) -> bool:
    """A sender has supplied these rows, which are in order. Says whether any had rested on files alone."""
    if not (held := _around(connection, person, shape, rows)):
        return False
    change = grown(shape, held, SENT, rows[shape.among(rows, rows_of(shape, held))])
    apply(connection, person, shape, change)
    return bool(change.days)


def not_only_from_files(connection: Connection, person: int, shape: Shape[Rows], rows: Rows) -> Rows:
    """Of these stored rows, which are in order."""
    held = _around(connection, person, shape, rows)
    return shape.without(rows, shape.without(rows_of(shape, held), rows_of(shape, held, by=SENT)))


def forget_readings_before(connection: Connection, person: int, day: int) -> None:
    connection.execute(delete(supplies).where(_theirs(person, READINGS), supplies.c.day < day))


def forget_fixes_before(connection: Connection, person: int, micros: int) -> None:
    day = micros // DAY_US
    connection.execute(delete(supplies).where(_theirs(person, FIXES), supplies.c.day < day))
    for supply in in_days(connection, person, FIXES, day, day):
        rows = FIXES.load([supply.packed])
        is_old = FIXES.micros_of(rows) < micros
        apply(connection, person, FIXES, changed(FIXES, supply.by, rows[~is_old], rows[is_old]))


def _around(connection: Connection, person: int, shape: Shape[Rows], rows: Rows) -> list[Supply]:
    if not len(rows):
        return []
    days = sorted(shape.parts_of(rows, DAY_US))
    if days[-1] - days[0] < 2 * len(days):
        return in_days(connection, person, shape, days[0], days[-1])
    return [supply for day in days for supply in in_days(connection, person, shape, day, day)]  # a few, years apart


def _theirs(person: int, shape: Shape[Rows]) -> ColumnElement[bool]:
    return (supplies.c.person_id == person) & (supplies.c.is_fixes == shape.is_fixes)
