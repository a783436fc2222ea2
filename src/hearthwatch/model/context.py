"""What a monitor is told about a person, apart from readings. Times are seconds since 1970, UTC."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from zoneinfo import ZoneInfo

from hearthwatch.model.sensor import Sensor

BUDGETS = (0.1, 30.0)  # the least and most alerts a month


class MarkKind(StrEnum):
    AWAY = "away"
    VISITORS = "visitors"
    IGNORE = "ignore"
    LINK_DOWN = "link_down"  # evidence that readings could not reach us


@dataclass(frozen=True, slots=True)
class Mark:
    kind: MarkKind
    start: float
    end: float = math.inf


@dataclass(frozen=True, slots=True)
class Limits:
    """The settings that govern alerts."""

    alerts_per_month: float = 0.7
    coldest_c: float = 12.0
    hottest_c: float = 32.0


@dataclass(frozen=True, slots=True)
class Context:
    person: str
    zone: ZoneInfo
    sensors: Mapping[str, Sensor]
    limits: Limits = field(default_factory=Limits)
    marks: tuple[Mark, ...] = ()
