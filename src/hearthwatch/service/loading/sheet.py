"""A table of people or accounts, as a spreadsheet saves it. It is read without Polars, which the service lacks."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple, TypeVar

from hearthwatch.model.dates import DateOrder, date_from
from hearthwatch.model.errors import InputError
from hearthwatch.model.names import inert

MOST_MB, MOST_ROWS, MOST_TOLD = 64, 250_000, 20
_SEPARATORS = ",;\t"
_DATE = re.compile(r"(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})(?:[ T]0?0:00(?::00)?)?", re.ASCII)

Cells = Mapping[str, str]  # by column; those that are empty are left out
Choice = TypeVar("Choice", bound=str)


class Outcome(NamedTuple):
    counts: dict[str, int]  # of what was added, or left as it was
    secrets: list[tuple[str, str]]  # names, each with a token or an invitation; they cannot be given again

    def words(self, is_dry_run: bool) -> str:
        told = " ".join(f"{what.replace('_', ' ').capitalize()}: {n:,}." for what, n in self.counts.items() if n)
        return "A dry run, so nothing was changed. " * is_dry_run + told


class Problems:
    """Gathers what is wrong, so that one try shows many faults."""

    def __init__(self) -> None:
        self.found: list[str] = []

    @contextmanager
    def in_row(self, number: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.found.append(f"Row {number}: {str(error)[:400]}")
        if len(self.found) >= MOST_TOLD:
            self.found.append("There may be more.")
            self.refuse_if_any()

    def refuse_if_any(self) -> None:
        if self.found:
            raise InputError("\n".join(["Nothing was loaded.", *self.found]))


def read(data: bytes, columns: Sequence[str], other_names: Mapping[str, str]) -> dict[int, Cells]:
    """By the row's number in a spreadsheet. An unknown column is refused: it may be a misspelt limit on access."""
    if len(data) > MOST_MB * 2**20:
        raise InputError(f"The table is larger than {MOST_MB} MB. Load it in parts.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        place = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {place} is not UTF-8 text. Save the table as 'CSV UTF-8'.") from None
    if "\0" in text:
        raise InputError("That is not a table in UTF-8 text. Save it as 'CSV UTF-8'.")
    titles, separator = _layout(text, {columns[0], *(name for name in other_names if other_names[name] == columns[0])})
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    header: list[str] = []
    rows: dict[int, Cells] = {}
    number = 0
    try:
        for number, line in enumerate(lines, 1):
            if lines.line_num <= titles or not any(cells := [cell.strip() for cell in line]):
                continue
            if not header:
                header = _header(cells, columns, other_names)
                continue
            rows[number] = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
            if "" in rows[number] or any(cells[len(header) :]):
                raise InputError(f"Row {number} has a cell under no column. Put quotes round text with {separator!r}.")
            if len(rows) > MOST_ROWS:
                raise InputError(f"The table has more than {MOST_ROWS:,} rows. Load it in parts.")
    except csv.Error as error:
        raise InputError(f"Row {number + 1} cannot be read ({error}). Check its quotes.") from None
    if not rows:
        raise InputError(f"The table has no rows. Give it a header from: {', '.join(columns)}.")
    return rows


def written(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(inert, (header, *rows)))
    return text.getvalue()


def chosen(text: str, what: str, among: Collection[Choice]) -> Choice:
    wanted = _plain(text)
    for choice in among:
        if choice == wanted:
            return choice
    raise InputError(f"The {what} is {text[:50]!r}, and should be one of: {', '.join(among)}.")


def date_reader(column: Iterable[str], order: DateOrder | None) -> Callable[[str], date]:
    """Whether 03/04/2025 is in March or April is told from `order` or the column's other dates, and never guessed."""
    parts = [found.groups() for found in map(_DATE.fullmatch, set(column)) if found and len(found[1]) < 4]
    is_day_first = any(int(first) > 12 or mark == "." for first, mark, _, _ in parts)
    is_month_first = any(int(second) > 12 for _, _, second, _ in parts)
    if order:
        is_day_first, is_month_first = order == "dmy", order == "mdy"

    def date_of(text: str) -> date:
        if (found := _DATE.fullmatch(text)) and 4 in (len(found[1]), len(found[4])):
            if len(found[1]) < 4 and int(found[1]) != int(found[3]) and is_day_first == is_month_first:
                raise InputError(f"The table does not show whether {text} has its day first. Give the order of dates.")
            if day := date_from(text[: found.end(4)], "dmy" if is_day_first else "mdy"):
                return day
        raise InputError(f"{text[:50]!r} is not a date. Write it in full, such as 2025-06-14.")

    return date_of


def _layout(text: str, first_column: Collection[str]) -> tuple[int, str]:
    """The lines above the header, which is the first to name that column, and its separator."""
    lines = text[:10_000].splitlines() or [""]
    named = (
        number
        for number, line in enumerate(lines)
        if any(_plain(cell.strip(' "')) in first_column for cell in re.split(f"[{_SEPARATORS}]", line))
    )
    titles = next(named, 0)
    return titles, max(_SEPARATORS, key=next(filter(str.strip, lines[titles:]), "").count)


def _header(cells: list[str], columns: Sequence[str], other_names: Mapping[str, str]) -> list[str]:
    names = [other_names.get(name, name) for name in map(_plain, cells)]
    for cell, name in zip(cells, names, strict=True):
        if name and name not in columns:
            raise InputError(f"The column {cell[:50]!r} is not known. The columns can be: {', '.join(columns)}.")
        if name and names.count(name) > 1:
            raise InputError(f"There is more than one column for {name}.")
    if columns[0] not in names:
        raise InputError(f"The table needs a column called {columns[0]}.")
    return names


def _plain(text: str) -> str:
    return "_".join(text.casefold().replace("-", " ").split())
