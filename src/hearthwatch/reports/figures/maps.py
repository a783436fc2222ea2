"""Maps on a plain background, in metres from home. They fetch nothing."""

from collections.abc import Callable, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from hearthwatch.insights.risk import Moment
from hearthwatch.insights.routes import RouteMap
from hearthwatch.methods.geo import mercator, project
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.whereabouts import UsualPlace
from hearthwatch.reports.figures.style import COLOURS, Figure, label, upright, wall

HEIGHT, MOST_POINTS = 340, 3_000
_RISK_SCALE = [[0, COLOURS["life"]], [0.5, COLOURS["notice"]], [1, COLOURS["urgent"]]]
_HEAT_SCALE = [[0, "rgba(255,214,102,0)"], [0.12, "rgba(255,205,80,.6)"], [0.5, "rgba(250,175,50,.75)"], [1, "#e07b00"]]
_HEAT_CELLS = 64  # each way
NEAR_M = 1_500.0
Origin = tuple[float, float]


def overview(known: RouteMap, positions: Floats, is_outlier: Flags, origin: Origin, reach_m: float) -> Figure:
    """`positions` are rows of latitude and longitude. It shows those within `reach_m` of the origin."""
    is_near = np.hypot(*_metres(positions, origin)) <= reach_m
    dots = _dots(*_metres(positions[is_near], origin), is_outlier[is_near])
    return _framed([*_known(known, origin), *dots, _places(known.places, origin)], positions[is_near], origin)


def visited(places: Sequence[UsualPlace], positions: Floats, is_outlier: Flags, origin: Origin, layers: str) -> Figure:
    """A square that tiles can lie behind. `layers` is "positions", "heat" or "both"."""
    east, north = mercator(positions[:, 0], positions[:, 1], *origin)
    half = 100 + 0.6 * float(max(np.ptp(east), np.ptp(north)))
    middles = (float(metres.min() + metres.max()) / 2 for metres in (east, north))
    across, up = ([middle - half, middle + half] for middle in middles)
    data = [] if layers == "positions" else [_heat(east, north, across, up)]
    data += [] if layers == "heat" else _dots(east, north, is_outlier)
    data.append(_places([place for place in places if place.name or place.is_home], origin, mercator))
    plain = {"showticklabels": False, "ticks": "", "showgrid": False, "constrain": "domain"}
    layout = {"xaxis": plain | {"range": across}, "yaxis": plain | {"range": up, "scaleanchor": "x"}}
    return {"data": data, "layout": layout | {"margin": dict.fromkeys("lrtb", 0)}}


def trip(known: RouteMap, moments: Sequence[Moment], origin: Origin, zone: ZoneInfo) -> Figure:
    moments = moments[:: 1 + len(moments) // MOST_POINTS]
    positions, risks = np.array([(one.lat, one.lon) for one in moments]), [round(one.risk, 2) for one in moments]
    marker = {"size": 5, "color": risks, "colorscale": _RISK_SCALE, "cmin": 0, "cmax": 1}
    times = [f"{datetime.fromtimestamp(one.at, zone):%H:%M}, risk {one.risk:.2f}" for one in moments]
    walked = _trace([positions], origin, "The trip: redder is riskier") | {"mode": "markers", "marker": marker}
    walked |= {"text": times, "hoverinfo": "text"}
    return _framed([*_known(known, origin), walked, _places(known.places, origin)], positions, origin)


def risk(moments: Sequence[Moment], told_at: Sequence[float], zone: ZoneInfo) -> Figure:
    moments = moments[:: 1 + len(moments) // MOST_POINTS]
    times = {"type": "scatter", "mode": "lines", "x": [wall(datetime.fromtimestamp(one.at, zone)) for one in moments]}
    far = [None if np.isnan(one.from_home_m) else round(one.from_home_m) for one in moments]
    data = [
        times | {"name": "Metres from home", "y": far, "yaxis": "y2", "line": {"color": COLOURS["outing"]}},
        times
        | {
            "name": "Risk: 1 is urgent",
            "y": [round(one.risk, 2) for one in moments],
            "line": {"color": COLOURS["urgent"]},
        },
    ]
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    layout = {
        "xaxis": {"type": "date", "tickformat": "%H:%M"},
        "yaxis": {"range": [0, 1.1 * max(1, *(one.risk for one in moments))]},
        "yaxis2": {"overlaying": "y", "side": "right", "rangemode": "tozero", "showgrid": False, "tickmode": "auto"},
        "shapes": [upright(wall(datetime.fromtimestamp(time, zone)), COLOURS["ink"], "dot") for time in told_at],
    }
    return {"data": data, "layout": layout | {"height": HEIGHT, "showlegend": True, "legend": legend}}


def _metres(positions: Floats, origin: Origin) -> tuple[Floats, Floats]:
    return project(positions[:, 0], positions[:, 1], *origin)


def _trace(lines: Sequence[Floats], origin: Origin, name: str) -> Figure:
    xs: list[float | None] = []
    ys: list[float | None] = []
    for line in lines:
        east, north = _metres(line, origin)
        xs += [*east.round().tolist(), None]
        ys += [*north.round().tolist(), None]
    return {"type": "scatter", "mode": "lines", "x": xs[:-1], "y": ys[:-1], "name": name, "hoverinfo": "skip"}


def _known(known: RouteMap, origin: Origin) -> list[Figure]:
    ground = _trace([np.vstack([hull, hull[:1]]) for hull in known.ground.hulls()], origin, "Known ground")
    lines = [line.positions for route in known.routes for line in route.lines]
    return [
        ground | {"mode": "none", "fill": "toself", "fillcolor": COLOURS["rule"]},
        _trace(lines, origin, "Usual routes") | {"line": {"color": COLOURS["info"], "width": 1}},
    ]


def _dots(east: Floats, north: Floats, is_outlier: Flags) -> list[Figure]:
    usual = {"size": 4, "color": COLOURS["info"], "opacity": 0.7}
    apart = {"size": 8, "symbol": "x", "color": COLOURS["urgent"], "line": {"color": "#fff", "width": 0.5}}
    dots = []
    for chosen, name, marker in ((~is_outlier, "Positions", usual), (is_outlier, "Outlying positions", apart)):
        spots = _thinned(np.column_stack((east, north))[chosen])
        dots.append(_markers(spots[:, 0], spots[:, 1], name, marker))
    return dots


def _thinned(spots: Floats) -> Floats:
    """One in each square of a grid, so that crowds are thinned and a lone position is never dropped."""
    side = 1.0
    while len(spots) > MOST_POINTS:
        spots, side = spots[np.unique(spots // side, axis=0, return_index=True)[1]], 2 * side
    return spots


def _markers(east: Floats, north: Floats, name: str, marker: Figure) -> Figure:
    where = {"x": east.round().tolist(), "y": north.round().tolist()}
    return where | {"type": "scatter", "mode": "markers", "name": name, "marker": marker, "hoverinfo": "skip"}


def _heat(east: Floats, north: Floats, across: list[float], up: list[float]) -> Figure:
    """On a scale of logarithms, or home would hide everywhere else."""
    counts, ys, xs = np.histogram2d(north, east, _HEAT_CELLS, (up, across))
    blur = np.exp(-0.5 * np.subtract.outer(*[np.arange(_HEAT_CELLS)] * 2) ** 2)
    heat = np.log1p(blur @ counts @ blur)
    cells = {"z": ((heat / heat.max()) ** 0.75).round(2).tolist(), "x": xs.tolist(), "y": ys.tolist()}
    look = {"colorscale": _HEAT_SCALE, "zmin": 0, "zmax": 1, "zsmooth": "best", "showscale": False}
    return cells | look | {"type": "heatmap", "name": "Heat", "hoverinfo": "skip"}


def _places(
    places: Sequence[UsualPlace], origin: Origin, plane: Callable[..., tuple[Floats, Floats]] = project
) -> Figure:
    names = [label(place.name or ("Home" if place.is_home else str(place.number))) for place in places]
    lat, lon = np.array([(place.lat, place.lon) for place in places]).reshape(-1, 2).T
    marked = _markers(*plane(lat, lon, *origin), "Places", {"size": 8, "symbol": "square", "color": COLOURS["ink"]})
    font = {"color": COLOURS["ink"], "shadow": "0 0 3px #fff, 0 0 3px #fff, 0 0 3px #fff"}
    return marked | {"mode": "markers+text", "text": names, "textposition": "top center", "textfont": font}


def _framed(data: list[Figure], shown: Floats, origin: Origin) -> Figure:
    ranges = [[float(metres.min(initial=0)), float(metres.max(initial=0))] for metres in _metres(shown, origin)]
    room = 100 + 0.06 * max(high - low for low, high in ranges)
    across, up = (
        {"range": [low - room, high + room], "ticksuffix": " m", "exponentformat": "none"} for low, high in ranges
    )
    axes = {"xaxis": across | {"showgrid": True}, "yaxis": up | {"scaleanchor": "x"}}
    return {"data": data, "layout": axes | {"height": HEIGHT}}
