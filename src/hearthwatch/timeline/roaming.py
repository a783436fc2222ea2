"""Life outdoors: cleaned fixes, stays, trips and places."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hearthwatch.methods import echoes
from hearthwatch.methods.geo import distance_m
from hearthwatch.methods.stays import GAP, MOVING, STAYING, UNSURE
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY, DAY_STARTS, day_of, time_at
from hearthwatch.model.context import Context
from hearthwatch.model.fixes import FIX_TIME, NO_FIXES
from hearthwatch.model.timeline import Column
from hearthwatch.model.whereabouts import Run, Stay, UsualPlace
from hearthwatch.timeline.days import Bounds
from hearthwatch.timeline.following import AFTER_GAP, KNOWN_AT, NO_CLEANED, STATE, Change, Follower
from hearthwatch.timeline.grid import AWAY, OUT
from hearthwatch.timeline.life_space import life_space
from hearthwatch.timeline.outings import PhoneOuting, agreed, outings_of, overlap, stretch_out
from hearthwatch.timeline.places import AROUND_M, Places, place_at
from hearthwatch.timeline.stretches import Stretch

__all__ = ["AFTER_GAP", "COLUMNS", "GAP", "KNOWN_AT", "MOVING", "STATE", "STAYING", "UNSURE", "Roaming", "Track"]

WELL_TRACKED = 12.0  # hours: with fewer, a day shows more of the tracker than of the person
REST_FADING, LEAST_RESTS, NEARLY_ALL = 0.995, 20, 0.96
COLUMNS = {
    "fixes": Column("Fixes", "{} fixes a day", "count", is_whole=True, headline=False),
    "hours_tracked": Column("Time tracked", "Tracked for {} a day", "hours", headline=False),
    "distance_m": Column("Distance travelled", "Travelling {} a day", "metres", is_whole=True),
    "max_from_home_m": Column("Furthest from home", "Going up to {} from home", "metres", is_whole=True),
    "minutes_away": Column("Time away from home", "Away from home for {} a day", "minutes", is_whole=True),
    "places": Column("Places visited", "Stopping at {} places a day", "count", is_whole=True, headline=False),
    "gyration_m": Column("Radius of gyration", "Ranging over about {}", "metres", is_whole=True, headline=False),
}


class Track(NamedTuple):
    """What became known of the person's whereabouts in one passage. Nothing in it is filled in.

    `fixes` are the newly believed ones, in order, with the columns of `model.fixes` and then `KNOWN_AT`, `STATE` and
    `AFTER_GAP`. Act on one at `KNOWN_AT`: a fix that jumps is held until the next confirms it, so its own time may be
    before the passage. Silence ends nothing: a stay or trip that a gap cut short ends when the next fix is believed.
    """

    fixes: Floats = NO_CLEANED
    changes: Sequence[Change] = ()
    heard: Floats = NO_FIXES  # every fix that came, believed or not: the phone was alive, and may have told its charge


NO_TRACK = Track()


@dataclass(slots=True)
class Roaming:
    """Home and the usual places change only when a day closes, so a detector may ask for them during any passage."""

    follower: Follower | None = None  # from the first fix
    places: Places | None = None
    counts: dict[int, int] = field(default_factory=dict)  # of the believed fixes in each open day
    named_home: UsualPlace | None = None
    outing: PhoneOuting | None = None  # the one that was not over by the last stay or trip that has been forgotten
    rhythm: Floats | None = None  # of the latest fixes, by which those of a second source are known
    rests: float = 0.0  # a fading count of long stays and gaps
    silent_rests: float = 0.0  # and of those that were a gap in one spot

    @property
    def pauses_when_still(self) -> bool:
        """Whether its silence means that they have stopped. One that is switched off often comes back elsewhere."""
        return self.rests >= LEAST_RESTS and self.silent_rests >= NEARLY_ALL * self.rests

    def take(self, fixes: Floats, until: float, context: Context) -> Track:
        if self.follower is None:
            if not len(fixes):
                return NO_TRACK
            self.follower = Follower()
        self.named_home = Places().home_given(context.places) if context.places else None
        if not len(fixes):
            return NO_TRACK
        cleaned, changes = self.follower.take(self._without_echoes(fixes, context))
        times = cleaned[:, FIX_TIME]
        while len(times):
            day = day_of(times[0], context.zone)
            count = max(1, int(times.searchsorted(time_at(day + 1, DAY_STARTS, context.zone))))
            self.counts[day], times = self.counts.get(day, 0) + count, times[count:]
        return Track(cleaned, changes, fixes)

    def home(self, context: Context) -> UsualPlace | None:
        """The one that a carer named, or else where the days begin and end. None until a day has shown that."""
        return (self.places or Places()).home_given(context.places)

    def usual_places(self, context: Context) -> list[UsualPlace]:
        """Home is among them."""
        return (self.places or Places()).usual(context.places)

    def place_at(self, lat: float, lon: float, context: Context, slack_m: float = 0.0) -> UsualPlace | None:
        return place_at(self.usual_places(context), lat, lon, slack_m)

    def is_out(self, context: Context) -> bool | None:
        """As of the latest believed fix, however old, and None if that or home is unknown. Not for detectors."""
        home = self.home(context)
        if not (home and self.follower and self.follower.runs):
            return None
        run = self.follower.runs[-1]
        return place_at([home], run.to_lat, run.to_lon, 2 * run.error_m) is None

    def agree(self, stretches: list[Stretch], bounds: Bounds) -> tuple[list[Stretch], list[Stretch]]:
        """The home's stretches as the phone corrects them, and the day's outings that only the phone saw."""
        if self.follower is None or not (home := self._home_so_far(self.follower, bounds)):
            return stretches, []
        outings = [one for one in outings_of(self.follower.parts(), home, self.outing) if one.is_over]
        stretches = agreed(stretches, outings)
        by_doors = [one for one in stretches if one[2] in (OUT, AWAY)]
        # The phone sees a return a little late, and by the next day the doors' record of it is gone.
        todays = [one for one in outings if bounds.start <= one.end - GAP < bounds.end]
        return stretches, [stretch_out(*one[:2]) for one in todays if not any(overlap(door, one) for door in by_doors)]

    def forget_positions(self, before: float) -> None:
        """Drops the positions that are dated before then. Home and the usual places stay."""
        if self.rhythm is not None and self.rhythm[echoes.LATEST, FIX_TIME] < before:
            self.rhythm = None
        if self.follower and self.follower.runs and self.follower.runs[-1].end >= before:
            self.follower.erase(before)
        elif self.follower:
            self.follower = Follower()

    def measures(self, bounds: Bounds) -> dict[str, float]:
        """Of a day that is still open."""
        return self._measures(self.follower, bounds) if self.follower else {}

    def close_day(self, bounds: Bounds, context: Context) -> dict[str, float]:
        if self.follower is None:
            return {}
        self.places = self.places or Places()
        self.places.learn(*bounds[:3], *_within(self.follower, bounds.start, bounds.end))
        for is_silent in _silent_rests(self.follower, bounds):
            self.rests, self.silent_rests = REST_FADING * self.rests + 1, REST_FADING * self.silent_rests + is_silent
        measures = self._measures(self.follower, bounds)
        if home := self.named_home or self.places.home:
            forgotten = [part for part in self.follower.parts(going_on=False) if part.end <= bounds.end]
            self.outing = next((one for one in outings_of(forgotten, home, self.outing) if not one.is_over), None)
        self.follower.forget(bounds.end)
        self.counts = {day: count for day, count in self.counts.items() if day > bounds.day}
        return measures

    def _without_echoes(self, fixes: Floats, context: Context) -> Floats:
        """Those that passed before they were known for echoes are taken off the day's count."""
        self.rhythm = echoes.new_memory() if self.rhythm is None else self.rhythm
        shown = echoes.echoes(fixes, self.rhythm)
        if not shown.any():
            return fixes
        for row in np.flatnonzero(shown > 1).tolist():
            day = day_of(fixes[row, FIX_TIME], context.zone)
            self.counts[day] = self.counts.get(day, 0) - int(shown[row]) + 1
        return fixes.compress(shown == 0, axis=0)

    def _home_so_far(self, follower: Follower, bounds: Bounds) -> UsualPlace | None:
        """Until home is known, it is told from the open days."""
        places = replace(self.places or Places())
        if not (self.named_home or places.home):
            for day, start, end in ((bounds.day - 1, bounds.start - DAY, bounds.start), bounds[:3]):
                if day > places.last_day:
                    places.learn(day, start, end, *_within(follower, start, end))
        return self.named_home or places.home

    def _measures(self, follower: Follower, bounds: Bounds) -> dict[str, float]:
        held = follower.held[:1, FIX_TIME]
        is_only_fix = not follower.runs and bool(np.any((bounds.start <= held) & (held < bounds.end)))
        if not (count := max(self.counts.get(bounds.day, 0), bounds.day in self.counts) + is_only_fix):
            return {}
        stays, runs = _within(follower, bounds.start, bounds.end)
        home = self._home_so_far(follower, bounds) if runs else None
        return {"fixes": float(count)} | life_space(bounds.start, bounds.end, stays, runs, follower.path_so_far(), home)


def _silent_rests(follower: Follower, bounds: Bounds) -> list[bool]:
    """For the day's long stays, and then the gaps that began in it."""
    stays, _ = _within(follower, bounds.start, bounds.end)
    return [False for stay in stays if stay.end - stay.start > GAP] + [
        bool(distance_m(before.to_lat, before.to_lon, after.lat, after.lon) <= AROUND_M)
        for before, after in pairwise(follower.runs)
        if bounds.start <= before.end < bounds.end
    ]


def _within(follower: Follower, start: float, end: float) -> tuple[list[Stay], list[Run]]:
    stays = [
        stay
        for stay in (*follower.ended_stays, follower.stay_so_far())
        if stay and stay.start < end and stay.end > start
    ]
    return stays, [run for run in follower.runs if run.start < end and run.end >= start]
