"""The days, hours and sequences that make two windows' profiles differ, in words and tables."""

from collections.abc import Iterator

import numpy as np

from hearthwatch.insights.base import Chart, Insight, Life, Table
from hearthwatch.insights.profile_days import CoveredDays
from hearthwatch.insights.telling import dated
from hearthwatch.methods.permutation_parts import Parts, parts_of
from hearthwatch.methods.profiles import PAUSE, Bags, Smoothing
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.clock import hour_of

LISTED, TOLD = 10, 3
CANDIDATES = 200  # sequences, of which many are parts of one another


def explain(life: Life, days: CoveredDays, bags: Bags, earlier: range, later: range, smoothing: Smoothing) -> Insight:
    """`percent` is a row's share of what the distance has beyond shuffled days."""
    parts = parts_of(bags, earlier, later, smoothing)
    both = [*earlier, *later]
    hours = {
        day: np.array([int(hour_of(time, life.context.zone)) for time in days.sequences[day].time.tolist()])
        for day in both
    }
    hour = np.concatenate([hours[day][parts.position[parts.day == day]] for day in both])
    by_hour, by_day = _percents(hour, parts, 24), _percents(parts.day, parts, later.stop)
    before, lately = (
        np.mean([np.bincount(hours[day][days.sequences[day].event != PAUSE], minlength=24) for day in window], axis=0)
        for window in (earlier, later)
    )
    hour_rows = [(h, _tenths(by_hour[h]), _tenths(before[h]), _tenths(lately[h])) for h in range(24)]
    day_rows = [(days.date(day), "later" if day in later else "earlier", _tenths(by_day[day])) for day in both]
    sequence_rows = list(_sequences(life, days, bags, parts, earlier, later))

    sequences = "; ".join(f"{row[0]} ({row[3]:g} a day, from {row[2]:g})" for row in sequence_rows[:TOLD])
    times = "; ".join(
        f"{h:02}:00 to {(h + 1) % 24:02}:00 ({now:g} events a day, from {then:g})"
        for h, _, then, now in sorted(hour_rows, key=lambda row: -row[1])[:TOLD]
    )
    dates = ", ".join(dated(days.numbers[day]) for day in sorted(sorted(later, key=lambda day: -by_day[day])[:TOLD]))
    rates = ("earlier_a_day", "later_a_day")
    return Insight(
        [
            f"The sequences that changed most: {sequences}.",
            f"The hours that changed most: {times}.",
            f"The recent days that show it most: {dates}.",
        ],
        [
            Table("sequences", "Sequences that contribute most", ("sequence", "percent", *rates), sequence_rows),
            Table("hours", "What each hour contributes", ("hour", "percent", *rates), hour_rows),
            Table("contributing_days", "What each day contributes", ("date", "window", "percent"), day_rows),
        ],
        [Chart("hours", "bar", "hour", ["percent"], "%")],
    )


def _sequences(
    life: Life, days: CoveredDays, bags: Bags, parts: Parts, earlier: range, later: range
) -> Iterator[tuple[str, float, float, float]]:
    """Most first, leaving out any that holds, or is held in, one already given."""
    names = ["a pause", *(sensor.name for sensor in life.home.sensors)]
    percents, before, lately = _percents(parts.gram, parts, bags.size), bags.pooled(earlier), bags.pooled(later)
    given: list[str] = []
    used = np.flatnonzero(percents)
    for gram in used[np.argsort(-percents[used], kind="stable")[:CANDIDATES]]:
        at = (parts.gram == gram).argmax()
        events = days.sequences[parts.day[at]].event[parts.position[at] :][: parts.length[at]].tolist()
        letters = "".join(map(chr, events))
        if len(given) < LISTED and not any(letters in other or other in letters for other in given):
            given.append(letters)
            rates = _tenths(before[gram] / len(earlier)), _tenths(lately[gram] / len(later))
            yield " → ".join(names[event] for event in events), _tenths(percents[gram]), *rates


def _percents(keys: Ints, parts: Parts, length: int) -> Floats:
    excess = np.bincount(keys, parts.excess, length).clip(0)
    return np.asarray(100 * excess / (excess.sum() or 1))


def _tenths(value: float) -> float:
    return round(float(value), 1)
