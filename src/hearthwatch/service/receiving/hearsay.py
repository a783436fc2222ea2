"""Keeps what only a file says apart from what senders say, so that an import neither sends nor ends an alarm."""

import numpy as np
from sqlalchemy import Connection, select

from hearthwatch.model.alert import WEARABLE_STOPPED, Alert, Topic
from hearthwatch.model.clock import DAY
from hearthwatch.model.readings import Readings
from hearthwatch.store import marks, monitors, sensors
from hearthwatch.store.chunks import fixes, readings, supplies
from hearthwatch.store.chunks.block import MICROS, Block
from hearthwatch.store.chunks.shapes import FIXES, READINGS, Rows, Shape
from hearthwatch.store.database import Record
from hearthwatch.store.marks import Marked
from hearthwatch.store.schema import imports

_LOOKS_BACK, _LOOKS_ON = 3 * DAY, DAY  # from when an alert was raised, for a sender's word on it


def note_sent(connection: Connection, person: int, shape: Shape[Rows], rows: Rows, now: float) -> None:
    """For a sender's rows, in order, if they are not all later than what is stored. The caller holds the lock."""
    if supplies.note_sent(connection, person, shape, rows):
        times = shape.micros_of(rows) / MICROS
        if times[-1] > now - DAY:  # an alarm among them was kept quiet, and filing will take them for no news
            monitors.redo(connection, person, max(float(times[0]), now - DAY))


def is_only_history(connection: Connection, person: int, alert: Alert, is_from_phone: bool) -> bool:
    """Whether it was raised before an import, by a sensor or phone on which only files have anything to say then."""
    if alert.topic == Topic.STILLNESS or not (alert.sensor or is_from_phone):
        return False
    if alert.cause == WEARABLE_STOPPED:  # every file ends, however long after the import that is noticed
        heard = (one.last_at for one in sensors.load(connection, person).values() if one.clues.name == alert.sensor)
        last_us = round(max(heard, default=0.0) * MICROS)
        return _is_only_from_files(connection, person, alert.sensor, (last_us - 1, last_us + 2))
    if not _has_imported_since(connection, person, alert.raised_at):
        return False
    start, end = max(alert.since, alert.raised_at - _LOOKS_BACK), alert.raised_at + _LOOKS_ON
    start_us = round(min(start, alert.raised_at) * MICROS)
    span = (start_us, max(round(min(end, alert.closed_at or end) * MICROS), start_us + 1))
    if is_from_phone:
        fixed = fixes.between(connection, person, *span)
        return bool(len(fixed)) and not len(supplies.not_only_from_files(connection, person, FIXES, fixed))
    return _is_only_from_files(connection, person, alert.sensor, span)


def _is_only_from_files(connection: Connection, person: int, sensor: str | None, span: tuple[int, int]) -> bool:
    block = readings.between(connection, person, *span)
    block = block[np.array([name == sensor for name in block.names], np.bool_)[block.sensor]]
    return bool(len(block)) and not len(supplies.not_only_from_files(connection, person, READINGS, block))


def sent(connection: Connection, person: int, heard: Readings) -> Readings:
    """Without those that only a file supplied."""
    micros, blank = np.round(heard.time * MICROS).astype(np.int64), np.zeros(len(heard), np.int64)
    block = Block(micros, heard.sensor, heard.value, blank, heard.names)
    return supplies.not_only_from_files(connection, person, READINGS, block).readings()


def still_stands(connection: Connection, row: Record) -> bool:
    """For an open stillness alarm that a replay no longer makes. New history is no reason to call it off."""
    person = row.person_id
    if row.topic != Topic.STILLNESS or row.closed_at is not None or row.told_at is None:
        return False
    if not _has_imported_since(connection, person, row.told_at):
        return False
    heard = (entry.last_at for entry in sensors.load(connection, person).values() if entry.sensor.shows_life)
    explanations = marks.load(connection, person, Marked.AWAY, Marked.PAUSE, Marked.LINK_DOWN)
    return max(heard, default=0.0) <= row.since + 1 / MICROS and all(mark.span[1] <= row.since for mark in explanations)


def _has_imported_since(connection: Connection, person: int, time: float) -> bool:
    later = select(imports.c.id).where(imports.c.person_id == person, imports.c.made_at >= time)
    return connection.execute(later.limit(1)).first() is not None
