"""Trains a home's recogniser on its labelled days."""

from dataclasses import dataclass

import numpy as np

from hearthwatch.insights.actions import DayClock
from hearthwatch.insights.base import Life
from hearthwatch.insights.recogniser.labels import Diary, diary_of
from hearthwatch.insights.recogniser.model import MOST_LABELS, Known, Recogniser
from hearthwatch.insights.recogniser.recognising import classify, middles_of, slices_of
from hearthwatch.insights.recogniser.sensors import events_of, heard_in, worth_learning
from hearthwatch.insights.telling import counted
from hearthwatch.insights.usable_days import unwatched
from hearthwatch.methods.forest import Forest, Voter, grow
from hearthwatch.methods.periods import Periods
from hearthwatch.methods.slices import REACH, Events, describe
from hearthwatch.model.activities import Activity
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clock import DAY, MINUTE
from hearthwatch.model.context import MarkKind
from hearthwatch.model.errors import InputError, NotEnoughError

FEWEST_DAYS = 5
MOST_EXAMPLES, MOST_PROBES = 50_000, 8_000  # slices to learn from, and to try each sensor's loss on
NEEDED = 0.7  # a sensor shows a label if, without it, the F1 against what was found with it is below this
_HOW = "docs/methods/activities.md shows how to write them."


@dataclass(frozen=True)
class Lessons:
    """The slices of the time in which labels were kept."""

    diary: Diary
    sensors: list[Known]
    events: Events
    slices: Periods
    classes: Ints  # positions in the diary's names
    day: Ints

    @property
    def moments(self) -> Floats:
        return middles_of(self.slices)

    @property
    def days(self) -> Ints:
        """Those with a label."""
        return np.unique(self.day[self.classes > 0])

    def apart_from(self, start: float, end: float) -> Flags:
        """The slices that share no silence and no window with this period, which can then be a fair test."""
        time = self.events.time
        first, last = int(time.searchsorted(start, "right")) - 1, min(int(time.searchsorted(end)), len(time) - 1)
        before, after = min(time[max(first, 0)], start - 2 * REACH), max(time[last], end + 2 * REACH)
        return np.asarray((self.slices.ends <= before) | (self.slices.starts >= after))


def lessons_of(life: Life) -> Lessons:
    if life.labels is None:
        raise NotEnoughError(f"The readings have no labels. They go in a column `label`, or in a diary: {_HOW}")
    heard = worth_learning(heard_in(life), life.labels)
    sensors = [Known(one.sensor.name, one.sensor.kind, one.sensor.room) for one in heard]
    if not sensors or len((events := events_of(life, sensors, [[one] for one in heard])).time) < 2:
        raise NotEnoughError("There are labels, but no readings from sensors that a person sets off.")
    diary = diary_of(life.labels, np.concatenate([one.time[one.is_on] for one in heard]))
    if len(diary.names) > MOST_LABELS + 1:
        raise InputError(
            f"There are {len(diary.names) - 1:,} different labels, and a recogniser can learn {MOST_LABELS}. "
            "Give each activity one name, without notes."
        )
    ignored = Periods.of(
        (mark.start, min(mark.end, life.end)) for mark in life.context.marks if mark.kind is MarkKind.IGNORE
    )
    slices = slices_of(events)
    slices = slices[(diary.kept - unwatched(life) - ignored).holds(middles_of(slices))]
    moments = middles_of(slices)
    lessons = Lessons(
        diary, sensors, events, slices, diary.at(moments), (DayClock(life).read(moments) // DAY).astype(np.int64)
    )
    if len(lessons.days) < FEWEST_DAYS:
        unpaired = f" {counted(diary.unmatched, 'begin or end mark')} had no partner." if diary.unmatched else ""
        raise NotEnoughError(
            f"Labels and readings go together on {counted(len(lessons.days), 'day')}, and at least {FEWEST_DAYS} "
            f"are needed: some to learn from, and some to test on. Two weeks are better.{unpaired}"
        )
    if len(np.unique(lessons.classes)) < 2:
        raise NotEnoughError("Every reading has the same label, so there is nothing to tell apart.")
    return lessons


def fit(lessons: Lessons, chosen: Flags) -> Forest:
    # Between counting slices, which favours busy times, and counting time, which is mostly sleep.
    weights = np.minimum(lessons.slices.lengths, 10 * MINUTE) ** 0.25
    rows, stands_for = _sample(lessons.classes, chosen, MOST_EXAMPLES)
    features = np.concatenate(list(describe(lessons.events, lessons.moments[rows])))
    return grow(features, lessons.classes[rows], weights[rows] * stands_for, len(lessons.diary.names))


def train(lessons: Lessons, trusted: list[Activity]) -> Recogniser:
    everything = np.ones(len(lessons.classes), np.bool_)
    forest, names = fit(lessons, everything), lessons.diary.names
    rows, stands_for = _sample(lessons.classes, everything, MOST_PROBES)
    voter, moments, seconds = Voter(forest), lessons.moments[rows], lessons.slices.lengths[rows] * stands_for
    with_all, sensors = classify(voter, lessons.events, moments), []
    for number, known in enumerate(lessons.sensors):
        is_kept = lessons.events.sensor != number
        is_kept[[0, -1]] = True  # so that every moment still lies between two events
        without = classify(voter, lessons.events[is_kept], moments)
        same = np.bincount(with_all, seconds * (with_all == without), len(names))
        either = np.bincount(with_all, seconds, len(names)) + np.bincount(without, seconds, len(names))
        shows = tuple(names[n] for n in np.flatnonzero(2 * same < NEEDED * either) if n)
        sensors.append(Known(known.name, known.kind, known.room, shows))
    return Recogniser.of(names, sensors, trusted, forest)


def _sample(classes: Ints, chosen: Flags, most: int) -> tuple[Ints, Floats]:
    """About `most` of the chosen rows, thinning the commonest classes first; and how many each stands for."""
    counts = np.bincount(classes[chosen], minlength=int(classes.max()) + 1)
    allowed = np.minimum(np.arange(1, most + 1)[:, None], counts).sum(axis=1).searchsorted(most, "right")
    chance = np.minimum(allowed / np.maximum(counts, 1), 1)[classes]
    rows = np.flatnonzero(chosen & (np.random.default_rng(0).random(len(classes)) < chance))
    return rows, 1 / chance[rows]
