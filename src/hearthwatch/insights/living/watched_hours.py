"""Each day as 24 hours on the wall clock, and daily totals that allow for the hours left out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.usable_days import is_ordinary, spans, unwatched
from hearthwatch.methods.periods import Periods
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clock import DAY, HOUR, time_at
from hearthwatch.model.context import MarkKind
from hearthwatch.model.timeline import SpanKind

LEAST_SEEN = 0.5


@dataclass(frozen=True)
class WatchedHours:
    """Tables have a row for each of a life's days and a column for each hour."""

    edges: Floats  # one more column; an hour that the clocks skip has no length
    left_out: Periods
    usable: Flags  # for each day

    @cached_property
    def watched(self) -> Floats:
        """In hours."""
        return (np.diff(self.edges) - self.left_out.time_within(self.edges[:, :-1], self.edges[:, 1:])) / HOUR

    def rows_of(self, times: Floats) -> Ints:
        return np.asarray(self.edges[:, 0].searchsorted(times, "right") - 1)

    def time_in(self, periods: Periods) -> Floats:
        """In hours."""
        return (periods - self.left_out).time_within(self.edges[:, :-1], self.edges[:, 1:]) / HOUR

    def count(self, times: Floats, weights: Floats | None = None) -> Floats:
        """`times` are in order."""
        so_far = np.append(0, np.cumsum(~self.left_out.holds(times) * (1.0 if weights is None else weights)))
        return np.diff(so_far[times.searchsorted(self.edges)])

    def share_seen(self, amounts: Floats, known: Flags) -> Floats:
        """For each day, the share of the usual amount that falls in the hours that were watched."""
        known = known & self.usable
        usual = amounts[known].sum(axis=0) / np.maximum(self.watched[known].sum(axis=0), 1e-9)
        usual += 1e-9  # so that a measure that is always zero is still known only when it was watched
        standard = self._standard(known)
        return np.asarray(np.minimum(self.watched, standard) @ usual / max(float(standard @ usual), 1e-30))

    def totals(self, amounts: Floats, known: Flags, pattern: Floats | None = None) -> Floats:
        """Each day's total, as if it had been watched in the same hours as most days. NaN on days not `known`.

        An hour that is mostly left out is left out of every day. A day that lacks other hours is scaled up by the
        share of the measure, or of `pattern`, that usually falls in them. So home care starting is not a decline.
        """
        known, seen = known & self.usable, self.share_seen(amounts if pattern is None else pattern, known)
        totals = (amounts * np.minimum(1, self._standard(known) / np.maximum(self.watched, 1e-9))).sum(axis=1)
        return np.asarray(totals / np.where(known & (seen >= LEAST_SEEN), seen, np.nan)).round(6)

    def _standard(self, known: Flags) -> Floats:
        return np.asarray(np.median(self.watched[known], axis=0)) if known.any() else np.zeros(24)


def left_out_of(life: Life) -> Periods:
    """Outages, care visits, days away, visitors, what a carer asked us to ignore, and all outside the life."""
    kinds = (MarkKind.VISITORS, MarkKind.IGNORE)
    marks = [(mark.start, min(mark.end, life.end)) for mark in life.context.marks if mark.kind in kinds]
    outside = [(life.start - 2 * DAY, life.start), (life.end, life.end + 2 * DAY)]
    return unwatched(life) | spans(life, SpanKind.AWAY, SpanKind.VISITORS) | Periods.of(marks + outside)


def hours_of(life: Life, first_hour: int, left_out: Periods) -> WatchedHours:
    zone, numbers = life.context.zone, [day.number for day in life.days]
    starts = np.array([time_at(day, first_hour, zone) for day in [*numbers, numbers[-1] + 1]])
    edges = starts[:-1, None] + HOUR * np.arange(25)
    for row in np.flatnonzero(np.diff(starts) != DAY).tolist():
        edges[row] = np.maximum.accumulate([time_at(numbers[row], first_hour + hour, zone) for hour in range(25)])
    return WatchedHours(edges, left_out, np.array([is_ordinary(day) for day in life.days]))
