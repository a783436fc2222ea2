"""Activity profiles: days as sequences of events, bags of their n-grams, and the distance between two bags.

The source is G. Aden-Buie, C. VandeWeerd and A. Yalcin, "Unsupervised Behavior Change Detection Using Passive Sensor
Systems in the Homes of Older Adults" (talk, 2018).
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.errors import NotEnoughError

PAUSE = 0  # as an event; sensor number n is event n + 1
PAUSE_AFTER = 900.0  # seconds
OPENING_EVENTS, OPENS_WITHIN = 5, 8 * 3600.0
SHORTEST, LONGEST = 2, 6  # n-grams


class DaySequence(NamedTuple):
    """One day's sequence."""

    event: Ints
    time: Floats
    dawn: float = 0.0


def day_sequences(time: Floats, sensor: Ints, dawns: Floats) -> list[DaySequence]:
    """Cuts activations, in time order, into one sequence for each of `dawns` but the last.

    As in the talk, a day begins with the first five activations after its dawn, which is 04:00, and 15 minutes without
    one add a pause. The rest is our reading: the five have no pause between them, so that a trip to the bathroom at
    05:00 belongs to the night before; without five such in eight hours, the day begins at dawn; and a silence adds one
    pause however long it is, as the talk's example suggests.

    >>> minutes = np.array([10, 180, 181, 182, 183, 184, 300, 1450])
    >>> (day,) = day_sequences(60.0 * minutes, np.array([0, 0, 1, 0, 2, 2, 1, 0]), np.array([0, 86400.0]))
    >>> day.event.tolist()
    [1, 2, 1, 3, 3, 0, 2]
    """
    paused = np.flatnonzero(np.diff(time) >= PAUSE_AFTER) + 1
    event = np.insert(sensor + 1, paused, PAUSE)
    when = np.insert(time, paused, time[paused - 1] + PAUSE_AFTER)
    pauses, reach = np.cumsum(np.append(0, event == PAUSE)), OPENING_EVENTS
    runs = np.flatnonzero(pauses[reach:] == pauses[:-reach])
    opening = when[runs].searchsorted(dawns)
    opens = np.append(when[runs + reach - 1], np.inf)[opening] < dawns + OPENS_WITHIN
    cuts = np.where(opens, np.append(runs, 0)[opening], when.searchsorted(dawns)).tolist()
    days = []
    for (first, end), dawn in zip(pairwise(cuts), dawns.tolist(), strict=False):
        # A pause at either edge lies between days.
        first += first < end and event[first] == PAUSE
        end -= first < end and event[end - 1] == PAUSE
        days.append(DaySequence(event[first:end], when[first:end], dawn))
    return days


@dataclass(frozen=True)
class Bags:
    """Each day's n-grams, numbered in one vocabulary."""

    size: int  # of the vocabulary
    grams: list[Ints]  # for each day, those that it has
    counts: list[Ints]  # and how often
    places: list[Ints]  # for each day, by length and position, the n-gram that starts there; -1 past the end

    def pooled(self, days: Iterable[int]) -> Ints:
        """The profile of these days: a count for each n-gram of the vocabulary."""
        profile = np.zeros(self.size, np.int64)
        for day in days:
            profile[self.grams[day]] += self.counts[day]
        return profile


def bags_of(days: Sequence[Ints]) -> Bags:
    """Counts every run of two to six events within each day. As in the talk, all lengths go into one bag.

    >>> bags = bags_of([np.array([1, 2, 1, 2]), np.array([2, 1])])
    >>> bags.size, bags.pooled([0]).tolist(), bags.pooled([1]).tolist()
    (5, [2, 1, 1, 1, 1], [0, 1, 0, 0, 0])
    """
    lengths = np.array([len(day) for day in days], np.int64)
    event, ends = np.concatenate([np.zeros(0, np.int64), *days]), np.cumsum(lengths)
    left = np.repeat(ends, lengths) - np.arange(len(event))
    places = np.full((LONGEST - SHORTEST + 1, len(event)), -1)
    prefix, alphabet, size = event.copy(), int(event.max(initial=0)) + 1, 0
    for length in range(SHORTEST, LONGEST + 1):
        at = np.flatnonzero(left >= length)
        prefix[at], distinct = _ranks(prefix[at] * alphabet + event[at + length - 1])
        places[length - SHORTEST, at] = size + prefix[at]
        size += distinct
    by_day = np.split(places, ends, axis=1)[:-1]
    counted = [np.unique(day[day >= 0], return_counts=True) for day in by_day]
    return Bags(size, [grams for grams, _ in counted], [counts for _, counts in counted], by_day)


def _ranks(keys: Ints) -> tuple[Ints, int]:
    """Each key's place among the distinct ones, and how many those are."""
    if keys.max(initial=0) > 8 * len(keys):
        distinct, ranks = np.unique(keys, return_inverse=True)
        return ranks, len(distinct)
    below = np.cumsum(np.bincount(keys, minlength=1) > 0)  # dense keys need no sort
    return below[keys] - 1, int(below[-1])


class Smoothing(NamedTuple):
    """How an n-gram that one profile lacks gets a share. The talk does not say, so neither way is as published.

    Additive smoothing adds `amount` to every count. Back-off, recalled from Bigi (2003), gives a missing n-gram the
    share `amount` and scales the others down; we lower it where the missing could take over half of the whole.
    """

    backs_off: bool
    amount: float

    def floor(self, vocabulary: float) -> float:
        return min(self.amount, 0.5 / vocabulary)

    def shares(self, counts: Ints, repeats: Ints) -> Floats:
        total, vocabulary = int(counts @ repeats), int(repeats.sum())
        if not total:
            raise NotEnoughError("A profile needs at least two events in a row.")
        if not self.backs_off:
            return (counts + self.amount) / (total + self.amount * vocabulary)
        floor = self.floor(vocabulary)
        return np.where(counts > 0, counts * ((1 - floor * ((counts == 0) @ repeats)) / total), floor)


ADDITIVE, BACK_OFF = Smoothing(False, 0.5), Smoothing(True, 1e-6)


def distance(first: Ints, second: Ints, smoothing: Smoothing = ADDITIVE, repeats: Ints | None = None) -> float:
    """The talk's symmetric Kullback-Leibler distance, the sum of (p - q) ln(p / q), between two profiles' counts.

    It runs over the n-grams that either has. A column may stand for several with the same counts, as `repeats` says.
    The talk gives no base for the logarithm. The value depends on the sizes of the samples, so compare like with like.

    >>> round(distance(np.array([3, 1, 0]), np.array([1, 0, 3])), 5)
    1.56926
    """
    used = np.flatnonzero(first + second)
    repeats = np.ones(len(used), np.int64) if repeats is None else repeats[used]
    p, q = smoothing.shares(first[used], repeats), smoothing.shares(second[used], repeats)
    return float(((p - q) * np.log(p / q)) @ repeats)


class Profile:
    """The pooled bags of some days, which is quick to compare with one day however large the vocabulary is."""

    def __init__(self, bags: Bags, days: Iterable[int] = ()) -> None:
        self._bags, self._counts = bags, bags.pooled(days)
        # How many n-grams have each count. Those that a day lacks differ in nothing else.
        self._having = np.bincount(self._counts, minlength=1)

    def add(self, day: int, times: int = 1) -> None:
        grams = self._bags.grams[day]
        self._having = self._having_without(grams)
        self._counts[grams] += times * self._bags.counts[day]
        having = np.bincount(self._counts[grams], minlength=len(self._having))
        having[: len(self._having)] += self._having
        self._having = having

    def distance_to(self, day: int, smoothing: Smoothing = ADDITIVE) -> float:
        grams, counts = self._bags.grams[day], self._bags.counts[day]
        lacking = self._having_without(grams)
        usual = np.flatnonzero(lacking)
        repeats = np.append(np.ones_like(counts), lacking[usual])
        return distance(np.append(counts, 0 * usual), np.append(self._counts[grams], usual), smoothing, repeats)

    def _having_without(self, grams: Ints) -> Ints:
        return self._having - np.bincount(self._counts[grams], minlength=len(self._having))


def distances_from_before(bags: Bags, least: int, most: int, smoothing: Smoothing = ADDITIVE) -> Floats:
    """Each day's distance from the profile of up to `most` days before it, from day number `least` on.

    >>> bags = bags_of([np.array([1, 2, 1]), np.array([1, 2, 1]), np.array([3, 3, 3])])
    >>> distances_from_before(bags, 1, 28).round(2).tolist()
    [0.0, 1.85]
    """
    profile, distances = Profile(bags), []
    for day in range(len(bags.grams)):
        if day >= least:
            distances.append(profile.distance_to(day, smoothing))
        if day >= most:
            profile.add(day - most, -1)
        profile.add(day)
    return np.array(distances)
