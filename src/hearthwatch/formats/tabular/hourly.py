"""Counts of movement by the hour: a column for each room, or one for the whole home (the input of Ferreira 2013)."""

import math
import re
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
import polars as pl

from hearthwatch.formats.columns.dates import SPREADSHEET_START
from hearthwatch.formats.columns.values import numbers
from hearthwatch.formats.table import Format, Table, heading_key, match_columns
from hearthwatch.formats.tabular import text
from hearthwatch.model.errors import InputError
from hearthwatch.model.guess import guess_sensor
from hearthwatch.model.meanings.values import number_in
from hearthwatch.model.sensor import Kind

WHOLE_HOME = "Whole home"
_MOSTLY, _MOST_TRIED = 0.9, 4096  # a share of the rows; sets of columns
_STARTS = ("windowstart", "hourstart", "starttime", "start", "datehour", "period", "hour", "hourofday", "hr")
_COUNTS = re.compile(
    r"(n|no|num|number|total|hourly)?(of)?(sensor|movement|motion)?"
    r"(count|read|reading|movement|motion|event|activation|activity|total)s?(count|perhour)?"
)
_OF_THE_CALENDAR = re.compile(
    r"(is)?(iso|local|utc)?(year|yr|quarter|season|month|week(day|end)?|(work|holi)?day|date|hour|hr|minute|time(stamp)?"
    r"|dow|doy|dom|tod|wday|dst|night|daytime|epoch)(of(the)?(day|week|month|year))?(n[or]|num|number|index|sin|cos)?"
)
_WHOLE = re.compile(r"\d+([.,]0+)?|\d([.,]\d+)?[eE]\+?\d+|\d{1,3}([,. '\u00a0\u202f]\d{3})+")

Columns = list[tuple[str, int]]  # each one's heading and position


class Layout(NamedTuple):
    line: int
    separator: str
    width: int
    columns: dict[str, int]  # ours; `hour` holds the hour of the day, beside a date
    counts: Columns  # the sensor, which is empty where another column names it, and the position


def _layout(data: bytes) -> Layout | None:
    lines = text.head(data)
    for number, line in enumerate(lines, 1):
        for separator in text.SEPARATORS:
            headings = [heading.strip() for heading in text.split(line, separator)]
            if len(headings) < 2 or not (columns := _columns(headings)):
                continue
            rows = [text.split(row, separator) for row in lines[number:]]
            counts = _counts(headings, columns, rows)
            cells = [cell for row in rows for _, n in counts if n < len(row) and (cell := row[n].strip())]
            is_counted = counts and sum(bool(_WHOLE.fullmatch(cell)) for cell in cells) >= 0.8 * len(cells)
            return Layout(number, separator, len(headings), columns, counts) if is_counted else None
    return None


def count_columns(data: bytes) -> int:
    layout = _layout(data)
    return len(layout.counts) if layout else 0


def _columns(headings: list[str]) -> dict[str, int]:
    """Nothing, unless the headings give a time."""
    columns, keys = match_columns(headings), [heading_key(heading) for heading in headings]
    start = next((keys.index(key) for key in _STARTS if key in keys), None)
    if start is not None and "time" not in columns:
        columns["hour" if "date" in columns else "time"] = start
    if "person" not in columns and (user := next((key for key in keys if key in ("user", "useridentifier")), None)):
        columns["person"] = keys.index(user)
    return columns if columns.keys() & {"time", "date"} else {}


def _counts(headings: list[str], columns: dict[str, int], rows: list[list[str]]) -> Columns:
    if columns.keys() & {"value", "lat", "kind"}:
        return []  # our own table
    free = [(heading, n) for n, heading in enumerate(headings) if n not in columns.values() and heading]
    free = [(heading, n) for heading, n in free if not _OF_THE_CALENDAR.fullmatch(heading_key(heading))]
    totals = [n for heading, n in free if _COUNTS.fullmatch(heading_key(heading))]
    if columns.keys() & {"sensor", "room"}:
        return [("", n) for n in totals[:1]]
    rooms = [(heading, n) for heading, n in free if n not in totals and _is_a_place(heading)]
    if not (rooms and totals):
        return rooms or [(WHOLE_HOME, n) for n in totals[:1]]
    named = [one for one in free if one[1] not in totals and not heading_key(one[0]).endswith("id")]
    return _parts_of_the_total(totals[0], rooms, [one for one in named if one not in rooms], rows)


def _parts_of_the_total(total: int, rooms: Columns, others: Columns, rows: list[list[str]]) -> Columns:
    """The rooms, with the other columns that make them add up to the total in the first rows.

    What follows a total may have been worked out from it, so that counts only if the sum needs it.
    """
    width = max(total, *(n for _, n in rooms + others)) + 1
    cells = np.array([[_count(cell) for cell in [*row, *[""] * width][:width]] for row in rows if any(row)])
    before = [room for room in rooms if room[1] < total]
    if not len(cells):
        return before or rooms
    others = [one for one in others if (cells[:, one[1]] <= cells[:, total]).mean() >= _MOSTLY]
    busy = [one for one in others if cells[:, one[1]].any()]
    for known in (before, rooms) if before else (rooms,):
        last = max(total, known[-1][1])
        idle = [one for one in others if one not in busy and one[1] < last]  # a room may be unused at first
        choices = (chosen for size in range(len(busy) + 1) for chosen in combinations(busy, size))
        for chosen in (*islice(choices, _MOST_TRIED), busy):
            parts = sorted([*known, *chosen, *idle], key=lambda one: one[1])
            if (cells[:, [n for _, n in parts]].sum(axis=1) == cells[:, total]).all():
                return parts
    return sorted([*before, *(one for one in others if one[1] < total)], key=lambda one: one[1]) if before else rooms


def _count(cell: str) -> float:
    """An empty cell adds nothing to a total."""
    number = number_in(cell.strip() or "0")
    return math.nan if number is None else number


def _is_a_place(heading: str) -> bool:
    sensor = guess_sensor(heading)
    return sensor.kind is Kind.DOOR or (sensor.kind is Kind.MOTION and bool(sensor.room))


def _read(name: str, data: bytes) -> Table:
    text.require_text(name, data)
    layout = _layout(data)
    assert layout is not None
    sensors = [sensor for sensor, _ in layout.counts]
    if twice := next((sensor for sensor in sensors if sensors.count(sensor) > 1), None):
        raise InputError(f"{name}, line {layout.line}: two columns are named {twice!r}. Rename or remove one.")
    cells = {f"count {n}": position for n, (_, position) in enumerate(layout.counts)}
    table = text.read_cells(name, data, layout.separator, layout.line, layout.width, layout.columns | cells)
    if "hour" in table:
        _place_hours(table)
    named = next((pl.col(column) for column in ("sensor", "room") if column in table), pl.lit(None))
    table.rows = pl.concat(
        table.rows.with_columns(sensor=pl.lit(sensor) if sensor else named, count=pl.col(cell).str.strip_chars())
        for cell, sensor in zip(cells, sensors, strict=True)
    )
    table.rows = table.rows.drop(*cells).filter(pl.col("count") != "").sort("line", maintain_order=True)
    # A count is whole, so a mark before three digits parts thousands.
    written = table.rows["count"]
    is_grouped = written.str.contains(r"^[1-9]\d{0,2}([,. '\u00a0\u202f]\d{3})+$") & ~written.str.ends_with(".000")
    table.put(value=numbers(written.str.replace_all(r"\D", "").zip_with(is_grouped, written)))
    value = pl.col("value")
    table.skip(value.is_null() | (value < 0) | (value != value.round()), "not a count", "count")
    table.rows = table.rows.drop("count").with_columns(kind=pl.lit(Kind.HOURLY_COUNT.value))
    return table


def _place_hours(table: Table) -> None:
    """Hours run from 0 to 23, or from 1 to 24 where each is named by its end. A time of day is left as it is."""
    hour = numbers(table.rows["hour"])
    if (hour == 24).any() and not (hour == 0).any():
        hour -= 1
    clock = pl.when(hour == hour.round()).then(pl.format("{}:00", hour.cast(pl.Int64, strict=False)))
    serial = pl.col("date").str.strip_chars().str.extract(r"^(\d{5})(\.0+)?$").cast(pl.Int32)  # a spreadsheet's date
    table.put(date=pl.coalesce((pl.lit(SPREADSHEET_START.date()) + pl.duration(days=serial)).cast(pl.String), "date"))
    table.rows = table.rows.with_columns(time=clock.otherwise("hour")).drop("hour")


HOURLY = Format("hourly counts", lambda data: _layout(data) is not None, _read)
