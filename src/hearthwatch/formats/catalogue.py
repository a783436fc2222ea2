"""Each person's sensors: one name for each, what it is, and what its unusual words mean."""

from collections.abc import Sequence

import polars as pl

from hearthwatch.formats.table import Table
from hearthwatch.model.guess import sensor_key
from hearthwatch.model.meanings.clues import HINTS, MAX_SENSORS, Clues
from hearthwatch.model.meanings.values import meaning

Catalogue = dict[str, dict[str, Clues]]  # by person, then by `sensor_key`


def catalogue(tables: Sequence[Table], clues: Catalogue) -> list[pl.DataFrame]:
    """Add to what is known of every person's sensors, and settle the tables' sensor names and words to match.

    It gives each table's tally: its ``rows`` by ``person`` and ``sensor``.
    """
    tallies = [_gather(table, clues) for table in tables]
    for number, table in enumerate(tables):
        if "word" in table:
            _read_words(table, clues)
            tallies[number] = _tally(table)
    _weigh_thermometers(tables, clues)
    return tallies


def _tally(table: Table) -> pl.DataFrame:
    return table.rows.group_by("person", "sensor").len("rows")


def _gather(table: Table, clues: Catalogue) -> pl.DataFrame:
    hints = [hint for hint in HINTS if hint in table]
    counts = {"rows": pl.len(), "line": pl.first("line")}
    if "value" in table:
        valued = pl.any_horizontal(pl.col("^(value|word)$").is_not_null())
        counts |= {"valued": valued.sum(), "measured": ((pl.col("value") != 0) & (pl.col("value") != 1)).sum()}
    groups = table.rows.lazy().group_by("person", "sensor", *hints).agg(**counts).sort("line").collect()
    respelt = {}
    for group in groups.iter_rows(named=True):
        person, name = group["person"], group["sensor"]
        own = clues.setdefault(person, {})
        if name is None:
            continue
        seen = own.setdefault(sensor_key(name), Clues(name))
        if len(own) > MAX_SENSORS:
            raise table.error(
                f"{person!r} has more than {MAX_SENSORS:,} sensors. "
                "Check that the sensor column holds names, and export only the sensors of the home.",
                group["line"],
            )
        seen.hints = {hint: group[hint] for hint in hints if group[hint]} | seen.hints
        seen.rows += group["rows"]
        seen.valued += group.get("valued", 0)
        seen.measured += group.get("measured", 0)
        if name != seen.name:
            respelt[person, name] = seen.name
    if respelt:
        _update(table, ("person", "sensor"), [(*key, name, None) for key, name in respelt.items()])
    return _tally(table) if respelt else groups.select("person", "sensor", "rows")


def _weigh_thermometers(tables: Sequence[Table], clues: Catalogue) -> None:
    valued = [table.rows for table in tables if "value" in table]
    for person, own in clues.items() if valued else ():
        for seen in own.values():
            if seen.measured and seen.may_be_of_the_body:
                is_own = (pl.col("person") == person) & (pl.col("sensor") == seen.name)
                rows = pl.concat(one.filter(is_own).select("time", "value") for one in valued).drop_nulls()
                if len(micros := rows["time"].to_numpy()):
                    seen.weigh_degrees(rows["value"].to_numpy(), float(micros.max() - micros.min()) / 1e6)


def _read_words(table: Table, clues: Catalogue) -> None:
    keys = ("person", "sensor", "word")
    changes = []
    for person, name, word in table.rows.select(keys).drop_nulls().unique(maintain_order=True).iter_rows():
        source = clues[person][sensor_key(name)]
        value, hazard = meaning(word, source.sensor())
        if value is not None:
            if hazard:
                alarm = source.alarm(hazard)
                source = clues[person].setdefault(sensor_key(alarm.name), alarm)
            changes.append((person, name, word, source.name, value))
    if changes:
        _update(table, keys, changes)
    table.skip(pl.col("word").is_not_null() & pl.col("value").is_null(), "value not understood", "written")


def _update(table: Table, keys: Sequence[str], changes: Sequence[tuple[object, ...]]) -> None:
    """Give the rows that match each change's keys its sensor name and, unless None, its value."""
    schema = {**dict.fromkeys((*keys, "new_sensor"), pl.Categorical()), "new_value": pl.Float64()}
    new = table.rows.select(keys).join(
        pl.DataFrame(changes, schema, orient="row"), on=keys, how="left", maintain_order="left"
    )
    table.put(sensor=pl.coalesce(new["new_sensor"], "sensor"))
    if "value" in table:
        table.put(value=pl.coalesce(new["new_value"], "value"))
