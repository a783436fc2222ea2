"""The quiet stretches between signs of life, and whether the person was out."""

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.timeline import columns as c

# A lull is one row. See `model.timeline.Lull`.
START, END, KNOWN_AT, SENSOR, OUT, CONFINED, AFTER_DOOR, FROM_BED, PAUSED_AT = range(9)

# Where the person was last sensed, as one row. Zero means never.
LAST_AT, LAST_KNOWN_AT, LAST_SENSOR, IS_OUT, DOOR_AT, BED_AT = range(6)
ALONE_SINCE, ALONE_PAUSED_AT = 6, 7  # since when one sensor alone has fired, and when it first paused for long
STIR_SINCE, STIRS, STIR_SENSOR = 8, 9, 10
WHEREABOUTS_COLUMNS = 11

SHORTEST_LULL = 45 * MINUTE
SHORTEST_OUTING = 10 * MINUTE
SHORTEST_CONFINEMENT = 90 * MINUTE
EMPTY_AFTER = 14 * HOUR
DOOR_LAG = 15.0  # a hall sensor may report just after the door has shut


@compiled
def _is_stray(where: Floats, time: float, sensor: float, is_telling: bool) -> bool:
    """In an empty home, a draught or a parcel is not a return: life must go on for a few readings."""
    quiet = time - where[LAST_AT]
    if quiet < EMPTY_AFTER and (is_telling or not where[IS_OUT] or quiet < SHORTEST_LULL):
        return False
    if time - where[STIR_SINCE] > 20 * MINUTE:
        where[STIR_SINCE], where[STIRS], where[STIR_SENSOR] = time, 0, sensor
    where[STIRS] += 1 if sensor == where[STIR_SENSOR] else 2
    where[STIR_SENSOR] = sensor
    return bool(where[STIRS] < (7 if quiet >= EMPTY_AFTER and where[IS_OUT] else 4))


@compiled
def _paused_at(where: Floats, next_sign: float) -> float:
    long_pause = where[LAST_AT] + SHORTEST_CONFINEMENT
    return float(where[ALONE_PAUSED_AT] or (long_pause if next_sign > long_pause else 0.0))


@compiled
def _note(lull: Floats, where: Floats, end: float, confined: bool) -> int:
    start = where[ALONE_SINCE if confined else LAST_AT]
    lull[START], lull[END], lull[KNOWN_AT] = start, end, start if confined else where[LAST_KNOWN_AT]
    lull[SENSOR], lull[OUT], lull[CONFINED] = where[LAST_SENSOR], where[IS_OUT], confined
    lull[AFTER_DOOR] = start - where[DOOR_AT] < 20 * MINUTE
    lull[FROM_BED] = where[ALONE_SINCE] - where[BED_AT] < 5 * MINUTE
    lull[PAUSED_AT] = _paused_at(where, end) if confined else 0
    return 1


@compiled
def find_lulls(signs: Floats, traits: Ints, where: Floats) -> Floats:
    """The lulls that these signs ended, then the two that go on. Updates `where`, and marks strays."""
    lulls = np.empty((2 * len(signs) + 2, 9))
    count = 0
    for row in range(len(signs)):
        time, sensor = signs[row, c.TIME], signs[row, c.SENSOR]
        by_door, place = traits[int(sensor), c.SENSES] == c.DOOR, traits[int(sensor), c.PLACE]
        if signs[row, c.ROLE] == c.CHATTER:
            # What this sensor alone has reported since the last other sign was chatter too.
            if sensor == where[LAST_SENSOR] and (where[LAST_AT] > where[ALONE_SINCE] or where[IS_OUT]):
                where[LAST_AT], where[LAST_KNOWN_AT], where[IS_OUT] = where[ALONE_SINCE], time, 0
            continue
        if where[LAST_AT]:
            if time - where[LAST_AT] >= (SHORTEST_OUTING if where[IS_OUT] else SHORTEST_LULL):
                if _is_stray(where, time, sensor, by_door or place <= c.BATHROOM):
                    signs[row, c.ROLE] = c.STRAY
                    continue
                count += _note(lulls[count], where, time, False)
            if sensor != where[LAST_SENSOR] and time - where[ALONE_SINCE] >= SHORTEST_CONFINEMENT:
                count += _note(lulls[count], where, time, True)
        if sensor != where[LAST_SENSOR] or not where[LAST_AT]:
            where[ALONE_SINCE], where[ALONE_PAUSED_AT] = time, 0
        else:
            where[ALONE_PAUSED_AT] = _paused_at(where, time)
        if by_door:
            where[DOOR_AT], where[IS_OUT] = time, 1
        elif time - where[DOOR_AT] > DOOR_LAG or place != c.HALL:
            where[IS_OUT] = 0
        if place == c.BEDROOM:
            where[BED_AT] = time
        where[LAST_AT], where[LAST_KNOWN_AT], where[LAST_SENSOR] = time, time, sensor
    if where[LAST_AT]:
        count += _note(lulls[count], where, np.inf, False)
        count += _note(lulls[count], where, np.inf, True)
    return lulls[:count]
