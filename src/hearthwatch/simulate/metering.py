"""The readings of things that stay on for a while: a hob's power, a tap's flow, lights, and doors held open."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from hearthwatch.methods.periods import Periods
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import HOUR, MINUTE, hour_of
from hearthwatch.simulate.clock import Clock
from hearthwatch.simulate.home import LIT_ROOMS
from hearthwatch.simulate.routine import Diary, Run
from hearthwatch.simulate.story import Episode

_LINGERS = 2 * MINUTE  # a light, after they leave its room


def periods_on(runs: Sequence[Run], thing: str) -> Periods:
    """In whole seconds."""
    return Periods.of((run.start // 1, run.end // 1) for run in runs if run.thing == thing and run.end >= run.start + 1)


def lights(diary: Diary, clock: Clock, episodes: Sequence[Episode], rng: np.random.Generator) -> Iterator[Run]:
    """On in a room that is in use after dusk, and now and then forgotten while they are out."""
    careless = [episode for episode in episodes if episode.what == "lights left on"]
    for visit, following in zip(diary.visits, diary.visits[1:], strict=False):
        if visit.room in LIT_ROOMS and visit.liveliness > 0.05 and not 8 <= hour_of(visit.start, clock.zone) < 17:
            yield Run(f"{visit.room} light", visit.start + 2, visit.end + _LINGERS)
        if following.start > visit.end + 10 * MINUTE:
            chance = 0.9 if any(one.start <= visit.end < one.end for one in careless) else 0.08
            forgotten = [room for room in LIT_ROOMS if rng.random() < chance]
            yield from (Run(f"{room} light", visit.start - MINUTE, following.end) for room in forgotten)


def power(on: Periods, clock: Clock, rng: np.random.Generator) -> pl.DataFrame:
    """Watts, at each change and every half hour. It heats up, and then its thermostat cycles."""
    heating = [np.zeros((0, 2))]
    for start, end in on.pairs():
        cycle = rng.uniform(60, 300)
        ons = np.append(start, np.arange(start + rng.uniform(3, 8) * MINUTE, end, cycle)).round()
        offs = np.append(ons[1:] - round(0.6 * cycle), end).clip(ons + 1)
        heating.append(np.column_stack((ons, offs))[ons < end - 1])
    return _metered(Periods(*np.concatenate(heating).T), np.arange(clock.start, clock.end, HOUR / 2), 1800, 2.5, rng)


def flow(on: Periods, rng: np.random.Generator) -> pl.DataFrame:
    """Litres a minute, every 20 s while it runs, and 0 once when it stops."""
    ticks = np.concatenate([np.empty(0), *(np.arange(start, end, 20) for start, end in on.pairs())])
    return _metered(on, ticks, 7, 0, rng)


def _metered(on: Periods, ticks: Floats, busy: float, idle: float, rng: np.random.Generator) -> pl.DataFrame:
    at = np.unique(np.concatenate((on.starts, on.ends, ticks)))
    levels = np.where(on.holds(at), busy, idle) * rng.uniform(0.9, 1.1, len(at))
    return pl.DataFrame({"at": at, "value": levels.round(1)}).cast({"value": pl.String})
