"""One hob, tap, fridge or outside door: how long it may stay on or open, and whether its word can be trusted."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from hearthwatch.detectors.base import View
from hearthwatch.model.alert import Level, Topic
from hearthwatch.model.clock import DAY, MINUTE
from hearthwatch.model.sensor import Kind, Sensor
from hearthwatch.timeline.trail import Trail


class Rule(NamedTuple):
    """Waits are in minutes. Between the least and the most, the wait follows their habit."""

    cause: str
    level: Level
    at_first: float  # the least, until their habits have been seen
    least: float
    most: float


ALONE, LONG, OUT, NIGHT, UNSURE = "left_alone", "left_long", "left_out", "left_at_night", "left_unsure"
UNCONFIRMED, WAS_LEFT = "left_unconfirmed", "was_left"
RULES = {
    Kind.HOB: (
        Rule(OUT, Level.URGENT, 20, 20, 20),
        Rule(NIGHT, Level.URGENT, 20, 20, 20),
        Rule(ALONE, Level.URGENT, 180, 60, 180),
        Rule(LONG, Level.URGENT, 240, 120, 240),
    ),
    Kind.TAP: (
        Rule(OUT, Level.URGENT, 20, 20, 20),
        Rule(ALONE, Level.URGENT, 45, 35, 60),
        Rule(LONG, Level.URGENT, 75, 60, 120),
    ),
    Kind.FRIDGE: (Rule(LONG, Level.NOTICE, 120, 90, 240),),
    Kind.DOOR: (
        Rule(NIGHT, Level.URGENT, 45, 30, 720),
        Rule(OUT, Level.NOTICE, 120, 60, 480),
        Rule(LONG, Level.INFO, 240, 120, 720),
    ),
}
SHORTEST_WAIT = MINUTE * min(rule.least for rules in RULES.values() for rule in rules)
LEARNING, REMEMBERED = 15 * DAY, 90 * DAY  # the first holds each weekday twice
MARGIN = 1.3  # over their longest use at about that hour
RECURS = 3  # times
SIMILAR_HOURS = 3.0
COOKING_HOURS = (9.0, 19.0)  # someone who roasts for lunch may stew for supper, but not for breakfast
BUSY_WITH_IT = 10 * MINUTE  # nothing is too long while someone is still there
# A meter that sends this many readings in a row, this close, and for this long, would not fall silent while on.
BEATS, BEAT, BEATING = 10, 3 * MINUTE, 10 * MINUTE
SILENT = 12 * MINUTE
BRIEF = 5 * MINUTE  # "open" again, and shut this soon, was a new use: the last one's end was lost
DISTRUSTED = 60 * DAY  # after that


class Past(NamedTuple):
    start: float
    hour: float
    length: float
    was_sent: bool


@dataclass(slots=True)
class Use:
    start: float
    habit: float  # seconds
    custom: float  # the same, but so well shown that it may pass a rule's most
    trail: Trail
    now: float  # of the latest reading, sign or finding
    near_at: float
    heard_at: float  # when it last said that it was on
    beats_since: float
    beats: int = 0
    off_at: float = math.inf  # a thermostat may yet switch it on again
    again_at: float = 0.0  # when it broke a silence by saying "on" again
    told: int = -1  # the rank of the level
    withheld: int = -1  # that of the level that it would have had, if its sensor were trusted


@dataclass(slots=True)
class Thing:
    known_at: float
    reports_off: bool = False
    keeps_reporting: bool = False
    silences: list[float] = field(default_factory=list)  # the last three times that it was silent while on
    lost_at: float = 0.0  # when it was last found to have lost an end, or its home to lose many
    losses: int = 0  # since the last day closed
    repeats: int = 0  # of a flow, while it ran
    past: list[Past] = field(default_factory=list)
    use: Use | None = None
    told_late_at: float = math.inf  # of a use that was told only as it ended, while that alert is open

    def begin(self, time: float, sensor: Sensor, view: View) -> None:
        self.use = Use(time, *self._habits(time, sensor, view), Trail(time, time), time, time, time, time)

    def remember(self, use: Use, end: float, view: View) -> None:
        if MARGIN * (end - use.start) > SHORTEST_WAIT:
            self.past = [past for past in self.past if past.start > end - REMEMBERED]
            self.past.append(Past(use.start, view.hour(use.start), end - use.start, use.told > Level.INFO.rank))

    def has_lost_track(self, use: Use, time: float, view: View) -> bool:
        """Whether it may have gone off unheard: it fell silent as it never does, or we were not listening."""
        if time - use.heard_at <= SILENT:
            return False
        is_often_silent = len(self.silences) == 3 and self.silences[0] > use.start - 30 * DAY
        return (self.keeps_reporting and not is_often_silent) or any(
            gap.start < time and use.heard_at < gap.end for gap in view.context.unwatched
        )

    def next_finding(self, use: Use, sensor: Sensor, view: View, since: float) -> tuple[float, str, Level]:
        """When it is due, its cause and its level, if nothing happens first. `UNSURE` is only to be shown."""
        first = (math.inf, "", Level.INFO)
        for rule in RULES[sensor.kind]:
            start = _start_of(rule.cause, use, view)
            if start is None or rule.level.rank <= use.told:
                continue
            least = rule.at_first if use.start < self.known_at + LEARNING else rule.least
            wait = min(max(MARGIN * use.habit, least * MINUTE), rule.most * MINUTE)
            wait = max(wait, MARGIN * use.custom) if rule.least < rule.most else wait
            due = view.watched_for(start, wait, may_be_in_bed=False)
            due = max(due, use.near_at + BUSY_WITH_IT, use.again_at + BRIEF, use.now, since)
            if due >= first[0]:
                continue
            loses_ends = use.start < self.lost_at + DISTRUSTED and due - use.heard_at > SILENT
            if (self.reports_off or sensor.is_metered) and not (loses_ends or self.has_lost_track(use, due, view)):
                first = (due, rule.cause, rule.level)
            elif sensor.kind is Kind.HOB:  # too dangerous to be given the benefit of the doubt
                first = (due, UNCONFIRMED, rule.level)
            elif rule.level.rank > use.withheld:
                first = (due, UNSURE, rule.level)
        return first

    def _habits(self, time: float, sensor: Sensor, view: View) -> tuple[float, float]:
        """Their longest quiet use at about this hour, and the longest that a carer excused or that keeps recurring.

        Forgetting a hob or a tap again and again is no custom, so those must recur on this day of the week.
        """
        if not self.past:
            return 0.0, 0.0
        hour = view.hour(time)
        alike = [past for past in self.past if _are_alike(past.hour, hour, sensor.kind)]
        excused = {said.since for said in view.context.feedback if said.topic is Topic.FORGETTING and not said.useful}
        is_dangerous = sensor.kind in (Kind.HOB, Kind.TAP)
        recurring = [one.length for one in alike if not is_dangerous or round((time - one.start) / DAY) % 7 == 0]
        customs = sorted(recurring)[: 1 - RECURS] + [past.length for past in alike if past.start in excused]
        return max((past.length for past in alike if not past.was_sent), default=0.0), max(customs, default=0.0)


def _are_alike(hour: float, other: float, kind: Kind) -> bool:
    if kind is Kind.HOB:
        return (COOKING_HOURS[0] <= hour < COOKING_HOURS[1]) == (COOKING_HOURS[0] <= other < COOKING_HOURS[1])
    return abs((hour - other + 12) % 24 - 12) <= SIMILAR_HOURS


def _start_of(cause: str, use: Use, view: View) -> float | None:
    """Since when the rule's situation has held, if it does."""
    trail = use.trail
    if cause == OUT:
        return trail.door_at if trail.is_out else None
    if cause != NIGHT:
        return use.near_at if cause == ALONE else use.start
    hour, rhythm = view.hour(trail.up_at), view.timeline.rhythm
    is_bedtime = rhythm.may_be_asleep(hour, 1.0) if trail.is_in_bedroom else rhythm.is_night(hour)
    return trail.up_at if is_bedtime and not trail.is_out and rhythm.hours_until_up(hour) > 2 else None
