"""One day's measures, status and spans."""

from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.clock import DAY, DAY_STARTS, HOUR, time_at
from hearthwatch.model.timeline import Status
from hearthwatch.timeline import grid as g
from hearthwatch.timeline import measures as m
from hearthwatch.timeline.rhythm import DEEP_NIGHT_SLOTS, Rhythm
from hearthwatch.timeline.sleep import find_sleep, middle_of_day

NOON, FIVE_PM = 8 * g.SLOTS_AN_HOUR, 13 * g.SLOTS_AN_HOUR
EDGE = 6  # slots: going to bed and rising vary too much to count as night
WELL_COVERED = 0.9


class Bounds(NamedTuple):
    day: int
    start: float
    end: float

    @classmethod
    def of(cls, day: int, zone: ZoneInfo) -> "Bounds":
        return cls(day, time_at(day, DAY_STARTS, zone), time_at(day + 1, DAY_STARTS, zone))

    @property
    def slots(self) -> int:
        return round((self.end - self.start) / g.SLOT)

    def time_of(self, slot: int) -> float:
        return self.start + slot * g.SLOT

    def clock_of(self, slot: int) -> float:
        """Hours on the wall clock since midnight. Clocks change in the small hours, shortly before a day ends."""
        changed = (DAY - (self.end - self.start)) / HOUR if slot >= self.slots - 2 * g.SLOTS_AN_HOUR else 0.0
        return DAY_STARTS + slot / g.SLOTS_AN_HOUR + changed


class Summary(NamedTuple):
    values: Floats
    status: Status
    coverage: float
    movements: float
    sleep: tuple[int, int] | None  # in slots; None unless the night was spent at home and covered
    night_is_known: bool
    mostly_out: bool
    crowded: float  # slots
    active: float


@lru_cache(4096)
def _parts(slots: int, bed: int, rise: int, deep: int) -> Ints:
    evening = (FIVE_PM, min(bed, slots) if bed > FIVE_PM else slots)
    daytime = (max(0, rise - g.SLOTS_A_DAY), min(bed, slots)) if bed > FIVE_PM else (min(rise, slots), slots)
    night, deep_night = (bed + EDGE, max(bed + EDGE, rise - EDGE)), (deep, deep + DEEP_NIGHT_SLOTS)
    return np.array([(0, slots), (0, NOON), (NOON, FIVE_PM), evening, daytime, night, deep_night, (0, 0)])


def summarise(grid: Floats, bounds: Bounds, rhythm: Rhythm) -> Summary:
    bed, rise = find_sleep(grid, rhythm.bed, rhythm.rise, len(rhythm.beds) < 5)
    night = (rhythm.bed, rhythm.rise) if len(rhythm.beds) >= 3 or not rise else (bed, rise)
    totals = np.empty((m.MIDDAY + 1, m.SLEEP + 1))
    totals[: g.ROWS] = g.sum_parts(grid, _parts(bounds.slots, *night, rhythm.deep_night))
    at_home, _, out, away, uncovered = totals[g.AT_HOME : g.ROWS].tolist()
    night_is_known = uncovered[m.NIGHT] + away[m.NIGHT] <= 0.1 * (night[1] - night[0]) < at_home[m.NIGHT]
    whole = night_is_known and 0 < bed < rise and not grid[g.UNCOVERED, bed - 1]
    whole = whole and not grid[g.UNCOVERED, rise : rise + g.SLOTS_AN_HOUR].any()
    bedtime, rising = (bounds.clock_of(bed), bounds.clock_of(rise)) if whole else (np.nan, np.nan)
    totals[m.ONE] = 1
    totals[m.MIDDAY] = DAY_STARTS + middle_of_day(grid, bounds.slots) / g.SLOTS_AN_HOUR
    totals[m.BEDTIME : m.MIDDAY, m.SLEEP] = bedtime, rising, (bedtime + rising) / 2, rise - bed if whole else np.nan
    coverage = 1 - uncovered[m.WHOLE_DAY] / bounds.slots
    if away[m.WHOLE_DAY] > 0.2 * bounds.slots:
        status = Status.AWAY
    elif coverage < WELL_COVERED:
        status = Status.PARTIAL if coverage > 0.25 else Status.OUTAGE
    else:
        status = Status.ORDINARY
    movements = totals[g.MOVEMENTS, m.WHOLE_DAY]
    return Summary(
        m.measure_all(totals),
        status,
        coverage,
        movements,
        (bed, rise) if whole else None,
        night_is_known,
        out[m.WHOLE_DAY] > 6 * g.SLOTS_AN_HOUR,
        totals.item(g.CROWDED, m.WHOLE_DAY),
        totals.item(g.HOME_USED, m.WHOLE_DAY),
    )
