"""What a monitor is told about a person, apart from readings. Times are seconds since 1970, UTC."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hearthwatch.model.alert import Topic
from hearthwatch.model.sensor import Kind, Sensor

BUDGETS = (0.1, 30.0)  # the least and most alerts a month
EVERY_DAY = tuple(range(7))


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

    alerts_per_month: float = 0.6
    coldest_c: float = 12.0
    hottest_c: float = 32.0


@dataclass(frozen=True, slots=True)
class Reminder:
    """A step that a carer scheduled: a dose, or another that matters, such as lunch at the fridge."""

    name: str
    sensor: str  # whose use shows that the step was done
    hour: float  # on the wall clock, from 0 to 24
    weekdays: tuple[int, ...] = EVERY_DAY  # of the calendar date; Monday is 0
    is_dose: bool = True
    prompt: bool = False  # whether the person may be prompted
    since: float = 0.0  # it covers the steps that fall due from then
    until: float = math.inf


@dataclass(frozen=True, slots=True)
class CareVisit:
    """Hours in which a carer is regularly in the home, so that what is sensed says little about the person."""

    hours: tuple[float, float]  # on the wall clock; the second passes 24 for a visit that runs over midnight
    weekdays: tuple[int, ...] = EVERY_DAY
    since: float = 0.0
    until: float = math.inf


@dataclass(frozen=True, slots=True)
class VitalLimit:
    """A clinician's limits, in the kind's own unit. The latest in force holds, and None leaves the default."""

    kind: Kind
    low: float | None = None
    high: float | None = None
    since: float = 0.0


@dataclass(frozen=True, slots=True)
class Place:
    """Somewhere that a carer named."""

    name: str
    lat: float
    lon: float
    radius_m: float = 100.0
    is_home: bool = False


class Gap(NamedTuple):
    """A time in which signs of life could not have reached us."""

    start: float
    end: float = math.inf


class Outage(NamedTuple):
    """A time in which a source was down, or had lost touch with an alarm."""

    start: float
    end: float = math.inf
    subject: str = ""
    cause: str = "link_down"  # or "source_down" or "unreachable"


class Feedback(NamedTuple):
    """What a carer said of an alert."""

    at: float
    useful: bool
    topic: Topic
    since: float  # when the alert's episode began
    learnt: bool  # whether it told of a change of habit


@dataclass(frozen=True)
class Context:
    person: str
    zone: ZoneInfo
    sensors: Mapping[str, Sensor]
    limits: Limits = field(default_factory=Limits)
    marks: tuple[Mark, ...] = ()
    gaps: tuple[Gap, ...] = ()
    outages: tuple[Outage, ...] = ()
    phone_gaps: tuple[Gap, ...] = ()  # when no fix could be kept, in order: pauses, and the service's downtime
    feedback: tuple[Feedback, ...] = ()
    removed: Mapping[str, float] = field(default_factory=dict)  # when each sensor was taken away
    reminders: tuple[Reminder, ...] = ()
    care_visits: tuple[CareVisit, ...] = ()
    vital_limits: tuple[VitalLimit, ...] = ()
    places: tuple[Place, ...] = ()
    fine_trips: tuple[float, ...] = ()  # a time within each trip that raised an alert, and that a carer said was fine
    prompts_outdoors: bool = False  # whether the person may be asked if all is well before carers are told

    @cached_property
    def unwatched(self) -> list[Gap]:
        """The gaps and the links marked down, in order and without overlaps."""
        merged: list[Gap] = []
        for gap in sorted([*self.gaps, *(Gap(*link[:2]) for link in self._marked_down)]):
            if merged and gap.start <= merged[-1].end:
                merged[-1] = Gap(merged[-1].start, max(merged[-1].end, gap.end))
            else:
                merged.append(gap)
        return merged

    @cached_property
    def links_down(self) -> list[Outage]:
        return sorted([*self.outages, *self._marked_down])

    @cached_property
    def _marked_down(self) -> list[Outage]:
        return [Outage(mark.start, mark.end) for mark in self.marks if mark.kind is MarkKind.LINK_DOWN]

    def is_removed(self, sensor: str, time: float) -> bool:
        return self.removed.get(sensor, math.inf) <= time
