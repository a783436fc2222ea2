"""Calls, messages and visits. None is a sign of life, since other people cause them too."""

import math
from dataclasses import dataclass, field

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.context import Context
from hearthwatch.model.readings import Readings
from hearthwatch.model.sensor import Kind
from hearthwatch.model.words.spells import BACKED_UP
from hearthwatch.timeline.grid import AT_HOME, DOOR_USED, HOME_USED, SLOTS_AN_HOUR, Grid

CONTACT_KINDS = (Kind.CALL, Kind.MESSAGE)
SHORTEST_VISIT, LONGEST_VISIT = 4, 5 * SLOTS_AN_HOUR  # slots
LIVELY = 0.7  # the share of a visit's slots with signs of life


@compiled
def count_visits(grid: Grid, slots: int) -> int:
    """An outside door is used twice, neither time for an outing, and the home is lively in between."""
    visits, came, used = 0, -1, 0
    for slot in range(1, slots):
        if not (grid[AT_HOME, slot - 1] and grid[AT_HOME, slot] and grid[AT_HOME, slot + 1]):
            came = -1
        elif not grid[DOOR_USED, slot]:
            used += grid[HOME_USED, slot]
        elif came >= 0 and SHORTEST_VISIT <= slot - came <= LONGEST_VISIT and used >= LIVELY * (slot - came - 1):
            visits, came = visits + 1, -1
        else:
            came, used = slot, 0
    return visits


@dataclass(slots=True)
class Log:
    """One sensor's calls or messages: every reading but 0, which is a call ending or going unanswered."""

    first_at: float
    times: list[float] = field(default_factory=list)  # since the open day began


@dataclass(slots=True)
class Contacts:
    logs: dict[str, Log] = field(default_factory=dict)

    def take(self, readings: Readings, sensors: list[int]) -> None:
        for sensor in (sensor for sensor in sensors if readings.names[sensor] not in BACKED_UP):
            times = np.unique(readings.time[(readings.sensor == sensor) & (readings.value != 0)]).tolist()
            if times:
                log = self.logs.setdefault(readings.names[sensor], Log(times[0]))
                log.times += [time for time in times if [time] != log.times[-1:]]

    def count(self, start: float, end: float, context: Context) -> list[float]:
        """The calls and the messages, each NaN unless such a sensor had been heard by `start` and is still there."""
        counts = [math.nan, math.nan]
        for name, log in self.logs.items():
            kind = context.sensors[name].kind
            if kind in CONTACT_KINDS and log.first_at <= start and not context.is_removed(name, end):
                which = CONTACT_KINDS.index(kind)
                so_far = 0 if math.isnan(counts[which]) else counts[which]
                counts[which] = so_far + sum(start <= time < end for time in log.times)
        return counts

    def forget(self, before: float) -> None:
        for log in self.logs.values():
            log.times = [time for time in log.times if time >= before]
