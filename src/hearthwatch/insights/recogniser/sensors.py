"""The sensors that a recogniser listens to, and which of a home's present ones stand for those that it knew."""

from dataclasses import dataclass

import numpy as np

from hearthwatch.insights.actions import DayClock
from hearthwatch.insights.base import Life
from hearthwatch.insights.recogniser.labels import is_mark
from hearthwatch.insights.recogniser.model import MOST_SENSORS, Known, rooms_of
from hearthwatch.insights.usable_days import faults
from hearthwatch.methods.periods import Periods
from hearthwatch.methods.slices import Events
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clock import DAY
from hearthwatch.model.guess import sensor_key
from hearthwatch.model.readings import Labels
from hearthwatch.model.sensor import CAUSED_BY_A_PERSON, Kind, Sensor
from hearthwatch.model.timeline import ALTERATIONS
from hearthwatch.model.words.meters import is_on

_TELLING = CAUSED_BY_A_PERSON | {Kind.LIGHT, Kind.PLUG, Kind.WINDOW}
OVERLAP = DAY  # for which a sensor and its replacement may both be heard
UNHEARD = 7 * DAY  # a sensor that is silent for the first this long was not yet there


@dataclass(frozen=True)
class Heard:
    """One sensor's changes of state."""

    sensor: Sensor
    rows: Ints  # of the life's readings
    time: Floats
    is_on: Flags
    holds: bool  # whether it also says when it goes off


def heard_in(life: Life) -> list[Heard]:
    """Every sensor that may tell of activity, in order of name. Unknown kinds count if they are switches."""
    readings, found = life.readings, []
    order = readings.sensor.astype(np.min_scalar_type(len(readings.names))).argsort(kind="stable")
    groups = np.split(order, np.bincount(readings.sensor, minlength=len(readings.names)).cumsum())
    for name, rows in sorted(zip(readings.names, groups, strict=False), key=lambda pair: pair[0]):
        sensor = life.context.sensors[name]
        if sensor.kind in _TELLING or (sensor.kind is Kind.OTHER and not sensor.is_metered):
            rows = rows[readings.time[rows] < life.context.removed.get(name, np.inf)]
            values = readings.value[rows]
            on = np.isnan(values) | is_on(sensor, values)
            holds = not on.all()
            is_news = np.isnan(values) | np.diff(on, prepend=False) | (not holds)
            if is_news.any():
                found.append(Heard(sensor, rows[is_news], readings.time[rows[is_news]], on[is_news], holds))
    return found


def worth_learning(heard: list[Heard], labels: Labels) -> list[Heard]:
    """All but diaries, whose readings give the labels away, and stop when the labelling does."""
    is_marks = {text: is_mark(text) for text in set(labels.texts)}
    marks = labels.time[np.array([is_marks[text] for text in labels.texts], np.bool_)]
    is_labelling_rare = 2 * len(labels.time) < sum(len(one.time) for one in heard)

    def is_diary(one: Heard) -> bool:
        if sensor_key(one.sensor.name).startswith("diary"):
            return True
        own = labels.time if is_labelling_rare else marks
        is_vague = one.sensor.kind is Kind.OTHER or (one.sensor.guessed and not one.sensor.room)
        return is_vague and bool(np.isin(one.time, own).mean() > 0.9)

    busiest = sorted((one for one in heard if not is_diary(one)), key=lambda one: -len(one.time))[:MOST_SENSORS]
    return sorted(busiest, key=lambda one: one.sensor.name)


def posts_of(known: list[Known], heard: list[Heard]) -> list[list[Heard]]:
    """For each known sensor, those that served as it, in turn.

    A sensor under a new name takes over if it is the only new one of that kind in that room, and just one that the
    recogniser knew there had stopped when it began.
    """
    others = {sensor_key(one.sensor.name): one for one in heard}
    posts = [[others.pop(key)] if (key := sensor_key(sensor.name)) in others else [] for sensor in known]
    for new in sorted(others.values(), key=lambda one: one.time[0]):
        place = (new.sensor.kind, new.sensor.room)
        rivals = [
            one
            for one in others.values()
            if (one.sensor.kind, one.sensor.room) == place and _overlap(one, new) and one is not new
        ]
        vacant = [
            post
            for sensor, post in zip(known, posts, strict=True)
            if (sensor.kind, sensor.room) == place and not any(_overlap(one, new) for one in post)
        ]
        if len(vacant) == 1 and not rivals and (new.sensor.room or new.sensor.kind not in (Kind.OTHER, Kind.MOTION)):
            vacant[0].append(new)
    return [sorted(post, key=lambda one: one.time[0]) for post in posts]


def _overlap(one: Heard, other: Heard) -> bool:
    return bool(one.time[0] + OVERLAP < other.time[-1] and other.time[0] + OVERLAP < one.time[-1])


def events_of(life: Life, known: list[Known], posts: list[list[Heard]]) -> Events:
    sensor, on = np.full(len(life.readings), -1), np.zeros(len(life.readings), np.bool_)
    for number, post in enumerate(posts):
        for one in post:
            sensor[one.rows], on[one.rows] = number, one.is_on & one.holds
    rows = np.flatnonzero(sensor >= 0)
    time = life.readings.time[rows]
    return Events(time, DayClock(life).read(time), sensor[rows], on[rows], rooms_of(known))


def vacancies(life: Life, posts: list[list[Heard]]) -> list[Periods]:
    """For each post, when no sensor that worked was at it."""
    failed = [fault for fault in faults(life) if fault.what not in ALTERATIONS]
    found = []
    for post in posts:
        vacant = Periods.of([(life.start, life.end)])
        for one in post:
            name, first = one.sensor.name, float(one.time[0])
            start = first if first > life.start + UNHEARD else life.start
            broken = Periods.of((fault.start, min(fault.end, life.end)) for fault in failed if fault.sensor == name)
            vacant -= Periods.of([(start, life.context.removed.get(name, life.end))]) - broken
        found.append(vacant)
    return found
