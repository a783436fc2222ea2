"""Movement in each hour against the last month, and the shape of each day against the days before it."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import MOST_ROWS, cell, dated, of_all
from hearthwatch.insights.usable_days import activations, fault_notes, is_usable
from hearthwatch.methods.dtw import distances_to_earlier
from hearthwatch.methods.hourly_warp import MONTH, WEEK, Hours, judge_hours
from hearthwatch.methods.periods import Periods
from hearthwatch.methods.trailing import trailing
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.clock import DAY, DAY_CLOSES, DAY_STARTS, HOUR, date_of, time_at
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.timeline import SpanKind
from hearthwatch.timeline.care import care_hours
from hearthwatch.timeline.columns import MOTION, SENSES, TIME
from hearthwatch.timeline.days import bounds_of

LEAST_SEEN = 0.75  # of an hour
LEAST_PEERS = 3  # days from which to take a distance
LEAST_SHAPE_SPREAD = 1.0
_UNSEEN = (SpanKind.OUTING, SpanKind.AWAY, SpanKind.OUTAGE)


@dataclass(frozen=True)
class Options:
    history_days: int = MONTH
    warp_hours: int = 2
    deviations: float = 2.0  # for an hour
    shape_deviations: float = 3.0  # for a whole day

    def __post_init__(self) -> None:
        check_ranges(self, history_days=(WEEK, 90), warp_hours=(0, 6), deviations=(1, 10), shape_deviations=(1, 10))


def hourly_counts(life: Life) -> Floats:
    """Movements by day and hour from 04:00. NaN on an unusable day, and in an hour out, unwatched or in care."""
    time, zone = activations(life, life.home.traits[:, SENSES] == MOTION)[:, TIME].copy(), life.context.zone
    counts = np.full((len(life.days), 24), np.nan)
    for row, day in enumerate(life.days):
        if not is_usable(day):
            continue
        bounds, closed_at = bounds_of(day.number, zone), time_at(day.number, DAY_CLOSES, zone)
        edges = bounds.start + HOUR * np.arange(25)
        if bounds.end - bounds.start != DAY:
            edges = np.array([time_at(day.number, DAY_STARTS + hour, zone) for hour in range(25)])
        # A span is listed on the day that it ends.
        spans = (span for either in life.days[row : row + 2] for span in either.spans)
        unseen = [(span.start, span.end) for span in spans if span.what in _UNSEEN and span.end < closed_at]
        gaps = [(0, life.start), *life.context.unwatched, *care_hours(life.context, bounds.start, bounds.end)]
        unseen += [(start, min(end, bounds.end)) for start, end in gaps if end > bounds.start]
        hours, lost = np.diff(edges) / HOUR, Periods.of(unseen).time_within(edges[:-1], edges[1:]) / HOUR
        np.divide(np.diff(time.searchsorted(edges)), hours, out=counts[row], where=hours - lost >= LEAST_SEEN)
    return counts


def _shapes(counts: Floats, options: Options) -> tuple[Floats, Floats]:
    """Each day's median DTW distance to the earlier days, and its limit."""
    # An hour that was not seen is taken to be as usual. Roots keep the busiest hours from deciding everything.
    usual = np.nan_to_num(trailing(counts, options.history_days, 1).mean)
    roots = np.sqrt(np.where(np.isnan(counts), usual, counts))
    roots[np.isnan(counts).all(axis=1)] = np.nan
    distances = distances_to_earlier(roots, options.history_days, options.warp_hours)
    medians, enough = np.full(len(counts), np.nan), np.isfinite(distances).sum(axis=1) >= LEAST_PEERS
    medians[enough] = np.nanmedian(distances[enough], axis=1)
    return medians, trailing(medians, options.history_days, WEEK, LEAST_SHAPE_SPREAD).limit(options.shape_deviations)


def _hours(counts: Floats, options: Options) -> Hours:
    return judge_hours(counts, options.history_days, options.warp_hours, options.deviations)


def _numbers(life: Life, chosen: Flags) -> list[int]:
    return [day.number for day in compress(life.days, chosen)]


def days_with_unusual_hours(life: Life, options: Options | None = None) -> list[int]:
    """The days on whose closing the thesis's hourly rule would have spoken."""
    return _numbers(life, _hours(hourly_counts(life), options or Options()).unusual.sum(axis=1) > 0)


def days_of_unusual_shape(life: Life, options: Options | None = None) -> list[int]:
    """The days that, on closing, were unusually far from the earlier ones by DTW."""
    distances, limits = _shapes(hourly_counts(life), options or Options())
    return _numbers(life, distances > limits)


def study(life: Life, options: Options) -> Insight:
    if MOTION not in life.home.traits[:, SENSES]:
        raise NotEnoughError("The home has no motion sensor.")
    counts = hourly_counts(life)
    hours = _hours(counts, options)
    judged = np.flatnonzero(np.isfinite(hours.excess).any(axis=1))
    if not len(judged):
        raise NotEnoughError(f"Movement by hour needs a well-covered day at home that follows {WEEK} others.")
    if np.nanmin(counts) == np.nanmax(counts):
        raise NotEnoughError("Every hour has the same number of movements, so there is no pattern to compare with.")
    distances, limits = _shapes(counts, options)
    last, unlike = judged[-1], distances > limits

    def hour_row(row: int, hour: int) -> tuple[Cell, ...]:
        return _clock(hour), cell(counts[row, hour]), cell(hours.usual.mean[row, hour])

    def day_row(row: int) -> tuple[Cell, ...]:
        shape = cell(distances[row]), cell(limits[row]), bool(unlike[row])
        return date_of(life.days[row].number), int(hours.unusual[row].sum()), *shape

    latest = [
        f"{counts[last, hour]:.0f} in the hour from {_clock(hour)} (usually {hours.usual.mean[last, hour]:.0f})"
        for hour in np.flatnonzero(hours.unusual[last])
    ]
    summary = [
        f"Unusual movement on {dated(life.days[last].number)}: {'; '.join(latest) or 'none'}.",
        f"Some hour stood out on {of_all(_numbers(life, hours.unusual.sum(axis=1) > 0), len(judged))}. "
        "That is common in ordinary life, so one such hour is no cause for worry.",
    ]
    if compared := int(np.isfinite(distances + limits).sum()):
        summary.append(f"The whole day was unlike the days before it on {of_all(_numbers(life, unlike), compared)}.")
    columns = ("hour", "movements", "usual")
    unusual = [
        (date_of(life.days[row].number), *hour_row(row, hour))
        for row, hour in np.argwhere(hours.unusual)[::-1][:MOST_ROWS]
    ]
    return Insight(
        summary + fault_notes(life),
        [
            Table("latest_day", "The latest day, by hour", columns, [hour_row(last, hour) for hour in range(24)]),
            Table("unusual_hours", "The latest unusual hours", ("date", *columns), unusual),
            Table(
                "days",
                "Each day's distance from the days before it",
                ("date", "unusual_hours", "distance", "limit", "unlike"),
                [day_row(row) for row in judged.tolist()],
            ),
        ],
        [
            Chart("latest_day", "bar", "hour", ("movements", "usual"), "movements"),
            Chart("days", "line", "date", ("distance", "limit")),
        ],
    )


def _clock(hour: int | np.intp) -> str:
    return f"{(hour + DAY_STARTS) % 24:02}:00"
