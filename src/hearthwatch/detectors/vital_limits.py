"""One vital sign against its limits, reading by reading. One odd value asks for a repeat; a second is told."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from hearthwatch.detectors.base import Event
from hearthwatch.model.alert import Ending, Finding, Level, Outcome, Topic
from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import Range
from hearthwatch.model.words.spells import NIGHTLY_OXYGEN

TIME_TO_REPEAT = 30 * MINUTE  # most people measure again by themselves
CONFIRMS_WITHIN = 8 * DAY  # for those who measure once a week
SAME_SITTING = 6 * HOUR
ANOTHER_DAY = 16 * HOUR
SENT_TWICE = 60.0  # the same value this soon is the same measurement
ASKS_AFTER = 14 * DAY  # before a carer is sent another request about a value that is not dangerous
LONGEST_EXERCISE = 90 * MINUTE
NEW_DANGER = 3 * DAY  # without a dangerous value, after which one is news again


class Rule(NamedTuple):
    over_after: float  # with no value past the limit; longer for those that people hover around
    worse_by: float  # than what was told, to be told again
    sustained: float = 30 * MINUTE  # in a wearable's stream


RULES = {
    Kind.SYSTOLIC: Rule(14 * DAY, 20),
    Kind.DIASTOLIC: Rule(14 * DAY, 15),
    Kind.PULSE: Rule(5 * DAY, 20),
    Kind.RESTING_PULSE: Rule(7 * DAY, 20),
    Kind.BODY_TEMPERATURE: Rule(3 * DAY, 1),
    Kind.OXYGEN: Rule(5 * DAY, 4, 10 * MINUTE),
    Kind.WEIGHT: Rule(7 * DAY, 2),
    Kind.STEPS: Rule(7 * DAY, math.inf),
    Kind.SLEEP: Rule(7 * DAY, math.inf),
}


class Seen(NamedTuple):
    """A possible value, and what it is held against."""

    time: float
    value: float
    sensor: str | None
    limits: Range
    danger: Range
    is_stream: bool = False
    usual: float | None = None  # when it is past a limit that follows from their own recent values
    may_be_exercise: bool = False  # a fast pulse, with nothing to show whether they are at rest


@dataclass(slots=True)
class Odd:
    """The latest of a run of values past a limit."""

    side: int
    since: float
    at: float
    value: float
    limit: float
    is_dangerous: bool
    sensor: str | None
    usual: float | None
    awaits_another: bool = False  # it is dangerous, and another sign past its limit would make it urgent


@dataclass(slots=True)
class Told:
    side: int
    worst: float
    at: float
    past_at: float
    danger_at: float = -math.inf


@dataclass(slots=True)
class LimitWatch:
    kind: Kind
    odd: Odd | None = None
    told: Told | None = None
    asking: bool = False  # whether a request for a repeat is open
    ask_at: float = math.inf  # when it will be sent, if no repeat has come
    asked_at: float = -math.inf
    danger_asked_at: float = -math.inf

    @property
    def deadline(self) -> float:
        return min(self.ask_at, self.odd.at + CONFIRMS_WITHIN if self.odd else math.inf)

    def wake(self, now: float) -> list[Event]:
        events: list[Event] = []
        if self.odd and self.ask_at <= now:
            self.asked_at, self.ask_at = self.ask_at, math.inf
            events.append(self._finding("repeat", "vital_repeat", Level.NOTICE, self.asked_at, self.odd))
        if self.odd and (due := self.odd.at + CONFIRMS_WITHIN) <= now:
            self.odd = None
            events += self.stop_asking(due, Outcome.PASSED)
        return events

    def see(self, seen: Seen) -> list[Event]:
        time, value, before = seen.time, seen.value, self.odd
        side = seen.limits.side(value)
        if not side:
            self.odd = None
            events = self.stop_asking(time, Outcome.RESOLVED)
            if self.told and time - self.told.past_at >= RULES[self.kind].over_after:
                self.told = None
                events.append(Ending(f"vital limit {self.kind}", time))
            return events
        if before and (before.side != side or (seen.is_stream and time - before.at > 2 * HOUR)):
            before = None
        if before and value == before.value and time - before.at < SENT_TWICE and not seen.is_stream:
            return []
        limit = seen.limits.high if side > 0 else seen.limits.low
        is_dangerous = seen.danger.side(value) == side
        odd = self.odd = Odd(
            side, before.since if before else time, time, value, limit, is_dangerous, seen.sensor, seen.usual
        )
        if seen.usual is not None and time - odd.since < ANOTHER_DAY:  # clothes and meals weigh as much
            return [] if before else self._ask(odd)
        if seen.is_stream:
            if time - odd.since < RULES[self.kind].sustained:
                return []
            if is_dangerous and seen.may_be_exercise and time - odd.since < LONGEST_EXERCISE:
                return self._tell_unless_exercising(odd)
            return self._tell(odd, is_dangerous and bool(before and before.is_dangerous))
        odd.awaits_another = is_dangerous
        if before:
            return self._tell(odd, is_dangerous and (before.is_dangerous or time - before.at <= SAME_SITTING))
        return self._ask(odd)

    def bear_out(self, now: float, beside: tuple[tuple[str, float], ...]) -> list[Event]:
        """Tells of the dangerous value that `awaits_another`, now that these other signs are past their limits."""
        assert self.odd
        self.odd.awaits_another = False
        events = self._tell(replace(self.odd, since=self.odd.at, at=now), True)
        return [replace(one, beside=beside) if isinstance(one, Finding) else one for one in events]

    def _tell(self, odd: Odd, is_urgent: bool) -> list[Event]:
        """Someone who stays past a limit is told of again only when they are worse."""
        told, step, events = self.told, RULES[self.kind].worse_by, self.stop_asking(odd.at, Outcome.CHANGED_AGAIN)
        if told is None or told.side != odd.side:
            is_news, rises, self.told = True, False, Told(odd.side, odd.value, odd.at, odd.at)
        else:
            is_new_danger = is_urgent and self._is_new_danger(odd)
            is_worse = odd.side * (odd.value - told.worst) >= step and (is_urgent or not odd.is_dangerous)
            is_news, rises = is_new_danger or is_worse, is_new_danger and told.danger_at == -math.inf
        now_told = self.told
        assert now_told
        now_told.past_at = odd.at
        if is_urgent:
            now_told.danger_at, odd.awaits_another = odd.at, False
        if not is_news:
            return events + (self._ask(odd) if odd.is_dangerous and not is_urgent else [])
        now_told.worst, now_told.at = odd.value, odd.at
        if told and not rises:
            events.append(Ending(f"vital limit {self.kind}", odd.at, Outcome.CHANGED_AGAIN))
        cause, level = ("vital_danger", Level.URGENT) if is_urgent else ("vital_limit", Level.NOTICE)
        return [*events, self._finding("limit", cause, level, odd.at, odd)]

    def _tell_unless_exercising(self, odd: Odd) -> list[Event]:
        """A notice wherever a pulse at rest would have been urgent, and as seldom."""
        is_due = self._is_new_danger(odd) and odd.at - self.danger_asked_at >= NEW_DANGER
        events: list[Event] = []
        if is_due and self.told:
            self.told = None
            events.append(Ending(f"vital limit {self.kind}", odd.at, Outcome.CHANGED_AGAIN))
        self.danger_asked_at = odd.at
        events += self._tell(replace(odd, is_dangerous=False), False)
        return [replace(one, cause="vital_unless_exercise") if isinstance(one, Finding) else one for one in events]

    def _is_new_danger(self, odd: Odd) -> bool:
        return self.told is None or self.told.side != odd.side or odd.at - self.told.danger_at >= NEW_DANGER

    def _ask(self, odd: Odd) -> list[Event]:
        events = self.stop_asking(odd.at, Outcome.CHANGED_AGAIN)
        if odd.sensor is None:
            return events  # a day's total cannot be taken again
        if odd.is_dangerous and self._is_new_danger(odd) and odd.at - self.danger_asked_at >= NEW_DANGER:
            self.asking, self.asked_at, self.danger_asked_at = True, odd.at, odd.at
            return [*events, self._finding("repeat", "vital_repeat_now", Level.NOTICE, odd.at, odd)]
        if self.told and self.told.side == odd.side:
            self.told.past_at = odd.at
            return events
        self.asking = True
        is_borne_out_later = odd.usual is not None or odd.sensor.endswith(NIGHTLY_OXYGEN)  # by the next day's value
        if odd.is_dangerous or (not is_borne_out_later and odd.at - self.asked_at >= ASKS_AFTER):
            self.ask_at = odd.at + TIME_TO_REPEAT
        return [*events, self._finding("repeat", "vital_repeat", Level.INFO, odd.at, odd)]

    def stop_asking(self, time: float, outcome: Outcome) -> list[Event]:
        was_asking, self.asking, self.ask_at = self.asking, False, math.inf
        return [Ending(f"vital repeat {self.kind}", time, outcome)] if was_asking else []

    def _finding(self, what: str, cause: str, level: Level, time: float, odd: Odd) -> Finding:
        if odd.usual is not None:
            cause += "_quick"
        against = odd.limit if odd.usual is None else odd.usual
        episode, since = f"vital {what} {self.kind}", odd.since if what == "limit" else odd.at
        return Finding(
            episode, cause, Topic.VITALS, level, time, since, odd.sensor, odd.value, subject=self.kind, against=against
        )
