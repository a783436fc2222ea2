"""Has a daily series moved? Its latest days, in windows of several lengths, against the days before them.

This is a window-limited scan for a shift in the mean, made robust. It departs from the textbook test in four ways:
far values are clipped, weekday effects and the variance are shrunk towards priors, and the level is allowed to drift,
so that a long window cannot make a trifle significant.
"""

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Floats, Ints

# What a scan gives for each series and window. FIRST is the window's first column.
Z, RECENT, USUAL, SPREAD, FIRST = range(5)

LEAST_BASELINE = 10
LONGEST_BASELINE = 42
PRIOR_DAYS = 6.0  # the prior spread counts as this many days
WEEKDAY_PRIOR_DAYS = 6.0
DRIFT = 0.2  # of the spread
CLIP = 2.5  # spreads


@compiled
def _locate(values: Floats, prior: float) -> tuple[float, float]:
    """A robust centre and spread, by clipping and re-estimating."""
    centre, reach = values.mean(), np.inf
    spread = prior
    for _ in range(3):
        total = squares = 0.0
        for value in values:
            deviation = min(max(value - centre, -reach), reach)
            total += deviation
            squares += deviation * deviation
        centre += total / len(values)
        spread = np.sqrt(
            (squares - total * total / len(values) + PRIOR_DAYS * prior**2) / (len(values) + PRIOR_DAYS - 1)
        )
        reach = 2.0 * spread
    return centre, spread


@compiled
def _remove_weekdays(values: Floats, columns: Ints, centre: float, reach: float, spread: float) -> float:
    """Takes from each value what the other days of its weekday show. Returns what was taken from the last."""
    totals, counts = np.zeros(7), np.zeros(7)
    for n in range(len(values) - 1):
        totals[columns[n] % 7] += min(max(values[n] - centre, -reach), reach)
        counts[columns[n] % 7] += 1
    between = (totals * totals / np.maximum(counts, 1)).sum() / 6 / spread**2  # about 1 when weekdays are alike
    doubt = max(0.3, WEEKDAY_PRIOR_DAYS / max(between, 0.5) ** 2)
    effect = 0.0
    for n in range(len(values)):
        weekday, is_counted = columns[n] % 7, n < len(values) - 1
        own = min(max(values[n] - centre, -reach), reach) if is_counted else 0.0
        effect = (totals[weekday] - own) / (counts[weekday] - is_counted + doubt)
        values[n] -= effect
    return effect


@compiled
def scan(series: Floats, priors: Floats, windows: Ints, onsets: Ints, told: Ints) -> Floats:
    """For each row of `series` and each window of known days, the fields Z to FIRST; NaN with too little to say.

    A row whose change is already known gives the columns where it began (`onsets`) and was `told`; others give -1.
    Then only later windows are tried, and they must pass both the old level and the one since the onset.
    SPREAD is that of one day, and USUAL allows for the weekday when the window is one day.
    """
    result = np.full((len(series), len(windows), 5), np.nan)
    length = series.shape[1]
    known, columns = np.empty(length), np.empty(length, np.int64)
    sums, squares, raw_sums = np.zeros(length + 1), np.zeros(length + 1), np.zeros(length + 1)
    for row in range(len(series)):
        count = before_onset = 0
        for column in range(length):
            if not np.isnan(series[row, column]):
                known[count], columns[count] = series[row, column], column
                count += 1
                before_onset += onsets[row] < 0 or column < onsets[row]
        if before_onset < LEAST_BASELINE or columns[count - 1] != length - 1:
            continue
        values = known[:count]
        for n in range(count):
            raw_sums[n + 1] = raw_sums[n] + values[n]
        centre, spread = _locate(values[: min(before_onset, count - 1)], priors[row])
        weekday = _remove_weekdays(values, columns, centre, CLIP * spread, spread)
        for n in range(count):
            reach = CLIP * spread if n < before_onset else np.inf
            deviation = min(max(values[n] - centre, -reach), reach)
            sums[n + 1], squares[n + 1] = sums[n] + deviation, squares[n] + deviation * deviation
        for w, days in enumerate(windows):
            first = count - days
            last = min(first, before_onset)
            if last < LEAST_BASELINE or columns[first] <= told[row]:
                break
            start = max(0, last - LONGEST_BASELINE)
            learnt = last - start
            usual = (sums[last] - sums[start]) / learnt
            scatter = squares[last] - squares[start] - learnt * usual**2
            variance = (scatter + PRIOR_DAYS * priors[row] ** 2) / (learnt - 1 + PRIOR_DAYS)
            reach = np.sqrt(variance) * (np.inf if days == 1 else 4.5 if days <= 3 else 3.5)
            since_onset = (sums[first] - sums[last]) / (first - last) if first > last else usual
            high, low = max(usual, since_onset), min(usual, since_onset)
            recent = 0.0
            for n in range(first, count):
                recent += min(max(values[n] - centre, low - reach), high + reach) / days
            shift = recent - min(max(recent, low), high)
            result[row, w, Z] = shift / np.sqrt(variance * (1 / days + 1 / learnt + DRIFT**2))
            result[row, w, RECENT] = (raw_sums[count] - raw_sums[first]) / days
            result[row, w, USUAL] = centre + usual + (weekday if days == 1 else 0.0)
            result[row, w, SPREAD] = np.sqrt(variance)
            result[row, w, FIRST] = columns[first]
    return result
