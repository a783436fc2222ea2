"""Out and not back."""

import math
from dataclasses import dataclass, field

from hearthwatch.detectors.base import Closing, Detector, Event, Passage, View
from hearthwatch.model.alert import Ending, Finding, Level, Topic
from hearthwatch.model.clock import DAY, HOUR
from hearthwatch.model.context import MarkKind
from hearthwatch.model.timeline import Lull
from hearthwatch.timeline.lulls import EMPTY_AFTER

EPISODE = "absence"
LEAST, MOST = 8 * HOUR, 13 * HOUR
URGENT_AFTER = 4 * HOUR  # more
SHORT_CALL = 3 * HOUR  # someone looking in on a home that has been empty for days


@dataclass(slots=True)
class Absence(Detector):
    outings: list[tuple[float, float]] = field(default_factory=list)  # start and length of the long ones
    usual: float = 0.0  # the longest of them
    told: int = 0  # how many levels
    back_at: float = math.inf
    lasted: float = 0.0

    def watch(self, passage: Passage, view: View) -> list[Event]:
        events: list[Event] = []
        self.deadline = math.inf
        for lull in passage.lulls:
            if lull.out and not lull.confined and lull.end - lull.start > HOUR:
                events += self._settle(lull.start) + self._judge(lull, passage, view)
        if passage.lulls and not passage.lulls[-2].out:
            events += self._settle(passage.lulls[-2].start)
        return events

    def close_day(self, closing: Closing, view: View) -> list[Event]:
        now = closing.now
        self.outings = [outing for outing in self.outings if outing[0] > now - 90 * DAY]
        self.usual = max((length for _, length in self.outings), default=0.0)
        return []

    def _settle(self, home_at: float) -> list[Event]:
        """Ends the episode if the person, being home at this time, has been back for long enough."""
        if not self.told or home_at < self.back_at + (SHORT_CALL if self.lasted > DAY else 0):
            return []
        ending = Ending(EPISODE, self.back_at)
        self.told, self.back_at = 0, math.inf
        return [ending]

    def _judge(self, lull: Lull, passage: Passage, view: View) -> list[Event]:
        events: list[Event] = []
        length = lull.end - lull.start
        if 3 * HOUR < length < EMPTY_AFTER:
            self.outings.append((lull.start, length))
        limit = min(max(1.25 * self.usual, LEAST), MOST)
        for level, wait in ((Level.NOTICE, limit), (Level.URGENT, limit + URGENT_AFTER))[self.told :]:
            due = passage.due(lull, lull.start + wait)
            due = view.marked_until(MarkKind.LINK_DOWN, view.marked_until(MarkKind.AWAY, due))
            if not passage.reaches(lull, due):
                if lull.end == math.inf:
                    self.deadline = due
                break
            self.told += 1
            events.append(Finding(EPISODE, "not_back", Topic.OUTINGS, level, due, lull.start, lull.sensor, self.usual))
        if self.told:
            self.lasted = length + (DAY if self.back_at < lull.start else 0)
            self.back_at = lull.end if lull.end < math.inf else self.back_at
        return events
