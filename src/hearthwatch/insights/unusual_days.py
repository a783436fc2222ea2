"""Days whose measures, taken together, are unlike the days before them, by five methods."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Chart, Insight, Life, Table
from hearthwatch.insights.options import check_choices, check_ranges
from hearthwatch.insights.telling import MOST_ROWS, cell, dated, listed, of_all
from hearthwatch.insights.usable_days import fault_notes, is_mostly_out, is_ordinary
from hearthwatch.methods.outliers import MOSTLY_KNOWN, find_outliers
from hearthwatch.methods.outliers_scores import METHODS
from hearthwatch.model.alert import Topic
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import date_of
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.timeline import Day
from hearthwatch.timeline.measures import MEASURES, SPREADS, to_scale

LEAST_HISTORY = 14  # days
RELEARN = 7  # days
LEAST_DEPARTURE = 2.0  # spreads, in some measure; in a very regular life, a trifle can be an outlier
TOLD = 3  # days
_AT_HOME_BY_DAY = np.array([not measure.at_night and measure.topic is not Topic.OUTINGS for measure in MEASURES])


@dataclass(frozen=True)
class Options:
    method: str = "all"
    days: int = 90  # the latest ordinary days, to be scored
    history_days: int = 56
    neighbours: int = 5
    all_measures: bool = False  # otherwise the headline ones

    def __post_init__(self) -> None:
        check_choices(self, method=("all", *METHODS))
        check_ranges(self, days=(1, 730), history_days=(LEAST_HISTORY, 180), neighbours=(3, LEAST_HISTORY - 1))


class Verdict(NamedTuple):
    day: int
    method: str
    score: float
    limit: float
    reasons: list[str]  # empty unless the day is unusual


def _point(day: Day) -> Floats:
    return np.where(_AT_HOME_BY_DAY & is_mostly_out(day), np.nan, to_scale(day.values))


def _reason(row: int, departure: float) -> str:
    measure = MEASURES[row]
    directions = ("earlier", "later") if measure.unit == "clock" else ("less", "more")
    return f"{measure.label.lower()} ({directions[int(departure > 0)]})"


def _verdicts(life: Life, options: Options, latest: int) -> Iterator[Verdict]:
    """Each week's days, by what was learnt before that week."""
    days = [day for day in life.days if is_ordinary(day)]
    rows = np.flatnonzero([options.all_measures or measure.headline for measure in MEASURES])
    points = np.array([_point(day)[rows] for day in days])
    for week in range(LEAST_HISTORY, len(days), RELEARN):
        first, end = max(week, len(days) - latest), week + RELEARN
        known = points[max(0, week - options.history_days) : week]
        learnt = np.isfinite(known).mean(axis=0) >= MOSTLY_KNOWN
        if first >= end or not learnt.any() or not np.nanstd(known[:, learnt], axis=0).max() > 1e-9:
            continue
        for method in METHODS if options.method == "all" else [options.method]:
            found = find_outliers(method, known, points[first:end], options.neighbours, SPREADS[rows])
            for n, day in enumerate(days[first:end]):
                departures = found.departures[n]
                is_unusual = found.flagged[n] and np.abs(departures).max() >= LEAST_DEPARTURE
                reasons = [_reason(rows[c], departures[c]) for c in found.reasons(n)] if is_unusual else []
                if np.isfinite(points[first + n, learnt]).any():
                    yield Verdict(day.number, method, found.scores[n], found.limit, reasons)


def outlying_days(life: Life, method: str) -> list[int]:
    """The days that, on closing, were unusual by "knn", "lof", "abod", "kmeans" or "dbscan", or by any of "all"."""
    return sorted({verdict.day for verdict in _verdicts(life, Options(method), len(life.days)) if verdict.reasons})


def study(life: Life, options: Options) -> Insight:
    by_day: defaultdict[int, list[Verdict]] = defaultdict(list)
    for verdict in _verdicts(life, options, options.days):
        by_day[verdict.day].append(verdict)
    if not by_day:
        raise NotEnoughError(f"Unusual days need a well-covered day after {LEAST_HISTORY} that are not all the same.")
    methods = [verdict.method for verdict in next(iter(by_day.values()))]
    votes = {day: [verdict for verdict in verdicts if verdict.reasons] for day, verdicts in by_day.items()}
    agreed = [day for day in votes if 2 * len(votes[day]) > len(methods)]

    judges = f"most of {len(methods)} methods" if len(methods) > 1 else f"the method {options.method}"
    summary = [f"Unusual by {judges}: {of_all(agreed, len(by_day))}."]
    for day in agreed[::-1][:TOLD]:
        reasons = Counter(reason for verdict in votes[day] for reason in verdict.reasons)
        summary.append(f"{dated(day)} stood out for {listed([reason for reason, _ in reasons.most_common(TOLD)])}.")
    if agreed:
        summary.append("Everyone has an unusual day now and then. Several close together are worth asking about.")
    unusual = [
        (date_of(day), verdict.method, cell(verdict.score, 2), cell(verdict.limit, 2), "; ".join(verdict.reasons))
        for day in reversed(votes)
        for verdict in votes[day]
    ]
    scores = [
        (date_of(day), len(votes[day]), *(cell(v.score / v.limit, 2) if v.limit else None for v in verdicts))
        for day, verdicts in by_day.items()
    ]
    columns = ("date", "method", "score", "limit", "measures")
    return Insight(
        summary + fault_notes(life),
        [
            Table("unusual", "What each method found unusual", columns, unusual[:MOST_ROWS]),
            Table("scores", "Each day's scores, as multiples of their limits", ("date", "votes", *methods), scores),
        ],
        [Chart("scores", "line", "date", methods, "times the limit")],
    )
