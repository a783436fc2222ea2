"""Clinical scores: a row for each. They are no readings, and are kept apart."""

from datetime import timedelta

import polars as pl

from hearthwatch.formats.columns.dates import EPOCH, SPREADSHEET_START, parse_dates
from hearthwatch.formats.columns.values import numbers
from hearthwatch.formats.reasons import Reason
from hearthwatch.formats.table import Format, Table, heading_key, map_distinct, match_columns
from hearthwatch.formats.tabular import text
from hearthwatch.model.clinical import Assessment, Score, assessment_of, score_problem
from hearthwatch.model.dates import DateOrder

_TEST_HEADINGS, _SCORE_HEADINGS = ("test", "assessment", "instrument", "scale"), ("score", "result", "total", "value")
_TIME_OF_DAY = r"[\st_,]+\d\d?:\d\d.*$"


def _layout(data: bytes) -> tuple[int, str, int, dict[str, int]] | None:
    """The header's line, separator and width, and the position of each column that is needed."""
    for number, line in enumerate(text.head(data), 1):
        for separator in text.SEPARATORS:
            headings = text.split(line, separator)
            ours, keys = match_columns(headings), [heading_key(heading) for heading in headings]
            when = {name: ours[name] for name in ("person", "date", "time") if name in ours}
            if "sensor" in ours or not when.keys() - {"person"}:
                continue
            if "person" not in when and (who := [key for key in ("name", "client", "subject", "id") if key in keys]):
                when["person"] = keys.index(who[0])
            named = [[keys.index(key) for key in some if key in keys] for some in (_TEST_HEADINGS, _SCORE_HEADINGS)]
            if all(named):
                return number, separator, len(headings), when | {"sensor": named[0][0], "value": named[1][0]}
    return None


def _read(name: str, data: bytes) -> Table:
    text.require_text(name, data)
    layout = _layout(data)
    assert layout is not None
    line, separator, width, columns = layout
    table = text.read_cells(name, data, separator, line, width, columns)
    is_known = map_distinct(table.rows["sensor"], assessment_of, pl.String).is_not_null()
    table.skip(~is_known & pl.col("sensor").is_not_null(), f"the test is not one of {', '.join(Assessment)}", "sensor")
    return table


SCORES = Format("clinical scores", lambda data: _layout(data) is not None, _read)


def take_scores(table: Table, order: DateOrder | None) -> list[tuple[str, Score]]:
    """Takes the rows that are scores out of the table, and gives each with its person. A bad one is counted,
    unless the table has nothing else.
    """
    tests = {name: test for name in table.rows["sensor"].unique().drop_nulls() if (test := assessment_of(name))}
    if not tests or "value" not in table:
        return []
    is_score = pl.col("sensor").is_in(list(tests)).fill_null(False)
    is_filled = pl.col("value").cast(pl.String).str.contains(r"\S")
    rows, table.rows = table.rows.filter(is_score & is_filled), table.rows.filter(~is_score)
    dates = pl.coalesce(pl.col(name).cast(pl.String) for name in ("date", "time") if name in table)
    written = rows.select(dates.str.strip_chars().str.to_lowercase()).to_series()
    serial = written.cast(pl.Float64, strict=False)  # a spreadsheet's count of days
    spelt = parse_dates(table, written.str.replace(_TIME_OF_DAY, ""), rows["line"], order)
    found, bad = [], []
    columns = (rows["line"], rows["person"], rows["sensor"], numbers(rows["value"]), spelt, serial)
    for line, person, name, value, day, counted in zip(*columns, strict=True):
        if day is None and not 1e4 < (counted or 0) < 1e5:
            bad.append((line, f"the {tests[name]} score has no date that we can read", "Write it as 2025-06-14"))
        elif problem := problem_of(tests[name], value):
            bad.append((line, problem, "Correct it, or leave the cell empty"))
        else:
            on = SPREADSHEET_START + timedelta(int(counted)) if day is None else EPOCH + timedelta(day)
            found.append((person, Score(on.date(), tests[name], value)))
    if bad and not found and table.rows.is_empty():
        raise table.error(f"{bad[0][1]}. {bad[0][2]}.", bad[0][0])
    if bad:
        line, problem, _ = bad[0]
        table.count(Reason("a score that cannot be right", line, f"{table.row_word} {line}: {problem}"), len(bad))
    return found


def problem_of(test: Assessment, value: float | None) -> str | None:
    return f"the {test} score is not a number" if value is None else score_problem(test, value)
