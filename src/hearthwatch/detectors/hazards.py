"""Alarms, room temperatures and batteries. They need no learning, and work from the first reading."""

import math
from dataclasses import dataclass, field

import numpy as np

from hearthwatch.detectors.base import Detector, Event, Passage, View
from hearthwatch.model.alert import Ending, Finding, Level, Outcome, Topic
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.model.context import Limits
from hearthwatch.model.sensor import BATTERY_KINDS, SAFETY_KINDS, Kind, Sensor

ALARM_OVER_AFTER = 15 * MINUTE  # for alarms that never report "off"
REALISTIC_C, POWER_ON_C = (-25.0, 125.0), 85.0  # outside the one, or at the other, a thermometer is sending a code
FIRE_C = 57.0  # where a heat alarm would go off
FAHRENHEIT = (45.0, 110.0)  # no room starts at this many degrees Celsius
DANGEROUS_PPM = 50.0  # of carbon monoxide
LOW_BATTERY, FRESH_BATTERY = 10.0, 40.0
REPLACED_AFTER = 3 * DAY  # without saying that it is low, since a failing battery rallies
DANGER_MARGIN_C = 3.0  # beyond the limit: urgent


@dataclass(slots=True)
class Hazard:
    cause: str
    since: float
    amount: float = 0.0  # degrees or percent; for an alarm, when it last said that it was on
    told: int = 0  # the rank of the level
    due: float = math.inf  # of the next step


@dataclass(slots=True)
class Hazards(Detector):
    watched: dict[str, Hazard] = field(default_factory=dict)
    in_fahrenheit: dict[str, bool] = field(default_factory=dict)
    in_ppm: list[str] = field(default_factory=list)
    in_percent: list[str] = field(default_factory=list)

    def watch(self, passage: Passage, view: View) -> list[Event]:
        events: list[Event] = []
        readings, limits = passage.readings, view.context.limits
        for number in view.home.without_life:
            sensor = view.home.sensors[number]
            step = _STEPS.get(sensor.kind)
            if step is None or sensor.is_outdoor_thermometer:
                continue
            rows = np.flatnonzero(readings.sensor == number)
            times, values = readings.time[rows], readings.value[rows]
            if sensor.kind is Kind.TEMPERATURE:
                times, values = self._degrees(sensor, times, values, limits)
            for time, value in zip(times.tolist(), values.tolist(), strict=True):
                events += self._expire(sensor, time, limits)
                events += step(self, sensor, time, value, limits)
            events += self._expire(sensor, passage.until, limits)
            if sensor.kind not in SAFETY_KINDS and view.context.is_removed(sensor.name, passage.until):
                events += self._end(sensor, max(view.context.removed[sensor.name], passage.since))
        self.deadline = min((watched.due for watched in self.watched.values()), default=math.inf)
        return events

    def _degrees(self, sensor: Sensor, times: Floats, values: Floats, limits: Limits) -> tuple[Floats, Floats]:
        """The readings that need looking at, in Celsius."""
        if sensor.name not in self.in_fahrenheit and (real := _is_real(values)).any():
            first = int(real.argmax())
            self.in_fahrenheit[sensor.name] = bool(FAHRENHEIT[0] < values[first] < FAHRENHEIT[1])
            times, values = times[first:], values[first:]
        if self.in_fahrenheit.get(sensor.name):
            values = (values - 32) / 1.8
        real = _is_real(values)
        times, values = times[real], values[real]
        matter = sensor.name in self.watched or ((values < limits.coldest_c) | (values > limits.hottest_c)).any()
        return (times, values) if matter else (times[:0], values[:0])

    def _tell(self, sensor: Sensor, level: Level, time: float) -> list[Event]:
        seen = self.watched[sensor.name]
        if level.rank <= seen.told:
            return []
        seen.told = level.rank
        topic = Topic.SENSOR if sensor.kind in BATTERY_KINDS else Topic.HOME
        return [Finding(f"hazard {sensor.name}", seen.cause, topic, level, time, seen.since, sensor.name, seen.amount)]

    def _end(self, sensor: Sensor, time: float, outcome: Outcome = Outcome.RESOLVED) -> list[Event]:
        seen = self.watched.pop(sensor.name, None)
        return [Ending(f"hazard {sensor.name}", time, outcome)] if seen and seen.told else []

    def _expire(self, sensor: Sensor, now: float, limits: Limits) -> list[Event]:
        seen = self.watched.get(sensor.name)
        if seen is None or seen.due > now:
            return []
        due, seen.due = seen.due, math.inf
        if sensor.kind is Kind.TEMPERATURE:
            return self._tell(sensor, _severity(seen, limits), due)
        return self._tell(sensor, Level.NOTICE, due) if sensor.kind is Kind.BATTERY else self._end(sensor, due)

    def _alarm(self, sensor: Sensor, time: float, value: float, limits: Limits) -> list[Event]:
        if _shows_ppm(sensor, value) and sensor.name not in self.in_ppm:
            self.in_ppm.append(sensor.name)
        if (state := alarm_state(sensor, value, sensor.name in self.in_ppm)) is None:
            return []
        value = state
        if value == 0:
            return self._end(sensor, time)
        seen = self.watched.get(sensor.name)
        # A lost "off" must not swallow the next alarm, so "on" after a long pause is a new one.
        is_new = seen and time - seen.amount >= ALARM_OVER_AFTER and sensor.name not in self.in_ppm
        events = self._end(sensor, time, Outcome.CHANGED_AGAIN) if is_new else []
        seen = self.watched.setdefault(sensor.name, Hazard(sensor.kind, time))
        seen.amount, seen.due = (
            time,
            time + ALARM_OVER_AFTER if math.isnan(value) or sensor.kind is Kind.HELP else math.inf,
        )
        return events + self._tell(sensor, Level.URGENT, time)

    def _temperature(self, sensor: Sensor, time: float, value: float, limits: Limits) -> list[Event]:
        cause = "cold" if value < limits.coldest_c else "hot" if value > limits.hottest_c else None
        cause = "fire" if value >= FIRE_C else cause
        seen, events = self.watched.get(sensor.name), []
        if seen and cause != seen.cause:
            if seen.told and cause is None and not limits.coldest_c + 1.5 < value < limits.hottest_c - 1.5:
                return []  # barely back inside the limits
            events = self._end(sensor, time)
        if cause:
            # An hour's wait lets a room be aired, or the sun pass over the thermometer.
            seen = self.watched.setdefault(sensor.name, Hazard(cause, time, due=time + HOUR))
            seen.amount = value
            if seen.told or cause == "fire":
                events += self._tell(sensor, _severity(seen, limits), time)
        return events

    def _battery(self, sensor: Sensor, time: float, value: float, limits: Limits) -> list[Event]:
        if value > 1 and sensor.name not in self.in_percent:  # until then, 0 and 1 may be off and on
            self.in_percent.append(sensor.name)
        seen = self.watched.get(sensor.name)
        if value >= FRESH_BATTERY or (value > LOW_BATTERY and seen and not seen.told):
            return self._end(sensor, time)
        if not (0 <= value <= LOW_BATTERY and sensor.name in self.in_percent):
            return []
        seen = self.watched.setdefault(sensor.name, Hazard("battery", time, due=time + HOUR))
        seen.amount = value
        return self._tell(sensor, Level.NOTICE, time) if value else []  # a device may say 0 as it starts

    def _low_battery(self, sensor: Sensor, time: float, value: float, limits: Limits) -> list[Event]:
        if value == 0 and (seen := self.watched.get(sensor.name)):
            seen.due = min(seen.due, time + REPLACED_AFTER)
        if not (value == 1 or math.isnan(value)):
            return []
        seen = self.watched.setdefault(sensor.name, Hazard("low_battery", time))
        seen.due = math.inf if value == 1 else time + REPLACED_AFTER
        return self._tell(sensor, Level.NOTICE, time)


def _is_real(degrees: Floats) -> Flags:
    return np.asarray((degrees > REALISTIC_C[0]) & (degrees < REALISTIC_C[1]) & (degrees != POWER_ON_C))


def alarm_state(sensor: Sensor, value: float, is_in_ppm: bool = False) -> float | None:
    """Zero if the alarm is off, and None if the value is not about the alarm."""
    if is_in_ppm or _shows_ppm(sensor, value):
        return float(not value < DANGEROUS_PPM)
    is_battery = sensor.kind in (Kind.FALL, Kind.HELP) and 10 < value <= 100  # in percent
    return None if is_battery else value


def _shows_ppm(sensor: Sensor, value: float) -> bool:
    return sensor.kind is Kind.CARBON_MONOXIDE and (sensor.measures or value > 1)


def _severity(seen: Hazard, limits: Limits) -> Level:
    bearable = limits.coldest_c - DANGER_MARGIN_C < seen.amount < limits.hottest_c + DANGER_MARGIN_C
    return Level.NOTICE if bearable else Level.URGENT


_STEPS = {
    Kind.TEMPERATURE: Hazards._temperature,
    Kind.BATTERY: Hazards._battery,
    Kind.LOW_BATTERY: Hazards._low_battery,
}
_STEPS |= dict.fromkeys(SAFETY_KINDS, Hazards._alarm)
