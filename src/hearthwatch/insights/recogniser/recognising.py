"""Runs a trained recogniser on a life, and says what it cannot tell for want of a sensor."""

from dataclasses import dataclass

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.recogniser.labels import NOTHING, activity_of
from hearthwatch.insights.recogniser.model import Recogniser, load
from hearthwatch.insights.recogniser.sensors import UNHEARD, Heard, events_of, heard_in, posts_of, vacancies
from hearthwatch.insights.telling import listed
from hearthwatch.insights.usable_days import unwatched
from hearthwatch.methods.forest import Voter
from hearthwatch.methods.periods import NEVER, Periods
from hearthwatch.methods.slices import Events, cut, describe
from hearthwatch.model.activities import Activity, Bout
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.clock import DAY
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.guess import sensor_key

_RETRAIN = "Label some days again, and run `hearthwatch train activities`."


@dataclass(frozen=True)
class Recognised:
    labels: dict[str, Periods]  # under the home's own names
    activities: dict[Activity, Periods]  # those of the seven that it can be relied on for
    blind: dict[Activity, Periods]  # when each of them could not be told, for want of a sensor that shows it
    notes: list[str]  # on how the sensors have changed since the training


def recognise(life: Life, model: bytes) -> list[Bout]:
    """In order and apart, under the home's own labels."""
    found = recognition(life, model).labels
    return sorted(Bout(start, end, label) for label, periods in found.items() for start, end in periods.pairs())


def recognition(life: Life, model: bytes) -> Recognised:
    """Raises `NotEnoughError` if the model does not fit the home's sensors, and `InputError` if it is damaged."""
    recogniser, heard = load(model), heard_in(life)
    posts = posts_of(recogniser.sensors, heard)
    absent = _absent(life, recogniser, posts)
    events = events_of(life, recogniser.sensors, posts)
    if len(events.time) < 2 or not len(slices := slices_of(events)):
        raise NotEnoughError("There are too few readings for the trained recogniser.")
    classes = classify(Voter(recogniser.forest), events, middles_of(slices))
    firsts = np.flatnonzero(np.diff(classes, prepend=-1))
    runs, classes = Periods(slices.starts[firsts], slices.ends[np.append(firsts[1:], 0) - 1]), classes[firsts]
    blind = dict.fromkeys(recogniser.labels, NEVER)
    for sensor, post, vacant, is_absent in zip(recogniser.sensors, posts, vacancies(life, posts), absent, strict=True):
        if post or is_absent:
            blind |= {label: blind.get(label, NEVER) | vacant for label in sensor.shows}
    # No labelled day held a silence like these, so the trees would take them for a night's sleep.
    unseen, empty = unwatched(life), Periods(events.time[:-1], events.time[1:])[np.diff(events.time) > DAY]
    labels, activities, unknown = {}, dict[Activity, Periods](), dict[Activity, Periods]()
    for number, label in enumerate(recogniser.labels):
        activity = activity_of(label)
        labels[label] = runs[classes == number] - (
            unseen | blind[label] | (NEVER if activity is Activity.AWAY else empty)
        )
        if activity and activity in recogniser.trusted:
            activities[activity] = activities.get(activity, NEVER) | labels[label]
            unknown[activity] = unknown.get(activity, NEVER) | blind[label]
    labels.pop(NOTHING, None)
    unknown = {one: times for one, times in unknown.items() if times.lengths.sum() < (life.end - life.start) / 2}
    return Recognised(labels, {one: activities[one] for one in unknown}, unknown, _notes(recogniser, posts, absent))


def slices_of(events: Events) -> Periods:
    edges = cut(events.time)
    return Periods(edges[:-1], edges[1:])


def middles_of(slices: Periods) -> Floats:
    return (slices.starts + slices.ends) / 2


def classify(voter: Voter, events: Events, moments: Floats) -> Ints:
    return np.concatenate([np.zeros(0, np.int64), *map(voter, describe(events, moments))])


def _absent(life: Life, recogniser: Recogniser, posts: list[list[Heard]]) -> list[bool]:
    """Which known sensors are gone. In a short period, one that is still listed may merely not have been used."""
    is_short = life.end - life.start < UNHEARD
    kept = {sensor_key(name) for name in life.context.sensors if not life.context.is_removed(name, life.start)}
    absent = [
        not post and not (is_short and sensor_key(sensor.name) in kept)
        for sensor, post in zip(recogniser.sensors, posts, strict=True)
    ]
    gone = [sensor for sensor, is_absent in zip(recogniser.sensors, absent, strict=True) if is_absent]
    lost = {label for sensor in gone for label in sensor.shows}
    if 3 * len(gone) > len(absent) or 2 * len(lost) >= len(recogniser.labels) - 1:
        raise NotEnoughError(
            f"The trained recogniser no longer fits this home, which has no readings from "
            f"{_named([sensor.name for sensor in gone])}. {_RETRAIN}"
        )
    return absent


def _notes(recogniser: Recogniser, posts: list[list[Heard]], absent: list[bool]) -> list[str]:
    notes = []
    for sensor, post, is_absent in zip(recogniser.sensors, posts, absent, strict=True):
        if others := [one.sensor.name for one in post if sensor_key(one.sensor.name) != sensor_key(sensor.name)]:
            notes.append(f"The trained recogniser takes {_named(others)} to stand for {sensor.name}.")
        elif is_absent and sensor.shows:
            notes.append(f"Without the sensor {sensor.name}, {listed(sensor.shows)} cannot be recognised. {_RETRAIN}")
    return notes


def _named(names: list[str]) -> str:
    return listed(names if len(names) <= 5 else [*names[:4], f"{len(names) - 4} others"])
