"""Vital signs on real people: planted shifts on LifeSnaps, and agreement with the clinical team on TIHM.

python benchmarks/vitals.py ../shared/data [--half tuning|other] [--only lifesnaps|tihm]
"""

import argparse
import io
import lzma
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from hearthwatch.analysis import analyse
from hearthwatch.model.settings import Settings

MEASURES = ("resting_hr", "steps", "minutesAsleep")
WEEK, SIZE = 7, 2.0  # days, and personal standard deviations
KNOWN_BEFORE, KNOWN_WITHIN = 14, 4  # days with a value that a week needs, before it and in it
COLUMN = dict(zip(MEASURES, ("resting_pulse", "steps", "minutes_asleep"), strict=True))
# Read off the values that the team labelled, so agreement under them is no test on unseen data.
LIKE_THE_TEAMS = [
    {"vital": "systolic", "high": 160},
    {"vital": "diastolic", "high": 100},
    {"vital": "pulse", "low": 50, "high": 100},
]
LABELLED = {"Blood pressure": "blood pressure", "Pulse": "Heart rate", "Weight": "Body weight"}


def sent(alerts: pl.DataFrame) -> pl.DataFrame:
    return alerts.filter(pl.col("level") != "info").with_columns(date=pl.col("raised_at").dt.date())


def replayed(rows: pl.DataFrame) -> pl.DataFrame:
    """The alerts for daily values, each stamped in the evening of its date."""
    table = rows.select("person", "sensor", "value", time=pl.col("date").cast(pl.Datetime) + timedelta(hours=21))
    return sent(analyse(table, "Europe/Athens").alerts)


def planted(own: pl.DataFrame, rng: np.random.Generator, weeks: int) -> Iterator[tuple[pl.DataFrame, str, int, date]]:
    """Copies of one person's rows, each with one week of one measure shifted. Nothing goes below zero."""
    for measure in MEASURES:
        series = own.filter(sensor=measure)
        days = series["date"].cast(pl.Int32).to_numpy()
        within = days.searchsorted(days + WEEK) - np.arange(len(days))
        starts = np.flatnonzero((within >= KNOWN_WITHIN) & (days + WEEK + 1 <= days.max(initial=0)))
        starts = starts[starts >= KNOWN_BEFORE]
        for start in rng.permutation(starts)[:weeks].tolist():
            first = series["date"][start]
            chosen = (pl.col("sensor") == measure) & pl.col("date").is_between(first, first + timedelta(WEEK - 1))
            for side in (1, -1):
                shifted = (pl.col("value") + side * SIZE * series["value"].std()).clip(0).round(1)  # type: ignore[operator]
                rows = own.with_columns(value=pl.when(chosen).then(shifted).otherwise("value"))
                yield rows.filter(pl.col("date") <= first + timedelta(WEEK + 1)), measure, side, first


def lifesnaps(rows: pl.DataFrame, title: str, weeks: int, seed: int) -> None:
    untouched, days = replayed(rows), rows.n_unique(("person", "date"))
    print(f"LifeSnaps, {title}: {rows['person'].n_unique()} people, {days:,} days with a value")
    print(f"  untouched: {len(untouched)} alerts, one in {days / max(len(untouched), 1):.0f} days")
    print(f"  of those, about a watch that had stopped: {untouched['message'].str.contains('watch or band').sum()}")
    print("  ", dict(sorted(untouched["measures"].list.first().fill_null("limit or fault").value_counts().rows())))
    rng, copies = np.random.default_rng(seed), []
    trials: list[tuple[str, str, str, int, date]] = []
    for own in rows.partition_by("person"):
        for copy, measure, side, first in planted(own, rng, weeks):
            trials.append((f"trial {len(trials)}", own["person"][0], COLUMN[measure], side, first))
            copies.append(copy.with_columns(person=pl.lit(trials[-1][0])))
    table = pl.DataFrame(trials, ["person", "source", "measure", "side", "first"], orient="row")
    # The last day of the week closes at noon on the next. An alert that would have come anyway does not count.
    named = pl.col("measures").list.contains(pl.col("measure"))
    late = (pl.col("date") - pl.col("first")).dt.total_days()
    hits = table.join(replayed(pl.concat(copies)), "person").filter(named, late.is_between(1, WEEK))
    anyway = untouched.select("date", "message", source="person")
    hits = hits.join(anyway, ["source", "date", "message"], "anti").group_by("person").agg(late=late.min())
    table = table.join(hits, "person", "left").with_columns(found=pl.col("late").is_not_null())
    for measure, side, count, found in (
        table.group_by("measure", "side").agg(pl.len(), pl.mean("found")).sort(pl.all()).rows()
    ):
        print(f"  {measure:15} {'up' if side > 0 else 'down':5} {found:.2f} of {count}")
    print(f"  found {table['found'].mean():.3f} of {len(table)}, at a median of {table['late'].median():.0f} days")  # type: ignore[str-bytes-safe]


def tihm(folder: Path, title: str, settings: Settings | None = None) -> None:
    analysis = analyse(folder / "Physiology.csv", "Europe/London", settings=settings)
    months = analysis.people["days"].sum() / 30
    alerts = analysis.alerts.with_columns(date=pl.col("raised_at").dt.date())
    print(f"TIHM, {title}: {len(analysis.people)} people, {months:.1f} months")
    for topic, level, count in alerts.group_by("topic", "level").len().sort(pl.all()).rows():
        print(f"  {topic} {level}: {count}, {count / months:.2f} a month")
    labels = pl.read_csv(folder / "Labels.csv", try_parse_dates=True)
    labels = labels.select("type", person="patient_id", day=pl.col("date").dt.date()).unique()
    closed = pl.col("closed_at").dt.date().fill_null(date.max)
    for label, sensor in LABELLED.items():
        own, word = labels.filter(type=label), label.lower()
        about = pl.col("sensor").str.contains(sensor) | pl.col("message").str.to_lowercase().str.contains(word)
        for which, chosen in (("any alert", alerts), ("a sent alert", sent(alerts))):
            chosen = chosen.filter(about, topic="vitals")
            pairs = own.join(chosen, "person")
            covered = pairs.filter(pl.col("day").is_between(pl.col("date"), closed)).n_unique(("person", "day"))
            agreed = pairs.filter((pl.col("day") - pl.col("date")).dt.total_days().abs() <= 1).n_unique("id")
            print(
                f"  {label}: {which} was open on {covered} of {len(own)} labelled days; "
                f"{agreed} of {chosen.n_unique('id')} such alerts came within a day of a label"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds lifesnaps/ and tihm/")
    parser.add_argument("--half", choices=("tuning", "other"))
    parser.add_argument("--only", choices=("lifesnaps", "tihm"))
    parser.add_argument("--weeks", type=int, default=4, help="to plant, for each person, measure and direction")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.only != "tihm":
        text = io.BytesIO(lzma.decompress((options.data / "lifesnaps" / "daily.csv.xz").read_bytes()))
        wide = pl.read_csv(text, columns=["id", "date", *MEASURES], infer_schema_length=None, try_parse_dates=True)
        rows = wide.rename({"id": "person"}).unpivot(MEASURES, index=["person", "date"], variable_name="sensor")
        rows, people = rows.drop_nulls().sort("person", "date"), sorted(wide["id"].unique())
        for title, half in (("tuning", people[::2]), ("other", people[1::2])):
            if options.half in (None, title):
                lifesnaps(rows.filter(pl.col("person").is_in(half)), f"the {title} half", options.weeks, options.seed)
    if options.only != "lifesnaps":
        tihm(options.data / "tihm", "default limits")
        tihm(options.data / "tihm", "limits like the team's", Settings.model_validate({"vital_limits": LIKE_THE_TEAMS}))


if __name__ == "__main__":
    main()
