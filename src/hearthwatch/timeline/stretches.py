"""What each lull means for the day's record: a rest, an outing, a time away or time not covered."""

from collections.abc import Iterable

from hearthwatch.model.clock import HOUR, offset_at
from hearthwatch.model.context import Context, MarkKind
from hearthwatch.model.timeline import Lull, Span, SpanKind
from hearthwatch.timeline.grid import AWAY, OUT, RESTING, UNCOVERED
from hearthwatch.timeline.lulls import EMPTY_AFTER
from hearthwatch.timeline.rhythm import Rhythm

Stretch = tuple[float, float, int]  # start, end, and a state of the grid

LONGEST_REST = 5 * HOUR  # of waking time
_SPANS = {OUT: SpanKind.OUTING, AWAY: SpanKind.AWAY, UNCOVERED: SpanKind.OUTAGE}


def stretch_of(lull: Lull, end: float, rhythm: Rhythm, context: Context) -> Stretch:
    length = end - lull.start
    if lull.out:
        return lull.start, end, AWAY if length >= EMPTY_AFTER else OUT
    if length < LONGEST_REST:
        return lull.start, end, RESTING
    local = lull.start + offset_at(lull.start, context.zone)
    if length < 18 * HOUR and rhythm.waking_between(local, local + length) < LONGEST_REST:
        return lull.start, end, RESTING
    announced = any(mark.kind is MarkKind.AWAY and mark.start < end and lull.start < mark.end for mark in context.marks)
    return lull.start, end, AWAY if announced else UNCOVERED


def spans_of(stretches: Iterable[Stretch]) -> list[Span]:
    return [Span(_SPANS[state], start, end) for start, end, state in stretches if state != RESTING]
