"""Puts an import's readings or fixes into the chunks of a few days, or takes them out again.

The work is done without a lock, on a `Stretch`. It is written only if that stretch still reads the same.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, select

from hearthwatch.store import monitors
from hearthwatch.store.chunks import supplies
from hearthwatch.store.chunks.shapes import DAY_US, Rows, Shape
from hearthwatch.store.chunks.supplies import SENT, Change, Supply
from hearthwatch.store.database import replacing
from hearthwatch.store.schema import inbox

# For one transaction, so that a running service is never kept waiting long.
MOST_DAYS, MOST_ROWS = 28, 100_000


class Stretch(NamedTuple):
    """All that is stored of some days, still packed."""

    filed: list[bytes]
    loose: list[bytes]  # in the inbox, which holds only what senders supplied
    supplied: list[Supply]


class Edit(NamedTuple):
    rows: int  # added or removed
    first_us: int | None  # of those whose chunk changes
    touched: set[int]  # those chunks; any without a new row goes
    chunks: list[tuple[int, dict[str, Any]]]
    changes: list[Change]

    @property
    def is_empty(self) -> bool:
        return not self.touched and not any(change.days for change in self.changes)


def cut(shape: Shape[Rows], rows: Rows) -> Iterator[tuple[int, int, Rows]]:
    """Rows that are in order, in parts fit for one transaction, each with its first and last day."""
    days, start = shape.micros_of(rows) // DAY_US, 0
    while start < len(rows):
        end = min(int(days.searchsorted(days[start] + MOST_DAYS)), start + MOST_ROWS)
        yield int(days[start]), int(days[end - 1]), rows[start:end]
        start = end


def cut_days(days: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Days that are in order, as the first and last of each transaction."""
    start = 0
    while start < len(days):
        end = bisect_left(days, days[start] + MOST_DAYS)
        yield days[start], days[end - 1]
        start = end


def read(connection: Connection, person: int, shape: Shape[Rows], first: int, last: int) -> Stretch:
    start, end, table = first * DAY_US, (last + 1) * DAY_US, shape.key.table
    chunks = shape.key.between(start // shape.chunk_us, end // shape.chunk_us - 1)
    filed = select(table.c.block).where(table.c.person_id == person, chunks).order_by(shape.key)
    loose = select(inbox.c.block).where(inbox.c.person_id == person, inbox.c.is_fixes == shape.is_fixes)
    loose = loose.where(inbox.c.last_us >= start, inbox.c.first_us < end).order_by(inbox.c.id)
    packed = (list(connection.scalars(chosen)) for chosen in (filed, loose))
    return Stretch(next(packed), next(packed), supplies.in_days(connection, person, shape, first, last))


def news(shape: Shape[Rows], stretch: Stretch, rows: Rows) -> Rows:
    return shape.without(rows, shape.load(stretch.filed + stretch.loose))


def adding(shape: Shape[Rows], stretch: Stretch, number: int, rows: Rows) -> Edit:
    filed = shape.load(stretch.filed)
    stored = shape.merge(filed, shape.load(stretch.loose))
    new = shape.without(rows, stored)
    sent = shape.without(stored[shape.among(stored, rows)], supplies.rows_of(shape, stretch.supplied))
    changes = [supplies.grown(shape, stretch.supplied, by, own) for by, own in ((number, rows), (SENT, sent))]
    return _edit(shape, len(new), shape.merge(filed, new), new, changes)


def removing(shape: Shape[Rows], stretch: Stretch, number: int) -> Edit:
    """What others supplied too is put back as they gave it, since they may differ in a label or an accuracy."""
    own, sent = (supplies.rows_of(shape, stretch.supplied, by=by) for by in (number, SENT))
    others = supplies.rows_of(shape, stretch.supplied, besides=number)
    shared = shape.merge(sent, others)
    shared = shared[shape.among(shared, own)]
    left = shape.merge(shape.without(shape.load(stretch.filed), own), shared)
    is_still_supplied = shape.among(sent, others)
    changes = [
        supplies.changed(shape, number, own[:0], own),
        supplies.changed(shape, SENT, sent[is_still_supplied], sent[~is_still_supplied]),
    ]
    return _edit(shape, len(own) - len(shared), left, own, changes)


def write(connection: Connection, person: int, shape: Shape[Rows], stretch: Stretch, edit: Edit) -> None:
    """The caller holds the lock on the monitor."""
    table = shape.key.table
    if gone := edit.touched - {key for key, _ in edit.chunks}:
        connection.execute(delete(table).where(table.c.person_id == person, shape.key.in_(gone)))
    if edit.chunks:
        connection.execute(replacing(connection.dialect.name, table), shape.chunk_rows(person, edit.chunks))
    for change in edit.changes:
        supplies.apply(connection, person, shape, change)
    if edit.touched and stretch.loose:  # a step that is filing these days must not write back what it read
        monitors.change(connection, person, version=monitors.new_version())


def _edit(shape: Shape[Rows], count: int, rows: Rows, differing: Rows, changes: list[Change]) -> Edit:
    if not len(differing):
        return Edit(0, None, set(), [], changes)
    touched, first_us = shape.parts_of(differing, shape.chunk_us), int(shape.micros_of(differing[:1])[0])
    chunks = shape.packed(shape.within(rows, shape.chunk_us, touched), shape.chunk_us)
    return Edit(count, first_us, touched, list(chunks), changes)
