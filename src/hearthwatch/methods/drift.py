"""Classes a window of a series as an outlier, no drift, cyclic, sloping or chaotic, from its autocorrelation.

Source: Jain, Cook and Jakkula 2006, "Monitoring Health by Detecting Drifts and Outliers for a Smart Environment
Inhabitant" (the slides). They give the order of the tests, the 3-sigma rule, the rule of 10% beyond 2 sigma and the
meaning of a slope's length. They give no thresholds, window sizes or confidence, so these are our design:

- Lags run to half the window, and matter above a one-sided 5% normal bound that is shared among them.
- An outlier is judged against the window without it, or no short window could have one. The spread has a floor.
- The 10% rule is applied to the data, not to the autocorrelations.
- A quarter of a window may be missing. Missing values add nothing to any sum, so that lags keep their meaning.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Flags, Floats

# A verdict is one row. PERIOD and LENGTH are in points. USUAL is the mean of the window before its last point.
CLASS, WINDOW, PERIOD, LENGTH, CONFIDENCE, USUAL = range(6)
FIELDS = 6
UNKNOWN, CHAOTIC, NO_DRIFT, CYCLIC, SLOPING, OUTLIER = range(6)
CLASS_NAMES = ("unknown", "chaotic", "no drift", "cyclic", "sloping", "outlier")

LEAST_KNOWN = 0.75
LEAST_SPREAD = 0.01  # of the mean, for amounts


@compiled
def autocorrelation(window: Floats) -> Floats:
    """At lags from 0 to half the window, which must vary.

    >>> autocorrelation(np.arange(1.0, 9)).round(3).tolist()
    [1.0, 0.625, 0.274, -0.03, -0.262]
    """
    mean, _, _ = _moments(window)
    deviations = window - mean
    for n in range(len(window)):
        if np.isnan(deviations[n]):
            deviations[n] = 0.0
    sums = np.zeros(len(window) // 2 + 1)
    for lag in range(len(sums)):
        total = 0.0
        for n in range(len(window) - lag):
            total += deviations[n] * deviations[n + lag]
        sums[lag] = total
    scatter: float = sums[0]
    return sums / scatter


@compiled
def _moments(window: Floats) -> tuple[float, float, int]:
    """The mean, standard deviation and number of the known values."""
    total, scatter, known = 0.0, 0.0, 0
    for value in window:
        if not np.isnan(value):
            total += value
            known += 1
    mean = total / max(known, 1)
    for value in window:
        if not np.isnan(value):
            scatter += (value - mean) ** 2
    return mean, np.sqrt(scatter / max(known - 1, 1)), known


@compiled
def _falls(r: Floats) -> bool:
    """Whether the first three lags fall, or Kendall's correlation with the lag is below -0.5."""
    if r[1] > r[2] > r[3]:
        return True
    balance = pairs = 0
    for early in range(1, len(r)):
        for late in range(early + 1, len(r)):
            balance += int(r[late] > r[early]) - int(r[late] < r[early])
            pairs += 1
    return balance < -0.5 * pairs


@compiled
def _shape(window: Floats, threshold: float) -> tuple[int, float, float, float]:
    """The class, period, length and confidence of a window that does not end in an outlier."""
    mean, spread, known = _moments(window)
    if spread <= 1e-12 * abs(mean):
        return NO_DRIFT, np.nan, np.nan, np.nan
    r = autocorrelation(window)
    lags, highest, far = len(r) - 1, -1.0, 0
    for lag in range(1, lags + 1):
        highest = max(highest, r[lag])
    for value in window:
        far += int(abs(value - mean) > 2 * spread)
    if highest < threshold and 10 * far < known:
        return NO_DRIFT, np.nan, np.nan, np.nan
    dipped = False
    for lag in range(2, lags):
        dipped = dipped or r[lag - 1] < 0
        if dipped and r[lag] >= threshold and r[lag - 1] < r[lag] >= r[lag + 1]:
            return CYCLIC, float(lag), np.nan, min(1.0, r[lag] * len(window) / (len(window) - lag))
    if r[1] < threshold or not _falls(r):
        return CHAOTIC, np.nan, np.nan, np.nan
    length = 1
    while length < lags and r[length + 1] < r[length]:
        length += 1
    return SLOPING, np.nan, float(length), r[1]


@compiled
def _slide(
    padded: Floats, size: int, threshold: float, counts: bool, sigmas: float, shaped: Flags, verdicts: Floats
) -> None:
    """Writes each window's verdict over that of a shorter window, unless the shorter found more."""
    for point in range(len(verdicts)):
        end = len(padded) - len(verdicts) + point + 1
        window, row = padded[end - size : end], verdicts[point]
        usual, spread, known = _moments(window[:-1])
        if np.isnan(window[-1]) or known + 1 < LEAST_KNOWN * size:
            continue
        floor = np.sqrt(max(usual, 1.0)) if counts else LEAST_SPREAD * abs(usual)
        if abs(window[-1] - usual) > sigmas * max(spread, floor):
            found, period, length, confidence = OUTLIER, np.nan, np.nan, np.nan
        elif shaped[point]:
            found, period, length, confidence = _shape(window, threshold)
        else:
            continue
        if found >= row[CLASS] or (found == CYCLIC and row[CLASS] == SLOPING):
            row[CLASS], row[WINDOW], row[USUAL] = found, size, usual
            row[PERIOD], row[LENGTH], row[CONFIDENCE] = period, length, confidence


def classify(
    series: Floats,
    windows: Sequence[int],
    *,
    counts: bool = False,
    last: int | None = None,
    sigmas: float = 3.0,
    shaped: Flags | None = None,
) -> Floats:
    """A verdict on each point, or on the `last` few, from the windows that end at it. NaN in `series` is missing.

    An outlier in any window comes first, then the longest window with a cycle or a slope. A point is chaotic only
    if every window is. With `counts`, the spread is at least that of a Poisson count. Fields that do not apply are NaN.
    Given `shaped`, the other points of the series are either outliers or unknown.

    >>> verdict = classify(np.tile([9.0, 2, 2, 2], 7), [28])[-1]
    >>> CLASS_NAMES[int(verdict[CLASS])], int(verdict[PERIOD])
    ('cyclic', 4)
    """
    if min(windows) < 6:
        raise ValueError(f"A window needs at least 6 points, not {min(windows)}.")
    verdicts = np.full((len(series) if last is None else min(last, len(series)), FIELDS), np.nan)
    verdicts[:, CLASS] = UNKNOWN
    padded = np.concatenate((np.full(max(windows), np.nan), series))
    shaped = np.ones(len(verdicts), np.bool_) if shaped is None else shaped[len(series) - len(verdicts) :]
    for size in sorted(windows):
        threshold = NormalDist().inv_cdf(1 - 0.05 / (size // 2)) / size**0.5
        _slide(padded, size, threshold, counts, sigmas, shaped, verdicts)
    return verdicts


def slope_of(window: Floats) -> float:
    """The Theil-Sen change for each point, since autocorrelation cannot tell a rise from a fall.

    >>> slope_of(np.array([9.0, 7, np.nan, 3, 1]))
    -2.0
    """
    known = np.flatnonzero(~np.isnan(window))
    first, second = known[np.array(np.triu_indices(len(known), 1))]
    return float(np.median((window[second] - window[first]) / (second - first)))
