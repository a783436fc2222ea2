"""Which sensors work. A silent one is blamed only when life goes on around it."""

from dataclasses import dataclass, field

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.model.timeline import Span, SpanKind
from hearthwatch.timeline.columns import ACTIVATION, DOOR, MOTION, PRESENCE, ROLE, ROOM, SENSES, SENSOR, STRAY, TIME
from hearthwatch.timeline.signs import CHATTER_AT, CHATTER_SINCE, LONGEST_ON, MUTED, ON_SINCE

# A row for each sensor. Silence is counted in quarter hours with life in the home (MISSED) or in its own room.
(
    JOINED_AT,
    HEARD_AT,
    QUARTERS,  # in which it fired, fading with age
    HOME_QUARTERS,
    TODAY,
    MISSED,
    MOST_MISSED,
    ROOM_MISSED,
    MOST_ROOM_MISSED,
    DEAD,
    DAYS,  # with life in the home
    DAYS_HEARD,
    STREAK_SINCE,  # since when it has hardly missed a quarter hour
    LONGEST_STREAK,
) = range(14)
HEALTH_COLUMNS = 14
WORKING, DOUBTFUL, IS_DEAD, IS_STUCK, IS_CHATTERING, RESTLESS = range(6)
_FAULTS = {IS_DEAD: SpanKind.DEAD, IS_STUCK: SpanKind.STUCK, IS_CHATTERING: SpanKind.CHATTERING}

QUARTER = 15 * MINUTE
FADE = 0.99


@compiled
def _hear(row: Floats, time: float, quarter: float) -> None:
    if row[HEARD_AT] < quarter * QUARTER:
        row[QUARTERS] += 1
        row[TODAY] += 1
    if time - row[HEARD_AT] > 3 * QUARTER:
        streak = row[HEARD_AT] - row[STREAK_SINCE]
        row[LONGEST_STREAK], row[STREAK_SINCE] = max(row[LONGEST_STREAK], streak * (streak < DAY)), time
    # A sensor that comes back may only have been passed by, so it is given longer next time.
    row[MOST_MISSED] = max(row[MOST_MISSED], min(row[MISSED], 2 * row[MOST_MISSED]) if row[DEAD] else row[MISSED])
    if not row[DEAD]:
        row[MOST_ROOM_MISSED] = max(row[MOST_ROOM_MISSED], row[ROOM_MISSED])
    row[JOINED_AT] = row[JOINED_AT] or time
    row[MISSED] = row[ROOM_MISSED] = row[DEAD] = 0


@compiled
def _listen(table: Floats, signs: Floats, traits: Ints, since: float) -> None:
    for row in table:
        row[TODAY] = 0
        for column in (QUARTERS, HOME_QUARTERS, MOST_MISSED, MOST_ROOM_MISSED):
            row[column] *= 1.0 if row[DEAD] else FADE
    home_quarter, room_quarter = -1.0, np.full(len(table), -1.0)
    for row_number in range(len(signs)):
        time, sensor, role = signs[row_number, TIME], int(signs[row_number, SENSOR]), signs[row_number, ROLE]
        if time < since or role == STRAY:
            continue
        quarter, room = np.floor(time / QUARTER), traits[sensor, ROOM]
        if role == ACTIVATION and room_quarter[room] != quarter:
            for other in range(len(table)):
                if table[other, JOINED_AT]:
                    table[other, MISSED] += quarter != home_quarter
                    table[other, HOME_QUARTERS] += quarter != home_quarter and not table[other, DEAD]
                    table[other, ROOM_MISSED] += traits[other, ROOM] == room
            home_quarter = room_quarter[room] = quarter
        if table[sensor, HEARD_AT] < quarter * QUARTER or table[sensor, MISSED] or table[sensor, ROOM_MISSED]:
            _hear(table[sensor], time, quarter)
        table[sensor, HEARD_AT] = time


@compiled
def _silence(row: Floats, senses: int) -> float:
    """How long the sensor has been silent, where 1 is too long for one that works."""
    usual_gap = row[HOME_QUARTERS] / row[QUARTERS]
    if row[DAYS_HEARD] < 4 or row[DAYS_HEARD] < 0.6 * row[DAYS]:
        return 0.0  # new, or in a room that is not used daily
    if senses == MOTION:
        return float(row[MISSED] / max(1.8 * row[MOST_MISSED], 10 * usual_gap, 30))
    if senses == DOOR:  # staying in is far likelier than a fault
        return float(row[MISSED] / max(3.0 * row[MOST_MISSED], 25 * usual_gap, 120))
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
def _judge(table: Floats, tracks: Floats, traits: Ints, now: float) -> Ints:
    verdicts = np.zeros(len(table), np.int64)
    silence = np.zeros(len(table))
    rooms = unused_rooms = 0
    for n in range(len(table)):
        silence[n] = _silence(table[n], traits[n, SENSES])
        if traits[n, SENSES] == MOTION and table[n, JOINED_AT] and not table[n, DEAD]:
            rooms += 1
            unused_rooms += silence[n] > 0.6
    for n in range(len(table)):
        row, track, senses = table[n], tracks[n], traits[n, SENSES]
        missed_in_room = senses == MOTION and silence[n] > 0.3 and row[ROOM_MISSED] > 2 * row[MOST_ROOM_MISSED] + 2
        longest_on = max(1.5 * track[LONGEST_ON], (6 if senses == MOTION else 20) * HOUR)
        streak = now - row[STREAK_SINCE] if now - row[HEARD_AT] < 3 * QUARTER else 0.0
        track[MUTED] = streak > 18 * HOUR and row[TODAY] >= 0.8 * min(streak, DAY) / QUARTER
        if track[MUTED] or (track[CHATTER_AT] > now - DAY and track[CHATTER_AT] - track[CHATTER_SINCE] > 3 * HOUR):
            verdicts[n] = IS_CHATTERING
        elif (
            track[ON_SINCE] and senses in (MOTION, PRESENCE) and now - track[ON_SINCE] > longest_on and row[MISSED] >= 3
        ):
            verdicts[n] = IS_STUCK
        elif streak > max(9 * HOUR, min(row[LONGEST_STREAK], 12 * HOUR)):
            verdicts[n] = RESTLESS  # it has fired since the small hours, and may be starting to chatter
        elif row[DEAD] or missed_in_room:
            verdicts[n] = IS_DEAD
        elif _room_is_unused(n, table, traits, silence) or (senses != DOOR and unused_rooms >= max(2, rooms / 2)):
            verdicts[n] = WORKING  # the person has stopped going there, which may be illness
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


@dataclass(slots=True)
class Health:
    table: Floats = field(default_factory=lambda: np.zeros((0, HEALTH_COLUMNS)))
    faults: dict[str, Span] = field(default_factory=dict)  # those that go on, by sensor
    doubtful: list[str] = field(default_factory=list)
    noisy: list[str] = field(default_factory=list)  # they may have fired by themselves in the last day
    newcomers: list[str] = field(default_factory=list)  # just installed, rather than seldom used
    checked_at: float = 0.0

    def check(
        self, signs: Floats, tracks: Floats, traits: Ints, names: list[str], now: float, began_at: float
    ) -> list[Span]:
        """Updates what is known of each sensor, and returns the faults that have ended."""
        _listen(self.table, signs, traits, self.checked_at)
        self.checked_at = now
        verdicts = _judge(self.table, tracks, traits, now).tolist()
        self.doubtful, self.newcomers = [], []
        self.noisy = [name for name, fault in self.faults.items() if fault.what is SpanKind.CHATTERING]
        if max(self.table[:, JOINED_AT].tolist(), default=0) > (lately := max(now - 2 * DAY, began_at + DAY)):
            joined = (self.table[:, JOINED_AT] > lately) & (self.table[:, TODAY] >= 6)
            self.newcomers = sorted(names[sensor] for sensor in np.flatnonzero(joined))
        before, self.faults = self.faults, {}
        for sensor, verdict in enumerate(verdicts):
            name = names[sensor]
            if verdict in (IS_CHATTERING, RESTLESS):
                self.noisy.append(name)
            if verdict in (DOUBTFUL, RESTLESS):
                self.doubtful.append(name)
            elif verdict != WORKING:
                since = self._onset(verdict, tracks[sensor], sensor, now)
                self.faults[name] = before.pop(name, Span(_FAULTS[verdict], since, np.inf, name))
        self.faults = dict(sorted(self.faults.items()))
        return [fault._replace(end=now) for _, fault in sorted(before.items())]

    def _onset(self, verdict: int, track: Floats, sensor: int, now: float) -> float:
        if verdict != IS_CHATTERING:
            return float(self.table[sensor, HEARD_AT])
        return float(track[CHATTER_SINCE]) if track[CHATTER_AT] > now - DAY else float(self.table[sensor, STREAK_SINCE])

    def shares(self) -> Floats:
        """For each sensor, the share of the home's active quarter hours in which it fires."""
        return self.table[:, QUARTERS] / np.maximum(self.table[:, HOME_QUARTERS], 1)
