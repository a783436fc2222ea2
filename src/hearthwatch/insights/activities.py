"""Activities of daily living: how long each takes on a usual day, and what cannot be measured in this home."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Chart, Insight, Life, Table
from hearthwatch.insights.daily_living import WITHOUT_CARE, known_only
from hearthwatch.insights.living.activities import activity_series
from hearthwatch.insights.living.mobility import mobility_series
from hearthwatch.insights.living.record import Activities, record_of
from hearthwatch.insights.living.rules import as_bouts
from hearthwatch.insights.living.series import Series
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import MOST_ROWS, cell, dated, listed
from hearthwatch.model.activities import Activity
from hearthwatch.model.clock import MINUTE, date_of
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.timeline.care import care_hours

NAMES = {
    Activity.SLEEP: "sleep",
    Activity.BED_TO_TOILET: "trips from bed to the toilet",
    Activity.COOK: "cooking",
    Activity.EAT: "eating",
    Activity.RELAX: "relaxing",
    Activity.HYGIENE: "personal hygiene",
    Activity.AWAY: "leaving home",
}


@dataclass(frozen=True)
class Options:
    recent_days: int = 28  # that a usual day is taken from

    def __post_init__(self) -> None:
        check_ranges(self, recent_days=(1, 730))


class Usual(NamedTuple):
    median: float
    low: float  # the middle half of days lie between these
    high: float
    days: int


class Living(NamedTuple):
    activities: Activities
    series: dict[str, Series]
    last_day: int  # the latest with a measure
    usual: dict[str, Usual]  # for the measures known on a recent day


def living_of(life: Life, recent_days: int = 28) -> Living:
    record = record_of(life)
    if not record.movers.any():
        raise NotEnoughError("Activities need sensors in the home that a person sets off.")
    if not (series := known_only(activity_series(record) | mobility_series(record))):
        raise NotEnoughError("No whole day was well covered, at home and without visitors.")
    last = max(int(np.flatnonzero(np.isfinite(one.values))[-1]) for one in series.values())
    usual = {}
    for name, one in series.items():
        recent = one.values[: last + 1][-recent_days:]
        if len(recent := recent[np.isfinite(recent)]):
            median, low, high = np.percentile(recent, (50, 25, 75)).tolist()
            usual[name] = Usual(median, low, high, len(recent))
    return Living(record.activities, series, life.days[last].number, usual)


def _amount(value: float, unit: str) -> str:
    if unit == "minutes" and value >= 90:
        return "{} h {:02} min".format(*divmod(round(value), 60))
    return f"{value:,.0f} {unit}"


def _summary(living: Living) -> list[str]:
    found, series = living.activities, living.series
    shown = [name for name in living.usual if name.endswith("_minutes")] or list(living.usual)
    amounts = [
        f"{series[name].label.lower()}, {_amount(living.usual[name].median, series[name].unit)}" for name in shown
    ]
    days = max(usual.days for usual in living.usual.values())
    summary = [f"On a usual day, of {days} up to {dated(living.last_day)}: {'; '.join(amounts)}."]
    if recognised := [NAMES[activity] for activity in Activity if activity in found.recognised]:
        summary.append(f"The recogniser trained on this home's labels found {listed(recognised)}.")
    elif found.periods:
        summary.append("These come from rooms, times and stillness. They show where time was spent, not what was done.")
    summary += found.notes
    for reason in dict.fromkeys(found.missing.values()):
        names = [NAMES[activity] for activity in Activity if found.missing.get(activity) == reason]
        summary.append(f"Not measurable here: {listed(names)}. {reason}")
    if lapsed := [NAMES[activity] for activity in found.periods if f"{activity}_minutes" not in living.usual]:
        summary.append(f"Not known lately, since sensors failed or changed, or hours were left out: {listed(lapsed)}.")
    return summary


def study(life: Life, options: Options) -> Insight:
    living = living_of(life, options.recent_days)
    series = living.series
    usual = [
        (series[name].label, series[name].unit, *map(cell, one[:3]), one.days, series[name].meaning)
        for name, one in living.usual.items()
    ]
    table = np.column_stack([one.values for one in series.values()])
    days = [(date_of(day.number), *map(cell, row)) for day, row in zip(life.days, table.tolist(), strict=True)]
    latest = [
        (life.local(start), cell((end - start) / MINUTE), str(label))
        for start, end, label in as_bouts(living.activities.periods)[::-1][:MOST_ROWS]
    ]
    about = ("measure", "unit", "median", "lower_quartile", "upper_quartile", "days", "meaning")
    tables = [Table("usual", "A usual day", about, usual), Table("days", "Each day", ("date", *series), days)]
    if latest:
        tables.append(Table("bouts", "The latest activities", ("start", "minutes", "activity"), latest))
    by_unit = {unit: [name for name in series if series[name].unit == unit] for unit in ("minutes", "readings")}
    unit = "minutes" if by_unit["minutes"] else "readings"
    summary = _summary(living) + [WITHOUT_CARE] * bool(care_hours(life.context, life.start, life.end))
    return Insight(summary, tables, [Chart("days", "line", "date", by_unit[unit], unit)])
