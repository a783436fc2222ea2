"""Apple Health's export.xml. Only `Record` elements are taken, and no device's name is kept."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import polars as pl

from hearthwatch.formats.columns.values import numbers
from hearthwatch.formats.export import DAMAGED, Export, Notes
from hearthwatch.formats.exports import wearables
from hearthwatch.formats.exports.characters import opening_of
from hearthwatch.formats.exports.samples import Samples, seconds_of, set_aside
from hearthwatch.formats.exports.xml_stream import attributes, root_of, tags
from hearthwatch.formats.files.member import Member
from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.model.meanings.values import celsius
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import VITALS
from hearthwatch.model.words.vital_units import FACTORS, unit_key

MAKER = "Apple Health"
UNUSED = "a measure that Hearthwatch does not use"
SAME_SLEEP = 2 * HOUR  # awake for less than this
_KINDS = {
    "StepCount": Kind.STEPS,
    "HeartRate": Kind.PULSE,
    "RestingHeartRate": Kind.RESTING_PULSE,
    "SleepAnalysis": Kind.SLEEP,
    "BodyMass": Kind.WEIGHT,
    "BloodPressureSystolic": Kind.SYSTOLIC,
    "BloodPressureDiastolic": Kind.DIASTOLIC,
    "OxygenSaturation": Kind.OXYGEN,
    "BodyTemperature": Kind.BODY_TEMPERATURE,
}
_TYPES = {
    f"HK{'Category' if kind is Kind.SLEEP else 'Quantity'}TypeIdentifier{name}": kind for name, kind in _KINDS.items()
}
_WANTED = f"TypeIdentifier(?:{'|'.join(_KINDS)})[\"']"
_ATTRIBUTES = ("type", "sourceName", "unit", "startDate", "endDate", "value")
_AT_ONCE = 30_000  # records
_AS_MEASURED = (Kind.SYSTOLIC, Kind.DIASTOLIC, Kind.WEIGHT, Kind.OXYGEN, Kind.BODY_TEMPERATURE)
_SCALES = {"degC": "C", "degF": "F", "K": "K"}
# As now; on a phone with a 12-hour clock; in iOS 8; and as other programs write it.
_TIMES = ("%Y-%m-%d %H:%M:%S %z", "%Y-%m-%d %I:%M:%S %p %z", "%Y%m%d%H%M%S%z", "%Y-%m-%dT%H:%M:%S%.f%#z")


def _read(members: Sequence[Member], notes: Notes) -> Iterator[pl.DataFrame]:
    _require_one_person(members)
    with set_aside(notes) as samples:
        for records in _batches(members, notes):
            for (name,), rows in records.partition_by("type", as_dict=True).items():
                _take(_TYPES.get(str(name)), rows, samples, notes)
        yield from _readings(samples, notes)


def _require_one_person(members: Sequence[Member]) -> None:
    """By the date of birth, which is only compared. Without one, two whole histories of a person begin alike."""
    openings = [(one.name, text) for one in members if "<ExportDate " in (text := opening_of(one)) or "<Me " in text]
    for (name, one), (other_name, other) in combinations(openings, 2):
        born, other_born = (re.findall(r'DateOfBirth="([^"]+)"', text) for text in (one, other))
        began, other_began = (set(re.findall(r'startDate="([^"]+)"', text)) for text in (one, other))
        if born != other_born if born and other_born else began and other_began and not began & other_began:
            raise wearables.two_people(name, other_name)


def _batches(members: Sequence[Member], notes: Notes) -> Iterator[pl.DataFrame]:
    tag, waiting = pl.col("tag"), []
    for member in members:
        for records in tags(member, notes, "Record"):
            is_wanted = records.select(tag.str.contains(_WANTED)).to_series()
            damaged = int(records.select(~is_wanted & ~tag.str.contains("type", literal=True)).to_series().sum())
            notes.skip(DAMAGED, damaged)
            notes.skip(UNUSED, int((~is_wanted).sum()) - damaged)
            if is_wanted.any():
                waiting.append(attributes(records.filter(is_wanted), *_ATTRIBUTES))
            if sum(map(len, waiting)) >= _AT_ONCE:
                yield pl.concat(waiting)
                waiting.clear()
    if waiting:
        yield pl.concat(waiting)


def _take(kind: Kind | None, rows: pl.DataFrame, samples: Samples, notes: Notes) -> None:
    if kind is None:
        return notes.skip(UNUSED, len(rows))
    start = seconds_of(rows["startDate"], _TIMES)
    end = seconds_of(rows["endDate"], _TIMES) if kind in (Kind.STEPS, Kind.SLEEP, Kind.RESTING_PULSE) else start
    rows = rows.select("value", "unit", start=start, end=end, source=pl.col("sourceName").hash())
    return samples.add(kind, _asleep(rows, notes) if kind is Kind.SLEEP else _in_our_unit(kind, rows, notes))


def _asleep(rows: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    asleep = rows.filter(pl.col("value").str.contains(r"^(HKCategoryValueSleepAnalysis)?Asleep|^[1345]$"))
    notes.skip("time in bed or awake, which is not sleep", len(rows) - len(asleep))
    return asleep.with_columns(value=(pl.col("end") - pl.col("start")) / MINUTE)


def _in_our_unit(kind: Kind, rows: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    rows = rows.with_columns(
        pl.col("unit").fill_null("count" if kind is Kind.STEPS else ""), value=numbers(rows["value"])
    )
    known = []
    for (unit,), own in rows.partition_by("unit", as_dict=True).items():
        if kind is Kind.BODY_TEMPERATURE:
            is_known, value = unit in _SCALES, celsius(pl.col("value"), _SCALES.get(str(unit)))
        else:
            factor = FACTORS[kind].get(unit_key(str(unit)), 0.0)
            is_known, value = bool(factor), pl.col("value") * factor
        if kind is Kind.OXYGEN:  # 97% is written as 0.97 %
            value = pl.when(value <= 1).then(100 * value).otherwise(value)
        if is_known:
            known.append(own.with_columns(value=value))
        else:
            notes.skip("a record with a missing or unknown unit", len(own))
    return pl.concat(known) if known else rows.clear()


def _readings(samples: Samples, notes: Notes) -> Iterator[pl.DataFrame]:
    zone, start, end = wearables.zone_of(notes), pl.col("start"), pl.col("end")
    cuffs = {source for rows in samples.of(Kind.SYSTOLIC) for source in rows["source"].unique()}
    yield from wearables.pulses(MAKER, samples.of(Kind.PULSE), notes, cuffs)
    yield from wearables.steps(MAKER, samples.of(Kind.STEPS), notes)
    for rows in samples.of(Kind.RESTING_PULSE):
        dates = wearables.dates_of((rows["start"] + rows["end"]) / 2, zone)
        yield from wearables.readings(
            f"{MAKER} resting pulse", Kind.RESTING_PULSE, wearables.by_date(rows, dates, zone)
        )
    for month, rows in enumerate(samples.of(Kind.SLEEP)):
        spells = rows.group_by(spell=wearables.overlapping()).agg(start.min(), end.max()).sort("start")
        whole = spells.group_by(sleep=wearables.overlapping(SAME_SLEEP))
        sleeps = whole.agg(start.min(), end.max(), value=(end - start).sum() / MINUTE)
        yield from wearables.sleeps(MAKER, sleeps, zone, are_first=not month)
    for kind in _AS_MEASURED:
        for rows in samples.of(kind):
            # An app that copies another's measurement must not pass for a repeat that confirms it.
            once = rows.unique(["start", "value"], maintain_order=True)
            yield from wearables.readings(f"{MAKER} {VITALS[kind].label.lower()}", kind, once)


EXPORT = Export(
    "Apple Health",
    lambda member: root_of(member) == "HealthData",
    _read,
    is_bundled=lambda _: True,
    when_empty="it holds no steps, sleep, pulse, weight, blood pressure, oxygen or body temperature",
)
