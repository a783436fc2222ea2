"""Pacing and lapping between rooms, and restless evenings, against what is usual for this person."""

from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Chart, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import MOST_ROWS, cell, of_all
from hearthwatch.insights.usable_days import activations, fault_notes, is_usable
from hearthwatch.methods.trailing import trailing
from hearthwatch.methods.travel import END, MOVES, PACING, PATTERN, PATTERNS, START, find_travel
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clock import MINUTE, date_of
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.timeline import columns as c
from hearthwatch.timeline.days import bounds_of
from hearthwatch.timeline.measures import ROWS

LEAST_HISTORY = 11  # days
LEAST_PACING_SPREAD = 3.0  # minutes
LEAST_EVENING_SPREAD = 2.0  # changes of room an hour


@dataclass(frozen=True)
class Options:
    pause_seconds: int = 120  # a longer stay in one room ends an episode of travel
    history_days: int = 28
    deviations: float = 3.0

    def __post_init__(self) -> None:
        check_ranges(self, pause_seconds=(10, 900), history_days=(LEAST_HISTORY, 90), deviations=(1, 10))


class _Daily(NamedTuple):
    """One value for each day, NaN where unknown."""

    values: Floats
    usual: Floats
    limit: Floats

    @property
    def high(self) -> Flags:
        return self.values > self.limit

    def days(self, life: Life) -> list[int]:
        return [day.number for day in compress(life.days, self.high)]


def _judge(life: Life, values: Floats, least_spread: float, options: Options) -> _Daily:
    values = np.where([is_usable(day) for day in life.days], values, np.nan)
    usual = trailing(values, options.history_days, LEAST_HISTORY, least_spread)
    return _Daily(values, usual.mean, usual.limit(options.deviations))


def _watches_a_room(traits: Ints) -> Flags:
    """A door lies between rooms, and a kettle or a pillbox may have been given no room."""
    return np.isin(traits[:, c.SENSES], (c.MOTION, c.PRESENCE))


def _episodes(life: Life, options: Options) -> tuple[Floats, Ints]:
    """The episodes of travel on usable days, and the row of each one's day."""
    traits = life.home.traits
    signs = activations(life, _watches_a_room(traits))
    is_hall = np.isin(np.arange(len(traits)), traits[traits[:, c.PLACE] == c.HALL, c.ROOM])
    room = traits[signs[:, c.SENSOR].astype(np.int64), c.ROOM]
    episodes = find_travel(signs[:, c.TIME].copy(), room, is_hall, float(options.pause_seconds))
    starts = [bounds_of(day.number, life.context.zone).start for day in life.days]
    rows = np.searchsorted(starts, episodes[:, START], "right") - 1
    usable = np.array([is_usable(day) for day in life.days])[rows]
    return episodes[usable], rows[usable]


def _pacing(life: Life, episodes: Floats, rows: Ints, options: Options) -> _Daily:
    minutes = (episodes[:, END] - episodes[:, START]) / MINUTE * (episodes[:, PATTERN] >= PACING)
    return _judge(life, np.bincount(rows, minutes, len(life.days)).astype(float), LEAST_PACING_SPREAD, options)


def _evenings(life: Life, options: Options) -> _Daily:
    changes = np.array([day.values[ROWS["evening_room_changes"]] for day in life.days])
    return _judge(life, changes, LEAST_EVENING_SPREAD, options)


def days_of_pacing(life: Life, options: Options | None = None) -> list[int]:
    """The days that, on closing, had far more minutes of pacing and lapping than the days before."""
    options = options or Options()
    return _pacing(life, *_episodes(life, options), options).days(life)


def restless_evenings(life: Life, options: Options | None = None) -> list[int]:
    """The days whose evenings, on closing, had far more changes of room than those before."""
    return _evenings(life, options or Options()).days(life)


def _told(life: Life, daily: _Daily, what: str, unit: str) -> str:
    if not (judged := int(np.isfinite(daily.values + daily.limit).sum())):
        return f"{what}: not enough to say, since that needs {LEAST_HISTORY} earlier days at home."
    last = np.flatnonzero(daily.high)[-1:]
    amounts = "".join(f" ({daily.values[n]:.0f} {unit}; usually {daily.usual[n]:.0f})" for n in last)
    return f"{what}: {of_all(daily.days(life), judged)}{amounts}."


def study(life: Life, options: Options) -> Insight:
    traits = life.home.traits
    if len(set(traits[_watches_a_room(traits), c.ROOM])) < 2:
        raise NotEnoughError("Travel between rooms needs motion sensors in two rooms or more.")
    episodes, rows = _episodes(life, options)
    if not len(episodes):
        raise NotEnoughError("No well-covered day at home has any travel between rooms.")
    pacing, evenings = _pacing(life, episodes, rows, options), _evenings(life, options)
    counts = np.zeros((len(life.days), len(PATTERNS)), np.int64)
    np.add.at(counts, (rows, episodes[:, PATTERN].astype(np.int64)), 1)
    shares = ", ".join(f"{counts[:, n].sum() / len(episodes):.1%} {name}" for n, name in enumerate(PATTERNS))
    summary = [
        _told(life, pacing, "Far more pacing or lapping than usual", "minutes"),
        _told(life, evenings, "Restless evenings", "changes of room an hour"),
        f"Travel between rooms was {shares}. Housework, or a second person, can look like pacing; a rise says more.",
    ]
    series = (pacing.values, pacing.limit, evenings.values, evenings.limit)
    days = [
        (date_of(day.number), *counts[n].tolist(), *(cell(column[n]) for column in series))
        for n, day in enumerate(life.days)
        if is_usable(day)
    ]
    spells = [
        (
            life.local(episode[START]),
            PATTERNS[int(episode[PATTERN])],
            cell((episode[END] - episode[START]) / MINUTE),
            int(episode[MOVES]),
        )
        for episode in episodes[episodes[:, PATTERN] >= PACING][::-1][:MOST_ROWS]
    ]
    minutes, changes = ("pacing_minutes", "pacing_limit"), ("evening_room_changes", "evening_limit")
    return Insight(
        summary + fault_notes(life),
        [
            Table("days", "Travel on each day", ("date", *PATTERNS, *minutes, *changes), days),
            Table("spells", "The latest pacing and lapping", ("start", "pattern", "minutes", "moves"), spells),
        ],
        [Chart("days", "line", "date", minutes, "minutes"), Chart("days", "line", "date", changes, "an hour")],
    )
