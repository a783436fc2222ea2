"""Time out of the home, judged with hindsight. The timeline has to judge a silence as it begins."""

import re

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.living.sightings import Sightings, named
from hearthwatch.insights.usable_days import spans
from hearthwatch.methods.periods import Periods
from hearthwatch.model.arrays import Flags
from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.model.timeline import SpanKind
from hearthwatch.timeline import columns as c

DOOR_REACH = 90.0  # seconds in which sensors near the door may still fire, or fire first
SHORTEST_ABSENCE = 4 * MINUTE  # three times as long without a door to show it
ALONE = 10 * MINUTE
_ENTRANCE = re.compile(r"entr(y|ance)|porch|foyer|(front|back|main|outside) ?door")


def exits_of(life: Life) -> Flags:
    """The outside doors, or in a home that has no sensor on any, the motion sensors at its entrances."""
    senses = life.home.traits[:, c.SENSES]
    if c.DOOR in senses:
        return np.asarray(senses == c.DOOR)
    return np.asarray(named(life, _ENTRANCE) & (senses == c.MOTION))


def _is_flicker(where: Sightings) -> Flags:
    """Up to three readings of a single motion sensor, with nothing else near them."""
    begins = np.append(True, where.length[:-1] >= ALONE)
    burst = begins.cumsum() - 1
    others = (where.senses != c.MOTION) | (where.sensor != where.sensor[begins][burst])
    return np.asarray((np.bincount(burst, 1 + 3 * others) <= 3)[burst])


def _between_exits(life: Life, where: Sightings, ignored: Flags) -> Periods:
    exits, kept = where.time[exits_of(life)[where.sensor]], np.flatnonzero(~ignored)
    quiet = np.diff(where.time[kept]) >= SHORTEST_ABSENCE * (1 if c.DOOR in where.senses else 3)
    last, following = kept[:-1][quiet], kept[1:][quiet]
    start, end = where.time[last], where.time[following]
    left = start - np.append(-np.inf, exits)[exits.searchsorted(start, "right")] <= DOOR_REACH
    came_back = np.append(exits, np.inf)[exits.searchsorted(end)] - end <= DOOR_REACH
    has_settled = (where.place[last] == c.BEDROOM) | ((where.senses[last] == c.PRESENCE) & ~where.is_release[last])
    # Someone who stays in bed while carers come and go flickers too, but more often, and in the bedroom.
    in_bedroom = (where.place == c.BEDROOM).cumsum()
    is_empty = (following - last - 1 <= 1 + (end - start) / (3 * HOUR)) & (
        in_bedroom[following - 1] - in_bedroom[last] <= 1 + (end - start) // (24 * HOUR)
    )
    out = left & came_back & ~has_settled & is_empty
    return Periods.joining(start[out], end[out])


def find_absences(life: Life, where: Sightings, nights: Periods) -> Periods:
    """Silences that begin and end at an exit, and those of the timeline's outings whose return a door missed."""
    outings = spans(life, SpanKind.OUTING)
    seen_in_hall = np.append(where.place, c.HALL)[where.time.searchsorted(outings.ends)] == c.HALL
    by_day = outings.lengths - nights.time_within(outings.starts, outings.ends)
    too_still = (by_day >= np.maximum(HOUR, outings.lengths / 2)) & (c.MOTION in where.senses)
    return (
        _between_exits(life, where, np.zeros(len(where.time), np.bool_))
        | _between_exits(life, where, _is_flicker(where))
        | outings[seen_in_hall | too_still]
        | spans(life, SpanKind.AWAY)
    )
