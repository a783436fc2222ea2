"""Readings and fixes behind one interface, for the code that treats them alike."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Generic, TypeVar

import numpy as np
from sqlalchemy import Column

from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.fixes import NO_FIXES
from hearthwatch.store import schema
from hearthwatch.store.chunks import block, fix_block
from hearthwatch.store.chunks.block import MICROS, Block

DAY_US = 86_400 * MICROS
Rows = TypeVar("Rows", Block, Floats)


@dataclass(frozen=True)
class Shape(Generic[Rows]):
    is_fixes: bool
    key: Column[Any]  # of the table of chunks
    chunk_us: int
    micros_of: Callable[[Rows], Ints]
    join: Callable[[Sequence[Rows]], Rows]
    distinct: Callable[[Rows], Ints]
    pack_each: Callable[[Rows, list[int]], list[bytes]]  # the parts between these edges
    unpack_all: Callable[[Sequence[bytes]], Rows]

    def merge(self, *parts: Rows) -> Rows:
        """In order, and each once: as the first part to hold it has it."""
        rows = self.join([part for part in parts if len(part)])
        micros = self.micros_of(rows)
        return rows if (micros[1:] > micros[:-1]).all() else rows[self.distinct(rows)]

    def load(self, packed: Iterable[bytes]) -> Rows:
        return self.merge(self.unpack_all(list(packed)))

    def among(self, rows: Rows, others: Rows) -> Flags:
        """Which of these rows, which are distinct, the others hold too."""
        if not len(rows) or not len(others):
            return np.zeros(len(rows), np.bool_)
        kept, found = self.distinct(self.join([others, rows])), np.ones(len(rows), np.bool_)
        found[kept[kept >= len(others)] - len(others)] = False
        return found

    def without(self, rows: Rows, others: Rows) -> Rows:
        return rows[~self.among(rows, others)] if len(others) else rows

    def parts_of(self, rows: Rows, part_us: int) -> set[int]:
        """The numbers of the days or hours that these rows fall in."""
        numbers = self.micros_of(rows) // part_us
        return set(numbers[_edges(numbers)[:-1]].tolist()) if len(numbers) else set()

    def within(self, rows: Rows, part_us: int, parts: set[int]) -> Rows:
        """Those that fall in these days or hours."""
        is_wanted = np.isin(self.micros_of(rows) // part_us, list(parts))
        return rows if is_wanted.all() else rows[is_wanted]

    def packed(self, rows: Rows, part_us: int) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each day or hour of these rows, which are in order, as the columns of a chunk."""
        if not len(rows):
            return
        micros: Ints = self.micros_of(rows)
        edges = _edges(micros // part_us)
        for (start, end), packed in zip(pairwise(edges), self.pack_each(rows, edges), strict=True):
            first, last = int(micros[start]), int(micros[end - 1])
            yield first // part_us, {"count": end - start, "first_us": first, "last_us": last, "block": packed}

    def chunk_rows(self, person: int, parts: Iterable[tuple[int, dict[str, Any]]]) -> list[dict[str, Any]]:
        """What `packed` gave, as rows of the table of chunks."""
        columns = self.key.table.c
        return [
            {"person_id": person, self.key.name: key} | {name: part[name] for name in part if name in columns}
            for key, part in parts
        ]


def _edges(numbers: Ints) -> list[int]:
    """Where each run of equal numbers starts, and where the last ends."""
    return [0, *((numbers[1:] != numbers[:-1]).nonzero()[0] + 1).tolist(), len(numbers)]


READINGS: Shape[Block] = Shape(
    False,
    schema.chunks.c.day,
    DAY_US,
    lambda rows: rows.micros,
    block.join,
    block.distinct,
    lambda rows, edges: [rows[start:end].pack() for start, end in pairwise(edges)],
    lambda packed: block.join(block.unpack_all(packed)),
)
FIXES: Shape[Floats] = Shape(
    True,
    schema.fixes.c.hour,
    DAY_US // 24,
    fix_block.micros_of,
    lambda parts: parts[0] if len(parts) == 1 else np.concatenate([NO_FIXES, *parts]),
    fix_block.distinct,
    fix_block.pack_each,
    fix_block.unpack_all,
)
SHAPES: tuple[Shape[Any], ...] = (READINGS, FIXES)
