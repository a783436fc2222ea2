"""A person's timeline: takes readings as they come, and closes each day at noon on the next."""

import math
from dataclasses import dataclass, field

import numpy as np

from hearthwatch.methods.shift_scan import SPREAD, USUAL
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.clock import DAY, DAY_CLOSES, HOUR, day_of, hour_of, time_at
from hearthwatch.model.context import Context, MarkKind
from hearthwatch.model.readings import Readings
from hearthwatch.model.timeline import Day, Lull, Span, SpanKind, Status
from hearthwatch.timeline.columns import BEDROOM, DOOR, MOTION, PLACE, SENSES, TIME
from hearthwatch.timeline.days import Bounds, Summary, summarise
from hearthwatch.timeline.grid import UNCOVERED, fill_grid
from hearthwatch.timeline.health import HEALTH_COLUMNS, JOINED_AT, TODAY, Health
from hearthwatch.timeline.history import History
from hearthwatch.timeline.home import Home, home_of
from hearthwatch.timeline.lulls import EMPTY_AFTER, SHORTEST_LULL, SHORTEST_OUTING, WHEREABOUTS_COLUMNS, find_lulls
from hearthwatch.timeline.measures import AT_NIGHT, IN_DEEP_NIGHT, INDOORS_BY_DAY, WHOLE_HOME_AT_NIGHT
from hearthwatch.timeline.patience import LEAST_HOURS, Patience
from hearthwatch.timeline.rhythm import Rhythm
from hearthwatch.timeline.signs import FIRED_AT, TRACK_COLUMNS, find_signs
from hearthwatch.timeline.stretches import Stretch, announcing, spans_of, stretch_of
from hearthwatch.timeline.visitors import Company

RETIRED_AFTER = 7 * DAY  # then the measures go on without a faulty sensor, against a new baseline
MATTERS = 0.06  # a sensor's share of a measure
MATTERS_AT_NIGHT = 0.4  # for a sensor outside the bedroom, whose share comes mostly from the day


@dataclass(slots=True)
class Timeline:
    began_at: float
    open_day: int
    closes_at: float
    names: list[str] = field(default_factory=list)
    tracks: Floats = field(default_factory=lambda: np.zeros((0, TRACK_COLUMNS)))
    where: Floats = field(default_factory=lambda: np.zeros(WHEREABOUTS_COLUMNS))
    signs: Floats = field(default_factory=lambda: np.zeros((0, 3)))  # since the open day began
    stretches: list[Stretch] = field(default_factory=list)
    lull: Lull | None = None  # since the last sign of life
    rhythm: Rhythm = field(default_factory=Rhythm)
    patience: Patience = field(default_factory=Patience)
    health: Health = field(default_factory=Health)
    history: History = field(default_factory=History)
    retired: list[str] = field(default_factory=list)
    came_home_at: list[float] = field(default_factory=list)  # lately, while marked away
    company: Company = field(default_factory=Company)
    ordinary_days: int = 0

    @classmethod
    def begin(cls, time: float, context: Context) -> "Timeline":
        day = day_of(time, context.zone)
        return cls(time, day, time_at(day, DAY_CLOSES, context.zone))

    def enrol(self, readings: Readings, context: Context) -> tuple[Readings, Home]:
        """The same readings with their sensors numbered as this timeline numbers them."""
        if new := [name for name in readings.names if name not in self.names]:
            self.names += new
            self.tracks = np.vstack([self.tracks, np.zeros((len(new), TRACK_COLUMNS))])
            self.health.table = np.vstack([self.health.table, np.zeros((len(new), HEALTH_COLUMNS))])
        numbers = np.array([self.names.index(name) for name in readings.names], np.int64)
        renumbered = Readings(readings.time, numbers[readings.sensor], readings.value, tuple(self.names))
        return renumbered, self.home(context)

    def home(self, context: Context) -> Home:
        return home_of(tuple(context.sensors[name] for name in self.names))

    def take(self, readings: Readings, home: Home, context: Context) -> tuple[Floats, list[Lull]]:
        """The new signs of life, and the lulls that they ended followed by those that go on."""
        signs = find_signs(readings.time, readings.sensor, readings.value, home.traits, self.tracks)
        lulls = []
        for row in find_lulls(signs, home.traits, self.where).tolist():
            start, end, known_at, sensor, out, confined, *_ = row
            wait = LEAST_HOURS * HOUR
            if end - start >= wait and not out:
                wait = self.patience.wait(row, hour_of(start, context.zone), home.places[int(sensor)], self.rhythm)
            lulls.append(Lull(start, end, known_at, self.names[int(sensor)], out > 0, confined > 0, wait))
            if not confined and end < math.inf:
                self.stretches.append(stretch_of(lulls[-1], end, context.marks))
                if end - start >= EMPTY_AFTER and announcing(start, end, context.marks):
                    self.came_home_at = [*self.came_home_at[-9:], end]
        self.signs = np.concatenate((self.signs, signs))
        if lulls:
            self.lull = lulls[-2]
        return signs, lulls

    def close_day(self, home: Home, context: Context) -> tuple[Day, Floats]:
        """The day, and how the latest days compare with the baseline."""
        now, bounds = self.closes_at, Bounds.of(self.open_day, context.zone)
        mended = self.health.check(self.signs, self.tracks, home.traits, self.names, now)
        day, summary, guests_at_night = self._describe(bounds, now, home, context)
        day.spans.extend(mended)
        ordinary = day.status is Status.ORDINARY
        night_counts = summary.night_is_known and day.status is not Status.IGNORED and not guests_at_night
        counts = np.where(AT_NIGHT, night_counts, ordinary)
        if summary.mostly_out:
            counts &= ~INDOORS_BY_DAY
        self.history.add(day.number, np.where(counts, day.values, np.nan))
        self._follow_sensors(mended, now, home, context)
        self.patience.learn(now, day.coverage * (day.status is not Status.AWAY))
        if ordinary:
            self.ordinary_days += 1
        if ordinary or day.status is Status.VISITORS:
            self.company.learn(summary.crowded, summary.active, not ordinary)
        if summary.sleep and night_counts:
            deep_night = self.rhythm.deep_night
            self.rhythm.learn_night(*summary.sleep)
            if self.rhythm.deep_night != deep_night:
                self.history.restart(IN_DEEP_NIGHT, day.number + 1)
        self.signs = self.signs[self.signs[:, TIME].searchsorted(bounds.end) :]
        self.stretches = [stretch for stretch in self.stretches if stretch[1] >= bounds.end]
        self.open_day += 1
        self.closes_at = time_at(self.open_day, DAY_CLOSES, context.zone)
        comparison = self.history.compare()
        if faulty := [name for name in self.health.faults if name not in self.retired]:
            day.values[self.leans_on(faulty, home)] = np.nan
        if suspects := faulty + self.health.doubtful:  # no verdict on behaviour while a sensor may be to blame
            comparison[self.leans_on(suspects, home)] = np.nan
        return day._replace(baseline=comparison[:, 0, USUAL : SPREAD + 1].copy()), comparison

    def open_days(self, now: float, home: Home, context: Context) -> list[Day]:
        """The days that have begun and not closed, as far as they go. Nothing is learnt from them."""
        numbers = range(self.open_day, day_of(now, context.zone) + 1)
        days = [self._describe(Bounds.of(number, context.zone), now, home, context)[0] for number in numbers]
        going_on = spans_of(self._going_on(now, context)) + [f._replace(end=now) for f in self.health.faults.values()]
        days[-1].spans.extend(going_on)
        return days

    def has_working_door(self, home: Home) -> bool:
        doors = np.flatnonzero((home.traits[:, SENSES] == DOOR) & (self.health.table[:, JOINED_AT] > 0))
        return any(self.names[door] not in self.health.faults for door in doors)

    def leans_on(self, names: list[str], home: Home) -> Flags:
        """The measures to which these sensors matter."""
        shares = self.health.shares()
        shares[[self.names.index(name) for name in self.retired if name not in names]] = 0
        theirs = [self.names.index(name) for name in sorted(names)]
        in_bedroom = BEDROOM in home.traits[theirs, PLACE]
        matters = np.where(WHOLE_HOME_AT_NIGHT & (not in_bedroom), MATTERS_AT_NIGHT, MATTERS)
        return np.asarray(home.leans[:, theirs] @ shares[theirs] > matters * (home.leans @ shares))

    def _going_on(self, now: float, context: Context) -> list[Stretch]:
        if self.lull is None or now - self.lull.start < (SHORTEST_OUTING if self.lull.out else SHORTEST_LULL):
            return []
        return [stretch_of(self.lull, now, context.marks)]

    def _describe(self, bounds: Bounds, now: float, home: Home, context: Context) -> tuple[Day, Summary, bool]:
        marks = [mark for mark in context.marks if mark.start < bounds.end and mark.end > bounds.start]
        stretches = [(0.0, self.began_at, UNCOVERED), *self.stretches, *self._going_on(now, context)]
        stretches += [(mark.start, mark.end, UNCOVERED) for mark in marks if mark.kind is MarkKind.LINK_DOWN]
        grid = fill_grid(self.signs, np.array(stretches), home.traits, bounds.start, now if self.lull else bounds.start)
        summary = summarise(grid, bounds, self.rhythm)
        spans = spans_of(stretch for stretch in self.stretches if bounds.start <= stretch[1] < bounds.end)
        if summary.sleep:
            spans.append(Span(SpanKind.SLEEP, *map(bounds.time_of, summary.sleep)))  # type: ignore[arg-type]
        marked = {mark.kind for mark in marks if min(mark.end, bounds.end) - max(mark.start, bounds.start) > DAY / 6}
        status, guests_at_night = summary.status, MarkKind.VISITORS in marked
        if MarkKind.IGNORE in marked:
            status = Status.IGNORED
        elif status is Status.ORDINARY and guests_at_night:
            status = Status.VISITORS
        elif status is Status.ORDINARY and (visit := self.company.find(grid, summary.crowded, bounds.slots)):
            status, (first, last, guests_at_night) = Status.VISITORS, visit
            spans.append(Span(SpanKind.VISITORS, bounds.time_of(first), bounds.time_of(last)))
        heard = self.tracks[:, FIRED_AT] > 0
        values = summary.values
        working = heard & [name not in self.health.faults for name in self.names] if self.health.faults else heard
        values[home.feeds @ working == 0] = np.nan
        if not summary.night_is_known:
            values[AT_NIGHT] = np.nan
        if summary.coverage == 0:
            values[:] = np.nan
        has_motion = MOTION in home.traits[heard, SENSES] and (summary.coverage > 0 or summary.movements > 0)
        movements = summary.movements if has_motion else math.nan
        return Day(bounds.day, status, summary.coverage, movements, values, spans), summary, guests_at_night

    def _follow_sensors(self, mended: list[Span], now: float, home: Home, context: Context) -> None:
        """Keeps a sensor's failing, return or arrival from passing for a change of habit."""
        for name, fault in sorted(self.health.faults.items()):
            if name not in self.retired and now - fault.start > RETIRED_AFTER:
                self.history.restart(self.leans_on([name], home), day_of(fault.start, context.zone) + 1)
                self.retired.append(name)
        for fault in mended:
            assert fault.sensor is not None
            measures = self.leans_on([fault.sensor], home)
            if fault.sensor in self.retired:
                self.history.restart(measures, self.open_day + 2)
                self.retired.remove(fault.sensor)
            self.history.forget(measures, day_of(fault.start, context.zone), self.open_day)
        joined_at = self.health.table[:, JOINED_AT]
        if joined_at.max(initial=0) > max(now - 2 * DAY, self.began_at + DAY):
            busy = (joined_at > now - 2 * DAY) & (self.health.table[:, TODAY] >= 6)
            self.history.restart(self.leans_on([self.names[n] for n in np.flatnonzero(busy)], home), self.open_day + 1)
