"""Runs other packages' detectors, so that nothing they get wrong can reach the monitor or its saved state."""

import logging
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from hearthwatch.detectors.base import Closing, Detector, Event, Passage, View
from hearthwatch.detectors.time_limit import call_within
from hearthwatch.model.alert import Ending, Finding, Level, Outcome, Topic
from hearthwatch.model.clock import DAY, MINUTE
from hearthwatch.model.plug_ins import FAILURES, published

log = logging.getLogger(__name__)
MOST_LETTERS = 1000
CALL_SECONDS, IMPORT_SECONDS = 10.0, 60.0  # for which alarms may wait on a plug-in
DROPPED = ""  # as a saved state, which no detector can take
Call = Callable[[Detector], Iterable[Event]]


@dataclass(slots=True)
class Guest:
    """One plug-in. Its state is held as JSON, so a call that fails changes nothing, and it opens without the code."""

    saved: str = "{}"
    deadline: float = math.inf
    episodes: list[str] = field(default_factory=list)  # those that are open
    failed_at: float | None = None

    def run(self, name: str, call: Call, since: float, now: float) -> list[Event]:
        def attempt() -> tuple[list[Event], str, float, bool]:
            """It changes nothing of ours, since it may go on after it has been given up."""
            detector, is_fresh = self._restored(adapter)
            events = [_checked(event, name, since, now) for event in call(detector)]
            saved = adapter.dump_json(detector, warnings="error").decode()
            adapter.validate_json(saved)
            return events, saved, float(detector.deadline), is_fresh

        try:
            adapter = _adapter(name)
            events, saved, deadline, is_fresh = call_within(CALL_SECONDS, name, attempt)
        except FAILURES as error:
            return self._fail(name, error, now)
        forgotten = self.end(since) if is_fresh else []
        # A deadline that has passed would have the service call it without rest.
        self.saved, self.deadline = saved, deadline if deadline > now else now + MINUTE
        events.sort(key=lambda event: event.at)
        for event in events:
            others = [episode for episode in self.episodes if episode != event.episode]
            self.episodes = others if isinstance(event, Ending) else [*others, event.episode]
        return forgotten + events

    def end(self, now: float) -> list[Event]:
        """For episodes that nothing is left to end."""
        episodes, self.episodes = self.episodes, []
        return [Ending(episode, now, Outcome.PASSED) for episode in episodes]

    def recover(self, name: str, now: float) -> list[Event]:
        self.failed_at = None
        return [Ending(_fault(name), now)]

    def _restored(self, adapter: Any) -> tuple[Detector, bool]:
        try:
            return adapter.validate_json(self.saved), False
        except ValueError:  # a later version of the plug-in has other fields
            return adapter.validate_python({}), True

    def _fail(self, name: str, error: BaseException, now: float) -> list[Event]:
        is_known, self.failed_at, self.deadline = self.failed_at is not None, now, math.inf
        if is_known:
            return []
        log.error("The detector plug-in %r failed. The built-in detectors go on.", name, exc_info=error)
        words = (
            f"The plug-in “{name}” has failed ({type(error).__name__}), so what it watches for may be missed. "
            "Everything else is still watched. Tell whoever installed it; the log has the details."
        )
        return [Finding(_fault(name), "plug_in_failed", Topic.SENSOR, Level.NOTICE, now, now, words=words)]


@dataclass(slots=True)
class PlugIns(Detector):
    guests: dict[str, Guest] = field(default_factory=dict)

    def watch(self, passage: Passage, view: View) -> list[Event]:
        if not (self.guests or published("detectors")):
            return []
        return self._run(lambda detector: detector.watch(passage, view), passage.since, passage.until)

    def close_day(self, closing: Closing, view: View) -> list[Event]:
        if not (self.guests or published("detectors")):
            return []
        events = self._run(lambda detector: detector.close_day(closing, view), closing.now, closing.now)
        for name, guest in self.guests.items():
            if guest.failed_at is not None and guest.failed_at <= closing.now - DAY:
                events += guest.recover(name, closing.now)
        return events

    def forget_positions(self, before: float) -> None:
        """A state that cannot be made to forget is dropped whole."""

        def forget(detector: Detector) -> list[Event]:
            detector.forget_positions(before)
            return []

        for name, guest in self.guests.items():
            trial = Guest(guest.saved)
            if is_installed := name in published("detectors"):
                trial.run(name, forget, before, before)
            guest.saved = trial.saved if is_installed and trial.failed_at is None else DROPPED

    def _run(self, call: Call, since: float, now: float) -> list[Event]:
        events: list[Event] = []
        for name in [name for name in self.guests if name not in published("detectors")]:
            removed = self.guests.pop(name)
            events += removed.end(since) + removed.recover(name, since)
        for name in published("detectors"):
            events += self.guests.setdefault(name, Guest()).run(name, call, since, now)
        self.deadline = min((guest.deadline for guest in self.guests.values()), default=math.inf)
        return events


@cache
def _adapter(name: str) -> Any:
    from pydantic import ConfigDict, TypeAdapter

    kind = call_within(IMPORT_SECONDS, name, published("detectors")[name].load)
    if not (isinstance(kind, type) and issubclass(kind, Detector) and "__dataclass_fields__" in vars(kind)):
        raise TypeError("A detector must be a class that extends Detector and is decorated with @dataclass.")
    # A dataclass takes its settings only from the type that holds it.
    either: Any = kind | None
    return TypeAdapter(either, config=ConfigDict(ser_json_inf_nan="constants"))


def _fault(name: str) -> str:
    return f"failed plug-in {name}"


def _checked(event: object, name: str, since: float, now: float) -> Event:
    """Under names of its own, so that it can neither end a built-in alert nor be merged with one."""
    if not isinstance(event, Finding | Ending):
        raise TypeError(f"A detector gives only Findings and Endings, not {type(event).__name__}.")
    episode, at = f"plug-in {name}: {event.episode}", float(event.at)
    if not since <= at <= now:
        raise ValueError(f"An event's `at` must lie from {since} to {now}, and was {at}.")
    if isinstance(event, Ending):
        return Ending(episode, at, Outcome(event.outcome))
    if not (isinstance(event.words, str) and 0 < len(event.words.strip()) <= MOST_LETTERS):
        raise ValueError(f"A finding needs `words` for the carer, of at most {MOST_LETTERS} characters.")
    if not 0 <= event.since <= at:
        raise ValueError("A finding's `since` must be a time no later than its `at`.")
    if event.topic == Topic.OUTDOORS:
        raise ValueError("The topic `outdoors` shows carers where the person is, so it is not for plug-ins.")
    topic, level, sensor = Topic(event.topic), Level(event.level), event.sensor and str(event.sensor)
    cause, words = f"plug_in({name}: {event.cause})", event.words.strip()
    return Finding(episode, cause, topic, level, at, float(event.since), sensor, words=words)
