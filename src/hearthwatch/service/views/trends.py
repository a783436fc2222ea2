"""A person's stored days as points to draw, each beside what was usual then. Nothing is replayed."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from hearthwatch.methods.trailing import trailing
from hearthwatch.model.clock import date_of, time_at
from hearthwatch.model.timeline import Status
from hearthwatch.model.vitals import Vital
from hearthwatch.reports.figures.measure import Point
from hearthwatch.service.rights import veil
from hearthwatch.service.rights.access import Access
from hearthwatch.store import alerts, results
from hearthwatch.store.results import StoredDay
from hearthwatch.timeline.extras import EXTRAS
from hearthwatch.timeline.measures import BAND, MEASURES, ROWS, from_scale

LEAST_COVERAGE = 0.5  # or the hours that are missing would be drawn as hours in which nothing was done
VITAL_HISTORY, FEWEST_VITAL_DAYS = 35, 7
VITAL_LAG = 7  # the latest days are left out of a vital sign's usual range, or an illness would widen its own


class Cited(NamedTuple):
    """An alert that gave a measure as its evidence."""

    level: str
    since: datetime
    closed_at: datetime | None
    outcome: str | None


def closed_days(connection: Connection, access: Access, first: int, last: int) -> list[StoredDay]:
    found = results.days_between(connection, access.person.id, first, last, None)
    for day in () if veil.is_lifted(access) else found:
        day.detail.values = veil.measures(day.detail.values, is_open=False)
    return found


def known_in(days: Iterable[StoredDay]) -> set[str]:
    return {name for day in days for name in day.detail.values}


def points_of(days: Sequence[StoredDay], names: Iterable[str], first: int, last: int) -> dict[str, list[Point]]:
    """One for each day from `first` to `last`, whether or not it is known."""
    names, dates = list(names), [date_of(number) for number in range(first, last + 1)]
    baselines = np.full((len(days), len(MEASURES), 2), np.nan)
    for row, day in enumerate(days):
        for name in day.detail.baselines.keys() & names:
            baselines[row, ROWS[name]] = day.detail.baselines[name]
    usual, reach = baselines[..., 0], BAND * baselines[..., 1]
    bands = np.stack([from_scale(level) for level in (usual, usual - reach, usual + reach)], axis=-1).round(2)
    found = {}
    for name in names:
        points = found[name] = [Point(day, None, None, None, None, Status.OUTAGE) for day in dates]
        own = bands[:, ROWS[name]].tolist() if name in ROWS else [[np.nan] * 3] * len(days)
        for day, band in zip(days, own, strict=True):
            level, low, high = (None if edge != edge else edge for edge in band)
            status = Status.ORDINARY if name in EXTRAS else day.status  # a wearable or phone goes with them
            value = day.detail.values.get(name) if name in EXTRAS or day.coverage >= LEAST_COVERAGE else None
            at = day.number - first
            points[at] = Point(dates[at], value, level, low, high, status)
    return found


def with_usual_range(points: Sequence[Point], vital: Vital) -> list[Point]:
    """No baseline is stored for a vital sign, so it is taken from up to `VITAL_HISTORY` points before each."""
    values = np.array([np.nan] * VITAL_LAG + [point.value for point in points], float)[: len(points)]
    usual = trailing(values, VITAL_HISTORY - VITAL_LAG, FEWEST_VITAL_DAYS, 10.0**-vital.digits / BAND)
    bands = np.stack([usual.limit(spreads) for spreads in (0, -BAND, BAND)], axis=1).clip(*vital.possible).round(2)
    return [
        point if math.isnan(level) else point._replace(usual=level, low=low, high=high)
        for point, (level, low, high) in zip(points, bands.tolist(), strict=True)
    ]


def cited_in(connection: Connection, access: Access, first: int, last: int) -> dict[str, list[Cited]]:
    """By measure."""
    zone, found = access.person.zone, dict[str, list[Cited]]()
    period = (time_at(first, 0, zone), time_at(last, 24, zone))
    for row in alerts.between(connection, access.person.id, *period, among=veil.alerts_for(access)):
        closed_at = row.closed_at and datetime.fromtimestamp(row.closed_at, zone)
        for name in {name for line in row.lines for name in line["measures"]}:
            cited = Cited(row.level, datetime.fromtimestamp(row.since, zone), closed_at, row.outcome)
            found.setdefault(name, []).append(cited)
    return found
