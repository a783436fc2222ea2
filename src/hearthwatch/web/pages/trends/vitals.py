"""Vital signs, steps and sleep by day, with the limits that were in force, and setting those limits."""

import math
from collections.abc import Sequence

from fastapi import Response

from hearthwatch.model.clock import number_of, time_at
from hearthwatch.model.context import Context
from hearthwatch.model.entries import VitalLimitEntry
from hearthwatch.model.errors import InputError
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import TOTALS, VITALS, Range, limits_at
from hearthwatch.reports.cells import excerpt
from hearthwatch.reports.figures.measure import Point, with_limits
from hearthwatch.service.rights.access import Act
from hearthwatch.service.stepping.context import context_of
from hearthwatch.service.views import exports, trends
from hearthwatch.store import entries, sensors
from hearthwatch.timeline.extras import DESCRIBED
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.studied import MOST_ROWS, study
from hearthwatch.web.pages.trends import typed
from hearthwatch.web.pages.trends.frame import TRENDS, events_in, recorded_period, show
from hearthwatch.web.pages.trends.panels import Panel, panel_of
from hearthwatch.web.shapes import Id

router = page_router()


@router.get(TRENDS + "/vitals")
def show_vitals(page: ThisPage, person_id: Id) -> Response:
    with page.visit.looking(person_id, Act.SEE_DAYS, "vital signs") as (connection, access):
        period = recorded_period(page, connection, access, 30)
        heard = [one.last_at for one in sensors.load(connection, person_id).values() if one.sensor.kind in VITALS]
        first, last = period.numbers[0] - trends.VITAL_HISTORY, period.numbers[1]
        closed = trends.closed_days(connection, access, first, last)
        so_far = exports.days_between(connection, access, first, last) if heard else []
        events = events_in(connection, access, period.first, period.last)
        context = context_of(connection, access.person) if access.allows(Act.SEE_HOME) else None
        entered = entries.load(connection, person_id, VitalLimitEntry) if context else []
    panels = []
    for kind, vital in VITALS.items():
        days = closed if kind in TOTALS else so_far  # part of a day's steps would look like a fall in them
        if vital.column in trends.known_in(day for day in days if day.number >= period.numbers[0]):
            points = trends.points_of(days, [vital.column], first, last)[vital.column]
            points = trends.with_usual_range(points, vital)[trends.VITAL_HISTORY :]
            panel = panel_of(vital.label, points, DESCRIBED[vital.column].unit, events)
            panels.append(_with_limits(panel, kind, points, context) if context else panel)
    one = None
    if context and panels:
        one = study(page, access, "vitals", period, {"days": period.days + 1}, news=max(heard, default=0))
    odd = one and one.tables.get("odd_readings")
    now = page.visit.now
    return show(
        page,
        access,
        "/vitals",
        period,
        charts=bool(panels),
        panels=panels,
        events=events,
        one=one,
        odd=odd and excerpt(odd, MOST_ROWS),
        vitals=VITALS,
        limits={kind: _said(kind, limits_at(kind, now, context.vital_limits)) for kind in VITALS} if context else {},
        entered=entered,
        choices=[(kind, f"{vital.label} ({vital.unit})") for kind, vital in VITALS.items()],
    )


@router.post(TRENDS + "/vitals")
def set_limits(page: ThisPage, person_id: Id) -> Response:
    def fields() -> dict[str, object]:
        low, high = (typed.number(page.form.get(side), f"The {side} limit") for side in ("low", "high"))
        if page.form.get("vital") not in VITALS:
            raise InputError("Choose a vital sign from the list.")
        if low is None and high is None:
            raise InputError("Give a low limit, a high limit, or both.")
        return {"vital": page.form["vital"], "low": low, "high": high}

    return page.attempt(
        lambda: typed.enter(page, person_id, VitalLimitEntry, fields, "/vitals", "The limits apply from now on."),
        lambda: show_vitals(page, person_id),
    )


@router.post(TRENDS + "/vitals/remove")
def remove_limits(page: ThisPage, person_id: Id) -> Response:
    return typed.remove(page, person_id, VitalLimitEntry, "/vitals", "Those limits have been removed.")


def _with_limits(panel: Panel, kind: Kind, points: Sequence[Point], context: Context) -> Panel:
    ends = (time_at(number_of(point.date), 24, context.zone) for point in points)
    limits = [limits_at(kind, end, context.vital_limits) for end in ends]
    figure = with_limits(panel.figure, points, DESCRIBED[VITALS[kind].column].unit, limits)
    low, high = _said(kind, limits[-1])
    sides = [f"{side} {limit}" for side, limit in (("low", low), ("high", high)) if limit]
    said = f" Limits, dashed: {', '.join(sides)}." if sides else " It has no limits."
    return panel._replace(figure=figure, summary=panel.summary + said)


def _said(kind: Kind, limits: Range) -> list[str]:
    return [VITALS[kind].amount(limit) if math.isfinite(limit) else "" for limit in limits]
