"""The squares of a grid, the chain of those that a line passes, and a convex hull in each.

Source: the segments of Williams, Ware and Müller (2018), sections 3.3 and 3.4. Departure: their grid spans all movement
to date, so it changes as that grows. This one is fixed on the Earth, with a side that the caller chooses.
"""

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.methods.geo import EARTH_M
from hearthwatch.model.arrays import Flags, Floats, Ints

_ROW = 2**32


def segment_of(positions: Floats, side_m: float) -> Ints:
    """A number for the square that holds each latitude and longitude. No square spans the 180th meridian."""
    side = np.degrees(side_m / EARTH_M)
    row = np.floor(positions[:, 0] / side)
    column = np.floor((positions[:, 1] + 180) * np.abs(np.cos(np.radians((row + 0.5) * side))) / side)
    numbers: Ints = row.astype(np.int64) * _ROW + column.astype(np.int64)
    return numbers


def in_order_passed(segments: Ints) -> Ints:
    """The squares of a line's points, numbered from 0 in the order of first passing."""
    numbers: dict[int, int] = {}
    return np.array([numbers.setdefault(segment, len(numbers)) for segment in segments.tolist()])


def chain(squares: Ints, matched: Flags) -> str:
    """A 1 or a 0 for each square of `in_order_passed`: whether most of the line's points in it matched.

    >>> chain(np.array([0, 0, 1, 1, 1, 2]), np.array([True, True, True, False, False, True]))
    '101'
    """
    is_matched = 2 * np.bincount(squares, matched) > np.bincount(squares)
    return "".join(["01"[one] for one in is_matched.tolist()])


def convex_hull(points: Floats) -> Floats:
    """The corners, by Andrew's monotone chain. Points on one line give only its ends.

    SciPy has one, but the service's own process runs this and must stay small.
    """
    ordered = np.unique(points[:, 0] + 1j * points[:, 1])  # complex numbers sort by their first part, then their second
    ordered = ordered.view(np.float64).reshape(-1, 2)
    if len(ordered) < 2:
        return ordered
    return np.concatenate([_left_turns(side)[:-1] for side in (ordered, ordered[::-1].copy())])


@compiled
def _left_turns(ordered: Floats) -> Floats:
    """One side of the hull, from the first point to the last."""
    half, count = np.empty_like(ordered), 0
    for row in range(len(ordered)):
        x, y = ordered[row, 0], ordered[row, 1]
        while count > 1:
            ax, ay = half[count - 2, 0], half[count - 2, 1]
            if (half[count - 1, 0] - ax) * (y - ay) > (half[count - 1, 1] - ay) * (x - ax):
                break
            count -= 1
        half[count, 0], half[count, 1] = x, y
        count += 1
    return half[:count]


def inside(points: Floats, hull: Floats) -> Flags:
    """Whether each point lies in a polygon from `convex_hull`."""
    within = np.full(len(points), len(hull) > 2)
    for (ax, ay), (bx, by) in zip(hull.tolist(), np.roll(hull, -1, axis=0).tolist(), strict=True):
        within &= (bx - ax) * (points[:, 1] - ay) >= (by - ay) * (points[:, 0] - ax)
    return within
