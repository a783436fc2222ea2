"""The fixes that a phone makes of a person's journeys: noisy, with gaps and spikes, and only while it has charge."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hearthwatch.methods import lines
from hearthwatch.methods.geo import unproject
from hearthwatch.methods.periods import Periods
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.simulate.clock import Clock
from hearthwatch.simulate.errands import Errand, Journey, Walker
from hearthwatch.simulate.home import Phone
from hearthwatch.simulate.routine import Diary
from hearthwatch.simulate.story import ABSENCES, PHONE_TROUBLES, Episode
from hearthwatch.simulate.town import centre_for

_AT_REST_EVERY_S = 5 * MINUTE
_WANDERS_FOR_S = 45.0  # how long an error of position lasts
_INDOORS = 2.0  # times the noise
_DRAIN_AN_HOUR, _CHARGED_AT = 3.0, 6


def go_out(
    diary: Diary, clock: Clock, episodes: Sequence[Episode], choices: random.Random
) -> list[tuple[Errand, Journey]]:
    """A journey for each time that the front door let them out, in order."""
    walker, absences = Walker(clock, episodes, choices), [one for one in episodes if one.what in ABSENCES]
    outings = [
        walker.errand(start, end)
        for start, end in diary.outings
        if start < clock.end and not any(start < one.end and one.start < end for one in absences)
    ]
    for episode in absences:
        if episode.what != "fall" and not any(one.start < episode.start < one.end for one in absences):
            outings.append(walker.story(episode))
    return sorted(outings, key=lambda outing: outing[0].start)


def on_an_outing(episode: Episode, diary: Diary) -> Episode:
    """Puts a phone's trouble off until the next outing. A flat or silent phone stops a third of the way through."""
    later = (outing for outing in diary.outings if outing[0] >= episode.start and outing[1] - outing[0] > 20 * MINUTE)
    if episode.what not in PHONE_TROUBLES or not (outing := next(later, None)):
        return episode
    start, end = outing
    if episode.what == "phone left at home":
        return replace(episode, start=start, end=end)
    start += (end - start) / 3
    return replace(episode, start=start, end=max(end, start + episode.end - episode.start))


def fixes(
    journeys: Sequence[Journey], phone: Phone, clock: Clock, episodes: Sequence[Episode], rng: np.random.Generator
) -> pl.DataFrame:
    """A row for each fix: `at`, in seconds since 1970, `lat`, `lon`, `accuracy` and `battery`."""
    left = [one for one in episodes if one.what == "phone left at home"]
    carried = [one for one in journeys if not any(gone.start <= one.times[0] < gone.end for gone in left)]
    times = np.maximum.accumulate([clock.start, *(time for one in carried for time in one.times)])
    points = np.array([(0.0, 0.0), *(point for one in carried for point in one.points)])
    at = _moments(times, points, phone, clock, rng)
    for episode in episodes:
        if episode.what in ("flat phone", "silent phone", "outage"):
            at = at[(at < episode.start) | (at >= episode.end)]
    true = lines.at(points, times, at)
    resting: Flags = (lines.at(points, times, at + 1) == true).all(axis=1)
    spread = phone.noise_m * np.where(resting, _INDOORS, 1) * rng.lognormal(0, 0.25, len(at))
    seen = true + spread[:, None] * _wander(at, rng)
    spikes = rng.random(len(at)) < phone.spikes
    seen[spikes] += rng.normal(0, 1500, (spikes.sum(), 2))
    lat, lon = unproject(seen[:, 0], seen[:, 1], *(phone.home_at or centre_for(clock)))
    columns = {"lat": lat.round(6), "lon": lon.round(6), "accuracy": np.ceil(1.5 * spread)}
    return pl.DataFrame({"at": at, **columns, "battery": _charge(at, clock, episodes)})


def _moments(times: Floats, points: Floats, phone: Phone, clock: Clock, rng: np.random.Generator) -> Floats:
    """Often while it moves and for two minutes after, and seldom at rest, as tracking apps do to save the battery."""
    often = np.arange(clock.start, clock.end, phone.every_s)
    travelled = np.append(0, np.abs(np.diff(points, axis=0)).sum(axis=1).cumsum())
    moving = np.interp(often, times, travelled) > np.interp(often - 2 * MINUTE, times, travelled)
    due = np.arange(len(often)) % max(round(_AT_REST_EVERY_S / phone.every_s), 1) == 0
    at: Floats = often[moving | due]
    at = np.floor(at + rng.uniform(0, phone.every_s / 5, len(at)))
    gaps = []
    for start in rng.uniform(clock.start, clock.end, rng.poisson(phone.gaps * (clock.end - clock.start) / DAY)):
        gaps.append((start, start + rng.uniform(3, 25) * MINUTE))
    return at[~Periods.of(gaps).holds(at)]


def _wander(at: Floats, rng: np.random.Generator) -> Floats:
    """Errors with a spread of 1 on each axis, each much like the one just before."""
    kept = np.exp(-np.diff(at, prepend=-np.inf) / _WANDERS_FOR_S)
    fresh = np.sqrt(1 - kept**2) * (rng.normal(size=len(at)) + 1j * rng.normal(size=len(at)))
    error, errors = 0j, []
    for keep, new in zip(kept.tolist(), fresh.tolist(), strict=True):
        errors.append(error := keep * error + new)
    return np.array(errors, complex).view(np.float64).reshape(-1, 2)


def _charge(at: Floats, clock: Clock, episodes: Sequence[Episode]) -> Floats:
    """It drains by day and is charged in the small hours, but for the night before it runs flat."""
    hours = (at - clock.at(0, _CHARGED_AT)) % DAY / HOUR
    charge = np.interp(hours, [0, 18, 20, 24], [100, 100 - 18 * _DRAIN_AN_HOUR, 100, 100])
    for episode in episodes:
        if episode.what == "flat phone":
            dying = np.where(at <= episode.start, 1 + 2 * _DRAIN_AN_HOUR * (episode.start - at) / HOUR, np.inf)
            charge = np.minimum(charge, np.where(at < episode.end, dying, 5 + 40 * (at - episode.end) / HOUR))
    return charge.round()
