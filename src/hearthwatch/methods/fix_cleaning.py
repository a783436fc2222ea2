"""Which fixes to believe, decided one at a time and from earlier fixes only.

A fix that the recent speed explains is believed at once. One that jumps is held until the next one sides with it or
with the track. One that no vehicle could have reached is a ghost, and so are its repeats. Our own design.
"""

import math

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Floats, Ints

# A spot is a time, a position as `geo.to_space` gives it, and an accuracy that is 0 where unknown.
AT, X, Y, Z, ERROR = range(5)
SPOT_COLUMNS = 5
# The memory has a spot in each of these rows, at minus infinity while there is none, and then a row of numbers.
LAST, LAST_SHARP, HELD, SPARE, GHOST, OTHER_GHOST, GHOST_BEGAN, NUMBERS = range(8)
PACE, RUN_BEGAN, BEFORE_RUN, GHOSTS = range(4)  # a run is the believed fixes since a long silence

JITTER_M = 100.0
SHARP_M = 100.0  # a fix with a worse accuracy is vague
USELESS_M = 1000.0  # and with a worse one still, it can show only that the person has gone far
VAGUE_AFTER = 600.0  # seconds without a sharp fix, after which a vague one is better than none
GROUND_SPEED, AIR_SPEED = 55.0, 300.0  # metres a second, averaged from a standing start
AMBLING, WALKING = 0.1, 1.5
TAKE_OFF = 1200.0
PACE_LASTS = 900.0
GHOST_M, GHOST_LASTS = 300.0, 6 * 3600.0
NEAR_GHOST_M = 2000.0  # a phone that places itself by masts and Wi-Fi can be out by this much
BRIEF, LONG, WHOLE_DAY = 300.0, 3600.0, 86400.0


def new_memory() -> Floats:
    memory = np.zeros((NUMBERS + 1, SPOT_COLUMNS))
    memory[:NUMBERS, AT] = -math.inf
    return memory


@compiled
def clean(spots: Floats, memory: Floats) -> tuple[Ints, Floats, Floats, tuple[int, int]]:
    """The rows to believe, when each became known, and whether the track breaks before it; then the rows that wait.

    Two may wait: the held fix and, until any is believed, a spare that the held one contradicted. They are given back
    as rows 0 and 1 of the next call, and -1 stands for none. `memory` is brought up to date.
    """
    rows, known_at, breaks = np.empty(len(spots), np.int64), np.empty(len(spots)), np.zeros(len(spots))
    last, held, numbers = memory[LAST], memory[HELD], memory[NUMBERS]
    spare, count, held_row, spare_row = memory[SPARE], 0, 0, 1
    for row in range(2, len(spots)):
        spot = spots[row]
        if _repeats(spot, last) or _repeats(spot, held) or (spot[ERROR] > SHARP_M and _adds_nothing(spot, memory)):
            continue
        if held[AT] > -math.inf:
            if spare[AT] > -math.inf and apart(spot, spare) < apart(spot, held) and _can_reach(spare, spot, 0.0):
                held[:], held_row = spare, spare_row
            if _confirms(spot, held, last):
                if spot[AT] == held[AT]:
                    continue
                rows[count], known_at[count] = held_row, spot[AT]
                count += 1
                _believe(held, memory)
                spare[AT] = -math.inf
            elif last[AT] == -math.inf:
                spare[:], spare_row = held, held_row
            held[AT] = -math.inf
        if last[AT] > -math.inf:
            jump, took = apart(spot, last), spot[AT] - last[AT]
            pace = max(1.5 * numbers[PACE], WALKING * (numbers[PACE] > AMBLING))
            is_jump = jump > _slack(spot, last) + pace * min(took, PACE_LASTS)
            is_repeat = is_jump and (_repeats_ghost(spot, memory[GHOST]) or _repeats_ghost(spot, memory[OTHER_GHOST]))
            if is_jump and not is_repeat and _can_reach(last, spot, numbers[PACE]):
                held[:], held_row = spot, row
            elif not is_jump or _is_real_after_all(spot, memory):
                rows[count], known_at[count], breaks[count] = row, spot[AT], is_jump
                count += 1
                _believe(spot, memory)
                if is_jump:
                    memory[GHOST, AT], memory[OTHER_GHOST, AT], numbers[PACE] = -math.inf, -math.inf, 0.0
        else:
            held[:], held_row = spot, row
    waiting = held_row if held[AT] > -math.inf else -1, spare_row if spare[AT] > -math.inf else -1
    return rows[:count], known_at[:count], breaks[:count], waiting


@compiled
def apart(one: Floats, other: Floats) -> float:
    x, y, z = one[X] - other[X], one[Y] - other[Y], one[Z] - other[Z]
    return math.sqrt(x * x + y * y + z * z)


@compiled
def _repeats(spot: Floats, other: Floats) -> bool:
    return bool(spot[AT] == other[AT] and apart(spot, other) == 0)


@compiled
def _slack(one: Floats, other: Floats) -> float:
    return float(max(JITTER_M, 2 * (one[ERROR] + other[ERROR])))


@compiled
def _adds_nothing(vague: Floats, memory: Floats) -> bool:
    """Whether its error could explain all that it says."""
    if vague[ERROR] > USELESS_M:
        return bool(memory[LAST, AT] == -math.inf or apart(vague, memory[LAST]) < 3 * vague[ERROR])
    sharp = memory[LAST_SHARP]
    return bool(vague[AT] - sharp[AT] <= VAGUE_AFTER and apart(vague, sharp) < 3 * vague[ERROR])


@compiled
def _can_reach(start: Floats, end: Floats, pace: float) -> bool:
    took = end[AT] - start[AT]
    reach = max(GROUND_SPEED * took + (AIR_SPEED - GROUND_SPEED) * max(0.0, took - TAKE_OFF), 1.5 * pace * took)
    return bool(apart(start, end) <= _slack(start, end) + reach)


@compiled
def _pace(start: Floats, end: Floats) -> float:
    """The speed between two fixes, less what their errors could explain."""
    beyond_noise = max(0.0, apart(start, end) - _slack(start, end) / 2)
    return float(min(AIR_SPEED, beyond_noise / max(1.0, end[AT] - start[AT])))


@compiled
def _confirms(spot: Floats, held: Floats, last: Floats) -> bool:
    if last[AT] == -math.inf:
        return _can_reach(held, spot, 0.0)
    is_walk = max(_pace(last, held), _pace(held, spot)) <= WALKING and apart(spot, last) > _slack(spot, last)
    return (is_walk or apart(spot, held) < apart(spot, last)) and _can_reach(held, spot, _pace(last, held))


@compiled
def _believe(spot: Floats, memory: Floats) -> None:
    last, numbers = memory[LAST], memory[NUMBERS]
    if spot[AT] - last[AT] > LONG:
        numbers[RUN_BEGAN], numbers[BEFORE_RUN] = spot[AT], last[AT]
    if spot[AT] > last[AT]:
        numbers[PACE] = _pace(last, spot)
    numbers[GHOSTS] = 0
    for column in range(SPOT_COLUMNS):
        last[column] = spot[column]
        if spot[ERROR] <= SHARP_M:
            memory[LAST_SHARP, column] = spot[column]


@compiled
def _repeats_ghost(spot: Floats, ghost: Floats) -> bool:
    """The mere passing of time would bring a ghost within reach, so its place is remembered."""
    return bool(spot[AT] - ghost[AT] <= GHOST_LASTS and apart(spot, ghost) <= GHOST_M + 2 * spot[ERROR])


@compiled
def _is_real_after_all(spot: Floats, memory: Floats) -> bool:
    """Notes a ghost, and says whether it was the track that was wrong, as when a phone repeats a stale position."""
    last, began, numbers = memory[LAST], memory[GHOST_BEGAN], memory[NUMBERS]
    if not _repeats_ghost(spot, memory[GHOST]):
        memory[OTHER_GHOST], numbers[GHOSTS] = memory[GHOST], 0
    if numbers[GHOSTS] == 0:
        began[:] = spot
    memory[GHOST] = spot
    numbers[GHOSTS] += 1
    lasted, moved, jump = spot[AT] - began[AT], apart(spot, began), apart(spot, last)
    if numbers[GHOSTS] < 3:
        return False
    # A few fixes after a long silence are weak evidence, if the silence was long enough to get to the ghost.
    is_weak = last[AT] - numbers[RUN_BEGAN] < BRIEF and jump <= AIR_SPEED * (began[AT] - numbers[BEFORE_RUN])
    if moved > GHOST_M + 2 * spot[ERROR]:
        return bool(is_weak or lasted >= WHOLE_DAY or _can_reach(last, spot, 0.0))
    if jump <= NEAR_GHOST_M:
        return bool(lasted >= BRIEF and moved > 0)
    if is_weak:
        return bool(lasted >= LONG)
    return bool(lasted >= WHOLE_DAY and moved > 0)
