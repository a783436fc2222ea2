"""The rest-activity rhythm, without assuming its shape (Van Someren et al. 1999)."""

from typing import NamedTuple

import numpy as np

from hearthwatch.model.arrays import Flags, Floats

LEAST_KNOWN = 0.7  # of the hours that make up L5 or M10


class RestActivity(NamedTuple):
    """Each is NaN where it is unknown."""

    stability: Floats  # IS: 1 for identical days
    variability: Floats  # IV: near 0 for a smooth day, near 2 for noise
    l5: Floats
    l5_start: Floats  # the column at which those hours begin
    m10: Floats
    m10_start: Floats
    amplitude: Floats  # RA
    average_day: Floats


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan))


def _mean(values: Floats, axis: int) -> Floats:
    return _ratio(np.nansum(values, axis), np.isfinite(values).sum(axis))


def _extreme(average_day: Floats, hours: int, sign: int) -> tuple[Floats, Floats]:
    runs = average_day[..., (np.arange(24)[:, None] + np.arange(hours)) % 24]
    is_known: Flags = np.isfinite(runs).mean(axis=-1) >= LEAST_KNOWN
    means = np.where(is_known, sign * _mean(runs, -1), -np.inf)
    found = is_known.any(axis=-1)
    return np.where(found, sign * means.max(axis=-1), np.nan), np.where(found, means.argmax(axis=-1), np.nan)


def rest_activity(hourly: Floats) -> RestActivity:
    """IS, IV, L5, M10 and RA (Van Someren et al. 1999). NaN is a missing hour.

    The last two axes are consecutive days and their 24 hours. Any axes before them are separate records.
    Departures, for missing hours only: IS weighs each hour of the day by the days on which it is known, which keeps it
    between 0 and 1; IV skips pairs with a missing member; L5 and M10 need 70% of their hours.

    >>> week = rest_activity(np.tile([0.0] * 8 + [1.0] * 16, (7, 1)))
    >>> [round(float(value), 6) for value in (week.stability, week.variability, week.l5, week.m10, week.amplitude)]
    [1.0, 0.350299, 0.0, 1.0, 1.0]
    """
    in_order, average_day = hourly.reshape(*hourly.shape[:-2], -1), _mean(hourly, -2)
    mean = _mean(in_order, -1)[..., None]
    variance = _mean((in_order - mean) ** 2, -1)
    variance = np.where(variance > 1e-12 * mean[..., 0] ** 2, variance, np.nan)
    days = np.isfinite(hourly).sum(axis=-2)
    explained = _ratio(np.nansum(days * (average_day - mean) ** 2, axis=-1), days.sum(axis=-1))
    (l5, l5_start), (m10, m10_start) = _extreme(average_day, 5, -1), _extreme(average_day, 10, 1)
    steps = _mean(np.diff(in_order) ** 2, -1)
    amplitude = _ratio(m10 - l5, m10 + l5)
    return RestActivity(explained / variance, steps / variance, l5, l5_start, m10, m10_start, amplitude, average_day)


def same_state_as_before(asleep: Floats) -> Floats:
    """For each day, the epochs in the same state as 24 hours before, and the epochs known on both days.

    Rows are consecutive days and columns are epochs: 1 asleep, 0 awake, NaN unknown.
    """
    change = np.diff(asleep, axis=0, prepend=np.nan)
    return np.column_stack(((change == 0).sum(axis=1), np.isfinite(change).sum(axis=1))).astype(np.float64)


def sleep_regularity(pairs: Floats) -> Floats:
    """The sleep regularity index, over the days along the last axis but one of `same_state_as_before`.

    It is 100 when each day is like the one before, and 0 for days that agree only half the time.

    >>> float(sleep_regularity(same_state_as_before(np.tile([1.0] * 8 + [0.0] * 16, (7, 1)))))
    100.0
    """
    totals = np.nansum(pairs, axis=-2)
    return 200 * _ratio(totals[..., 0], totals[..., 1]) - 100
