"""Category masters as they are kept, and their edges as they are searched.

A master, in Williams, Ware and Müller (2018), section 3.3, is the line that stands for a category of trips.
Departure: theirs holds every point. Ours is simplified, and kept as encoded polylines.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hearthwatch.methods import lines, polyline
from hearthwatch.methods.segments import chain, convex_hull, in_order_passed, inside, segment_of
from hearthwatch.methods.stretches import ON_FOOT, Stretch
from hearthwatch.model.arrays import Flags, Floats, Ints

SEGMENTS_ACROSS = 20  # Williams's i
HULL_SIDE_M = 300.0
_HULL_STEP_M = 20.0
_DETAIL = 0.2  # of the tolerance
_MOST_DETAIL_LOST_M = 15.0  # so that a road is still where someone on foot finds it


class Strand(NamedTuple):
    """One unbroken line of a master."""

    polyline: str
    riding: bool
    tolerance_m: float

    @classmethod
    def of(cls, stretch: Stretch) -> "Strand":
        points = lines.simplified(stretch.points, min(_DETAIL * stretch.tolerance_m, _MOST_DETAIL_LOST_M))
        return cls(polyline.encode(lines.on_earth(points)), stretch.riding, stretch.tolerance_m)

    def stretch(self) -> Stretch:
        return unpacked([self])[0]


def unpacked(strands: Sequence[Strand]) -> list[Stretch]:
    positions, ends = polyline.decode_all([strand.polyline for strand in strands])
    points, spans = lines.in_space(positions), pairwise([0, *ends.tolist()])
    return [Stretch(points[first:last], *strand[1:]) for strand, (first, last) in zip(strands, spans, strict=True)]


def samples(stretches: Iterable[Stretch]) -> list[Stretch]:
    """Each stretch interpolated evenly, at half its tolerance. Nothing is put between one stretch and the next."""
    return [each._replace(points=lines.spaced(each.points, each.tolerance_m / 2)) for each in stretches]


class Edges:
    """The straight edges of one or more stretches. A lone point is an edge of no length."""

    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self.stretches = stretches
        starts = [each.points[: max(len(each.points) - 1, 1)] for each in stretches]
        self.starts = np.concatenate(starts)
        self.ends = np.concatenate([each.points[-len(part) :] for each, part in zip(stretches, starts, strict=True)])
        self.owner = np.arange(len(stretches)).repeat([len(part) for part in starts])
        self.riding = np.array([each.riding for each in stretches])
        self.ridden = self.riding[self.owner]
        self._widths = np.array([each.tolerance_m for each in stretches])[self.owner]
        self._hulls: dict[int, Floats] = {}
        self._usable: dict[tuple[bool, bool], tuple[Floats, Floats, Floats, Ints]] = {}

    def beyond(self, points: Floats, riding: bool, walked_only: bool = False) -> tuple[Floats, Ints]:
        """Metres outside the tolerance of the nearest stretch, negative within it, and that stretch's number.

        For someone on foot, a road that was ridden has the narrowest tolerance there is.
        """
        if (how := (riding, walked_only)) not in self._usable:
            for_walking = -np.inf if walked_only else ON_FOOT.least_tolerance_m
            widths = self._widths if riding else np.where(self.ridden, for_walking, self._widths)
            usable = widths > 0
            self._usable[how] = self.starts[usable], self.ends[usable], widths[usable], self.owner[usable]
        starts, ends, widths, owners = self._usable[how]
        off, edge = lines.nearest(points, starts, ends, widths)
        return off, owners[edge] if len(owners) else edge

    def in_hull(self, positions: Floats) -> Flags:
        """Whether each position lies in the convex hull of what was walked in its square."""
        within, squares = np.zeros(len(positions), bool), segment_of(positions, HULL_SIDE_M)
        for square in np.intersect1d(squares, self._walked[1]).tolist():
            here = squares == square
            within[here] = inside(positions[here], self._hull(square))
        return within

    def hulls(self) -> list[Floats]:
        every = map(self._hull, np.unique(self._walked[1]).tolist())
        return [hull for hull in every if len(hull) > 2]

    @cached_property
    def box(self) -> tuple[list[float], list[float]]:
        corners = np.concatenate([self.starts, self.ends])
        return corners.min(axis=0).tolist(), corners.max(axis=0).tolist()

    @cached_property
    def _walked(self) -> tuple[Floats, Ints]:
        starts, ends = self.starts[~self.ridden], self.ends[~self.ridden]
        counts = (lines.norm(ends - starts) // _HULL_STEP_M).astype(np.int64) + 2
        edge = np.arange(len(counts)).repeat(counts)
        share = (np.arange(len(edge)) - (counts.cumsum() - counts)[edge]) / (counts - 1)[edge]
        positions = lines.on_earth(starts[edge] + share[:, None] * (ends - starts)[edge])
        return positions, segment_of(positions, HULL_SIDE_M)

    def _hull(self, square: int) -> Floats:
        if square not in self._hulls:
            positions, squares = self._walked
            self._hulls[square] = convex_hull(positions[squares == square])
        return self._hulls[square]


class Course:
    """A sampled trip on a grid that has 20 squares across its extent, ready to be compared with many masters."""

    def __init__(self, sampled: Sequence[Stretch]) -> None:
        points = np.concatenate([each.points for each in sampled])
        riding = np.repeat([each.riding for each in sampled], [len(each.points) for each in sampled])
        side = float(lines.norm(np.ptp(points, axis=0))) / SEGMENTS_ACROSS
        side = max(side, min(each.tolerance_m for each in sampled))
        self._squares = in_order_passed(segment_of(lines.on_earth(points), side))
        rows = {manner: np.flatnonzero(riding == manner) for manner in {each.riding for each in sampled}}
        self._manners = [(manner, own, points[own]) for manner, own in rows.items()]

    def chain_along(self, master: Edges) -> str:
        """Which of the squares that it passes match the master."""
        matched = np.zeros(len(self._squares), np.bool_)
        for manner, rows, points in self._manners:
            matched[rows] = master.beyond(points, manner, walked_only=True)[0] <= 0
        return chain(self._squares, matched)
