"""How often the person leaves home in each week, and whether that is changing."""

from dataclasses import dataclass

import numpy as np

from hearthwatch.insights.base import Chart, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import cell, dated
from hearthwatch.insights.usable_days import activations, faults, is_ordinary
from hearthwatch.methods.trend import LEAST_POINTS, find_trend
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import date_of, day_of
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.timeline.columns import DOOR, SENSES, SENSOR, TIME
from hearthwatch.timeline.measures import ROWS

SIGNIFICANCE = 0.05
MAIN_DOOR = 0.1  # of all uses of doors


@dataclass(frozen=True)
class Options:
    weeks: int = 26  # the latest
    least_days: int = 4  # covered, for a week to count
    long_only: bool = False  # only outings of 45 minutes or more

    def __post_init__(self) -> None:
        check_ranges(self, weeks=(LEAST_POINTS, 260), least_days=(1, 7))


def daily_leavings(life: Life, options: Options) -> Floats:
    """Leavings on each day, or NaN."""
    if DOOR not in life.home.traits[:, SENSES]:
        raise NotEnoughError("No outside door has a sensor, so leaving home cannot be seen.")
    measure = ROWS["long_outings" if options.long_only else "outings"]
    counts = np.array([day.values[measure] if is_ordinary(day) else np.nan for day in life.days])
    numbers, zone = np.array([day.number for day in life.days]), life.context.zone
    uses = activations(life, life.home.traits[:, SENSES] == DOOR)
    # A dead door is found only after days that look like staying in.
    for fault in faults(life):
        earlier = uses[uses[:, TIME] <= fault.start, SENSOR]
        if (earlier == life.home.numbers[fault.sensor or ""]).sum() > MAIN_DOOR * len(earlier):
            counts[(day_of(fault.start, zone) <= numbers) & (numbers <= day_of(fault.end, zone))] = np.nan
    return counts


def study(life: Life, options: Options) -> Insight:
    daily, first = daily_leavings(life, options), life.days[0].number
    lead = date_of(first).weekday()
    weeks = np.pad(daily, (lead, -(lead + len(daily)) % 7), constant_values=np.nan).reshape(-1, 7)
    mondays = (first - lead + 7 * np.arange(len(weeks)))[-options.weeks :].tolist()
    weeks = weeks[-options.weeks :]
    seen, covered = np.nansum(weeks, axis=1), np.isfinite(weeks).sum(axis=1)
    rates = 7 * seen / np.where(covered >= options.least_days, covered, np.nan)
    counted = np.flatnonzero(np.isfinite(rates))
    if not len(counted):
        raise NotEnoughError(f"No week has {options.least_days} well-covered days with the door sensors working.")

    last = counted[-1]
    summary = [
        f"Leavings in the week from {dated(mondays[last])}: {seen[last]:.0f}, on {covered[last]} of 7 days covered. "
        f"The average is {np.nanmean(rates):.1f} in a full week."
    ]
    line = np.full(len(weeks), np.nan)
    if len(counted) < LEAST_POINTS:
        summary.append(f"Not enough to say whether that is changing: a trend needs {LEAST_POINTS} weeks.")
    elif np.ptp(rates[counted]) == 0:
        summary.append("It was the same in every week.")
    else:
        trend, third = find_trend(rates), max(2, len(counted) // 3)
        line = np.maximum(trend.intercept + trend.slope * np.arange(len(weeks)), 0)
        early, late = rates[counted[:third]].mean(), rates[counted[-third:]].mean()
        is_clear = trend.p_value < SIGNIFICANCE and trend.tau * (late - early) > 0
        verdict = f"Going out {'more' if late > early else 'less'} often" if is_clear else "No steady rise or fall"
        summary.append(
            f"{verdict} over {len(counted)} weeks: {early:.1f} a week in the first {third}, and {late:.1f} in the last "
            f"{third}."
        )
    rows = [
        (date_of(monday), int(covered[n]), int(seen[n]) if covered[n] else None, cell(rates[n]), cell(line[n]))
        for n, monday in enumerate(mondays)
    ]
    return Insight(
        summary,
        [Table("weeks", "Leavings by week", ("week", "days_covered", "leavings", "in_a_full_week", "trend"), rows)],
        [Chart("weeks", "line", "week", ("in_a_full_week", "trend"), "leavings")],
    )
