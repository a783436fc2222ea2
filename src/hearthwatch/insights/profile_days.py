"""A life as the day sequences that activity profiles are made of, and the days on which their tests fire."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.usable_days import activations, closed_days
from hearthwatch.methods.permutation import LEAST_EFFECT, compare, windows
from hearthwatch.methods.profiles import OPENING_EVENTS, DaySequence, bags_of, day_sequences
from hearthwatch.model.arrays import Ints
from hearthwatch.model.clock import DAY_STARTS, date_of, time_at
from hearthwatch.model.timeline import Status
from hearthwatch.timeline.columns import SENSOR, TIME


class CoveredDays(NamedTuple):
    numbers: list[int]
    sequences: list[DaySequence]

    def date(self, day: int) -> date:
        return date_of(self.numbers[day])


def covered_days(life: Life, renumbered: Ints | None = None) -> CoveredDays:
    """The closed days that were well covered and spent at home. `renumbered` gives each sensor another number."""
    zone, closed = life.context.zone, closed_days(life)
    if not closed:
        return CoveredDays([], [])
    signs = activations(life)
    sensors = signs[:, SENSOR].astype(np.int64)
    dawns = np.array([time_at(number, DAY_STARTS, zone) for number in range(closed[0].number, closed[-1].number + 2)])
    sequences = day_sequences(signs[:, TIME], sensors if renumbered is None else renumbered[sensors], dawns)
    kept = [
        (day.number, sequence)
        for day, sequence in zip(closed, sequences, strict=True)
        if day.status in (Status.ORDINARY, Status.VISITORS) and len(sequence.event) >= OPENING_EVENTS
    ]
    return CoveredDays([number for number, _ in kept], [sequence for _, sequence in kept])


def days_fired(life: Life, fixed: bool, weeks: int = 1, least_effect: float = LEAST_EFFECT) -> Sequence[int]:
    """The numbers of the days that end a window which differs from the one before, or from the `fixed` first one.

    A live monitor would know each when that day closed, at noon on the next. A `least_effect` of 0 gives the bare test.
    """
    days = covered_days(life)
    bags = bags_of([sequence.event for sequence in days.sequences])
    return [
        days.numbers[later[-1]]
        for earlier, later in windows(len(days.numbers), 7 * weeks, fixed)
        if compare(bags, earlier, later, shuffles=199).fires(least_effect)
    ]
