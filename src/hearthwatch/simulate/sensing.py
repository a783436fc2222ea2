"""The readings that a home's sensors make of its events, when they work and when they fail."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hearthwatch.methods.periods import Periods
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.model.sensor import Kind
from hearthwatch.simulate.clock import Clock
from hearthwatch.simulate.events import MOTION_REST_S
from hearthwatch.simulate.home import Fitting, Home
from hearthwatch.simulate.metering import flow, periods_on, power
from hearthwatch.simulate.routine import Run
from hearthwatch.simulate.story import Episode

_SECONDS_ON = {Kind.MOTION: 20, Kind.LIGHT: 5 * HOUR, Kind.PLUG: 12 * MINUTE, Kind.APPLIANCE: 2 * MINUTE}
_SECONDS_OPEN = 4


def sense(
    events: pl.DataFrame,
    runs: Sequence[Run],
    home: Home,
    clock: Clock,
    episodes: Sequence[Episode],
    rng: np.random.Generator,
) -> pl.DataFrame:
    """A row for each reading: `at`, in seconds since 1970, `sensor` and `value`."""
    times = {source: np.sort(group["at"].to_numpy()) for (source,), group in events.group_by("source")}
    frames = []
    for fitting in home.fittings:
        held = periods_on(runs, fitting.watches)
        if fitting.kind is Kind.TEMPERATURE:
            readings = _temperatures(clock, rng)
        elif fitting.kind in (Kind.HOB, Kind.TAP):
            readings = power(held, clock, rng) if fitting.kind is Kind.HOB else flow(held, rng)
        elif fitting.kind in (Kind.CALL, Kind.MESSAGE):
            readings = _saying(times.get(fitting.watches, np.empty(0)), None)
        else:
            at = times.get(fitting.watches, np.empty(0)) if fitting.watches else _automatic(fitting, clock, rng)
            at = _rested(at[rng.random(len(at)) < fitting.sees], fitting)
            is_brief = ~(held.holds(at) | held.holds(at + _SECONDS_OPEN + 1))
            brief = _switch(fitting, home, at[is_brief])
            readings = pl.concat([brief, _held(fitting, home, held)])
        for episode in episodes:
            if episode.sensor == fitting.name:
                working = readings.filter(~pl.col("at").is_between(episode.start, episode.end))
                readings = pl.concat([working, _failing(fitting, home, episode, rng)])
        frames.append(readings.with_columns(sensor=pl.lit(fitting.name)))
    return pl.concat(frames)


def _rested(at: Floats, fitting: Fitting) -> Floats:
    """Drop the events that come while the sensor is still on, or resting, after the last that it reported."""
    rest = MOTION_REST_S if fitting.kind is Kind.MOTION else _SECONDS_ON.get(fitting.kind, _SECONDS_OPEN) + 1
    kept, ready = [], -np.inf
    for instant in np.floor(at).tolist():
        if instant >= ready:
            kept.append(instant)
            ready = instant + rest
    return np.array(kept, dtype=np.float64)


def _automatic(fitting: Fitting, clock: Clock, rng: np.random.Generator) -> Floats:
    if fitting.kind is Kind.LIGHT:
        return np.array([clock.at(day, 18) for day in range(clock.days)])
    cycles = np.arange(clock.start, clock.end, 95 * MINUTE)
    return cycles + rng.uniform(0, 10 * MINUTE, len(cycles))


def _temperatures(clock: Clock, rng: np.random.Generator) -> pl.DataFrame:
    at = np.arange(clock.start, clock.end, HOUR)
    celsius = 20 - 1.5 * np.cos((at - clock.start) * 2 * np.pi / DAY) + rng.normal(0, 0.3, len(at))
    return pl.DataFrame({"at": at, "value": celsius.round(1)}).cast({"value": pl.String})


def _saying(at: Floats, value: str | None) -> pl.DataFrame:
    return pl.DataFrame({"at": at}).with_columns(value=pl.lit(value, pl.String))


def _words(fitting: Fitting) -> tuple[str, str]:
    return ("ON", "OFF") if fitting.kind in _SECONDS_ON else ("OPEN", "CLOSED")


def _switch(fitting: Fitting, home: Home, at: Floats, seconds_on: float | None = None) -> pl.DataFrame:
    if not home.off_readings:
        return _saying(at, None)
    on, off = _words(fitting)
    return pl.concat([_saying(at, on), _saying(at + (seconds_on or _SECONDS_ON.get(fitting.kind, _SECONDS_OPEN)), off)])


def _held(fitting: Fitting, home: Home, held: Periods) -> pl.DataFrame:
    """A light always says when it goes off."""
    if not (home.off_readings or fitting.kind is Kind.LIGHT):
        return _saying(held.starts, None)
    return pl.concat(map(_saying, (held.starts, held.ends), _words(fitting)))


def _failing(fitting: Fitting, home: Home, episode: Episode, rng: np.random.Generator) -> pl.DataFrame:
    length = episode.end - episode.start
    match episode.what:
        case "stuck sensor" if home.off_readings:
            return _switch(fitting, home, np.array([episode.start]), length)
        case "stuck sensor":  # with no OFF to withhold, it fires again as soon as it has rested
            return _saying(np.arange(episode.start, episode.end, MOTION_REST_S), None)
        case "chattering sensor":
            at = episode.start + np.cumsum(3 + rng.exponential(25, int(length / 20)))
            return _switch(fitting, home, at[at < episode.end], 1)
    return _saying(np.empty(0), None)
