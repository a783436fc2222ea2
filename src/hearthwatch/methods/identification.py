"""Whose day is this? Aden-Buie (2018) asks it to check that activity profiles are personal."""

from collections.abc import Sequence

import numpy as np

from hearthwatch.methods.profiles import ADDITIVE, PAUSE, DaySequence, Profile, Smoothing, bags_of
from hearthwatch.model.arrays import Floats, Ints

BEST_FEATURES = ("pairs", "hours", "gaps")
TREES = 500
MOST_EVENTS = 16  # the rarer ones are pooled, which bounds the number of features
GAPS = np.array([2, 4, 8, 16, 32, 60, 64, 75, 120, 240, 480, 900, 3600])  # seconds


def by_nearest_profile(
    known: Sequence[DaySequence], people: Ints, unknown: Sequence[DaySequence], smoothing: Smoothing = ADDITIVE
) -> Ints:
    """For each unknown day, the person whose profile of known days is nearest, as in the talk.

    `people` says whose each known day is. Only the smoothing is ours.

    >>> days = [DaySequence(np.array(day), np.arange(4.0)) for day in ([1, 2, 3, 1], [1, 3, 2, 1], [3, 2, 1, 3])]
    >>> by_nearest_profile(days[:2], np.array([0, 1]), days[2:]).tolist()
    [1]
    """
    bags, names = bags_of([day.event for day in (*known, *unknown)]), np.unique(people)
    distances = []
    for name in names:
        profile = Profile(bags, np.flatnonzero(people == name).tolist())
        distances.append([profile.distance_to(day, smoothing) for day in range(len(known), len(bags.grams))])
    return np.asarray(names[np.argmin(distances, axis=0)])


def by_trees(
    known: Sequence[DaySequence], people: Ints, unknown: Sequence[DaySequence], features: Sequence[str] = BEST_FEATURES
) -> Ints:
    """For each unknown day, the person that extremely randomised trees choose. The talk has nothing like it.

    Beside the order of events, the `features` say when they happened and how long each step took.

    >>> days = [DaySequence(np.array([1, 2, 1]), np.arange(3.0) * pace) for pace in (5, 6, 100, 110, 105)]
    >>> by_trees(days[:4], np.array([0, 0, 1, 1]), days[4:]).tolist()
    [1]
    """
    from sklearn.ensemble import ExtraTreesClassifier

    days = [*known, *unknown]
    counts = np.bincount(
        np.concatenate([day.event for day in known]), minlength=1 + max(day.event.max() for day in days)
    )
    counts[PAUSE] = counts.sum() + 1  # so that it keeps its number
    numbers = np.minimum(np.argsort(-counts, kind="stable").argsort(), MOST_EVENTS - 1)
    kinds = min(int(np.count_nonzero(counts)) + 1, MOST_EVENTS)
    days = [day._replace(event=np.minimum(numbers[day.event], kinds - 1)) for day in days]
    table = np.array([np.concatenate([FEATURES[name](day, kinds) for name in features]) for day in days])
    trees = ExtraTreesClassifier(TREES, class_weight="balanced", random_state=0).fit(table[: len(known)], people)
    return np.asarray(trees.predict(table[len(known) :]))


def _crossed(first: Ints, second: Ints, firsts: int, seconds: int) -> Ints:
    return np.bincount(first * seconds + second, minlength=firsts * seconds).reshape(firsts, seconds)


def _shares(table: Ints) -> Floats:
    """Of each row, and of the whole."""
    return np.append(table / table.sum(axis=1, keepdims=True).clip(1), table / max(table.sum(), 1))


def _pairs(day: DaySequence, kinds: int) -> Floats:
    table = _crossed(day.event[:-1], day.event[1:], kinds, kinds)
    return np.concatenate((_shares(table), table.sum(axis=1), table.sum(axis=1) / len(day.event)))


def _hours(day: DaySequence, kinds: int) -> Floats:
    hour = ((day.time - day.dawn) // 3600).astype(np.int64) % 24
    by_event = _crossed(day.event, hour // 3, kinds, 8)
    return np.concatenate((by_event.ravel(), np.bincount(hour, minlength=24), day.time[[0, -1]] - day.dawn))


def _gaps(day: DaySequence, kinds: int) -> Floats:
    """How soon each event follows the one before, and its own last time."""
    order = day.event.argsort(kind="stable")
    again = np.diff(day.event[order]) == 0
    since_any = day.event[1:], np.diff(day.time)
    since_own = day.event[order][1:][again], np.diff(day.time[order])[again]
    tables = (_crossed(event, GAPS.searchsorted(gap), kinds, len(GAPS) + 1) for event, gap in (since_any, since_own))
    return np.concatenate([table.cumsum(axis=1) / table.sum(axis=1, keepdims=True).clip(1) for table in tables]).ravel()


FEATURES = {"pairs": _pairs, "hours": _hours, "gaps": _gaps}
