from itertools import combinations

import numpy as np
import pytest

from hearthwatch.methods.trend import find_trend
from hearthwatch.model.errors import NotEnoughError


def test_the_slope_is_the_median_over_pairs_of_known_values():
    values = np.random.default_rng(0).normal(np.arange(15.0))
    values[[3, 4, 9]] = np.nan
    slopes = [(values[j] - values[i]) / (j - i) for i, j in combinations(range(15), 2)]
    assert find_trend(values).slope == pytest.approx(np.nanmedian(slopes))


def test_steady_counts_seldom_show_a_trend():
    weeks = np.random.default_rng(0).poisson(7, (200, 12)).astype(float)
    assert np.mean([find_trend(values).p_value < 0.05 for values in weeks]) < 0.08


@pytest.mark.parametrize(("values", "reason"), [([1, 2, np.nan, 3, 4], "needs 5"), ([2.0] * 9, "the same")])
def test_too_little_is_said_to_be_so(values, reason):
    with pytest.raises(NotEnoughError, match=reason):
        find_trend(np.array(values))
