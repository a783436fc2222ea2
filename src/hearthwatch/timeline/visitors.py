"""Company, on two kinds of evidence: it keeps two rooms in use at once, and it came in by an outside door."""

from dataclasses import dataclass

from hearthwatch.methods.compiled import compiled
from hearthwatch.timeline.grid import CROWDED, DOOR_USED, HOME_USED, SLOTS_A_DAY, Grid

LEAST_DAYS = 5
LONGEST_STAY = 14  # days; after that, a busier home is a change like any other


@compiled
def _most_crowded(grid: Grid, usual_share: float, end: int) -> tuple[int, int, bool]:
    """The first and last slot of the spell that is most crowded, and whether a door was used as it began."""
    best, total, start, first, last = 0.0, 0.0, 0, 0, 0
    for slot in range(end):
        if total <= 0:
            total, start = 0.0, slot
        total += grid[CROWDED, slot] - (usual_share + 0.06) * grid[HOME_USED, slot]
        if total > best:
            best, first, last = total, start, slot
    return first, last, bool(grid[DOOR_USED, max(0, first - 9) : first + 3].any())


@dataclass(slots=True)
class Company:
    crowded: float = 0.0  # slots on a usual day
    active: float = 0.0
    days: int = 0
    stayed: int = 0  # days in a row with visitors

    def find(self, grid: Grid, crowded: float, slots: int) -> tuple[int, int, bool] | None:
        """The first and last slot of the day's visit, if any, and whether it went on into the next morning."""
        if self.days < LEAST_DAYS or crowded < 2 * self.crowded + 12 or self.stayed >= LONGEST_STAY:
            return None
        share = self.crowded / max(self.active, 1)
        first, last, by_door = _most_crowded(grid, share, slots)
        if not by_door and not self.stayed:
            return None
        next_crowded, next_active = grid[[CROWDED, HOME_USED], SLOTS_A_DAY:].sum(axis=1)
        return first, last + 1, bool(next_crowded >= 2 * share * next_active + 3)

    def learn(self, crowded: float, active: float, had_visitors: bool) -> None:
        self.stayed = self.stayed + 1 if had_visitors else 0
        if not had_visitors:
            self.days += 1
            self.crowded += (crowded - self.crowded) / min(self.days, 28)
            self.active += (active - self.active) / min(self.days, 28)
