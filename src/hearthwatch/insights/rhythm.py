"""The rest-activity rhythm: how alike the days are, how broken, and how far day differs from night."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Chart, Insight, Life, Table
from hearthwatch.insights.daily_living import known_only
from hearthwatch.insights.living.record import record_of
from hearthwatch.insights.living.rhythm import WEEK, WORDS, rhythm_series, rhythms_of
from hearthwatch.insights.living.series import Series
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import cell, dated
from hearthwatch.methods.rest_activity import rest_activity, sleep_regularity
from hearthwatch.model.activities import Activity
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY_STARTS, date_of
from hearthwatch.model.errors import NotEnoughError


@dataclass(frozen=True)
class Options:
    recent_days: int = 28

    def __post_init__(self) -> None:
        check_ranges(self, recent_days=(WEEK, 730))


class Rhythm(NamedTuple):
    first_day: int
    last_day: int
    days: int  # usable ones, between those two
    figures: dict[str, float]  # over those days, by the names of the daily series; NaN where unknown
    quietest_from: float  # the hour on the clock at which L5 begins
    busiest_from: float
    average_day: Floats  # readings in each hour at home, from midnight
    sees_outings: bool  # if not, time out counts as rest
    weekly: dict[str, Series]


def rhythm_of(life: Life, recent_days: int = 28) -> Rhythm:
    record = record_of(life)
    if not record.movers.any():
        raise NotEnoughError("The rhythm needs sensors in the home that a person sets off.")
    hourly, pairs = rhythms_of(record)
    usable = np.flatnonzero(np.isfinite(hourly).any(axis=1))
    usable = usable[usable > usable.max(initial=0) - recent_days]
    if len(usable) < WEEK:
        raise NotEnoughError(f"The rhythm needs {WEEK} usable days within {recent_days}, and there are {len(usable)}.")
    first, last = int(usable[0]), int(usable[-1])
    found, pairs = rest_activity(hourly[first : last + 1]), pairs[first + 1 : last + 1]
    regularity = sleep_regularity(pairs) if (pairs[:, 1] > 0).sum() >= WEEK - 1 else math.nan
    figures = (found.stability, found.variability, found.l5, found.m10, found.amplitude, regularity)
    return Rhythm(
        life.days[first].number,
        life.days[last].number,
        len(usable),
        dict(zip(WORDS, map(float, figures), strict=True)),
        (float(found.l5_start) + DAY_STARTS) % 24,
        (float(found.m10_start) + DAY_STARTS) % 24,
        np.roll(found.average_day, DAY_STARTS),
        Activity.AWAY in record.activities.periods,
        known_only(rhythm_series(record)),
    )


def _summary(rhythm: Rhythm) -> list[str]:
    stability, variability, l5, m10, _, regularity = rhythm.figures.values()
    sentences = (
        (l5, f"The quietest 5 hours begin at {rhythm.quietest_from:02.0f}:00, with {l5:.1f} readings an hour."),
        (m10, f"The busiest 10 hours begin at {rhythm.busiest_from:02.0f}:00, with {m10:.1f} readings an hour."),
        (stability, f"The days' likeness is {stability:.2f}, where 1 is for identical days."),
        (
            variability,
            f"Their fragmentation is {variability:.2f}, from 0 for a smooth day to about 2 for a broken one.",
        ),
        (regularity, f"The regularity of sleep is {regularity:.0f}, where 100 is for the same hours every day."),
    )
    outings = "is left out" if rhythm.sees_outings else "cannot be told here, and counts as rest"
    return [
        f"From {rhythm.days} usable days, {dated(rhythm.first_day)} to {dated(rhythm.last_day)}. Time out {outings}.",
        *(sentence for figure, sentence in sentences if not math.isnan(figure)),
        "These come from a home's sensors, so compare them with this person's own past, and not with wrist-worn norms.",
    ]


def study(life: Life, options: Options) -> Insight:
    rhythm = rhythm_of(life, options.recent_days)
    figures = [(WORDS[name][0], cell(value, 2), WORDS[name][2]) for name, value in rhythm.figures.items()]
    hours = [(hour, cell(value)) for hour, value in enumerate(rhythm.average_day.tolist())]
    weeks = [
        (date_of(day.number), *(cell(one.values[row], 2) for one in rhythm.weekly.values()))
        for row, day in enumerate(life.days)
    ]
    indices = [name for name in rhythm.weekly if WORDS[name][1] == "index" and name != "sleep_regularity"]
    return Insight(
        _summary(rhythm),
        [
            Table("figures", "The rhythm lately", ("measure", "value", "meaning"), figures),
            Table("average_day", "The average day at home", ("hour", "readings"), hours),
            Table("weeks", "The week up to each day", ("date", *rhythm.weekly), weeks),
        ],
        [Chart("average_day", "bar", "hour", ("readings",), "an hour")]
        + [Chart("weeks", "line", "date", indices)] * bool(indices),
    )
