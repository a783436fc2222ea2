"""The length of a noisy path, by smoothing it and then keeping only the corners that its errors cannot explain."""

import math

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.methods.fix_cleaning import AT, ERROR, X, Y, Z
from hearthwatch.model.arrays import Floats

TOLERANCE = 2.4  # times a point's accuracy
SMOOTHED_M, SHARP_M = 20.0, 7.0  # the kernel's deviation along the way: to choose corners, and to place them
PACE_OVER, SLOWEST = 120.0, 0.25  # seconds, and metres a second
# Noise that wanders does not average out. So a share of a point's error remains, larger on a more ragged path.
LEAST_SHARED, MOST_SHARED = 0.3, 0.65


@compiled
def simplified(points: Floats) -> Floats:
    """The corners that follow the first of these spots, each with the metres to it in the place of its accuracy.

    Summing every step would add the noise, so the path is simplified first (Douglas and Peucker, 1973).
    """
    sharp, points = _smoothed(points, SHARP_M), _smoothed(points, SMOOTHED_M)
    corners, count = np.empty_like(points), 0
    ends, depth, start = np.empty(len(points), np.int64), 0, 0
    ends[0] = len(points) - 1
    while start < len(points) - 1:
        end = ends[depth]
        furthest, most = 0, TOLERANCE
        for row in range(start + 1, end):
            off = _off_line(points[row], points[start], points[end]) / points[row, ERROR]
            if off > most:
                furthest, most = row, off
        if furthest:
            depth += 1
            ends[depth] = furthest
        else:
            corners[count] = sharp[end]
            corners[count, ERROR] = _off_line(sharp[end], sharp[start], sharp[start])
            start, depth, count = end, depth - 1, count + 1
    return corners[:count]


@compiled
def _smoothed(points: Floats, width_m: float) -> Floats:
    """Each point but the two ends, moved to a straight line that is fitted to those within a few dozen metres."""
    smoothed, moved = points.copy(), np.zeros(len(points))
    for row in range(1, len(points) - 1):
        time, seconds = points[row, AT], width_m / _pace(points, row)
        first = last = row
        while first > 0 and time - points[first - 1, AT] < 3 * seconds:
            first -= 1
        while last < len(points) - 1 and points[last + 1, AT] - time < 3 * seconds:
            last += 1
        if first == row or last == row:
            continue
        lags = (points[first : last + 1, AT] - time) / seconds
        weights = np.exp(-lags * lags / 2) / points[first : last + 1, ERROR] ** 2
        weights *= (weights * lags * lags).sum() + 1e-12 - lags * (weights * lags).sum()
        weights /= weights.sum()
        for axis in range(X, ERROR):
            smoothed[row, axis] = (weights * points[first : last + 1, axis]).sum()
        smoothed[row, ERROR] = math.sqrt(((weights * points[first : last + 1, ERROR]) ** 2).sum())
        moved[row] = _off_line(points[row], smoothed[row], smoothed[row]) / points[row, ERROR]
    shared = min(MOST_SHARED, max(LEAST_SHARED, np.sort(moved)[len(moved) // 2]))
    smoothed[:, ERROR] = np.maximum(smoothed[:, ERROR], shared * points[:, ERROR])
    return smoothed


@compiled
def _pace(points: Floats, row: int) -> float:
    """The greater of the speeds before and after, so that turning back is not taken for slowness."""
    pace = SLOWEST
    for step in (-1, 1):
        other = row + step
        while 0 < other < len(points) - 1 and abs(points[other, AT] - points[row, AT]) < PACE_OVER:
            other += step
        took = max(PACE_OVER, abs(points[other, AT] - points[row, AT]))
        pace = max(pace, _off_line(points[other], points[row], points[row]) / took)
    return pace


@compiled
def _off_line(point: Floats, start: Floats, end: Floats) -> float:
    x, y, z = point[X] - start[X], point[Y] - start[Y], point[Z] - start[Z]
    dx, dy, dz = end[X] - start[X], end[Y] - start[Y], end[Z] - start[Z]
    along = min(1.0, max(0.0, (x * dx + y * dy + z * dz) / max(1e-9, dx * dx + dy * dy + dz * dz)))
    return math.sqrt((x - along * dx) ** 2 + (y - along * dy) ** 2 + (z - along * dz) ** 2)
