"""The stages that tables pass through. Those for a whole file come first, and then those for a whole person."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from zoneinfo import ZoneInfo

import polars as pl

from hearthwatch.formats.catalogue import Catalogue, catalogue
from hearthwatch.formats.columns.tidy import tidy_readings
from hearthwatch.formats.columns.vitals import OwnUnits, find_vitals, own_units
from hearthwatch.formats.reasons import Reason, in_words
from hearthwatch.formats.summary import FileSummary, by_kind, moment
from hearthwatch.formats.table import Table
from hearthwatch.formats.tabular.scores import take_scores
from hearthwatch.model.clinical import Score
from hearthwatch.model.dates import DateOrder
from hearthwatch.model.errors import InputError
from hearthwatch.model.guess import sensor_key
from hearthwatch.model.sensor import Sensor

Sensors = dict[str, dict[str, Sensor]]  # by person, then by name
_NAMES_SHOWN = 30


class Asked(NamedTuple):
    zone: ZoneInfo | None
    person: str | None
    order: DateOrder | None


def asked(zone: ZoneInfo | None, person: str | None, order: DateOrder | None) -> Asked:
    if order not in (None, "dmy", "mdy"):
        raise InputError(f"Unknown date order {order!r}. Give --date-order dmy or --date-order mdy.")
    return Asked(zone, " ".join((person or "").split()) or None, order)


def require_person(person: str, people: Iterable[str], files: Sequence[str]) -> None:
    if person not in (names := sorted(set(people))):
        shown = ", ".join(names[:_NAMES_SHOWN]) + (", ..." if len(names) > _NAMES_SHOWN else "")
        where = ", ".join(files[:3]) + (", ..." if len(files) > 3 else "")
        raise InputError(f"{where}: no person is called {person!r}. Give --person one of: {shown}.")


def select(table: Table, how: Asked) -> tuple[list[tuple[str, Score]], bool]:
    """Leaves the readings of the person asked for. Gives the scores, and whether readings are expected of it."""
    if how.person:
        if others := int((table.rows["person"] != how.person).sum()):
            table.count(Reason("about another person"), others)
        table.rows = table.rows.filter(pl.col("person") == how.person)
    scores = take_scores(table, how.order)
    return scores, bool(len(table.rows) or not (how.person or scores))


def scores_by_person(scores: Iterable[tuple[str, Score]], people: Iterable[str]) -> dict[str, list[Score]]:
    """Names are spelt as among the `people`, or else as they first come."""
    spellings = {sensor_key(name): name for name in people}
    grouped: dict[str, list[Score]] = {}
    for name, score in scores:
        grouped.setdefault(spellings.setdefault(sensor_key(name), name), []).append(score)
    return grouped


def note_units(tables: Sequence[Table], units: OwnUnits) -> None:
    for table in tables:
        find_vitals(table)
    join_units(units, own_units(tables))


def join_units(units: OwnUnits, more: OwnUnits) -> None:
    for key, given in more.items():
        units[key] = units.get(key, set()) | given


def tidy(tables: Sequence[Table], how: Asked, units: OwnUnits) -> None:
    note_units(tables, units)
    for table in tables:
        tidy_readings(table, how.zone, how.order, units)


def describe(tables: Sequence[Table], clues: Catalogue, units: OwnUnits) -> list[pl.DataFrame]:
    """Gives the tallies of `catalogue`."""
    tallies = catalogue(tables, clues)
    people = {sensor_key(name): own for name, own in clues.items()} if units else {}
    for (person, key), given in units.items():
        if key in people.get(person, ()):
            people[person][key].note_units(given)
    return tallies


def sensors_of(clues: Catalogue, tallies: Iterable[pl.DataFrame]) -> Sensors:
    """Of those who have rows in the `tallies`, in order of name."""
    left = sorted({person for tally in tallies for person in tally["person"].unique()})
    return {person: {seen.name: seen.sensor() for seen in clues[person].values()} for person in left}


def summary(kind: str, table: Table, scores: int) -> FileSummary:
    """Of all but its readings."""
    found = {"clinical score": scores} if scores else {}
    return FileSummary(table.name, kind, scores, table.skipped, found=found, guessed=table.guessed)


def with_readings(whole: FileSummary, table: Table, tally: pl.DataFrame, sensors: Sensors) -> FileSummary:
    first, last = map(moment, table.rows.select(first=pl.min("time"), last=pl.max("time")).row(0))
    found = by_kind(tally.rows(), sensors) | whole.found
    return replace(whole, rows=whole.rows + len(table.rows), first=first, last=last, found=found)


def no_readings(name: str, skipped: Mapping[Reason, int]) -> InputError:
    return InputError(
        f"{name}: no row is a usable reading. Each needs a sensor, and a time such as 2025-06-14 09:30:00. "
        f"Skipped: {in_words(skipped)}."
    )
