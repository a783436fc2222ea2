"""The days, and the parts of them, on which life indoors can be judged."""

import math

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.telling import dated
from hearthwatch.methods.periods import Periods
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.clock import DAY_CLOSES, MINUTE, day_of, time_at
from hearthwatch.model.timeline import FAULTS, Day, Span, SpanKind, Status
from hearthwatch.timeline.care import care_hours, is_during
from hearthwatch.timeline.columns import ACTIVATION, ROLE, SENSOR, TIME
from hearthwatch.timeline.days import LONG_OUT
from hearthwatch.timeline.grid import SLOT
from hearthwatch.timeline.measures import ROWS


def closed_days(life: Life) -> list[Day]:
    return [day for day in life.days if time_at(day.number, DAY_CLOSES, life.context.zone) <= life.end]


def is_ordinary(day: Day) -> bool:
    """Closed, well covered, and without visitors or time away."""
    return day.baseline is not None and day.status is Status.ORDINARY


def is_mostly_out(day: Day) -> bool:
    return bool(day.values[ROWS["minutes_out"]] * MINUTE > LONG_OUT * SLOT)


def is_usable(day: Day) -> bool:
    """Ordinary and spent at home. The monitor leaves briskness unknown while a sensor that matters is faulty."""
    return is_ordinary(day) and not is_mostly_out(day) and not math.isnan(day.values[ROWS["briskness"]])


def activations(life: Life, sensors: Flags | None = None) -> Floats:
    """The signs of life from these sensors or all, without releases, strays, chatter and the hours of care visits."""
    signs = life.signs
    wanted = signs[:, ROLE] == ACTIVATION
    if sensors is not None:
        wanted &= sensors[signs[:, SENSOR].astype(np.int64)]
    if visits := care_hours(life.context, life.start, life.end):
        wanted &= ~is_during(np.ascontiguousarray(signs[:, TIME]), visits)
    return signs.compress(wanted, axis=0)


def faults(life: Life) -> list[Span]:
    """Each from when it began, which is known only with hindsight."""
    return [span for day in life.days for span in day.spans if span.what in FAULTS]


def spans(life: Life, *kinds: SpanKind) -> Periods:
    return Periods.of((span.start, span.end) for day in life.days for span in day.spans if span.what in kinds)


def unwatched(life: Life) -> Periods:
    """When nothing could be sensed, or when what was sensed may have been a carer."""
    gaps = [(gap.start, min(gap.end, life.end)) for gap in life.context.unwatched]
    return spans(life, SpanKind.OUTAGE) | Periods.of([*gaps, *care_hours(life.context, life.start, life.end)])


def outings(life: Life) -> list[float]:
    """When each began."""
    return sorted({span.start for day in life.days for span in day.spans if span.what is SpanKind.OUTING})


def fault_notes(life: Life) -> list[str]:
    """The days between a sensor's failing and its being found out are judged as if it worked."""
    return [
        f"The sensor {fault.sensor} failed on {dated(day_of(fault.start, life.context.zone))}, "
        "which may explain what stood out soon after."
        for fault in faults(life)[-2:]
    ]
