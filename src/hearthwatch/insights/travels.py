"""All of a person's cleaned fixes, stays, trips and places, as their monitor found them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hearthwatch.insights.base import Life, once_a_life
from hearthwatch.methods.geo import Degrees, distance_m
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY_CLOSES, day_of, time_at
from hearthwatch.model.context import Context
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.fixes import FIX_TIME
from hearthwatch.model.whereabouts import Stay, Trip, UsualPlace
from hearthwatch.timeline.days import bounds_of
from hearthwatch.timeline.following import NO_CLEANED
from hearthwatch.timeline.places import place_at
from hearthwatch.timeline.roaming import Roaming


@dataclass(frozen=True)
class Travels:
    fixes: Floats  # cleaned, with the columns of `Track.fixes`
    stays: list[Stay]  # in order; a last stay or trip that goes on ends at the last fix
    trips: list[Trip]
    places: list[UsualPlace]  # as known at the end

    @property
    def home(self) -> UsualPlace | None:
        return next((place for place in self.places if place.is_home), None)

    def place_at(self, lat: float, lon: float, slack_m: float = 0.0) -> UsualPlace | None:
        return place_at(self.places, lat, lon, slack_m)

    def from_home_m(self, lat: Degrees, lon: Degrees) -> Any:
        """NaN while home is unknown."""
        return distance_m(lat, lon, *(self.home[1:3] if self.home else (np.nan, np.nan)))

    def fixes_of(self, part: Stay | Trip) -> Floats:
        times = self.fixes[:, FIX_TIME]
        return self.fixes[times.searchsorted(part.start) : times.searchsorted(part.end, "right")]


@once_a_life
def travels_of(life: Life) -> Travels:
    return travels_in(life.fixes, life.context)


def enough_travels(life: Life) -> Travels:
    if not len((travels := travels_of(life)).fixes):
        raise NotEnoughError("There are no confirmed positions from a phone or tracker.")
    return travels


def travels_in(fixes: Floats, context: Context) -> Travels:
    roaming, cleaned, taken = Roaming(), [NO_CLEANED], 0
    parts: list[Stay | Trip | None] = []
    times = np.ascontiguousarray(fixes[:, FIX_TIME])
    for day in range(day_of(times[0], context.zone), day_of(times[-1], context.zone) + 1) if len(times) else ():
        closes_at = time_at(day, DAY_CLOSES, context.zone)
        end = int(times.searchsorted(closes_at))
        track, taken = roaming.take(fixes[taken:end], closes_at, context), end
        cleaned.append(track.fixes)
        parts += [change.part for change in track.changes if change.part.end < np.inf]
        roaming.close_day(bounds_of(day, context.zone), context)
    if roaming.follower:
        parts += [roaming.follower.stay_so_far(), roaming.follower.trip_so_far()]
    stays, trips = [one for one in parts if isinstance(one, Stay)], [one for one in parts if isinstance(one, Trip)]
    return Travels(np.concatenate(cleaned), stays, trips, roaming.usual_places(context))
