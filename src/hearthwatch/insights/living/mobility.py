"""How much the person moves about the home on each day, how far, and how quickly."""

from typing import NamedTuple

import numpy as np

from hearthwatch.insights.living.record import Record
from hearthwatch.insights.living.series import Group, Series
from hearthwatch.insights.telling import listed
from hearthwatch.methods.periods import NEVER
from hearthwatch.model.activities import Activity
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.timeline import columns as c

MOSTLY_PLACED = 0.9  # of movements must come from sensors with a position, for a distance in metres
QUICKEST, SLOWEST = 0.3, 60.0  # seconds: quicker is two sensors seeing one spot, and slower is a stop on the way
LEAST_MOVES = 10


class _Moves(NamedTuple):
    """From each reading to the next."""

    time: Floats  # of the second
    seconds: Floats
    origin: Ints
    goal: Ints


def _moves(record: Record, sensors: Flags) -> _Moves:
    """Leaves out those with an outing, an outage or a care visit between their ends."""
    chosen = sensors[record.sensor]
    time, sensor = record.time[chosen], record.sensor[chosen]
    moved = np.flatnonzero(np.diff(sensor))
    breaks = record.days.left_out | record.activities.periods.get(Activity.AWAY, NEVER)
    moved = moved[breaks.time_within(time[moved], time[moved + 1]) == 0]
    return _Moves(time[moved + 1], time[moved + 1] - time[moved], sensor[moved], sensor[moved + 1])


def _distance(record: Record, movers: Flags, sound: Flags, but: str) -> dict[str, Series]:
    sensors, days = record.life.home.sensors, record.days
    placed = movers & [sensor.position is not None for sensor in sensors]
    spots = np.array([sensor.position or (0.0, 0.0) for sensor in sensors])
    rates = record.working.rates
    if len(np.unique(spots[placed], axis=0)) > 1 and rates[placed].sum() >= MOSTLY_PLACED * rates[movers].sum():
        moves = _moves(record, placed)
        metres = days.totals(days.count(moves.time, np.hypot(*(spots[moves.goal] - spots[moves.origin]).T)), sound)
        meaning = f"Metres a day, in straight lines from each sensor that fired to the next.{but}"
        return {"distance_walked_m": Series("Distance walked indoors", "metres", Group.MOBILITY, meaning, metres)}
    traits = record.life.home.traits
    in_a_room = movers & ((traits[:, c.SENSES] == c.MOTION) | [bool(sensor.room) for sensor in sensors])
    if len(set(traits[in_a_room, c.ROOM])) < 2:
        return {}
    moves = _moves(record, in_a_room)
    changes = days.totals(days.count(moves.time[traits[moves.origin, c.ROOM] != traits[moves.goal, c.ROOM]]), sound)
    meaning = f"Times a day that a reading came from another room than the one before; it stands for distance.{but}"
    return {"room_changes": Series("Changes of room", "changes", Group.MOBILITY, meaning, changes)}


def _pace(record: Record, movers: Flags, sound: Flags) -> dict[str, Series]:
    """Each move is held against its own route's usual time, so that taking other routes is not taken for slowing."""
    traits, days = record.life.home.traits, record.days
    moves = _moves(record, movers & (traits[:, c.SENSES] == c.MOTION))
    direct = traits[moves.origin, c.ROOM] != traits[moves.goal, c.ROOM]
    direct &= (moves.seconds >= QUICKEST) & (moves.seconds < SLOWEST)
    if not direct.any():
        return {}
    time, logs, route = (
        moves.time[direct],
        np.log(moves.seconds[direct]),
        (moves.origin * len(traits) + moves.goal)[direct],
    )
    usual = np.bincount(route, logs) / np.maximum(np.bincount(route), 1)
    count, slower = days.count(time).sum(axis=1), days.count(time, logs - usual[route]).sum(axis=1)
    seconds = np.exp(logs.mean() + slower / np.where(sound & days.usable & (count >= LEAST_MOVES), count, np.nan))
    meaning = (
        "The typical seconds from the last movement sensed in one room to the first in the next, when under a minute, "
        "allowing for the routes taken. It is not a gait speed, and cannot be compared between homes."
    )
    label = "Time taken between rooms"
    return {"seconds_between_rooms": Series(label, "seconds", Group.MOBILITY, meaning, seconds, in_paper=False)}


def mobility_series(record: Record) -> dict[str, Series]:
    if not record.movers.any():
        return {}
    movers, sensors = record.working.steady(record.movers), record.life.home.sensors
    sound = record.working.comparable(movers)
    dropped = [sensors[number].name for number in np.flatnonzero(record.movers & ~movers).tolist()]
    but = f" Left out, for not working throughout: {listed(dropped)}." if dropped else ""
    label, what = "Movements sensed", "Activations of motion sensors"
    if record.is_hourly:
        what = "Hourly counts of movement, added up for"
    elif c.MOTION not in record.life.home.traits[movers, c.SENSES]:
        label, what = "Uses of things in the home", "Activations of contacts, mats and appliances"
    readings = record.days.totals(record.hourly(movers), sound)
    found = {"mobility_readings": Series(label, "readings", Group.MOBILITY, f"{what} a day.{but}", readings)}
    return found if record.is_hourly else found | _distance(record, movers, sound, but) | _pace(record, movers, sound)
