"""A life outdoors that has shrunk in the last one to four weeks. Slower change is `decline`'s."""

import math
from dataclasses import dataclass, field

import numpy as np

from hearthwatch.detectors.base import Closing, Detector, Event, View
from hearthwatch.methods.recent_fall import onset, recent_fall
from hearthwatch.model.alert import Ending, Finding, Level, Outcome, Shift, Topic
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY, DAY_STARTS, time_at
from hearthwatch.model.context import MarkKind
from hearthwatch.model.timeline import Day, Status
from hearthwatch.timeline.measures import ROWS
from hearthwatch.timeline.roaming import WELL_TRACKED

EPISODE = "life space"
MEASURES = ("max_from_home_m", "distance_m")
HOURS = len(MEASURES)
FLOOR_M = 200.0  # added before taking logarithms, so that a day at home is not infinitely small
WINDOWS, BASELINE_DAYS, LEAST_BASELINE = (7, 14, 21, 28), 84, 18
LEAST_SPREAD, LEAST_FALL = 0.3, math.log(1.6)
TELLING_Z, PATCHY_Z = 3.1, 4.7
TRAVELLING_M = 100_000.0  # a day that goes further is no part of their everyday range
SETTLES_AFTER = 42  # days
RECOVERED = 0.65  # of the way back to the usual


@dataclass(slots=True)
class LifeSpace(Detector):
    days: Floats = field(default_factory=lambda: np.zeros((0, HOURS + 1)))  # the scaled measures, and hours tracked
    told: tuple[int, int, float] | None = None  # the day, the measure, and the level that would be a recovery

    def close_day(self, closing: Closing, view: View) -> list[Event]:
        day = closing.day
        if not len(self.days) and "max_from_home_m" not in day.extras:
            return []
        row = [
            *(math.log(day.extras.get(name, math.nan) + FLOOR_M) for name in MEASURES),
            day.extras.get("hours_tracked", 0.0),
        ]
        is_everyday = _is_everyday(day, view)
        self.days = np.vstack(
            (self.days[1 - BASELINE_DAYS - WINDOWS[-1] :], row if is_everyday else [math.nan] * len(row))
        )
        if self.told:
            return self._conclude(self.told, closing)
        if not is_everyday or not (shifts := self._shifts()) or shifts[0].score < closing.bars[Topic.OUTINGS]:
            return []
        lead = shifts[0]
        usual, recent = math.log(lead.usual + FLOOR_M), math.log(lead.recent + FLOOR_M)
        self.told = day.number, MEASURES.index(lead.measure), recent + RECOVERED * (usual - recent)
        if Topic.OUTINGS in view.timeline.history.changing:  # the doors have already told of it
            return []
        since = time_at(day.number - lead.days + 1, DAY_STARTS, view.context.zone)
        return [Finding(EPISODE, "change", Topic.OUTINGS, Level.NOTICE, closing.now, since, shifts=shifts)]

    def _comparable(self) -> tuple[Floats, bool]:
        """The measures by day, and whether tracking is patchy. If not, a day that was patchy is unknown."""
        hours = self.days[:, HOURS]
        is_patchy = 2 * (hours >= WELL_TRACKED).sum() < (hours >= 0).sum()
        return np.where((hours >= WELL_TRACKED)[:, None] | is_patchy, self.days[:, :HOURS], np.nan), bool(is_patchy)

    def _shifts(self) -> tuple[Shift, ...]:
        """Strongest first. With patchy tracking, distance shows how long the tracker was on, so it is left out."""
        table, is_patchy = self._comparable()
        shifts = []
        for name, series in zip(MEASURES[: 1 if is_patchy else None], table.T, strict=False):
            is_known, best = ~np.isnan(series), (0.0, 0)
            for days in WINDOWS:
                if is_known[-days:].sum() >= max(6, days / 2) and is_known[:-days].sum() >= LEAST_BASELINE:
                    z = recent_fall(series[-days - BASELINE_DAYS :], days, LEAST_SPREAD, LEAST_FALL)
                    best = max(best, (z, days))
            if (score := best[0] / (PATCHY_Z if is_patchy else TELLING_Z)) >= 0.5:
                days = max(2, onset(series, min(best[1] + 7, len(series) - LEAST_BASELINE)))
                recent, usual = (math.exp(np.nanmean(part)) - FLOOR_M for part in (series[-days:], series[:-days]))
                shifts.append(Shift(name, max(0.0, recent), usual, days, score))
        return tuple(sorted(shifts, key=lambda shift: -shift.score))

    def _conclude(self, told: tuple[int, int, float], closing: Closing) -> list[Event]:
        age, series = closing.day.number - told[0], self._comparable()[0][:, told[1]]
        since_told = series[-age:][~np.isnan(series[-age:])]
        is_back = len(since_told) >= 7 and since_told[-7:].mean() >= told[2]
        if not is_back and age < SETTLES_AFTER:
            return []
        if is_back:
            self.days[-age - WINDOWS[0] : -7] = np.nan
        else:
            self.days[:-age] = np.nan
        self.told = None
        return [Ending(EPISODE, closing.now, Outcome.RESOLVED if is_back else Outcome.NEW_NORMAL)]


def _is_everyday(day: Day, view: View) -> bool:
    """Whether the phone went where they did, on a day of their life at home."""
    if not day.extras.get("max_from_home_m", math.inf) <= TRAVELLING_M or day.status in (Status.AWAY, Status.IGNORED):
        return False
    noon = time_at(day.number, 12, view.context.zone)
    if any(view.marked_until(kind, noon) > noon for kind in (MarkKind.AWAY, MarkKind.IGNORE)):
        return False
    is_elsewhere = day.extras.get("minutes_away", 0.0) >= 0.9 * DAY / 60
    is_left_behind = day.values[ROWS["minutes_out"]] >= 30 and day.extras["max_from_home_m"] == 0
    return not (is_elsewhere or is_left_behind)
