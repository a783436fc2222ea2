"""Excel workbooks. Each sheet is read as if it had been saved as CSV, with its dates and times spelt out."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any

import polars as pl

from hearthwatch.formats.reasons import Reason
from hearthwatch.formats.spreadsheets.sheet_layout import MAX_COLUMNS
from hearthwatch.formats.spreadsheets.sheet_people import require_one_life, require_one_person
from hearthwatch.formats.spreadsheets.sheets import SHEET
from hearthwatch.formats.table import Format, Table
from hearthwatch.formats.tabular.delimited import CSV
from hearthwatch.formats.tabular.hourly import HOURLY
from hearthwatch.formats.tabular.intervals import INTERVALS
from hearthwatch.formats.tabular.scores import SCORES
from hearthwatch.model.errors import InputError, UnknownFormatError
from hearthwatch.model.names import tidy_name

MAX_UNPACKED = 50 * 2**20
MAX_OTHER_PARTS = 10 * 2**20  # styles and the like, which are held whole
MAX_SHEETS = 200
MAX_CELLS = 20_000_000  # with the empty ones between those that are filled
_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_IN_A_SHEET = (SHEET, SCORES, HOURLY, INTERVALS, CSV)
_REMEDY = "Save it as .xlsx or as 'CSV UTF-8'"


def _read(name: str, data: bytes) -> Table:
    if data.startswith(_OLD_OR_LOCKED):
        raise UnknownFormatError(f"{name}: an old Office file, or one with a password. {_REMEDY}, without a password.")
    tables, hand_kept, unused, refusal = [], [], {}, None
    for title, content in _sheets(name, data):
        known = next((one for one in _IN_A_SHEET if one.recognises(content)), CSV)
        try:
            table = known.read(f"{name}, sheet {title!r}", content)
        except UnknownFormatError as error:
            unused[Reason(f"the sheet {title!r}, which has no columns that we use")] = 1
            refusal = refusal or error
            continue
        if "time" not in table:
            table.rows = table.rows.rename({"date": "time"})
        table.put(file=pl.lit(f"sheet {title!r}"))
        tables.append((title, table))
        if known is SHEET:
            hand_kept.append((title, table))
    if not tables:
        raise refusal or UnknownFormatError(f"{name}: the workbook is empty.")
    rows = pl.concat((table.rows.cast({pl.Categorical: pl.String}) for _, table in tables), how="diagonal_relaxed")
    skipped = {reason.within(f"sheet {title!r}"): n for title, table in tables for reason, n in table.skipped.items()}
    guessed = list(dict.fromkeys(sentence for _, table in tables for sentence in table.guessed))
    if len(tables) > 1 and not ("person" in rows.columns and rows["person"].count()):
        require_one_person(Table(name, rows), (title for title, _ in tables))
        require_one_life(Table(name, rows), hand_kept)
        guessed.append(f"Its {len(tables)} sheets were all taken as one person's.")
    return Table(name, rows, "row", skipped | unused, guessed)


def _sheets(name: str, data: bytes) -> list[tuple[str, bytes]]:
    import openpyxl  # which expands no XML entity, given defusedxml

    try:
        _check_parts(name, zipfile.ZipFile(io.BytesIO(data)).infolist())
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not keep
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            if len(book.worksheets) > MAX_SHEETS:
                raise InputError(f"{name}: has more than {MAX_SHEETS} sheets. Split it.")
            budget = _Budget(name)
            sheets = [(tidy_name(sheet.title[:40]) or "", _as_csv(sheet, budget)) for sheet in book.worksheets]
    except InputError:
        raise
    except Exception as error:  # the library lets whatever a damaged part causes come through
        raise InputError(f"{name}: the workbook is damaged or cut short. Open it, and save it again.") from error
    return [(title, content) for title, content in sheets if content.strip(b',"\r\n ')]


def _check_parts(name: str, parts: list[zipfile.ZipInfo]) -> None:
    """A zip file gives no more of a part than the size that it declares."""
    if not any(part.filename == "xl/workbook.xml" for part in parts):
        raise UnknownFormatError(f"{name}: a document, or a spreadsheet that is not .xlsx. {_REMEDY}.")
    read = [part for part in parts if not part.filename.startswith("xl/media/")]
    held = [
        part for part in read if not part.filename.startswith(("xl/worksheets/", "xl/sharedStrings", "xl/calcChain"))
    ]
    if sum(part.file_size for part in read) > MAX_UNPACKED or sum(part.file_size for part in held) > MAX_OTHER_PARTS:
        raise InputError(f"{name}: unpacks to more than we read of a workbook. Save each sheet as 'CSV UTF-8'.")


class _Budget:
    """A small sheet can name a very distant row, or one long text a million times."""

    def __init__(self, name: str) -> None:
        self._name, self._cells, self._letters = name, 0, 0

    def spend(self, row: list[str]) -> list[str]:
        self._cells, self._letters = self._cells + max(len(row), 8), self._letters + sum(map(len, row))
        if self._cells > MAX_CELLS or self._letters > MAX_UNPACKED:
            raise InputError(
                f"{self._name}: has more cells than we read of a workbook. Save each sheet as 'CSV UTF-8'."
            )
        return row


def _as_csv(sheet: Any, budget: _Budget) -> bytes:
    sheet.reset_dimensions()  # some programs note them wrongly
    rows: Iterator[tuple[object, ...]] = sheet.iter_rows(values_only=True)
    content = io.StringIO()
    csv.writer(content).writerows(budget.spend([_written(cell) for cell in row[:MAX_COLUMNS]]) for row in rows)
    return content.getvalue().encode(errors="replace")


def _written(cell: object) -> str:
    if isinstance(cell, datetime | time):
        return cell.isoformat(" ") if isinstance(cell, datetime) else cell.isoformat("seconds")
    if isinstance(cell, timedelta):
        return "{}:{:02}".format(*divmod(round(cell.total_seconds() / 60), 60))
    if isinstance(cell, float):  # a fourth decimal keeps 72.125 from passing for thousands
        written = f"{cell:.15g}"
        return f"{written}0" if written[-4:-3] == "." else written
    return "" if cell is None else " ".join(str(cell).split())


WORKBOOK = Format("Excel workbook", lambda data: data.startswith((b"PK\3\4", _OLD_OR_LOCKED)), _read)
