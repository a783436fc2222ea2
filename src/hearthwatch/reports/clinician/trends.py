"""Every daily measure that the report can show, from the home, a wearable or a phone."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.living.record import Record
from hearthwatch.insights.living.series import Series
from hearthwatch.insights.usable_days import is_mostly_out, is_ordinary
from hearthwatch.model.arrays import Floats
from hearthwatch.model.timeline import Status
from hearthwatch.model.vitals import KIND_OF_COLUMN, VITALS
from hearthwatch.timeline import roaming
from hearthwatch.timeline.columns import BATHROOM, BEDROOM, HALL, PLACE
from hearthwatch.timeline.extras import EXTRAS
from hearthwatch.timeline.measures import MEASURES

HOME, ACTIVITIES, RHYTHM, BODY, OUTDOORS = (
    "Life at home",
    "Activities of daily living",
    "Rest-activity rhythm",
    "Vital signs and wearables",
    "Life outdoors",
)
LIVING = "adl_"  # begins the names of Dawadi's measures
# Each says much the same as the other, so only that one is shown.
_TWINS = {"minutes_away": "minutes_out", f"{LIVING}bed_to_toilet_times": "night_bathroom_visits"}
_LIVING_SHOWN = ("_minutes", "bed_to_toilet_times", "distance_walked_m", "room_changes", "seconds_between_rooms")


class Trend(NamedTuple):
    name: str
    label: str
    unit: str
    heading: str
    meaning: str
    values: Floats  # for each of the life's days; NaN where unknown, or where the day says little of the person
    is_shown: bool  # the others are only exported
    is_compared: bool = True  # False where each value spans a week, so that days overlap


def trends_of(life: Life, record: Record | None, living: Mapping[str, Series]) -> dict[str, Trend]:
    trends = [*(_of_the_home(life, record) if record else ()), *map(_of_living, living.items()), *_of_extras(life)]
    known: dict[str, Trend] = {}
    for trend in trends:
        if np.isfinite(trend.values).any():
            is_twin = _TWINS.get(trend.name) in known or any(one.label == trend.label for one in known.values())
            known[trend.name] = trend._replace(is_shown=False) if is_twin else trend
    return known


def _of_the_home(life: Life, record: Record) -> list[Trend]:
    """Only days with the same sensors are kept, so that one that was lost or added is not taken for a change."""
    table = np.array([day.values for day in life.days])
    ordinary = np.array([is_ordinary(day) for day in life.days])
    at_home = ordinary & ~np.array([is_mostly_out(day) for day in life.days])
    comparable = cache(lambda *sensors: record.working.comparable(np.array(sensors)))
    meaning = "From the home's sensors, on well-covered days without visitors and with the usual sensors."
    moved = np.where(at_home & comparable(*record.movers), [day.movements for day in life.days], np.nan)
    trends = [
        Trend("movements", "Movements a day", "count", HOME, f"Activations of motion sensors. {meaning}", moved, True)
    ]
    for measure, values, sensors in zip(MEASURES, table.T, life.home.feeds > 0, strict=True):
        counted = ordinary if measure.topic in ("outings", "social") or measure.at_night else at_home
        if measure.at_night and len(measure.places) > 1:  # a day room's sensor has little part in the night
            sensors = sensors & np.isin(life.home.sensed[:, PLACE], (BEDROOM, BATHROOM, HALL))
        values = np.where(counted & comparable(*sensors), values, np.nan)
        trends.append(Trend(measure.name, measure.label, measure.unit, HOME, meaning, values, measure.headline))
    return trends


def _of_living(named: tuple[str, Series]) -> Trend:
    name, series = named
    is_rhythm = series.group == "rhythm"
    heading, is_shown = RHYTHM if is_rhythm else ACTIVITIES, is_rhythm or name.endswith(_LIVING_SHOWN)
    return Trend(
        LIVING + name, series.label, series.unit, heading, series.meaning, series.values, is_shown, not is_rhythm
    )


def _of_extras(life: Life) -> list[Trend]:
    trends = []
    is_closed = np.array([day.baseline is not None for day in life.days])
    is_tracked = np.array([day.extras.get("hours_tracked", 0) >= roaming.WELL_TRACKED for day in life.days])
    is_away = np.array([day.status is Status.AWAY for day in life.days])
    for name, column in EXTRAS.items():
        values = np.array([day.extras.get(name, np.nan) for day in life.days])
        if name in KIND_OF_COLUMN:
            meaning = f"The day's value, in {VITALS[KIND_OF_COLUMN[name]].unit}, without impossible readings."
            values = np.where(is_closed | (not column.is_whole), values, np.nan)  # a total needs the whole day
            trends.append(Trend(name, column.label, column.unit, BODY, meaning, values, True))
        else:
            meaning = f"From the phone, on days with {roaming.WELL_TRACKED:g} hours tracked or more."
            values = np.where(is_tracked & is_closed & ~is_away, values, np.nan)
            trends.append(Trend(name, column.label, column.unit, OUTDOORS, meaning, values, column.headline))
    return trends


def weekly_means(values: Floats) -> list[tuple[slice, float, int]]:
    """The rows, mean and known days of each week that has one, counting back from the last day."""
    weeks = (slice(max(0, end - 7), end) for end in reversed(range(len(values), 0, -7)))
    known = ((rows, [value for value in values[rows].tolist() if value == value]) for rows in weeks)
    return [(rows, sum(some) / len(some), len(some)) for rows, some in known if some]
