"""What the daily measures are made from: a person's activities, their readings, and the hours that count."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hearthwatch.insights.base import Life, once_a_life
from hearthwatch.insights.living.rules import by_rules, not_measurable
from hearthwatch.insights.living.watched_hours import WatchedHours, hours_of, left_out_of
from hearthwatch.insights.living.working_sensors import Working, working_of
from hearthwatch.insights.usable_days import activations
from hearthwatch.methods.periods import NEVER, Periods
from hearthwatch.model.activities import Activity
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clock import DAY_CLOSES, DAY_STARTS, HOUR
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.readings import Readings
from hearthwatch.timeline import columns as c
from hearthwatch.timeline.hourly import HOURLY
from hearthwatch.timeline.lulls import EMPTY_AFTER

MODEL = "activities"
MOST_GONE = 5 * HOUR  # of a day, at the start or end of days away


@dataclass(frozen=True)
class Activities:
    periods: dict[Activity, Periods]
    missing: dict[Activity, str]  # why each of the others cannot be measured
    # Those that come from the home's trained recogniser, each with the times at which it lacked the sensors for it.
    recognised: dict[Activity, Periods] = field(default_factory=dict)
    notes: Sequence[str] = ()  # on how well a trained recogniser still fits


@once_a_life
def activities_of(life: Life) -> Activities:
    """By the home's trained recogniser, if it has one, and by the rules for whatever it cannot be relied on for.

    Time away always comes from the rules where they can find it, since some homes label only the going out.
    """
    ruled, missing = by_rules(life), not_measurable(life)
    if MODEL not in life.learnt:
        return Activities(ruled, missing)
    from hearthwatch.insights.recogniser.recognising import recognition

    try:
        result = recognition(life, life.learnt[MODEL])
    except NotEnoughError as error:
        return Activities(ruled, missing, notes=[str(error)])
    learnt = dict(result.activities)
    if Activity.AWAY in ruled:
        learnt.pop(Activity.AWAY, None)
    found = ruled | {activity: periods - ruled.get(Activity.AWAY, NEVER) for activity, periods in learnt.items()}
    return Activities(
        {activity: found[activity] for activity in Activity if activity in found},
        {activity: reason for activity, reason in missing.items() if activity not in found},
        {activity: result.blind[activity] for activity in learnt},
        result.notes,
    )


@dataclass(frozen=True)
class Record:
    life: Life
    activities: Activities
    time: Floats  # of each activation, or of each hourly count in a home that has only those
    sensor: Ints
    amount: Floats  # 1 for an activation
    is_hourly: bool
    movers: Flags  # the sensors whose readings stand for movement
    days: WatchedHours
    nights: WatchedHours  # from noon to noon, so that a night belongs whole to the day before it
    working: Working

    def hourly(self, sensors: Flags) -> Floats:
        """The readings of these sensors, by day and hour."""
        chosen = sensors[self.sensor]
        return self.days.count(self.time[chosen], self.amount[chosen])


def _movers(life: Life, sensor: Ints) -> Flags:
    """Motion sensors; in a home without any, whatever a person sets off indoors."""
    senses = np.where(np.bincount(sensor, minlength=len(life.home.sensors)), life.home.sensed[:, c.SENSES], c.NOTHING)
    return np.asarray(senses == c.MOTION if c.MOTION in senses else ~np.isin(senses, (c.NOTHING, c.DOOR)))


def _hourly_counts(life: Life) -> Readings:
    """Those above zero. Of an hour that was counted twice, the greater."""
    readings = life.readings
    counts = readings[np.isin(readings.sensor, life.home.of_kinds(HOURLY)) & (readings.value > 0)]
    order = np.lexsort((counts.value, counts.sensor, counts.time))
    time, sensor, value = counts.time[order], counts.sensor[order], counts.value[order]
    return Readings(time, sensor, value, counts.names)[
        (np.diff(time, append=0) != 0) | (np.diff(sensor, append=0) != 0)
    ]


def _whole_hours(periods: Periods, edges: Floats) -> Periods:
    """A count cannot be split, so an hour that is partly left out is left out."""
    starts, ends = edges[:, :-1].ravel(), edges[:, 1:].ravel()
    touched = periods.time_within(starts, ends) > 0
    return Periods.joining(starts[touched], ends[touched])


def record_of(life: Life) -> Record:
    """From single activations, unless hourly counts cover more of the life than they do."""
    signs, counts = activations(life), _hourly_counts(life)
    time, sensor, amount = signs[:, c.TIME].copy(), signs[:, c.SENSOR].astype(np.int64), np.ones(len(signs))
    days, moved = hours_of(life, DAY_STARTS, left_out_of(life)), time[_movers(life, sensor)[sensor]]
    if is_hourly := bool(len(counts) and len(np.unique(counts.time // HOUR)) > len(np.unique(moved // HOUR))):
        time, sensor, amount = counts.time, counts.sensor, counts.value
        days = replace(days, left_out=_whole_hours(days.left_out, days.edges))
        activities = Activities({}, dict.fromkeys(Activity, "Movements are known only by the hour."))
    else:
        activities = activities_of(life)
    # Hindsight finds days away that the timeline could not; and the sleep of a night out is unknown, not none.
    out = activities.periods.get(Activity.AWAY, NEVER)
    gone = out[out.lengths >= EMPTY_AFTER]
    is_home = gone.time_within(days.edges[:, 0], days.edges[:, -1]) <= MOST_GONE
    days = replace(days, left_out=days.left_out | gone, usable=days.usable & is_home)
    nights = replace(hours_of(life, DAY_CLOSES - 24, days.left_out | out), usable=days.usable)
    working = working_of(life, days, time, sensor, amount)
    return Record(life, activities, time, sensor, amount, is_hourly, _movers(life, sensor), days, nights, working)
