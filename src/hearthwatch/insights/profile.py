"""Has the order of daily life changed? Activity profiles, their permutation test, and what lies behind a change."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.options import check_choices, check_ranges
from hearthwatch.insights.profile_days import CoveredDays, covered_days
from hearthwatch.insights.profile_reasons import explain
from hearthwatch.insights.telling import dated
from hearthwatch.insights.usable_days import faults
from hearthwatch.methods.permutation import LEAST_EFFECT, Comparison, compare, windows
from hearthwatch.methods.profiles import ADDITIVE, BACK_OFF, Bags, Smoothing, bags_of, distances_from_before
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.timeline import Status

SMOOTHINGS = {"additive": ADDITIVE, "back-off": BACK_OFF}
BASELINES = {"sliding": False, "fixed": True}  # whether the earlier window stays at the start
WEEKS = range(1, 5)
LEAST_PROFILE, FULL_PROFILE = 7, 28  # days
HISTORY_WINDOWS, HISTORY_SHUFFLES = 52, 199


@dataclass(frozen=True)
class Options:
    weeks: int = 2  # in each window of the summary and the history; fewer while the record is short
    smoothing: str = "additive"
    shuffles: int = 999
    least_effect: float = LEAST_EFFECT
    until: date | None = None  # the last day to look at, for explaining an earlier change

    def __post_init__(self) -> None:
        check_ranges(self, weeks=(WEEKS[0], WEEKS[-1]), shuffles=(99, 4999), least_effect=(1, 10))
        check_choices(self, smoothing=SMOOTHINGS)


class _Test(NamedTuple):
    earlier: range
    later: range
    comparison: Comparison
    changed: bool


def study(life: Life, options: Options) -> Insight:
    days = covered_days(life)
    known = sum(options.until is None or days.date(day) <= options.until for day in range(len(days.numbers)))
    if known < 2 * 7:
        raise NotEnoughError(f"Comparing profiles needs 14 well-covered days at home, and there are {known}.")
    days = CoveredDays(days.numbers[:known], days.sequences[:known])
    bags, smoothing = bags_of([day.event for day in days.sequences]), SMOOTHINGS[options.smoothing]
    if len(np.unique(np.concatenate([day.event for day in days.sequences]))) < 3:
        raise NotEnoughError("The order of events says too little in a home with only one sensor in use.")
    weeks = min(options.weeks, known // 14)

    def test(pair: tuple[range, range], shuffles: int) -> _Test:
        earlier, later = pair
        comparison = compare(bags, earlier, later, smoothing, shuffles)
        return _Test(earlier, later, comparison, comparison.fires(options.least_effect))

    latest = {
        (length, baseline): test(windows(known, 7 * length, fixed)[-1], options.shuffles)
        for length in WEEKS[: known // 14]
        for baseline, fixed in BASELINES.items()
    }
    sliding, fixed = latest[weeks, "sliding"], latest[weeks, "fixed"]
    summary = [f"The last {7 * weeks} well-covered days, {_period(days, sliding.later)}, were compared with others."]
    summary.append(_verdict(days, sliding, "days before"))
    if fixed.earlier != sliding.earlier:
        summary.append(_verdict(days, fixed, "first days"))
    reasons = Insight([])
    if told := next((one for one in (sliding, fixed) if one.changed), None):
        reasons = explain(life, days, bags, told.earlier, told.later, smoothing)
        summary += [*reasons.summary, *_caveats(life, days, told)]

    past = (windows(known, 7 * weeks, is_fixed, 7 * weeks)[-HISTORY_WINDOWS:-1] for is_fixed in BASELINES.values())
    history = [[test(pair, HISTORY_SHUFFLES) for pair in pairs] for pairs in zip(*past, strict=True)]
    return Insight(
        summary,
        [
            _latest_table(days, latest),
            *reasons.tables,
            _history_table(days, [*history, [sliding, fixed]]),
            _days_table(days, bags, smoothing),
        ],
        [
            *reasons.charts,
            Chart("history", "line", "last_day", ["sliding_effect", "fixed_effect"], "times chance"),
            Chart("days", "line", "date", ["distance"]),
        ],
    )


def _period(days: CoveredDays, window: range) -> str:
    return f"{dated(days.numbers[window[0]])} to {dated(days.numbers[window[-1]])}"


def _verdict(days: CoveredDays, test: _Test, which: str) -> str:
    others = f"the {which} ({_period(days, test.earlier)})"
    if test.changed:
        return (
            f"The order of daily life differs from that of {others}, "
            f"by {test.comparison.effect:.1f} times as much as chance would give."
        )
    if test.comparison.fires():
        return f"The order of daily life differs only slightly from that of {others}."
    return f"The order of daily life shows no clear change from that of {others}."


def _caveats(life: Life, days: CoveredDays, test: _Test) -> list[str]:
    """Other evidence about the days compared. A profile cannot tell these from a change in the person."""
    compared = {days.numbers[day] for day in (*test.earlier, *test.later)}
    periods = [(days.sequences[w[0]].time[0], days.sequences[w[-1]].time[-1]) for w in (test.earlier, test.later)]
    faulty = {s.sensor or "" for s in faults(life) if any(s.start < end and start < s.end for start, end in periods)}
    caveats = []
    if faulty:
        caveats.append(f"A sensor fault ({', '.join(sorted(faulty))}) in these days may account for the difference.")
    heard = [set(np.concatenate([days.sequences[day].event for day in w]).tolist()) for w in test[:2]]
    if new := sorted({life.home.sensors[event - 1].name for event in heard[1] - heard[0] if event} - faulty):
        caveats.append(f"Not heard in the earlier days, and perhaps newly fitted: {', '.join(new)}.")
    if visits := sum(day.status is Status.VISITORS and day.number in compared for day in life.days):
        caveats.append(f"There were visitors on {visits} of the days compared.")
    return caveats


def _figures(test: _Test) -> tuple[Cell, ...]:
    return round(test.comparison.effect, 2), round(test.comparison.p, 4), test.changed


def _latest_table(days: CoveredDays, tests: dict[tuple[int, str], _Test]) -> Table:
    columns = ("weeks", "baseline", "earlier_from", "later_from", "distance", "effect", "p", "changed")
    rows = [
        (*key, days.date(t.earlier[0]), days.date(t.later[0]), round(t.comparison.distance, 3), *_figures(t))
        for key, t in tests.items()
    ]
    return Table("latest", "The latest weeks against earlier ones", columns, rows)


def _history_table(days: CoveredDays, history: list[list[_Test]]) -> Table:
    columns = ("last_day", *(f"{baseline}_{what}" for baseline in BASELINES for what in ("effect", "p", "changed")))
    rows = [(days.date(sliding.later[-1]), *_figures(sliding), *_figures(fixed)) for sliding, fixed in history]
    return Table("history", "Each window against the one before, and against the first", columns, rows)


def _days_table(days: CoveredDays, bags: Bags, smoothing: Smoothing) -> Table:
    distances = distances_from_before(bags, LEAST_PROFILE, FULL_PROFILE, smoothing).round(3).tolist()
    rows = [
        (days.date(day), len(days.sequences[day].event), distance)
        for day, distance in enumerate(distances, LEAST_PROFILE)
    ]
    return Table("days", "Each day's distance from their own earlier profile", ("date", "events", "distance"), rows)
