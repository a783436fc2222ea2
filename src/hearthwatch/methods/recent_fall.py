"""Whether the last weeks of a daily series lie below the weeks before them. Our own design."""

import math

import numpy as np

from hearthwatch.model.arrays import Floats


def recent_fall(series: Floats, days: int, least_spread: float, least_size: float) -> float:
    """A z for the last `days`, which are whole weeks, against the rest. An unknown day is NaN.

    It is a two-sample test on values that are clipped to their middle 80% from above, so that a few long journeys do
    not make the rest look small. Where nearly every recent day is known, a weekly rhythm is not counted as noise.
    It is 0 unless the mean fell by `least_size` without the two lowest recent days, which anyone may have.
    """
    known = np.sort(series[~np.isnan(series)])
    series = np.minimum(series, np.interp(0.9 * (len(known) - 1), np.arange(len(known)), known))  # `quantile` is slow
    earlier, recent = (part[~np.isnan(part)] for part in (series[:-days], series[-days:]))
    if earlier.sum() / len(earlier) - np.sort(recent)[2:].sum() / (len(recent) - 2) < least_size:
        return 0.0
    variance = max(
        earlier.var(ddof=1),
        (earlier.var() * len(earlier) + recent.var() * len(recent)) / (len(earlier) + len(recent) - 2),
    )
    weekly = series[7:-days] - series[: -days - 7]
    if len(recent) >= days * 6 / 7 and len(weekly := weekly[~np.isnan(weekly)]) >= 14:
        variance = min(variance, (variance + 3 * np.mean(weekly**2) / 2) / 4)
    error = max(least_spread, math.sqrt(variance)) * math.sqrt(1 / len(earlier) + 1 / len(recent))
    return float((earlier.mean() - recent.mean()) / error)


def onset(series: Floats, within: int) -> int:
    """How many days ago the series stepped down, if it did so once in the last `within`."""
    latest_first = series[::-1]
    counts = np.cumsum(~np.isnan(latest_first))[:within]
    below = np.nancumsum(np.nanmean(series) - latest_first)[:within]
    return int((below / np.sqrt(np.maximum(1, counts * (1 - counts / (~np.isnan(series)).sum())))).argmax()) + 1
