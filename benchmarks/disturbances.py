"""The exam's homes, disturbed in ways that leave the person as they were.

Thresholds that were chosen with a home in view sit just above its ordinary ups and downs. A disturbance moves those a
little, and so takes away some of that luck. It cannot stand in for new homes.
"""

import numpy as np
import pandas as pd

DAY, WEEK = pd.Timedelta(days=1), pd.Timedelta(days=7)


def begun_later(home):
    return home[home.time >= home.time.min() + min(6 * DAY, (home.time.max() - home.time.min()) / 2)]


def clock_moved(home):
    return home.assign(time=home.time + pd.Timedelta(minutes=41))


def thinned(home):
    return home[np.random.default_rng(0).random(len(home)) >= 0.1]


def weeks_reversed(home):
    """Whole weeks from 04:00, after the first day, which is partial. The joins add false stillness alarms."""
    start = home.time.min().normalize() + DAY + pd.Timedelta(hours=4)
    week, weeks = (home.time - start) // WEEK, (home.time.max() - start) // WEEK
    if weeks < 2:
        return home
    moved = home.assign(time=home.time + (weeks - 1 - 2 * week) * WEEK)
    return moved[week.between(0, weeks - 1)].sort_values("time", kind="stable")


DISTURBANCES = {
    "begun 6 days later": begun_later,
    "41 minutes later": clock_moved,
    "a tenth lost": thinned,
    "weeks reversed": weeks_reversed,
}
