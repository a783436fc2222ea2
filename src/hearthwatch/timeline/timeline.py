"""A person's timeline: takes readings as they come, and closes each day at noon on the next."""

import math
from dataclasses import dataclass, field

import numpy as np

from hearthwatch.methods.shift_scan import SPREAD, USUAL
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY_CLOSES, day_of, hour_of, time_at
from hearthwatch.model.context import Context
from hearthwatch.model.readings import Readings
from hearthwatch.model.timeline import Day, Lull, Status
from hearthwatch.timeline.backups import Backups
from hearthwatch.timeline.body import Body
from hearthwatch.timeline.care import care_hours, is_during
from hearthwatch.timeline.columns import DOOR, MOTION, ROLE, SENSES, STRAY, TIME
from hearthwatch.timeline.contacts import CONTACT_KINDS, Contacts
from hearthwatch.timeline.days import Bounds, Summary, bounds_of, is_rescheduled, summarise
from hearthwatch.timeline.gains import tally
from hearthwatch.timeline.grid import AT_HOME, RESTING, SLOT, UNCOVERED, Grid, fill_grid
from hearthwatch.timeline.health import Health
from hearthwatch.timeline.hearing import JOINED_AT
from hearthwatch.timeline.history import History
from hearthwatch.timeline.home import Home, home_of
from hearthwatch.timeline.hourly import Hours
from hearthwatch.timeline.lulls import EMPTY_AFTER, SHORTEST_LULL, SHORTEST_OUTING, WHEREABOUTS_COLUMNS, find_lulls
from hearthwatch.timeline.measures import IN_DEEP_NIGHT, OF_THE_HOME, ROWS
from hearthwatch.timeline.patience import SHORTEST_WAITS, Patience
from hearthwatch.timeline.reliance import Reliance
from hearthwatch.timeline.rhythm import Rhythm
from hearthwatch.timeline.roaming import Roaming
from hearthwatch.timeline.signs import FIRED_AT, TRACK_COLUMNS, find_signs
from hearthwatch.timeline.stretches import Stretch, announcing, spans_of, stretch_of, was_on_a_mat
from hearthwatch.timeline.visitors import Company

_INDOORS = ROWS["movements_an_hour"]  # a day that teaches this was an ordinary one at home
_PACE, _CENTRE = ROWS["pace"], ROWS["activity_centre"]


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
    reliance: Reliance = field(default_factory=Reliance)
    came_home_at: list[float] = field(default_factory=list)  # lately, while marked away
    company: Company = field(default_factory=Company)
    contacts: Contacts = field(default_factory=Contacts)
    backups: Backups = field(default_factory=Backups)
    body: Body = field(default_factory=Body)
    roaming: Roaming = field(default_factory=Roaming)
    hours: Hours = field(default_factory=Hours)
    ordinary_days: int = 0

    def __post_init__(self) -> None:
        if len(self.where) < WHEREABOUTS_COLUMNS:  # saved by an earlier version
            self.where = np.pad(self.where, (0, WHEREABOUTS_COLUMNS - len(self.where)))

    @classmethod
    def begin(cls, time: float, context: Context) -> "Timeline":
        day = day_of(time, context.zone)
        return cls(time, day, time_at(day, DAY_CLOSES, context.zone))

    def enrol(self, readings: Readings, context: Context) -> tuple[Readings, Home]:
        """The same readings with their sensors numbered as this timeline numbers them."""
        if new := [name for name in readings.names if name not in self.names]:
            self.names += new
            self.tracks = np.vstack([self.tracks, np.zeros((len(new), TRACK_COLUMNS))])
            self.health.enrol(len(new))
        numbers = np.array([self.names.index(name) for name in readings.names], np.int64)
        renumbered = Readings(readings.time, numbers[readings.sensor], readings.value, tuple(self.names))
        return renumbered, self.home(context)

    def home(self, context: Context) -> Home:
        return home_of(tuple(context.sensors[name] for name in self.names))

    def take(self, readings: Readings, home: Home, context: Context, horizon: float) -> tuple[Floats, list[Lull]]:
        """The new signs of life, and the lulls that they ended followed by those that go on.

        A lull that is still too short to matter at `horizon` is not worth working out a wait for.
        """
        signs = find_signs(readings.time, readings.sensor, readings.value, home.traits, self.tracks)
        self.contacts.take(readings, home.of_kinds(CONTACT_KINDS))
        self.backups.take(readings, home)
        self.body.take(readings, home, context)
        self.hours.take(readings, home)
        lulls = []
        for row in find_lulls(signs, home.traits, self.where).tolist():
            start, end, known_at, sensor, out, rooms = row[:6]
            wait = math.inf
            if not out and (end if end < horizon else horizon) - start >= SHORTEST_WAITS[int(rooms)]:
                hour, place = hour_of(start, context.zone), home.places[int(sensor)]
                wait = self.patience.wait(row, hour, place, self.rhythm, _is_ordinary(start, end, context))
            elif rooms and end == math.inf:
                continue
            lulls.append(Lull(start, end, known_at, self.names[int(sensor)], out > 0, int(rooms), wait))
            if not rooms and end < math.inf:
                stretch = stretch_of(lulls[-1], end, context.marks)
                is_rest = stretch[2] == UNCOVERED and was_on_a_mat(signs, home.traits, int(sensor), start, end)
                self.stretches.append((start, end, RESTING) if is_rest else stretch)
                if end - start >= EMPTY_AFTER and announcing(start, end, context.marks):
                    self.came_home_at = [*self.came_home_at[-9:], end]
        self.signs = np.concatenate((self.signs, signs))
        if lulls:
            self.lull = lulls[-1]
        return signs, lulls

    def close_day(self, home: Home, context: Context) -> tuple[Day, Floats]:
        """The day, and how the latest days compare with the baseline."""
        now, bounds, health = self.closes_at, bounds_of(self.open_day, context.zone), self.health
        removed = [name for name in context.removed if context.is_removed(name, now)]
        mended = health.check(self.signs, self.tracks, home.traits, self.names, now, self.began_at, removed)
        summary = self._summarise(bounds, now, home, context)
        is_hourly = self.hours.gives(bounds, self.signs, home)
        if summary.tally is not None:
            mended += health.weigh(summary.tally, home.sensed if is_hourly else home.traits, self.names, is_hourly)
            summary.values[_PACE] = health.pace(summary.tally, home.traits, self.names)
        if summary.grid is not None:
            summary.values[_CENTRE] = self.history.timing.take(summary.grid)
        summary.spans.extend(mended)
        self.history.add(bounds.day, summary.values, summary.teaches)
        if is_hourly != self.hours.in_use or is_rescheduled(context, bounds):
            self.history.restart(OF_THE_HOME, bounds.day)
        self.hours.in_use = is_hourly
        self.reliance.follow(mended, health, self.history, home, context.zone, removed)
        self._learn(summary, now)
        comparison = self.history.compare(summary.at_least)
        # No verdict on behaviour while a sensor may be to blame.
        if suspects := self.reliance.faulty(health) + health.doubtful + health.wavering:
            comparison[self.reliance.measures_on(suspects, health, home)] = np.nan
        extras = self.roaming.close_day(bounds, context) | self.body.close_day(bounds, context)
        day = self._day(bounds, summary, home, comparison[:, 0, USUAL : SPREAD + 1].copy(), extras)
        self.signs = self.signs[self.signs[:, TIME].searchsorted(bounds.end) :]
        self.stretches = [stretch for stretch in self.stretches if stretch[1] >= bounds.end]
        self.contacts.forget(bounds.end)
        self.backups.forget(bounds.end)
        self.hours.forget(bounds.end)
        self.open_day += 1
        self.closes_at = time_at(self.open_day, DAY_CLOSES, context.zone)
        return day, comparison

    def open_days(self, now: float, home: Home, context: Context) -> list[Day]:
        """The days that have begun and not closed, as far as they go. Nothing is learnt from them."""
        last = max(day_of(now, context.zone), self.body.latest_day)
        begun = [bounds_of(number, context.zone) for number in range(self.open_day, last + 1)]
        days = []
        for bounds in begun:
            extras = self.roaming.measures(bounds) | self.body.measures(bounds)
            days.append(self._day(bounds, self._summarise(bounds, now, home, context), home, None, extras))
        days[-1].spans.extend(spans_of(self._going_on(now, context)))
        days[-1].spans.extend(fault._replace(end=now) for fault in self.health.faults.values())
        return days

    def has_working_door(self, home: Home) -> bool:
        doors = np.flatnonzero((home.traits[:, SENSES] == DOOR) & (self.health.table[:, JOINED_AT] > 0))
        return any(self.names[door] not in self.health.faults for door in doors)

    def _going_on(self, now: float, context: Context) -> list[Stretch]:
        if self.lull is None or now - self.lull.start < (SHORTEST_OUTING if self.lull.out else SHORTEST_LULL):
            return []
        return [stretch_of(self.lull, now, context.marks)]

    def _summarise(self, bounds: Bounds, now: float, home: Home, context: Context) -> Summary:
        marks = [mark for mark in context.marks if mark.start < now and mark.end > bounds.start]
        if self.hours.gives(bounds, self.signs, home):
            summary = self.hours.summarise(bounds, now, home, context, marks)
            summary.values[home.unfed(self.hours.working(home, self.health.faults))] = np.nan
            return self.backups.add_to(summary, bounds)
        lulls, by_phone_only = self.roaming.agree(self.stretches, bounds)
        stretches = [(0.0, self.began_at, UNCOVERED), *lulls, *self._going_on(now, context)]
        stretches += [(*gap, UNCOVERED) for gap in context.unwatched if gap.start < now and gap.end > bounds.start]
        grid, signs = self._grid(np.array(stretches), bounds, now if self.lull else bounds.start, home, context)
        by_phone = self.contacts.count(bounds.start, bounds.end, context)
        summary = summarise(grid, bounds, self.rhythm, self.company, marks, by_phone)
        summary.spans.extend(spans_of([one for one in lulls if bounds.start <= one[1] < bounds.end] + by_phone_only))
        heard = zip(self.names, self.tracks[:, FIRED_AT].tolist(), strict=True)
        working = tuple(fired_at > 0 and name not in self.health.faults for name, fired_at in heard)
        summary.values[home.unfed(working)] = np.nan
        summary = self.backups.add_to(summary, bounds)
        if summary.teaches[_INDOORS]:
            return summary._replace(tally=tally(signs, len(self.names), bounds.start, bounds.end), grid=grid)
        return summary

    def _grid(
        self, stretches: Floats, bounds: Bounds, until: float, home: Home, context: Context
    ) -> tuple[Grid, Floats]:
        """A carer's movements are counted as observed, and in no measure."""
        signs, visits = self.signs, care_hours(context, bounds.start, until)
        if visits:
            signs = signs.copy()
            signs[is_during(signs[:, TIME], visits), ROLE] = STRAY
        grid = fill_grid(signs, stretches, home.traits, bounds.start, until)
        for first, last in visits:
            grid[AT_HOME, max(0, round((first - bounds.start) / SLOT)) : round((last - bounds.start) / SLOT)] = 0
        return grid, signs

    def _day(
        self, bounds: Bounds, summary: Summary, home: Home, baseline: Floats | None, extras: dict[str, float]
    ) -> Day:
        if faulty := self.reliance.faulty(self.health):
            summary.values[self.reliance.measures_on(faulty, self.health, home)] = np.nan
        is_known = summary.movements or (summary.coverage and self.tracks[home.traits[:, SENSES] == MOTION].any())
        movements = summary.movements if is_known or self.hours.in_use else math.nan
        is_first_or_last = baseline is None or bounds.start <= self.began_at
        unheard = summary.status is Status.OUTAGE and (
            (self.lull is None and not self.hours.in_use) or (is_first_or_last and summary.movements > 0)
        )
        return Day(
            bounds.day,
            Status.PARTIAL if unheard else summary.status,
            summary.coverage,
            movements,
            summary.values,
            summary.spans,
            baseline,
            extras | self.backups.measures(bounds),
            summary.teaches,
            None if summary.tally is None else self.health.heard(summary.tally, self.names),
        )

    def _learn(self, summary: Summary, now: float) -> None:
        ordinary = summary.status is Status.ORDINARY
        self.ordinary_days += ordinary
        self.patience.learn(now, summary.coverage, self.signs, len(self.names))
        if ordinary or summary.status is Status.VISITORS:
            self.company.learn(summary.crowded, summary.active, not ordinary)
        if summary.sleep:
            deep_night = self.rhythm.deep_night
            self.rhythm.learn_night(*summary.sleep)
            if self.rhythm.deep_night != deep_night:
                self.history.restart(IN_DEEP_NIGHT, self.open_day + 1)


def _is_ordinary(start: float, end: float, context: Context) -> bool:
    """Whether a lull shows what is usual: it was watched throughout, and no carer found it cause for alarm."""
    if context.feedback and any(said.useful and said.since == start for said in context.feedback):
        return False
    return not (context.unwatched and any(gap.start < end and start < gap.end for gap in context.unwatched))
