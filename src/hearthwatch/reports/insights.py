"""The report's sections on the published methods, within bounds on their cost and size."""

import json
import logging
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from hearthwatch.analysis import Analysis
from hearthwatch.insights import INSIGHTS, OCCUPANTS, Entry, entry_of
from hearthwatch.insights.base import Insight
from hearthwatch.insights.running import NOT_ENOUGH, study, unless_too_little
from hearthwatch.model.clock import DAY
from hearthwatch.model.errors import fault_of
from hearthwatch.reports.cells import Excerpt, excerpt
from hearthwatch.reports.figures.insight import chart
from hearthwatch.reports.figures.style import Figure, Picture
from hearthwatch.reports.page import Page

MOST_PEOPLE, MOST_DAYS, MOST_ROWS = 30, 730, 40

log = logging.getLogger(__name__)


class Section(NamedTuple):
    name: str
    entry: Entry
    summary: Sequence[str]
    pictures: list[Picture]
    tables: list[Excerpt]


class Sections:
    """Those of one view of the report, whose `figures` it adds to."""

    def __init__(self, figures: list[Figure], is_shortened: bool = False) -> None:
        self.shown: list[Section] = []
        self.too_little: dict[str, list[str]] = {}  # titles, by reason
        self.failed: list[str] = []
        self.figures, self.is_shortened = figures, is_shortened

    def add(self, name: str, work: Callable[[], Insight]) -> None:
        entry = entry_of(name)
        try:
            insight = unless_too_little(work)
            if insight.tables:
                self.shown.append(self._section(name, insight))
            else:
                self.too_little.setdefault(" ".join(insight.summary).removeprefix(NOT_ENOUGH), []).append(entry.title)
        except Exception as error:  # the alerts matter more than any of these
            log.error("The insight %s failed: %s", name, fault_of(error))
            self.failed.append(entry.title)

    def _section(self, name: str, insight: Insight) -> Section:
        tables, pictures = {table.name: table for table in insight.tables if table.rows}, []
        for shown in insight.charts:
            if table := tables.get(shown.table):
                figure = chart(shown, table)
                json.dumps(figure, allow_nan=False)  # or it would take the view's other figures with it
                pictures.append(Picture(table.title, len(self.figures), figure["layout"]["height"]))
                self.figures.append(figure)
        excerpts = [excerpt(table, MOST_ROWS) for table in tables.values()]
        return Section(name, entry_of(name), insight.summary, pictures, excerpts)


def of_person(analysis: Analysis, page: Page, maps: bool) -> Sections:
    standing = page.standing
    start = standing.last_at.timestamp() - MOST_DAYS * DAY
    life = cache(partial(analysis.life, standing.person, start))
    sections = Sections(page.figures, standing.first_at.timestamp() < start)
    for name, entry in INSIGHTS.items():
        if page.has_phone or not entry.needs_location:
            options = {"coordinates": "true"} if maps and entry.needs_location else {}
            sections.add(name, partial(lambda name, options: study(name, life(), options), name, options))
    if maps and page.has_phone:
        from hearthwatch.reports.outdoors import maps_of

        page.maps = [page.place(*drawn) for drawn in maps_of(life())]
    return sections


def of_everyone(analysis: Analysis) -> Sections:
    sections = Sections([])
    sections.add(OCCUPANTS, lambda: analysis.insight(OCCUPANTS))
    return sections
