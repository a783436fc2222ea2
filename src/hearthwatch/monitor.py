"""One person's monitor. Replaying a year is one call of `advance`; live use is many small ones."""

import math
import pickle
from dataclasses import dataclass, field
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from hearthwatch.alerts.policy import Policy
from hearthwatch.detectors import DETECTORS
from hearthwatch.detectors.base import Closing, Detector, Event, Passage, View
from hearthwatch.model.alert import Alert, Finding
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY, MINUTE
from hearthwatch.model.context import Context
from hearthwatch.model.fixes import FIX_TIME, NO_FIXES
from hearthwatch.model.readings import Readings
from hearthwatch.model.sensor import SAFETY_KINDS, Kind, Sensor
from hearthwatch.model.timeline import Day
from hearthwatch.timeline.timeline import Timeline


@dataclass(slots=True)
class State:
    clock: float  # the time up to which the person has been watched
    timeline: Timeline
    detectors: dict[str, Detector] = field(default_factory=lambda: {name: new() for name, new in DETECTORS.items()})
    policy: Policy = field(default_factory=Policy)


class Step(NamedTuple):
    state: State
    findings: list[Finding]
    alerts: list[Alert]  # each as it stood when it opened, rose in level or closed
    deadline: float  # call again then, even if no reading has come
    days: list[Day]  # those that closed
    signs: list[Floats]  # the new signs of life, in pieces


def begin(time: float, context: Context) -> State:
    return State(time, Timeline.begin(time, context))


def advance(
    state: State, readings: Readings, context: Context, until: float, fixes: Floats = NO_FIXES, *, copy: bool = True
) -> Step:
    """Watches from where `state` left off up to and including `until`. `state` is not changed, unless `copy` is off.

    Readings and fixes must be in time order and lie in that period; late ones need a replay from an earlier state.
    """
    until = float(until)
    fixed_at = fixes[:, FIX_TIME]
    if copy:
        state = pickle.loads(pickle.dumps(state))  # several times quicker than deepcopy
    if not (_run_between(readings.time, state.clock, until) and _run_between(fixed_at, state.clock, until)):
        raise ValueError(f"Readings must be in time order, from {state.clock} until {until}.")
    timeline, detectors = state.timeline, list(state.detectors.values())
    readings, home = timeline.enrol(_still_installed(readings, context), context)
    view = View(context, home, timeline)
    step = Step(state, [], [], math.inf, [], [])
    taken = fixes_taken = 0
    while True:
        closing = timeline.closes_at <= until
        now = timeline.closes_at if closing else until
        end = int(readings.time.searchsorted(now)) if closing else len(readings)
        piece, taken = readings[taken:end], end
        signs, lulls = timeline.take(piece, home, context, horizon=now if closing else math.inf)
        step.signs.append(signs)
        end = int(fixed_at.searchsorted(now)) if closing and len(fixes) else len(fixes)
        track, fixes_taken = timeline.roaming.take(fixes[fixes_taken:end], now, context), end
        passage = Passage(state.clock, now, piece, signs, lulls, track)
        events = [event for detector in detectors for event in detector.watch(passage, view)]
        state.clock = now
        if events:
            _decide(sorted(events, key=lambda event: event.at), step, context)
        if not closing:
            return step._replace(deadline=min(timeline.closes_at, *(detector.deadline for detector in detectors)))
        day, comparison = timeline.close_day(home, context)
        closed = Closing(day, now, comparison, state.policy.bars(now, context))
        step.days.append(day)
        if events := [event for detector in detectors for event in detector.close_day(closed, view)]:
            _decide(events, step, context)


def open_days(state: State, context: Context) -> list[Day]:
    """The days that have begun and not yet closed, as far as they go."""
    return state.timeline.open_days(state.clock, state.timeline.home(context), context)


def load_engine() -> None:
    """Replays a made-up week, so that the compiled code is loaded, or compiled, once and before any fork."""
    times = DAY + np.cumsum(np.resize([20 * MINUTE, 30 * MINUTE, 40 * MINUTE], 7 * 48))  # a steady beat is chatter
    rooms = ("hall", "kitchen")
    readings = Readings(times, np.arange(len(times)) % len(rooms), np.ones(len(times)), rooms)
    context = Context("", ZoneInfo("UTC"), {room: Sensor(room, Kind.MOTION) for room in rooms})
    advance(begin(DAY, context), readings, context, times[-1])


def _run_between(times: Floats, start: float, end: float) -> bool:
    if not len(times):
        return start <= end
    return bool(start <= times[0] and times[-1] <= end and not (times[1:] < times[:-1]).any())


def _still_installed(readings: Readings, context: Context) -> Readings:
    """No mark silences an alarm, so one that was said to be removed is still heard."""
    if not context.removed:
        return readings
    is_alarm = [context.sensors[name].kind in SAFETY_KINDS for name in readings.names]
    removed_at = np.where(is_alarm, math.inf, [context.removed.get(name, math.inf) for name in readings.names])
    return readings[readings.time < removed_at[readings.sensor]]


def _decide(events: list[Event], step: Step, context: Context) -> None:
    step.findings.extend(event for event in events if isinstance(event, Finding))
    step.alerts.extend(step.state.policy.decide(events, context))
