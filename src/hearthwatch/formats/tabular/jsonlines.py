"""Our own table as JSON Lines, or as one JSON array of objects."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from sys import getrecursionlimit
from types import NoneType

import msgspec
import polars as pl

from hearthwatch.formats.table import Format, Table, heading_key, match_columns, require_columns
from hearthwatch.formats.tabular import text
from hearthwatch.model.errors import InputError

_AT_ONCE = 10_000  # objects
# Numbers stay as written, so that each column is text, as in a CSV file.
_parse = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode
_parse_strictly = msgspec.json.Decoder(float_hook=str).decode  # several times as quick


def _read_lines(name: str, data: bytes) -> Table:
    lines = enumerate(io.StringIO(text.decode(name, data), newline=None), 1)
    return _tabulate(name, "line", ((number, _parse_or_none(line)) for number, line in lines if line.strip()))


def _parse_or_none(line: str) -> object:
    try:
        return _parse_strictly(line)
    except (ValueError, RecursionError, msgspec.DecodeError):
        with suppress(json.JSONDecodeError, RecursionError):  # many programs write NaN, or a comma after each line
            return _parse(line.rstrip().removesuffix(","))
    return None


def _read_array(name: str, data: bytes) -> Table:
    try:
        items = _parse(text.decode(name, data))
    except RecursionError:
        raise InputError(
            f"{name}: the JSON is nested past the limit of about {getrecursionlimit():,} levels."
        ) from None
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {error.lineno}: the JSON is cut short or not valid. Export it again."
        ) from error
    return _tabulate(name, "item", enumerate(items, 1))


def _tabulate(name: str, row_word: str, items: Iterator[tuple[int, object]]) -> Table:
    frames, layouts = [], dict[tuple[str, ...], None]()
    while batch := list(islice(items, _AT_ONCE)):
        # Objects with the same keys make one frame, so that headings are matched once and not for each object.
        alike: dict[tuple[str, ...], list[tuple[object, ...]]] = {}
        for number, item in batch:
            fields = item if isinstance(item, dict) else {}
            alike.setdefault(tuple(fields), []).append((number, *fields.values()))
        frames += [_frame(name, keys, rows) for keys, rows in alike.items()]
        layouts |= dict.fromkeys(alike)
    if not any(layouts):
        raise InputError(
            f"{name}: holds no whole JSON object, or only ones nested past the limit of about {getrecursionlimit():,} "
            'levels. Give one a line, as {"time": ..., "sensor": ...}.'
        )
    headings = {heading_key(key): key for keys in layouts for key in keys}
    require_columns(name, list(headings.values()))
    table = Table(name, pl.concat(frames, how="diagonal").sort("line"), row_word)
    table.skip(pl.col("broken"), "not a JSON object with a reading")
    table.rows = table.rows.drop("broken")
    return table


def _frame(name: str, keys: Sequence[str], rows: list[tuple[object, ...]]) -> pl.DataFrame:
    lines, *columns = zip(*rows, strict=True)
    try:
        found = {ours: pl.Series(_as_text(columns[i]), dtype=pl.String) for ours, i in match_columns(keys).items()}
    except UnicodeError as error:
        raise InputError(f"{name}: holds a \\u escape that is not a character. Export it again.") from error
    return pl.DataFrame({"line": lines, **found, "broken": [not found] * len(lines)})


def _as_text(cells: Sequence[object]) -> Sequence[object]:
    if set(map(type, cells)) <= {str, NoneType}:
        return cells
    return [cell if cell is None or isinstance(cell, str) else ascii(cell) for cell in cells]


JSON_LINES = Format(
    "JSON Lines", lambda data: any(re.match(r'\s*\{\s*("|$)', line) for line in text.head(data)[:5]), _read_lines
)
JSON_ARRAY = Format("JSON", lambda data: bool(re.match(rb"(\xef\xbb\xbf)?\s*\[\s*[\[\]{]", data)), _read_array)
