"""Check and type the rows of one table, whatever its format."""

from zoneinfo import ZoneInfo

import polars as pl

from hearthwatch.formats.columns.fixes import read_fixes
from hearthwatch.formats.columns.times import read_times
from hearthwatch.formats.columns.values import read_values, to_celsius
from hearthwatch.formats.columns.vitals import OwnUnits, take_vitals
from hearthwatch.formats.table import NAMES, Table, map_distinct
from hearthwatch.model.dates import DateOrder
from hearthwatch.model.fixes import FIX_NAMES
from hearthwatch.model.guess import sensor_key, temperature_scale
from hearthwatch.model.names import MAX_NAME_LENGTH, tidy_name

DEFAULT_PERSON = "resident"


def tidy_names(table: Table, person: str | None, spellings: dict[str, str] | None = None) -> None:
    """Trim the names, drop empty rows, and give every row a person, spelt as `person` or as in earlier tables."""
    drop_empty_rows(table)
    if table.rows.is_empty() and not table.skipped:
        raise table.error("there are headings but no readings. Export the readings again.")
    if "sensor" not in table:
        table.put(sensor=pl.lit(None, pl.Categorical))
    for column in NAMES:
        if column in table:
            table.put(**{column: _names(table, column)})
    if "person" not in table or table.rows["person"].null_count() == len(table.rows):
        table.put(person=pl.lit(person or DEFAULT_PERSON, pl.Categorical))
    table.skip(pl.col("person").is_null(), "no person")
    spellings = {} if spellings is None else spellings
    spellings[sensor_key(person or DEFAULT_PERSON)] = person or DEFAULT_PERSON
    spell_alike(table, spellings)


def spell_alike(table: Table, spellings: dict[str, str]) -> None:
    """Ada and ADA are one person, as in the store. The first spelling is kept, by `sensor_key`."""
    names = table.rows["person"].unique(maintain_order=True).to_list()
    spelt = {name: spellings.setdefault(sensor_key(name), name) for name in names}
    if list(spelt.values()) != names:
        table.put(person=map_distinct(table.rows["person"], spelt.get, pl.Categorical))


def tidy_readings(table: Table, zone: ZoneInfo | None, order: DateOrder | None, units: OwnUnits) -> None:
    """Type the times, positions and values, skipping rows that are not readings. It follows `find_vitals`."""
    read_times(table, zone, order)
    if "hours_earlier" in table:  # than the time that was written
        table.put(time=pl.col("time") - pl.col("hours_earlier").fill_null(0) * 3600 * 10**6)
    if "lat" in table and "lon" in table:
        read_fixes(table)
        table.skip(pl.col("sensor").is_null() & pl.col("lat").is_null(), "no sensor or usable position")
    else:
        table.rows = table.rows.drop("lat", "lon", "accuracy", strict=False)
        table.skip(pl.col("sensor").is_null(), "no sensor")
    if "value" in table:
        vitals = take_vitals(table, units)
        read_values(table)
        if "unit" in table:
            table.put(value=to_celsius(pl.col("value"), map_distinct(table.rows["unit"], temperature_scale, pl.String)))
        if vitals is not None:
            table.rows = pl.concat([table.rows, vitals], how="diagonal").sort("line", maintain_order=True)
    if "label" in table:
        table.put(label=map_distinct(table.rows["label"], tidy_name, pl.String))
        if table.rows["label"].null_count() == len(table.rows):
            table.rows = table.rows.drop("label")


def as_readings(table: Table) -> pl.DataFrame:
    """A tidied table's rows, with the columns of `Recording.readings`."""
    return table.rows.select(
        "person",
        pl.col("time").cast(pl.Datetime("us", "UTC")),
        "sensor",
        pl.col("value") if "value" in table else pl.lit(None, pl.Float64).alias("value"),
        *(column for column in FIX_NAMES if column in table and "lat" in table),
        *(["label"] if "label" in table else []),
    )


def drop_empty_rows(table: Table) -> None:
    cells = table.rows.drop("line")
    # A line of spaces fills one cell at most, so most tables need no search.
    if sum(not column.has_nulls() for column in cells) <= 1 and any(column.has_nulls() for column in cells):
        filled = (
            pl.col(name).cast(pl.String).str.contains(r"\S")
            if dtype in (pl.String, pl.Categorical)
            else pl.col(name).is_not_null()
            for name, dtype in cells.schema.items()
        )
        table.rows = table.rows.filter(pl.any_horizontal(filled))


def _names(table: Table, column: str) -> pl.Series:
    def checked(text: str) -> str | None:
        name = tidy_name(text)
        if name and len(name) > MAX_NAME_LENGTH:
            line = table.rows.filter(pl.col(column).cast(pl.String) == text)["line"][0]
            raise table.error(f"the {column} is longer than {MAX_NAME_LENGTH} characters. Shorten it.", line)
        return name

    return map_distinct(table.rows[column], checked, pl.Categorical)
