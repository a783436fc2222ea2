"""What the text formats share: the first lines, and cells split at a separator."""

import codecs
import csv
import io
import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import polars as pl

from hearthwatch.formats.files.member import HEAD_BYTES
from hearthwatch.formats.table import NAMES, Table
from hearthwatch.model.errors import InputError, UnknownFormatError

SEPARATORS = ",;\t|"
_HEAD_LINES = 50
_LINES_IN_A_ROW = 20
_HAS_SURPLUS = pl.col("surplus").str.contains(r"\S")
_UTF_16 = re.compile(rb"(?:[\t -~]\0){8}|(?:\0[\t -~]){8}")
_BAD_BYTE = re.compile("[\udc80-\udcff]+")
_LETTERS = re.compile("[\udc85\udc91-\udc97\udca0-\udcfd]+")  # and punctuation, in Windows' code pages


def head(data: bytes) -> list[str]:
    """The first lines, to tell a format by."""
    lines = data[:HEAD_BYTES].removeprefix(codecs.BOM_UTF8).splitlines()[:_HEAD_LINES]
    return [line.decode(errors="replace") for line in lines]


def split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def decode(name: str, data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name}, line {line}: not UTF-8 text, but perhaps Windows-1252, which Excel's plain 'CSV' is. "
            "Save it as 'CSV UTF-8'."
        ) from error


def require_text(name: str, data: bytes) -> None:
    """Refuses another encoding. A stray bad byte in UTF-8 is left to cost its own row."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or _UTF_16.match(data):
        raise InputError(f"{name}, line 1: not UTF-8 text, but UTF-16. Save it as UTF-8: in Excel, as 'CSV UTF-8'.")
    if data.count(b"\0", 0, 100) > 1 or b"\0" in data[:100].partition(b"\n")[0]:
        raise UnknownFormatError(f"{name}: a binary file, or not UTF-8 text. Give CSV, Parquet or JSON Lines.")
    if data.isascii():  # far quicker than decoding a large file, which Polars does again
        return
    try:
        decode(name, data)
    except InputError:
        bad = _BAD_BYTE.finditer(content := data.decode(errors="surrogateescape"))
        runs = [run[0] for run in islice(bad, 3 + content.count("\n") // 100)]
        if len(runs) > 2 + content.count("\n") // 100 or _LETTERS.fullmatch("".join(runs)):
            raise


def read_cells(name: str, data: bytes, separator: str, skip: int, width: int, columns: Mapping[str, int]) -> Table:
    """The cells at the positions in ``columns``, as text, from the lines after the first ``skip``."""
    if b"\n" not in data[:HEAD_BYTES]:
        data = data.replace(b"\r", b"\n")
    rows = collected(scan_cells(data, separator, skip, width, columns))
    if rows is None or (b'"' in data and len(rows) + skip != data.count(b"\n") + (not data.endswith(b"\n"))):
        return without_shifted(_line_by_line(name, data, separator, skip, {**columns, "surplus": width}))
    return without_shifted(Table(name, rows))


def scan_cells(source: bytes | Path, separator: str, skip: int, width: int, columns: Mapping[str, int]) -> pl.LazyFrame:
    """With ``surplus``, for `without_shifted`. Each ``line`` is right if no row takes several."""
    cells = pl.scan_csv(
        source,
        glob=False,
        has_header=False,
        separator=separator,
        skip_lines=skip,
        schema={str(position): pl.String for position in range(max(width, *columns.values()) + 1)},
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
    )
    return (
        cells.select(pl.col(str(position)).alias(column) for column, position in {**columns, "surplus": width}.items())
        .cast({column: pl.Categorical for column in NAMES if column in columns})  # saves memory, and so time
        .with_columns(_HAS_SURPLUS)
        .with_row_index("line", skip + 1)
    )


def collected(cells: pl.LazyFrame) -> pl.DataFrame | None:
    """None unless every row is well-formed UTF-8."""
    try:
        return cells.collect(engine="streaming")
    except pl.exceptions.PolarsError:
        return None


def without_shifted(table: Table) -> Table:
    """One cell more than expected shows up rows that a stray separator has shifted."""
    table.skip(table.rows["surplus"], "more cells than there are columns")
    table.rows = table.rows.drop("surplus")
    return table


def _line_by_line(name: str, data: bytes, separator: str, skip: int, columns: Mapping[str, int]) -> Table:
    """Slower, but it knows the line of a cell that spans lines, and loses only the row of a stray quote or byte."""
    lines = io.StringIO(data.decode("utf-8-sig", "surrogateescape"), newline="").readlines()
    rows, at = [], skip
    while at < len(lines):
        cells, count = _row(lines[at : at + _LINES_IN_A_ROW] if '"' in lines[at] else [lines[at]], separator)
        problem = 'a quote (") is out of place or never closed' if cells is None else None
        if cells and _BAD_BYTE.search("".join(cells)):
            cells, problem = None, "bytes that are not UTF-8 text"
        rows.append(
            [at + 1, problem, *(cells[i] or None if cells and i < len(cells) else None for i in columns.values())]
        )
        at += count
    schema = {"line": pl.UInt32, "problem": pl.String, **dict.fromkeys(columns, pl.String)}
    table = Table(name, pl.DataFrame(rows, schema, orient="row"))
    for problem in table.rows["problem"].drop_nulls().unique(maintain_order=True):
        table.skip(pl.col("problem") == problem, problem)
    table.rows = table.rows.drop("problem").with_columns(_HAS_SURPLUS)
    return table


def _row(lines: list[str], separator: str) -> tuple[list[str] | None, int]:
    """The cells of the row that starts these lines, and how many lines it takes."""
    try:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        cells = next(reader)
    except csv.Error:
        padded = re.sub(rf'" +(?={re.escape(separator)}|\s*$)', '"', lines[0])
        return _row([padded], separator) if padded != lines[0] else (None, 1)
    # Two stray quotes make one cell of the rows between them.
    is_rows = all(line.count(separator) >= len(cells) - 1 for line in lines[: reader.line_num])
    return (None, 1) if reader.line_num > 1 and is_rows else (cells, reader.line_num)
