"""Our own table as CSV, however a spreadsheet saved it."""

import mmap
from typing import NamedTuple

import polars as pl

from hearthwatch.formats.columns.times import typed_like
from hearthwatch.formats.files.member import Member
from hearthwatch.formats.files.unpack import MAX_BYTES
from hearthwatch.formats.table import Format, Table, match_columns, missing_column, require_columns
from hearthwatch.formats.tabular import text
from hearthwatch.model.errors import InputError, UnknownFormatError


class Header(NamedTuple):
    line: int
    separator: str
    headings: list[str]


def find_header(data: bytes) -> Header:
    """The first line that names enough columns, below any title; failing that, the nearest miss."""
    candidates = []
    for number, line in enumerate(text.head(data), 1):
        for separator in text.SEPARATORS:
            header = Header(number, separator, text.split(line, separator))
            if not missing_column(match_columns(header.headings)):
                return header
            candidates.append(header)
    nearest = max(candidates, key=lambda one: (len(match_columns(one.headings)), len(one.headings)), default=None)
    return nearest or Header(1, ",", [])


def read_csv(name: str, data: bytes) -> Table:
    header = find_header(data)
    try:
        text.require_text(name, data)
    except InputError as error:  # only a table is worth saving again, and other files in a folder are passed over
        raise error if match_columns(header.headings) else UnknownFormatError(str(error)) from None
    columns = require_columns(f"{name}, line {header.line}", header.headings)
    return text.read_cells(name, data, header.separator, header.line, len(header.headings), columns)


def read_csv_in_place(member: Member) -> Table | None:
    """It holds neither the file nor the text of its times in memory. None unless it is UTF-8 without quotes."""
    if not member.path or (member.size or 0) > MAX_BYTES or b"\n" not in member.head or _has_quotes(member):
        return None
    line, separator, headings = find_header(member.head)
    columns = require_columns(f"{member.name}, line {line}", headings)
    cells = text.scan_cells(member.path, separator, line, len(headings), columns)
    when, *others = columns.keys() & {"time", "date"}
    first = text.split("".join(text.head(member.head)[line : line + 1]), separator)
    times = None if others else typed_like("".join(first[columns[when] :][:1]), pl.col(when))
    rows = text.collected(cells) if times is None else _with_typed_times(cells, when, times)
    return None if rows is None else text.without_shifted(Table(member.name, rows))


def _has_quotes(member: Member) -> bool:
    with member.open() as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b'"') >= 0


def _with_typed_times(cells: pl.LazyFrame, column: str, times: pl.Expr) -> pl.DataFrame | None:
    """If any time is odd, they are all left as text, to be checked in full."""
    typed = cells.with_columns(times.alias(column), is_written=pl.col(column).is_not_null())
    if (rows := text.collected(typed)) is None:
        return None
    if rows[column].count() < rows["is_written"].sum():
        rows = rows.with_columns(cells.select(column).collect(engine="streaming"))
    return rows.drop("is_written")


CSV = Format(
    "CSV",
    lambda data: not missing_column(match_columns(find_header(data).headings)),
    read_csv,
    read_in_place=read_csv_in_place,
)
