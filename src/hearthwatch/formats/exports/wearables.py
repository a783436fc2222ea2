"""From what a person's devices measured to readings in which each step and each minute of sleep counts once."""

from collections.abc import Collection, Iterable, Iterator
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from hearthwatch.formats.export import BATCH_ROWS, Notes
from hearthwatch.model.clock import DAY, DAY_CLOSES, DAY_STARTS, HOUR, MINUTE, offset_at, time_at
from hearthwatch.model.errors import InputError
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import VITALS
from hearthwatch.model.words.spells import SLEEP_BY_SPELL, SLOT_SECONDS, STEPS_BY_SLOT, WORN_PULSE

WHOLE_DAY = 18 * HOUR  # a count of steps this long is a date's total
SELDOM = 12  # readings a day, at most
NIGHT_BEGUN_BY = 7  # o'clock
THINNED = "A pulse measured more often than every 5 minutes is kept as its mean for each 5 minutes."
MERGED = "Where two devices counted the same steps, the higher count is used."
ONE_AT_A_TIME = "Give one at a time, each with its person."
_START, _END, _VALUE = pl.col("start"), pl.col("end"), pl.col("value")


def two_people(name: str, other_name: str) -> InputError:
    return InputError(f"{name} and {other_name} seem to be two people's exports. {ONE_AT_A_TIME}")


def zone_of(notes: Notes) -> ZoneInfo:
    return notes.zone or ZoneInfo("UTC")


def readings(sensor: str, kind: Kind, rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """`rows` has ``start`` in seconds, and ``value``."""
    unit = VITALS[kind].unit if kind in VITALS else None
    named = {"sensor": sensor, "kind": kind.value, "unit": unit}
    yield from rows.select(
        time=(_START * 10**6).round().cast(pl.Int64).cast(pl.Datetime("us", "UTC")),
        value=_VALUE.cast(pl.Float64).round(2),
        **{column: pl.lit(text, pl.Categorical) for column, text in named.items()},
    ).iter_slices(BATCH_ROWS)


def overlapping(gap: float = 0) -> pl.Expr:
    """For rows in order of their start: a number shared by those that overlap, or are less than `gap` apart."""
    return (_END.cum_max().shift() + gap <= _START).fill_null(False).cum_sum()


def dates_of(times: pl.Series, zone: ZoneInfo) -> pl.Series:
    """On the calendar, as days since 1970."""
    return pl.Series([int((time + offset_at(time, zone)) // DAY) for time in times], dtype=pl.Int64)


def by_date(rows: pl.DataFrame, dates: pl.Series | pl.Expr, zone: ZoneInfo) -> pl.DataFrame:
    """One value for each date, at the start of its day as in any table."""
    days = rows.group_by(date=dates).agg(_VALUE.median()).sort("date")
    return days.with_columns(start=pl.Series([round(time_at(date, DAY_STARTS, zone)) for date in days["date"]]))


def pulses(
    maker: str, months: Iterable[pl.DataFrame], notes: Notes, cuffs: Collection[int] | None = None
) -> Iterator[pl.DataFrame]:
    """One odd value matters if it was taken by hand, and not if a watch gave it. So such pulses are kept apart.

    They are those from `cuffs`, and from any device that is seldom read. Without `cuffs`, all are from a watch.
    """
    thinned, taken = [], []
    for rows in months:
        daily = rows.group_by("source", _START // DAY).len().group_by("source").agg(pl.max("len")).rows()
        by_hand = [source for source, most in daily if cuffs is not None and (source in cuffs or most <= SELDOM)]
        is_taken = pl.col("source").is_in(pl.Series(by_hand, dtype=pl.UInt64).implode())
        taken.append(rows.filter(is_taken))
        worn = rows.filter(~is_taken).unique(["start", "value"], maintain_order=True)
        thinned.append(worn.group_by(slot=_START // SLOT_SECONDS).agg(_START.min(), _VALUE.mean().round(1)))
        if len(thinned[-1]) < len(worn):
            notes.guess(THINNED)
        if sum(map(len, thinned)) >= BATCH_ROWS:
            yield from readings(f"{maker} {WORN_PULSE}", Kind.PULSE, pl.concat(thinned).sort("start"))
            thinned.clear()
    if thinned:
        yield from readings(f"{maker} {WORN_PULSE}", Kind.PULSE, pl.concat(thinned).sort("start"))
    if taken:
        yield from readings(f"{maker} pulse", Kind.PULSE, pl.concat(taken))


def steps(maker: str, months: Iterable[pl.DataFrame], notes: Notes) -> Iterator[pl.DataFrame]:
    slots = []
    for rows in months:
        is_total = _END - _START >= WHOLE_DAY
        if len(totals := rows.filter(is_total).group_by("start").agg(_VALUE.max(), _END.max())):
            dates = dates_of((totals["start"] + totals["end"]) / 2, zone_of(notes))
            yield from readings(f"{maker} daily steps", Kind.STEPS, by_date(totals, dates, zone_of(notes)))
        if len(counts := rows.filter(~is_total)):
            slots.append(_in_slots(_counted_once(counts, notes)))
    if slots:
        counted = pl.concat(slots).group_by("start").agg(_VALUE.sum()).sort("start")
        # An hour's first slot is enough to show that nothing was counted.
        counted = counted.filter((_VALUE > 0) | (_START // HOUR).is_first_distinct())
        ending = counted.select(start=_START.max() + 1, value=0.0)
        yield from readings(
            f"{maker} {STEPS_BY_SLOT}", Kind.STEPS, pl.concat([counted, ending], how="vertical_relaxed")
        )


def _counted_once(rows: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    """Of each run of records that overlap, those of the device that counted most."""
    rows = rows.with_columns(end=pl.max_horizontal(_END, _START + 1))
    # A later export may have revised a record.
    rows = rows.unique(["start", "end", "source"], keep="last", maintain_order=True).with_columns(run=overlapping())
    devices = rows.group_by("run", "source").agg(_VALUE.sum(), _START.min(), _END.max())
    best = devices.sort("value", "start", "end").unique("run", keep="last")
    if len(best) < len(devices):
        notes.guess(MERGED)
    return rows.join(best, ["run", "source"], "semi")


def _in_slots(rows: pl.DataFrame) -> pl.DataFrame:
    """Each count is shared among the slots that it spans, in whole steps."""
    start, end, value = (rows[name].to_numpy() for name in ("start", "end", "value"))
    first = start // SLOT_SECONDS
    spanned = (end - 1) // SLOT_SECONDS - first + 1
    own = np.repeat(np.arange(len(rows)), spanned)
    slot = (first[own] + np.arange(len(own)) - (spanned.cumsum() - spanned)[own]) * SLOT_SECONDS
    before, by_end = (
        (value[own] * ((edge - start[own]) / (end - start)[own]).clip(0, 1)).round()
        for edge in (slot, slot + SLOT_SECONDS)
    )
    return pl.DataFrame({"start": slot, "value": by_end - before}).group_by("start").agg(_VALUE.sum())


def sleeps(maker: str, rows: pl.DataFrame, zone: ZoneInfo, are_first: bool = True) -> Iterator[pl.DataFrame]:
    """`rows` are whole sleeps. A night that ran past noon is told just before it, while its day is still open."""
    noon = DAY_CLOSES - 24
    told = [
        min(end, round(time_at(date, noon, zone) - MINUTE)) if start < time_at(date, NIGHT_BEGUN_BY, zone) else end
        for start, end, date in zip(rows["start"], rows["end"], dates_of(rows["end"], zone), strict=True)
    ]
    # The first night is of the day before it is told, so 0 minutes at its start open that day.
    opening = rows.filter((_VALUE > 0) & are_first).select(_START.cast(pl.Int64), value=0.0).sort("start").head(1)
    rows = rows.select(start=pl.Series(told, dtype=pl.Int64), value=_VALUE.cast(pl.Float64)).filter(_VALUE > 0)
    rows = pl.concat([opening, rows])
    yield from readings(f"{maker} {SLEEP_BY_SPELL}", Kind.SLEEP, rows.sort("start"))
