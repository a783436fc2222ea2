"""Company, on two kinds of evidence: it comes in by an outside door, and it keeps two rooms busy at once."""

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.timeline.grid import CROWDED, DOOR_USED, SLOTS_AN_HOUR

LONGEST_VISIT = 10 * SLOTS_AN_HOUR


@compiled
def find_visits(grid: Floats, end: int) -> Ints:
    """Rows of first and last slot: the spells between two uses of a door that were often crowded."""
    visits = np.empty((end, 2), np.int64)
    count, door, crowded = 0, -1, 0
    for slot in range(end):
        if grid[DOOR_USED, slot]:
            if door >= 0 and slot - door <= LONGEST_VISIT and crowded >= max(2, (slot - door) / 5):
                if count and visits[count - 1, 1] == door:
                    count -= 1
                else:
                    visits[count, 0] = door
                visits[count, 1] = slot
                count += 1
            door, crowded = slot, 0
        crowded += int(grid[CROWDED, slot])
    return visits[:count]
