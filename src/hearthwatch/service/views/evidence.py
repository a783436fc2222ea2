"""The one picture that shows why an alert was raised, with no more in it than the viewer's grant allows."""

from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from hearthwatch.model.alert import Topic
from hearthwatch.model.clock import DAY, day_of
from hearthwatch.model.guess import sensor_key
from hearthwatch.model.vitals import KIND_OF_COLUMN, VITALS
from hearthwatch.reports import words
from hearthwatch.reports.figures.measure import measure
from hearthwatch.reports.figures.signs import amounts, around, signs
from hearthwatch.reports.figures.style import Figure
from hearthwatch.service.rights import veil
from hearthwatch.service.rights.access import Access, Act
from hearthwatch.service.status import moment
from hearthwatch.service.views import today, trends
from hearthwatch.store import sensors
from hearthwatch.store.chunks import readings
from hearthwatch.store.chunks.block import MICROS
from hearthwatch.store.database import Record
from hearthwatch.timeline.extras import DESCRIBED

DAYS_BEFORE, DAYS_AFTER, MOST_AMOUNTS = 28, 21, 1_000
_TITLE = "What was seen"
_NO_TRACK = "A map is shown only while an urgent alert says that they may be lost or are not back."


class Evidence(NamedTuple):
    title: str
    summary: str  # of the figure, or why there is none
    figure: Figure | None = None
    day: today.DayBeside | None = None  # in place of a figure that would name sensors


def evidence_for(connection: Connection, access: Access, alert: Record, now: float) -> Evidence:
    if alert.topic == Topic.OUTDOORS:
        return Evidence(_TITLE, _NO_TRACK)
    if not access.allows(Act.SEE_DAYS):
        return Evidence(_TITLE, "Only alerts are shared with you, so the readings behind this one are not shown.")
    found = _measure(connection, access, alert, now)
    if not found and access.allows(Act.SEE_HOME):
        found = _amounts(connection, access, alert, now)
    if not found and alert.topic != Topic.VITALS:
        if access.allows(Act.SEE_HOME):
            found = _signs(connection, access, alert, now)
        elif day := today.day_beside_usual(connection, access.person, alert.raised_at, alert.raised_at):
            found = Evidence("Movement at home before the alert", "", day=day)
    return found or Evidence(_TITLE, "There are no readings to draw beyond what the alert says.")


def _measure(connection: Connection, access: Access, alert: Record, now: float) -> Evidence | None:
    if not (names := alert.lines[-1]["measures"]):
        return None
    zone = access.person.zone
    first = day_of(alert.since, zone) - DAYS_BEFORE
    last = min(day_of(now, zone), day_of(alert.raised_at, zone) + DAYS_AFTER)
    days = trends.closed_days(connection, access, first, last)
    known = trends.known_in(days)
    if not (name := next((name for name in names if name in known), None)):
        return None
    points, about = trends.points_of(days, [name], first, last)[name], DESCRIBED[name]
    if name in KIND_OF_COLUMN:
        points = trends.with_usual_range(points, VITALS[KIND_OF_COLUMN[name]])
    closed_at = alert.closed_at and datetime.fromtimestamp(alert.closed_at, zone)
    cited = trends.Cited(alert.level, datetime.fromtimestamp(alert.since, zone), closed_at, alert.outcome)
    value, latest = next((point.value, point) for point in reversed(points) if point.value is not None)
    summary = "Each dot is a day, and the days of this alert are shaded. "
    summary += f"The latest shown is {words.amount(value, about.unit)}, on {words.day(latest.date)}."
    if latest.low is not None and latest.high is not None:
        low, high = (words.amount(edge, about.unit) for edge in (latest.low, latest.high))
        summary += f" The green band is what is usual: {low} to {high}."
    return Evidence(about.label, summary, measure(points, about.unit, [cited]))


def _amounts(connection: Connection, access: Access, alert: Record, now: float) -> Evidence | None:
    """For a sensor that measures something, such as a room's warmth or a pulse."""
    person, name = access.person, alert.lines[-1]["sensor"]
    entry = sensors.load(connection, person.id).get(sensor_key(name or ""))
    if not entry or not entry.sensor.is_metered or name in veil.hidden_sensors(access):
        return None
    local = partial(datetime.fromtimestamp, tz=person.zone)
    since, raised_at = local(alert.since), local(alert.raised_at)
    start, end = (edge.timestamp() for edge in around(since, raised_at, local(now)))
    start -= DAYS_BEFORE * DAY * (alert.topic == Topic.VITALS)  # those are taken once or twice a day
    block = readings.between(connection, person.id, round(start * MICROS), round(end * MICROS))
    block = block[np.array([one == name for one in block.names], np.bool_)[block.sensor] & np.isfinite(block.value)]
    if not (by_then := int(block.micros.searchsorted(round(alert.raised_at * MICROS), "right"))):
        return None
    summary = f"The line marks the alert. The last reading by then was {block.value[by_then - 1]:g}, "
    summary += f"at {moment(block.micros[by_then - 1] / MICROS, person, now)}."
    block = block[max(0, by_then - MOST_AMOUNTS) : by_then + MOST_AMOUNTS]
    times = [local(time) for time in (block.micros / MICROS).tolist()]
    return Evidence(name, summary, amounts(times, block.value.tolist(), since, raised_at, alert.level))


def _signs(connection: Connection, access: Access, alert: Record, now: float) -> Evidence | None:
    person, local = access.person, partial(datetime.fromtimestamp, tz=access.person.zone)
    since, raised_at = local(alert.since), local(alert.raised_at)
    start, end = around(since, raised_at, local(now))
    known = (entry.sensor for entry in sensors.load(connection, person.id).values())
    own = alert.lines[-1]["sensor"]
    names = {one.name for one in known if not one.is_metered and (one.shows_life or one.name == own)}
    block = today.activations(connection, person, names, start.timestamp(), end.timestamp())
    times = (block.micros / MICROS).tolist()
    heard = [(local(time), block.names[number]) for time, number in zip(times, block.sensor.tolist(), strict=True)]
    if not (figure := signs(heard, (start, end), since, raised_at, alert.level)):
        return None
    when = partial(moment, person=person, now=now)
    summary = f"Each tick is a sensor noticing something. The line marks the alert, at {when(alert.raised_at)}."
    if before := sum(time <= alert.raised_at for time in times):
        summary += f" The last by then was {heard[before - 1][1]}, at {when(times[before - 1])}."
    if later := len(times) - before:
        summary += f" {words.count(later, 'more followed', 'more followed')}, up to {when(times[-1])}."
    return Evidence("What the sensors noticed", summary, figure)
