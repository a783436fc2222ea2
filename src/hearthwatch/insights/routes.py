"""The routes that a person travels, as Williams's categories, and the ground that they know."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Cell, Insight, Life, Table
from hearthwatch.insights.journeys import between, called, learnable, real_trips
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import MOST_ROWS
from hearthwatch.insights.travels import Travels, travels_of
from hearthwatch.methods import polyline
from hearthwatch.methods.known_ground import KnownGround, Route
from hearthwatch.methods.masters import Strand
from hearthwatch.methods.route_matching import ELSEWHERE
from hearthwatch.model.arrays import Floats
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.whereabouts import Trip, UsualPlace


@dataclass(frozen=True)
class Options:
    least_trips: int = 2
    coordinates: bool = False

    def __post_init__(self) -> None:
        check_ranges(self, least_trips=(1, 1000))


class Line(NamedTuple):
    positions: Floats  # rows of latitude and longitude; perhaps only one
    riding: bool
    tolerance_m: float


class UsualRoute(NamedTuple):
    number: int
    trips: int
    last_at: float
    distance_m: float  # the median
    minutes: float
    ends: tuple[UsualPlace | None, UsualPlace | None]  # the commonest; None is somewhere else
    master: list[Strand]

    @property
    def lines(self) -> list[Line]:
        return [Line(polyline.decode(text), riding, tolerance) for text, riding, tolerance in self.master]

    @property
    def by(self) -> str:
        return "vehicle" if any(strand.riding for strand in self.master) else "foot"


class RouteMap(NamedTuple):
    """What a map needs."""

    routes: list[UsualRoute]  # the most travelled first
    ground: KnownGround  # `hulls()` gives polygons
    places: list[UsualPlace]
    trips: int  # that were learnt
    left_out: int  # trips that raised an alert


def route_map(life: Life, before: float = np.inf) -> RouteMap:
    travels, ground = travels_of(life), KnownGround()
    trips = [trip for trip in learnable(travels, life) if trip.start < before]
    members: dict[int, list[Trip]] = defaultdict(list)
    for trip in trips:
        if route := ground.learn(travels.fixes_of(trip)):
            members[route.number].append(trip)
    routes = [_described(route, members[route.number], travels) for route in ground.routes]
    left_out = sum(trip.start < before for trip in real_trips(travels)) - len(trips)
    return RouteMap(sorted(routes, key=lambda route: -route.trips), ground, travels.places, len(trips), left_out)


def study(life: Life, options: Options) -> Insight:
    found = route_map(life)
    if not found.routes:
        raise NotEnoughError("No trip outdoors has been seen.")
    shown = [route for route in found.routes if route.trips >= options.least_trips]
    summary = [
        f"{found.trips} trips were sorted into routes. Of those still remembered, {len(shown)} were travelled "
        f"at least {options.least_trips} times, and hold {sum(route.trips for route in shown)} of the trips."
    ]
    rows: list[list[Cell]] = []
    for route in shown[:MOST_ROWS]:
        one, other = (called(place, options.coordinates) for place in route.ends)
        last = life.local(route.last_at)
        tolerance = round(max(strand.tolerance_m for strand in route.master))
        sizes = (round(route.distance_m / 1000, 1), round(route.minutes), tolerance)
        rows.append([route.number + 1, one, other, route.by, route.trips, *sizes, last])
    if rows:
        summary.append("The commonest is between {1} and {2}, by {3}: {5} km, in about {6} minutes.".format(*rows[0]))
    if found.left_out:
        summary.append(f"Left out, since they raised an alert and nobody said that they were fine: {found.left_out}.")
    columns = ("route", "one_end", "other_end", "by", "trips", "km", "minutes", "tolerance_m", "last")
    tables = [Table("routes", "Usual routes", columns, rows)]
    return Insight(summary, [*tables, *(_shapes(shown, found.ground) if options.coordinates else ())])


def _described(route: Route, trips: Sequence[Trip], travels: Travels) -> UsualRoute:
    past = between(travels.places, travels, trips)
    ends = Counter(tuple(sorted((trip.origin, trip.destination))) for trip in past).most_common(1)[0][0]
    places = [None if end == ELSEWHERE else travels.places[end] for end in ends]
    one, other = sorted(places, key=lambda place: (place is None, not (place and place.is_home)))
    metres, seconds = np.median([(trip.distance_m, trip.end - trip.start) for trip in trips], axis=0).tolist()
    return UsualRoute(route.number, route.trips, route.last_at, metres, seconds / 60, (one, other), route.master)


def _shapes(routes: Sequence[UsualRoute], ground: KnownGround) -> list[Table]:
    masters: list[list[Cell]] = [
        [route.number + 1, strand.riding, round(strand.tolerance_m), strand.polyline]
        for route in routes
        for strand in route.master
    ]
    hulls = [[polyline.encode(hull)] for hull in ground.hulls()]
    return [
        Table("masters", "Routes as encoded polylines", ("route", "riding", "tolerance_m", "polyline"), masters),
        Table("hulls", "Ground known on foot, as encoded polygons", ("polyline",), hulls),
    ]
