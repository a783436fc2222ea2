"""Simulated homes, and ways to put them through a monitor."""

import os
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from hearthwatch.checkpoint import restore, save
from hearthwatch.model.context import Context, Reminder
from hearthwatch.model.guess import guess_sensor
from hearthwatch.model.readings import Readings
from hearthwatch.monitor import advance, begin
from hearthwatch.simulate import simulate

ZONE = ZoneInfo("Europe/London")
FIRST = date(2025, 3, 3)  # a Monday; the clocks go forward on day 27
HOUR, DAY = 3600, 86400
SHARED = Path(__file__).parents[3] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir() and not os.environ.get("CI"), reason="needs the real data")


def at(day, hour):
    """Wall-clock time on a day counted from FIRST."""
    return (datetime(FIRST.year, FIRST.month, FIRST.day) + timedelta(day, hour * HOUR)).replace(tzinfo=ZONE).timestamp()


def walk(start, *sensors, step=40):
    return [(start + n * step, sensor, None) for n, sensor in enumerate(sensors)]


@cache
def _routine(days, seed, rooms):
    rng = np.random.default_rng(seed)
    bed, rows = rooms[0], []
    for day in range(days):
        rows += walk(at(day, 2 + rng.random() * 2), bed, "Hallway", "Bathroom", "Hallway", bed)
        time, bedtime = at(day, 7 + rng.normal(0, 0.3)), at(day, 22.5 + rng.normal(0, 0.3))
        leaves = at(day, 10.5 + rng.random())
        rows += walk(time, bed)
        while time < bedtime:
            time += 62 + rng.exponential(170)
            rows += walk(time, rng.choice(rooms[1:], p=[0.35, 0.2, 0.28, 0.1, 0.07]))
            if time > leaves:
                rows += walk(time + 30, "Hallway", "Front Door")
                time, leaves = time + HOUR * (1 + rng.random()), np.inf
                rows += walk(time, "Front Door", "Hallway")
                time += 60
        rows += walk(time + 60, bed)
    return tuple((round(time), str(sensor), value) for time, sensor, value in rows)


def routine(days, seed=0, bed="Bedroom"):
    """Rows of time, sensor and value: up at 07:00, out once each morning, in bed at 22:30, and up once a night."""
    return list(_routine(days, seed, (bed, "Lounge", "Hallway", "Kitchen", "Fridge Door", "Bathroom")))


def ended_lately(rows, now):
    """The rows, moved to end 20 hours ago, and a zone in which they keep their hours whenever the test runs."""
    shift = now - 20 * HOUR - rows[-1][0]
    hours = (round(shift / HOUR) + 12) % 24 - 12
    return [(time + shift, sensor, value) for time, sensor, value in rows], ZoneInfo(f"Etc/GMT{hours:+}")


def without(rows, start, end=np.inf, sensors=None):
    return [row for row in rows if not (start <= row[0] < end and (sensors is None or row[1] in sensors))]


def collapse(rows, time, *path):
    """These steps, and then nothing. Returns the rows and the time of the last."""
    steps = walk(time, *path)
    return without(rows, time - 60) + steps, steps[-1][0]


def simulated(story, **options):
    table = simulate(story, **options).readings
    values = table["value"].replace({"ON": "1", "OPEN": "1", "OFF": "0", "CLOSED": "0"}).cast(float)
    return list(zip((table["time"].dt.epoch("us") / 1e6).to_list(), table["sensor"], values, strict=True))


def _sensor(name):
    return guess_sensor(name, unit={"Power": "W", "Current": "A", "Flow": "L/min"}.get(name.split()[-1]))


def held(name, start, minutes):
    """On, or open, for this long."""
    return [(start, name, 1), (start + 60 * minutes, name, 0)]


def cooking(start, minutes):
    """A hob whose thermostat cycles every two minutes."""
    cycles = [(start + 60 * minute, "Hob Power", 3 if minute % 2 else 1800) for minute in range(minutes)]
    return [*cycles, (start + 60 * minutes, "Hob Power", 3)]


def doses(days, hours=(8.1, 19.1)):
    return [row for day in range(days) for hour in hours for row in held("Pillbox", at(day, hour), 0.25)]


PILLS = (Reminder("the morning pills", "Pillbox", 8, prompt=True), Reminder("the evening pills", "Pillbox", 19))


def forgetful():
    """Three weeks with something for the detectors of daily care, and the time at which they end. It needs PILLS."""
    rows = routine(21) + without(doses(21), at(5, 4), at(5, 12)) + held("Pillbox", at(7, 20.5), 0.25)
    rows += cooking(at(2, 17), 30) + cooking(at(17, 21.5), 240) + held("Back Door", at(1, 15), 1)
    rows += held("Back Door", at(18, 21), 540) + held("Bath Tap", at(1, 20), 10) + held("Bath Tap", at(9, 20), 130)
    for light in ("Lounge Light", "Kitchen Light"):
        rows += held(light, at(0, 18), 200) + held(light, at(16, 8), 400)
    return rows, at(20, 23)


def prepare(rows, **context):
    rows = sorted(rows, key=lambda row: row[:2])
    names = tuple(sorted({row[1] for row in rows}))
    columns = np.array([(time, names.index(name), np.nan if value is None else value) for time, name, value in rows])
    readings = Readings(columns[:, 0].copy(), columns[:, 1].astype(np.int64), columns[:, 2].copy(), names)
    return readings, Context("Test (simulated)", ZONE, {name: _sensor(name) for name in names}, **context)


def replay(rows, until=None, **context):
    readings, context = prepare(rows, **context)
    return advance(begin(readings.time[0], context), readings, context, until or readings.time[-1])


def sent(step, since=0):
    """The lines that a carer would be sent."""
    return [alert for alert in step.alerts if not alert.outcome and alert.level != "info" and alert.raised_at >= since]


def in_pieces(state, readings, context, cuts, saving=True):
    """Yields a step for each cut. Each piece names only its own sensors, as a live source would."""
    taken = 0
    for until in cuts:
        end = readings.time.searchsorted(until, "right")
        piece, taken = readings[taken:end], end
        used, numbers = np.unique(piece.sensor, return_inverse=True)
        piece = Readings(piece.time, numbers, piece.value, tuple(readings.names[number] for number in used))
        step = advance(restore(save(state)) if saving else state, piece, context, until)
        state = step.state
        yield step


def eventful():
    """Six weeks with something for every detector, and the time at which they end."""
    rows = without(routine(42), at(20, 12), at(24, 9), {"Lounge"})
    rows = without(without(rows, at(17, 14), at(18, 9)), at(30, 9), at(32, 15))
    rows += walk(at(30, 9), "Hallway", "Front Door") + walk(at(31, 3), "Kitchen") + walk(at(32, 15), "Front Door")
    rows = without(rows, at(27, 0.5), at(27, 4.5)) + walk(at(27, 2.2), "Bedroom", "Hallway", "Front Door")
    rows += walk(at(27, 3.5), "Front Door", "Hallway", "Bedroom")
    rows += walk(at(15, 1), *["Kitchen", "Hallway", "Lounge"] * 20, step=70)
    rows = without(rows, at(38, 15), at(38, 23)) + walk(at(38, 14), *["Hallway"] * 100, step=300)
    rows += [(at(3, 5), "Smoke Alarm", 1), (at(3, 5.2), "Smoke Alarm", 0), (at(9, 9), "Help Button", None)]
    rows += [(at(5, hour), "Lounge Temperature", degrees) for hour, degrees in ((1, 11), (5, 8), (9, 19))]
    rows += [(at(6, n / 2), "Bedroom Temperature", 19) for n in range(60)] + [(at(12, 9), "Bedroom Temperature", 19)]
    for day in range(34, 40):
        for hour in (0.7, 1.5, 4.4):
            rows += walk(at(day, hour), "Bedroom", "Bathroom", "Bedroom")
    return rows, at(42, 13)
