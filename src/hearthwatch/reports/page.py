"""Gathers what the report shows of one person."""

from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

from hearthwatch.model.timeline import FAULTS
from hearthwatch.reports import words
from hearthwatch.reports.episodes import Episode
from hearthwatch.reports.figures.coverage import coverage
from hearthwatch.reports.figures.evidence import MOST_MEASURES, evidence
from hearthwatch.reports.figures.measure import measure
from hearthwatch.reports.figures.rhythm import rhythm
from hearthwatch.reports.figures.style import Figure, Picture
from hearthwatch.reports.person import Person, day_at
from hearthwatch.reports.series import series
from hearthwatch.timeline.extras import DESCRIBED


class Page:
    """The words and figures of a person's part of the report."""

    def __init__(self, person: Person) -> None:
        self.standing = person.standing
        self.figures: list[Figure] = []
        points = series(person)
        self.alerts: list[tuple[Episode, list[Picture]]] = [
            (episode, [self.place(*shown) for shown in evidence(person, episode, points)])
            for episode in self.standing.episodes
        ]
        self.rhythm = self.place("Signs of life by day and hour", rhythm(person))
        self.coverage = self.place("Coverage of the home and each sensor", coverage(person))
        self.main_measures: list[Picture] = []
        self.other_measures: list[Picture] = []
        cited = {name for episode in self.standing.episodes for name in episode.measures[:MOST_MEASURES]}
        for name, one in DESCRIBED.items():
            if name in points:
                told = [episode for episode in self.standing.episodes if name in episode.measures]
                shelf = self.main_measures if one.headline or name in cited else self.other_measures
                shelf.append(self.place(one.label, measure(points[name], one.unit, told)))
        self.has_phone = "fixes" in points
        self.has_home = person.sensors["shows_life"].any() or "movements" in points
        self.maps: list[Picture] = []
        self.sensors = _sensors(person)
        self.gaps = _gaps(person)
        self.length = person.length
        self.runs = _runs(person)
        self.marks = [((day_at(e.raised_at) - person.first).days, e.level) for e in self.standing.episodes]

    def place(self, caption: str, figure: Figure) -> Picture:
        self.figures.append(figure)
        return Picture(caption[:1].upper() + caption[1:], len(self.figures) - 1, figure["layout"]["height"])


def _sensors(person: Person) -> list[dict[str, Any]]:
    faults = [(sensor, what, start, end) for what in FAULTS for start, end, sensor in person.spans_of(what)]
    return [
        row | {"faults": [f"{what} {words.period(*when)}" for sensor, what, *when in faults if sensor == row["sensor"]]}
        for row in person.sensors.sort("sensor").iter_rows(named=True)
    ]


def _gaps(person: Person) -> dict[str, list[str]]:
    """The times when the readings do not describe the person, in words."""
    gaps = {}
    for what, name in (("outage", "Not covered"), ("away", "Away"), ("visitors", "Visitors")):
        periods: list[tuple[datetime, datetime]] = []
        for start, end, _ in person.spans_of(what):
            # Someone calling in to water the plants does not make two absences of one.
            joins = periods and start - periods[-1][1] < timedelta(hours=12)
            periods.append((periods.pop()[0] if joins else start, end))
        if periods:
            gaps[name] = [words.period(*period) for period in periods]
    return gaps


def _runs(person: Person) -> list[tuple[int, int, str]]:
    """The first day, length and status of each run of like days."""
    runs = []
    for status, group in groupby(person.days.sort("date").select("date", "status").iter_rows(), lambda row: row[1]):
        dates = [day for day, _ in group]
        runs.append(((dates[0] - person.first).days, len(dates), status))
    return runs
