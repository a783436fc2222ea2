"""An outside door used while the person is usually asleep."""

import math
from dataclasses import dataclass

from hearthwatch.detectors.base import Detector, Event, Passage, View
from hearthwatch.model.alert import Ending, Finding, Level, Topic
from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.model.timeline import Lull
from hearthwatch.timeline.lulls import SHORTEST_OUTING

EPISODE = "night door"
SMALL_HOURS = (0.5, 4.5)  # always watched, unless the person has shown that they sleep by day
MARGIN_HOURS = 0.75
AGAIN_AFTER = 2 * HOUR


@dataclass(slots=True)
class NightDoor(Detector):
    """Urgent if nothing moves indoors afterwards, since then the person has gone out."""

    told_of: float = 0.0  # the start of the lull
    back_at: float = 0.0

    def watch(self, passage: Passage, view: View) -> list[Event]:
        events: list[Event] = []
        self.deadline = math.inf
        for lull in passage.lulls:
            if not lull.out or lull.confined:
                continue
            if lull.start != self.told_of and self._is_night(lull, view):
                due = passage.due(lull, lull.start + SHORTEST_OUTING + 2 * MINUTE)
                if passage.reaches(lull, due):
                    self.told_of = lull.start
                    events.append(
                        Finding(EPISODE, "night_exit", Topic.NIGHT, Level.URGENT, due, lull.start, lull.sensor)
                    )
                elif lull.end == math.inf:
                    self.deadline = due
            if lull.start == self.told_of and lull.end < math.inf:
                events.append(Ending(EPISODE, lull.end))
        return events

    def _is_night(self, lull: Lull, view: View) -> bool:
        hour, rhythm = view.hour(lull.start), view.timeline.rhythm
        if 6 <= hour < 22:
            return False
        if SMALL_HOURS[0] <= hour < SMALL_HOURS[1] and any(map(rhythm.is_night, (2.0, 4.0))):
            return True
        return len(rhythm.beds) >= 7 and rhythm.is_night(hour, MARGIN_HOURS)
