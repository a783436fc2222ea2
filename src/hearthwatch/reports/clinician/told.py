"""The alerts of a period, each once."""

from collections.abc import Iterable
from typing import NamedTuple
from zoneinfo import ZoneInfo

from hearthwatch.alerts.wording import plainest
from hearthwatch.insights.base import Life
from hearthwatch.model.alert import Alert, Finding, Level
from hearthwatch.model.clock import day_of
from hearthwatch.timeline.extras import DESCRIBED

SAME_RUN_DAYS = 42


class Told(NamedTuple):
    alert: Alert  # at its highest level, with how it ended
    findings: list[Finding]  # those that it told of


def told_between(life: Life, start: float) -> list[Told]:
    """In order of time, without the prompts that were addressed to the person."""
    latest: dict[str, Alert] = {}
    for alert in life.alerts:
        latest[alert.id] = alert
    at: dict[float, list[Finding]] = {}
    for finding in life.findings:
        at.setdefault(finding.at, []).append(finding)
    return [
        Told(alert, [one for one in at.get(alert.raised_at, ()) if one.topic in (alert.topic, *alert.also)])
        for alert in sorted(latest.values(), key=lambda alert: alert.raised_at)
        if alert.raised_at >= start and not (alert.level is Level.INFO and alert.cause.endswith("prompt"))
    ]


def onsets(told: Iterable[Told], zone: ZoneInfo) -> dict[str, int]:
    """For each measure that an alert quoted, and its first headline one, the day on which its latest run began."""
    days: dict[str, int] = {}
    for finding in (finding for one in told for finding in one.findings if finding.shifts):
        headline = [shift for shift in finding.shifts if DESCRIBED[shift.measure].headline][:1]
        day = day_of(finding.since, zone)
        for shift in (plainest(finding.shifts), *headline):
            if day - days.get(shift.measure, 0) > SAME_RUN_DAYS:
                days[shift.measure] = day
    return days
