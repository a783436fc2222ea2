"""The routes that someone has travelled, and the ground that they therefore know.

After Williams, Ware and Müller (2018), sections 3.3 and 3.4. A trip is interpolated and compared with each category's
master by nearest neighbours, square by square. If enough of its segment chain matches, its new parts are merged into
that master; otherwise it founds a category. Direction and time of day are ignored, as in the paper.

Departures: the tolerance follows each stretch's scale; nothing is interpolated across a gap; the master must match
the trip too, so that a short errand does not join a long route that passes by; hulls have squares of a fixed size and
hold only what was walked; and routes fade.
"""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hearthwatch.methods import lines
from hearthwatch.methods.masters import HULL_SIDE_M, Course, Edges, Strand, samples, unpacked
from hearthwatch.methods.stretches import Stretch, runs, stretches
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clock import DAY
from hearthwatch.model.fixes import FIX_TIME

SIMILAR = 0.75  # the share of a chain that must match
HALF_LIFE_S = 90 * DAY
FORGOTTEN_BELOW = 0.25  # so one trip is remembered for two half-lives
FRESH_TRIPS, FRESH_FOR_S = 3, 7 * DAY
MOST_BYTES, MOST_BYTES_OF_ROUTE = 40_000, 8_000
_EDGE_M = 10.0
_ROUTE_BYTES, _STRAND_BYTES = 120, 18  # in JSON, beside the polylines


@dataclass(slots=True)
class Route:
    """A category of trips."""

    number: int  # never used for another
    master: list[Strand]
    founding: int  # how many of the master's strands come from the first trip
    trips: int
    last_at: float
    weight: float  # trips, each halved for every half-life between it and `last_at`

    def weight_at(self, now: float) -> float:
        return float(self.weight * 0.5 ** (max(now - self.last_at, 0) / HALF_LIFE_S))

    def worth_at(self, now: float) -> float:
        """Recent use counts extra, or old favourites would leave a new habit no room to begin in."""
        return self.weight_at(now) + float(FRESH_TRIPS * 0.5 ** (max(now - self.last_at, 0) / FRESH_FOR_S))

    @property
    def size(self) -> int:
        return _ROUTE_BYTES + sum(len(strand.polyline) + _STRAND_BYTES for strand in self.master)


class Located(NamedTuple):
    """An entry for each position that was asked about."""

    on_route: Flags  # within the tolerance of a known route
    on_ground: Flags  # on a route, or in a hull between walked routes
    walked: Flags  # on ground that is known from walking, not only from riding
    off_m: Floats  # beyond the nearest route's tolerance; 0 on known ground, and infinite while no route is known
    route: Ints  # the number of the nearest route, or -1


class Match(NamedTuple):
    route: Route
    chain: str  # of the trip against the master
    similarity: float  # the smaller of the matching shares of the trip's chain and the route's


@dataclass(slots=True)
class KnownGround:
    """Learns whole trips, and says where positions lie against them.

    >>> trip = np.column_stack((30.0 * np.arange(20), 54 + 0.0003 * np.arange(20), np.full(20, 2.0)))  # a walk north
    >>> ground = KnownGround()
    >>> ground.learn(trip).trips, ground.learn(trip).trips
    (1, 2)
    >>> ground.locate(np.array([54.003, 54.003]), np.array([2.0, 2.01])).off_m.round(-1).tolist()
    [0.0, 610.0]
    """

    routes: list[Route] = field(default_factory=list)
    founded: int = 0

    def locate(self, lat: Floats, lon: Floats, riding: Flags | bool = False) -> Located:
        """Where finite positions lie. Each answer is the same whatever else is asked in the call.

        Only someone who is `riding` gets the wide tolerance of a ridden route.
        """
        positions, count = np.column_stack([lat, lon]), len(lat)
        off, route, walked = np.full(count, np.inf), np.full(count, -1), np.zeros(count, bool)
        if not (self.routes and count):
            return Located(walked.copy(), walked.copy(), walked, off, route)
        edges, points = self._edges(), lines.in_space(positions)
        numbers = np.repeat([each.number for each in self.routes], [len(each.master) for each in self.routes])
        for manner in (False, True):
            if len(rows := np.flatnonzero(np.broadcast_to(riding, count) == manner)):
                off[rows], strand = edges.beyond(points[rows], manner)
                route[rows] = numbers[strand]
                walked[rows] = (off[rows] <= 0) & ~edges.riding[strand]
        if len(rows := np.flatnonzero(~walked & (off < HULL_SIDE_M))):
            walked[rows] = (edges.beyond(points[rows], False, walked_only=True)[0] <= 0) | edges.in_hull(
                positions[rows]
            )
        on_ground = walked | (off <= 0)
        return Located(off <= 0, on_ground, walked, np.where(on_ground, 0.0, off), route)

    def match(self, trip: Floats) -> Match | None:
        """The category that a trip belongs to, if any."""
        return self._match(samples(stretches(trip))) if len(trip) else None

    def learn(self, trip: Floats) -> Route | None:
        """Takes one trip's cleaned fixes, in time order, and gives the route that it joined or founded."""
        if not len(trip):
            return None
        parts, now = stretches(trip), float(trip[-1, FIX_TIME])
        sampled = samples(parts)
        if match := self._match(sampled):
            route = match.route
            route.weight, route.trips = route.weight_at(now) + 1, route.trips + 1
            route.last_at = max(route.last_at, now)
            route.master += _new_parts(sampled, _edges_of(tuple(route.master)))
        else:
            route = Route(self.founded, [Strand.of(part) for part in parts], len(parts), 1, now, 1.0)
            self.routes.append(route)
            self.founded += 1
        _trim(route)
        self.fade(now, spare=route)
        return route

    def fade(self, now: float, spare: Route | None = None) -> None:
        """Forgets routes that have long been unused, and the least used while there are too many."""
        room, kept = MOST_BYTES, set()
        for route in sorted(self.routes, key=lambda route: (route is not spare, -route.worth_at(now))):
            if route.weight_at(now) >= FORGOTTEN_BELOW and (size := route.size) <= room:
                room -= size
                kept.add(route.number)
        self.routes = [route for route in self.routes if route.number in kept]

    def forget(self, before: float) -> None:
        """Drops the routes that have not been travelled since then."""
        self.routes = [route for route in self.routes if route.last_at >= before]

    def hulls(self) -> list[Floats]:
        """Polygons of latitude and longitude."""
        return self._edges().hulls() if self.routes else []

    def _edges(self) -> Edges:
        return _every_edge(tuple(strand for route in self.routes for strand in route.master))

    def _match(self, sampled: list[Stretch]) -> Match | None:
        matches, trip, course = [], Edges(sampled), Course(sampled)
        for route in self.routes:
            master = _edges_of(tuple(route.master))
            if _overlap(trip, master) and _share(found := course.chain_along(master)) >= SIMILAR:
                back = _course_of(tuple(route.master[: route.founding])).chain_along(trip)
                matches.append(Match(route, found, min(_share(found), _share(back))))
        return max((m for m in matches if m.similarity >= SIMILAR), key=lambda m: m.similarity, default=None)


@lru_cache(256)
def _course_of(strands: tuple[Strand, ...]) -> Course:
    return Course(samples(unpacked(strands)))


def _share(chain: str) -> float:
    return chain.count("1") / len(chain)


def _overlap(one: Edges, other: Edges) -> bool:
    """A quick test that spares most comparisons: similar trips have much the same bounding box."""
    low, high, other_low, other_high = (*one.box, *other.box)
    allowed = 0.5 * max(math.dist(high, low), math.dist(other_high, other_low)) + HULL_SIDE_M
    return max(math.dist(low, other_low), math.dist(high, other_high)) <= allowed


def _new_parts(sampled: list[Stretch], master: Edges) -> list[Strand]:
    """What lies outside the master, or at the edge of its tolerance, with a point more at each end."""
    strands = []
    for each in sampled:
        new = master.beyond(each.points, each.riding, walked_only=True)[0] > -_EDGE_M
        pieces = [each.points[max(first - 1, 0) : last + 1] for first, last in runs(new) if new[first]]
        strands += [Strand.of(each._replace(points=piece)) for piece in pieces]
    return strands


def _trim(route: Route) -> None:
    """Drops the oldest additions to a master that has grown too large, and then the middle of the first trip."""
    while route.size > MOST_BYTES_OF_ROUTE:
        if len(route.master) > route.founding:
            del route.master[route.founding]
        elif route.founding > 1:
            del route.master[route.founding // 2]
            route.founding -= 1
        else:
            whole = route.master[0].stretch()
            route.master[0] = Strand.of(whole._replace(points=whole.points[: len(whole.points) // 2]))


@lru_cache(maxsize=512)
def _edges_of(master: tuple[Strand, ...]) -> Edges:
    return Edges(unpacked(master))


@lru_cache(maxsize=32)
def _every_edge(strands: tuple[Strand, ...]) -> Edges:
    """The state is copied for every live call, so what is worked out from it is kept here."""
    return Edges(unpacked(strands))
