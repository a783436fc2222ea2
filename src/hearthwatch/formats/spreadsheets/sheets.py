"""Hand-kept sheets of vital signs, doses and clinical scores, with a column for each measure."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import polars as pl

from hearthwatch.formats.files.member import HEAD_BYTES
from hearthwatch.formats.reasons import Reason
from hearthwatch.formats.spreadsheets import sheet_cells as cells
from hearthwatch.formats.spreadsheets.sheet_headings import MEASURES, STONES_AND_POUNDS, Column, Role
from hearthwatch.formats.spreadsheets.sheet_layout import layout_of, layouts_from
from hearthwatch.formats.spreadsheets.sheet_parts import sheets_in
from hearthwatch.formats.spreadsheets.sheet_people import require_one_owner, require_one_person
from hearthwatch.formats.spreadsheets.sheet_rows import Sheet, Skips
from hearthwatch.formats.table import Format, Table
from hearthwatch.formats.tabular import text
from hearthwatch.formats.tabular.hourly import count_columns
from hearthwatch.formats.tabular.scores import problem_of
from hearthwatch.model.errors import InputError, UnknownFormatError
from hearthwatch.model.meanings.values import number_in
from hearthwatch.model.meanings.vital_values import Source
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import BODY_FAHRENHEIT, TOTALS, VITALS, Range

MAX_CELLS = 2_000_000
_CUFF = "Blood pressure"
_WHETHER_TAKEN = re.compile(r"(?i)\b(taken|given|(ein)?genommen|pris|tomad[oa]|ingenomen|status|outcome)\b")
_POINTED = re.compile(r"(1?\d)[.,](\d\d?) ?(?:h|hrs?|hours)?")
_USUAL: dict[Kind | None, tuple[Range, ...]] = {
    Kind.BODY_TEMPERATURE: (VITALS[Kind.BODY_TEMPERATURE].possible, BODY_FAHRENHEIT),
    Kind.OXYGEN: (VITALS[Kind.OXYGEN].possible, Range(0.6, 0.999)),
}
_TO_BEDTIME = 6  # hours back from the start of a row's day
_PLACES = (Role.DATE, Role.TIME, Role.PERSON, Role.ID, Role.MEDICINE, Role.UNIT)


class _Reading(NamedTuple):
    line: int
    person: str | None
    time: str
    sensor: str
    value: str | None
    kind: str | None = None
    unit: str | None = None
    hours_earlier: int = 0


def _recognises(data: bytes) -> bool:
    """Counts by the hour may have a thermometer or a pillbox among their rooms."""
    layout = layout_of(data)
    return layout is not None and sum(column.role in MEASURES for column in layout.columns) > count_columns(data)


def _read(name: str, data: bytes) -> Table:
    text.require_text(name, data)
    layout = layout_of(data)
    assert layout is not None
    _require_few(name, data, len(layout.columns))
    lines = [line[:HEAD_BYTES].decode("utf-8-sig", "replace") for line in data.splitlines()]
    layouts = list(layouts_from(layout, lines))
    _require_few(name, data, width := max(len(one.columns) for one in layouts))
    table = text.read_cells(name, data, layout.separator, layout.line, width, {str(n): n for n in range(width)})
    skips: Skips = {}
    sheets = list(sheets_in(table, layouts, skips))
    if not any(row.person for sheet in sheets for row in sheet.rows):
        taken = {row.line for sheet in sheets for row in sheet.rows} | {one.line for one in layouts}
        titles = [line for number, line in enumerate(lines, 1) if number not in taken]
        require_one_person(table, [*titles, *(cell for line in titles for cell in line.split(layout.separator))])
    require_one_owner(table, [column for sheet in sheets for column in sheet.columns])
    found = [reading for sheet in sheets for reading in _readings(sheet)]
    if any(sheet.rows for sheet in sheets) and not found and not skips:
        raise UnknownFormatError(f"{name}: no column holds vital signs, doses or clinical scores.")
    table.skipped |= {Reason(why, min(at), f"line {min(at)}"): len(at) for why, at in skips.items()}
    schema = dict.fromkeys(_Reading._fields, pl.String()) | {"line": pl.UInt32(), "hours_earlier": pl.Int64()}
    table.rows = pl.DataFrame(found, schema, orient="row").sort("line", maintain_order=True)
    return table


def _require_few(name: str, data: bytes, width: int) -> None:
    if max(data.count(b"\n"), data.count(b"\r")) * width > MAX_CELLS:
        raise InputError(f"{name}: has more than {MAX_CELLS:,} cells. Split it, or give a row for each reading.")


def _readings(sheet: Sheet) -> Iterator[_Reading]:
    _join_halves(sheet)
    _find_medicine(sheet)
    for n, column in enumerate(sheet.columns):
        if column.kind is Kind.SLEEP:
            _read_points(sheet, n)
        if column.role in MEASURES and not _is_of_something_else(sheet, n):
            yield from {Role.DOSE: _doses, Role.SCORE: _scores}.get(column.role, _vitals)(sheet, n)
        elif column.role not in _PLACES and (filled := sheet.filled(n)):
            named = f"the column {column.heading[:40]!r}" if column.heading else "a column with no heading"
            sheet.table.count(Reason(f"cells of {named}, which is not used or kept"), len(filled))


def _read_points(sheet: Sheet, n: int) -> None:
    """A sleep of 7.30 is seven and a half hours, unless others, such as 6.75, show that the figures are decimals."""
    pointed = [(row, found) for row in sheet.rows if (found := _POINTED.fullmatch(row.cells[n]))]
    parts = {found[2].ljust(2, "0") for _, found in pointed} - {"00"}
    if not parts or max(parts) >= "60" or (sheet.columns[n].unit or "h")[0] != "h":
        return
    if parts <= {"25", "50"} or all(len(found[2]) == 1 for _, found in pointed):
        sheet.guess("Sleep such as 7.5 was taken as decimal hours. Write hours and minutes as 7:30.")
        return
    if odd := next((row for row, found in pointed if int(found[2].ljust(2, "0")) % 5), None):
        problem = (
            f"a sleep of {odd.cells[n]} could be decimal hours, or hours and minutes. Write it as 7:30 or 450 min."
        )
        raise sheet.table.error(problem, odd.line)
    sheet.guess("Sleep such as 7.30 was taken as hours and minutes.")
    for row, found in pointed:
        row.cells[n] = f"{found[1]}:{found[2]:0<2}"


def _join_halves(sheet: Sheet) -> None:
    """Systolic with diastolic, stones with pounds, and a number with its unit, become one cell."""
    for n, (left, right) in enumerate(pairwise(sheet.columns)):
        for row in sheet.filled(n + 1) if left.kind and right.role is Role.UNIT else ():
            row.cells[n] += f" {row.cells[n + 1]}" if row.cells[n][-1:].isdigit() else ""
        for row in sheet.rows if left.kind and right.kind else ():
            first, second = (number_in(cell.lower().removesuffix("mmhg")) for cell in row.cells[n : n + 2])
            if first and second is not None and (joined := _joined(left, right, first, second)):
                row.cells[n : n + 2] = joined, ""


def _joined(left: Column, right: Column, first: float, second: float) -> str | None:
    units = [(column.unit or "")[:2] for column in (left, right)]
    if units in (["st", "lb"], ["st", "po"]) and second < 14:
        return f"{first:g} st {second:g} lb"
    if (left.kind, right.kind) == (Kind.DIASTOLIC, Kind.SYSTOLIC) and left.minute == right.minute:
        return f"{second:g}/{first:g}"
    # Under "BP 1" and "BP 2", 142 and 87 are one reading, but 142 and 138 are not.
    is_numbered = left.role is right.role is Role.PRESSURE and left.minute == right.minute and second <= 0.8 * first
    return (
        f"{first:g}/{second:g}" if is_numbered or (left.kind, right.kind) == (Kind.SYSTOLIC, Kind.DIASTOLIC) else None
    )


def _find_medicine(sheet: Sheet) -> None:
    """Some logs have a row for each dose, with a column that names the medicine, and perhaps "Dose" and "Taken"."""
    doses = sheet.positions(Role.DOSE)
    naming = [n for n in doses if 2 * sum(map(cells.is_a_name, own := _written(sheet, n))) > len(own)]
    ticked = [n for n in doses if n not in naming and _WHETHER_TAKEN.search(sheet.columns[n].heading)]
    if not ticked or not (naming or sheet.positions(Role.MEDICINE)):
        return
    for n in (n for n in doses if n not in ticked):
        sheet.columns[n] = sheet.columns[n]._replace(role=Role.MEDICINE if n in naming[:1] else Role.UNUSED)


def _written(sheet: Sheet, n: int) -> list[str]:
    return [row.cells[n] for row in sheet.filled(n)]


def _is_of_something_else(sheet: Sheet, n: int) -> bool:
    """A bare "Temperature" of 21 is a room's, "Oxygen" of 2 is in litres, and "Sleep" of 22:30 is a bedtime."""
    if sheet.columns[n].kind is Kind.SLEEP:
        return any(re.fullmatch(r"(?i)(1[89]|2[0-3])[:.]\d\d(:00)?|[\d:. ]+[ap]m", cell) for cell in _written(sheet, n))
    scales = _USUAL.get(sheet.columns[n].kind, ())
    starts = (re.split(r"[^\d.,]", cell)[0] for cell in _written(sheet, n) if scales)
    fits = [any(scale.holds(number) for scale in scales) for start in starts if (number := number_in(start))]
    return 2 * sum(fits) < len(fits)


def _require_one_unit(sheet: Sheet, n: int) -> None:
    """A bare weight is taken to be in the unit of the others, which 154 beside 70 kg is not."""
    marked = [float(found[1]) for cell in _written(sheet, n) if (found := re.match(r"(?i)(\d+)[.,\d]* ?(kg|lb)", cell))]
    usual = median(marked) if marked else 0
    for row in sheet.filled(n) if usual else ():
        if (bare := number_in(row.cells[n]) or 0) > 0 and 1.9 < max(bare / usual, usual / bare) < 2.5:
            raise sheet.table.error(
                f"the weight {bare:g} has no unit, and is unlike those that have. Add kg or lb.", row.line
            )


def _vitals(sheet: Sheet, n: int) -> Iterator[_Reading]:
    column = sheet.columns[n]
    assert column.kind
    is_half = column.kind in (Kind.SYSTOLIC, Kind.DIASTOLIC)
    unit = None if column.unit == STONES_AND_POUNDS else column.unit
    alone = Source(f"{_CUFF} ({column.kind})" if is_half else VITALS[column.kind].label, column.kind.value, unit)
    earlier = _TO_BEDTIME if column.kind is Kind.SLEEP else 0
    if column.kind is Kind.WEIGHT and not unit:
        _require_one_unit(sheet, n)
    for row in sheet.filled(n):
        cell, source = cells.vital_in(row.cells[n], column.kind, column.unit), alone
        if column.unit == STONES_AND_POUNDS and number_in(cell):
            raise sheet.table.error(f"{cell} could be stones, or stones and pounds. Write it as 11 st 4 lb.", row.line)
        if column.role is Role.PRESSURE or (is_half and re.search(r"\d[^\d.,]+\d", cell)):
            (cell, in_centimetres), source = cells.pressure_in(cell, unit), Source(_CUFF, None, unit)
            if in_centimetres:
                sheet.guess("Blood pressures such as 13/8 were taken as centimetres of mercury: 130/80.")
        if number_in(cell) == 0 and column.kind not in TOTALS:  # as a formula gives for an empty cell
            sheet.skip("0, taken as not measured", row.line)
        elif cells.is_understood(cell, source):
            yield _Reading(row.line, row.person, sheet.time(n, row), source.sensor, cell, source.kind, unit, earlier)
        else:
            sheet.skip_cell(n, row)


def _doses(sheet: Sheet, n: int) -> Iterator[_Reading]:
    heading, x_is_taken = sheet.columns[n].heading, cells.crosses_are_ticks(_written(sheet, n))
    if x_is_taken is not None:
        sheet.guess(f"An x under {heading[:40]!r} was read as {'taken' if x_is_taken else 'missed'}.")
    naming = sheet.positions(Role.MEDICINE)[:1]
    for row in sheet.filled(n):
        if dose := cells.dose_in(row.cells[n], bool(x_is_taken)):
            (is_taken, second), sensor = dose, next((row.cells[at] for at in naming if row.cells[at]), heading)
            yield _Reading(row.line, row.person, sheet.time(n, row, second), sensor, None if is_taken else "0", "dose")
        else:
            sheet.skip_cell(n, row)


def _scores(sheet: Sheet, n: int) -> Iterator[_Reading]:
    test = sheet.columns[n].test
    assert test
    for row in sheet.filled(n):
        if problem := problem_of(test, score := cells.score_in(row.cells[n])):
            sheet.skip(problem.partition(", and this")[0], row.line)
        else:
            yield _Reading(row.line, row.person, row.date, test.value, str(score))


SHEET = Format("hand-kept sheet", _recognises, _read)
