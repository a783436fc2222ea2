"""Sensors and links that have failed. The timeline keeps their readings out of the measures."""

import math
from dataclasses import dataclass, field

from hearthwatch.detectors.base import Closing, Detector, Event, Passage, View
from hearthwatch.model.alert import Ending, Finding, Level, Topic
from hearthwatch.model.clock import MINUTE
from hearthwatch.model.context import MarkKind

LINK_GRACE = 30 * MINUTE


@dataclass(slots=True)
class Faults(Detector):
    told: list[str] = field(default_factory=list)
    link_told: bool = False

    def watch(self, passage: Passage, view: View) -> list[Event]:
        events: list[Event] = []
        self.deadline = math.inf
        for mark in sorted(view.context.marks, key=lambda mark: mark.start):
            due = max(mark.start + LINK_GRACE, passage.since)
            if mark.kind is not MarkKind.LINK_DOWN or (due >= mark.end and not self.link_told):
                continue
            if not self.link_told and due <= passage.until:
                self.link_told = True
                events.append(Finding("link", "link_down", Topic.SENSOR, Level.NOTICE, due, mark.start))
            if self.link_told and passage.since <= mark.end <= passage.until:
                self.link_told = False
                events.append(Ending("link", mark.end))
            elif mark.end > passage.until:
                self.deadline = min(self.deadline, due if due > passage.until else mark.end)
        return events

    def close_day(self, closing: Closing, view: View) -> list[Event]:
        now = closing.now
        faults = view.timeline.health.faults
        events: list[Event] = [Ending(f"sensor {name}", now) for name in self.told if name not in faults]
        events += [
            Finding(f"sensor {name}", fault.what, Topic.SENSOR, Level.NOTICE, now, fault.start, name)
            for name, fault in sorted(faults.items())
            if name not in self.told
        ]
        self.told = sorted(faults)
        return events
