"""From a table's time column, however it is spelt, to UTC."""

import re
from collections.abc import Callable
from zoneinfo import ZoneInfo

import polars as pl

from hearthwatch.formats.columns.dates import EPOCH, SPREADSHEET_START, parse_dates
from hearthwatch.formats.columns.zones import DAY, SECOND, place
from hearthwatch.formats.table import Table, map_distinct
from hearthwatch.model.dates import DateOrder
from hearthwatch.model.meanings.values import EARLIEST, FIRST_YEAR, LAST_YEAR, LATEST

_SPREADSHEET_1970 = (EPOCH - SPREADSHEET_START).days
_RANGE = (int(EARLIEST) * SECOND, int(LATEST) * SECOND)

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?P<gap>[T ])\d\d:\d\d:\d\d(?:\.(?P<fraction>\d+))?(?P<offset>Z|[+-]\d\d:?\d\d)?")
_SPELT = (
    r"^(?<date>.{6,}?)(?: at)?[\s,t_]+(?<hour>\d\d?)[:.hu](?<minute>[0-5]\d)"
    r"(?:[:.](?<second>[0-5]\d|60)(?:[.,](?<part>\d+))?)?"
    r"\s*(?:(?<half>[ap])\.?\s?m\.?|uhr|uur|h)?\s*(?<utc>z|utc|gmt)?\s*"
    r"(?:(?<sign>[+-])(?<hours>[01]?\d)(?::?(?<minutes>[0-5]\d))?)?(?:\s*(?:utc|\[.*\]|\(.*\)))?$"
)


def read_times(table: Table, zone: ZoneInfo | None, order: DateOrder | None) -> None:
    """Replace ``time`` by microseconds since 1970, UTC, skipping rows that have no usable time."""
    table.put(written=_time_column(table.rows))
    table.skip(pl.col("written").is_null(), "no time")
    table.put(**_parse(table, order).to_dict())
    table.skip(pl.col("time").is_null(), "not a date with a time of day", "written")
    is_outside = (table.rows["time"] < _RANGE[0]) | (table.rows["time"] > _RANGE[1])
    if is_outside.any() and table.rows["written"].dtype.is_temporal():
        table.put(written=pl.col("time").cast(pl.Datetime("us")).dt.year())  # Python cannot hold every date
    table.skip(is_outside, f"date outside {FIRST_YEAR} to {LAST_YEAR}", "written")
    local = table.rows["local"]
    if local.any():
        if zone is None:
            raise table.error(
                "the time has no offset from UTC. Give the home's time zone, as in --tz Europe/London.",
                table.rows["line"][local.arg_max() or 0],
            )
        placed = place(table.rows["person", "sensor", "time"], zone, table.guessed)
        table.put(time=placed if local.all() else placed.zip_with(local, table.rows["time"]))
    table.rows = table.rows.drop("written", "local", "date", strict=False)


def _time_column(rows: pl.DataFrame) -> pl.Expr:
    if "date" not in rows.columns or "time" not in rows.columns:
        return pl.col("time" if "time" in rows.columns else "date")
    if rows.schema["time"] == pl.Datetime or rows.schema["time"].is_numeric():
        return pl.col("time")
    time = pl.col("time").dt.to_string("%T%.f") if rows.schema["time"] == pl.Time else pl.col("time").cast(pl.String)
    # A spreadsheet may save a date as that day's midnight.
    date = pl.col("date").cast(pl.String).str.replace(r"[ T]00:00(:00(\.0+)?)?$", "")
    clock_only = time.str.contains(r"^\s*\d\d?([:hu]|\.\d\d(\.\d\d)?\s*$)")
    return pl.when(clock_only).then(pl.concat_str(date, time, separator=" ")).otherwise(time)


def _parse(table: Table, order: DateOrder | None) -> pl.DataFrame:
    """``time`` in microseconds, and whether it is ``local`` wall-clock time rather than UTC."""
    written = table.rows["written"]
    if isinstance(written.dtype, pl.Datetime):
        # A constant would be in one chunk, and Polars would then copy the whole table to match.
        local = written.is_not_null() if written.dtype.time_zone is None else written.is_null()
        return pl.DataFrame({"time": written.dt.epoch("us"), "local": local})
    written = written.cast(pl.String)
    parsed = _parse_iso(written, _spelt_alike)
    # Each way is slower than the one before, and takes only what that left.
    if len(rest := parsed["time"].is_null().arg_true()):
        parsed = _filled(parsed, rest, _parse_iso(written.gather(rest), _in_any_iso))
    if len(rest := parsed["time"].is_null().arg_true()):
        parsed = _filled(parsed, rest, _parse_any(table, written.gather(rest), table.rows["line"].gather(rest), order))
    return parsed


def _filled(parsed: pl.DataFrame, rows: pl.Series, others: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([column.scatter(rows, others[column.name]) for column in parsed])


def _parse_iso(written: pl.Series, micros: Callable[[pl.Series, re.Match[str]], pl.Expr]) -> pl.DataFrame:
    """For the rows that are like the first in ISO 8601."""
    first = next(filter(None, map(_ISO.fullmatch, written.head(20))), None)
    if first is None:
        return pl.DataFrame(schema={"time": pl.Int64, "local": pl.Boolean}).clear(len(written))
    rows = written.to_frame().lazy().select(time=micros(written, first))
    # %Y would also take the day of 28-06-19 as a year.
    return rows.select(pl.when(pl.col("time") >= 0).then("time"), local=not first["offset"]).collect(engine="streaming")


def typed_like(example: str, text: pl.Expr) -> pl.Expr | None:
    """For a reader that can type times as it goes: null where they are spelt otherwise, or out of range.

    None unless the example is in ISO 8601, and local or in UTC.
    """
    if not (first := _ISO.fullmatch(example)) or first["offset"] not in (None, "Z"):
        return None
    micros = _micros(text, _layout_of(first) + (first["offset"] or ""))
    return pl.when(micros.is_between(*_RANGE)).then(micros).cast(pl.Datetime("us", first["offset"] and "UTC"))


def _layout_of(first: re.Match[str]) -> str:
    """Polars is seven times as quick with a fixed width and no offset."""
    digits = len(first["fraction"] or "")
    return f"%Y-%m-%d{first['gap']}%H:%M:%S{f'.%{digits}f' if digits in (3, 6) else '%.f' * bool(digits)}"


def _spelt_alike(written: pl.Series, first: re.Match[str]) -> pl.Expr:
    layout, offset = _layout_of(first), first["offset"] or ""
    if offset in ("", "Z"):
        return _micros(pl.first(), layout + offset)
    offsets = map_distinct(written.str.tail(len(offset)), _offset_in, pl.Int64)
    return _micros(pl.first().str.head(-len(offset)), layout) - offsets


def _in_any_iso(_: pl.Series, first: re.Match[str]) -> pl.Expr:
    return _micros(pl.first(), f"%Y-%m-%d{first['gap']}%H:%M:%S%.f{'%#z' if first['offset'] else ''}")


def _micros(text: pl.Expr, layout: str) -> pl.Expr:
    return text.str.to_datetime(layout, time_unit="us", strict=False, cache=False).dt.epoch("us")


def _offset_in(text: str) -> int | None:
    found = re.fullmatch(r"([+-])([01]\d):?([0-5]\d)", text)
    return int(f"{found[1]}1") * (int(found[2]) * 60 + int(found[3])) * 60 * SECOND if found else None


def _parse_any(table: Table, written: pl.Series, lines: pl.Series, order: DateOrder | None) -> pl.DataFrame:
    text = (
        pl.first()
        .str.strip_chars(" \t\u00a0\"'")
        .str.to_lowercase()
        .str.replace(r"^(\d{8})[t _]?(\d\d)(\d\d)(\d\d)($|[.z+-])", "${1} ${2}:${3}:${4}${5}")
    )
    number = pl.col("text").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    parts = (
        written.to_frame()
        .lazy()
        .select(text=text)
        .select(pl.col("text").str.extract_groups(_SPELT).struct.unnest(), number=number)
        .collect(engine="streaming")
    )
    days = parse_dates(table, parts["date"], lines, order)

    def whole(part: str) -> pl.Expr:
        return pl.col(part).cast(pl.Int64, strict=False).fill_null(0)

    half = pl.col("half")
    hour = pl.when(half.is_null()).then(whole("hour")).otherwise(whole("hour") % 12 + 12 * (half == "p"))
    offset = (whole("hours") * 60 + whole("minutes")) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    seconds = (hour * 60 + whole("minute") - offset) * 60 + whole("second")
    micros = pl.col("part").str.pad_end(6, "0").str.head(6).cast(pl.Int64, strict=False).fill_null(0)
    spelt = pl.when(whole("hour") * 60 + whole("minute") <= 24 * 60).then(days * DAY + seconds * SECOND + micros)

    # Within the years that we accept, a number's size tells its unit.
    count = pl.col("number")
    is_days = count.is_between(1e4, 1e5)
    counted = (
        pl.when(is_days)
        .then(((count - _SPREADSHEET_1970) * 86_400).round() * SECOND)
        .when(count < 1e11)
        .then(count * SECOND)
        .when(count < 1e14)
        .then(count * 1000)
        .when(count < 1e17)
        .then(count)
        .otherwise(count / 1000)
    )
    return parts.select(
        time=pl.coalesce(spelt, counted.round().cast(pl.Int64, strict=False)),
        local=pl.coalesce(is_days, pl.col("utc").is_null() & pl.col("sign").is_null()),
    )
