"""A life as a stream of actions: going to a room, or using a thing. Active LeZi and Episode Discovery work on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.usable_days import activations, closed_days
from hearthwatch.methods.episodes import Stream
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clock import DAY, DAY_STARTS, HOUR, MINUTE, day_of, time_at
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.sensor import Kind, RoomType, Sensor
from hearthwatch.model.timeline import Status
from hearthwatch.timeline.columns import SENSOR, TIME

PAUSE = 30 * MINUTE  # after which moving in the same room is a new action
SAME_USE = 5 * MINUTE
LEARNING_DAYS = 7
_STEADY = 20 * HOUR  # of a day, before the small hours in which clocks change


class Firing(NamedTuple):
    """A moment at which a published rule would have spoken, knowing only what came before."""

    time: float
    sensor: Sensor


@dataclass(frozen=True)
class Action:
    name: str
    is_room: bool
    sensors: Sequence[Sensor]

    @property
    def criticality(self) -> float:
        return max(sensor.criticality for sensor in self.sensors)


@dataclass(frozen=True)
class Actions:
    kinds: Sequence[Action]
    time: Floats
    symbol: Ints  # positions in `kinds`

    def __getitem__(self, rows: slice | Flags) -> "Actions":
        return Actions(self.kinds, self.time[rows], self.symbol[rows])

    def names(self, symbols: Sequence[int]) -> str:
        return ", ".join(self.kinds[symbol].name for symbol in symbols)


class DayClock:
    """A clock on which each of a life's days begins at a multiple of 24 hours, whatever the wall clock does."""

    def __init__(self, life: Life) -> None:
        self._zone = life.context.zone
        days = np.arange(day_of(life.start, self._zone), day_of(life.end, self._zone) + 2)
        starts = [time_at(day, DAY_STARTS, self._zone) for day in days.tolist()]
        self._real, self._even = (np.add.outer(knots, [0, _STEADY]).ravel() for knots in (starts, days * DAY))

    def read(self, time: Floats | float) -> Floats:
        return np.asarray(np.interp(time, self._real, self._even))

    def stream(self, actions: Actions) -> Stream:
        return Stream(self.read(actions.time), actions.symbol)

    def moment(self, reading: float) -> datetime:
        return datetime.fromtimestamp(round(float(np.interp(reading, self._even, self._real))), self._zone)


def actions_of(life: Life) -> Actions:
    """On any kind of day, outside care visits. Passing through a hall is none: it lies between all the others."""
    groups: dict[tuple[str, bool], list[int]] = {}
    for number, sensor in enumerate(life.home.sensors):
        is_room = sensor.kind in (Kind.MOTION, Kind.PRESENCE)
        if sensor.shows_life and not (is_room and sensor.room_type is RoomType.HALL):
            groups.setdefault(((sensor.room if is_room else "") or sensor.name, is_room), []).append(number)
    kinds, symbols = [], np.full(len(life.home.sensors), -1)
    for symbol, (key, numbers) in enumerate(sorted(groups.items())):
        kinds.append(Action(*key, [life.home.sensors[number] for number in numbers]))
        symbols[numbers] = symbol
    signs = activations(life, symbols >= 0)
    actions = Actions(kinds, signs[:, TIME], symbols[signs[:, SENSOR].astype(np.int64)])
    return actions[~_repeats(actions)]


def _repeats(actions: Actions) -> Flags:
    """Movement in the room that they were already in, and further readings from one use of a thing."""
    repeats = np.zeros(len(actions.time), bool)
    is_room = np.array([kind.is_room for kind in actions.kinds], bool)[actions.symbol]
    is_door = np.array([kind.sensors[0].kind is Kind.DOOR for kind in actions.kinds], bool)[actions.symbol]
    places, things = np.flatnonzero(is_room | is_door), np.flatnonzero(~is_room)
    things = things[actions.symbol[things].argsort(kind="stable")]
    for rows, gap in ((places, PAUSE), (things, SAME_USE)):  # the second has the last word on doors
        repeats[rows[1:]] = (np.diff(actions.symbol[rows]) == 0) & (np.diff(actions.time[rows]) < gap)
    return repeats


def own_actions(life: Life, days: int | None = None) -> Actions:
    """Those of the last `days`, less any on days with visitors, away or ignored. There must be enough to learn from."""
    actions = actions_of(life)
    day = DayClock(life).read(actions.time) // DAY
    others = [one.number for one in life.days if one.status in (Status.VISITORS, Status.AWAY, Status.IGNORED)]
    actions = actions[~np.isin(day, others) & (days is None or day >= day_of(life.end, life.context.zone) - days)]
    if (covered := len(ordinary_days(life, days))) < LEARNING_DAYS:
        raise NotEnoughError(
            f"It takes {LEARNING_DAYS} ordinary, well-covered days to learn from; there are {covered}."
        )
    if len(np.unique(actions.symbol)) < 2:
        raise NotEnoughError("It takes sensors in at least two rooms or on two things, apart from the hall.")
    return actions


def ordinary_days(life: Life, days: int | None = None) -> Ints:
    """The numbers of those that have closed, among the last `days`."""
    first = -np.inf if days is None else day_of(life.end, life.context.zone) - days
    numbers = [day.number for day in closed_days(life) if day.status is Status.ORDINARY and day.number >= first]
    return np.array(numbers, np.int64)
