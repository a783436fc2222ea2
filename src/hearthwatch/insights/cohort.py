"""For a cohort: whether change at home foretells how much a clinical score changed between two assessments.

It gives the size of that change, and never its direction or a score. No model is kept.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Cell, Insight, Life, Table
from hearthwatch.insights.daily_living import daily_living
from hearthwatch.insights.living.change_scores import GROUPS, change_scores
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import cell
from hearthwatch.methods.score_change import Skill, predict, skill
from hearthwatch.model.clinical import Assessment, Score
from hearthwatch.model.clock import number_of
from hearthwatch.model.errors import InputError, NotEnoughError

LEAST_PEOPLE, LEAST_PAIRS, MOST_PAIRS = 8, 12, 1_000  # for each test
_PARTS = [group for group in GROUPS if "+" not in group]


@dataclass(frozen=True)
class Options:
    least_days: int = 120  # between two assessments; the paper's are six months apart
    most_days: int = 270

    def __post_init__(self) -> None:
        check_ranges(self, least_days=(90, 730), most_days=(self.least_days, 730))


class Pair(NamedTuple):
    """Two assessments in a row, and how much life at home changed between them."""

    person: str
    first: Score
    second: Score
    scores: dict[str, float]

    @property
    def size(self) -> float:
        return abs(self.second.value - self.first.value)


class Result(NamedTuple):
    test: Assessment
    group: str
    people: int
    pairs: int
    one_out: Skill
    person_out: Skill


def pairs_of(life: Life, options: Options, skipped: Counter[str]) -> list[Pair]:
    pairs, series = [], daily_living(life)
    known: dict[tuple[int, int], dict[str, float]] = {}  # tests are often given on the same days
    for test in Assessment:
        for first, second in pairwise(score for score in life.clinical.scores if score.test is test):
            days = number_of(first.day), number_of(second.day)
            if not options.least_days <= days[1] - days[0] <= options.most_days:
                skipped[f"not {options.least_days} to {options.most_days} days apart"] += 1
                continue
            try:
                known[days] = known.get(days) or change_scores(series, life, *days)
            except NotEnoughError:
                skipped["with too few covered months between them"] += 1
            else:
                pairs.append(Pair(life.context.person, first, second, known[days]))
    return pairs


def results_of(pairs: list[Pair]) -> list[Result]:
    """A group of several parts has each part's change score as a feature."""
    results = []
    for test in Assessment:
        for group in GROUPS:
            parts = group.split("+")
            used = [pair for pair in pairs if pair.first.test is test and pair.scores.keys() >= set(parts)]
            names, people = np.unique([pair.person for pair in used], return_inverse=True)
            if len(used) > MOST_PAIRS:
                raise InputError(f"A cohort can have {MOST_PAIRS:,} pairs of assessments by one test. Split it.")
            if len(names) >= LEAST_PEOPLE and len(used) >= LEAST_PAIRS:
                features = np.array([[pair.scores[part] for part in parts] for pair in used])
                sizes = np.array([pair.size for pair in used])
                one_out, person_out = (
                    skill(predict(features, sizes, folds), sizes, folds, people)
                    for folds in (np.arange(len(used)), people)
                )
                results.append(Result(test, group, len(names), len(used), one_out, person_out))
    return results


def links_in(results: list[Result]) -> list[Result]:
    return [result for result in results if result.person_out.shows_link(len(results))]


def relate(lives: Iterable[Life], options: Options) -> Insight:
    skipped: Counter[str] = Counter()
    pairs = [pair for life in lives if life.clinical.scores for pair in pairs_of(life, options, skipped)]
    left_out = [f"Pairs of assessments left out: {count:,} {why}." for why, count in skipped.items()]
    if not (results := results_of(pairs)):
        needed = f"It needs {LEAST_PAIRS} pairs of assessments by one test, from {LEAST_PEOPLE} people or more."
        there = f"There are {len(pairs):,} in all, from {len({pair.person for pair in pairs}):,}."
        raise NotEnoughError(" ".join([needed, there, *left_out]))
    links = links_in(results)
    summary = [_verdict(test, results, links) for test in dict.fromkeys(result.test for result in results)]
    summary.append(
        "A link is claimed only for people whom the model did not see, allowing for the number of models tried. "
        "It concerns how much a score changed, not which way, and says nothing certain of any one person."
    )
    figures = ("r", "error", "error_of_mean")
    columns = (*(f"{figure}_{out}_out" for out in ("one", "person") for figure in figures), "p_value", "link")
    rows: list[tuple[Cell, ...]] = [
        (
            *(one.test.value, GROUPS[one.group], one.people, one.pairs),
            *(cell(figure, 2) for figure in (*one.one_out[:3], *one.person_out[:3])),
            *(cell(one.person_out.p_value, 5), one in links),
        )
        for one in results
    ]
    each: list[tuple[Cell, ...]] = [
        (
            *(pair.person, pair.first.test.value, pair.first.day, pair.second.day, cell(pair.size, 2)),
            *(cell(pair.scores.get(part, np.nan)) for part in _PARTS),
        )
        for pair in pairs
    ]
    return Insight(
        summary + left_out,
        [
            Table(
                "correlations", "Predicted against real change", ("test", "group", "people", "pairs", *columns), rows
            ),
            Table("pairs", "Each pair of assessments", ("person", "test", "from", "to", "size", *_PARTS), each),
        ],
    )


def _verdict(test: Assessment, results: list[Result], links: list[Result]) -> str:
    own = sorted((one for one in links if one.test is test), key=lambda one: one.person_out.p_value)
    if not own:
        most = max((one for one in results if one.test is test), key=lambda one: one.pairs)
        return f"{test}: no link was shown, in {most.pairs} pairs of assessments from {most.people} people."
    best = own[0].person_out
    return (
        f"{test}: the size of its change is linked with change at home, most clearly in "
        f"{GROUPS[own[0].group].lower()}. There r is {best.r:.2f}, with a mean error of {best.error:.2f} "
        f"against {best.error_of_mean:.2f} for predicting the mean, "
        f"in {own[0].pairs} pairs from {own[0].people} people."
    )
