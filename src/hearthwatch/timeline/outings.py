"""Outings as the phone saw them, and their agreement with the doors."""

from collections.abc import Sequence
from typing import NamedTuple

from hearthwatch.methods.geo import distance_m
from hearthwatch.model.whereabouts import Stay, Trip, UsualPlace
from hearthwatch.timeline.grid import AWAY, OUT
from hearthwatch.timeline.lulls import EMPTY_AFTER, SHORTEST_OUTING
from hearthwatch.timeline.places import COLD_START_M
from hearthwatch.timeline.stretches import Stretch

MOSTLY = 0.7


class PhoneOuting(NamedTuple):
    """From when they were seen to leave, or first seen out, to when they were seen back, or last seen out."""

    start: float
    end: float
    is_over: bool = False


def outings_of(parts: Sequence[Stay | Trip], home: UsualPlace, going_on: PhoneOuting | None) -> list[PhoneOuting]:
    """`parts` are in order, and `going_on` is the outing that was not over before the first of them."""

    def is_home(lat: float, lon: float, at_gap: bool = False) -> bool:
        return bool(distance_m(home.lat, home.lon, lat, lon) <= home.radius_m + at_gap * COLD_START_M)

    outings = [going_on] if going_on else []
    for part in parts:
        from_home = to_home = is_home(part.lat, part.lon, isinstance(part, Trip) and part.after_gap)
        if isinstance(part, Trip):
            to_home = is_home(part.to_lat, part.to_lon, part.before_gap)
        if outings and from_home:
            outings[-1] = outings[-1]._replace(is_over=True)
        if outings and not outings[-1].is_over:
            outings[-1] = PhoneOuting(outings[-1].start, part.end, to_home)
        elif not (from_home and to_home) or (isinstance(part, Trip) and part.distance_m > 3 * home.radius_m):
            outings.append(PhoneOuting(part.start, part.end, to_home))
    return [one for one in outings if not one.is_over or one.end - one.start >= SHORTEST_OUTING]


def agreed(stretches: Sequence[Stretch], outings: Sequence[PhoneOuting]) -> list[Stretch]:
    """The lulls at home that fill one of the phone's outings become one outing, with the home's exacter times.

    So an outing counts when the door missed it, and counts once when a pet or a caller cut it in two.
    """
    found = list(stretches)
    for outing in outings:
        within = [one for one in found if overlap(one, outing) >= (one[1] - one[0]) / 2]
        if sum(overlap(one, outing) for one in within) > MOSTLY * (outing.end - outing.start):
            whole = stretch_out(within[0][0], within[-1][1])
            found = sorted([*(one for one in found if not whole[0] <= one[0] < whole[1]), whole])
    return found


def stretch_out(start: float, end: float) -> Stretch:
    return start, end, AWAY if end - start >= EMPTY_AFTER else OUT


def overlap(stretch: Stretch, outing: PhoneOuting) -> float:
    return max(0.0, min(stretch[1], outing.end) - max(stretch[0], outing.start))
