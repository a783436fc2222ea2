"""Which frequent patterns appear or vanish from one period to the next."""

from functools import lru_cache
from math import comb
from typing import NamedTuple

from hearthwatch.methods.sequences import FrequentSequences, Pattern

RARER = 3  # times
SIGNIFICANCE = 0.05  # shared among a period's frequent patterns


class Change(NamedTuple):
    pattern: Pattern
    appeared: bool  # otherwise it vanished
    before: int  # its supports
    after: int


def find_changes(before: FrequentSequences, after: FrequentSequences) -> list[Change]:
    """The patterns that are frequent in one period and rare in the other, the shortest first.

    Ferreira 2013 (section 6.2) suggests watching which patterns arise and which stop, and gives no rule; this one is
    our design. Many patterns cross the threshold of frequency by chance. So the share of sequences in the other period
    must be at most a third as large, and Fisher's one-sided test must pass, with Bonferroni's correction.

    >>> import numpy as np
    >>> from hearthwatch.methods.sequences import Events, Search
    >>> before, after = FrequentSequences(Search()), FrequentSequences(Search())
    >>> before.update([Events(np.arange(2.0), np.array([0, 1]))] * 7, least=5)
    >>> after.update([Events(np.arange(2.0), np.array([1, 0]))] * 7, least=5)
    >>> [tuple(change) for change in find_changes(before, after)]
    [((0, 1), False, 7, 0), ((1, 0), True, 0, 7)]
    """
    changes = [Change(pattern, False, here, there) for pattern, here, there in _only_in(before, after)]
    changes += [Change(pattern, True, there, here) for pattern, here, there in _only_in(after, before)]
    return sorted(changes, key=lambda change: len(change.pattern))


def _only_in(period: FrequentSequences, other: FrequentSequences) -> list[tuple[Pattern, int, int]]:
    size, other_size = len(period.sequences), len(other.sequences)
    rare: list[tuple[Pattern, int, int]] = []
    for patterns, here in period.levels:
        there = other.supports(patterns)
        rows = RARER * there * size <= here * other_size
        rare += zip(map(tuple, patterns[rows].tolist()), here[rows].tolist(), there[rows].tolist(), strict=True)
    tests = sum(len(level.patterns) for level in period.levels)
    return [one for one in rare if fisher_p_value(*one[1:], size, other_size) * tests <= SIGNIFICANCE]


@lru_cache(4096)
def fisher_p_value(here: int, there: int, size: int, other_size: int) -> float:
    """Fisher's one-sided test, in whole numbers. Importing `scipy.stats` would take a quarter of a report's time."""
    ways = sum(comb(size, n) * comb(other_size, here + there - n) for n in range(here, here + there + 1))
    return ways / comb(size + other_size, here + there)
