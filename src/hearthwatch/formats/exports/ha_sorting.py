"""Sorts a download's rows by entity, on the disk, since they may be many and in any order."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import IO, NamedTuple

import polars as pl

from hearthwatch.formats.columns.values import numbers
from hearthwatch.formats.spool import PIECE_ROWS, Stowed, fetch, packed, stow, unpacked
from hearthwatch.model.hubs.ha_states import State

_AT, _STATE, _NUMBER = pl.col("at"), pl.col("state"), pl.col("number")


class Entity(NamedTuple):
    name: str
    rows: int
    first_at: float
    last_at: float
    is_together: bool  # its rows are, in the file
    blocks: list[int]  # that hold them
    known: int
    numeric: int
    measured: int  # numbers other than 0 and 1
    on: int


class Sorter:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._rows = file, 0
        self._blocks: list[Stowed] = []
        self._tallies: list[pl.DataFrame] = []

    def add(self, rows: pl.DataFrame) -> None:
        """`rows` has ``name``, ``at`` and ``state``."""
        numbered = rows.with_columns(number=numbers(rows["state"])).with_row_index("row", self._rows)
        unknown = [word for word in numbered.filter(_NUMBER.is_null())["state"].unique() if not State(word).is_known]
        tally = (
            numbered.lazy()
            .group_by("name")
            .agg(
                rows=pl.len(),
                first_at=_AT.min(),
                last_at=_AT.max(),
                first_row=pl.min("row"),
                last_row=pl.max("row"),
                known=(~_STATE.is_in(pl.Series(unknown, dtype=pl.String).implode())).sum(),
                numeric=_NUMBER.count(),
                measured=((_NUMBER != 0) & (_NUMBER != 1)).sum(),
                on=(_STATE == "on").sum(),
            )
        )
        self._tallies.append(tally.with_columns(block=len(self._blocks)).collect())
        self._blocks.append(stow(self._file, packed(rows)))
        self._rows += len(rows)

    def entities(self, most: int) -> list[Entity]:
        """The first so many, in order of name."""
        whole = pl.concat(self._tallies).group_by(pl.col("name").cast(pl.String))
        described = whole.agg(
            pl.sum("rows", "known", "numeric", "measured", "on"),
            pl.min("first_at"),
            pl.max("last_at"),
            is_together=pl.max("last_row") - pl.min("first_row") < pl.sum("rows"),
            blocks="block",
        )
        return [Entity(*row) for row in described.sort("name").head(most).select(Entity._fields).iter_rows()]

    def rows_of(self, entities: Sequence[Entity]) -> Iterator[pl.DataFrame]:
        """Each one's, in order of time. Small ones are fetched together."""
        pieces = zip(accumulate(one.rows for one in entities), entities, strict=True)
        for _, piece in groupby(pieces, lambda pair: pair[0] // PIECE_ROWS):
            some = [one for _, one in piece]
            is_wanted = pl.col("name").is_in([one.name for one in some])
            blocks = (self._blocks[number] for number in sorted({number for one in some for number in one.blocks}))
            rows = pl.concat(unpacked(fetch(self._file, block)).filter(is_wanted) for block in blocks)
            by_name = rows.partition_by("name", as_dict=True, include_key=False)
            yield from (by_name.pop((one.name,)).sort("at", maintain_order=True) for one in some)
