"""Stays and the movement between them, found as fixes come.

Fixes are first averaged into points of about 15 seconds. Points that keep near their own mean for five minutes are a
stay. It takes more to end a stay than to begin one, so that drift indoors does not cut it up. Our own design.
"""

import math

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.methods.fix_cleaning import AT, ERROR, SPOT_COLUMNS, X, Y, Z
from hearthwatch.model.arrays import Floats, Ints

UNSURE, MOVING, STAYING = range(3)  # unsure after a gap, until they have either stayed or gone somewhere
GAP = 1500.0  # seconds without a fix, beyond which the time between is unobserved
POINT_SECONDS = 15.0
STAY_M, SHORTEST_STAY = 50.0, 300.0
STILL_M, STILL_FOR = 30.0, 180.0
LEFT_M, LEFT_FOR, SURELY_LEFT_M = 100.0, 60.0, 250.0
USUAL_ERROR_M = 15.0  # no fix weighs more than one with this accuracy

# The memory's rows. The first two are weighted means, with their weight in the place of a spot's accuracy.
OPEN_POINT, CLUSTER, FIRST, LATEST, NUMBERS = range(5)
WEIGHT = ERROR
# In the row of numbers, after the state: when the last point ended, when one was last within STAY_M and within LEFT_M
# of the stay, and since when they have been beyond that.
STATE, POINT_ENDED, LAST_NEAR, LAST_WITHIN, OUT_SINCE = range(5)
STIRRED = LAST_NEAR  # outside a stay, that column holds when a point was last beyond STILL_M
# A turn is a change of state: a spot for when and where, then
# the states, when a stay that ends began, the fix that showed the turn, and how many points had been made by then.
OLD, NEW, SINCE, ROW, POINTS = range(ERROR, ERROR + 5)
TURN_COLUMNS = ERROR + 5
CUT = 3  # the new state at a gap: the spot is then the last before it


def new_memory() -> Floats:
    memory = np.zeros((NUMBERS + 1, SPOT_COLUMNS))
    memory[LATEST, AT] = -math.inf
    return memory


@compiled
def follow(spots: Floats, breaks: Floats, memory: Floats) -> tuple[Floats, Floats, Floats]:
    """The state after each of these cleaned fixes, the points that they completed, and the turns.

    The first fix after a gap makes a turn from `CUT` to `UNSURE`. `memory` is brought up to date.
    """
    states, points = np.empty(len(spots)), np.empty((len(spots) + 1, SPOT_COLUMNS))
    turns, made = np.empty((16, TURN_COLUMNS)), np.zeros(2, np.int64)  # how many points and turns
    point, latest, numbers = memory[OPEN_POINT], memory[LATEST], memory[NUMBERS]
    for row in range(len(spots)):
        spot = spots[row]
        if made[1] + 6 > len(turns):
            turns = np.concatenate((turns, turns))
        silence = spot[AT] - latest[AT]
        if point[WEIGHT] > 0 and (silence > POINT_SECONDS or breaks[row]):
            _end_point(memory, points, turns, made, row)
        if silence > GAP or breaks[row]:
            if latest[AT] > -math.inf:
                _turn(
                    memory, turns, made, row, CUT, latest[AT], memory[CLUSTER] if numbers[STATE] == STAYING else latest
                )
            numbers[STATE], numbers[POINT_ENDED], memory[CLUSTER, WEIGHT] = CUT, -math.inf, 0.0
            memory[FIRST] = spot
            _turn(memory, turns, made, row, UNSURE, spot[AT], spot)
        for column in range(SPOT_COLUMNS):
            latest[column] = spot[column]
        _blend(point, spot, AT)
        if spot[AT] - numbers[POINT_ENDED] >= POINT_SECONDS:
            _end_point(memory, points, turns, made, row)
        states[row] = numbers[STATE]
    return states, points[: made[0]], turns[: made[1]]


@compiled
def _blend(mean: Floats, spot: Floats, first_column: int) -> None:
    weight = (USUAL_ERROR_M / max(USUAL_ERROR_M, spot[ERROR])) ** 2
    mean[WEIGHT] += weight
    for column in range(first_column, ERROR):
        mean[column] += (spot[column] - mean[column]) * (weight / mean[WEIGHT])


@compiled
def _beyond(point: Floats, centre: Floats) -> float:
    """The distance, less what a poor accuracy could explain."""
    off = math.sqrt((point[X] - centre[X]) ** 2 + (point[Y] - centre[Y]) ** 2 + (point[Z] - centre[Z]) ** 2)
    return float(off - 2 * max(0.0, point[ERROR] - USUAL_ERROR_M))


@compiled
def _turn(memory: Floats, turns: Floats, made: Ints, row: int, state: int, at: float, where: Floats) -> None:
    turn = turns[made[1]]
    turn[:ERROR] = where[:ERROR]
    turn[AT], turn[OLD], turn[NEW], turn[ROW], turn[POINTS] = at, memory[NUMBERS, STATE], state, row, made[0]
    turn[SINCE], memory[NUMBERS, STATE] = memory[CLUSTER, AT], state
    made[1] += 1


@compiled
def _end_point(memory: Floats, points: Floats, turns: Floats, made: Ints, row: int) -> None:
    point, cluster, numbers = points[made[0]], memory[CLUSTER], memory[NUMBERS]
    for column in range(SPOT_COLUMNS):
        point[column], memory[OPEN_POINT, column] = memory[OPEN_POINT, column], 0.0
    point[ERROR] = USUAL_ERROR_M / math.sqrt(min(1.0, point[WEIGHT]))  # errors so close in time do not cancel
    numbers[POINT_ENDED] = memory[LATEST, AT]
    made[0] += 1
    off = _beyond(point, cluster)
    if numbers[STATE] == STAYING:
        if not _has_left(point, off, memory):
            return
        _turn(memory, turns, made, row, MOVING, stayed_until(memory), cluster)
    if cluster[WEIGHT] == 0 or off > STAY_M:
        cluster[:] = 0.0
        cluster[AT] = point[AT]
    _blend(cluster, point, X)
    if _beyond(point, cluster) > STILL_M:  # someone who walks very slowly is ahead of their own mean, or passing it
        numbers[STIRRED] = point[AT]
    if point[AT] - cluster[AT] >= SHORTEST_STAY and point[AT] - numbers[STIRRED] >= STILL_FOR:
        numbers[LAST_NEAR], numbers[LAST_WITHIN], numbers[OUT_SINCE] = point[AT], point[AT], math.inf
        _turn(memory, turns, made, row, STAYING, cluster[AT], cluster)
    elif numbers[STATE] == UNSURE and _beyond(point, memory[FIRST]) > LEFT_M + 2 * memory[FIRST, ERROR]:
        _turn(memory, turns, made, row, MOVING, memory[FIRST, AT], memory[FIRST])


@compiled
def _has_left(point: Floats, off: float, memory: Floats) -> bool:
    numbers = memory[NUMBERS]
    if off > LEFT_M:
        numbers[OUT_SINCE] = min(numbers[OUT_SINCE], point[AT])
        return bool(off > SURELY_LEFT_M or point[AT] - numbers[OUT_SINCE] >= LEFT_FOR)
    numbers[LAST_WITHIN], numbers[OUT_SINCE] = point[AT], math.inf
    if off <= STAY_M:
        numbers[LAST_NEAR] = point[AT]
    _blend(memory[CLUSTER], point, X)
    return False


@compiled
def stayed_until(memory: Floats) -> float:
    """When the stay that goes on would have ended, if they turn out to be leaving."""
    return float(max(memory[NUMBERS, LAST_NEAR], memory[NUMBERS, LAST_WITHIN] - SHORTEST_STAY))
