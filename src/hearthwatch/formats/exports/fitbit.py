"""Fitbit's Takeout. It may hold the same days in two layouts, of which one is chosen for each day."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from hearthwatch.formats.export import Export, Notes
from hearthwatch.formats.exports import wearables
from hearthwatch.formats.exports.characters import opening_of
from hearthwatch.formats.exports.fitbit_files import OLDER, rows_of
from hearthwatch.formats.exports.fitbit_layouts import Holds, layout_of
from hearthwatch.formats.exports.samples import Samples, set_aside
from hearthwatch.formats.files.member import Member
from hearthwatch.model.clock import DAY, HOUR
from hearthwatch.model.errors import InputError
from hearthwatch.model.sensor import Kind
from hearthwatch.model.words.spells import NIGHTLY_OXYGEN, SLOT_SECONDS

MAKER = "Fitbit"
NO_SIGNAL = 50  # what the oxygen sensor writes then
FURTHEST_ZONE = int(14 * HOUR)
BY_MINUTE = 2  # the source of a night's oxygen that we worked out
CLASHING_HOURS, CLASHING_DAYS = 6, 3  # in a day, and in a month; a journey or a late sync affects one or two days
_KINDS = {
    Holds.STEPS: Kind.STEPS,
    Holds.PULSE: Kind.PULSE,
    Holds.RESTING_PULSE: Kind.RESTING_PULSE,
    Holds.SLEEP: Kind.SLEEP,
    Holds.WEIGHT: Kind.WEIGHT,
    Holds.NIGHTLY_OXYGEN: Kind.OXYGEN,
    Holds.MINUTE_OXYGEN: Kind.OXYGEN,
}
_START, _VALUE, _SOURCE = pl.col("start"), pl.col("value"), pl.col("source")
_UTC_DATE = _START // int(DAY)


def _read(members: Sequence[Member], notes: Notes) -> Iterator[pl.DataFrame]:
    accounts: dict[str, str] = {}  # the name of a profile of each
    with set_aside(notes) as samples:
        for member in members:
            layout = layout_of(member)
            if layout and layout.holds is Holds.PROFILE and (account := re.search(r"\n(\w+),", opening_of(member))):
                accounts.setdefault(account[1], member.name)
                if len(accounts) > 1:
                    raise wearables.two_people(*accounts.values())
            if layout is None or layout.holds not in _KINDS:
                notes.skip("a file of a measure that Hearthwatch does not use")
                continue
            for rows in rows_of(member, layout, notes):
                samples.add(_KINDS[layout.holds], _prepared(rows, layout.holds, notes))
        yield from _readings(samples, notes)


def _prepared(rows: pl.DataFrame, holds: Holds, notes: Notes) -> pl.DataFrame:
    if holds is Holds.STEPS:  # two devices need not put a step in the same minute, so they are compared by slot
        return rows.with_columns(end=(_START // SLOT_SECONDS + 1) * SLOT_SECONDS)
    measured = rows.filter(_VALUE.ne_missing(0) & (_VALUE.ne_missing(NO_SIGNAL) | (holds is not Holds.MINUTE_OXYGEN)))
    notes.skip("a time when nothing was measured", len(rows) - len(measured))
    if holds is not Holds.MINUTE_OXYGEN:
        return measured
    notes.guess("Oxygen is kept as one value for each night, since single minutes from a wrist are unreliable.")
    timed = measured.drop_nulls("start")
    notes.skip("a record with no usable time", len(measured) - len(timed))
    woke_on = wearables.dates_of(timed["start"].clip(0, 2**32) + 8 * HOUR, wearables.zone_of(notes))
    nights = timed.group_by(start=woke_on * int(DAY)).agg(_VALUE.median())
    return nights.with_columns(end="start", source=pl.lit(BY_MINUTE, pl.UInt64))


def _readings(samples: Samples, notes: Notes) -> Iterator[pl.DataFrame]:
    zone = wearables.zone_of(notes)
    yield from wearables.pulses(MAKER, (_fuller_layout(rows, notes) for rows in samples.of(Kind.PULSE)), notes)
    steps = (_fuller_layout(_of_one_account(rows), notes) for rows in samples.of(Kind.STEPS))
    yield from wearables.steps(MAKER, steps, notes)
    for kind, name in ((Kind.RESTING_PULSE, "resting pulse"), (Kind.OXYGEN, NIGHTLY_OXYGEN)):
        for rows in samples.of(kind):
            dated = _without(BY_MINUTE if kind is Kind.OXYGEN else OLDER, rows.with_columns(date=_UTC_DATE))
            yield from wearables.readings(f"{MAKER} {name}", kind, wearables.by_date(dated, pl.col("date"), zone))
    for rows in samples.of(Kind.WEIGHT):
        dated = _without(OLDER, rows.with_columns(date=wearables.dates_of(rows["start"], zone)))
        yield from wearables.readings(f"{MAKER} weight", Kind.WEIGHT, dated.unique(["start", "value"]))
    for month, rows in enumerate(samples.of(Kind.SLEEP)):
        yield from wearables.sleeps(MAKER, _last_scored(rows), zone, are_first=not month)


def _of_one_account(steps: pl.DataFrame) -> pl.DataFrame:
    """The older layout has one count for each minute, which a second export of the account repeats."""
    clashes = steps.filter(_SOURCE == OLDER).filter(_START.diff() == 0)
    hours = clashes.group_by(_UTC_DATE).agg(hours=(_START // HOUR).n_unique())["hours"]
    if (hours >= CLASHING_HOURS).sum() >= CLASHING_DAYS:
        raise InputError(
            "The Fitbit files give different steps for the same minutes, so they seem to be two people's exports. "
            + wearables.ONE_AT_A_TIME
        )
    return steps


def _fuller_layout(rows: pl.DataFrame, notes: Notes) -> pl.DataFrame:
    rows = rows.with_columns(date=_UTC_DATE, is_newer=_SOURCE != OLDER)
    if rows["is_newer"].n_unique() == 1:
        return rows
    sums = rows.group_by("date", "is_newer", "source").agg(_VALUE.sum())
    fullest = sums.sort("value", "is_newer").unique("date", keep="last")
    kept = rows.join(fullest, ["date", "is_newer"], "semi", maintain_order="left")
    notes.skip("a record of a day that is also in Fitbit's other layout", len(rows) - len(kept))
    return kept


def _without(source: int, rows: pl.DataFrame) -> pl.DataFrame:
    """This source is used only for the dates that have no other."""
    return rows.filter(_SOURCE.ne(source) | _SOURCE.eq(source).all().over("date"))


def _last_scored(rows: pl.DataFrame) -> pl.DataFrame:
    """Fitbit scores a night again, and keeps both."""
    # The older layout's times are usually local, and sometimes UTC, so the same sleep may lie hours away in it.
    newer = rows.filter(_SOURCE != OLDER)["end"].sort()
    is_twice = newer.search_sorted(rows["end"] - FURTHEST_ZONE) < newer.search_sorted(rows["end"] + FURTHEST_ZONE)
    rows = rows.filter((_SOURCE != OLDER) | ~is_twice)
    kept: list[tuple[int, int, float]] = []
    ranked = rows.with_columns(run=wearables.overlapping()).sort(
        "run", "source", "value", descending=[False, True, True]
    )
    for start, end, value in ranked.select("start", "end", "value").rows():
        if not any(start < last and first < end for first, last, _ in kept[-10:]):
            kept.append((start, end, value))
    return pl.DataFrame(kept, ["start", "end", "value"], orient="row")


EXPORT = Export(
    "Fitbit",
    lambda member: layout_of(member) is not None,
    _read,
    is_bundled=lambda _: True,
    when_empty="it holds no steps, sleep, pulse, weight or oxygen. Give the whole Takeout, with its files' own names",
)
