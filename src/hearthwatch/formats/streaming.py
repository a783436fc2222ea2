"""Drives an export's reader: checks each batch as a table, and sets it aside."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath

import polars as pl

from hearthwatch.formats import strays
from hearthwatch.formats.columns.zones import DAY
from hearthwatch.formats.export import Export, Notes
from hearthwatch.formats.files.member import Member
from hearthwatch.formats.reasons import Reason
from hearthwatch.formats.summary import FileSummary, by_kind, moment
from hearthwatch.formats.table import Table
from hearthwatch.model.sensor import Sensor

_TALLY = {"person": pl.Categorical, "sensor": pl.Categorical} | dict.fromkeys(
    ("day", "rows", "first", "last"), pl.Int64
)


@dataclass
class Streamed:
    export: Export
    name: str
    notes: Notes
    tally: pl.DataFrame  # the rows kept, by sensor and day

    def leave_out(self, days: Collection[int]) -> None:
        is_stray = pl.col("day").is_in(list(days))
        self.notes.skip(strays.REASON, int(self.tally.filter(is_stray)["rows"].sum()))
        self.tally = self.tally.filter(~is_stray)

    def summary(self, sensors: Mapping[str, Mapping[str, Sensor]]) -> FileSummary:
        rows, first, last = self.tally.select(pl.sum("rows"), pl.min("first"), pl.max("last")).row(0)
        found = by_kind(self.tally.group_by("person", "sensor").agg(pl.sum("rows")).rows(), sensors)
        reasons = {Reason(why): count for why, count in self.notes.skipped.items()}
        told = (reasons, moment(first), moment(last), found, self.notes.guessed, self.notes.gaps)
        return FileSummary(self.name, self.export.name, rows, *told)


def stream(export: Export, members: Sequence[Member], notes: Notes, keep: Callable[[Table], None]) -> Streamed:
    """`keep` tidies a batch and stores its rows."""
    members = sorted(members, key=lambda member: member.name)
    name, tallies = _name_of(members), [pl.DataFrame(schema=_TALLY)]
    time = pl.col("time")
    for rows in export.read(members, notes):
        if rows.is_empty():
            continue
        table = Table(name, rows if "line" in rows.columns else rows.with_row_index("line", 1), "record")
        keep(table)
        notes.skip_all(table.skipped)
        by_day = table.rows.group_by("person", "sensor", day=time // DAY)
        tallies.append(by_day.agg(rows=pl.len().cast(pl.Int64), first=time.min(), last=time.max()))
    return Streamed(export, name, notes, pl.concat(tallies))


def _name_of(members: Sequence[Member]) -> str:
    if len(members) == 1:
        return members[0].name
    first, last = PurePath(members[0].name), PurePath(members[-1].name)
    shared = [folder for folder in first.parents[: members[0].depth] if last.is_relative_to(folder)]
    if shared:
        return f"{shared[0]} ({len(members):,} files)"
    return f"{members[0].name} and {len(members) - 1:,} more"
