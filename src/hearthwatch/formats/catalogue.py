"""Each person's sensors: one name for each, what it is, and what its unusual words mean."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from hearthwatch.formats.table import Table
from hearthwatch.formats.values import meaning
from hearthwatch.model.guess import Reports, guess_sensor, sensor_key
from hearthwatch.model.sensor import Kind, Sensor

MAX_SENSORS = 1000  # for each person
_HINTS = ("kind", "likely_kind", "room", "unit")
_STRAY_SHARE = 0.1  # a few odd values do not change what a sensor is

Sensors = dict[str, dict[str, Sensor]]


@dataclass
class _Evidence:
    """What one person's rows say about one sensor."""

    name: str
    hints: dict[str, str] = field(default_factory=dict)
    rows: int = 0
    valued: int = 0
    measured: int = 0  # values other than 0 and 1

    def sensor(self) -> Sensor:
        if self.measured > _STRAY_SHARE * self.rows:
            reports = Reports.NUMBERS
        else:
            reports = Reports.STATES if self.valued > _STRAY_SHARE * self.rows else Reports.ACTIVATIONS
        kind, likely_kind, room, unit = map(self.hints.get, _HINTS)
        sensor = guess_sensor(self.name, kind or likely_kind, room, unit, reports=reports)
        measures = reports is Reports.NUMBERS or (unit or "").lower() == "ppm"
        return replace(sensor, guessed=not kind or sensor.guessed, measures=measures)


def catalogue(tables: Sequence[Table]) -> Sensors:
    """Describe every person's sensors, and settle the tables' sensor names and words to match."""
    evidence: dict[str, dict[str, _Evidence]] = {}
    for table in tables:
        _gather(table, evidence)
    sensors = {person: {seen.name: seen.sensor() for seen in own.values()} for person, own in sorted(evidence.items())}
    for table in tables:
        if "word" in table:
            _read_words(table, sensors)
    if any("word" in table for table in tables):  # all of a person's rows may just have been skipped
        left = {person for table in tables for person in table.rows["person"].unique()}
        return {person: own for person, own in sensors.items() if person in left}
    return sensors


def _gather(table: Table, evidence: dict[str, dict[str, _Evidence]]) -> None:
    hints = [hint for hint in _HINTS if hint in table]
    counts = {"rows": pl.len(), "line": pl.first("line")}
    if "value" in table:
        valued = pl.any_horizontal(pl.col("^(value|word)$").is_not_null())
        counts |= {"valued": valued.sum(), "measured": ((pl.col("value") != 0) & (pl.col("value") != 1)).sum()}
    groups = table.rows.lazy().group_by("person", "sensor", *hints).agg(**counts).sort("line").collect()
    respelt = {}
    for group in groups.iter_rows(named=True):
        person, name = group["person"], group["sensor"]
        own = evidence.setdefault(person, {})
        if name is None:
            continue
        seen = own.setdefault(sensor_key(name), _Evidence(name))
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


def _read_words(table: Table, sensors: Sensors) -> None:
    keys = ("person", "sensor", "word")
    changes = []
    for person, name, word in table.rows.select(keys).drop_nulls().unique(maintain_order=True).iter_rows():
        sensor = sensors[person][name]
        value, hazard = meaning(word, sensor)
        if value is not None:
            changes.append((person, name, word, _alarm(sensors[person], sensor, hazard) if hazard else name, value))
    if changes:
        _update(table, keys, changes)
    table.skip(pl.col("word").is_not_null() & pl.col("value").is_null(), "value not understood", "written")


def _alarm(own: dict[str, Sensor], source: Sensor, hazard: Kind) -> str:
    """A hazard reported by some other sensor gets a sensor of its own, so that it is not taken for movement."""
    name = f"{source.name} ({hazard.replace('_', ' ')})"
    return own.setdefault(name, replace(source, name=name, kind=hazard)).name


def _update(table: Table, keys: Sequence[str], changes: Sequence[tuple[object, ...]]) -> None:
    """Give the rows that match each change's keys its sensor name and, unless None, its value."""
    schema = {**dict.fromkeys((*keys, "new_sensor"), pl.Categorical()), "new_value": pl.Float64()}
    new = table.rows.select(keys).join(
        pl.DataFrame(changes, schema, orient="row"), on=keys, how="left", maintain_order="left"
    )
    table.put(sensor=pl.coalesce(new["new_sensor"], "sensor"))
    if "value" in table:
        table.put(value=pl.coalesce(new["new_value"], "value"))
