"""Stores a batch of readings and fixes, all or nothing, and asks for a step."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from hearthwatch.detectors.hazards import alarm_state
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.model.errors import BusyError, InputError
from hearthwatch.model.fixes import FIX_TIME, LAT, LON, NO_FIXES
from hearthwatch.model.guess import sensor_key
from hearthwatch.model.meanings.clues import MAX_SENSORS, Clues
from hearthwatch.model.meanings.values import meaning
from hearthwatch.model.sensor import BATTERY_KINDS, SAFETY_KINDS, Kind, Sensor
from hearthwatch.service.coverage import gaps
from hearthwatch.service.receiving import hearsay, triage
from hearthwatch.service.receiving.batches import Batch, row_error
from hearthwatch.service.receiving.triage import Weight
from hearthwatch.store import marks, monitors, sensors
from hearthwatch.store.chunks import fixes, readings, shapes
from hearthwatch.store.chunks.block import MICROS, Block, merge
from hearthwatch.store.chunks.fix_block import distinct, micros_of
from hearthwatch.store.database import Record
from hearthwatch.store.marks import Marked, StoredMark
from hearthwatch.store.sensors import StoredSensor

FRESH = DAY  # a sent reading this recent shows that the home is live; older ones are history
STILL_NEWS = 3 * DAY  # as the watch begins, an open alert that is older than this is history
PHONE_BREAK = HOUR  # after a longer one, what the phone's history left open is no longer news
WEATHER = "Open-Meteo"  # as a source; its readings say nothing of the home
CATCHING_UP = 5.0  # seconds for which more is expected from a sender that has leapt ahead and is still behind
MOST_BACKLOG = 10_000_000  # readings waiting to be analysed, for each person
KEPT_IN_A_PAUSE = SAFETY_KINDS | BATTERY_KINDS | {Kind.TEMPERATURE}


class Receipt(NamedTuple):
    accepted: int  # stored, now or before
    unavailable: int  # these said only that the sensor had no reading, or the phone no position
    paused: int  # these fell in a pause, and were not kept


def store(
    connection: Connection,
    person: int,
    batch: Batch,
    now: float,
    source: str = "",
    pass_on: Callable[[str, float], None] = lambda *_: None,
) -> Receipt:
    """`source` names the live source, if any. While their steps are failing, each alarm is given to `pass_on`."""
    monitor = monitors.get(connection, person, lock=True)
    if monitor.backlog > MOST_BACKLOG:
        raise BusyError("Too many of this person's readings are waiting to be analysed. Try again shortly.", 5)
    block, (fixed, placeless) = batch.block, _usable(batch)
    times = np.append(block.micros / MICROS, fixed[:, FIX_TIME])
    if not len(times):
        return Receipt(0, batch.unavailable + placeless, 0)
    marked = marks.blind_spots(connection, person, float(times.min()), float(times.max()))
    pauses = [mark for mark in marked if mark.kind == Marked.PAUSE]
    for pause in pauses:
        fixed = fixed[(fixed[:, FIX_TIME] < pause.start) | (fixed[:, FIX_TIME] >= pause.span[1])]
    kept = len(fixed)
    if len(block):
        block, entries = _enrol(connection, person, batch, source, pauses)
        kept += len(block)
    if len(block):
        block = merge([block])
        first, last = (int(micros) / MICROS for micros in block.micros[[0, -1]])
        if monitor.newest is not None and first <= monitor.newest:
            hearsay.note_sent(connection, person, shapes.READINGS, block, now)
        readings.append(connection, person, monitor.received + 1, block)
        is_fresh = last > now - FRESH
        if source == WEATHER:
            monitors.change(connection, person, **triage.queued(monitor, len(block), first, Weight.ORDINARY, now))
        else:
            changes, opened = heard_home(connection, monitor, first, last, now, is_fresh)
            weight = triage.weigh(_highest(block, entries)) if is_fresh else Weight.ORDINARY
            monitors.change(connection, person, **changes, **triage.queued(monitor, len(block), first, weight, now))
            marked += opened
            for name, time in _alarms(block, entries) if monitor.failures else ():
                if time > now - FRESH:
                    pass_on(name, time)
        if marked:
            shows_life = np.array([entry.sensor.shows_life for entry in entries])
            life = block.micros[shows_life[block.sensor]] / MICROS
            gaps.fill(connection, person, marked, life, source, is_fresh, now)
        if not is_fresh and monitor.watched_from is not None and not monitor.home_is_live:
            gaps.history_runs_to(connection, person, max(last, monitor.newest or last), now)
    if len(fixed):
        monitor, fixed = monitors.get(connection, person) if len(block) else monitor, fixed[distinct(fixed)]
        first, last = fixed[[0, -1], FIX_TIME].tolist()
        if monitor.newest_fix is not None and first <= monitor.newest_fix:
            hearsay.note_sent(connection, person, shapes.FIXES, fixed, now)
        fixes.append(connection, person, monitor.received + 1, fixed)
        is_fresh = last > now - FRESH
        changes = _heard_phone(connection, monitor, first, last, now, is_fresh)
        changes |= triage.queued(monitor, len(fixed), first, Weight.PRESSING if is_fresh else Weight.ORDINARY, now)
        monitors.change(connection, person, **changes)
    return Receipt(kept, batch.unavailable + placeless, len(times) - kept)


def _usable(batch: Batch) -> tuple[Floats, int]:
    """The fixes and pings, and how many were impossible or at 0, 0, as from a phone that has no position yet."""
    if not len(batch.fixes):
        return NO_FIXES, 0
    given = np.array(batch.fixes, np.float64)
    given[:, FIX_TIME] = micros_of(given) / MICROS
    lat, lon = np.abs(given[:, [LAT, LON]].T)
    usable = given.compress(~((lat > 90) | (lon > 180) | (lat + lon == 0)), axis=0)
    return usable, len(given) - len(usable)


def _highest(block: Block, entries: list[StoredSensor]) -> list[tuple[Sensor, float]]:
    highest = np.full(len(entries), -np.inf)
    np.maximum.at(highest, block.sensor, np.where(np.isnan(block.value), 1.0, block.value))
    return [(entry.sensor, value) for entry, value in zip(entries, highest.tolist(), strict=True) if value > -math.inf]


def _alarms(block: Block, entries: list[StoredSensor]) -> Iterator[tuple[str, float]]:
    """Those that went off, and when each last did."""
    for number, entry in enumerate(entries):
        if (sensor := entry.sensor).kind in SAFETY_KINDS:
            own = block[block.sensor == number]
            is_on = np.array([bool(alarm_state(sensor, value)) for value in own.value.tolist()], np.bool_)
            if len(times := own.micros[is_on] / MICROS):
                yield sensor.name, float(times[-1])


def heard_home(
    connection: Connection, monitor: Record, first: float, last: float, now: float, is_fresh: bool
) -> tuple[dict[str, Any], list[StoredMark]]:
    """The first fresh reading begins the watch. Gives the monitor's changes, and any new gap since the history."""
    opened = []
    person, before = monitor.person_id, monitor.newest
    changes: dict[str, Any] = {"newest": max(last, before or last)}
    if is_fresh and not monitor.home_is_live:
        changes["home_is_live"] = True
    if is_fresh and monitor.watched_from is None:
        if before is not None and first - before > FRESH:
            opened = gaps.await_life(connection, person, before, now)
        # What history raised is never sent. Without a break, though, this is all one story, and it may be urgent.
        follows_history = before is not None and first - before >= gaps.SLIVER and gaps.awaits_life(connection, person)
        changes["watched_from"] = min(before + 1 / MICROS, first) if follows_history else now - STILL_NEWS
    if is_fresh and _is_catching_up(before, last, now):
        changes["hold_until"] = now + CATCHING_UP
    return changes, opened


def _heard_phone(
    connection: Connection, monitor: Record, first: float, last: float, now: float, is_fresh: bool
) -> dict[str, Any]:
    """A fresh fix begins the watch too, but it is no sign that the home's sensors are alive."""
    before = monitor.newest_fix
    changes: dict[str, Any] = {"newest_fix": max(last, before or last)}
    if is_fresh and monitor.watched_from is None:
        news_from = [now - STILL_NEWS, first if before is not None and first - before > PHONE_BREAK else 0.0]
        if monitor.newest is not None:
            gaps.await_life(connection, monitor.person_id, monitor.newest, now)
            news_from.append(monitor.newest + 1 / MICROS)
        changes["watched_from"] = max(news_from)
    if is_fresh and _is_catching_up(before, last, now):
        changes["phone_hold_until"] = now + CATCHING_UP
    return changes


def _is_catching_up(before: float | None, last: float, now: float) -> bool:
    return (before or 0.0) + MINUTE < last < now - MINUTE


def _enrol(
    connection: Connection, person: int, batch: Batch, source: str, pauses: list[StoredMark]
) -> tuple[Block, list[StoredSensor]]:
    """The readings to keep, with every value a number and under the names that their sensors are known by."""
    known = sensors.load(connection, person, map(sensor_key, batch.block.names))
    entries = [_updated(known, clues, source) for clues in batch.clues]
    block = _read_words(connection, person, batch, entries, known) if batch.words else batch.block
    block = replace(block, names=tuple(entry.clues.name for entry in entries))
    for pause in pauses:
        is_kept = np.array([entry.sensor.kind in KEPT_IN_A_PAUSE for entry in entries])[block.sensor]
        block = block[is_kept | (block.micros < pause.start * MICROS) | (block.micros >= pause.span[1] * MICROS)]
    heard, spans = {}, block.spans()
    for entry in entries:
        if span := spans.get(entry.clues.name):
            entry.first_at, entry.last_at = min(entry.first_at, span[0]), max(entry.last_at, span[1])
            heard[sensor_key(entry.clues.name)] = entry
    if (new := heard.keys() - known.keys()) and len(new) + sensors.count(connection, person) > MAX_SENSORS:
        raise InputError(f"A person can have {MAX_SENSORS:,} sensors. Send only those of the home.")
    if heard:
        sensors.save(connection, person, heard.values())
    reguessed = [entry for key, entry in heard.items() if key in known and entry.sensor != known[key].sensor]
    if reguessed:
        monitors.redo(connection, person, min(entry.first_at for entry in reguessed))
    return block, entries


def _updated(known: dict[str, StoredSensor], clues: Clues, source: str) -> StoredSensor:
    if entry := known.get(sensor_key(clues.name)):
        return StoredSensor(
            entry.clues.joined_by(clues), entry.first_at, entry.last_at, source or entry.source, entry.correction
        )
    return StoredSensor(clues, np.inf, -np.inf, source)


def _read_words(
    connection: Connection, person: int, batch: Batch, entries: list[StoredSensor], known: dict[str, StoredSensor]
) -> Block:
    """Adds to `entries` and `known` any alarm that a word names."""
    sensor, values = batch.block.sensor.copy(), batch.block.value.copy()
    numbers = {sensor_key(entry.clues.name): number for number, entry in enumerate(entries)}
    for position, (index, word) in batch.words.items():
        entry = entries[sensor[position]]
        value, hazard = meaning(word, entry.sensor)
        if value is None:
            raise row_error(index, f"the value {word[:40]!r} is not understood. Give a number, or on or off")
        values[position] = value
        if hazard:
            alarm = entry.clues.alarm(hazard)
            if (key := sensor_key(alarm.name)) not in numbers:
                known |= sensors.load(connection, person, [key])
                numbers[key] = len(entries)
                entries.append(_updated(known, alarm, entry.source))
            sensor[position] = numbers[key]
    return replace(batch.block, sensor=sensor, value=values)
