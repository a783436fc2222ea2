"""The .plt files of GeoLife (Microsoft Research): one for each time that a logger was on, with times in UTC."""

from collections.abc import Sequence
from pathlib import PurePath

import polars as pl

from hearthwatch.formats.table import Format, Table
from hearthwatch.formats.tabular import text

_HEADER_LINES = 6
_COLUMNS = {"lat": 0, "lon": 1, "date": 5, "time": 6}  # between them are a 0, the altitude and the time in days


def _recognises(data: bytes) -> bool:
    return any(line.lower().lstrip(' "').startswith("geolife trajectory") for line in text.head(data[:200]))


def _read(name: str, data: bytes) -> Table:
    text.require_text(name, data)
    lines = text.head(data[:4096])
    first = next((number for number, line in enumerate(lines) if line.count(":") == 2), _HEADER_LINES)
    separator = max(text.SEPARATORS[::-1], key=lambda mark: len(text.split("".join(lines[first:][:1]), mark)) == 7)
    table = text.read_cells(name, data, separator, min(first, _HEADER_LINES), 7, _COLUMNS)
    table.put(time=pl.concat_str("date", pl.lit(" "), pl.col("time").str.strip_chars(), pl.lit("Z")))
    table.rows = table.rows.drop("date")
    return table


def _join(tables: Sequence[Table]) -> Table:
    """Files from several users' folders, as in 004/Trajectory/, are those of as many people."""
    folders = [PurePath(table.name).parent for table in tables]
    users = [folder.parent.name if folder.name.lower() == "trajectory" else "" for folder in folders]
    are_several = len(set(users)) > 1 and all(users)
    parts = [
        table.rows.with_columns(file=pl.lit(table.name, pl.Categorical), person=pl.lit(user, pl.Categorical))
        for table, user in zip(tables, users, strict=True)
    ]
    rows = pl.concat(parts, rechunk=True).drop([] if are_several else ["person"])
    skipped = {reason.within(table.name): count for table in tables for reason, count in table.skipped.items()}
    return Table(f"{tables[0].name} and {len(tables) - 1:,} more", rows, skipped=skipped)


GEOLIFE = Format("GeoLife", _recognises, _read, _join)
