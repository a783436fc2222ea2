"""Each hour's count against the usual counts of the hours around it (Ferreira 2013)."""

from typing import NamedTuple

import numpy as np

from hearthwatch.methods.trailing import Usual, trailing
from hearthwatch.model.arrays import Flags, Floats

MONTH, WEEK = 30, 7


class Hours(NamedTuple):
    """Each has a row for each day and a column for each hour."""

    usual: Usual
    excess: Floats  # the count less the closest mean within the warp; NaN where the hour was not judged
    unusual: Flags


def judge_hours(
    counts: Floats, history: int = MONTH, warp: int = 2, deviations: float = 2.0, least_spread: float = 1.0
) -> Hours:
    """Judges every hour of consecutive days against the days before. NaN is an hour that was not observed.

    Source: Ferreira 2013, section 5.2.2. After a week of history, a count is compared with the last month's mean of
    its own hour and of the two hours on either side. It is unusual if even the closest is over two standard
    deviations away. The thesis calls this DTW, but each hour is matched by itself; `dtw` has the real thing.

    Departures: the thesis does not say whose deviation is meant, nor what happens at the ends of a day. We take the
    judged hour's, and wrap round. The deviation is at least `least_spread`, or one movement would be unusual in an
    hour that has always been still. The week of history is needed for each hour.

    >>> days = np.tile([0.0, 0, 0, 20, 0, 0, 0, 0], (9, 1))
    >>> days[7] = np.roll(days[7], 2)  # two hours late
    >>> days[8, 7] = 20  # four hours from the usual time
    >>> np.argwhere(judge_hours(days).unusual).tolist()
    [[8, 7]]
    """
    usual = trailing(counts, history, WEEK, least_spread)
    excess = counts - usual.mean
    for shift in range(-warp, warp + 1):
        shifted = counts - np.roll(usual.mean, shift, axis=1)
        excess = np.where(np.abs(shifted) < np.abs(excess), shifted, excess)
    return Hours(usual, excess, np.abs(excess) > deviations * usual.spread)
