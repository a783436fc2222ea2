"""Scheduled doses and other steps: missed, late or repeated, and the prompts that come first. See `steps`."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from hearthwatch.detectors.base import Detector, Event, Passage, View
from hearthwatch.detectors.steps import Attempt, Round, Station
from hearthwatch.model.context import Reminder
from hearthwatch.model.sensor import Kind
from hearthwatch.model.words.meters import is_on
from hearthwatch.timeline.schedule import NO_TASK, by_sensor, task_at
from hearthwatch.timeline.trail import Trail, sightings

READING, SIGN, END = range(3)  # in the order in which those of one moment are taken
Moment = tuple[float, int, int]  # the time, one of those, and a sign's place or a reading's state
BARE = -1


@dataclass(slots=True)
class Medication(Detector):
    stations: dict[str, Station] = field(default_factory=dict)
    trail: Trail = field(default_factory=Trail)

    def watch(self, passage: Passage, view: View) -> list[Event]:
        if not view.context.reminders and not self.stations:
            return []
        events: list[Event] = []
        self.deadline = math.inf
        scheduled, before = by_sensor(view.context.reminders), self.trail
        signs = [(time, SIGN, view.home.places[by]) for time, by in zip(*sightings(passage.signs), strict=True)]
        for name in sorted({*scheduled, *self.stations}):
            self.stations.setdefault(name, Station(passage.since))
            self.trail = replace(before)
            moments = sorted([*_readings_of(name, passage, view), *signs], key=lambda moment: moment[:2])
            self._follow(name, scheduled.get(name, ()), [*moments, (passage.until, END, 0)], passage, view, events)
            if name not in scheduled:
                self._round(name, (), passage.since, view, events).retire(passage.since)
                del self.stations[name]
        return events

    def _follow(
        self,
        name: str,
        reminders: tuple[Reminder, ...],
        moments: list[Moment],
        passage: Passage,
        view: View,
        events: list[Event],
    ) -> None:
        now = passage.since
        current = self._round(name, reminders, now, view, events)
        for time, what, detail in moments:
            # Nothing falls due before the task does, unless the sensor has just been used.
            while time >= current.task.due or current.station.handling:
                due, act = current.next_action()
                if due <= min(time, current.task.closes):
                    act(now := max(due, now))
                elif current.task.closes <= time:
                    self._close(current, now := current.task.closes)
                    current = self._round(name, reminders, now, view, events)
                else:
                    break
            now = time
            if what == SIGN:
                current.see(time)
                self.trail.see(time, detail)
            elif what == READING:
                current.read(time, None if detail == BARE else bool(detail))
        self.deadline = min(self.deadline, current.next_action()[0], current.task.closes)

    def _round(self, name: str, reminders: tuple[Reminder, ...], now: float, view: View, events: list[Event]) -> Round:
        station, task = self.stations[name], task_at(reminders, now, view.context.zone)
        kind = view.context.sensors[name].kind if name in view.context.sensors else Kind.OTHER
        if station.attempt and station.attempt.task == NO_TASK:
            station.attempt = None
        elif station.attempt and station.attempt.task.due != task.due:  # the schedule has changed
            Round(name, kind, station, task, station.attempt, self.trail, view, events).close(now)
        station.attempt = station.attempt or Attempt(task)
        return Round(name, kind, station, task, station.attempt, self.trail, view, events)

    def _close(self, done: Round, time: float) -> None:
        """The medication insight extends this, to keep each attempt."""
        done.close(time)


def _readings_of(name: str, passage: Passage, view: View) -> list[Moment]:
    if name not in view.home.numbers:
        return []
    number = view.home.numbers[name]
    own = passage.readings[passage.readings.sensor == number]
    states = np.where(np.isnan(own.value), BARE, is_on(view.home.sensors[number], own.value))
    return [(time, READING, state) for time, state in zip(own.time.tolist(), states.tolist(), strict=True)]
