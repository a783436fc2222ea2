"""Stores many people's readings with a few statements, where they say nothing new about a sensor or the watch.

It stores what `intake` would, and leaves everything else to it.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection

from hearthwatch.model.errors import InputError
from hearthwatch.model.guess import sensor_key, temperature_scale
from hearthwatch.model.meanings.clues import Clues
from hearthwatch.model.meanings.vital_values import Source, is_vital
from hearthwatch.model.names import MAX_NAME_LENGTH, tidy_name
from hearthwatch.service.receiving import hearsay, intake, triage
from hearthwatch.service.receiving.batches import times_of, values_of
from hearthwatch.service.rows import Row
from hearthwatch.store import marks, monitors, schema, sensors, sets
from hearthwatch.store.chunks import readings, shapes
from hearthwatch.store.chunks.block import MICROS, Block, merge, pack_one
from hearthwatch.store.database import Record
from hearthwatch.store.people import Person
from hearthwatch.store.sensors import StoredSensor


class Plain(NamedTuple):
    """One person's readings, in the order sent."""

    micros: list[int]
    keys: list[str]
    values: list[float]
    clues: dict[str, Clues]  # by key


def plain(rows: Sequence[Row], person: Person, now: float) -> Plain | None:
    """None unless they are fresh, with numbers or states that need no converting."""
    try:
        times, (values, words, _) = times_of(rows, person.zone, now).tolist(), values_of(rows)
    except InputError:
        return None
    if words or max(times) <= now - intake.FRESH:
        return None
    found = Plain([round(time * MICROS) for time in times], [], [value + 0.0 for value in values.tolist()], {})
    for row, value in zip(rows, found.values, strict=True):
        if not row.sensor or row.label or row.lat is not None or row.lon is not None:
            return None
        if not (described := _described(row.sensor, row.kind, row.room, row.unit)):
            return None
        key, name, hints = described
        clues = found.clues.setdefault(key, Clues(name, hints))
        if clues.hints != hints:
            return None
        clues.rows += 1
        clues.valued += value == value
        clues.measured += value == value and value not in (0, 1)
        found.keys.append(key)
    return None if any(one.measured and one.may_be_of_the_body for one in found.clues.values()) else found


def store(connection: Connection, sent: Mapping[int, Plain], now: float) -> tuple[set[int], set[int]]:
    """Gives those whose readings it stored, and those whom another process has locked."""
    locked = monitors.get_many(connection, sent, lock=True)
    blind = marks.blind_since(connection, {person: min(sent[person].micros) / MICROS for person in locked})
    known = sensors.load_many(connection, [(person, key) for person in locked for key in sent[person].clues])
    pieces, sensor_rows, monitor_rows = [], [], []
    for person, monitor in locked.items():
        is_settled = monitor.home_is_live and monitor.watched_from is not None and person not in blind
        entries = _unchanged(sent[person], known.get(person, {}))
        if monitor.failures or not (is_settled and entries and monitor.backlog <= intake.MOST_BACKLOG):
            continue
        piece, changes = _queued(connection, monitor, sent[person], entries, now)
        pieces.append(piece)
        monitor_rows.append({"person_id": person} | changes)
        sensor_rows += [sensors.counts_of(person, key, entry) for key, entry in entries.items()]
    sets.add_all(connection, schema.inbox, pieces)
    sets.change_all(connection, schema.sensors, sensor_rows)
    sets.change_all(connection, schema.monitors, monitor_rows)
    return {row["person_id"] for row in monitor_rows}, sent.keys() - locked.keys()


@lru_cache(2**14)
def _described(name: str, *given: str | None) -> tuple[str, str, dict[str, str]] | None:
    """A sensor's key, name and hints."""
    if any(text and len(text) > MAX_NAME_LENGTH for text in (name, *given)) or not (tidied := tidy_name(name)):
        return None
    texts = zip(("kind", "room", "unit"), (text and tidy_name(text) for text in given), strict=True)
    hints = {hint: text for hint, text in texts if text}
    unit = hints.get("unit")
    is_converted = is_vital(Source(tidied, hints.get("kind"), unit)) or temperature_scale(unit) in ("F", "K")
    return None if is_converted else (sensor_key(tidied), tidied, hints)


def _unchanged(sent: Plain, known: Mapping[str, StoredSensor]) -> dict[str, StoredSensor] | None:
    """Their sensors with these readings counted, unless one is new or would now be taken for something else."""
    entries = {}
    for key, clues in sent.clues.items():
        if not (entry := known.get(key)):
            return None
        joined = entry.clues.joined_by(clues)
        if (joined.hints, joined.reports) != (entry.clues.hints, entry.clues.reports):
            return None
        entries[key] = StoredSensor(joined, entry.first_at, entry.last_at, entry.source, entry.correction)
    for key, micros in zip(sent.keys, sent.micros, strict=True):
        entry, time = entries[key], micros / MICROS
        entry.first_at, entry.last_at = min(entry.first_at, time), max(entry.last_at, time)
    return entries


def _queued(
    connection: Connection, monitor: Record, sent: Plain, entries: Mapping[str, StoredSensor], now: float
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The row for the inbox, and the changes to the monitor."""
    person, first_us, last_us = monitor.person_id, min(sent.micros), max(sent.micros)
    first, is_next = first_us / MICROS, first_us / MICROS > monitor.newest
    if len(sent.micros) == 1 and is_next:
        count, packed = 1, pack_one(first_us, entries[sent.keys[0]].clues.name, sent.values[0])
    else:
        numbers = {key: number for number, key in enumerate(entries)}
        columns = map(np.array, (sent.micros, [numbers[key] for key in sent.keys], sent.values, [0] * len(sent.keys)))
        block = merge([Block(*columns, tuple(entry.clues.name for entry in entries.values()))])  # type: ignore[call-arg,arg-type]
        count, packed = len(block), block.pack()
        if not is_next:
            hearsay.note_sent(connection, person, shapes.READINGS, block, now)
    changes, _ = intake.heard_home(connection, monitor, first, last_us / MICROS, now, is_fresh=True)
    heard = zip((entries[key].sensor for key in sent.keys), sent.values, strict=True)
    changes |= triage.queued(monitor, count, first, triage.weigh(heard), now)
    return readings.inbox_row(person, monitor.received + 1, count, first_us, last_us, packed), changes
