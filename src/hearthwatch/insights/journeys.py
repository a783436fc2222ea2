"""A person's trips with the usual places at their ends, as the methods for routes and destinations take them."""

from collections.abc import Sequence

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.travels import Travels
from hearthwatch.methods import lines
from hearthwatch.methods.route_matching import ELSEWHERE, Past
from hearthwatch.model.alert import DETOUR, OUTDOOR_PROMPT, Level, Outcome, Topic
from hearthwatch.model.arrays import Floats
from hearthwatch.model.fixes import LAT, LON
from hearthwatch.model.whereabouts import Trip, UsualPlace
from hearthwatch.timeline.places import place_at

SHORTEST_TRIP_M = 200.0
SLACK_M, SLACK_AT_A_GAP_M = 50.0, 150.0


def real_trips(travels: Travels) -> list[Trip]:
    return [trip for trip in travels.trips if trip.distance_m >= SHORTEST_TRIP_M and len(travels.fixes_of(trip)) > 1]


def learnable(travels: Travels, life: Life) -> list[Trip]:
    """Without those made while an alert about being outdoors was open, unless a carer said that it was fine."""
    latest = {alert.id: alert for alert in life.alerts if Topic.OUTDOORS in (alert.topic, *alert.also)}
    spans = [
        (alert.since, alert.raised_at if alert.cause == DETOUR else alert.closed_at or np.inf)
        for alert in latest.values()
        if alert.level is not Level.INFO and alert.cause != OUTDOOR_PROMPT and alert.outcome is not Outcome.WITHDRAWN
    ]
    barred = [(start, end) for start, end in spans if not any(start <= at <= end for at in life.context.fine_trips)]
    return [
        one for one in real_trips(travels) if not any(start <= one.end and one.start <= end for start, end in barred)
    ]


def called(place: UsualPlace | None, by_name: bool) -> str:
    if place is None:
        return "somewhere else"
    if by_name and place.name:
        return place.name
    return "home" if place.is_home else f"{'named ' * (place.number < 0)}place {abs(place.number)}"


def between(places: Sequence[UsualPlace], travels: Travels, trips: Sequence[Trip]) -> list[Past]:
    """Origins and destinations are indices into `places`."""

    def index(lat: float, lon: float, at_a_gap: bool) -> int:
        place = place_at(places, lat, lon, slack(at_a_gap))
        return places.index(place) if place else ELSEWHERE

    return [
        Past(
            travels.fixes_of(trip),
            index(trip.lat, trip.lon, trip.after_gap),
            index(trip.to_lat, trip.to_lon, trip.before_gap),
        )
        for trip in trips
    ]


def slack(at_a_gap: bool) -> float:
    """A tracker is often switched on late, or loses the sky early."""
    return SLACK_AT_A_GAP_M if at_a_gap else SLACK_M


def positions_of(places: Sequence[UsualPlace]) -> Floats:
    return np.array([(place.lat, place.lon) for place in places]).reshape(-1, 2)


def first_part(fixes: Floats, share: float) -> Floats:
    """The fixes up to this share of the way, by distance."""
    marks = lines.along(lines.in_space(fixes[:, LAT : LON + 1]))
    return fixes[: marks.searchsorted(share * marks[-1], "right")]
