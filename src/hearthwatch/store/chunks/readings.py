"""Keeps readings: in the inbox as they come, and then in one packed chunk for each day."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from hearthwatch.model.fixes import FIX_TIME
from hearthwatch.model.readings import REAL_DAYS, STRAY_DAYS
from hearthwatch.store import schema
from hearthwatch.store.chunks import fixes, supplies
from hearthwatch.store.chunks.block import ENDLESS, MICROS, Block, gather
from hearthwatch.store.chunks.shapes import DAY_US, SHAPES, Rows, Shape
from hearthwatch.store.database import Record, replacing
from hearthwatch.store.schema import chunks, inbox
from hearthwatch.store.sets import Lookup, by_person

_THEIR_INBOX = inbox.c.person_id == bindparam("person")
_APPEND = insert(inbox)
_UP_TO = inbox.c.id <= bindparam("up_to")
_PIECES = select(inbox).where(_THEIR_INBOX, inbox.c.id > bindparam("after"), _UP_TO).order_by(inbox.c.id)
_FILED = {
    shape.is_fixes: select(shape.key, shape.key.table.c.block)
    .where(shape.key.table.c.person_id == bindparam("person"), shape.key.between(bindparam("first"), bindparam("last")))
    .order_by(shape.key)
    for shape in SHAPES
}
_PIECES_OF = Lookup(
    lambda given: (
        select(inbox)
        .where(inbox.c.person_id == given.person, inbox.c.id > given.after, inbox.c.id <= given.up_to)
        .order_by(inbox.c.id)
    ),
    *("person", "after", "up_to"),
)
_LOOSE_OF = Lookup(
    lambda given: (
        select(inbox.c.person_id, inbox.c.block)
        .where(inbox.c.person_id == given.person, inbox.c.id <= given.up_to, ~inbox.c.is_fixes)
        .where(inbox.c.last_us >= given.start_us, inbox.c.first_us < given.end_us)
        .order_by(inbox.c.id)
    ),
    *("person", "start_us", "end_us", "up_to"),
)
_FILED_OF = Lookup(
    lambda given: select(chunks.c.person_id, chunks.c.block).where(
        chunks.c.person_id == given.person, chunks.c.day.between(given.first_day, given.last_day)
    ),
    *("person", "first_day", "last_day"),
)
_EMPTY = delete(inbox).where(_THEIR_INBOX, _UP_TO)


class Span(NamedTuple):
    start_us: int
    end_us: int  # just after it
    up_to: int  # the last row of the inbox that counts


class Piece(NamedTuple):
    """A row of the inbox: the readings of one request, or its fixes, in order."""

    id: int
    is_fixes: bool
    size: int
    first_us: int
    last_us: int
    packed: bytes


class Filing(NamedTuple):
    chunks: list[dict[str, object]]
    fix_chunks: list[dict[str, object]]
    last: int  # the id of the last piece that it takes from the inbox
    news_us: int | None  # the time of the first reading or fix that no step had seen


def append(connection: Connection, person: int, number: int, block: Block) -> None:
    first_us, last_us = block.micros[[0, -1]].tolist()
    connection.execute(_APPEND, inbox_row(person, number, len(block), first_us, last_us, block.pack()))


def inbox_row(person: int, number: int, count: int, first_us: int, last_us: int, packed: bytes) -> dict[str, Any]:
    span = {"is_fixes": False, "first_us": first_us, "last_us": last_us}
    return {"person_id": person, "id": number, "count": count, "block": packed} | span


def pieces(connection: Connection, person: int, after: int, most_readings: int, up_to: int = ENDLESS) -> list[Piece]:
    found = []
    with connection.execute(_PIECES, {"person": person, "after": after, "up_to": up_to}) as rows:
        for row in rows:
            found.append(Piece(*row[1:]))
            if (most_readings := most_readings - found[-1].size) <= 0:
                break
    return found


def pieces_after(connection: Connection, ids: Mapping[int, tuple[int, int]]) -> dict[int, list[Piece]]:
    """For each person who has any, those after the one id and up to the other."""
    rows = _PIECES_OF(connection, ids, *zip(*ids.values(), strict=True))
    return {person: [Piece(*row[1:]) for row in theirs] for person, theirs in by_person(rows).items()}


def untaken(connection: Connection, monitors: Collection[Record], most_readings: int) -> dict[int, list[Piece]]:
    """For each of these monitors that has any, the oldest that no step has seen."""
    few, found = {}, {}
    for monitor in monitors:
        if monitor.backlog > most_readings:
            found[monitor.person_id] = pieces(connection, monitor.person_id, monitor.taken, most_readings)
        elif monitor.received > monitor.taken:
            few[monitor.person_id] = (monitor.taken, ENDLESS)
    return pieces_after(connection, few) | {person: theirs for person, theirs in found.items() if theirs}


def are_waiting(connection: Connection, person: int, after: int) -> bool:
    """Whether the inbox has readings, and not only fixes, after this id."""
    later = select(inbox.c.id).where(inbox.c.person_id == person, inbox.c.id > after, ~inbox.c.is_fixes)
    return connection.execute(later.limit(1)).first() is not None


def between(
    connection: Connection, person: int, start_us: int = 0, end_us: int = ENDLESS, up_to: int = ENDLESS
) -> Block:
    """Every acknowledged reading from `start_us` to just before `end_us`, once and in order.

    `up_to` leaves out the later rows of the inbox.
    """
    return between_many(connection, {person: Span(start_us, end_us, up_to)})[person]


def between_many(connection: Connection, spans: Mapping[int, Span]) -> dict[int, Block]:
    days = (
        [span.start_us // DAY_US for span in spans.values()],
        [(span.end_us - 1) // DAY_US for span in spans.values()],
    )
    rows = by_person(
        [*_FILED_OF(connection, spans, *days), *_LOOSE_OF(connection, spans, *zip(*spans.values(), strict=True))]
    )
    return {person: gather((row[1] for row in rows.get(person, ())), *span[:2]) for person, span in spans.items()}


def in_pieces(connection: Connection, person: int, start_us: int, end_us: int) -> Iterator[Block]:
    """As `between`, a month at a time."""
    filed = select(func.min(chunks.c.day), func.max(chunks.c.day) + 1).where(chunks.c.person_id == person)
    loose = select(func.min(inbox.c.first_us), func.max(inbox.c.last_us) + 1).where(inbox.c.person_id == person)
    ends = [day * DAY_US for day in connection.execute(filed).one() if day]
    ends += filter(None, connection.execute(loose).one())
    end_us = min(end_us, max(ends, default=0))
    for start in range(max(start_us, min(ends, default=0)), end_us, 30 * DAY_US):
        yield between(connection, person, start, min(start + 30 * DAY_US, end_us))


def sort_out(connection: Connection, person: int, seen: Sequence[Piece], unseen: Sequence[Piece]) -> Filing:
    """Merges these pieces, the oldest in the inbox, with their chunks. It only reads, and `file` writes."""

    (rows, news), (fix_rows, fix_news) = (_sort_out(connection, person, shape, seen, unseen) for shape in SHAPES)
    return Filing(rows, fix_rows, [*seen, *unseen][-1].id, min(filter(None, (news, fix_news)), default=None))


def file(connection: Connection, filings: Mapping[int, Filing]) -> None:
    sensed = [row for filing in filings.values() for row in filing.chunks]
    fixed = [row for filing in filings.values() for row in filing.fix_chunks]
    for table, rows in ((chunks, sensed), (schema.fixes, fixed)):
        if rows:
            connection.execute(replacing(connection.dialect.name, table), rows)
    if filings:
        connection.execute(_EMPTY, [{"person": person, "up_to": filing.last} for person, filing in filings.items()])


def _days_from(connection: Connection, person: int, first: int) -> list[int]:
    """The next few that have readings or fixes."""
    theirs = select(chunks.c.day).where(chunks.c.person_id == person, chunks.c.day >= first)
    sensed = connection.scalars(theirs.order_by(chunks.c.day).limit(REAL_DAYS))
    hours = fixes.hours_from(connection, person, 24 * first, 24 * REAL_DAYS)
    return sorted({*sensed, *(hour // 24 for hour in hours)})[:REAL_DAYS]


def first_time(connection: Connection, person: int) -> float | None:
    """Of what is filed, passing over a few from years before the rest, as from a clock that was reset."""
    first = -(2**20)
    while days := _days_from(connection, person, first):
        first = max([days[0], *(later for earlier, later in pairwise(days) if later - earlier > STRAY_DAYS)])
        if first == days[0]:
            break
    else:
        return None
    day = (connection, person, first * DAY_US, (first + 1) * DAY_US)
    return float(min([*between(*day).micros[:1] / MICROS, *fixes.between(*day)[:1, FIX_TIME]]))


def forget_before(connection: Connection, person: int, time: float) -> None:
    """Removes the chunks that end by then."""
    connection.execute(delete(chunks).where(chunks.c.person_id == person, chunks.c.day < time * MICROS // DAY_US))
    supplies.forget_readings_before(connection, person, int(time * MICROS // DAY_US))


def _sort_out(
    connection: Connection, person: int, shape: Shape[Rows], seen: Sequence[Piece], unseen: Sequence[Piece]
) -> tuple[list[dict[str, object]], int | None]:
    """The chunks with the pieces of this shape merged in, and the time of the first row that no step had seen."""
    packed = ([piece.packed for piece in group if piece.is_fixes == shape.is_fixes] for group in (seen, unseen))
    known, fresh = ([shape.unpack_all(group)] if group else [] for group in packed)
    if not known and not fresh:
        return [], None
    touched = {key for rows in known + fresh for key in shape.parts_of(rows, shape.chunk_us)}
    stored = connection.execute(_FILED[shape.is_fixes], {"person": person, "first": min(touched), "last": max(touched)})
    if filed := [block for key, block in stored if key in touched]:
        known.insert(0, shape.unpack_all(filed))
    everything = shape.join(known + fresh)
    kept = shape.distinct(everything)
    news = shape.micros_of(everything[kept[kept >= sum(map(len, known))][:1]])
    parts = shape.packed(everything[kept], shape.chunk_us)
    return shape.chunk_rows(person, parts), int(news[0]) if len(news) else None
