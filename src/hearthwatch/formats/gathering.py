"""Reads and checks any mix of sources, keeping large exports on the disk and not in memory."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from tempfile import TemporaryFile
from zoneinfo import ZoneInfo

import polars as pl

from hearthwatch.formats import stages
from hearthwatch.formats.catalogue import Catalogue
from hearthwatch.formats.columns.tidy import DEFAULT_PERSON, as_readings, tidy_names
from hearthwatch.formats.columns.vitals import OwnUnits
from hearthwatch.formats.columns.zones import DAY
from hearthwatch.formats.export import Notes
from hearthwatch.formats.reasons import in_words
from hearthwatch.formats.sources import Source, sort_out, with_what_we_read
from hearthwatch.formats.spool import PIECE_ROWS, Spool
from hearthwatch.formats.strays import skip_strays
from hearthwatch.formats.streaming import Streamed, stream
from hearthwatch.formats.summary import FileSummary
from hearthwatch.formats.table import Table
from hearthwatch.model.clinical import Score
from hearthwatch.model.dates import DateOrder
from hearthwatch.model.errors import InputError, UnknownFormatError
from hearthwatch.model.sensor import Sensor


@dataclass
class Gathered:
    spool: Spool  # the exports, which name nobody
    owner: str  # of the exports
    tables: list[pl.DataFrame] = field(default_factory=list)
    stray_days: list[int] = field(default_factory=list)  # in the spool
    clues: Catalogue = field(default_factory=dict)  # from which `sensors` were guessed
    sensors: dict[str, dict[str, Sensor]] = field(default_factory=dict)  # by person, then by name
    scores: dict[str, list[Score]] = field(default_factory=dict)  # by person
    files: list[FileSummary] = field(default_factory=list)

    @property
    def people(self) -> list[str]:
        """Those with readings, in order of name."""
        return list(self.sensors)

    def pieces(self, person: str) -> Iterator[pl.DataFrame]:
        """One person's readings in time order, duplicates included, as frames of a bounded size."""
        if person == self.owner and self.spool:
            if (own := self._by_person.pop((person,), None)) is not None:
                self.spool.add(own)
            yield from self.spooled()
        elif (person,) in self._by_person:
            yield from self._by_person[person,].sort("time", maintain_order=True).iter_slices(PIECE_ROWS)

    def spooled(self) -> Iterator[pl.DataFrame]:
        is_stray = (pl.col("time").dt.epoch("us") // DAY).is_in(self.stray_days)
        pieces = (piece.filter(~is_stray) if self.stray_days else piece for piece in self.spool.pieces())
        return (piece for piece in pieces if len(piece))

    @cached_property
    def _by_person(self) -> dict[tuple[str], pl.DataFrame]:
        return pl.concat(self.tables, how="diagonal").partition_by("person", as_dict=True) if self.tables else {}


@contextmanager
def gather(
    sources: Sequence[Source], zone: ZoneInfo | None, person: str | None = None, date_order: DateOrder | None = None
) -> Iterator[Gathered]:
    """As `read`, in flat memory. Everything has been checked by the time that it is entered."""
    if not sources:
        raise InputError("There is nothing to read. Give at least one file or data frame.")
    how = stages.asked(zone, person, date_order)
    with TemporaryFile() as file:  # it has no name, so it goes even if we are killed
        gathered = Gathered(Spool(file), how.person or DEFAULT_PERSON)
        _take(sources, how, gathered)
        yield gathered


def _take(sources: Sequence[Source], how: stages.Asked, into: Gathered) -> None:
    units: OwnUnits = {}

    def keep(batch: Table) -> None:
        tidy_names(batch, how.person)
        stages.tidy([batch], how, units)
        stages.describe([batch], into.clues, units)
        into.spool.add(as_readings(batch))

    with ExitStack() as opened:
        found = sort_out(sources, opened)
        tables = [table for _, table in found.tables]
        spellings: dict[str, str] = {}
        for table in tables:
            tidy_names(table, how.person, spellings)
        if how.person and not found.exports:
            people = (name for table in tables for name in table.rows["person"].unique())
            stages.require_person(how.person, people, [table.name for table in tables])
        selected = [stages.select(table, how) for table in tables]
        wanted = [table for table, (_, is_wanted) in zip(tables, selected, strict=True) if is_wanted]
        stages.tidy(wanted, how, units)
        try:
            streamed = [stream(*export, Notes(*how), keep) for export in found.exports.items()]
        except UnknownFormatError as error:
            raise with_what_we_read(error) from None
    strays = skip_strays(wanted, [one.tally for one in streamed])
    into.stray_days = [day for person, day in strays if person == into.owner]
    for one in streamed:
        one.leave_out(into.stray_days)
    tallies = dict(zip(map(id, wanted), stages.describe(wanted, into.clues, units), strict=True))
    into.scores = stages.scores_by_person((pair for scores, _ in selected for pair in scores), spellings.values())
    _require_readings(wanted, [] if into.scores else streamed)
    into.sensors = stages.sensors_of(into.clues, [*tallies.values(), *(one.tally for one in streamed)])
    into.clues = {person: into.clues[person] for person in into.sensors}
    into.tables = [as_readings(table) for table in wanted]
    for (kind, table), (scores, _) in zip(found.tables, selected, strict=True):
        summary, tally = stages.summary(kind, table, len(scores)), tallies.get(id(table))
        into.files.append(summary if tally is None else stages.with_readings(summary, table, tally, into.sensors))
    into.files += [*(one.summary(into.sensors) for one in streamed), *found.passed_over]


def _require_readings(tables: Sequence[Table], streamed: Sequence[Streamed]) -> None:
    for table in tables:
        if table.rows.is_empty():
            raise stages.no_readings(table.name, table.skipped)
    if streamed and not tables and not any(len(one.tally) for one in streamed):
        first = streamed[0]
        skipped = f" Skipped: {in_words(first.notes.skipped)}." if first.notes.skipped else ""
        raise InputError(f"{first.name}: {first.export.when_empty.rstrip('.')}.{skipped}")
