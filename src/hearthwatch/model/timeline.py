"""The records that a timeline is made of. Times are seconds since 1970, UTC."""

from collections.abc import Mapping
from enum import StrEnum
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from hearthwatch.model.arrays import Flags, Floats


class Column(NamedTuple):
    """A daily measure that comes from a wearable or a phone, and not from the home's sensors."""

    label: str
    phrase: str  # begins a message, with {} for the value
    unit: str
    is_whole: bool = False
    headline: bool = True
    at_night: bool = False


class Lull(NamedTuple):
    """A time without signs of life or with signs from only one or two `rooms`."""

    start: float
    end: float  # infinite while it goes on
    known_at: float  # later than the start when signs since then turned out to be chatter
    sensor: str  # the last one heard, the door that they left by, or the first in the room
    out: bool  # a silence that began at an outside door
    rooms: int
    wait: float  # how long it may last, if they are at home


class SpanKind(StrEnum):
    SLEEP = "sleep"
    OUTING = "outing"
    VISITORS = "visitors"
    AWAY = "away"
    OUTAGE = "outage"
    DEAD = "dead"
    STUCK = "stuck"
    CHATTERING = "chattering"
    FADING = "fading"  # or replaced by a less sensitive one
    REPLACED = "replaced"  # by a more sensitive one


ALTERATIONS = (SpanKind.FADING, SpanKind.REPLACED)
FAULTS = (SpanKind.DEAD, SpanKind.STUCK, SpanKind.CHATTERING, *ALTERATIONS)


class Span(NamedTuple):
    what: SpanKind
    start: float
    end: float
    sensor: str | None = None


class Status(StrEnum):
    ORDINARY = "ordinary"
    PARTIAL = "partial"
    VISITORS = "visitors"
    AWAY = "away"
    OUTAGE = "outage"
    IGNORED = "ignored"


class Day(NamedTuple):
    number: int  # days since 1970-01-01
    status: Status
    coverage: float
    movements: float  # NaN in a home without motion sensors
    values: Floats  # one for each measure, NaN where unknown
    spans: list[Span]
    baseline: Floats | None = None  # for each measure, the usual level and spread on its scale
    extras: Mapping[str, float] = MappingProxyType({})  # the known ones, by the names of their `Column`s
    teaches: Flags | None = None  # the measures for which it may join a baseline
    heard: Floats | None = None  # each sensor's activations on an ordinary day at home; NaN if it is not working

    @property
    def is_compared(self) -> bool:
        """Whether enough had been learnt to compare it with what is usual."""
        return self.baseline is not None and not np.isnan(self.baseline).all()
