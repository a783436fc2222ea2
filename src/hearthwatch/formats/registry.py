"""Tell a file's format from its content."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module

from hearthwatch.formats.export import Export
from hearthwatch.formats.files.member import Member
from hearthwatch.formats.plug_ins import plug_ins
from hearthwatch.formats.spreadsheets.sheets import SHEET
from hearthwatch.formats.spreadsheets.workbook import WORKBOOK
from hearthwatch.formats.table import Format
from hearthwatch.formats.tabular.casas import CASAS
from hearthwatch.formats.tabular.delimited import CSV
from hearthwatch.formats.tabular.geolife import GEOLIFE
from hearthwatch.formats.tabular.hourly import HOURLY
from hearthwatch.formats.tabular.intervals import INTERVALS
from hearthwatch.formats.tabular.jsonlines import JSON_ARRAY, JSON_LINES
from hearthwatch.formats.tabular.parquet import PARQUET
from hearthwatch.formats.tabular.scores import SCORES
from hearthwatch.formats.tabular.tihm import TIHM

BUILT_IN = (PARQUET, WORKBOOK, JSON_ARRAY, JSON_LINES, GEOLIFE, TIHM, CASAS, SHEET, SCORES, HOURLY, INTERVALS, CSV)
# Each is in a module of `exports`, under the name EXPORT. The first that recognises a file reads it.
EXPORTS: tuple[str, ...] = (
    "gpx",
    "owntracks",
    "google",
    "apple_health",
    "fitbit",
    "phone_backup",
    "ha_download",
    "ha_recorder",
)


def _formats() -> Iterator[Format]:
    yield from BUILT_IN
    yield from (known for known in plug_ins() if isinstance(known, Format))


def format_of(data: bytes, *, only_ours: bool = False) -> Format | None:
    return next((known for known in (BUILT_IN if only_ours else _formats()) if known.recognises(data)), None)


@cache
def exports() -> list[Export]:
    ours = [import_module(f"hearthwatch.formats.exports.{module}").EXPORT for module in EXPORTS]
    return ours + [known for known in plug_ins() if isinstance(known, Export)]


def export_of(member: Member) -> Export | None:
    return next((known for known in exports() if known.recognises(member)), None)


def what_we_read() -> str:
    names = dict.fromkeys([*(known.name for known in exports()), *(known.name for known in _formats())])
    return f"We read: {', '.join(names)}."
