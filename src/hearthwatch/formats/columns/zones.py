"""Places wall-clock times in a time zone."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import polars as pl

SECOND = 1_000_000  # times here are microseconds
DAY = 86_400 * SECOND
_JITTER = 120 * SECOND  # hubs log slightly out of order, which is no sign of a clock change


class _Change(NamedTuple):
    """A change of offset from UTC."""

    at: int
    before: int
    after: int


def _offset(zone: ZoneInfo, instant: int) -> int:
    offset = datetime.fromtimestamp(instant // SECOND, zone).utcoffset()
    return int(offset.total_seconds()) * SECOND if offset else 0


def _changes(zone: ZoneInfo, start: int, end: int) -> Iterator[_Change]:
    for day in range(start // DAY * DAY, end, DAY):
        before, after = _offset(zone, day), _offset(zone, day + DAY)
        if before != after:
            seconds = range(day, day + DAY + SECOND, SECOND)
            at = seconds[bisect_left(seconds, True, key=lambda instant: _offset(zone, instant) != before)]
            yield _Change(at, before, after)


def place(rows: pl.DataFrame, zone: ZoneInfo, guessed: list[str]) -> pl.Series:
    """The UTC time of each row's wall-clock ``time``, given its ``person`` and ``sensor`` too.

    A time that the clocks skipped is read as if they had not yet changed. One that they repeated is the
    earlier, unless the order of the rows shows otherwise. That is added to ``guessed``.
    """
    wall = rows["time"]
    first, last = rows.lazy().select(first=pl.min("time") - DAY, last=pl.max("time") + DAY).collect().row(0)
    changes = list(_changes(zone, first, last))
    offsets = pl.Series([changes[0].before if changes else _offset(zone, first), *(c.after for c in changes)])
    if not changes:
        return wall - int(offsets[0])
    ends = pl.Series([change.at + max(change.before, change.after) for change in changes])
    times: pl.Series = wall - offsets.gather(ends.search_sorted(wall, side="right"))
    for change in changes:
        start, end = change.at + change.after, change.at + change.before
        if start < end and wall.is_between(start, end, closed="left").any():
            day = datetime.fromtimestamp(change.at // SECOND, zone).date()
            guessed.append(f"Times in the hour that came twice on {day} were placed by the order of the rows.")
            late = _second_pass(rows, change)
            times = times.scatter(late, wall.gather(late) - change.after)
    return times


def _second_pass(rows: pl.DataFrame, change: _Change) -> pl.Series:
    """The positions of the rows that were logged after the clocks went back."""
    wall = pl.col("time")
    start, end = change.at + change.after, change.at + change.before
    repeated = wall.is_between(start, end, closed="left")
    near = rows.with_row_index().filter(wall.is_between(start - DAY // 2, end + DAY // 2))

    def verdict(*group: str) -> pl.Expr:
        """Null unless the group's rows run one way in time, but for one step within the repeated hour."""
        within = repeated & repeated.shift(fill_value=False)
        back, forth = (wall.diff() < -_JITTER).fill_null(False), (wall.diff() > _JITTER).fill_null(False)
        oldest_first = (back.sum() == 1) & (back & within).any()
        newest_first = (forth.sum() == 1) & (forth & within).any() & (back.sum() > 1)
        in_order = back.sum() == 0
        return (
            pl.when(oldest_first)
            .then(back.cum_sum() == 1)
            .when(newest_first)
            .then(forth.cum_sum() == 0)
            .when(in_order)
            .then(repeated & False)
            .over(group)
        )

    # Some exports list one sensor after another.
    return near.filter(repeated & pl.coalesce(verdict("person"), verdict("person", "sensor")))["index"]
