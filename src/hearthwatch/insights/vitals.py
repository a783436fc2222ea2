"""Vital signs, steps and sleep: what is usual, what is latest, and how often a limit was passed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import MOST_ROWS, cell, counted, dated
from hearthwatch.insights.vital_readings import VitalReading, vital_readings
from hearthwatch.model.clock import DAY_STARTS, date_of, day_of, time_at
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import VITALS, Range, limits_at

LEAST_DAYS = 5  # for a usual level
_SUMMARY = (
    *("vital", "unit", "readings", "days", "usual", "lowest", "highest", "latest", "latest_at"),
    *("low_limit", "high_limit", "times_below", "times_above", "unconfirmed", "impossible"),
)


@dataclass(frozen=True)
class Options:
    days: int = 90  # how far back to look

    def __post_init__(self) -> None:
        check_ranges(self, days=(1, 3660))


class VitalSummary(NamedTuple):
    """Of the possible readings. A level that there are too few for is NaN."""

    kind: Kind
    count: int  # type: ignore[assignment]
    days: int  # with a value
    usual: float  # the median of those days
    lowest: float
    highest: float
    latest: float
    latest_at: float
    limits: Range  # in force at the end
    below: int  # readings at or past the limit then in force
    above: int
    impossible: int
    unconfirmed: int  # of those below or above


def summaries(
    life: Life, start: float = -math.inf, readings: Sequence[VitalReading] | None = None
) -> list[VitalSummary]:
    """One for each vital that has a reading from `start` on. Those `readings` may be given, if they are to hand."""
    recent = vital_readings(life, start) if readings is None else readings
    first_day = day_of(max(start, life.start), life.context.zone)
    found = []
    for kind, vital in VITALS.items():
        if not (own := [one for one in recent if one.kind is kind]):
            continue
        good = [one for one in own if not one.impossible]
        values, sides = [one.value for one in good], [one.side for one in good]
        daily = [
            day.extras[vital.column] for day in life.days if day.number >= first_day and vital.column in day.extras
        ]
        found.append(
            VitalSummary(
                kind,
                len(good),
                len(daily),
                median(daily) if len(daily) >= LEAST_DAYS else math.nan,
                min(values, default=math.nan),
                max(values, default=math.nan),
                good[-1].value if good else math.nan,
                good[-1].time if good else math.nan,
                limits_at(kind, life.end, life.context.vital_limits),
                sides.count(-1),
                sides.count(1),
                len(own) - len(good),
                sum(one.unconfirmed for one in good),
            )
        )
    return found


def study(life: Life, options: Options) -> Insight:
    days = life.days[-options.days :]
    start = time_at(days[0].number, DAY_STARTS, life.context.zone)
    readings = vital_readings(life, start)
    found = summaries(life, start, readings)
    if not found:
        raise NotEnoughError(f"There are no vital signs, steps or sleep in the last {counted(options.days, 'day')}.")
    vitals = [VITALS[one.kind] for one in found if one.days]
    odd = [one for one in readings if one.side or one.impossible]
    by_day = [[date_of(day.number), *(cell(day.extras.get(one.column, math.nan)) for one in vitals)] for day in days]
    tables = [
        Table("vitals", "Each vital sign", _SUMMARY, [_row(one, life) for one in found]),
        Table("days", "Day by day", ("date", *(vital.column for vital in vitals)), by_day),
    ]
    if odd:
        title = "Readings past a limit, or impossible" + (f": the last {MOST_ROWS}" if len(odd) > MOST_ROWS else "")
        rows = [_odd_row(one, life) for one in odd[-MOST_ROWS:]]
        tables.append(Table("odd_readings", title, ("time", "vital", "value", "unit", "verdict"), rows))
    charts = [Chart("days", "line", "date", [vital.column], vital.unit) for vital in vitals]
    return Insight([sentence(one, len(days), life) for one in found], tables, charts)


def sentence(one: VitalSummary, days: int, life: Life) -> str:
    vital = VITALS[one.kind]
    left_out = f" Left out as impossible: {counted(one.impossible, 'reading')}." if one.impossible else ""
    if not one.count:
        return f"{vital.label}: not enough to say.{left_out}"
    usual = "too few days to say what is usual" if math.isnan(one.usual) else f"usually {vital.amount(one.usual)}"
    latest = f"{vital.amount(one.latest)} on {dated(day_of(one.latest_at, life.context.zone))}"
    past = f" At or past a limit {counted(one.below + one.above, 'time')}" if one.below or one.above else ""
    if past:
        past += f", {one.unconfirmed} of them not borne out by another reading." if one.unconfirmed else "."
    return (
        f"{vital.label}: {usual}, from {vital.number(one.lowest)} to {vital.number(one.highest)}, "
        f"with a value on {one.days} of {counted(days, 'day')}. Latest {latest}.{past}{left_out}"
    )


def _row(one: VitalSummary, life: Life) -> list[Cell]:
    vital = VITALS[one.kind]
    return [
        *(vital.label, vital.unit, one.count, one.days),
        *(cell(value, vital.digits) for value in (one.usual, one.lowest, one.highest, one.latest)),
        life.local(one.latest_at) if one.count else None,
        *(float(limit) if math.isfinite(limit) else None for limit in one.limits),
        *(one.below, one.above, one.unconfirmed, one.impossible),
    ]


def _odd_row(one: VitalReading, life: Life) -> list[Cell]:
    vital, past = VITALS[one.kind], "high" if one.side > 0 else "low"
    verdict = "impossible" if one.impossible else f"{past}, unconfirmed" if one.unconfirmed else past
    return [life.local(one.time), vital.label, cell(one.value), vital.unit, verdict]
