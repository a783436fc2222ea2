"""What all figures share: colours, axes, and safe labels."""

import html
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

Figure = dict[str, Any]

MILLISECONDS_A_DAY = 86_400_000
# The page's style sheet takes these too, so that its keys match the figures.
COLOURS = {
    "ink": "#22302f",
    "muted": "#5d6b69",
    "rule": "#e4e2da",
    "still": "#f6f6f0",
    "some": "#9ccbc2",
    "life": "#11625b",
    "band": "#d9ebe7",
    "outing": "#a9c8f0",
    "away": "#b9a7dd",
    "visitors": "#e9a8c3",
    "outage": "#c6c6c3",
    "fault": "#8a5a3c",
    "urgent": "#b8322a",
    "notice": "#b96a08",
    "info": "#4a6f96",
}
LIFE_SCALE = [[0, COLOURS["still"]], [0.35, COLOURS["some"]], [1, COLOURS["life"]]]
HATCHED = {
    "color": COLOURS["outage"],
    "pattern": {"shape": "/", "fgcolor": "#fff", "bgcolor": COLOURS["outage"], "size": 6},
}

_AXIS = {"fixedrange": True, "zeroline": False, "gridcolor": COLOURS["rule"], "automargin": True}
TEMPLATE = {
    "layout": {
        "font": {
            "family": "-apple-system, 'Segoe UI', Roboto, Arial, sans-serif",
            "size": 11,
            "color": COLOURS["muted"],
        },
        "margin": {"l": 46, "r": 12, "t": 8, "b": 26},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "showlegend": False,
        "dragmode": False,  # so that a finger scrolls the page
        "barmode": "overlay",
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "#fff", "bordercolor": COLOURS["rule"], "font": {"color": COLOURS["ink"]}},
        "xaxis": _AXIS
        | {"showgrid": False, "ticks": "outside", "ticklen": 3, "tickcolor": COLOURS["outage"], "tickangle": 0},
        "yaxis": _AXIS | {"ticklabelstandoff": 4},
    }
}


class Picture(NamedTuple):
    """A place on the page, which the script fills with the figure of this number."""

    caption: str
    number: int
    height: int


def label(text: str, longest: int = 22) -> str:
    """Plotly reads tags and links in its labels, so users' text must be escaped.

    >>> label("binary_sensor.kitchen_motion"), label("light.hall"), label("<b>")
    ('kitchen_motion', 'light.hall', '&lt;b&gt;')
    """
    if len(text) > longest:
        text = re.sub(r"^[a-z_]+\.(?=\w+$)", "", text)  # the domain of one of Home Assistant's entities says least
    if len(text) > longest:
        text = f"{text[: longest // 2 - 1]}…{text[-(longest // 2) :]}"  # names often differ only at one end
    return html.escape(text, quote=False)


def wall(when: datetime) -> str:
    """Plotly knows no time zones, and shows what it is given."""
    return when.replace(tzinfo=None).isoformat(" ", "seconds")


def edge(day: date, side: int) -> str:
    """The left (-1) or right (1) edge of a day's column."""
    return wall(datetime.combine(day, time()) + side * timedelta(hours=12))


def date_axis(first: date, last: date) -> Figure:
    days = (last - first).days + 1
    axis: Figure = {"type": "date", "range": [edge(first, -1), edge(last, 1)], "hoverformat": "%a %-d %b %Y"}
    if days <= 5:  # or Plotly would put several ticks in a day
        axis["dtick"] = MILLISECONDS_A_DAY
    return axis | {"tickformat": "%-d %b" if days < 300 else "%b %Y"}


def rows_axis(names: Sequence[str]) -> Figure:
    ticks = {"tickvals": list(range(len(names))), "ticktext": [label(name) for name in names]}
    return ticks | {"range": [len(names) - 0.5, -0.5]}


def shading(start: str, end: str, colour: str) -> Figure:
    box = {"type": "rect", "x0": start, "x1": end, "yref": "paper", "y0": 0, "y1": 1}
    return box | {"fillcolor": colour, "opacity": 0.13, "line": {"width": 0}}


def upright(at: str, colour: str, dash: str = "solid") -> Figure:
    line = {"color": colour, "width": 1.5, "dash": dash}
    return {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1, "line": line}
