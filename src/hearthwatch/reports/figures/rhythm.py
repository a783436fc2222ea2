"""The day-by-hour picture of a home's life: a column for each day, from 04:00 at the top."""

from collections.abc import Iterable
from datetime import datetime, time, timedelta

import numpy as np

from hearthwatch.model.clock import DAY_STARTS, day_clock
from hearthwatch.reports import words
from hearthwatch.reports.figures.style import COLOURS, HATCHED, LIFE_SCALE, MILLISECONDS_A_DAY, Figure, date_axis, label
from hearthwatch.reports.person import Person, day_at

_HOUR = timedelta(hours=1)
_OVERLAYS: dict[str, tuple[str, Figure]] = {
    "outing": ("Out", {"color": COLOURS["outing"]}),
    "visitors": ("Visitors", {"color": COLOURS["visitors"], "opacity": 0.6}),
    "away": ("Away", {"color": COLOURS["away"]}),
    "outage": ("Not covered", HATCHED),
}


def rhythm(person: Person) -> Figure:
    standing = person.standing
    begins = datetime.combine(person.first, time())
    ignored = [datetime.combine(day, time()) for day in person.dates_of("ignored")]
    spans = {
        what: [(day_clock(start), day_clock(end)) for start, end, _ in person.spans_of(what)] for what in _OVERLAYS
    }
    # Before the first reading and after the last, a blank must not pass for a quiet home.
    spans["outage"] += [
        (begins, day_clock(standing.first_at)),
        (day_clock(standing.last_at), begins + timedelta(person.length)),
        *((day, day + timedelta(1)) for day in ignored),
    ]
    hours = range(DAY_STARTS, DAY_STARTS + 25, 4)
    return {
        "data": [
            _life(person),
            *(_overlay(spans[what], *look) for what, look in _OVERLAYS.items() if spans[what]),
            _alerts(person),
        ],
        "layout": {
            "height": 330,
            "xaxis": date_axis(person.first, person.last),
            "yaxis": {
                "range": [DAY_STARTS + 24, DAY_STARTS],
                "tickvals": list(hours),
                "ticktext": [words.amount(hour, "clock") for hour in hours],
                "showgrid": False,
            },
        },
    }


def _life(person: Person) -> Figure:
    minutes = 30 if person.length <= 200 else 60
    counts = np.zeros((24 * 60 // minutes, person.length), dtype=np.int64)
    np.add.at(counts, (person.activations["minute"].to_numpy() // minutes, person.activations["day"].to_numpy()), 1)
    return {
        "type": "heatmap",
        "z": counts.tolist(),
        "x0": str(person.first),
        "dx": MILLISECONDS_A_DAY,
        "y0": DAY_STARTS + minutes / 120,
        "dy": minutes / 60,
        "zmin": 0,
        "zmax": float(np.quantile(counts[counts > 0], 0.95)) if counts.any() else 1,
        # A single movement at night matters, so it must show.
        "colorscale": [LIFE_SCALE[0], [0.01, "#dcece7"], *LIFE_SCALE[1:]],
        "showscale": False,
        "xgap": 0.001,  # with a gap Plotly paints every cell, rather than a small image that paper would blur
        "hovertemplate": f"%{{x}}<br>Signs of life in {minutes} minutes: %{{z}}<extra></extra>",
    }


def _overlay(spans: Iterable[tuple[datetime, datetime]], name: str, marker: Figure) -> Figure:
    """Bars over the picture. A span is cut where it runs from one day into the next."""
    dates, tops, lengths = [], [], []
    for start, end in spans:
        while start < end:
            begins = datetime.combine(start.date(), time())
            cut = min(end, begins + timedelta(1))
            dates.append(str(start.date()))
            tops.append(round(DAY_STARTS + (start - begins) / _HOUR, 2))
            lengths.append(round((cut - start) / _HOUR, 2))
            start = cut
    return {
        "type": "bar",
        "name": name,
        "x": dates,
        "base": tops,
        "y": lengths,
        "width": MILLISECONDS_A_DAY,
        "marker": marker | {"line": {"width": 0}},
        "hovertemplate": f"%{{x}}<br>{name}<extra></extra>",
    }


def _alerts(person: Person) -> Figure:
    episodes = person.standing.episodes
    clocks = [day_clock(episode.raised_at) for episode in episodes]
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [str(day_at(episode.raised_at)) for episode in episodes],
        "y": [round(DAY_STARTS + clock.hour + clock.minute / 60, 2) for clock in clocks],
        "text": [f"{words.moment(e.raised_at)}<br>{e.level}: {label(e.topics, 60)}" for e in episodes],
        "hoverinfo": "text",
        "cliponaxis": False,
        "marker": {
            "symbol": "diamond",
            "size": 11,
            "color": [COLOURS[episode.level] for episode in episodes],
            "line": {"color": "#fff", "width": 1.5},
        },
    }
