"""One person's share of an analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

import polars as pl

from hearthwatch.analysis import Analysis
from hearthwatch.model.clock import DAY_STARTS, day_clock
from hearthwatch.reports.standing import Standing


def day_at(when: datetime) -> date:
    """The small hours are of the day before."""
    return day_clock(when).date()


@dataclass(frozen=True, slots=True)
class Person:
    """The frames are those of `Analysis`. `activations` also has `day`, counted from the first, and `minute` of it."""

    standing: Standing
    sensors: pl.DataFrame
    days: pl.DataFrame
    bands: pl.DataFrame
    spans: pl.DataFrame
    activations: pl.DataFrame

    @property
    def first(self) -> date:
        return day_at(self.standing.first_at)

    @property
    def last(self) -> date:
        return day_at(self.standing.last_at)

    @property
    def length(self) -> int:
        return (self.last - self.first).days + 1

    def dates_of(self, status: str) -> list[date]:
        return self.days.filter(status=status)["date"].to_list()

    def spans_of(self, what: str) -> list[tuple[datetime, datetime, str | None]]:
        """The start, end and sensor of each."""
        return self.spans.filter(what=what).select("start", "end", "sensor").rows()


def people(analysis: Analysis, standings: Sequence[Standing]) -> Iterator[Person]:
    frames = (analysis.sensors, analysis.days, analysis.bands, analysis.spans, analysis.activations)
    shares = [(frame.partition_by("person", as_dict=True), frame.clear()) for frame in frames]
    clock = pl.col("time").dt.replace_time_zone(None) - timedelta(hours=DAY_STARTS)
    for standing in standings:
        sensors, days, bands, spans, activations = (share.get((standing.person,), none) for share, none in shares)
        activations = activations.with_columns(
            day=(clock.dt.date() - day_at(standing.first_at)).dt.total_days(),
            minute=clock.dt.hour().cast(pl.Int32) * 60 + clock.dt.minute(),
        )
        spans = spans.with_columns(pl.col("end").fill_null(standing.last_at))
        yield Person(standing, sensors, days, bands, spans, activations)
