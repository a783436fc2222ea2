"""The pages that show an insight: activities, Compare and Count, and the drift table."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from fastapi import Response

from hearthwatch.insights.base import Chart, Table
from hearthwatch.model.clinical import Event
from hearthwatch.model.timeline import Status
from hearthwatch.reports import words
from hearthwatch.reports.cells import Excerpt, excerpt
from hearthwatch.reports.figures.insight import chart
from hearthwatch.reports.figures.measure import Point
from hearthwatch.service.rights.access import Act
from hearthwatch.timeline.measures import MEASURES
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.period import Period
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.studied import Studied, study
from hearthwatch.web.pages.trends.frame import TRENDS, events_in, recorded_period, show
from hearthwatch.web.pages.trends.panels import Panel, panel_of
from hearthwatch.web.shapes import Id

LEARNING_DAYS, MOST_RECENT_DAYS = 28, 730
_LEVELS = {"1": "1: critical", "2": "2: important", "3": "3: all"}
_DRIFT_COLUMNS = ("sensor", "class", "direction", "value", "usual", "history", "starting", "level")
_DAILY_LABELS = {measure.label for measure in MEASURES}  # the same words there mean another way of counting

router = page_router()


@router.get(TRENDS + "/activities")
def show_activities(page: ThisPage, person_id: Id) -> Response:
    with page.visit.looking(person_id, Act.SEE_HOME, "activities of daily living") as (connection, access):
        period = recorded_period(page, connection, access, 30)
        events = events_in(connection, access, period.first, period.last)
    one = study(page, access, "activities", period, {"recent_days": min(period.days, MOST_RECENT_DAYS)}, LEARNING_DAYS)
    panels = _activity_panels(one, period, events) if one.state == "ready" else []
    return show(page, access, "/activities", period, charts=True, one=one, panels=panels, events=events)


@router.get(TRENDS + "/months")
def show_months(page: ThisPage, person_id: Id) -> Response:
    with page.visit.looking(person_id, Act.SEE_HOME, "change between months") as (connection, access):
        period = recorded_period(page, connection, access, 365)
    one = study(page, access, "compare_and_count", period)
    clear = blocks = None
    if one.state == "ready":
        changes, blocks = one.tables["changes"], _blocks(one)
        rows = [row for row in reversed(changes.rows) if row[changes.columns.index("direction")] != "unclear"]
        clear = excerpt(replace(changes, title="Measures that changed clearly", rows=rows), len(rows))
    return show(page, access, "/months", period, charts=True, one=one, clear=clear, blocks=blocks)


@router.get(TRENDS + "/drifts")
def show_drifts(page: ThisPage, person_id: Id, level: str = "2") -> Response:
    level = level if level in _LEVELS else "2"
    with page.visit.looking(person_id, Act.SEE_HOME, "drifts and outliers") as (connection, access):
        period = recorded_period(page, connection, access, 7)
    one = study(page, access, "drifts", period, {"level": level, "days": min(period.days, 366)}, lead_days=None)
    levels = [(period.link(level=key), title, key == level) for key, title in _LEVELS.items()]
    return show(page, access, "/drifts", period, one=one, levels=levels, level=level, brief=_brief(one))


def _activity_panels(one: Studied, period: Period, events: Sequence[Event]) -> list[Panel]:
    """The table of a usual day gives the label and unit of each column that is known on a recent day, in order."""
    days = one.tables["days"]
    last = max(n for n, row in enumerate(days.rows) if any(cell is not None for cell in row[1:]))
    recent = days.rows[: last + 1][-min(period.days, MOST_RECENT_DAYS) :]
    columns = [at for at in range(1, len(days.columns)) if any(row[at] is not None for row in recent)]
    panels, dates = [], [period.first + timedelta(n) for n in range(period.days)]
    for at, (label, unit, *_) in zip(columns, one.tables["usual"].rows, strict=True):
        known = {row[0]: value for row in days.rows if isinstance(value := row[at], int | float)}
        points = [Point(day, known.get(day), None, None, None, Status.ORDINARY) for day in dates]
        title = f"{label}, by whole stays" if label in _DAILY_LABELS else str(label)
        panels.append((unit != "minutes", panel_of(title, points, str(unit), events)))
    return [panel for _, panel in sorted(panels, key=lambda pair: pair[0])]


def _blocks(one: Studied) -> Panel:
    """Each block is named, since on an axis of dates its bars would seem to stand for different months."""
    from hearthwatch.insights.living.change_scores import GROUPS

    table = one.tables["blocks"]
    groups = [GROUPS[group] for group in table.columns[1:]]
    rows = [(f"to {words.month(end)}", *counts) for end, *counts in table.rows if isinstance(end, date)]
    figure = chart(Chart(table.name, "bar", "block", groups, "pairs"), Table("", "", ("block", *groups), rows))
    for bars in figure["data"]:
        bars |= {"texttemplate": "%{y}", "textposition": "outside", "cliponaxis": False}
    figure["layout"] |= {"height": 280, "legend": figure["layout"]["legend"] | {"y": 1.08}}
    said = (
        f"Block {block}: "
        + "; ".join(f"{g.lower()}, {n}" for g, n in zip(groups, counts, strict=True) if n is not None)
        for block, *counts in rows
    )
    return Panel(table.title, figure, ". ".join(said) + ". A whole block has 15 pairs.")


def _brief(one: Studied) -> Excerpt | None:
    """The drift table without the columns that only its method's readers need."""
    if not (table := one.tables.get("drifts")) or not table.rows:
        return None
    rows = [[row[table.columns.index(name)] for name in _DRIFT_COLUMNS] for row in table.rows]
    return excerpt(replace(table, title="Drifts and outliers", columns=_DRIFT_COLUMNS, rows=rows), len(rows))
