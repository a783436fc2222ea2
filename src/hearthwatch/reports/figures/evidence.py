"""The pictures that show why an alert was raised."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

import polars as pl

from hearthwatch.reports import words
from hearthwatch.reports.episodes import Episode
from hearthwatch.reports.figures.measure import Point, measure
from hearthwatch.reports.figures.signs import around, signs
from hearthwatch.reports.figures.style import (
    COLOURS,
    MILLISECONDS_A_DAY,
    Figure,
    date_axis,
    edge,
    shading,
)
from hearthwatch.reports.person import Person, day_at
from hearthwatch.timeline.extras import DESCRIBED

MOST_MEASURES = 2


def evidence(person: Person, episode: Episode, series: Mapping[str, Sequence[Point]]) -> list[tuple[str, Figure]]:
    """Captions and figures."""
    first = max(person.first, day_at(episode.since) - timedelta(28))
    last = min(person.last, day_at(episode.raised_at) + timedelta(21))
    shown = [name for name in episode.measures if name in series][:MOST_MEASURES]
    if shown:
        return [
            (one.label, measure([p for p in series[name] if first <= p.date <= last], one.unit, [episode]))
            for name, one in zip(shown, map(DESCRIBED.__getitem__, shown), strict=True)
        ]
    if episode.topic in ("outdoors", "vitals"):
        return []
    if episode.topic == "sensor":
        heard = person.activations.filter(pl.col("sensor").eq_missing(episode.sensor))
        if not heard.is_empty():
            return [(f"Signs of life from {episode.sensor} each day", _counts(person, heard, episode, first, last))]
    figure = _signs(person, episode)
    caption = "Each sign of life around that time. The line marks the alert."
    for start, end, _ in person.spans_of("outage"):
        if start <= episode.raised_at <= end and end - start > timedelta(1):
            caption += f" Nothing more was heard before {words.moment(end)}, so that time is not covered."
    return [(caption, figure)] if figure else []


def _counts(person: Person, heard: pl.DataFrame, episode: Episode, first: date, last: date) -> Figure:
    counts = dict(heard.group_by("day").len().iter_rows())
    days = range((first - person.first).days, (last - person.first).days + 1)
    until = day_at(episode.closed_at) if episode.closed_at else last
    bars = {
        "type": "bar",
        "x0": str(first),
        "dx": MILLISECONDS_A_DAY,
        "y": [counts.get(day, 0) for day in days],
        "marker": {"color": COLOURS["some"]},
        "hovertemplate": "%{x}<br>%{y}<extra></extra>",
    }
    shapes = [shading(edge(day_at(episode.since), -1), edge(until, 1), COLOURS[episode.level])]
    # A day without a bar must not pass for a day without life.
    shapes += [shading(edge(day, -1), edge(day, 1), COLOURS["muted"]) for day in person.dates_of("outage")]
    return {
        "data": [bars],
        "layout": {"height": 150, "xaxis": date_axis(first, last), "yaxis": {"nticks": 4}, "shapes": shapes},
    }


def _signs(person: Person, episode: Episode) -> Figure | None:
    period = around(episode.since, episode.raised_at, person.standing.last_at)
    near = person.activations.filter(pl.col("time").is_between(*period)).select("time", "sensor")
    return signs(near.iter_rows(), period, episode.since, episode.raised_at, episode.level)
