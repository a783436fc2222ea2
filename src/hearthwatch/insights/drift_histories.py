"""Each sensor's six-hourly, daily and weekly history: how often it was set off, or the level that it measured."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.usable_days import closed_days, faults
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clock import DAY_STARTS, time_at
from hearthwatch.model.sensor import Sensor
from hearthwatch.model.timeline import Day, Status
from hearthwatch.model.vitals import VITALS
from hearthwatch.timeline.columns import ACTIVATION, ROLE, SENSOR, TIME

WINDOWS = {"six-hourly": (28, 56), "daily": (28, 56, 112), "weekly": (26,)}
POINT_DAYS = {"six-hourly": 0.25, "daily": 1.0, "weekly": 7.0}
DAYS_FOR_A_WEEK = 5
LARGEST = 1e12  # no sensor means more, and squares must not overflow


class History(NamedTuple):
    sensor: Sensor
    counts: bool  # or else levels
    name: str  # a key of WINDOWS
    values: Floats  # NaN where unknown
    starts: Floats
    days: Ints  # the day whose closing completes each point


def histories_of(life: Life, *, hindsight: bool = True) -> Iterator[History]:
    """Of closed days. With `hindsight`, a sensor's fault is left out from its start, which is known only later."""
    zone, closed = life.context.zone, closed_days(life)
    if not closed:
        return
    days = np.array([day.number for day in closed])
    edges = np.array([time_at(closed[0].number, DAY_STARTS + 6 * n, zone) for n in range(4 * len(days) + 1)])
    ordinary = np.array([day.status is Status.ORDINARY for day in closed])
    lived = np.array([day.status not in (Status.AWAY, Status.IGNORED) for day in closed])
    failures = faults(life) if hindsight else []

    def tally(time: Floats, sensor: Ints, weights: Floats | None = None) -> Floats:
        """By sensor, day and quarter of the day. A spare bin at each end takes what lies outside."""
        sensors, bins = len(life.home.sensors), len(edges) + 1
        sums = np.bincount(sensor * bins + edges.searchsorted(time, "right"), weights, sensors * bins)
        return sums.reshape(sensors, bins)[:, 1:-1].reshape(sensors, -1, 4).astype(np.float64)

    readings = life.readings
    measures = np.array([sensor.measures for sensor in life.home.sensors])
    amounts = readings[measures[readings.sensor] & (abs(readings.value) < LARGEST)]
    sums, taken = tally(amounts.time, amounts.sensor, amounts.value), tally(amounts.time, amounts.sensor)
    uses, joined = tally(*_uses(life)), np.full(len(measures), np.inf)
    np.minimum.at(joined, readings.sensor, readings.time)
    yield from _of_the_body(life, closed, edges, days)
    for number, sensor in enumerate(life.home.sensors):
        if sensor.kind in VITALS:
            continue
        working = edges[4::4] <= life.context.removed.get(sensor.name, np.inf)
        for fault in failures:
            if fault.sensor == sensor.name:
                working &= (edges[4::4] <= fault.start) | (edges[:-1:4] >= fault.end)
        if sensor.measures:
            weights = taken[number] * (working & lived)[:, None]
            quarters, daily = _ratio(sums[number], weights), _ratio(sums[number].sum(axis=1), weights.sum(axis=1))
            yield from _at_each_scale(sensor, False, quarters, daily, edges, days)
        if sensor.shows_life or not sensor.measures:
            known: Flags = working & ordinary & (edges[:-1:4] >= joined[number])
            quarters = np.where(known[:, None], uses[number], np.nan)
            yield from _at_each_scale(sensor, True, quarters, quarters.sum(axis=1), edges, days)


def _of_the_body(life: Life, closed: Sequence[Day], edges: Floats, days: Ints) -> Iterator[History]:
    """The health series: one cleaned value a day, wherever the person was. Each is named after its first sensor."""
    for kind, vital in VITALS.items():
        for number in life.home.of_kinds((kind,))[:1]:
            values = [
                np.nan if day.status is Status.IGNORED else day.extras.get(vital.column, np.nan) for day in closed
            ]
            yield from _daily_and_weekly(life.home.sensors[number], False, np.array(values), edges, days)


def _uses(life: Life) -> tuple[Floats, Ints]:
    """Signs of life, and each time that any other sensor, such as a light, came on."""
    signs = life.signs[life.signs[:, ROLE] == ACTIVATION]
    times, sensors = [signs[:, TIME]], [signs[:, SENSOR].astype(np.int64)]
    for number in life.home.without_life:
        if not life.home.sensors[number].measures:
            own = life.readings[life.readings.sensor == number]
            on = own.value > 0
            repeated = np.append(False, on[:-1]) & (own.value == 0).any()
            used = own[np.isnan(own.value) | (on & ~repeated)]
            times.append(used.time)
            sensors.append(used.sensor)
    return np.concatenate(times), np.concatenate(sensors)


def _at_each_scale(
    sensor: Sensor, counts: bool, quarters: Floats, daily: Floats, edges: Floats, days: Ints
) -> Iterator[History]:
    yield History(sensor, counts, "six-hourly", quarters.ravel(), edges[:-1], days.repeat(4))
    yield from _daily_and_weekly(sensor, counts, daily, edges, days)


def _daily_and_weekly(sensor: Sensor, counts: bool, daily: Floats, edges: Floats, days: Ints) -> Iterator[History]:
    yield History(sensor, counts, "daily", daily, edges[:-1:4], days)
    mondays = np.flatnonzero(days[:-6] % 7 == 4)  # day 0 was a Thursday
    weeks = daily[mondays[:, None] + np.arange(7)]
    known = (~np.isnan(weeks)).sum(axis=1)
    means = _ratio(np.nansum(weeks, axis=1), known * (known >= DAYS_FOR_A_WEEK))
    yield History(sensor, counts, "weekly", means * (7 if counts else 1), edges[4 * mondays], days[mondays + 6])


def _ratio(totals: Floats, weights: Floats) -> Floats:
    return np.asarray(np.divide(totals, weights, out=np.full(totals.shape, np.nan), where=weights > 0))
