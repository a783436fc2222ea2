"""Drifts and outliers in every sensor's history, at three levels of report (Jain, Cook and Jakkula 2006)."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.actions import Firing
from hearthwatch.insights.base import Cell, Insight, Life, Table
from hearthwatch.insights.drift_histories import POINT_DAYS, WINDOWS, History, histories_of
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import MOST_ROWS, cell, counted, said
from hearthwatch.methods import drift as d
from hearthwatch.methods.drift_levels import report_levels
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.clock import DAY_CLOSES, day_of, time_at
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.sensor import Sensor
from hearthwatch.model.vitals import VITALS

LOOK_BACK = 56  # points before the period, in which to find the previous class
_LEVELS = ("critical", "important", "all")
_COLUMNS = (
    *("starting", "sensor", "of", "history", "level", "class", "direction", "value", "usual"),
    *("window_days", "period_days", "length_days", "confidence"),
)


@dataclass(frozen=True)
class Options:
    level: int = 2  # 1: critical; 2: important; 3: all
    days: int = 7  # how far back outliers and changes are listed

    def __post_init__(self) -> None:
        check_ranges(self, level=(1, 3), days=(1, 366))


class Report(NamedTuple):
    history: History
    point: int
    verdict: Floats
    level: int
    is_news: bool

    @property
    def found(self) -> int:
        return int(self.verdict[d.CLASS])

    @property
    def start(self) -> float:
        return float(self.history.starts[self.point])

    @property
    def direction(self) -> str | None:
        values = self.history.values[: self.point + 1]
        if self.found == d.OUTLIER:
            return "high" if values[-1] > self.verdict[d.USUAL] else "low"
        slope = d.slope_of(values[-int(self.verdict[d.WINDOW]) :]) if self.found == d.SLOPING else 0
        return "rising" if slope > 0 else "falling" if slope < 0 else None

    def days(self, field: int) -> float | None:
        return cell(self.verdict[field] * POINT_DAYS[self.history.name], 2)


def study(life: Life, options: Options) -> Insight:
    since = day_of(life.end, life.context.zone) - 1 - options.days
    reports = [report for history in histories_of(life) for report in _reports(history, since)]
    if not reports:
        raise NotEnoughError(
            "No sensor has a recent history that varies and is long enough: it takes about a week of covered days, "
            "or three weeks of daily readings."
        )
    chosen = sorted(
        (report for report in reports if report.level <= options.level),
        key=lambda report: (report.level, not report.is_news, -report.start),
    )
    news = [report for report in chosen if report.is_news]
    outliers = sum(report.found == d.OUTLIER for report in news)
    examples: dict[Sensor, Report] = {}  # one for each; outliers and slopes say most
    for report in sorted(news, key=lambda report: (-report.found, report.level, report.history.name == "six-hourly")):
        examples.setdefault(report.history.sensor, report)
    latest = {report.history[:3]: report.found for report in reports}
    classes = ", ".join(f"{n} {d.CLASS_NAMES[found]}" for found, n in Counter(latest.values()).most_common())
    summary = [
        f"In the last {counted(options.days, 'day')}, the report at level {options.level} "
        f"({_LEVELS[options.level - 1]}) has {counted(outliers, 'outlier')} "
        f"and {counted(len(news) - outliers, 'change')} of pattern.",
        *(_sentence(report, life) for report in list(examples.values())[:3]),
        f"The sensors' histories were last classed as: {classes}.",
        "With so many histories, a few outliers are to be expected by chance.",
    ]
    if len(chosen) > MOST_ROWS:
        summary.append(f"The table has the first {MOST_ROWS} of {len(chosen)} entries.")
    rows = [_row(report, life) for report in chosen[:MOST_ROWS]]
    return Insight(summary, [Table("drifts", "Outliers, changes and latest classes", _COLUMNS, rows)])


def outlier_firings(life: Life, history: str = "daily") -> list[Firing]:
    """When the 3-sigma rule would have spoken about one kind of history: at the closing of each day with an outlier."""
    chosen = (one for one in histories_of(life, hindsight=False) if one.name == history)
    return _firings(life, [(one, _classify(one)[:, d.CLASS] == d.OUTLIER) for one in chosen])


def level_one_firings(life: Life) -> list[Firing]:
    """When a level-one report would have been made, from any history."""
    chosen = histories_of(life, hindsight=False)
    return _firings(life, [(one, report_levels(_classify(one), one.sensor.criticality)[0] == 1) for one in chosen])


def _firings(life: Life, fired: list[tuple[History, Flags]]) -> list[Firing]:
    found = {(day, history.sensor.name) for history, points in fired for day in history.days[points].tolist()}
    return [
        Firing(time_at(day, DAY_CLOSES, life.context.zone), life.context.sensors[name]) for day, name in sorted(found)
    ]


def _classify(history: History, last: int | None = None) -> Floats:
    """Any point can be an outlier, but the algorithm runs once a day, so only a day's last point has a shape."""
    ends_a_day = np.diff(history.days, append=-1) != 0
    return d.classify(history.values, WINDOWS[history.name], counts=history.counts, last=last, shaped=ends_a_day)


def _reports(history: History, since: int) -> list[Report]:
    """The news since that day, and the latest verdict. A weekly one stands until the next week ends."""
    known = history.values[~np.isnan(history.values)]
    if not len(known) or known.min() == known.max():
        return []
    verdicts = _classify(history, int((history.days >= since).sum()) + LOOK_BACK)
    levels, news = report_levels(verdicts, history.sensor.criticality)
    first = len(history.values) - len(verdicts)
    age = since - history.days[first:]
    standing = np.flatnonzero((verdicts[:, d.CLASS] != d.UNKNOWN) & (age < POINT_DAYS[history.name]))
    points = sorted({*np.flatnonzero(news & (age <= 0)).tolist(), *standing[-1:].tolist()})
    return [Report(history, first + n, verdicts[n], int(levels[n]), bool(news[n] and age[n] <= 0)) for n in points]


def _row(report: Report, life: Life) -> list[Cell]:
    history, verdict = report.history, report.verdict
    return [
        *(life.local(report.start), history.sensor.name, "activations" if history.counts else "readings", history.name),
        *(report.level, d.CLASS_NAMES[report.found], report.direction),
        *(cell(history.values[report.point], 2), cell(verdict[d.USUAL], 2)),
        *(report.days(d.WINDOW), report.days(d.PERIOD), report.days(d.LENGTH), cell(verdict[d.CONFIDENCE], 2)),
    ]


def _sentence(report: Report, life: Life) -> str:
    history, start = report.history, life.local(report.start)
    day = said(start.date())
    when = {"daily": f"on {day}", "weekly": f"in the week from {day}"}.get(
        history.name, f"in the six hours from {said(start)}"
    )
    if report.found == d.OUTLIER:
        value, usual = history.values[report.point], report.verdict[d.USUAL]
        amount = f"was set off {counted(round(value), 'time')}" if history.counts else f"averaged {value:.4g}"
        if vital := VITALS.get(history.sensor.kind):
            return f"{vital.label} was {vital.amount(value)} {when}; usually {vital.amount(usual)}."
        return f"{history.sensor.name} {amount} {when}; usually {round(usual, 1):g}."
    period = report.days(d.PERIOD)
    shape = {
        d.NO_DRIFT: "showed no clear pattern or trend any more",
        d.CYCLIC: "was repeating every day" if period == 1 else f"was repeating every {period or 0:g} days",
        d.SLOPING: f"was {report.direction or 'drifting'}",
        d.CHAOTIC: "had become irregular",
    }[report.found]
    return f"The {history.name} history of {history.sensor.name} {shape}, as of {day}."
