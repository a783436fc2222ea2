"""How each person stood at their last reading, and so who needs attention first."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl

from hearthwatch.analysis import Analysis
from hearthwatch.reports import words
from hearthwatch.reports.episodes import LEVEL_WORDS, Episode, episodes


class Verdict(NamedTuple):
    key: str
    words: str


_OPEN = pl.col("closed_at").is_null()
_RECENT = pl.col("closed_at") > pl.col("last_at") - timedelta(days=7)
# The first that holds is the verdict. None says that all is well: we know only what the sensors saw.
_VERDICTS = (
    (Verdict("urgent", LEVEL_WORDS["urgent"]), (_OPEN & (pl.col("level") == "urgent")).any()),
    (Verdict("notice", LEVEL_WORDS["notice"]), (_OPEN & (pl.col("level") == "notice")).any()),
    (Verdict("recent", "Recent urgent alert"), (_RECENT & (pl.col("level") == "urgent")).any()),
    (Verdict("recent", "Recent notice"), (_RECENT & (pl.col("level") == "notice")).any()),
    (Verdict("info", LEVEL_WORDS["info"]), (_OPEN & (pl.col("level") == "info")).any()),
    (Verdict("unknown", "Still learning"), pl.col("learning").any()),
    (Verdict("unknown", "Poorly covered"), (pl.col("covered_days") < pl.col("days") / 2).any()),
    (Verdict("quiet", "No open alerts"), pl.lit(True)),
)


@dataclass(frozen=True, slots=True)
class Standing:
    person: str
    first_at: datetime
    last_at: datetime
    readings: int
    days: int
    covered_days: int
    learning: bool
    verdict: Verdict
    episodes: list[Episode]

    @property
    def period(self) -> str:
        return words.period(self.first_at, self.last_at)

    @property
    def coverage(self) -> str:
        return f"{self.covered_days:,} of {words.count(self.days, 'day')} covered"


class Standings:
    """Everyone in an analysis, sorted by need. It works on columns, so that thousands of people cost little."""

    def __init__(self, analysis: Analysis) -> None:
        self._episodes = episodes(analysis.alerts)
        rank = pl.coalesce(pl.when(holds).then(index) for index, (_, holds) in enumerate(_VERDICTS))
        ranks = (
            analysis.people.join(self._episodes, on="person", how="left")
            .group_by("person")
            .agg(rank=rank, latest=pl.col("raised_at").max())
        )
        self._people = analysis.people.join(ranks, on="person").sort(
            "rank", "latest", "person", descending=[False, True, False], nulls_last=True
        )

    def __len__(self) -> int:
        return len(self._people)

    @property
    def alerts(self) -> int:
        return len(self._episodes)

    def tally(self) -> dict[Verdict, int]:
        """How many people have each verdict, the most pressing first."""
        return {_VERDICTS[rank][0]: n for rank, n in self._people.group_by("rank").len().sort("rank").iter_rows()}

    def first(self, most: int) -> list[Standing]:
        people = self._people.head(most)
        told: dict[str, list[Episode]] = {person: [] for person in people["person"]}
        for person, *fields in self._episodes.filter(pl.col("person").is_in(list(told))).iter_rows():
            told[person].append(Episode(*fields))
        rows = people.select("person", "first_at", "last_at", "readings", "days", "covered_days", "learning", "rank")
        return [
            Standing(person, first_at, last_at, readings, days, covered, learning, _VERDICTS[rank][0], told[person])
            for person, first_at, last_at, readings, days, covered, learning, rank in rows.iter_rows()
        ]
