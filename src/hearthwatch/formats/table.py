"""What a format hands over: rows under our column names, and a count of those left out."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import polars as pl

from hearthwatch.formats.files.member import Member
from hearthwatch.formats.reasons import Reason, Reasons
from hearthwatch.model.errors import InputError, UnknownFormatError
from hearthwatch.model.languages.english import folded

_IN_STUDIES = ("participantid", "participant", "subjectid", "residentid", "patientname", "residentname")
# Our column names, each with the headings that it answers to, best first.
HEADINGS = {
    "time": ("time", "timestamp", "datetime", "lastchanged", "lastupdated", "ts", "timestampunixms"),
    "date": ("date", "day"),
    "person": ("person", "personid", "patientid", "patient", "resident", "userid", *_IN_STUDIES),
    "sensor": ("sensor", "entityid", "sensorname", "sensorid", "locationname", "devicetype"),
    "value": ("value", "state", "status"),
    "kind": ("kind", "deviceclass"),
    "room": ("room", "area"),
    "unit": ("unit", "units", "unitofmeasurement"),
    "label": ("label",),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "lng", "long", "longitude"),
    "accuracy": ("accuracy", "acc", "gpsaccuracy", "horizontalaccuracy", "accuracym"),
    "speed": ("speed",),
    "battery": ("battery", "batt", "batterylevel"),
}
# In German, French, Spanish, Portuguese and Dutch, without accents.
_TRANSLATED = {
    "time": "zeitstempel zeitpunkt uhrzeit zeit horodatage heure fechahora datahora hora horario tijdstip tijd",
    "date": "datum fecha",
    "person": "personne persona pessoa persoon paciente bewohner bewoner",
    "sensor": "capteur",
    "value": "wert zustand valeur etat valor estado waarde toestand",
    "room": "raum zimmer piece habitacion divisao comodo kamer ruimte",
    "unit": "einheit unite unidad unidade eenheid",
    "lat": "breitengrad latitud breedtegraad",
    "lon": "langengrad laengengrad longitud lengtegraad",
}
_MEASURE = {"measure", "measurement", "messung", "mesure", "medida", "meting"}  # beside a value, it names the sensor
_SPELLINGS = {ours: (*english, *_TRANSLATED.get(ours, "").split()) for ours, english in HEADINGS.items()}
_KNOWN = {"data"}.union(*_SPELLINGS.values())
NAMES = ("person", "sensor", "kind", "likely_kind", "room", "unit")  # columns with few distinct values


@dataclass
class Table:
    """The rows of one source.

    ``rows`` has a ``line`` column and any of those in ``HEADINGS``, as text or typed. A format that knows
    better than a sensor's name can tell may add ``likely_kind``, which is shown as a guess. One that joins
    files adds ``file``.
    """

    name: str
    rows: pl.DataFrame
    row_word: str = "line"
    skipped: Reasons = field(default_factory=dict)
    guessed: list[str] = field(default_factory=list)  # sentences for the user

    def error(self, problem: str, line: int | None = None) -> InputError:
        where = self.name if line is None else f"{self.name}, {self.row_word} {line}"
        return InputError(f"{where}: {problem}")

    def skip(self, bad: pl.Expr | pl.Series, reason: str, show: str | None = None) -> None:
        """Leave rows out and count them, quoting the column ``show`` of the first."""
        mask = bad if isinstance(bad, pl.Series) else self.rows.lazy().select(bad).collect().to_series()  # no copy
        if not mask.any():
            return
        mask = mask.fill_null(False)
        first = mask.arg_max() or 0
        example = f": {str(self.rows[show][first])[:40]!r}" if show else ""
        where = f"{self.rows['file'][first]}, {self.row_word}" if "file" in self else self.row_word
        line = self.rows["line"][first]
        self.count(Reason(reason, line, f"{where} {line}{example}"), int(mask.sum()))
        self.rows = self.rows.filter(~mask)

    def count(self, reason: Reason, rows: int) -> None:
        """For rows that were left out by other means than `skip`."""
        self.skipped[reason] = self.skipped.get(reason, 0) + rows

    def guess(self, sentence: str) -> None:
        if sentence not in self.guessed:
            self.guessed.append(sentence)

    def put(self, **columns: pl.Expr | pl.Series) -> None:
        self.rows = self.rows.with_columns(**columns)

    def __contains__(self, column: str) -> bool:
        return column in self.rows.columns


@dataclass(frozen=True)
class Format:
    """An outside format: how to tell it from a file's content, and how to read it."""

    name: str
    recognises: Callable[[bytes], bool]
    read: Callable[[str, bytes], Table]  # from the file's name and its unpacked content
    join: Callable[[Sequence[Table]], Table] | None = None  # for one that comes as hundreds of small files
    read_in_place: Callable[[Member], Table | None] | None = None  # a large file on the disk, if it is a tidy one


@lru_cache(4096)  # each format looks at the same first lines
def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", folded(heading))


def match_columns(headings: Sequence[str]) -> dict[str, int]:
    """The position of each of our columns among a file's headings."""
    keys = [heading_key(heading) for heading in headings]
    if _KNOWN.isdisjoint(keys):
        return {}
    found = {ours: keys.index(key) for ours, spellings in _SPELLINGS.items() for key in spellings[::-1] if key in keys}
    if "data" in keys and "date" not in found and ("time" not in found or keys[found["time"]].startswith("hora")):
        found["date"] = keys.index("data")  # Portuguese
    if "value" in found and "sensor" not in found and (measure := _MEASURE.intersection(keys)):
        found["sensor"] = keys.index(min(measure))
        found |= {"person": keys.index("name")} if "name" in keys and "person" not in found else {}
    return found


def missing_column(found: Iterable[str]) -> str | None:
    found = set(found)
    if not found & {"time", "date"}:
        return "time"
    return None if "sensor" in found or found >= {"lat", "lon"} else "sensor"


def require_columns(where: str, headings: Sequence[str]) -> dict[str, int]:
    found = match_columns(headings)
    if missing := missing_column(found):
        # A file with no header has somebody's data in their place.
        are_headings = found and not any(re.search(r"\d{3}|@|(\S+ +){4}", heading) for heading in headings)
        shown = ", ".join(repr(heading.strip()[:30]) for heading in headings[:12])
        raise UnknownFormatError(
            f"{where}: no {missing} column{f' among {shown}' if are_headings else ''}. "
            "Name the columns 'time' and 'sensor', or 'time', 'lat' and 'lon'."
        )
    keys = [heading_key(heading) for heading in headings]
    for position in found.values():
        if keys.count(keys[position]) > 1:
            raise InputError(f"{where}: two columns are named {headings[position]!r}. Rename or remove one.")
    return found


def from_frame(name: str, frame: pl.DataFrame) -> Table:
    """A table from a data frame in our own layout."""
    rows = frame.select(pl.nth(i).alias(ours) for ours, i in require_columns(name, frame.columns).items())
    for column, dtype in rows.schema.items():
        if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
            raise InputError(f"{name}: the {column} column holds {dtype}. Give it text, numbers or times.")
    return Table(name, rows.with_row_index("line", 1), "row")


def map_distinct(column: pl.Series, convert: Callable[[str], Any], dtype: pl.DataType | type[pl.DataType]) -> pl.Series:
    """Convert a text column by calling ``convert`` once for each distinct text, not for each row."""
    if column.dtype != pl.Categorical():
        column = column.cast(pl.String).cast(pl.Categorical)
    distinct = column.unique().drop_nulls()
    texts = distinct.to_list()
    converted = [convert(text) for text in texts]
    if dtype == pl.Categorical and converted == texts:
        return column
    results = pl.Series(column.name, converted, dtype)
    if not texts:
        return results.extend_constant(None, len(column))
    codes = distinct.to_physical()
    position = pl.zeros(max(codes) + 1, pl.UInt32, eager=True).scatter(codes, range(len(codes)))
    return results.gather(position).gather(column.to_physical())
