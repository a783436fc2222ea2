"""A hob or tap left on, or a fridge or outside door left open. `left_on` says how long each may be."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np

from hearthwatch.detectors.base import Closing, Detector, Event, Passage, View
from hearthwatch.detectors.left_on import (
    BEAT,
    BEATING,
    BEATS,
    BRIEF,
    RULES,
    SHORTEST_WAIT,
    SILENT,
    UNSURE,
    WAS_LEFT,
    Thing,
    Use,
)
from hearthwatch.model.alert import Ending, Finding, Level, Topic
from hearthwatch.model.clock import HOUR
from hearthwatch.model.context import Context
from hearthwatch.model.guess import english_words
from hearthwatch.model.sensor import Kind, RoomType, Sensor
from hearthwatch.model.words import lexicon
from hearthwatch.model.words.meters import AMPS, WATTS, is_on, pause_of
from hearthwatch.timeline.trail import sightings

_KINDS = tuple(RULES)
ECHO = 10.0  # seconds: the same message, sent twice
MANY_LOSSES = 2
STAYS_OPEN = 12 * HOUR  # since an alert that has closed is not sent


@dataclass(slots=True)
class Forgetting(Detector):
    things: dict[str, Thing] = field(default_factory=dict)
    losses: list[float] = field(default_factory=list)  # when the last few lost ends were counted

    def watch(self, passage: Passage, view: View) -> list[Event]:
        readings = passage.readings
        has_value = readings.value == readings.value
        if not self.things and not np.count_nonzero(has_value):
            return []
        events: list[Event] = []
        seen = None
        self.deadline = math.inf
        for number in view.home.of_kinds(_KINDS):
            sensor = view.home.sensors[number]
            rows = np.flatnonzero((readings.sensor == number) & has_value)
            is_outdoors = sensor.room_type is RoomType.OUTSIDE and sensor.kind is not Kind.DOOR
            thing = self.things.get(sensor.name)
            if (
                is_outdoors
                or not (len(rows) or thing)
                or (_is_spare(sensor, view.context) and not (thing and thing.use))
            ):
                continue
            times, on = readings.time[rows], is_on(sensor, readings.value[rows])
            thing = thing or self.things.setdefault(sensor.name, Thing(float(times[0])))
            seen = seen or sightings(passage.signs)
            watcher = _Watcher(thing, sensor, passage.since, view, events, *seen)
            is_news = on | np.append(True, on[:-1])  # an idle meter says the same all day
            for time, state in zip(times[is_news].tolist(), on[is_news].tolist(), strict=True):
                watcher.read(time, state)
            self.deadline = min(self.deadline, watcher.finish(passage.until), thing.told_late_at + STAYS_OPEN)
        return events

    def close_day(self, closing: Closing, view: View) -> list[Event]:
        """A busy fridge shows that the home's radio loses messages long before a door does."""
        for thing in self.things.values():
            self.losses, thing.losses = (self.losses + [closing.now] * thing.losses)[-MANY_LOSSES:], 0
        if len(self.losses) == MANY_LOSSES:
            for name, thing in self.things.items():
                if view.context.sensors[name].kind in (Kind.FRIDGE, Kind.DOOR):
                    thing.lost_at = max(thing.lost_at, self.losses[0])
        return []


@dataclass(slots=True)
class _Watcher:
    """Takes one thing through one passage."""

    thing: Thing
    sensor: Sensor
    since: float
    view: View
    events: list[Event]
    sign_times: list[float]
    sign_sensors: list[int]
    taken: int = 0  # of the signs

    def read(self, time: float, on: bool) -> None:
        thing = self.thing
        self._follow(bisect_left(self.sign_times, time), time)
        use = thing.use
        if use and use.off_at == math.inf:
            is_lost = thing.has_lost_track(use, time, self.view)
            if time - use.heard_at > SILENT and not on:
                thing.silences = [*thing.silences[-2:], time]
            only_says_on = on and not (thing.reports_off or self.sensor.is_metered) and time - use.heard_at > SILENT
            if is_lost or only_says_on:
                self._end(use, time)
        if not on:
            thing.reports_off = True
            if thing.use and thing.use.off_at == math.inf:
                self._switch_off(thing.use, time)
        elif thing.use:
            self._go_on(thing.use, time)
        elif thing.reports_off or self.sensor.is_metered or (self.sensor.kind is Kind.HOB and time == thing.known_at):
            # Some sensors only ever say "on". A hob is not taken for one of those until it has shown that.
            thing.begin(time, self.sensor, self.view)

    def finish(self, until: float) -> float:
        """Returns the next deadline."""
        self._end_late(until)
        removed_at = self.view.context.removed.get(self.sensor.name, math.inf)
        self._follow(bisect_left(self.sign_times, removed_at), min(until, removed_at))
        if self.thing.use and removed_at <= until:
            self._end(self.thing.use, max(removed_at, self.since))
        use = self.thing.use
        if use is None:
            return math.inf
        if use.off_at < math.inf:
            return min(removed_at, use.off_at + pause_of(self.sensor))
        return min(removed_at, self.thing.next_finding(use, self.sensor, self.view, self.since)[0])

    def _go_on(self, use: Use, time: float) -> None:
        silence = time - use.heard_at
        if self.sensor.kind is Kind.TAP and self.sensor.is_metered:  # most of its uses are too short to show more
            self.thing.repeats = min(self.thing.repeats + (use.off_at == math.inf and silence <= BEAT), BEATS)
            self.thing.keeps_reporting = self.thing.repeats == BEATS
        elif self.sensor.kind is Kind.HOB:
            use.beats, use.beats_since = (use.beats + 1, use.beats_since) if silence <= BEAT else (0, time)
            self.thing.keeps_reporting |= use.beats >= BEATS and time - use.beats_since >= BEATING
        elif use.off_at == math.inf and silence > (BRIEF if use.again_at else ECHO):
            use.again_at = time
        use.now = use.heard_at = time
        use.off_at = math.inf

    def _switch_off(self, use: Use, time: float) -> None:
        use.now = use.off_at = time
        if time - use.again_at < BRIEF:
            self.thing.lost_at, self.thing.losses = time, self.thing.losses + 1
            self._end(use, time)
        elif use.withheld > max(use.told, Level.INFO.rank) and not use.again_at:
            self._tell_late(use, time)

    def _tell_late(self, use: Use, time: float) -> None:
        """An end with no second beginning shows that nothing was lost, and that it really was left."""
        name = self.sensor.name
        self._end(use, time)
        use.told = Level.NOTICE.rank
        self.thing.remember(use, time, self.view)
        self._end_late(time)
        self.thing.told_late_at = time
        self.events.append(Finding(f"was left {name}", WAS_LEFT, Topic.FORGETTING, Level.NOTICE, time, use.start, name))

    def _end_late(self, now: float) -> None:
        if (over_at := self.thing.told_late_at + STAYS_OPEN) <= now:
            self.thing.told_late_at = math.inf
            self.events.append(Ending(f"was left {self.sensor.name}", over_at))

    def _follow(self, signs: int, until: float) -> None:
        """Takes in the signs of life up to this number, and whatever falls due among them."""
        home, sensor = self.view.home, self.sensor
        for n in range(self.taken, signs):
            time, by = self.sign_times[n], self.sign_sensors[n]
            self._expire(time)
            if (use := self.thing.use) is None:
                break
            use.trail.see(time, home.places[by])
            use.now = time
            if _is_near(home.sensors[by], sensor):
                use.near_at = time
        self.taken = signs
        self._expire(until)

    def _expire(self, now: float) -> None:
        use, name = self.thing.use, self.sensor.name
        if use and use.off_at < math.inf:
            if (over_at := use.off_at + pause_of(self.sensor)) <= now:
                self.thing.remember(use, use.off_at, self.view)
                self._end(use, over_at)
            return
        while use and now - use.start >= SHORTEST_WAIT:
            due, cause, level = self.thing.next_finding(use, self.sensor, self.view, self.since)
            if due > now:
                return
            use.now = due
            if cause == UNSURE:
                use.withheld, level = level.rank, Level.INFO
            if level.rank > use.told:
                use.told = level.rank
                self.events.append(Finding(f"left on {name}", cause, Topic.FORGETTING, level, due, use.start, name))

    def _end(self, use: Use, time: float) -> None:
        self.thing.use = None
        if use.told >= 0:
            self.events.append(Ending(f"left on {self.sensor.name}", time))


def _is_spare(sensor: Sensor, context: Context) -> bool:
    """A meter often gives both a hob's current and its power, and one alert is enough."""
    return sensor.per_unit in AMPS.values() and any(
        other.kind is Kind.HOB and other.per_unit in WATTS.values() and _meter_of(other) == _meter_of(sensor)
        for other in context.sensors.values()
        if other.name not in context.removed
    )


def _meter_of(sensor: Sensor) -> list[str]:
    return lexicon.POWER.sub("", lexicon.CURRENT.sub("", english_words(sensor.name))).split()


def _is_near(sensor: Sensor, thing: Sensor) -> bool:
    in_the_kitchen = sensor.room_type is thing.room_type is RoomType.KITCHEN
    return sensor is not thing and (in_the_kitchen or (bool(thing.room) and sensor.room == thing.room))
