"""Keeps fixes: in the inbox as they come, and then in one packed chunk for each hour.

A ping, which shows only that the phone is alive, is kept among them as a row without a position.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, bindparam, delete, func, insert, select, true, update

from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY
from hearthwatch.model.fixes import FIX_TIME, LAT
from hearthwatch.store.chunks import supplies
from hearthwatch.store.chunks.block import ENDLESS, MICROS
from hearthwatch.store.chunks.fix_block import distinct, micros_of, pack, unpack, unpack_all
from hearthwatch.store.chunks.shapes import FIXES
from hearthwatch.store.schema import fixes as chunks
from hearthwatch.store.schema import inbox

HOUR_US = FIXES.chunk_us

_THEIR_CHUNKS = chunks.c.person_id == bindparam("person")
_THEIR_PIECES = (inbox.c.person_id == bindparam("person")) & inbox.c.is_fixes
_FILED = (
    select(chunks.c.block)
    .where(_THEIR_CHUNKS, chunks.c.hour.between(bindparam("first"), bindparam("last")))
    .where(chunks.c.last_us >= bindparam("start"))
    .order_by(chunks.c.hour)
)
_LOOSE = (
    select(inbox.c.block)
    .where(_THEIR_PIECES, inbox.c.id <= bindparam("up_to"))
    .where(inbox.c.last_us >= bindparam("start"), inbox.c.first_us < bindparam("end"))
    .order_by(inbox.c.id)
)


class Fix(NamedTuple):
    time: float
    lat: float
    lon: float
    accuracy: float | None = None  # metres
    speed: float | None = None  # metres a second
    battery: float | None = None  # percent


def as_records(fixes: Floats) -> Iterator[Fix]:
    return (Fix(*(value if value == value else None for value in row)) for row in fixes.tolist())  # type: ignore[arg-type]


def append(connection: Connection, person: int, number: int, fixes: Floats) -> None:
    connection.execute(insert(inbox), {"person_id": person, "id": number, "is_fixes": True} | _packed(fixes))


def between(
    connection: Connection, person: int, start_us: int = 0, end_us: int = ENDLESS, up_to: int = ENDLESS
) -> Floats:
    """Every acknowledged fix and ping from `start_us` to just before `end_us`, once and in order.

    `up_to` leaves out the later rows of the inbox.
    """
    asked = {"person": person, "start": start_us}
    hours = {"first": start_us // HOUR_US, "last": min((end_us - 1) // HOUR_US, 2**31 - 1)}
    packed = list(connection.scalars(_FILED, asked | hours))
    packed += connection.scalars(_LOOSE, asked | {"end": end_us, "up_to": up_to})
    return gather(packed, start_us, end_us)


def gather(packed: Sequence[bytes], start_us: int, end_us: int) -> Floats:
    """What these hold of a period, once and in order."""
    found = unpack_all(packed)
    found = found[distinct(found)]
    return found[slice(*micros_of(found).searchsorted([start_us, end_us]))]


def positions(connection: Connection, person: int, start: float, end: float) -> Floats:
    """Without the pings, from `start` to just before `end`."""
    found = between(connection, person, round(start * MICROS), round(end * MICROS))
    return found.compress(~np.isnan(found[:, LAT]), axis=0)


def by_week(connection: Connection, person: int, start: float, end: float, backwards: bool = False) -> Iterator[Floats]:
    """As `positions`, a week at a time. Weeks without any are left out."""
    known = _ends(connection, person)
    start, end = max(start, min(known, default=math.inf)), min(end, max(known, default=0.0) + 1)
    week = round(7 * DAY)
    starts = range(math.floor(start), math.ceil(end), week) if start < end else ()
    for first in reversed(starts) if backwards else starts:
        if len(found := positions(connection, person, max(first, start), min(first + week, end))):
            yield found


def first_time(connection: Connection, person: int) -> float | None:
    return min(_ends(connection, person), default=None)


def last_time(connection: Connection, person: int) -> float | None:
    return max(_ends(connection, person), default=None)


def hours_from(connection: Connection, person: int, first: int, most: int) -> Sequence[int]:
    """Those that have a chunk."""
    theirs = select(chunks.c.hour).where(chunks.c.person_id == person, chunks.c.hour >= first)
    return connection.scalars(theirs.order_by(chunks.c.hour).limit(most)).all()


def forget_before(connection: Connection, person: int, time: float) -> bool:
    """Says whether there were any."""
    before, were_any = round(time * MICROS), False
    supplies.forget_fixes_before(connection, person, before)
    for table, key, are_fixes in ((chunks, chunks.c.hour, true()), (inbox, inbox.c.id, inbox.c.is_fixes)):
        theirs = (table.c.person_id == person) & are_fixes
        were_any |= connection.execute(delete(table).where(theirs, table.c.last_us < before)).rowcount > 0
        partly = select(key, table.c.block).where(theirs, table.c.first_us < before)
        for number, packed in connection.execute(partly).all():
            held, were_any = unpack(packed), True
            left = _packed(held[micros_of(held) >= before])
            connection.execute(update(table).where(theirs, key == number).values(left))
    return were_any


def _ends(connection: Connection, person: int) -> list[float]:
    """The first and last time in the chunks, and in the inbox."""
    waiting = select(func.min(inbox.c.first_us), func.max(inbox.c.last_us)).where(_THEIR_PIECES)
    found: list[int | None] = [*connection.execute(waiting, {"person": person}).one()]
    for column, order in ((chunks.c.first_us, chunks.c.hour.asc()), (chunks.c.last_us, chunks.c.hour.desc())):
        end = select(column).where(_THEIR_CHUNKS).order_by(order).limit(1)
        found.append(connection.scalar(end, {"person": person}))
    return [micros / MICROS for micros in found if micros is not None]


def _packed(fixes: Floats) -> dict[str, object]:
    first, last = (round(time * MICROS) for time in fixes[[0, -1], FIX_TIME].tolist())
    return {"count": len(fixes), "first_us": first, "last_us": last, "block": pack(fixes)}
