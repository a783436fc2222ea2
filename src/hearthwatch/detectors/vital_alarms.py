"""The live part of watching vital signs: impossible values, and values past a limit."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import median

from hearthwatch.detectors.base import Event, View
from hearthwatch.detectors.vital_limits import LimitWatch, Odd, Seen
from hearthwatch.model.alert import Ending, Finding, Level, Outcome, Topic
from hearthwatch.model.clock import DAY, HOUR
from hearthwatch.model.sensor import Kind, Sensor
from hearthwatch.model.vitals import TOTALS, VITAL_KINDS, Range, danger_beyond, limits_at
from hearthwatch.timeline.body import Body
from hearthwatch.timeline.gauges import Gauge

MENDED_AFTER = 7 * DAY  # without an impossible value
GIVEN_UP = 30 * DAY
QUICK_GAIN, QUICK_LOSS = 2.0, 3.0  # kilograms, from the last three days weighed
WOBBLE = 0.5  # kilograms
EXERCISE_HOURS = (6.0, 21.0)
MOST_IN_EXERCISE = 150.0  # beats a minute: about the greatest pulse at 70 years old
_OF_A_CUFF = {Kind.SYSTOLIC, Kind.DIASTOLIC, Kind.PULSE}  # one bad inflation spoils them all


@dataclass(slots=True)
class Alarms:
    gauges: dict[str, Gauge] = field(default_factory=dict)  # the timeline's are a whole passage ahead
    watches: dict[Kind, LimitWatch] = field(default_factory=dict)
    faulty: dict[str, float] = field(default_factory=dict)  # when each last gave an impossible value
    due: float = math.inf
    urgent_at: float = -math.inf  # when signs last bore each other out

    def wake(self, now: float) -> list[Event]:
        if now < self.due:
            return []
        events = [event for watch in self.watches.values() for event in watch.wake(now)]
        self._reschedule()
        return events

    def _reschedule(self) -> None:
        self.due = min(watch.deadline for watch in self.watches.values())

    def let_go(self, now: float, view: View) -> list[Event]:
        """Ends what no reading will end, since the device is no longer used."""
        gone = [name for name, at in self.faulty.items() if now - at > GIVEN_UP or view.context.is_removed(name, now)]
        events: list[Event] = [Ending(f"vital fault {name}", now, Outcome.PASSED) for name in gone]
        self.faulty = {name: at for name, at in self.faulty.items() if name not in gone}
        for kind, watch in self.watches.items():
            if watch.told and now - watch.told.past_at > GIVEN_UP:
                watch.told = None
                events.append(Ending(f"vital limit {kind}", now, Outcome.PASSED))
        return events

    def read(self, time: float, values: Iterable[tuple[Sensor, float]], view: View) -> list[Event]:
        """All the readings of one time, so that their order cannot matter."""
        due = self.wake(time)
        events = [event for sensor, value in values for event in self._read(time, sensor, value, view)]
        if any(watch.odd and watch.odd.at == time for watch in self.watches.values()):
            events = self._with_signs_together(time, events)
            self._reschedule()
        return due + events

    def _with_signs_together(self, now: float, events: list[Event]) -> list[Event]:
        """A dangerous value is urgent if another sign is past its limit within the hour, before it or after."""
        recent = {
            kind: odd
            for kind in VITAL_KINDS
            if kind in self.watches and (odd := self.watches[kind].odd) and now - odd.at <= HOUR
            if kind not in TOTALS and kind is not Kind.WEIGHT
        }
        urgent: list[Event] = []
        for kind, odd in recent.items():
            if odd.awaits_another and any(_confirm({kind: odd, one: recent[one]}) for one in recent if one is not kind):
                beside = tuple((one.value, other.value) for one, other in recent.items() if one is not kind)
                urgent += self.watches[kind].bear_out(now, beside)
        if not any(isinstance(event, Finding) for event in urgent):
            for kind, odd in recent.items() if now - self.urgent_at <= HOUR else ():
                if not odd.is_dangerous:  # it is shown, but a mild message must not follow the urgent one
                    self.watches[kind].ask_at = math.inf
            return events + urgent
        self.urgent_at = now
        # The one message names them all, and a request to repeat any of them would contradict it.
        ended = [end for kind in recent for end in self.watches[kind].stop_asking(now, Outcome.CHANGED_AGAIN)]
        asked, raised = {f"vital repeat {kind}" for kind in recent}, {event.episode for event in urgent}
        rest = [one for one in events if isinstance(one, Finding) and one.episode not in asked | raised]
        return [*(one for one in events if isinstance(one, Ending)), *ended, *urgent, *rest]

    def _read(self, time: float, sensor: Sensor, value: float, view: View) -> list[Event]:
        name, kind = sensor.name, sensor.kind
        events: list[Event] = []
        gauge = self.gauges.get(name) or self.gauges.setdefault(name, Gauge.of(name))
        is_possible = gauge.judge(kind, time, value)
        if is_possible is False:
            if name not in self.faulty:
                fault = (f"vital fault {name}", "vital_impossible", Topic.SENSOR, Level.NOTICE, time, time, name, value)
                events.append(Finding(*fault, subject=kind))
            self.faulty[name] = time
        elif is_possible:
            if time - self.faulty.get(name, time) >= MENDED_AFTER:
                del self.faulty[name]
                events.append(Ending(f"vital fault {name}", time))
            if kind not in TOTALS:
                events += self.hold(kind, time, value, name, view, gauge.is_stream)
        return events

    def hold(
        self, kind: Kind, time: float, value: float, sensor: str | None, view: View, is_stream: bool = False
    ) -> list[Event]:
        """Holds a value against its limits. That of a whole day has no sensor."""
        limits, usual, body = limits_at(kind, time, view.context.vital_limits), None, view.timeline.body
        watch = self.watches.get(kind)
        if kind is Kind.WEIGHT and not limits.side(value) and (quick := _quick_limits(body, watch, value)):
            limits, usual = quick
        side = limits.side(value)
        if not side and not (watch and (watch.odd or watch.told)):
            return []
        is_racing = side > 0 and kind is Kind.PULSE and is_stream
        if is_racing and body.is_exerted(time):
            limits = Range(limits.low)
        watch = watch or self.watches.setdefault(kind, LimitWatch(kind))
        danger = danger_beyond(kind, limits_at(kind, time, view.context.vital_limits))
        events = watch.see(
            Seen(
                time, value, sensor, limits, danger, is_stream, usual, is_racing and _may_be_exercise(time, value, view)
            )
        )
        self._reschedule()
        return events


def _may_be_exercise(time: float, pulse: float, view: View) -> bool:
    is_day = EXERCISE_HOURS[0] <= view.hour(time) < EXERCISE_HOURS[1]
    return is_day and pulse < MOST_IN_EXERCISE and not view.timeline.body.counts_steps(time)


def _confirm(two: dict[Kind, Odd]) -> bool:
    """A low pressure with an odd pulse is too grave to put down to the cuff."""
    if two.keys() == {Kind.SYSTOLIC, Kind.PULSE} and two[Kind.SYSTOLIC].side < 0:
        return True
    return not two.keys() <= _OF_A_CUFF


def _quick_limits(body: Body, watch: LimitWatch | None, weight: float) -> tuple[Range, float] | None:
    """The weights that would be a quick change, and the weight before it. One light or heavy day does not set them."""
    if watch and watch.odd and watch.odd.usual is not None and not watch.told:  # the repeat is held to the same
        usual = watch.odd.usual
        return Range(usual - QUICK_LOSS + WOBBLE, usual + QUICK_GAIN - WOBBLE), usual
    latest, fortnight = body.known(Kind.WEIGHT, 7)[-3:], body.known(Kind.WEIGHT, 14)
    if not latest:
        return None
    usual = median(fortnight)
    high = max(min(latest) + QUICK_GAIN, usual + QUICK_GAIN - WOBBLE)
    low = min(max(latest) - QUICK_LOSS, usual - QUICK_LOSS + WOBBLE)
    return Range(low, high), min(usual, high - QUICK_GAIN) if weight > usual else max(usual, low + QUICK_LOSS)
