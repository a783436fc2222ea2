"""The report's maps, which are drawn only when asked for."""

from contextlib import suppress
from datetime import datetime

import numpy as np

from hearthwatch.insights import outliers_outdoors
from hearthwatch.insights.base import Life
from hearthwatch.insights.risk import risks_of
from hearthwatch.insights.routes import route_map
from hearthwatch.insights.travels import travels_of
from hearthwatch.methods.dbscan import NOISE
from hearthwatch.methods.geo import distance_m
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.fixes import LAT, LON
from hearthwatch.reports import words
from hearthwatch.reports.figures import maps
from hearthwatch.reports.figures.style import Figure

MOST_TRIPS = 4


def maps_of(life: Life) -> list[tuple[str, Figure]]:
    """Captions and figures, in pairs."""
    travels, zone = travels_of(life), life.context.zone
    if not len(travels.fixes):
        return []
    known = route_map(life)
    fixes, clusters = outliers_outdoors.clustered(travels, outliers_outdoors.Options())
    positions = fixes[:, [LAT, LON]]
    lat, lon = (travels.home.lat, travels.home.lon) if travels.home else positions[0].tolist()
    start, furthest = (
        "home" if travels.home else "the first position",
        distance_m(fixes[:, LAT], fixes[:, LON], lat, lon).max(),
    )
    reaches = {
        f"Near {start}": min(maps.NEAR_M, furthest / 3),
        f"Everywhere, in metres east and north of {start}": np.inf,
    }
    drawn = [
        (name, maps.overview(known, positions, clusters == NOISE, (lat, lon), reach)) for name, reach in reaches.items()
    ]
    with suppress(NotEnoughError):
        risks = risks_of(life)
        for trip in [trip for trip in risks.trips if trip.findings][::-1][:MOST_TRIPS] or [risks.riskiest]:
            began = trip.moments[0].at
            which = "A trip that raised an alert" if trip.findings else "The riskiest trip, which raised no alert"
            figure = maps.trip(route_map(life, before=began), trip.moments, (lat, lon), zone)
            drawn.append((f"{which}: {words.moment(datetime.fromtimestamp(began, zone))}", figure))
            caption = "Risk along it" + ". A dotted line marks each alert." * bool(trip.findings)
            drawn.append((caption, maps.risk(trip.moments, [one.at for one in trip.findings], zone)))
    return drawn
