"""Fixes that only repeat the one before, as when a walk comes from both a file and a live feed, or from two devices.

A fix does not say where it came from, so a second source is known by its rounding or its timing, from earlier fixes.
"""

import math

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.fixes import ACCURACY, FIX_COLUMNS, FIX_TIME, LAT, LON

LATEST, NUMBERS = range(2)  # the memory's rows
# In the row of numbers: the time before the latest fix, whether that fix was the second of a pair, how sure it is that
# there are two sources, and how many echoes were let through before it was sure.
PAUSE, WAS_SECOND, EVIDENCE, PASSED = range(4)
LONGEST_LAG, LAG_SHARE = 30.0, 0.45  # of the second fix in a pair: seconds, and a share of the pause before the pair
BESIDE_M, DRIVING = 100.0, 30.0  # metres, and metres a second
# One phone that reports every few seconds also gives pairs, for some minutes. Pairs that are far apart say more.
ENOUGH_EVIDENCE, FAR_APART, FAR_APART_WEIGHT = 60, 15.0, 6
GOOD_M = 30.0
_DEGREE_M = 111_195.0


def new_memory() -> Floats:
    memory = np.zeros((NUMBERS + 1, FIX_COLUMNS))
    memory[LATEST, FIX_TIME] = -math.inf
    return memory


@compiled
def echoes(fixes: Floats, memory: Floats) -> Ints:
    """For each fix, how many echoes it shows: none, or itself, or itself and those that passed before it was sure.

    An echo is the same fix with its time or position rounded, or the second of each pair when fixes keep coming in
    close pairs. `memory` is brought up to date.
    """
    found = np.zeros(len(fixes), np.int64)
    latest, numbers = memory[LATEST], memory[NUMBERS]
    for row in range(len(fixes)):
        fix = fixes[row]
        if not abs(fix[LAT]) <= 90:  # a ping
            continue
        lag = fix[FIX_TIME] - latest[FIX_TIME]
        is_sharper = latest[ACCURACY] > GOOD_M and not 2 * fix[ACCURACY] >= latest[ACCURACY]
        if lag < 1 and not is_sharper and _is_rounding(fix, latest, numbers[PAUSE]):
            found[row] = 1
            continue
        is_soon = not numbers[WAS_SECOND] and lag <= min(LONGEST_LAG, LAG_SHARE * numbers[PAUSE])
        is_second = is_soon and _is_beside(fix, latest)
        if is_second:
            numbers[EVIDENCE] += FAR_APART_WEIGHT if numbers[PAUSE] >= FAR_APART else 1
            if not is_sharper:
                numbers[PASSED] += 1
            if numbers[EVIDENCE] >= ENOUGH_EVIDENCE and not is_sharper:
                found[row], numbers[PASSED] = int(numbers[PASSED]), 0
        elif not numbers[WAS_SECOND]:
            numbers[EVIDENCE], numbers[PASSED] = 0, 0
        numbers[PAUSE], numbers[WAS_SECOND] = lag, is_second
        for column in range(FIX_COLUMNS):
            latest[column] = fix[column]
    return found


@compiled
def _is_rounding(fix: Floats, other: Floats, pause: float) -> bool:
    """Files cut times to the second, and positions to between five and seven decimals."""
    lag, is_whole = fix[FIX_TIME] - other[FIX_TIME], fix[FIX_TIME] % 1 == 0 or other[FIX_TIME] % 1 == 0
    if lag > 0.001 and not (is_whole and pause + lag >= 1):
        return False
    for scale in (1e7, 1e6, 1e5):
        if _rounds_to(fix, other, scale) or _rounds_to(other, fix, scale):
            return True
    return bool(fix[LAT] == other[LAT] and fix[LON] == other[LON])


@compiled
def _rounds_to(exact: Floats, rough: Floats, scale: float) -> bool:
    for column in (LAT, LON):
        units = rough[column] * scale
        if abs(units - np.rint(units)) > 1e-5 or abs(exact[column] * scale - units) > 0.501:
            return False
    return True


@compiled
def _is_beside(fix: Floats, other: Floats) -> bool:
    north, east = fix[LAT] - other[LAT], ((fix[LON] - other[LON] + 180) % 360 - 180) * math.cos(math.radians(fix[LAT]))
    return bool(_DEGREE_M * math.hypot(north, east) <= BESIDE_M + DRIVING * (fix[FIX_TIME] - other[FIX_TIME]))
