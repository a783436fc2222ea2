"""Whether each sensor works. A silent one is blamed only when life goes on around it."""

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.clock import DAY, HOUR
from hearthwatch.timeline.columns import (
    BEDROOM,
    DOOR,
    HALL,
    LIVING,
    MOTION,
    PLACE,
    PRESENCE,
    ROOM,
    SENSES,
)
from hearthwatch.timeline.hearing import (
    DAYS,
    DAYS_HEARD,
    DEAD,
    FADE,
    HEARD_AT,
    HOME_QUARTERS,
    JOINED_AT,
    LONGEST_STREAK,
    MISSED,
    MOST_MISSED,
    MOST_ROOM_MISSED,
    QUARTER,
    QUARTERS,
    ROOM_MISSED,
    STREAK_BREAKS,
    STREAK_QUARTERS,
    STREAK_SINCE,
    TODAY,
    UNSEEN_OUTINGS,
)
from hearthwatch.timeline.signs import CHATTER_AT, CHATTER_SINCE, LONGEST_ON, MUTED, ON_SINCE

WORKING, DOUBTFUL, IS_DEAD, IS_STUCK, IS_CHATTERING, RESTLESS = range(6)


@compiled
def _silence(row: Floats, senses: int) -> float:
    """How long the sensor has been silent, where 1 is too long for one that works."""
    usual_gap = row[HOME_QUARTERS] / row[QUARTERS]
    if row[DAYS_HEARD] < 4 or row[DAYS_HEARD] < (0.3 if senses == DOOR else 0.6) * row[DAYS]:
        return 0.0  # new, or in a room that is not used daily
    if senses == MOTION:
        return float(row[MISSED] / max(1.5 * row[MOST_MISSED], 7 * usual_gap, 30))
    if senses == DOOR:  # staying in is far likelier than a fault
        return float(row[MISSED] / max(3.0 * row[MOST_MISSED], min(25 * usual_gap, 8 * usual_gap + 400), 120))
    return float(row[MISSED] / max(2.0 * row[MOST_MISSED], 12 * usual_gap, 45))


@compiled
def _room_is_unused(sensor: int, table: Floats, traits: Ints, silence: Floats) -> bool:
    """Whether another sensor in the same room fell silent with this one."""
    for mate in range(len(table)):
        is_mate = mate != sensor and traits[mate, ROOM] == traits[sensor, ROOM] and not table[mate, DEAD]
        if is_mate and silence[mate] > 0.3 and table[sensor, ROOM_MISSED] < 3:
            return True
    return False


@compiled
def _is_staying_in(door: int, table: Floats, traits: Ints) -> bool:
    """Whether a silent door is not being used: nor is any other, and the hall shows nobody slipping out."""
    has_hall = False
    for other in range(len(table)):
        is_in_use = table[other, TODAY] > 0
        has_hall |= is_in_use and traits[other, PLACE] == HALL
        if is_in_use and traits[other, SENSES] == DOOR:
            return False
    return has_hall and bool(table[door, UNSEEN_OUTINGS] < 1 + table[door, MISSED] / 250)


@compiled
def _restless_for(row: Floats, place: int, now: float) -> float:
    """How long the sensor has been firing in far more quarter hours than is usual for it, if it still is."""
    streak = now - row[STREAK_SINCE]
    usual = (row[QUARTERS] - row[TODAY]) / max(row[DAYS], 1) / 96
    needed = 0.8 if place in (BEDROOM, LIVING) else min(0.8, max(0.4, usual + 0.28))
    goes_on = now - row[HEARD_AT] < STREAK_BREAKS[place]
    return float(streak) if goes_on and row[STREAK_QUARTERS] >= needed * streak / QUARTER else 0.0


@compiled
def judge(table: Floats, tracks: Floats, traits: Ints, now: float) -> Ints:
    verdicts = np.zeros(len(table), np.int64)
    silence = np.zeros(len(table))
    rooms = unused_rooms = 0
    caution = max(1.0, (table[:, JOINED_AT] > 0).sum() / 8) ** 0.35  # among many sensors, one is always quiet by chance
    for n in range(len(table)):
        silence[n] = _silence(table[n], traits[n, SENSES]) / caution
        if traits[n, SENSES] == MOTION and table[n, JOINED_AT] and not table[n, DEAD]:
            rooms += 1
            unused_rooms += silence[n] > 0.6
    for n in range(len(table)):
        row, track, senses = table[n], tracks[n], traits[n, SENSES]
        missed_in_room = (
            senses == MOTION and silence[n] > 0.3 and row[ROOM_MISSED] > caution * (2 * row[MOST_ROOM_MISSED] + 2)
        )
        longest_on = max(1.5 * track[LONGEST_ON], (6 if senses == MOTION else 20) * HOUR)
        streak = _restless_for(row, traits[n, PLACE], now)
        usual_quarters = (row[QUARTERS] - row[TODAY]) / max(row[DAYS], 1)
        track[MUTED] = streak > 18 * HOUR or (track[MUTED] and row[TODAY] > max(36, usual_quarters + 20))
        if track[MUTED]:
            row[QUARTERS] += usual_quarters * (1 - FADE) * row[DAYS] - row[TODAY]  # what is usual stays as it was
        if track[MUTED] or (track[CHATTER_AT] > now - DAY and track[CHATTER_AT] - track[CHATTER_SINCE] > 3 * HOUR):
            verdicts[n] = IS_CHATTERING
        elif (
            track[ON_SINCE] and senses in (MOTION, PRESENCE) and now - track[ON_SINCE] > longest_on and row[MISSED] >= 3
        ):
            verdicts[n] = IS_STUCK
        elif streak > max(9 * HOUR, min(row[LONGEST_STREAK], 12 * HOUR)):
            verdicts[n] = RESTLESS  # it has fired since the small hours, and may be starting to chatter
        elif row[DEAD]:
            verdicts[n] = IS_DEAD
        elif senses != DOOR and unused_rooms >= max(2, rooms / 2):
            verdicts[n] = WORKING  # the person has stopped going there, which may be illness
        elif missed_in_room:
            verdicts[n] = IS_DEAD
        elif _room_is_unused(n, table, traits, silence) or (
            senses == DOOR and silence[n] > 0.5 and _is_staying_in(n, table, traits)
        ):
            verdicts[n] = WORKING
        elif silence[n] > 1:
            verdicts[n] = IS_DEAD
        elif silence[n] > 0 and row[MISSED] > max(row[MOST_MISSED], 20):
            verdicts[n] = DOUBTFUL
    for n in range(len(table)):
        row = table[n]
        row[DEAD] = verdicts[n] == IS_DEAD
        if row[JOINED_AT] and verdicts[n] == WORKING and table[:, TODAY].max() >= 8:
            row[DAYS], row[DAYS_HEARD] = row[DAYS] * FADE + 1, row[DAYS_HEARD] * FADE + (row[TODAY] > 0)
    return verdicts
