"""Weekly summaries of the few measures that are watched over months, and of how much each sensor is heard."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.alert import Topic
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clock import DAY
from hearthwatch.model.timeline import FAULTS, Day, Span, SpanKind, Status
from hearthwatch.timeline.measures import BY_NAME, ROWS, SPREADS
from hearthwatch.timeline.roaming import WELL_TRACKED

WEEKS_KEPT = 120
MOST_FAULTS = 40
NEVER = math.inf
SENSOR_FLOOR, SENSOR_SPREAD = 5.0, 0.28
CLIP = 2.5  # a day counts as at most this many spreads from its week's median


class Watched(NamedTuple):
    """Sizes are on the measure's scale: that of log(value + floor), or its own without a floor."""

    name: str
    topic: Topic
    floor: float | None
    spread: float  # from day to day
    season: float  # how far the seasons may move it
    least: float  # the smallest change worth telling
    down: float  # the z-score that a fall needs
    up: float
    days: int = 4  # that a week needs
    plain: float = 0.0  # the least that the latest weeks must show by themselves, without the fit


def _at_home(name: str, season: float, least: float, down: float = NEVER, up: float = NEVER) -> Watched:
    measure = BY_NAME[name]
    return Watched(name, measure.topic, measure.floor, float(SPREADS[ROWS[name]]), season, least, down, up)


# The amount of movement has most of the budget of false alarms. All the others share the rest.
OTHER = 4.0
MOVEMENTS = Watched("movements", Topic.ACTIVITY, 0.0, 0.17, 0.08, 0.115, 2.95, OTHER)
# These go by the clock. The learnt night can wander for months by itself, and takes with it whatever it bounds, so the
# length of sleep needs a large change.
AT_HOME = (
    _at_home("kitchen_minutes", 0.08, 0.16, down=OTHER),
    _at_home("minutes_out", 0.15, 0.15, down=OTHER),
    _at_home("door_uses", 0.15, 0.2, down=OTHER),
    Watched("night_movements", Topic.NIGHT, 5.0, 0.42, 0.12, 0.28, NEVER, OTHER),
    _at_home("night_bathroom_visits", 0.03, 0.06, up=OTHER),
    _at_home("sleep_minutes", 25, 180, OTHER, OTHER),
    _at_home("midday", 0.4, 0.75, OTHER, OTHER),
    _at_home("contacts", 0.15, 0.25, down=OTHER),
    _at_home("kitchen_counts", 0.08, 0.2, down=OTHER),
    _at_home("door_hours", 0.15, 0.2, down=OTHER),
    _at_home("night_counts", 0.2, 0.4, up=OTHER),
    _at_home("night_bathroom_hours", 0.05, 0.12, up=OTHER),
)
ELSEWHERE = (
    Watched("steps", Topic.VITALS, 100.0, 0.4, 0.15, 0.18, 3.5, NEVER, 3),
    Watched("weight", Topic.VITALS, 0.0, 0.015, 0.008, 0.05, OTHER, OTHER, 1, plain=0.05),
    Watched("max_from_home_m", Topic.OUTINGS, 200.0, 1.0, 0.25, 0.4, OTHER, NEVER, 3),
)
WATCHED = (MOVEMENTS, *AT_HOME, *ELSEWHERE)
_COLUMNS = {watched.name: column for column, watched in enumerate(WATCHED)}
_ROWS = np.array([ROWS[watched.name] for watched in AT_HOME])
_FIRST_ELSEWHERE, _FIRST_SENSOR = 1 + len(AT_HOME), len(WATCHED)
_RULES = np.array(
    [(math.nan if one.floor is None else one.floor, one.spread, one.days) for one in WATCHED]
    + [(SENSOR_FLOOR, SENSOR_SPREAD, 4)]
)


def week_of(day: int) -> int:
    """Weeks begin on Monday."""
    return (day + 3) // 7


def monday_of(week: int) -> int:
    return 7 * week - 3


@compiled
def _note(pending: Floats, values: Floats, teaches: Flags, rows: Ints) -> None:
    for n in range(len(rows)):
        if teaches[rows[n]]:
            pending[n + 1] = values[rows[n]]


@compiled
def _means(pending: Floats, rules: Floats) -> Floats:
    """Each column's mean, with far days pulled in. Empties `pending`."""
    means, known = np.full(pending.shape[1], np.nan), np.empty(len(pending))
    for column in range(len(means)):
        (floor, spread, needed), count = rules[min(column, len(rules) - 1)], 0
        for day in range(len(pending)):
            value, pending[day, column], place = pending[day, column], np.nan, count
            if not np.isnan(value):
                while place and known[place - 1] > value:
                    known[place], place = known[place - 1], place - 1
                known[place], count = value, count + 1
        if count >= needed:
            middle, reach = (known[count // 2] + known[(count - 1) // 2]) / 2, CLIP * spread
            low, high = middle - reach, middle + reach
            if not np.isnan(floor):
                low, high = (middle + floor) / np.exp(reach) - floor, (middle + floor) * np.exp(reach) - floor
            total = 0.0
            for day in range(count):
                total += min(max(known[day], low), high)
            means[column] = total / count
    return means


@dataclass(slots=True)
class Weeks:
    """A column of `pending` is one of `WATCHED` or, after those, a sensor. Only those ever known get a row."""

    kept: int = WEEKS_KEPT
    last: int = 0  # the latest whole week
    count: int = 0  # how many there are, from the first in which anything was known
    pending: Floats = field(default_factory=lambda: np.full((7, _FIRST_SENSOR), np.nan))
    columns: list[int] = field(default_factory=list)  # that of each row
    table: Floats = field(default_factory=lambda: np.zeros((0, 0)))  # in the measures' own units
    faults: list[Span] = field(default_factory=list)  # and each sensor's late arrival, as a replacement

    def add(self, day: Day, names: Iterable[str]) -> bool:
        """Takes in each closed day in turn, and says whether it ended a week. `names` are the sensors'."""
        weekday = (day.number + 3) % 7
        if day.heard is not None:
            if (more := _FIRST_SENSOR + len(day.heard) - self.pending.shape[1]) > 0:
                self.pending = np.hstack([self.pending, np.full((7, more), np.nan)])
            self.pending[weekday, _FIRST_SENSOR : _FIRST_SENSOR + len(day.heard)] = day.heard
        if day.teaches is not None:
            _note(self.pending[weekday], day.values, day.teaches, _ROWS)
        if day.extras and day.status not in (Status.IGNORED, Status.AWAY):
            is_tracked = day.extras.get("hours_tracked", 0) >= WELL_TRACKED
            for column, one in enumerate(ELSEWHERE, _FIRST_ELSEWHERE):
                if is_tracked or one.topic is not Topic.OUTINGS:
                    self.pending[weekday, column] = day.extras.get(one.name, math.nan)
        for span in day.spans:
            if span.sensor:
                self.note_fault(span)
        if weekday == 6:
            self._close(week_of(day.number), list(names))
        return weekday == 6

    def note_fault(self, fault: Span) -> None:
        """One that goes on may be noted again when it ends."""
        if fault.what in FAULTS:
            others = (one for one in self.faults if (one.sensor, one.start) != (fault.sensor, fault.start))
            self.faults = sorted([*others, fault], key=lambda one: (one.end, one.start, one.sensor))[-MOST_FAULTS:]

    def of_measure(self, watched: Watched) -> Floats | None:
        column = _COLUMNS[watched.name]
        return self.table[self.columns.index(column), -self.count :] if column in self.columns else None

    def of_sensors(self) -> tuple[list[int], Floats]:
        """Their numbers, and a row for each."""
        numbers = [column - _FIRST_SENSOR for column in self.columns if column >= _FIRST_SENSOR]  # they come last
        return numbers, self.table[len(self.columns) - len(numbers) :, -self.count :]

    def place(self, time: float) -> int:
        """The position, among the weeks that there are, of the one that holds this time."""
        return week_of(int(min(time / DAY, monday_of(self.last + 2)))) - self.last + self.count - 1

    def _close(self, week: int, names: list[str]) -> None:
        means = _means(self.pending, _RULES)
        if new := [n for n, mean in enumerate(means.tolist()) if mean == mean and n not in self.columns]:
            self.table = np.vstack([self.table.reshape(-1, self.kept), np.full((len(new), self.kept), np.nan)])
            # In order of name, so that no sum depends on the order in which sensors were first heard.
            columns = self.columns + new
            keys = [(names[n - _FIRST_SENSOR] if n >= _FIRST_SENSOR else "", n) for n in columns]
            order = sorted(range(len(columns)), key=keys.__getitem__)
            had_sensors = max(self.columns, default=0) >= _FIRST_SENSOR
            self.columns, self.table = [columns[row] for row in order], self.table[order]
            for column in new if had_sensors else ():
                if column >= _FIRST_SENSOR:
                    at = monday_of(week) * DAY
                    self.note_fault(Span(SpanKind.REPLACED, at, at, names[column - _FIRST_SENSOR]))
        if self.columns:
            self.table = np.concatenate((self.table[:, 1:], means.take(self.columns)[:, None]), axis=1)
            self.last, self.count = week, min(self.count + 1, self.kept)
