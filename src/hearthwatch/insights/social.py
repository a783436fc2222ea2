"""Visitors, calls and messages by week. Ferreira (2013) names withdrawal as a sign, and sees it only in leavings."""

from dataclasses import dataclass

import numpy as np

from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import MOST_ROWS, cell
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import date_of
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.timeline import Status
from hearthwatch.timeline.measures import ROWS

KINDS = ("visits", "calls", "messages")
LEAST_DAYS, LEAST_IN_A_WEEK = 7, 4
BASELINE_DAYS = 84
MOST_VISITS = 3  # a day
CLEAR_Z, CLEAR_RATIO = 3.0, 0.75


@dataclass(frozen=True)
class Options:
    recent_days: int = 28

    def __post_init__(self) -> None:
        check_ranges(self, recent_days=(LEAST_DAYS, 365))


def study(life: Life, options: Options) -> Insight:
    days = [day for day in life.days if day.baseline is not None and day.status in (Status.ORDINARY, Status.VISITORS)]
    numbers = np.array([day.number for day in days], np.int64)
    series = {kind: np.array([day.values[ROWS[kind]] for day in days]) for kind in KINDS}
    series = {
        kind: counts for kind, counts in series.items() if (counts >= 0).sum() >= LEAST_DAYS and np.nansum(counts)
    }
    if not series:
        raise NotEnoughError(f"No visits, calls or messages were seen over {LEAST_DAYS} or more well-covered days.")
    age = life.days[-1].number - numbers
    is_recent = age <= options.recent_days
    is_earlier = ~is_recent & (age <= options.recent_days + BASELINE_DAYS)
    compared = [_compare(kind, counts[is_recent], counts[is_earlier], options) for kind, counts in series.items()]
    summary = [sentence for sentence, _ in compared]
    if "visits" in series:
        summary.append("Visits are inferred from the outside doors, so some are missed and some are not visits.")
        if np.nanmean(series["visits"]) > MOST_VISITS:
            summary.insert(0, "The doors here are used too much to count visits by, unless carers call all day.")
    mondays = np.array([number - date_of(number).weekday() for number in numbers.tolist()])
    weeks: list[list[Cell]] = [
        [date_of(monday), *(_a_week(counts[mondays == monday], LEAST_IN_A_WEEK) for counts in series.values())]
        for monday in np.unique(mondays)[-MOST_ROWS:].tolist()
    ]
    columns = ("kind", "recent_a_week", "earlier_a_week", "change")
    tables = [
        Table("change", "Lately, and in the twelve weeks before", columns, [row for _, row in compared]),
        Table("weeks", "Each week, scaled to seven days", ("week", *series), weeks),
    ]
    return Insight(summary, tables, [Chart("weeks", "line", "week", tuple(series), "a week")])


def _a_week(counts: Floats, least: int) -> float | None:
    return cell(7 * float(np.nanmean(counts))) if (counts >= 0).sum() >= least else None


def _compare(kind: str, recent: Floats, earlier: Floats, options: Options) -> tuple[str, list[Cell]]:
    now, before = _a_week(recent, LEAST_IN_A_WEEK), _a_week(earlier, LEAST_DAYS)
    if now is None:
        return f"Too few recent days were covered to count {kind}.", [kind, None, before, None]
    lately = f"{kind.capitalize()} came to {now:g} a week in the last {options.recent_days} days"
    if before is None:
        return f"{lately}, with too little before to compare.", [kind, now, None, None]
    recent, earlier = recent[recent >= 0], earlier[earlier >= 0]
    both = np.concatenate((recent, earlier))
    # Counts vary at least as a Poisson count does, however regular these few look.
    error = np.sqrt(max(both.mean(), earlier.var()) * (1 / len(recent) + 1 / len(earlier)))
    is_clear = abs(now - before) / 7 > CLEAR_Z * error and min(now, before) < CLEAR_RATIO * max(now, before)
    change = "no clear change" if not is_clear else "clearly fewer" if now < before else "clearly more"
    return f"{lately}, and {before:g} before: {change}.", [kind, now, before, change]
