"""Usual places, stays, trips and life-space, from the phone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hearthwatch.alerts.wording import duration
from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.journeys import called
from hearthwatch.insights.telling import MOST_ROWS, cell
from hearthwatch.insights.travels import Travels, enough_travels
from hearthwatch.model.clock import HOUR, MINUTE, date_of
from hearthwatch.model.timeline import Day
from hearthwatch.model.whereabouts import Stay, Trip, UsualPlace
from hearthwatch.timeline.places import COLD_START_M
from hearthwatch.timeline.roaming import COLUMNS, WELL_TRACKED

LEAST_DAYS = 3


@dataclass(frozen=True)
class Options:
    coordinates: bool = False  # and the names of places


def study(life: Life, options: Options) -> Insight:
    travels = enough_travels(life)
    tabled = _Tables(life, travels, options.coordinates)
    days = [day for day in life.days if "fixes" in day.extras]
    daily = [[date_of(day.number), *(_measure(day, name) for name in COLUMNS)] for day in days[-MOST_ROWS:]]
    tables = [
        Table("days", "Life-space on each tracked day", ("date", *COLUMNS), daily),
        tabled.places(),
        tabled.stays(),
        tabled.trips(),
    ]
    charts = [Chart("days", "line", "date", ("distance_m", "max_from_home_m"), "metres")]
    return Insight(_summary(life, travels, days), [table for table in tables if table.rows], charts)


def _measure(day: Day, name: str) -> Cell:
    if name not in day.extras:
        return None
    return round(day.extras[name]) if COLUMNS[name].is_whole else cell(day.extras[name])


def _summary(life: Life, travels: Travels, days: Sequence[Day]) -> list[str]:
    whole = [day.extras for day in days if day.baseline is not None and day.extras["hours_tracked"] >= WELL_TRACKED]
    summary = [
        f"Days tracked: {len(days)}, with {len(whole)} of them over and tracked for {WELL_TRACKED:g} hours or more. "
        f"Trips: {len(travels.trips):,}. Stays: {len(travels.stays):,}. Usual places: {len(travels.places)}."
    ]
    if travels.home is None:
        summary.append("Home cannot be told yet. A carer can name it.")
    elif len(whole := [extras for extras in whole if "minutes_away" in extras]) >= LEAST_DAYS:
        gone, furthest, away = (
            np.median([extras[name] for extras in whole]) for name in ("distance_m", "max_from_home_m", "minutes_away")
        )
        summary.append(
            f"On a typical day of those they travel {gone / 1000:.1f} km, go up to {furthest / 1000:.1f} km from home, "
            f"and are away for {duration(away)}."
        )
    else:
        summary.append("Too few days were well tracked to say what a typical one is like.")
    if left_out := len(life.fixes) - len(travels.fixes):
        summary.append(f"Left out as impossible, vague or unconfirmed: {left_out:,} of {len(life.fixes):,} fixes.")
    return [*summary, "Only what the phone observed is counted. Time without fixes is unknown."]


@dataclass(frozen=True)
class _Tables:
    life: Life
    travels: Travels
    shows_positions: bool

    def places(self) -> Table:
        hours: dict[int, list[float]] = {place.number: [] for place in self.travels.places}
        for stay in self.travels.stays:
            if place := self.travels.place_at(stay.lat, stay.lon):
                hours[place.number].append((stay.end - stay.start) / HOUR)
        rows: list[list[Cell]] = [
            [self._name(place), len(own), cell(sum(own)), *self._where(place)]
            for place in sorted(self.travels.places, key=lambda one: (not one.is_home, -sum(hours[one.number])))
            for own in [hours[place.number]]
        ]
        return Table("places", "Usual places", ("place", "stays", "hours", *self._where_columns), rows)

    def stays(self) -> Table:
        rows: list[list[Cell]] = [
            [*self._when(stay), self._name(self.travels.place_at(stay.lat, stay.lon)), *self._where(stay)]
            for stay in self.travels.stays[-MOST_ROWS:]
        ]
        return Table("stays", "The latest stays", ("start", "minutes", "place", *self._where_columns), rows)

    def trips(self) -> Table:
        rows: list[list[Cell]] = [
            [
                *self._when(trip),
                self._name(self.travels.place_at(trip.lat, trip.lon, COLD_START_M * trip.after_gap)),
                self._name(self.travels.place_at(trip.to_lat, trip.to_lon, COLD_START_M * trip.before_gap)),
                round(trip.distance_m),
                not (trip.after_gap or trip.before_gap),
            ]
            for trip in self.travels.trips[-MOST_ROWS:]
        ]
        return Table("trips", "The latest trips", ("start", "minutes", "from", "to", "distance_m", "seen_whole"), rows)

    @property
    def _where_columns(self) -> tuple[str, ...]:
        return ("from_home_m", "lat", "lon") if self.shows_positions else ("from_home_m",)

    def _where(self, spot: Stay | UsualPlace) -> list[Cell]:
        position = [cell(spot.lat, 5), cell(spot.lon, 5)] if self.shows_positions else []
        return [cell(self.travels.from_home_m(spot.lat, spot.lon), -1), *position]

    def _when(self, part: Stay | Trip) -> list[Cell]:
        return [self.life.local(part.start), round((part.end - part.start) / MINUTE)]

    def _name(self, place: UsualPlace | None) -> str:
        return called(place, self.shows_positions)
