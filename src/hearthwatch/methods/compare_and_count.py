"""Compare and Count (Dawadi, Cook and Schmitter-Edgecombe 2014): how many pairs of months differ."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hearthwatch.methods.contrast import serial_correlation
from hearthwatch.model.arrays import Floats
from hearthwatch.model.errors import NotEnoughError

SIGNIFICANCE = 0.05
LEAST_DAYS = 14  # for a month to be compared
_REDUNDANT = 1e-8  # of the largest variance: such a direction only repeats the others


class Hotelling(NamedTuple):
    t2: float
    p_value: float


class Pair(NamedTuple):
    first: int  # positions among the months
    second: int
    plain: Hotelling  # takes days to be independent, as the paper does
    allowing: Hotelling  # for serial correlation


class Count(NamedTuple):
    months: int  # that had enough days
    measures: int
    pairs: list[Pair]

    @property
    def plain(self) -> int:
        """The paper's count of pairs that differ."""
        return sum(pair.plain.p_value < SIGNIFICANCE for pair in self.pairs)

    @property
    def allowing(self) -> int:
        """The pairs that differ once serial correlation is allowed for."""
        return sum(pair.allowing.p_value < SIGNIFICANCE for pair in self.pairs)

    @property
    def summed_t2(self) -> float:
        return sum(pair.plain.t2 for pair in self.pairs)


def hotelling(first: Floats, second: Floats) -> Hotelling:
    """Hotelling's two-sample test. Rows are days, columns are measures, and nothing is NaN.

    Departures: a measure that is constant, or that only repeats the others, is dropped with its degree of freedom; and
    a variance near zero is raised, so that the statistic stays finite. With one measure it is Student's t squared.

    >>> found = hotelling(np.array([[1.0], [2], [3]]), np.array([[3.0], [4], [5]]))
    >>> round(found.t2, 6), round(found.p_value, 4)
    (6.0, 0.0705)
    """
    from scipy.special import fdtrc

    days = len(first) + len(second)
    spread = np.vstack((first, second)).std(axis=0)
    varies = spread > 1e-12 * np.abs(first).max(axis=0)
    if not varies.any():
        return Hotelling(0.0, 1.0)
    first, second = first[:, varies] / spread[varies], second[:, varies] / spread[varies]
    shift = second.mean(axis=0) - first.mean(axis=0)
    within = np.vstack((first - first.mean(axis=0), second - second.mean(axis=0)))
    variances, directions = np.linalg.eigh(within.T @ within / (days - 2))
    along = directions.T @ shift
    kept = (variances > _REDUNDANT) | (np.abs(along) > 1e-3)
    measures = int(kept.sum())
    if days - measures < 2:
        raise NotEnoughError(f"{days} days are too few to compare {measures} measures.")
    t2 = len(first) * len(second) / days * float((along**2 / np.maximum(variances, 1 / days**2))[kept].sum())
    ratio = t2 * (days - measures - 1) / (measures * (days - 2))
    return Hotelling(t2, float(fdtrc(measures, days - measures - 1, ratio)))


def compare_and_count(months: Sequence[Floats]) -> Count:
    """Tests each pair of months. A month's rows are its days in order, and those with a NaN are left out.

    The paper does not say whether its counter adds statistics or significant pairs, so both are given. It takes days
    to be independent, which they are not. So each pair is also tested on what is new in each day: its measures less
    the part that is carried over from the day before, as estimated within the months.

    >>> rng = np.random.default_rng(0)
    >>> count = compare_and_count([rng.normal(mean, 1, (30, 2)) for mean in (0, 0, 3)])
    >>> len(count.pairs), count.plain, count.allowing
    (3, 2, 2)
    """
    whole = {n: month[np.isfinite(month).all(axis=1)] for n, month in enumerate(months)}
    whole = {n: month for n, month in whole.items() if len(month) >= LEAST_DAYS}
    if len(whole) < 2:
        raise NotEnoughError(f"Comparing needs two months that each have {LEAST_DAYS} days with every measure.")
    carried = np.array([serial_correlation([m[:, n] for m in whole.values()]) for n in range(months[0].shape[1])])
    fresh = {n: month[1:] - carried * month[:-1] for n, month in whole.items()}
    pairs = [
        Pair(a, b, hotelling(whole[a], whole[b]), hotelling(fresh[a], fresh[b])) for a, b in combinations(whole, 2)
    ]
    return Count(len(whole), len(carried), pairs)
