"""From one table of readings to each person's own columns, in order and without duplicates."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from hearthwatch.model.arrays import Floats
from hearthwatch.model.fixes import FIX_COLUMNS, FIX_TIME, NO_FIXES, distinct_fixes
from hearthwatch.model.readings import Labels, Readings, order_of

_FIX_EXTRAS = ("accuracy", "speed", "battery")


class Person(NamedTuple):
    name: str
    readings: Readings
    first_at: float
    last_at: float
    total: int
    duplicates: int
    fixes: Floats = NO_FIXES
    labels: Labels | None = None


def split_people(table: pl.DataFrame) -> list[Person]:
    fixes, labels = fixes_of(table), _labels_of(table)
    known = table["sensor"].unique().drop_nulls()
    names = dict(zip(known.to_physical().to_list(), known.to_list(), strict=True))
    with ThreadPoolExecutor(2) as pool:  # sorting releases the interpreter
        people = pool.map(partial(_person, names), _by_person(table.select("person", "time", "sensor", "value")))
    return [_completed(person, fixes, labels) for person in sorted(people, key=lambda person: person.name)]


def _by_person(table: pl.DataFrame) -> list[pl.DataFrame]:
    """People who come one after another are sliced, since fresh memory costs more than the work done in it."""
    runs = table["person"].rle().struct.unnest()
    if runs["value"].n_unique() < len(runs):
        return table.partition_by("person")
    return [table.slice(end - rows, rows) for end, rows in zip(runs["len"].cum_sum(), runs["len"], strict=True)]


def fixes_of(table: pl.DataFrame) -> dict[str, Floats]:
    if "lat" not in table.columns:
        return {}
    extras = (pl.col(name) if name in table.columns else pl.lit(None).alias(name) for name in _FIX_EXTRAS)
    placed = table.lazy().filter(pl.col("sensor").is_null())
    columns = placed.select("person", pl.col("time").dt.epoch("us"), "lat", "lon", *extras).collect()
    found = {}
    for (name,), own in columns.partition_by("person", as_dict=True, include_key=False).items():
        found[name] = own.cast(pl.Float64).to_numpy(order="c", writable=True).reshape(-1, FIX_COLUMNS)
        found[name][:, FIX_TIME] /= 1e6
    return found


def _labels_of(table: pl.DataFrame) -> dict[str, Labels]:
    if "label" not in table.columns:
        return {}
    labelled = table.select("person", pl.col("time").dt.epoch("us"), "label").drop_nulls()
    by_person = labelled.unique(maintain_order=True).sort("time", maintain_order=True).group_by("person")
    return {name: Labels(own["time"].to_numpy() / 1e6, own["label"].to_list()) for (name,), own in by_person}


def _completed(person: Person, fixes: dict[str, Floats], labels: dict[str, Labels]) -> Person:
    given = fixes.get(person.name, NO_FIXES)
    kept = distinct_fixes(given)
    repeats = len(given) - len(kept)
    return person._replace(
        total=person.total - repeats, duplicates=person.duplicates + repeats, fixes=kept, labels=labels.get(person.name)
    )


def _person(names: dict[int, str], own: pl.DataFrame) -> Person:
    name, micros, values = own.item(0, "person"), own["time"].to_physical().to_numpy(), own["value"].to_numpy()
    first, last, total = int(micros.min()), int(micros.max()), len(micros)
    codes = own["sensor"].to_physical().drop_nulls().to_numpy()
    if len(codes) < total:  # the others are fixes
        sensed = own["sensor"].is_not_null().to_numpy()
        micros, values = micros[sensed], values[sensed]
    used = sorted(np.flatnonzero(np.bincount(codes)).tolist(), key=names.__getitem__)
    numbers = np.zeros(max(used, default=0) + 1, np.int64)
    numbers[used] = np.arange(len(used))
    sensors = numbers[codes]
    order = order_of(micros, sensors, values, len(used))
    readings = Readings(micros[order] / 1e6, sensors[order], values[order], tuple(names[code] for code in used))
    duplicates = len(micros) - len(order)
    return Person(name, readings, first / 1e6, last / 1e6, total - duplicates, duplicates)
