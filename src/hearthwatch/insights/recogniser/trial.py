"""How good a home's recogniser is on later days that it did not learn from, beside the rules without labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.living.rules import by_rules
from hearthwatch.insights.recogniser.labels import activity_of
from hearthwatch.insights.recogniser.recognising import classify
from hearthwatch.insights.recogniser.training import Lessons, fit
from hearthwatch.methods.forest import Voter
from hearthwatch.model.activities import Activity
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import MINUTE
from hearthwatch.model.errors import NotEnoughError

GOOD_ENOUGH = 0.5  # F1


class Score(NamedTuple):
    """In minutes."""

    labelled: float
    found: float
    both: float

    @property
    def precision(self) -> float | None:
        return self.both / self.found if self.found else None

    @property
    def recall(self) -> float | None:
        return self.both / self.labelled if self.labelled else None

    @property
    def f1(self) -> float | None:
        return 2 * self.both / (self.labelled + self.found) if self.labelled else None


@dataclass(frozen=True)
class Trial:
    earlier: list[int]  # the days learnt from
    later: list[int]
    labels: dict[str, Score]
    activities: dict[Activity, Score]  # those that a label stands for
    rules: dict[Activity, Score]  # those of them that the rules can find

    @property
    def trusted(self) -> list[Activity]:
        return [activity for activity, score in self.activities.items() if (score.f1 or 0.0) >= GOOD_ENOUGH]


def trial_of(life: Life, lessons: Lessons) -> Trial:
    """Learns from the first two thirds of the labelled days, and is tested on the rest."""
    days, names = lessons.days.tolist(), lessons.diary.names
    split = len(days) - max(len(days) // 3, 2)
    is_later = lessons.day >= days[split]
    slices = lessons.slices[is_later]
    is_earlier = lessons.apart_from(slices.starts[0], slices.ends[-1])
    if len(np.unique(lessons.classes[is_earlier])) < 2:
        raise NotEnoughError("The earlier days have fewer than two kinds of label, so it could not be tested.")
    found = classify(Voter(fit(lessons, is_earlier)), lessons.events, lessons.moments[is_later])
    truth, minutes = lessons.classes[is_later], slices.lengths / MINUTE

    def score(numbers: list[int], share: Floats | None = None) -> Score:
        is_so, said = np.isin(truth, numbers), minutes * (np.isin(found, numbers) if share is None else share)
        return Score(float(minutes[is_so].sum()), float(said.sum()), float(said[is_so].sum()))

    groups = {one: [n for n, name in enumerate(names) if activity_of(name) is one] for one in Activity}
    groups = {activity: numbers for activity, numbers in groups.items() if numbers}
    rules = {
        activity: score(groups[activity], periods.time_within(slices.starts, slices.ends) / slices.lengths)
        for activity, periods in by_rules(life).items()
        if activity in groups
    }
    labels = {name: score([number]) for number, name in enumerate(names) if number}
    return Trial(days[:split], days[split:], labels, {one: score(numbers) for one, numbers in groups.items()}, rules)
