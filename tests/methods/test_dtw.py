from functools import cache

import numpy as np
import pytest

from hearthwatch.methods.dtw import distances_to_earlier, dtw
from hearthwatch.model.errors import NotEnoughError


def plainly(first, second, band):
    @cache
    def cost(i, j):
        if i < 0 or j < 0 or abs(i - j) > band:
            return 0 if i == j == -1 else np.inf
        return abs(first[i] - second[j]) + min(cost(i - 1, j), cost(i, j - 1), cost(i - 1, j - 1))

    return cost(len(first) - 1, len(second) - 1)


def test_distance_and_path_agree_with_the_plain_definition():
    rng = np.random.default_rng(0)
    for _ in range(200):
        first, second = (rng.integers(0, 9, rng.integers(1, 10)).astype(float) for _ in range(2))
        band = int(rng.integers(0, 4))
        distance, path = dtw(first, second, band)
        band = max(band, abs(len(first) - len(second)))
        assert distance == plainly(first, second, band) == sum(abs(first[i] - second[j]) for i, j in path)
        assert path[0] == (0, 0)
        assert all(abs(i - j) <= band for i, j in path)


def test_each_row_is_compared_with_the_whole_rows_before_it():
    rows = np.random.default_rng(1).random((6, 24))
    rows[2, 5] = np.nan
    expected = [
        [plainly(rows[n], rows[n - lag], 2) if lag <= n and 2 not in (n, n - lag) else np.nan for lag in (1, 2, 3)]
        for n in range(6)
    ]
    np.testing.assert_allclose(distances_to_earlier(rows, 3, 2), expected)


@pytest.mark.parametrize("series", [[], [1.0, np.nan]])
def test_missing_values_are_refused(series):
    with pytest.raises(NotEnoughError):
        dtw(np.array(series), np.ones(2), 1)
