"""Scheduled doses against the openings of their box, which Ferreira (2013, section 7.2) leaves as future work."""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from hearthwatch.detectors.handling import APART
from hearthwatch.detectors.medication import Medication
from hearthwatch.detectors.steps import SILENT_AFTER, Attempt, Round
from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.rerun import rerun
from hearthwatch.insights.telling import MOST_ROWS, dated, listed
from hearthwatch.insights.usable_days import activations, is_ordinary
from hearthwatch.model.clock import DAY, MINUTE, date_of, day_of, hour_of
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.sensor import Kind
from hearthwatch.timeline.columns import TIME

ON_TIME, LATE, NOT_OPENED, TWICE, UNKNOWN = OUTCOMES = ("on time", "late", "not opened", "opened twice", "unknown")
LEAST_DAYS = 3


@dataclass(frozen=True)
class Options:
    late_minutes: int = 90

    def __post_init__(self) -> None:
        check_ranges(self, late_minutes=(5, 720))


@dataclass(slots=True)
class _Doses(Medication):
    """Keeps each dose as its time closes."""

    closed: list[Attempt] = field(default_factory=list)

    def _close(self, done: Round, time: float) -> None:
        self.closed.append(done.attempt)
        done.close(time)


def study(life: Life, options: Options) -> Insight:
    if not any(reminder.is_dose for reminder in life.context.reminders):
        return _usual_times(life)
    recorder = rerun(life, medication=_Doses()).state.detectors["medication"]
    assert isinstance(recorder, _Doses)
    zone = life.context.zone
    latest = [station.attempt for station in recorder.stations.values()]
    settled = [one for one in latest if one and (one.missed or one.done_at < math.inf)]
    doses = [one for one in recorder.closed + settled if one.task.is_dose and one.task.due >= life.start]
    doses.sort(key=lambda one: one.task.due)
    outcomes = [_outcome(attempt, options) for attempt in doses]
    if not set(outcomes) - {UNKNOWN}:
        raise NotEnoughError("No scheduled dose has yet fallen due while they were at home and watched.")
    rows: list[list[Cell]] = []
    for attempt, outcome in zip(doses[-MOST_ROWS:], outcomes[-MOST_ROWS:], strict=True):
        name, due = attempt.task[:2]
        delay = round((attempt.done_at - due) / MINUTE) if attempt.done_at < math.inf else None
        rows.append([life.local(due), name, outcome, delay, attempt.refills > 0])
    days = [day_of(attempt.task.due, zone) for attempt in doses]
    tables = [
        Table("doses", "Each dose", ("due_at", "dose", "outcome", "minutes_after", "refilled"), rows),
        _by_week(days, outcomes),
    ]
    return Insight(_summary(days, outcomes), tables, [Chart("weeks", "bar", "week", tables[1].columns[1:], "doses")])


def _outcome(attempt: Attempt, options: Options) -> str:
    if attempt.done_at == math.inf:
        return NOT_OPENED if attempt.missed else UNKNOWN
    if attempt.repeated:
        return TWICE
    return LATE if attempt.done_at > attempt.task.due + options.late_minutes * MINUTE else ON_TIME


def _summary(days: list[int], outcomes: list[str]) -> list[str]:
    counts, last = Counter(outcomes), dict(zip(outcomes, days, strict=True))
    known = len(outcomes) - counts[UNKNOWN]
    summary = [f"The box was opened once, and on time, for {counts[ON_TIME]} of {known} doses."]
    unopened = list(takewhile((NOT_OPENED, UNKNOWN).__contains__, reversed(outcomes)))
    if unopened.count(NOT_OPENED) >= SILENT_AFTER:
        since = dated(days[-len(unopened)])
        summary.insert(0, f"The box has not been opened for a dose since {since}, or its sensor has stopped.")
    for outcome, words in ((LATE, "opened late"), (NOT_OPENED, "not opened"), (TWICE, "opened a second time")):
        if counts[outcome]:
            summary.append(f"It was {words} for {counts[outcome]}, most recently {dated(last[outcome])}.")
    if counts[UNKNOWN]:
        summary.append(f"Nothing is known of {counts[UNKNOWN]} more: they were out, or the box could not be heard.")
    return [*summary, "An opening does not show that a dose was taken, and a sensor can miss one."]


def _by_week(days: list[int], outcomes: list[str]) -> Table:
    mondays = [day - date_of(day).weekday() for day in days]
    counts = Counter(zip(mondays, outcomes, strict=True))
    weeks = sorted(set(mondays))[-MOST_ROWS:]
    rows: list[list[Cell]] = [[date_of(week), *(counts[week, outcome] for outcome in OUTCOMES)] for week in weeks]
    return Table("weeks", "Doses by week", ("week", *(outcome.replace(" ", "_") for outcome in OUTCOMES)), rows)


def _usual_times(life: Life) -> Insight:
    boxes = np.array([sensor.kind is Kind.PILLBOX for sensor in life.home.sensors])
    if not boxes.any():
        raise NotEnoughError("The home has no pillbox sensor, and no doses are scheduled.")
    zone, times = life.context.zone, activations(life, boxes)[:, TIME]
    times = times[np.diff(times, prepend=-DAY) > APART].tolist()
    days = {day.number for day in life.days if is_ordinary(day) and times and day.number >= day_of(times[0], zone)}
    opened = [(day_of(time, zone), hour_of(time, zone)) for time in times if day_of(time, zone) in days]
    if len({day for day, _ in opened}) < LEAST_DAYS:
        raise NotEnoughError(f"The pillbox was opened on fewer than {LEAST_DAYS} ordinary days.")
    usual = [
        f"{int(hour):02}:{int(hour % 1 * 12) * 5:02} (on {share:.0%} of days)" for hour, share in _peaks(opened, days)
    ]
    summary = f"The box is usually opened at about {listed(usual)}." if usual else "The box has no usual time."
    hours = Counter(hour for _, hour in {(day, int(hour)) for day, hour in opened})
    rows = [(hour, round(100 * hours[hour] / len(days))) for hour in range(24)]
    return Insight(
        [summary, "No doses are scheduled, so a missed one cannot be told."],
        [Table("openings", "Days on which the box is opened, by hour", ("hour", "percent_of_days"), rows)],
        [Chart("openings", "bar", "hour", ("percent_of_days",), "%")],
    )


def _peaks(opened: list[tuple[int, float]], days: set[int]) -> list[tuple[float, float]]:
    """The middle of each three hours that has an opening on half the days or more, and that share of days."""
    on, hours = np.array(opened).T
    centres, peaks = np.arange(0, 24, 0.25), []
    while len(hours):
        offsets = (hours - centres[:, None] + 12) % 24 - 12
        best = int((np.abs(offsets) <= 1.5).sum(axis=1).argmax())
        near = np.abs(offsets[best]) <= 1.5
        if (share := len(set(on[near])) / len(days)) < 0.5:
            break
        peaks.append((float(centres[best] + np.median(offsets[best, near])) % 24, share))
        on, hours = on[~near], hours[~near]
    return sorted(peaks)
