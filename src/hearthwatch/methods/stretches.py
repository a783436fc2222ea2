"""A trip as the stretches that were observed, each on foot or riding, and each with a tolerance for its scale."""

from itertools import pairwise
from statistics import median  # on a trip's few values, many times quicker than NumPy's
from typing import NamedTuple

import numpy as np

from hearthwatch.methods import lines
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.fixes import FIX_TIME, LAT, LON

RIDING_SPEED = 3.0  # metres a second: a bicycle or anything faster
SPEED_OVER_S = 60.0
SHORTEST_RIDE_M = 300.0  # less is a burst of noise
SHORTEST_WALK_M = 200.0  # between two rides; less is a queue or a bus stop
GAP_S, GAP_INTERVALS, LONGEST_INTERVAL_S = 90.0, 3.0, 900.0
HARMLESS_GAP_M = 80.0  # the tolerance about its two ends covers it anyway


class Limits(NamedTuple):
    """For one manner of travel."""

    least_tolerance_m: float
    most_tolerance_m: float
    longest_step_m: float  # a straight line between fixes further apart says little of the way taken


ON_FOOT, RIDING = Limits(40.0, 100.0, 1000.0), Limits(80.0, 500.0, 3000.0)
TOLERANCE_OF_EXTENT, TOLERANCE_OF_STEP = 0.03, 0.25


class Stretch(NamedTuple):
    points: Floats  # in space; perhaps only one
    riding: bool
    tolerance_m: float


def stretches(trip: Floats) -> list[Stretch]:
    """Cuts cleaned fixes, in time order, at each gap in the data and each change between walking and riding.

    Williams (2018) uses one tolerance of 0.005 degrees, about 500 m, and suggests linking it to the extent of
    movement. Here it is 3% of the stretch's extent, or a quarter of its usual step if fixes are sparse, within
    limits for each manner of travel.
    """
    time, points = trip[:, FIX_TIME], lines.in_space(trip[:, LAT : LON + 1])
    if len(trip) < 2:
        return [Stretch(points, False, ON_FOOT.least_tolerance_m)] if len(trip) else []
    step_m, step_s = lines.norm(np.diff(points, axis=0)), np.diff(time)
    riding = _riding(time, points)
    too_late = step_s > min(max(GAP_INTERVALS * median(step_s.tolist()), GAP_S), LONGEST_INTERVAL_S)
    too_far = step_m > np.where(riding, RIDING.longest_step_m, ON_FOOT.longest_step_m)
    gap = too_far | too_late & (step_m > HARMLESS_GAP_M)
    found = []
    for first, last in runs(np.where(gap, 2, riding)):
        if not gap[first]:
            found.append(_stretch(points[first : last + 1], bool(riding[first])))
            continue
        alone = range(first + (first > 0), last + (last == len(gap)))
        found += [_stretch(points[i : i + 1], bool(riding[max(i - 1, 0) : i + 1].all())) for i in alone]
    return found


def runs(values: Flags | Floats) -> list[tuple[int, int]]:
    """The start of each run of equal values, and the index after its end."""
    return list(pairwise([0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]))


def _stretch(points: Floats, riding: bool) -> Stretch:
    limits = RIDING if riding else ON_FOOT
    extent = float(lines.norm(np.ptp(points, axis=0)))
    step = median(np.diff(lines.along(points)).tolist()) if len(points) > 1 else 0.0
    scale = max(TOLERANCE_OF_EXTENT * extent, TOLERANCE_OF_STEP * step, limits.least_tolerance_m)
    return Stretch(points, riding, float(round(min(scale, limits.most_tolerance_m))))


def _riding(time: Floats, points: Floats) -> Flags:
    """For each step from one fix to the next."""
    middle, reach = (time[1:] + time[:-1]) / 2, np.maximum(np.diff(time), SPEED_OVER_S) / 2
    since, until = np.maximum(middle - reach, time[0]), np.minimum(middle + reach, time[-1])
    moved = lines.norm(lines.at(points, time, until) - lines.at(points, time, since))
    riding: Flags = moved > RIDING_SPEED * (until - since)

    def extent(first: int, last: int) -> float:
        return float(lines.norm(np.ptp(points[first : last + 1], axis=0)))

    for first, last in runs(riding)[1:-1]:
        riding[first:last] |= extent(first, last) < SHORTEST_WALK_M
    for first, last in runs(riding):
        riding[first:last] &= extent(first, last) >= SHORTEST_RIDE_M
    return riding
