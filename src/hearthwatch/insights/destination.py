"""Where the trip under way is probably going (Williams, Ware and Müller 2018)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthwatch.insights import destination_model
from hearthwatch.insights.base import Cell, Insight, Life, Table
from hearthwatch.insights.destination_trial import PROBABLY
from hearthwatch.insights.journeys import SLACK_M, between, called, learnable, positions_of
from hearthwatch.insights.options import check_choices
from hearthwatch.insights.routes import route_map
from hearthwatch.insights.travels import Travels, travels_of
from hearthwatch.methods.destination_net import DestinationNet
from hearthwatch.methods.geo import distance_m
from hearthwatch.methods.route_matching import RouteMatcher
from hearthwatch.methods.stays import GAP
from hearthwatch.methods.stretches import stretches
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY, MINUTE
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.fixes import ACCURACY, FIX_TIME, LAT, LON
from hearthwatch.model.whereabouts import Trip, UsualPlace

METHODS = ("best", "matching", "lstm")
FEWEST_TRIPS = 10
STALE_AFTER = 90 * DAY  # route matching learns each day, and the LSTM only when it is trained
_WORTH_SHOWING = 0.02


@dataclass(frozen=True)
class Options:
    method: str = "best"
    coordinates: bool = False

    def __post_init__(self) -> None:
        check_choices(self, method=METHODS)


class Forecast(NamedTuple):
    trip: Trip  # it ends at the latest fix
    fixes: Floats
    off_m: float  # from known ground
    method: str
    chances: list[tuple[UsualPlace | None, float]]  # likeliest first; None is somewhere else. Empty off known ground.


def forecast(life: Life, method: str = "best") -> Forecast:
    """As in the paper, a destination is foretold only while they are on known ground."""
    travels = travels_of(life)
    trip = _under_way(travels, life.end)
    earlier = [one for one in learnable(travels, life) if one.start < trip.start]
    if len(earlier) < FEWEST_TRIPS or not travels.places:
        raise NotEnoughError(f"It takes a usual place and {FEWEST_TRIPS} earlier trips, and there are {len(earlier)}.")
    net, fixes = _net(life, method), travels.fixes_of(trip)
    ground = route_map(life, before=trip.start).ground
    located = ground.locate(fixes[-1:, LAT], fixes[-1:, LON], stretches(fixes)[-1].riding)
    off = max(float(located.off_m[0] - np.fmax(fixes[-1, ACCURACY], 0)), 0.0)
    chances: dict[UsualPlace | None, float] = {}
    if not off:
        guesser = net or RouteMatcher(between(travels.places, travels, earlier), positions_of(travels.places))
        places = [travels.place_at(lat, lon, SLACK_M) for lat, lon in net.places.tolist()] if net else travels.places
        for place, chance in zip([*places, None], guesser.chances(fixes).tolist(), strict=True):
            chances[place] = chances.get(place, 0.0) + chance
    return Forecast(trip, fixes, off, "lstm" if net else "matching", sorted(chances.items(), key=lambda pair: -pair[1]))


def study(life: Life, options: Options) -> Insight:
    found, shows = forecast(life, options.method), options.coordinates
    trip = found.trip
    began, seen = (life.local(at) for at in (trip.start, trip.end))
    off = round(found.off_m) if np.isfinite(found.off_m) else None
    so_far: list[Cell] = [began, seen, round(trip.distance_m), off, found.method]
    rows: list[list[Cell]] = []
    for place, chance in found.chances:
        if chance >= _WORTH_SHOWING:
            away = round(float(distance_m(trip.to_lat, trip.to_lon, place.lat, place.lon))) if place else None
            at = [round(place.lat, 5), round(place.lon, 5)] if place else [None, None]
            rows.append([called(place, shows), round(chance, 2), away, *at * shows])
    minutes = round((life.end - trip.end) / MINUTE)
    basis = "the trained LSTM" if found.method == "lstm" else "matching with earlier trips"
    age = f" The latest position is {minutes} minutes old." if minutes > 1 else ""
    return Insight(
        [_answer(found, shows), f"The trip began at {began:%H:%M}.{age}" + f" This goes by {basis}." * bool(rows)],
        [
            Table("destinations", "Where it may end", ("place", "chance", "away_m", *("lat", "lon") * shows), rows),
            Table("trip", "The trip so far", ("began", "last_seen", "distance_m", "off_known_m", "method"), [so_far]),
        ],
    )


def _answer(found: Forecast, shows_names: bool) -> str:
    if not found.chances:
        return "They are off the ground that they know, so there is no telling where they are going."
    place, chance = found.chances[0]
    if place is None:
        return "They are on ground that they know, but do not seem to be going to a usual place."
    where = "home" if place.is_home else f"to {called(place, shows_names)}"
    return (
        f"They are probably going {where}." if chance >= PROBABLY else f"It is unclear, but they may be going {where}."
    )


def _under_way(travels: Travels, now: float) -> Trip:
    if not len(travels.fixes):
        raise NotEnoughError("There are no positions.")
    if now - travels.fixes[-1, FIX_TIME] > GAP:
        raise NotEnoughError(f"There has been no position for over {GAP / MINUTE:.0f} minutes.")
    trip = travels.trips[-1] if travels.trips else None
    if not trip or trip.end < travels.fixes[-1, FIX_TIME] or len(travels.fixes_of(trip)) < 2:
        raise NotEnoughError("No trip is under way.")
    return trip


def _net(life: Life, method: str) -> DestinationNet | None:
    content = life.learnt.get(destination_model.NAME)
    if method == "lstm" and content is None:
        raise NotEnoughError("No LSTM has been trained. Run `hearthwatch train destinations`.")
    if method == "matching" or content is None:
        return None
    model = destination_model.load(content)
    return model.net if method == "lstm" or (model.beats_matching and life.end - model.until < STALE_AFTER) else None
