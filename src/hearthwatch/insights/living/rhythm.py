"""The rest-activity rhythm over the week that ends on each day."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hearthwatch.insights.living.activities import sound_days
from hearthwatch.insights.living.record import Record
from hearthwatch.insights.living.series import Group, Series
from hearthwatch.methods.periods import NEVER
from hearthwatch.methods.rest_activity import rest_activity, same_state_as_before, sleep_regularity
from hearthwatch.model.activities import Activity
from hearthwatch.model.arrays import Flags, Floats

WEEK, REACH = 7, 14  # a week is the last 7 usable days, if they lie within 14
LEAST_AT_HOME = 0.5  # of an hour
EPOCHS_AN_HOUR = 12

WORDS = {  # label, unit and meaning
    "interdaily_stability": (
        "Likeness of one day to the next (IS)",
        "index",
        "Interdaily stability of hourly movement at home: 1 for identical days, about 0.14 for no pattern",
    ),
    "intradaily_variability": (
        "Fragmentation of rest and activity (IV)",
        "index",
        "Intradaily variability of hourly movement at home: near 0 for a smooth day, near 2 for a broken one",
    ),
    "l5": ("Movement in the quietest 5 hours (L5)", "readings an hour", "The lowest 5-hour mean of the average day"),
    "m10": (
        "Movement in the busiest 10 hours (M10)",
        "readings an hour",
        "The highest 10-hour mean of the average day",
    ),
    "relative_amplitude": ("Contrast of day and night (RA)", "index", "(M10 - L5) / (M10 + L5), from 0 to 1"),
    "sleep_regularity": (
        "Regularity of sleep (SRI)",
        "index",
        "Sleep regularity index: 100 if asleep and awake at the same times as the day before, 0 if only half the time",
    ),
}


class Rhythms(NamedTuple):
    """Each has a row for each day."""

    hourly: Floats  # readings for each hour at home, NaN where unknown
    sleep_pairs: Floats  # see `same_state_as_before`


def rhythms_of(record: Record) -> Rhythms:
    days, periods = record.days, record.activities.periods
    movers, away = record.working.steady(record.movers), periods.get(Activity.AWAY, NEVER)
    sound = days.usable & record.working.comparable(movers) & movers.any()
    at_home = days.watched - days.time_in(away)
    hourly = record.hourly(movers) / np.where((at_home >= LEAST_AT_HOME) & sound[:, None], at_home, np.nan)
    if Activity.SLEEP not in periods:
        return Rhythms(hourly, np.zeros((len(hourly), 2)))
    steps = (np.arange(EPOCHS_AN_HOUR) + 0.5) / EPOCHS_AN_HOUR
    epochs = (days.edges[:, :-1, None] + np.diff(days.edges)[..., None] * steps).reshape(len(hourly), -1)
    known = ~(days.left_out | away).holds(epochs) & (days.usable & sound_days(record, Activity.SLEEP))[:, None]
    return Rhythms(hourly, same_state_as_before(np.where(known, periods[Activity.SLEEP].holds(epochs), np.nan)))


def _weeks(rows: Floats, known: Flags, days: int) -> Floats:
    """For each day, the rows of the last so many known days, with NaN for other days. All NaN if there are fewer."""
    lead = REACH - 1
    recent = sliding_window_view(np.pad(known, (lead, 0)), REACH)
    chosen = recent & (recent[:, ::-1].cumsum(axis=1)[:, ::-1] <= days)
    chosen &= (known & (chosen.sum(axis=1) == days))[:, None]
    windows = sliding_window_view(np.pad(rows, ((lead, 0), (0, 0))), REACH, axis=0).transpose(0, 2, 1)
    return np.where(chosen[..., None], windows, np.nan)


def rhythm_series(record: Record) -> dict[str, Series]:
    hourly, pairs = rhythms_of(record)
    weekly = rest_activity(_weeks(hourly, np.isfinite(hourly).sum(axis=1) > 0, WEEK))
    regularity = sleep_regularity(_weeks(pairs, pairs[:, 1] > 0, WEEK - 1))
    values = (weekly.stability, weekly.variability, weekly.l5, weekly.m10, weekly.amplitude, regularity)
    ending = f", over the {WEEK} usable days up to this one."
    if Activity.AWAY not in record.activities.periods:
        ending += " Time out of the home cannot be told here, and counts as rest."
    return {
        name: Series(label, unit, Group.RHYTHM, meaning + ending, daily, in_paper=False)
        for (name, (label, unit, meaning)), daily in zip(WORDS.items(), values, strict=True)
    }
