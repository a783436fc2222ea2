"""The days on which a measure rests on the same sensors, so that a change in them is not taken for behaviour."""

from dataclasses import dataclass

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.living.watched_hours import WatchedHours
from hearthwatch.insights.usable_days import faults
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clock import DAY
from hearthwatch.model.timeline import ALTERATIONS
from hearthwatch.timeline import columns as c

MATTERS = 0.1  # of a measure's readings
MOSTLY = 0.8  # of days
LATELY = 28  # usable days
ENOUGH = 0.3  # of the home's readings


@dataclass(frozen=True)
class Working:
    works: Flags  # by day and sensor
    rates: Floats  # each sensor's readings on a usable day on which it works
    posts: Ints  # sensors of one kind in one room share a post, so that one can replace another
    usable: Flags

    def comparable(self, sensors: Flags) -> Flags:
        """The days on which these sensors were as on most days, or differed only in some that matter little."""
        some = np.asarray(self.works[:, sensors].any(axis=1))
        if not (some & self.usable).any():
            return some if sensors.any() else ~some
        differing, whole = np.zeros(len(some)), 0.0
        for post in np.unique(self.posts[sensors]):
            as_usual, strength = self._post(sensors & (self.posts == post), some & self.usable)
            usual = float(np.median(strength[as_usual & some & self.usable]))
            differing += ~as_usual * np.abs(strength - usual)
            whole += usual
        return np.asarray(some & (differing <= MATTERS * whole))

    def none_lost(self, sensors: Flags) -> Flags:
        """The days on which one of these worked, and none that matters had failed without being replaced."""
        working = self.works[:, sensors & (self.rates >= MATTERS * self.rates[sensors].sum())].sum(axis=1)
        return np.asarray(self.works[:, sensors].any(axis=1) & (working == np.maximum.accumulate(working)))

    def steady(self, sensors: Flags) -> Flags:
        """Those that worked mostly, and if possible lately. A measure of the whole home can do without the rest."""
        days, readings = np.flatnonzero(self.usable), self.rates * self.works[self.usable].sum(axis=0)
        if not len(days):
            return sensors
        mostly = self._lasting(sensors, days, MOSTLY)
        for kept in (mostly & self._lasting(sensors, days[-LATELY:], 0.5), mostly):
            if readings[kept].sum() >= ENOUGH * readings[sensors].sum():
                return kept
        return sensors

    def _lasting(self, sensors: Flags, days: Ints, share: float) -> Flags:
        """Those that worked on this share of the days, by themselves or by turns with others at their post."""
        kept = sensors & (self.works[days].mean(axis=0) >= share)
        for post in np.unique(self.posts[sensors]):
            here = sensors & (self.posts == post)
            as_usual, strength = self._post(here, self.usable)
            kept |= here & ((as_usual & (strength > 0))[days].mean() >= share)
        return np.asarray(kept)

    def _post(self, sensors: Flags, days: Flags) -> tuple[Flags, Floats]:
        """Whether as many worked as on most of these days, and the readings to be expected of them."""
        working = self.works[:, sensors].sum(axis=1)
        return working == np.bincount(working[days]).argmax(), self.works[:, sensors] @ self.rates[sensors]


def working_of(life: Life, hours: WatchedHours, time: Floats, sensor: Ints, amount: Floats) -> Working:
    """From the time, sensor and amount of each reading that shows life."""
    home, starts, ends = life.home, hours.edges[:, :1], hours.edges[:, -1:]
    count = len(home.sensors)
    daily = np.bincount(hours.rows_of(time) * count + sensor, amount, len(starts) * count).reshape(-1, count)
    joined = np.full(count, np.inf)
    np.minimum.at(joined, sensor, time)
    removed = np.array([life.context.removed.get(one.name, np.inf) for one in home.sensors])
    night_ends = ends + DAY / 3
    works = ((joined <= starts) | (joined < life.start + 2 * DAY)) & (night_ends <= removed)
    works &= ends <= time.max(initial=0) + DAY / 2  # as when hourly counts give way to single readings
    eras = np.zeros(works.shape, np.int64)  # a sensor whose sensitivity has changed is no longer the same one
    for fault in faults(life):
        number = home.numbers[fault.sensor or ""]
        works[((fault.start < night_ends) & (starts < fault.end))[:, 0], number] = False
        eras[:, number] += (starts[:, 0] >= fault.start) & (fault.what in ALTERATIONS)
    for number in np.flatnonzero(eras.any(axis=0)).tolist():
        works[:, number] &= eras[:, number] == np.bincount(eras[:, number], works[:, number] & hours.usable).argmax()
    counted = works & hours.usable[:, None]
    rates = (daily * counted).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
    return Working(works, rates, home.sensed[:, c.ROOM] * (c.APPLIANCE + 1) + home.sensed[:, c.SENSES], hours.usable)
