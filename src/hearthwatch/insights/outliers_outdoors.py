"""Positions that lie apart from everywhere the person often is: the noise points of DBSCAN (Ferreira 2013)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import MOST_ROWS, cell, of_all
from hearthwatch.insights.travels import Travels, enough_travels
from hearthwatch.methods.dbscan import NOISE, dbscan
from hearthwatch.methods.geo import to_space
from hearthwatch.methods.stays import GAP
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.clock import DAY_STARTS, MINUTE, date_of, time_at
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.fixes import FIX_TIME, LAT, LON

LEAST_DAYS = 7


@dataclass(frozen=True)
class Options:
    radius_m: float = 100.0  # the thesis's Eps
    least_fixes: int = 15  # and its MinPts
    every_seconds: int = 60  # one fix is taken in each such time; 0 takes them all, as the thesis does
    coordinates: bool = False

    def __post_init__(self) -> None:
        check_ranges(self, radius_m=(10, 10_000), least_fixes=(2, 1000), every_seconds=(0, 3600))


class Clustered(NamedTuple):
    fixes: Floats  # cleaned and thinned
    clusters: Ints  # `NOISE` for an outlier


def clustered(travels: Travels, options: Options) -> Clustered:
    fixes = travels.fixes
    if options.every_seconds:
        fixes = fixes[np.unique(fixes[:, FIX_TIME] // options.every_seconds, return_index=True)[1]]
    return Clustered(fixes, dbscan(to_space(fixes[:, LAT], fixes[:, LON]), options.radius_m, options.least_fixes))


def study(life: Life, options: Options) -> Insight:
    travels, zone = enough_travels(life), life.context.zone
    fixes, clusters = clustered(travels, options)
    if clusters.max() == NOISE:
        raise NotEnoughError(
            f"Nowhere has {options.least_fixes} fixes within {options.radius_m:g} m, so nothing stands out."
        )
    is_outlier, numbers = clusters == NOISE, np.array([day.number for day in life.days])
    on_day = np.searchsorted(
        [time_at(number, DAY_STARTS, zone) for number in numbers[1:].tolist()], fixes[:, FIX_TIME], "right"
    )
    taken, outliers = (np.bincount(days, minlength=len(numbers)).tolist() for days in (on_day, on_day[is_outlier]))
    days = [row for row in zip(numbers.tolist(), taken, outliers, strict=True) if row[1]]
    summary = [
        f"{is_outlier.sum():,} of {len(fixes):,} positions lie apart from where they often are, "
        f"on {of_all([number for number, _, count in days if count], len(days), 'tracked day')}.",
        "Any rare journey gives such positions, and a long stop in a strange place gives none, so they raise no alert.",
    ]
    if len(days) < LEAST_DAYS:
        summary.append("With under a week tracked, ordinary routes stand out too.")
    columns = ("start", "minutes", "positions", "furthest_from_home_m", *(("lat", "lon") * options.coordinates))
    spells = [_told(spell, travels, life)[: len(columns)] for spell in _spells(fixes, np.flatnonzero(is_outlier))]
    daily = [(date_of(number), *counts) for number, *counts in days[-MOST_ROWS:]]
    tables = [
        Table("days", "Outlying positions on each day", ("date", "positions", "outliers"), daily),
        Table("spells", "The latest spells of outlying positions", columns, spells),
    ]
    return Insight(
        summary, [table for table in tables if table.rows], [Chart("days", "bar", "date", ("outliers",), "positions")]
    )


def _spells(fixes: Floats, rows: Ints) -> list[Floats]:
    breaks = np.flatnonzero((np.diff(rows) > 1) | (np.diff(fixes[rows, FIX_TIME]) > GAP)) + 1
    return [fixes[spell] for spell in np.split(rows, breaks)[-MOST_ROWS:] if len(spell)]


def _told(spell: Floats, travels: Travels, life: Life) -> list[Cell]:
    away, (start, end) = travels.from_home_m(spell[:, LAT], spell[:, LON]), spell[[0, -1], FIX_TIME].tolist()
    furthest = int(away.argmax())
    when = life.local(start)
    position = (cell(spell[furthest, LAT], 5), cell(spell[furthest, LON], 5))
    return [when, round((end - start) / MINUTE), len(spell), cell(away[furthest], -1), *position]
