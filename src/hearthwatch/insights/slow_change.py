"""Change over months: the test that `detectors.decline` makes each week, made once over a whole period."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

import numpy as np

from hearthwatch.detectors import slow_evidence
from hearthwatch.detectors.slow_evidence import LEAST_WEEKS, Fit
from hearthwatch.detectors.slow_series import Series, series_of
from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.telling import MOST_ROWS, cell, listed
from hearthwatch.insights.usable_days import faults
from hearthwatch.methods.slow_trend import ERROR, LEVEL, SIZE, YEAR, Z, shape_of
from hearthwatch.model.alert import Topic
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import date_of
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.timeline.extras import DESCRIBED
from hearthwatch.timeline.weeks import WATCHED, Weeks, monday_of

Verdict = Literal["changed", "no clear change", "sensor", "not enough to say"]
INTERVAL = 1.96  # standard errors, for 95%
_COLUMNS = (
    *("measure", "verdict", "since", "until", "before", "now"),
    *("percent_a_year", "low", "high", "weeks", "sensor"),
)


@dataclass(frozen=True)
class Options:
    pass


class SlowChange(NamedTuple):
    """Levels are in the measure's unit, without the season. Percentages are None for a time of day."""

    measure: str
    label: str
    unit: str
    topic: Topic
    weeks: int  # that were covered
    verdict: Verdict
    reason: str = ""  # why there is not enough to say, or what was done about sensors
    since: date | None = None  # None without a clear change: the levels and the rate are then of the whole period
    before: float | None = None
    now: float | None = None
    percent_a_year: float | None = None  # since the onset; for a step, over the whole period
    low: float | None = None  # its 95% interval
    high: float | None = None
    difference_interval: tuple[float, float] | None = None  # 95%, of `now` less `before`
    is_step: bool = False
    sensor: str | None = None  # the one to blame
    weekly: tuple[tuple[date, float | None, float | None], ...] = ()  # each Monday, its week's level and the trend
    earlier: "SlowChange | None" = None  # a change that came before this one
    until: date | None = None  # for a change that did not go on to the end; `now` is then the level at this date


def slow_changes(life: Life) -> list[SlowChange]:
    """One for each watched measure that was ever known, the amount of movement first."""
    weeks, names = Weeks(kept=len(life.days) // 7 + 2), [sensor.name for sensor in life.home.sensors]
    for day in life.days:
        if day.baseline is not None:  # it has closed
            weeks.add(day, names)
    for fault in faults(life):
        weeks.note_fault(fault)
    every = (series_of(watched, weeks, life.home, life.context) for watched in WATCHED) if weeks.count else ()
    return [_judge(series, weeks, life) for series in every if series is not None]


def _judge(series: Series, weeks: Weeks, life: Life) -> SlowChange:
    name, known = series.watched.name, np.flatnonzero(~np.isnan(series.values))
    described = DESCRIBED[name]
    about = SlowChange(name, described.label, described.unit, series.watched.topic, len(known), "not enough to say")
    mondays = [date_of(monday_of(weeks.last - weeks.count + 1 + week)) for week in range(len(series.values))]
    trend = np.full(len(mondays), np.nan)
    change = about._replace(reason=f"It needs {LEAST_WEEKS} well-covered weeks, and there are {len(known)}.")
    note = f"Changes in {listed(series.faulty)} were set aside." if series.faulty else ""
    if len(known) >= LEAST_WEEKS and (line := slow_evidence.line(series)).error:
        changes, earlier, drawn = slow_evidence.changes_in(series), None, 0
        for part, found in changes or [(series, line)]:
            slopes = (slow_evidence.line(part) if found.is_step else found).slopes
            rates = _rates(series, slopes, slow_evidence.line(part).last) if about.unit != "clock" else [None] * 3
            blamed = slow_evidence.sensor_to_blame(part, found, weeks, life.home) if changes else None
            earlier = change = about._replace(
                verdict="sensor" if blamed else "changed" if changes else "no clear change",
                reason=note,
                since=mondays[found.first] if changes else None,
                until=mondays[len(part.values)] if len(part.values) < len(mondays) else None,
                before=cell(series.level(found.before), 2),
                now=cell(series.level(found.before + found.size), 2),
                percent_a_year=rates[0],
                low=rates[1],
                high=rates[2],
                difference_interval=_difference(series, found),
                is_step=found.is_step,
                sensor=life.home.sensors[blamed[0]].name if blamed else None,
                earlier=earlier,
            )
            shape = shape_of(np.arange(drawn, len(part.values), dtype=np.float64), found.first, found.last)
            trend[drawn : len(part.values)], drawn = found.before + found.size * shape, len(part.values)
    levels, trends = ([cell(series.level(value), 2) for value in row.tolist()] for row in (series.values, trend))
    return change._replace(weekly=tuple(zip(mondays, levels, trends, strict=True)))


def _difference(series: Series, found: Fit) -> tuple[float, float]:
    """For a slope, over every onset that fits; for a step, given its week."""
    fits = np.array([[0, found.size, found.error, found.before]]) if found.is_step else found.slopes[:, 1:]
    ends = [after - before for _, before, afters in _plausible(series, fits) for after in afters]
    return round(min(ends), 2), round(max(ends), 2)


def _plausible(series: Series, fits: Floats) -> Iterator[tuple[int, float, list[float]]]:
    """The onsets within a 95% profile-likelihood interval, best first, with the level before and three after."""
    strength = fits[:, Z] ** 2
    for row in np.argsort(-strength).tolist():
        fit, left = fits[row], INTERVAL**2 - strength.max() + strength[row]
        if left >= 0 and fit[ERROR]:
            sizes = fit[SIZE] + fit[ERROR] * math.sqrt(left) * np.array([0, -1, 1])
            yield row, series.level(fit[LEVEL]), [series.level(fit[LEVEL] + size) for size in sizes]


def _rates(series: Series, slopes: Floats, last: int) -> list[float | None]:
    """The best rate and its interval. It is simple, not compound: the change in a year, over the level before."""
    rates = [
        100 * (after / before - 1) * YEAR / (last - slopes[row, 0] + 1)
        for row, before, afters in _plausible(series, slopes[:, 1:])
        for after in afters
        if before > 0
    ]
    return [cell(rate) for rate in (rates[0], min(rates), max(rates))] if rates else [None] * 3


def study(life: Life, options: Options) -> Insight:
    changes = slow_changes(life)
    judged = [change for change in changes if change.verdict != "not enough to say"]
    if not judged:
        most = max((change.weeks for change in changes), default=0)
        raise NotEnoughError(f"Change over months needs {LEAST_WEEKS} well-covered weeks, and there are {most}.")
    every = [one for change in changes for one in with_earlier(change)]
    summary = [_sentence(change) for change in every if change.since]
    if steady := [change.label.lower() for change in judged if not change.since]:
        summary.append(f"No clear change in: {'; '.join(steady)}.")
    if max(change.weeks for change in judged) < 1.25 * YEAR:
        summary.append("With under 15 months, a season is hard to tell from a change, so only large changes show.")
    rows = [[getattr(change, column) for column in _COLUMNS] + [change.reason] for change in every]
    weekly: list[list[Cell]] = [
        [weeks[0][0], *(value for week in weeks for value in week[1:])]
        for weeks in zip(*(change.weekly for change in judged), strict=True)
    ]
    names = [name for change in judged for name in (change.measure, f"{change.measure}_trend")]
    tables = [
        Table("changes", "Each measure, with the 95% interval of its rate", (*_COLUMNS, "note"), rows),
        Table("trend", "Each week, and the trend without the season", ("week", *names), weekly[-MOST_ROWS:]),
    ]
    shown = [change for change in judged if change is judged[0] or change.since]
    return Insight(
        summary, tables, [Chart("trend", "line", "week", (c.measure, f"{c.measure}_trend"), c.label) for c in shown]
    )


def with_earlier(change: SlowChange) -> list[SlowChange]:
    return [*(with_earlier(change.earlier) if change.earlier else ()), change]


def _sentence(change: SlowChange) -> str:
    before, now = (_amount(level or 0.0, change.unit) for level in (change.before, change.now))
    when = f"in a step in about {change.since:%B %Y}" if change.is_step else f"from about {change.since:%B %Y}"
    when += f" until {change.until:%B %Y}" if change.until else ""
    rate = ""
    if change.percent_a_year is not None and not change.is_step:
        rate = f": {change.percent_a_year:+.0f}% a year (95% interval {change.low:+.0f}% to {change.high:+.0f}%)"
    blame = (
        f" The sensor {change.sensor} changed and the others hardly did, so it may be the cause."
        if change.sensor
        else ""
    )
    return f"{change.label} went from {before} to {now}, {when}{rate}.{blame}"


def _amount(level: float, unit: str) -> str:
    if unit == "clock":
        return "{:02}:{:02}".format(*divmod(round(level * 60) % 1440, 60))
    return f"{level:,.{0 if level >= 100 else 1}f}" + ("" if unit == "count" else f" {unit}")
