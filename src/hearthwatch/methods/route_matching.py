"""Where a trip is going, by matching its first part with earlier trips.

Williams, Ware and Müller (2018) match whole trips, and ignore direction. Here each earlier trip votes for its
destination, the more strongly the better this trip has followed it so far; one that is being followed backwards votes
for its origin. Places that the person is not getting nearer to lose votes. The voting is our own design.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hearthwatch.methods import lines
from hearthwatch.methods.compiled import compiled
from hearthwatch.methods.masters import samples
from hearthwatch.methods.stretches import stretches
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.clock import DAY
from hearthwatch.model.fixes import FIX_TIME, LAT, LON

ELSEWHERE = -1
POINTS = 10
# A vote is multiplied by up to e to each of these powers.
FOLLOWED, SAME_START, SAME_HOUR, HEADING = 6.0, 1.0, 1.0, 2.0
BACKWARDS = 0.2
HALF_LIFE_S = 60 * DAY
_HEADING_ELSEWHERE = 0.7  # 1 is straight for a place


class Past(NamedTuple):
    """A whole earlier trip, between places that are numbered from 0."""

    fixes: Floats
    origin: int
    destination: int


def classes_of(trips: Sequence[Past], places: Floats) -> Ints:
    """A row of origin and destination for each trip, with the number after the last place's for somewhere else."""
    return np.array([(trip.origin, trip.destination) for trip in trips], np.int64) % (len(places) + 1)


def outline(fixes: Floats, count: int) -> Floats:
    """Points in space, evenly spaced along a trip from its first fix to its last."""
    points = lines.in_space(fixes[:, LAT : LON + 1])
    marks = lines.along(points)
    return lines.at(points, marks, np.linspace(0, marks[-1], count))


class RouteMatcher:
    """Foretells the end of a trip from its first fixes.

    >>> steps = np.arange(20)
    >>> north, east = (np.column_stack((30.0 * steps, a * steps, b * steps)) for a, b in ((3e-4, 0), (0, 3e-4)))
    >>> matcher = RouteMatcher([Past(north, 0, 1), Past(east, 0, 2)], np.array([[0, 0], north[-1, 1:], east[-1, 1:]]))
    >>> int(matcher.chances(east[:6]).argmax())
    2
    """

    def __init__(self, trips: Sequence[Past], places: Floats) -> None:
        """`places` has a row of latitude and longitude for each. There must be at least one trip."""
        sampled = [samples(stretches(trip.fixes)) for trip in trips]
        every = [each for trip in sampled for each in trip]
        self._points = np.concatenate([each.points for each in every])
        self._tolerance = np.repeat([each.tolerance_m for each in every], [len(each.points) for each in every])
        counts = [sum(len(each.points) for each in trip) for trip in sampled]
        self._firsts = np.cumsum([0, *counts[:-1]])
        self._lasts = self._firsts + counts - 1
        self._places = lines.in_space(places)
        self._origins, self._destinations = classes_of(trips, places).T
        self._began = np.array([trip.fixes[0, FIX_TIME] for trip in trips])
        ended = np.array([trip.fixes[-1, FIX_TIME] for trip in trips])
        self._recency = 0.5 ** ((ended.max() - ended) / HALF_LIFE_S)

    def chances(self, so_far: Floats) -> Floats:
        """For each place, and last for somewhere else."""
        points = outline(so_far, POINTS)
        least, rows = _closest(points, self._points, self._tolerance, self._firsts, self._lasts)
        onward = np.sign(np.diff(rows, axis=0))  # along each earlier trip
        stress = np.arange(1, POINTS) / np.arange(POINTS).sum()  # the latest part says most

        def votes_for(ends: Ints, direction: int, starts: Ints, weights: Floats) -> Floats:
            followed = stress @ ((1 + direction * onward) / 2 / (1 + least[1:] ** 2))
            from_start = lines.norm(self._points[starts] - points[0]) / self._tolerance[starts]
            likeness = FOLLOWED * followed + SAME_START / (1 + (from_start / 3) ** 2)
            return np.bincount(ends, weights * np.exp(likeness), len(self._places) + 1).astype(float)

        same_hour = np.exp(SAME_HOUR * np.cos((self._began - so_far[0, FIX_TIME]) * 2 * np.pi / DAY))
        votes = votes_for(self._destinations, 1, self._firsts, self._recency * same_hour)
        votes += votes_for(self._origins, -1, self._lasts, self._recency * BACKWARDS)
        nearer = lines.norm(self._places - points[0]) - lines.norm(self._places - points[-1])
        heading = np.append(nearer / max(float(lines.norm(points[-1] - points[0])), 1.0), _HEADING_ELSEWHERE)
        votes *= np.exp(HEADING * heading)
        return votes / float(votes.sum())


@compiled
def _closest(points: Floats, earlier: Floats, tolerance: Floats, firsts: Ints, lasts: Ints) -> tuple[Floats, Ints]:
    """For each point and earlier trip, how many tolerances away the trip passes, and its last row that is so near."""
    least, rows = np.empty((len(points), len(firsts))), np.zeros((len(points), len(firsts)), np.int64)
    for trip in range(len(firsts)):
        for n in range(len(points)):
            best = np.inf
            for row in range(firsts[trip], lasts[trip] + 1):
                x, y, z = earlier[row, 0] - points[n, 0], earlier[row, 1] - points[n, 1], earlier[row, 2] - points[n, 2]
                squared = (x * x + y * y + z * z) / tolerance[row] ** 2
                if squared <= best:
                    best, rows[n, trip] = squared, row
            least[n, trip] = np.sqrt(best)
    return least, rows
