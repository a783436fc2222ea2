"""A message says what changed, by how much, against what, since when, and what to do. It never diagnoses."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from hearthwatch.alerts import wording_outdoors, wording_slow, wording_vitals
from hearthwatch.alerts.merging import CLEAR
from hearthwatch.alerts.wording_indoors import ABRUPT_ADVICE, ADVICE, LIVE, THINGS
from hearthwatch.model.alert import Finding, Level, Shift
from hearthwatch.model.clock import DAY, MINUTE
from hearthwatch.model.context import Context
from hearthwatch.model.sensor import Kind, Sensor
from hearthwatch.model.timeline import Column
from hearthwatch.model.vitals import KIND_OF_COLUMN, VITALS, has_time_of_day
from hearthwatch.timeline.extras import DESCRIBED
from hearthwatch.timeline.measures import Measure


def message_for(findings: Sequence[Finding], context: Context) -> str:
    first = findings[0]
    if not first.shifts:
        return first.words or _live(first, context)
    if first.cause == wording_vitals.TOGETHER:
        return _together(findings, context)
    is_vital = first.cause == wording_vitals.CHANGE
    advice = wording_vitals.advice(first) if is_vital else wording_slow.ADVICE.get(first.cause) or ADVICE[first.topic]
    if any(finding.abrupt for finding in findings):
        advice = ABRUPT_ADVICE
    now = max(finding.at for finding in findings)
    return " ".join([*(_change(finding, now, context) for finding in findings), advice])


def _together(findings: Sequence[Finding], context: Context) -> str:
    """Each sign, and then any other finding that is about something else."""
    first, *others = findings
    named = {shift.measure for shift in first.shifts}
    rest = [one.shifts for one in others if one.shifts and named.isdisjoint(shift.measure for shift in one.shifts)]
    changes = " ".join("{}; usually {}.".format(*_what(shift)) for shift in (*first.shifts, *map(plainest, rest)))
    return f"{changes} This began about {_date(first, context)}. {wording_vitals.advice(first)}"


def duration(minutes: float) -> str:
    hours, rest = divmod(round(minutes / 5) * 5 if minutes >= 30 else round(minutes), 60)
    if hours >= 48:
        return f"{round(hours / 24)} days"
    return f"{hours} h {rest} min" if hours and rest else f"{hours} h" if hours else f"{rest} min"


def _live(finding: Finding, context: Context) -> str:
    since, now = (datetime.fromtimestamp(time, context.zone) for time in (finding.since, finding.at))
    sensor = context.sensors.get(finding.sensor or "")
    urgent = finding.level is Level.URGENT
    thing, state, remedy = THINGS.get(sensor.kind if sensor else Kind.OTHER, ("", "", ""))
    began = f"{since:%H:%M}" + ("" if since.date() == now.date() else f" on {_date(finding, context)}")
    if finding.cause in wording_vitals.LIVE:
        if has_time_of_day(finding.since, context.zone):
            return wording_vitals.live(finding, f"at {began}", began)
        return wording_vitals.live(finding, f"on {_date(finding, context)}", _date(finding, context))
    return (LIVE | wording_outdoors.LIVE | wording_slow.LIVE)[finding.cause].format(
        since=began,
        length=duration((finding.at - finding.since) / MINUTE),
        sensor=finding.sensor,
        where=_where(sensor) if sensor else "",
        amount=finding.amount,
        longest=f"; their longest outings last {duration(finding.amount / MINUTE)}" if finding.amount else "",
        find="Find out where they are now." if urgent else "Call to see where they are.",
        when="now" if urgent else "today",
        thing=thing,
        state=state,
        remedy=remedy,
        subject=finding.subject,
        earlier=duration((finding.amount or 0) / MINUTE) if finding.cause == "dose_twice" else "",
        most=f", most of all {_where(sensor)}" if sensor else "",
        limits=context.limits,
    )


def _where(sensor: Sensor) -> str:
    if not sensor.room:
        return f"at {sensor.name}"
    return f"in {sensor.room}" if len(sensor.room.split()[-1]) == 1 else f"in the {sensor.room}"  # "in bedroom b"


def _date(finding: Finding, context: Context) -> str:
    since = datetime.fromtimestamp(finding.since, context.zone)
    age = finding.at - finding.since
    return f"{since:%A}" if age < 6 * DAY else f"{since.day} {since:%B}" + (f" {since.year}" if age > 300 * DAY else "")


def _what(shift: Shift) -> tuple[str, str]:
    """How things are, and the usual amount."""
    measure = DESCRIBED[shift.measure]
    recent, usual = _amounts(measure, shift)
    what = measure.phrase.format(recent)
    what = re.sub(r"(?<![\d.])1 (movement|bathroom visit|call|message)s", r"1 \1", what.replace(" 1 times", " once"))
    return what, usual


def _change(finding: Finding, now: float, context: Context) -> str:
    """An older finding is told again when a later one takes its alert over."""
    shift = plainest(finding.shifts)
    what, usual = _what(shift)
    if finding.cause in wording_slow.ADVICE:
        return wording_slow.change(finding, shift, what, usual, context.zone)
    began, at_night = _date(replace(finding, at=now), context), DESCRIBED[shift.measure].at_night
    if shift.days > 1:
        return f"{what} since {began}; usually {usual}."
    once = what.replace(" a night", "").replace(" a day", "")
    if now - finding.at < DAY / 2:
        return f"{once} {'last night' if at_night else 'yesterday'}; usually {usual}."
    return f"{once} on {began}{' night' * at_night}; usually {usual}."


def plainest(shifts: Sequence[Shift]) -> Shift:
    """A headline measure is easier to picture than the ratio that may have shown the change best."""
    clear = (shift for shift in shifts if DESCRIBED[shift.measure].headline and shift.score >= CLEAR)
    return next(clear, shifts[0])


def _amounts(measure: Measure | Column, shift: Shift) -> list[str]:
    values = (shift.recent, shift.usual)
    if (kind := KIND_OF_COLUMN.get(shift.measure)) and kind is not Kind.SLEEP:
        return [(VITALS[kind].number if kind is Kind.STEPS else VITALS[kind].amount)(value) for value in values]
    if measure.unit == "metres":
        return [f"{value / 1000:.1f} km" if value >= 950 else f"{round(value, -1):.0f} m" for value in values]
    if measure.unit == "clock":
        return ["{:02}:{:02}".format(*divmod(round(value * 12) * 5 % 1440, 60)) for value in values]
    close = abs(shift.recent - shift.usual) < 2
    if measure.unit == "minutes" and not close:
        return [duration(value) for value in values]
    unit = {"minutes": " min", "percent": "%"}.get(measure.unit, "")
    return [f"{round(value, 1 if close else 0):g}{unit}" for value in values]
