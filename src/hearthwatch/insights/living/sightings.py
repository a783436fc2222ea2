"""Where in the home the person was, from each sign of life to the next."""

import re
from dataclasses import dataclass

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.methods.periods import NEVER, Periods
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.guess import english_words
from hearthwatch.timeline import columns as c
from hearthwatch.timeline.stretches import LONGEST_HOLD

DINING = c.OUTSIDE + 1  # a place of its own here; the timeline takes it for a living room
_DINING = re.compile(r"dining|(dinner|kitchen|breakfast) ?table")


@dataclass(frozen=True)
class Sightings:
    """One entry for each sign of life. It stands for the time until the next."""

    time: Floats
    until: Floats
    sensor: Ints
    senses: Ints
    place: Ints
    room: Ints
    is_release: Flags

    @property
    def length(self) -> Floats:
        return self.until - self.time

    @property
    def is_seen(self) -> Flags:
        """Whether the sensor watches the room, so that silence after it means keeping still there."""
        return np.asarray(((self.senses == c.MOTION) | (self.senses == c.PRESENCE)) & ~self.is_release)

    def during(self, chosen: Flags) -> Periods:
        return Periods.joining(self.time[chosen], self.until[chosen])

    def holds(self, place: int) -> Periods:
        """When a mat or a radar in this kind of place said that someone was there."""
        held = NEVER
        for sensor in np.unique(self.sensor[(self.senses == c.PRESENCE) & (self.place == place)]):
            times, released = self.time[self.sensor == sensor], self.is_release[self.sensor == sensor]
            whole = ~released[:-1] & released[1:] & (np.diff(times) < LONGEST_HOLD)
            held |= Periods.joining(times[:-1][whole], times[1:][whole])
        return held


def named(life: Life, words: re.Pattern[str]) -> Flags:
    """The sensors whose room or name has these words, once it is put into English."""
    names = (f"{english_words(one.room)} {english_words(one.name)}" for one in life.home.sensors)
    return np.array([bool(words.search(name)) for name in names], np.bool_)


def places_of(life: Life) -> Ints:
    """For each sensor, its kind of place; -1 if it gives no sign of life."""
    traits = life.home.traits
    dining = named(life, _DINING) & np.isin(traits[:, c.SENSES], (c.MOTION, c.PRESENCE))
    places = np.where(dining, DINING, traits[:, c.PLACE])
    return np.where(traits[:, c.SENSES] == c.NOTHING, -1, places)


def sightings_of(life: Life) -> Sightings:
    signs, traits = life.signs.compress(life.signs[:, c.ROLE] <= c.RELEASE, axis=0), life.home.traits
    time, sensor = signs[:, c.TIME].copy(), signs[:, c.SENSOR].astype(np.int64)
    return Sightings(
        time,
        np.append(time, life.end)[1:],
        sensor,
        traits[:, c.SENSES][sensor],
        places_of(life)[sensor],
        traits[:, c.ROOM][sensor],
        signs[:, c.ROLE] == c.RELEASE,
    )
