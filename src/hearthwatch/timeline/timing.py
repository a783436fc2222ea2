"""How early or late a day was lived: the shift at which it best fits this person's usual shape of day.

Every active quarter hour has a say, so it varies less than a bedtime or a rising, and needs no clear sleep.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY_STARTS
from hearthwatch.timeline.grid import UP_USED, Grid

QUARTERS, REACH = 96, 20  # in a day; the furthest shift that is tried
MEMORY_DAYS = 42
LEAST_SLOTS = 10
UNSEEN = 0.06  # slots, added to each quarter hour of the shape
INDEPENDENT = 0.25  # what one slot counts for, since activity comes in runs


@dataclass(slots=True)
class Timing:
    shape: Floats = field(default_factory=lambda: np.zeros(QUARTERS))  # active slots in each quarter hour
    days: int = 0

    def take(self, grid: Grid) -> float:
        """Learns from an ordinary day, and gives the hour at which its activity is centred."""
        centre = _fit(grid, self.shape, 1 / min(self.days + 1, MEMORY_DAYS))
        self.days += not math.isnan(centre)
        return DAY_STARTS + centre / 4


@compiled
def _fit(grid: Grid, shape: Floats, weight: float) -> float:
    """The day joins `shape` with its shift taken out, so that no run of late days makes lateness look usual."""
    day, logs, fits = np.zeros(QUARTERS), np.empty(QUARTERS + 2 * REACH), np.zeros(2 * REACH + 1)
    for slot in range(3 * QUARTERS):
        day[slot // 3] += grid[UP_USED, slot]
    if day.sum() < LEAST_SLOTS:
        return math.nan
    for quarter in range(QUARTERS):
        logs[REACH + quarter] = math.log(shape[quarter] + UNSEEN)
    for n in range(REACH):  # the day wraps round
        logs[n], logs[REACH + QUARTERS + n] = logs[QUARTERS + n], logs[REACH + n]
    for quarter in range(QUARTERS):
        for n in range(len(fits) if day[quarter] else 0):
            fits[n] += day[quarter] * logs[quarter + n]
    best, total, shift = fits.max(), 0.0, 0.0
    for n in range(len(fits)):
        likelihood = math.exp(INDEPENDENT * (fits[n] - best))
        total, shift = total + likelihood, shift + likelihood * (REACH - n)
    shift, moment, mass = shift / total, 0.0, 0.0
    for quarter in range(QUARTERS):
        at = quarter + round(shift)
        near = day[(at - 2) % QUARTERS] + day[(at + 2) % QUARTERS] + 3 * day[at % QUARTERS]
        near += 2 * (day[(at - 1) % QUARTERS] + day[(at + 1) % QUARTERS])
        shape[quarter] += weight * (near / 9 - shape[quarter])
        moment, mass = moment + shape[quarter] * (quarter + 0.5), mass + shape[quarter]
    return moment / mass + shift
