"""Reading in two rounds, for more than fits in memory: each file by itself, and then each group of people."""

import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import polars as pl

from hearthwatch.formats import stages
from hearthwatch.formats.catalogue import Catalogue
from hearthwatch.formats.columns.tidy import as_readings, spell_alike, tidy_names, tidy_readings
from hearthwatch.formats.columns.vitals import OwnUnits
from hearthwatch.formats.files.unpack import OnDisk, members_of
from hearthwatch.formats.registry import export_of
from hearthwatch.formats.sources import table_of
from hearthwatch.formats.spool import packed, unpacked
from hearthwatch.formats.strays import skip_strays
from hearthwatch.formats.summary import FileSummary
from hearthwatch.formats.table import Table, map_distinct
from hearthwatch.model.clinical import Score
from hearthwatch.model.errors import InputError
from hearthwatch.model.guess import sensor_key


@dataclass
class Shared:
    """One table, shared out among the groups."""

    summary: FileSummary  # of all but its readings
    row_word: str
    people: list[str]
    scores: list[tuple[str, Score]]
    is_wanted: bool
    units: OwnUnits = field(default_factory=dict)
    rows: dict[int, bytes] | None = None  # by group; none if the units in other files must be known first


class SharedFile(NamedTuple):
    tables: list[Shared]
    passed_over: list[str]


class Share(NamedTuple):
    name: str
    row_word: str
    rows: bytes


def group_of(person: str, groups: int) -> int:
    return zlib.crc32(sensor_key(person).encode()) % groups


def share_out(file: OnDisk, how: stages.Asked, groups: int, all_units: OwnUnits | None) -> SharedFile | None:
    """None for a file that can be read only together with others, such as part of an export."""
    shared = SharedFile([], [])
    with ExitStack() as opened:
        for member in members_of(file, opened):
            if export_of(member):
                return None
            read = table_of(member)
            if isinstance(read, str):
                shared.passed_over.append(read)
            elif read[0].join:
                return None
            else:
                shared.tables.append(_shared(read[0].name, read[1], how, groups, all_units))
    return shared


def _shared(kind: str, table: Table, how: stages.Asked, groups: int, all_units: OwnUnits | None) -> Shared:
    tidy_names(table, how.person)
    people = table.rows["person"].unique().to_list() if how.person else []
    scores, is_wanted = stages.select(table, how)
    summary = stages.summary(kind, table, len(scores))  # what is skipped below is added to it
    shared = Shared(summary, table.row_word, people, scores, is_wanted)
    if not is_wanted:
        return replace(shared, rows={})
    stages.note_units([table], shared.units)
    try:
        tidy_readings(table, how.zone, how.order, all_units or shared.units)
    except InputError:
        if shared.units and all_units is None:
            return shared
        raise
    group = map_distinct(table.rows["person"], lambda person: group_of(person, groups), pl.Int64)
    parts = table.rows.with_columns(group=group).partition_by("group", as_dict=True, include_key=False)
    return replace(shared, rows={number: packed(part) for (number,), part in parts.items()})


def settle(shares: Sequence[Share], units: OwnUnits) -> tuple[pl.DataFrame, stages.Sensors, list[FileSummary]]:
    """A group's readings and sensors, and a summary of each share."""
    tables = [Table(share.name, unpacked(share.rows), share.row_word) for share in shares]
    clues: Catalogue = {}
    spellings: dict[str, str] = {}
    for table in tables:
        spell_alike(table, spellings)
    skip_strays(tables, [])
    tallies = stages.describe(tables, clues, units)
    sensors = stages.sensors_of(clues, tallies)
    readings = pl.concat(map(as_readings, tables), how="diagonal")
    summaries = [
        stages.with_readings(stages.summary("", table, 0), table, tally, sensors)
        for table, tally in zip(tables, tallies, strict=True)
    ]
    return readings, sensors, summaries
