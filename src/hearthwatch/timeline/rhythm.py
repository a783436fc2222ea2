"""When this person is usually up, and usually asleep."""

from dataclasses import dataclass, field

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY, DAY_STARTS, HOUR
from hearthwatch.timeline.grid import AT_HOME, RESTING, SLOT, SLOTS_A_DAY, SLOTS_AN_HOUR

NIGHTS_KEPT = 28
PRIOR_BED, PRIOR_RISE = 19 * SLOTS_AN_HOUR, 27 * SLOTS_AN_HOUR  # 23:00 and 07:00
FADE = 1 - 1 / 28


def _prior_stirring() -> Floats:
    slots = np.arange(SLOTS_A_DAY)
    return np.where((slots >= 4 * SLOTS_AN_HOUR) & (slots < 18 * SLOTS_AN_HOUR), 1.0, 0.1)


@compiled
def _learn(stirring: Floats, watched: Floats, clock: Floats, grid: Floats) -> None:
    for slot in range(SLOTS_A_DAY):
        if grid[AT_HOME, slot]:
            watched[slot] = watched[slot] * FADE + 1
            stirring[slot] += (1 - grid[RESTING, slot] - stirring[slot]) / watched[slot]
        clock[slot + 1] = clock[slot] + max(stirring[slot] ** 2, 0.05) * SLOT


@compiled
def _waking_time(clock: Floats, local: float) -> float:
    days, slots = divmod((local - DAY_STARTS * HOUR) / SLOT, SLOTS_A_DAY)
    slot = int(slots)
    return float(days * clock[-1] + clock[slot] + (slots - slot) * (clock[slot + 1] - clock[slot]))


@compiled
def _waking_between(clock: Floats, first: float, last: float) -> float:
    return _waking_time(clock, last) - _waking_time(clock, first)


@compiled
def _wait_for(clock: Floats, local: float, waking: float) -> float:
    days, rest = divmod(_waking_time(clock, local) + waking, clock[-1])
    slot = 0
    while slot < SLOTS_A_DAY - 1 and clock[slot + 1] <= rest:
        slot += 1
    slots = slot + (rest - clock[slot]) / (clock[slot + 1] - clock[slot])
    return float(days * DAY + DAY_STARTS * HOUR + slots * SLOT - local)


@dataclass(slots=True)
class Rhythm:
    """Waking time runs at full speed in hours when the person is always stirring, and crawls when they rest."""

    stirring: Floats = field(default_factory=_prior_stirring)  # for each slot, the share of days without a lull
    watched: Floats = field(default_factory=lambda: np.full(SLOTS_A_DAY, 2.0))
    clock: Floats = field(default_factory=lambda: np.append(0, np.cumsum(_prior_stirring()) * SLOT))
    beds: list[int] = field(default_factory=list)
    rises: list[int] = field(default_factory=list)
    bed: int = PRIOR_BED  # on most nights they are asleep from this slot...
    rise: int = PRIOR_RISE  # ...until this one

    def learn_day(self, grid: Floats) -> None:
        _learn(self.stirring, self.watched, self.clock, grid)

    def learn_night(self, bed: int, rise: int) -> None:
        self.beds = [*self.beds[1 - NIGHTS_KEPT :], bed]
        self.rises = [*self.rises[1 - NIGHTS_KEPT :], rise]
        quarter = len(self.beds) // 4
        self.bed, self.rise = sorted(self.beds)[-1 - quarter], sorted(self.rises)[quarter]
        if self.rise - self.bed < 4 * SLOTS_AN_HOUR:  # irregular sleep: keep the four hours around its middle
            middle = sorted(map(sum, zip(self.beds, self.rises, strict=True)))[len(self.beds) // 2] // 2
            self.bed = min(max(0, middle - 2 * SLOTS_AN_HOUR), 28 * SLOTS_AN_HOUR)
            self.rise = self.bed + 4 * SLOTS_AN_HOUR

    def waking_between(self, first_local: float, last_local: float) -> float:
        return _waking_between(self.clock, first_local, last_local)

    def wait_for(self, local: float, waking: float) -> float:
        """The real time that passes from `local` until this much waking time has."""
        return _wait_for(self.clock, local, waking)

    def is_night(self, hour: float, margin_hours: float = 0.0) -> bool:
        bed, rise = self.bed / SLOTS_AN_HOUR + margin_hours, self.rise / SLOTS_AN_HOUR - margin_hours
        return (hour - DAY_STARTS - bed) % 24 < rise - bed
