"""No sign of life when there should be."""

import math
from dataclasses import dataclass, field

from hearthwatch.detectors.base import Closing, Detector, Event, Passage, View
from hearthwatch.model.alert import Ending, Finding, Level, Topic
from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.model.context import MarkKind
from hearthwatch.model.sensor import Kind, RoomType
from hearthwatch.model.timeline import Lull

EPISODE = "stillness"
REMEMBERED = 56 * DAY
LONGEST_SILENCE = 14 * HOUR  # whatever was learnt


@dataclass(frozen=True, slots=True)
class Rule:
    """A limit in hours: a margin over the longest ordinary lulls, kept within bounds."""

    least: float
    most: float
    factor: float
    margin: float
    caution: float  # added on the first day, and fading as days are seen

    def limit(self, lengths: list[float], days: int) -> float:
        second, longest = sorted([0.0, 0.0, *lengths])[-2:]
        usual = min(longest, 1.25 * second + 0.5 * HOUR)  # a single long one may have been trouble
        learnt = max(self.factor * usual + self.margin * HOUR, self.least * HOUR)
        return min(learnt + self.caution * HOUR / (1 + (days / 4) ** 2), self.most * HOUR)


RULES = {
    "silent": Rule(least=1.75, most=5.0, factor=1.15, margin=0.4, caution=3.0),  # in waking time
    "confined": Rule(least=4.0, most=9.0, factor=1.3, margin=0.5, caution=4.0),  # in waking time
    "bathroom": Rule(least=2.5, most=12.0, factor=1.15, margin=0.5, caution=5.0),  # in real time
}


@dataclass(slots=True)
class Stillness(Detector):
    lulls: list[tuple[str, float, float]] = field(default_factory=list)  # rule, start, and length by that rule
    limits: dict[str, float] = field(default_factory=lambda: {name: RULES[name].limit([], 0) for name in RULES})
    alarmed: bool = False
    stirred_at: float = math.inf  # the first sign since the alarm

    def watch(self, passage: Passage, view: View) -> list[Event]:
        events: list[Event] = []
        self.deadline = math.inf
        soonest = min(self.limits.values())
        for lull in passage.lulls:
            if self.alarmed and lull.end < math.inf:
                self.stirred_at = min(self.stirred_at, lull.end)
            if not lull.out and lull.end - lull.start >= min(soonest, 0.6 * soonest):
                events += self._judge(lull, passage, view)
            if self.alarmed and lull.confined and lull.end < math.inf:
                events.append(self._end(lull.end))
        return events

    def close_day(self, closing: Closing, view: View) -> list[Event]:
        now = closing.now
        self.lulls = [lull for lull in self.lulls if lull[1] > now - REMEMBERED][-600:]
        for name, rule in RULES.items():
            lengths = [length for of_rule, _, length in self.lulls if of_rule == name]
            self.limits[name] = rule.limit(lengths, view.timeline.ordinary_days)
        return []

    def _end(self, at: float) -> Ending:
        self.alarmed, self.stirred_at = False, math.inf
        return Ending(EPISODE, at)

    def _judge(self, lull: Lull, passage: Passage, view: View) -> list[Event]:
        name, local, rhythm = "confined" if lull.confined else "silent", view.local(lull.start), view.timeline.rhythm
        in_bathroom = view.context.sensors[lull.sensor].room_type is RoomType.BATHROOM
        wait = rhythm.wait_for(local, self.limits[name])
        if not lull.confined:
            wait = min(wait, LONGEST_SILENCE)
        if in_bathroom:
            wait = min(wait, self.limits["bathroom"])
        length = lull.end - lull.start
        if length < min(LONGEST_SILENCE, wait + 3 * HOUR):
            self.lulls.append((name, lull.start, rhythm.waking_between(local, local + length)))
            if in_bathroom and lull.confined:
                self.lulls.append(("bathroom", lull.start, length))
        # One twitch is no recovery, but a new silence after real movement is a new alarm.
        if self.alarmed and (lull.confined or lull.start < self.stirred_at + 30 * MINUTE):
            return []
        due = self._excused_until(passage.due(lull, lull.start + wait), lull, view)
        if not passage.reaches(lull, due):
            if lull.end == math.inf:
                self.deadline = min(self.deadline, due)
            return []
        events: list[Event] = [self._end(due)] if self.alarmed else []
        self.alarmed, self.stirred_at = True, lull.end
        cause = "confined" if lull.confined else "not_up" if rhythm.is_night(view.hour(lull.start), -1) else "silent"
        cause = "bathroom" if in_bathroom else cause
        return [*events, Finding(EPISODE, cause, Topic.STILLNESS, Level.URGENT, due, lull.start, lull.sensor)]

    def _excused_until(self, due: float, lull: Lull, view: View) -> float:
        """A link known to be down explains silence. So does "away", unless a door shows that nobody left."""
        if not view.context.marks:
            return due
        if not any(sensor.kind is Kind.DOOR for sensor in view.context.sensors.values()):
            due = view.marked_until(MarkKind.AWAY, due)
        link_back = view.marked_until(MarkKind.LINK_DOWN, due)
        return due if link_back == due else link_back + HOUR
