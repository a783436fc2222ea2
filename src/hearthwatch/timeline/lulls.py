"""The quiet stretches between signs of life, and whether the person was out."""

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.timeline.columns import CHATTER, DOOR, HALL, PLACE, ROLE, SENSES, SENSOR, STRAY, TIME

# Where the person was last sensed, as one row. Zero means never.
LAST_AT, KNOWN_AT, LAST_SENSOR, OUT, DOOR_AT, ALONE_SINCE, STIR_SINCE, STIRS, STIR_SENSOR = range(9)
WHEREABOUTS_COLUMNS = 9

SHORTEST_LULL = 45 * MINUTE
SHORTEST_OUTING = 10 * MINUTE
SHORTEST_CONFINEMENT = 90 * MINUTE
EMPTY_AFTER = 14 * HOUR
DOOR_LAG = 15.0  # a hall sensor may report just after the door has shut


@compiled
def _is_stray(where: Floats, time: float, sensor: float) -> bool:
    """In a long-silent home, a draught or a parcel is not a return: life must go on for a few readings."""
    if time - where[STIR_SINCE] > 20 * MINUTE:
        where[STIR_SINCE], where[STIRS], where[STIR_SENSOR] = time, 0, sensor
    where[STIRS] += 1 if sensor == where[STIR_SENSOR] else 2
    where[STIR_SENSOR] = sensor
    return bool(where[STIRS] < 7)


@compiled
def _note(lulls: Floats, count: int, where: Floats, end: float, confined: bool) -> int:
    lulls[count, 0] = where[ALONE_SINCE if confined else LAST_AT]
    lulls[count, 1], lulls[count, 2], lulls[count, 3] = (
        end,
        where[ALONE_SINCE if confined else KNOWN_AT],
        where[LAST_SENSOR],
    )
    lulls[count, 4], lulls[count, 5] = where[OUT], confined
    return count + 1


@compiled
def find_lulls(signs: Floats, traits: Ints, where: Floats) -> Floats:
    """Rows with the fields of `Lull`, ending with those that still go on. Updates `where`, and marks strays."""
    lulls = np.empty((2 * len(signs) + 2, 6))
    count = 0
    for sign in signs:
        time, sensor = sign[TIME], sign[SENSOR]
        if sign[ROLE] == CHATTER:
            if sensor == where[LAST_SENSOR] and (where[LAST_AT] > where[ALONE_SINCE] or where[OUT]):
                where[LAST_AT], where[KNOWN_AT], where[OUT] = where[ALONE_SINCE], time, 0
            continue
        if where[LAST_AT]:
            quiet = time - where[LAST_AT]
            if quiet >= EMPTY_AFTER and _is_stray(where, time, sensor):
                sign[ROLE] = STRAY
                continue
            if quiet >= (SHORTEST_OUTING if where[OUT] else SHORTEST_LULL):
                count = _note(lulls, count, where, time, False)
            if sensor != where[LAST_SENSOR] and time - where[ALONE_SINCE] >= SHORTEST_CONFINEMENT:
                count = _note(lulls, count, where, time, True)
        if sensor != where[LAST_SENSOR] or not where[LAST_AT]:
            where[ALONE_SINCE] = time
        if traits[int(sensor), SENSES] == DOOR:
            where[DOOR_AT], where[OUT] = time, 1
        elif time - where[DOOR_AT] > DOOR_LAG or traits[int(sensor), PLACE] != HALL:
            where[OUT] = 0
        where[LAST_AT], where[KNOWN_AT], where[LAST_SENSOR] = time, time, sensor
    if where[LAST_AT]:
        count = _note(lulls, count, where, np.inf, False)
        count = _note(lulls, count, where, np.inf, True)
    return lulls[:count]
