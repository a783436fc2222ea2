"""Dawadi's daily measures of one person's life, with the time taken between rooms and the rest-activity rhythm."""

from dataclasses import replace

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.living.activities import activity_series
from hearthwatch.insights.living.mobility import mobility_series
from hearthwatch.insights.living.record import Record, record_of
from hearthwatch.insights.living.rhythm import rhythm_series
from hearthwatch.insights.living.series import Series
from hearthwatch.timeline.care import care_hours

WITHOUT_CARE = "The hours of care visits are left out."


def daily_living(life: Life) -> dict[str, Series]:
    """The measures that can be had in this home, by name."""
    return living_in(record_of(life)) if life.home.sensors else {}


def living_in(record: Record) -> dict[str, Series]:
    series = known_only(activity_series(record) | mobility_series(record) | rhythm_series(record))
    if not care_hours(record.life.context, record.life.start, record.life.end):
        return series
    return {name: replace(one, meaning=f"{one.meaning} {WITHOUT_CARE}") for name, one in series.items()}


def known_only(series: dict[str, Series]) -> dict[str, Series]:
    return {name: one for name, one in series.items() if np.isfinite(one.values).any()}
