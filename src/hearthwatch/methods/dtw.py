"""Dynamic time warping within a band, as Ferreira (2013) describes it."""

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Floats
from hearthwatch.model.errors import NotEnoughError


@compiled
def _fill(totals: Floats, first: Floats, second: Floats, band: int) -> float:
    """`totals` must be infinite outside the band, but for a zero in its first corner."""
    for i in range(len(first)):
        for j in range(max(0, i - band), min(len(second), i + band + 1)):
            totals[i + 1, j + 1] = abs(first[i] - second[j]) + min(totals[i, j], totals[i, j + 1], totals[i + 1, j])
    return float(totals[-1, -1])


@compiled
def _fill_earlier(distances: Floats, totals: Floats, rows: Floats, band: int) -> None:
    for row in range(len(rows)):
        for lag in range(1, min(row, distances.shape[1]) + 1):
            if not (np.isnan(rows[row, 0]) or np.isnan(rows[row - lag, 0])):
                distances[row, lag - 1] = _fill(totals, rows[row], rows[row - lag], band)


def _blank(first: int, second: int) -> Floats:
    totals = np.full((first + 1, second + 1), np.inf)
    totals[0, 0] = 0
    return totals


def dtw(first: Floats, second: Floats, band: int) -> tuple[float, list[tuple[int, int]]]:
    """The least total absolute difference over all alignments of two series, and the pairs of positions that give it.

    Source: Ferreira 2013, section 4.1.7, which describes the distance, the path and a window, and gives no formula.
    This is the usual recurrence, with no pair more than `band` positions apart. The band is widened to the
    difference in length, since no path would exist otherwise.

    >>> dtw(np.array([0.0, 5, 0, 0]), np.array([0.0, 0, 6, 0]), band=1)
    (1.0, [(0, 0), (0, 1), (1, 2), (2, 3), (3, 3)])
    """
    if not (len(first) and len(second) and np.isfinite(first).all() and np.isfinite(second).all()):
        raise NotEnoughError("Time warping needs two series with no missing values.")
    i, j = len(first), len(second)
    totals = _blank(i, j)
    distance = _fill(totals, first, second, max(band, abs(i - j)))
    path = []
    while i:
        path.append((i - 1, j - 1))
        i, j = min((i - 1, j - 1), (i - 1, j), (i, j - 1), key=totals.__getitem__)
    return distance, path[::-1]


def distances_to_earlier(rows: Floats, lags: int, band: int) -> Floats:
    """The `dtw` distance from each row to each of the `lags` rows before it, the latest first.

    A row with a missing value has NaN for all its distances.

    >>> distances_to_earlier(np.array([[0.0, 5, 0, 0], [0, 0, 6, 0]]), lags=1, band=1).tolist()
    [[nan], [1.0]]
    """
    distances = np.full((len(rows), lags), np.nan)
    whole = np.where(np.isnan(rows).any(axis=1, keepdims=True), np.nan, rows)
    _fill_earlier(distances, _blank(rows.shape[1], rows.shape[1]), whole, band)
    return distances
