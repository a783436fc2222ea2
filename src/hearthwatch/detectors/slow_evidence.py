"""How much evidence there is that a weekly series has changed, since when, and whether one sensor explains it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hearthwatch.detectors.slow_series import Series, mended
from hearthwatch.methods.compiled import compiled
from hearthwatch.methods.slow_trend import ERROR, LEVEL, SIZE, Z, fit_ramps
from hearthwatch.model.alert import Topic
from hearthwatch.model.arrays import Floats
from hearthwatch.timeline.columns import MOTION, ROOM, SENSES
from hearthwatch.timeline.home import Home
from hearthwatch.timeline.weeks import SENSOR_FLOOR, Weeks

LEAST_WEEKS = 20  # known ones
SHORTEST, EVERY = 12, 6  # weeks: the shortest slow change, and the gap between the onsets that are screened
WEEKLY = 0.47  # a week's spread over a day's, at the serial correlation of the TIHM homes
STEP_WINS = 4.0  # by this much of the squared z-score
ENDED = 1.25  # a change that stopped or turned needs this much more evidence, since many ends are tried
PLAIN_WEEKS = 4
WHOLE_VISITS = 0.8
SENSOR_Z, SENSOR_CHANGE, OTHERS_CHANGE = 3.0, 0.15, 0.25


class Fit(NamedTuple):
    """Sizes are on the measure's scale, and weeks are positions in its series."""

    first: int
    last: int
    size: float
    error: float
    before: float
    step_lead: float  # how much better the best step fits than the best slope, in squared z-scores
    slopes: Floats  # for each onset that was tried: the week, then the fields of `fit_ramps`

    @property
    def is_step(self) -> bool:
        return self.first == self.last


def fit(series: Series, ramps: Floats, values: Floats | None = None) -> Floats:
    """`values` stand in for those of the series."""
    watched, known = series.watched, np.array(series.known, np.float64).reshape(-1, 2)
    return fit_ramps(series.values if values is None else values, known, ramps, WEEKLY * watched.spread, watched.season)


@lru_cache(512)
def _slopes(earliest: int, weeks: int, every: int) -> Floats:
    firsts = np.arange(weeks - SHORTEST, earliest - 1, -every, dtype=np.float64)
    return np.column_stack((firsts, np.full(len(firsts), weeks - 1.0)))


@compiled
def _extent(values: Floats) -> tuple[int, int, int]:
    """The first and last known weeks, and how many there are."""
    first, last, count = len(values), -1, 0
    for week in range(len(values)):
        if not np.isnan(values[week]):
            first, last, count = min(first, week), week, count + 1
    return first, last, count


@compiled
def _best_score(fits: Floats, ramps: Floats, least: float, down: float, up: float) -> float:
    """Short changes are many and mostly pass, and very long ones are slight, so both need more."""
    best = 0.0
    for n in range(len(fits)):
        length = ramps[n, 1] - ramps[n, 0] + 1
        extra = 0.03 * max(34 - length, 0) + min(0.01 * max(length - 52, 0), 0.4)
        if abs(fits[n, SIZE]) >= least:
            best = max(best, abs(fits[n, Z]) / ((up if fits[n, Z] > 0 else down) + extra))
    return best


def score(series: Series, earliest: int = 0, either_way: bool = False) -> float:
    """The evidence for a change that began in the week `earliest` or later and lasts, where 1 is enough."""
    watched, (first, last, count) = series.watched, _extent(series.values)
    ramps = _slopes(max(first, earliest), last + 1, EVERY)
    if count < LEAST_WEEKS or not len(ramps):
        return 0.0
    needs = (watched.down, watched.up)
    if either_way:
        needs = tuple(need if need < np.inf else min(needs) for need in needs)  # type: ignore[assignment]
    return _best_score(fit(series, ramps), ramps, watched.least, *needs)


def describe(series: Series, earliest: int = 0) -> Fit:
    """The change that fits best, to the week: a slope, unless a step is clearly better. It needs a `score`."""
    first, last, _ = _extent(series.values)
    slopes = _slopes(max(first, earliest), last + 1, 1)
    weeks = np.arange(max(first, earliest), last + 1.0)
    ramps = np.vstack([slopes, np.column_stack((weeks, weeks))])
    fits = fit(series, ramps)
    strength = fits[:, Z] ** 2
    slope, step = int(strength[: len(slopes)].argmax()), len(slopes) + int(strength[len(slopes) :].argmax())
    lead = float(strength[step] - strength[slope])
    best = step if lead > STEP_WINS else slope
    size, error, before = fits[best, [SIZE, ERROR, LEVEL]].tolist()
    tried = np.column_stack((slopes[:, 0], fits[: len(slopes)]))
    return Fit(int(ramps[best, 0]), int(ramps[best, 1]), size, error, before, lead, tried)


def is_plain(series: Series, earliest: int) -> bool:
    """A slope that is fitted to a wandering level overstates it, so the weeks themselves must bear it out."""
    if not series.watched.plain:
        return True
    found, known = describe(series, earliest), np.flatnonzero(~np.isnan(series.values))
    known = known[max(known.searchsorted(earliest) - PLAIN_WEEKS, 0) :]
    before = series.values[known[: max(known.searchsorted(found.first), PLAIN_WEEKS)]].mean()
    return bool(np.sign(found.size) * (np.nanmean(series.values[-PLAIN_WEEKS:]) - before) >= series.watched.plain)


def line(series: Series) -> Fit:
    """One slope through the whole series. Its error is zero if there is too little to fit."""
    first, last, _ = _extent(series.values)
    (found,) = fit(series, np.array([[first, last]], np.float64))
    return Fit(first, last, found[SIZE], found[ERROR], found[LEVEL], 0.0, np.array([[first, *found]]))


def changes_in(series: Series, earliest: int = 0) -> list[tuple[Series, Fit]]:
    """With hindsight, each change in turn and in either direction, beside the series as far as that change went."""
    ends = range(len(series.values), max(earliest + SHORTEST, LEAST_WEEKS) - 1, -2)
    parts = [series._replace(values=series.values[:end]) for end in ends]
    scores = [score(part, earliest, either_way=True) / (ENDED if n else 1) for n, part in enumerate(parts)]
    if max(scores, default=0) < 1:
        return []
    part = parts[scores.index(max(scores))]
    found = describe(part, earliest)
    later = series._replace(known=[*series.known, (found.first, found.last)])
    return [(part, found), *changes_in(later, len(part.values))]


def sensor_to_blame(series: Series, found: Fit, weeks: Weeks, home: Home) -> tuple[int, float] | None:
    """The motion sensor, if any, that changed while its room's other sensors and the other rooms did not, and how.

    No sensor grows more sensitive by degrees, so only a step can put a rise down to one.
    """
    numbers, counts = weeks.of_sensors()
    counts = mended(numbers, counts, weeks, home)[:, : len(series.values)]
    is_whole = np.isnan(counts).sum(axis=1) <= np.isnan(counts).all(axis=0).sum() + 8
    is_motion, rooms = home.sensed[numbers, SENSES] == MOTION, home.sensed[numbers, ROOM]
    ramp, culprits = np.array([[found.first, found.last]], np.float64), []
    plain = series._replace(watched=series.watched._replace(spread=0.2, season=0.08))

    def change(values: Floats) -> list[float]:
        return fit(plain, ramp, values)[0, [SIZE, Z]].tolist()  # type: ignore[no-any-return]

    for row, number in enumerate(numbers):
        others = is_whole & (np.arange(len(numbers)) != row)
        if number not in series.sensors or not is_motion[row] or not (others & is_motion).any():
            continue
        own, rest = (np.log(part + SENSOR_FLOOR) for part in (counts[row], counts[others & is_motion].sum(axis=0)))
        (size, _), (apart, z) = change(own), change(own - rest)
        explains = size * found.size > 0 or series.watched.topic is Topic.SLEEP  # an unsensed room looks like rest
        if not explains or (size > 0 and not found.is_step) or abs(size) < SENSOR_CHANGE:
            continue
        mates = counts[others & (rooms == rooms[row])]
        is_room = len(mates) and change(np.log(mates.sum(axis=0) + SENSOR_FLOOR))[0] / size > 0.4
        if series.watched.name == "kitchen_minutes" and home.sensors[number].name not in series.faulty:
            # A weaker sensor loses far more activations than minutes.
            minutes = np.log(max(series.level(found.before + found.size), 1) / max(series.level(found.before), 1))
            is_room = is_room or (not len(mates) and minutes / size > WHOLE_VISITS)
        if z * np.sign(size) >= SENSOR_Z and apart / size > 0.65 and abs(size - apart) < OTHERS_CHANGE and not is_room:
            culprits.append((abs(z), -row, number, size))
    return max(culprits)[2:] if culprits else None
