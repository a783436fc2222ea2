"""Vital signs, steps and sleep, from cuffs, scales and wearables."""

import math
from dataclasses import dataclass, field
from statistics import median
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.model.context import Context, MarkKind
from hearthwatch.model.readings import Readings
from hearthwatch.model.sensor import Kind
from hearthwatch.model.timeline import Column
from hearthwatch.model.vitals import TOTALS, VITAL_KINDS, VITALS, moment_of
from hearthwatch.model.words.spells import SLEEP_BY_SPELL, STEPS_BY_SLOT, WORN_PULSE
from hearthwatch.timeline.days import Bounds
from hearthwatch.timeline.gauges import Gauge, place_of, vital_rows
from hearthwatch.timeline.home import Home
from hearthwatch.timeline.periods import Spans, covers, extend
from hearthwatch.timeline.spells import Sleeps, SlotSteps, days_and_hours
from hearthwatch.timeline.tallies import FEW, Measurements, Nights, Steps

_PHRASES = {Kind.STEPS: "{} steps a day", Kind.SLEEP: "Asleep for {} a night"}
_UNITS = {Kind.STEPS: "count", Kind.SLEEP: "minutes", Kind.OXYGEN: "percent"}
COLUMNS = {
    vital.column: Column(
        vital.label,
        _PHRASES.get(kind, f"{vital.label} {{}}"),
        _UNITS.get(kind, vital.unit),
        is_whole=kind in TOTALS,
        at_night=kind is Kind.SLEEP,
    )
    for kind, vital in VITALS.items()
}

DAYS_KEPT, USUAL_DAYS, LEAST_DAYS = 84, 28, 5
VALUES_KEPT, MOST_DAYS = 30, 252  # for someone who measures seldom, the days go back as far as this many values
WORN_HOURS = 10  # with a pulse, for a day's steps to count
CARRIED_ABOUT = 0.05  # of the usual steps: a watch that is only moved from table to charger
WALKING, RECOVERY = 30.0, 20 * MINUTE  # steps a minute, and how long they explain a fast pulse
COUNTS_OFTEN, STILL_COUNTING = 15 * MINUTE, 36 * HOUR  # most counters say nothing while there are no steps
WALKED = 2 * WALKING  # steps in a slot
POOR_SLEEP, SHORT_NIGHT = 0.75, 300.0  # a share of the usual; minutes, until that is known
# How far above the usual is raised, what is taken as usual until that is known, and how long a reading holds.
_RAISED = {Kind.PULSE: (25.0, 75.0, 30 * MINUTE), Kind.RESTING_PULSE: (7.0, 85.0, DAY)}


@dataclass(slots=True)
class Body:
    latest_day: int = 0  # with a reading
    gauges: dict[str, Gauge] = field(default_factory=dict)
    measured: dict[int, dict[Kind, Measurements]] = field(default_factory=dict)  # by open day
    steps: dict[str, Steps] = field(default_factory=dict)
    nights: dict[str, Nights] = field(default_factory=dict)
    worn: dict[int, int] = field(default_factory=dict)  # by open day, a bit for each hour in which a pulse streamed
    history: dict[Kind, Floats] = field(default_factory=dict)  # up to the last closed day; NaN where unknown
    usual: dict[Kind, float] = field(default_factory=dict)
    unsettled: Spans = field(default_factory=list)
    exerted: Spans = field(default_factory=list)
    counted: Spans = field(default_factory=list)  # when a walk would have shown in the steps as it went on
    slot_steps: SlotSteps = field(default_factory=SlotSteps)
    sleeps: Sleeps = field(default_factory=Sleeps)

    def take(self, readings: Readings, home: Home, context: Context) -> None:
        if not home.of_kinds(VITAL_KINDS) or not len(readings):
            return
        # An export's streams are long, so they are taken as columns. Steps come first, since they explain a pulse.
        is_left, raised = np.ones(len(readings), np.bool_), []
        for number in home.of_kinds((Kind.STEPS, Kind.PULSE)):
            name, kind = home.sensors[number].name, home.sensors[number].kind
            if name.endswith(STEPS_BY_SLOT if kind is Kind.STEPS else WORN_PULSE):
                least, most = VITALS[kind].possible
                is_own = readings.sensor == number
                rows = np.flatnonzero(is_own & (readings.value >= least) & (readings.value <= most))
                if len(rows) and kind is Kind.STEPS:
                    self._take_slots(name, readings.time[rows], readings.value[rows], context.zone)
                    is_left &= ~is_own
                elif len(rows) > FEW:
                    is_left[taken := self._take_stream(name, readings, rows, context.zone)] = False
                    high = taken[readings.value[taken] >= self._raised_from(kind)]
                    raised += readings.time[high].tolist()
        for time, sensor, value in vital_rows(readings[is_left], home):
            self._take_one(sensor.kind, sensor.name, time, value, context.zone)
        for time in raised:
            self._note_raised(Kind.PULSE, time)

    def _take_slots(self, name: str, times: Floats, counts: Floats, zone: ZoneInfo) -> None:
        self.gauges.setdefault(name, Gauge())
        days, hours = days_and_hours(times, zone)
        self.latest_day = max(self.latest_day, int(days[-1]))
        extend(self.counted, float(times[0]), float(times[-1]) + STILL_COUNTING)
        for day, hour, time, count in zip(days.tolist(), hours.tolist(), times.tolist(), counts.tolist(), strict=True):
            self.slot_steps.add(name, day, hour, time, count)
            if count >= WALKED:
                extend(self.exerted, time, time + RECOVERY)

    def _take_stream(self, name: str, readings: Readings, rows: Ints, zone: ZoneInfo) -> Ints:
        """Gives the rows that it took: those of the days that have enough to be averaged."""
        self.gauges.setdefault(name, Gauge.of(name))
        (days, hours), is_taken = days_and_hours(readings.time[rows], zone), np.zeros(len(rows), np.bool_)
        for day in range(days[0], days[-1] + 1):
            if (is_of_day := days == day).sum() > FEW:
                is_taken |= is_of_day
                pulses = self.measured.setdefault(day, {}).setdefault(Kind.PULSE, Measurements())
                pulses.add_many(readings.value[rows[is_of_day]].tolist())
                self.worn[day] = self.worn.get(day, 0) | int(np.bitwise_or.reduce(1 << hours[is_of_day]))
                self.latest_day = max(self.latest_day, day)
        return rows[is_taken]

    def _take_one(self, kind: Kind, name: str, time: float, value: float, zone: ZoneInfo) -> None:
        gauge = self.gauges.get(name) or self.gauges.setdefault(name, Gauge.of(name))
        is_timed = name.endswith((SLEEP_BY_SPELL, WORN_PULSE))  # and so never a whole date's value
        is_alone = not is_timed and not 0 < moment_of(time - gauge.last_at) < 20 * HOUR
        if not gauge.judge(kind, time, value):
            return
        day, date, hour = place_of(kind, time + is_timed / 1000, is_alone, zone)
        self.latest_day = max(self.latest_day, day)
        if kind is Kind.STEPS:
            steps = self.steps.get(name) or self.steps.setdefault(name, Steps())
            if 0 < time - steps.last_at <= COUNTS_OFTEN:
                extend(self.counted, time, time + STILL_COUNTING)
            if steps.add(day, date, time, value) >= WALKING:
                extend(self.exerted, time, time + RECOVERY)
        elif kind is Kind.SLEEP:
            self._sleep(self.sleeps if is_timed else self.nights.setdefault(name, Nights()), day, time, value)
        else:
            kinds = self.measured.setdefault(day, {})
            (kinds.get(kind) or kinds.setdefault(kind, Measurements())).add(time, value, VITALS[kind].limits)
            if kind is Kind.PULSE and gauge.is_stream:
                self.worn[day] = self.worn.get(day, 0) | 1 << hour
            if kind in _RAISED and value >= self._raised_from(kind):
                self._note_raised(kind, time)

    def _raised_from(self, kind: Kind) -> float:
        margin, typical, _ = _RAISED[kind]
        return self.usual.get(kind, typical) + margin

    def _note_raised(self, kind: Kind, time: float) -> None:
        if not self.is_exerted(time):
            extend(self.unsettled, time, time + _RAISED[kind][2])

    def _sleep(self, nights: Nights | Sleeps, day: int, time: float, minutes: float) -> None:
        nights.add(day, time, minutes)
        enough = POOR_SLEEP * self.usual[Kind.SLEEP] if Kind.SLEEP in self.usual else SHORT_NIGHT
        if nights.total(day) < enough:
            extend(self.unsettled, time, time + 20 * HOUR)

    def measures(self, bounds: Bounds) -> dict[str, float]:
        return {VITALS[kind].column: value for kind, value in self._values(bounds.day).items()} if self.gauges else {}

    def _values(self, day: int) -> dict[Kind, float]:
        values = {kind: taken.level for kind, taken in self.measured.get(day, {}).items()}
        # A phone and a watch count the same steps, so the one that saw most is taken.
        if asleep := max([self.sleeps.total(day), *(one.total(day) for one in self.nights.values())]):
            values[Kind.SLEEP] = asleep
        counts = [one.total(day) for one in self.steps.values() if day in one.days]
        counts += [self.slot_steps.total(day)] if day in self.slot_steps.days else []
        counts = [count for count in counts if VITALS[Kind.STEPS].possible.holds(count)]
        if counts and self._was_worn(day, max(counts), Kind.RESTING_PULSE in values):
            values[Kind.STEPS] = max(counts)
        return values

    def _was_worn(self, day: int, steps: float, has_resting_pulse: bool) -> bool:
        """A pulse shows that few steps were real. Without one, they are a watch left on the table."""
        hours = self.worn.get(day, 0).bit_count()
        usual = self.usual.get(Kind.STEPS, 0.0)
        if 0 < hours < WORN_HOURS:
            return steps > 0 and steps >= usual / 2
        return hours > 0 or has_resting_pulse or steps > CARRIED_ABOUT * usual

    def close_day(self, bounds: Bounds, context: Context) -> dict[str, float]:
        if not self.gauges:
            return {}
        values, measures = self._values(bounds.day), self.measures(bounds)
        marked = {mark.kind for mark in context.marks if mark.start < bounds.end and mark.end > bounds.start}
        for kind in VITAL_KINDS:
            if kind in values or kind in self.history:
                is_aside = MarkKind.IGNORE in marked or (kind in TOTALS and MarkKind.AWAY in marked)
                is_aside |= kind is Kind.STEPS and self.slot_steps.is_cut_short(bounds.day)
                self._remember(kind, math.nan if is_aside else values.get(kind, math.nan))
        counters: list[Steps | Nights | SlotSteps | Sleeps] = [self.slot_steps, self.sleeps]
        counters += [*self.steps.values(), *self.nights.values()]
        by_day: list[dict[int, Any]] = [self.measured, self.worn, *(one.days for one in counters)]
        for days in by_day:
            for day in [day for day in days if day <= bounds.day]:
                del days[day]
        for spans in (self.unsettled, self.exerted, self.counted):
            spans[:] = [span for span in spans if span[1] > bounds.end]
        return measures

    def _remember(self, kind: Kind, value: float) -> None:
        history, kept = np.append(self.history.get(kind, np.zeros(0)), value), DAYS_KEPT
        if kind not in TOTALS and len(places := np.flatnonzero(history == history)[-VALUES_KEPT:]):
            kept = min(max(kept, len(history) - int(places[0])), MOST_DAYS)
        self.history[kind] = history[-kept:]
        known = self.known(kind, USUAL_DAYS)
        if len(known) >= LEAST_DAYS:
            self.usual[kind] = median(known)

    def known(self, kind: Kind, days: int) -> list[float]:
        """The values that the last closed days have."""
        values: list[float] = self.history[kind][-days:].tolist() if kind in self.history else []
        return [value for value in values if value == value]

    def is_unsettled(self, time: float) -> bool:
        """Whether, by what was known at this time, the last night's sleep was poor or the pulse is raised."""
        return covers(self.unsettled, time)

    def is_exerted(self, time: float) -> bool:
        """Whether they had just been walking, by the steps counted before this time."""
        return any(start < time < end for start, end in reversed(self.exerted))

    def counts_steps(self, time: float) -> bool:
        """Whether a lack of steps shows that they are at rest, by what was counted before this time."""
        return any(start < time < end for start, end in self.counted)
