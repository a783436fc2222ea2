"""Are the profiles personal? Tells whose each day is, among several people."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.profile_days import covered_days
from hearthwatch.methods.identification import by_nearest_profile, by_trees
from hearthwatch.methods.profiles import DaySequence
from hearthwatch.model.arrays import Flags, Ints
from hearthwatch.model.errors import NotEnoughError

MOST_PEOPLE, MOST_TRIED_DAYS = 40, 60  # the work grows with the square of the people


@dataclass(frozen=True)
class Options:
    profile_days: int = 28

    def __post_init__(self) -> None:
        check_ranges(self, profile_days=(7, 84))


class Trial(NamedTuple):
    known: list[DaySequence]
    people: Ints
    unknown: list[DaySequence]
    truth: Ints


def trial_of(days: Sequence[Sequence[DaySequence]], profile_days: int) -> Trial:
    """Each person's first days are known, and the rest are not."""
    known, unknown = [theirs[:profile_days] for theirs in days], [theirs[profile_days:] for theirs in days]
    people, truth = (np.repeat(np.arange(len(days)), [len(theirs) for theirs in part]) for part in (known, unknown))
    return Trial([day for one in known for day in one], people, [day for one in unknown for day in one], truth)


def identify(lives: Sequence[Life], profile_days: int = Options.profile_days) -> Insight:
    """Profiles each person's first covered days, and names the occupant of the later ones.

    Sensors in different homes are taken to be alike when their names are.
    """
    Options(profile_days)  # checks it
    numbers: dict[str, int] = {}
    people: list[str] = []
    days, fittings = [], set()
    for life in lives:
        names = [sensor.name.casefold() for sensor in life.home.sensors]
        renumbered = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
        if len(people) < MOST_PEOPLE and len(theirs := covered_days(life, renumbered).sequences) > profile_days:
            people.append(life.context.person)
            days.append(theirs[: profile_days + MOST_TRIED_DAYS])
            fittings.add(frozenset(sensor.name.casefold() for sensor in life.home.sensors if sensor.shows_life))
    if len(people) < 2:
        raise NotEnoughError(f"Telling people apart needs two with more than {profile_days} well-covered days each.")

    known, whose, unknown, truth = trial_of(days, profile_days)
    published, best = (method(known, whose, unknown) == truth for method in (by_nearest_profile, by_trees))

    def row(person: str, tried: Flags) -> tuple[Cell, ...]:
        return person, int(tried.sum()), *(round(float(right[tried].mean()), 3) for right in (published, best))

    summary = [
        f"Each of {len(people)} people was profiled on their first {profile_days} well-covered days, and "
        f"{len(truth):,} later days were then matched to a person without looking at whose they were.",
        f"The published method, the nearest profile, was right on {published.mean():.0%} of them. Our best, which also "
        f"uses the times of events, was right on {best.mean():.0%}. Guessing would give {1 / len(people):.0%}.",
        "A day can be recognised by the home's layout as well as by the person's habits.",
    ]
    if len(fittings) > 1:
        summary.append("The homes do not all have the same sensors, which makes this easier.")
    if left_out := len(lives) - len(people):
        why = f"at most {MOST_PEOPLE} are compared" if len(people) == MOST_PEOPLE else "they have too few days"
        summary.append(f"Left out: {left_out} of {len(lives)} people, since {why}.")
    rows = [row(person, truth == number) for number, person in enumerate(people)]
    table = Table("accuracy", "Share of later days matched rightly", ("person", "days", "published", "best"), rows)
    return Insight(summary, [table], [Chart("accuracy", "bar", "person", ["published", "best"])])
