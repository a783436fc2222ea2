"""The readings around an alert."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from hearthwatch.reports.figures.style import COLOURS, Figure, rows_axis, shading, upright, wall

_MOST_SENSORS = 12


def around(since: datetime, raised_at: datetime, last_at: datetime) -> tuple[datetime, datetime]:
    """The period to show. `last_at` is as far as anything is known."""
    margin = min(max(raised_at - since, timedelta(hours=3)), timedelta(hours=24))
    return since - margin, min(raised_at + margin, last_at + timedelta(minutes=10))


def signs(
    heard: Iterable[tuple[datetime, str]], period: tuple[datetime, datetime], since: datetime, at: datetime, level: str
) -> Figure | None:
    """`heard` has times and sensors. The trouble is shaded from `since` to the alert, `at`."""
    near = list(heard)
    if not near:
        return None
    # In a home with many sensors, those heard closest to the start of the trouble say most.
    closest = list(dict.fromkeys(name for _, name in sorted(near, key=lambda one: abs(one[0] - since))))
    rows = {name: row for row, name in enumerate(sorted(closest[:_MOST_SENSORS]))}
    names = [*rows, *["All others"] * (len(closest) > _MOST_SENSORS)]
    marks = dict.fromkeys((wall(time)[:16], rows.get(name, len(rows))) for time, name in near)
    ticks = {
        "x": [time for time, _ in marks],
        "y": [row for _, row in marks],
        "type": "scatter",
        "mode": "markers",
        "marker": {"symbol": "line-ns", "size": 9, "line": {"color": COLOURS["life"], "width": 1.3}},
        "hovertemplate": "%{x|%a %H:%M}<extra></extra>",
    }
    layout = {
        "height": 64 + 18 * len(names),
        "margin": {"b": 38},  # for two lines
        "xaxis": {"type": "date", "range": [*map(wall, period)], "tickformat": "%H:%M\n%a %-d %b"},
        "yaxis": rows_axis(names),
        "shapes": _trouble(since, at, level),
    }
    return {"data": [ticks], "layout": layout}


def amounts(times: Sequence[datetime], values: Sequence[float], since: datetime, at: datetime, level: str) -> Figure:
    """One sensor's readings, as dots: a line would bridge the time between them."""
    dots = {"type": "scatter", "mode": "markers", "x": [*map(wall, times)], "y": values, "cliponaxis": False}
    dots |= {"marker": {"size": 5, "color": COLOURS["life"]}, "hovertemplate": "%{x}<br>%{y}<extra></extra>"}
    return {"data": [dots], "layout": {"xaxis": {"type": "date"}, "shapes": _trouble(since, at, level)}}


def _trouble(since: datetime, at: datetime, level: str) -> list[Figure]:
    return [shading(wall(since), wall(at), COLOURS[level]), upright(wall(at), COLOURS[level])]
