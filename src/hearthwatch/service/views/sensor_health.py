"""How each of a person's sensors is doing: when it was last heard, any fault that was told of, and its battery."""

import math
from typing import NamedTuple

from sqlalchemy import Connection

from hearthwatch.model.alert import Topic
from hearthwatch.model.guess import words_of
from hearthwatch.model.sensor import Kind, Sensor
from hearthwatch.model.words import lexicon
from hearthwatch.service.rights import veil
from hearthwatch.service.rights.access import Access
from hearthwatch.store import alerts, marks, schema, sensors
from hearthwatch.store.chunks import readings
from hearthwatch.store.chunks.block import MICROS
from hearthwatch.store.database import Record
from hearthwatch.store.marks import Marked, StoredMark
from hearthwatch.store.sensors import StoredSensor

LOW_BATTERY = 20  # percent


class Battery(NamedTuple):
    percent: float
    at: float

    @property
    def is_low(self) -> bool:
        return self.percent <= LOW_BATTERY


class SensorHealth(NamedTuple):
    sensor: Sensor
    last_at: float
    is_corrected: bool
    fault: Record | None  # an open alert
    removal: StoredMark | None
    battery: Battery | None


def visible(connection: Connection, access: Access) -> list[StoredSensor]:
    hidden = veil.hidden_sensors(access)
    return [entry for entry in sensors.load(connection, access.person.id).values() if entry.clues.name not in hidden]


def in_use(connection: Connection, access: Access) -> list[Sensor]:
    removed = {mark.subject for mark in marks.load(connection, access.person.id, Marked.SENSOR_REMOVED)}
    return [entry.sensor for entry in visible(connection, access) if entry.clues.name not in removed]


def of_person(connection: Connection, access: Access, now: float) -> list[SensorHealth]:
    """In order of name. A battery is listed by itself, and also with the sensors that share its name."""
    person, entries = access.person.id, visible(connection, access)
    told = alerts.between(
        connection, person, now, math.inf, only_open=True, among=schema.alerts.c.topic == Topic.SENSOR
    )
    faults = {row.lines[-1]["sensor"]: row for row in told}
    removals = {mark.subject: mark for mark in reversed(marks.load(connection, person, Marked.SENSOR_REMOVED))}
    charges = {one.clues.name: _charge(connection, person, one) for one in entries if one.sensor.kind is Kind.BATTERY}
    devices = {_device(name): charge for name, charge in charges.items() if name not in removals}

    def health(entry: StoredSensor) -> SensorHealth:
        name = entry.clues.name
        own = [device for device in devices if device and f"{_device(name)} ".startswith(f"{device} ")]
        battery = charges[name] if name in charges else devices[max(own, key=len)] if own else None
        is_corrected = bool(entry.correction)
        return SensorHealth(entry.sensor, entry.last_at, is_corrected, faults.get(name), removals.get(name), battery)

    return [health(entry) for entry in entries]


def _device(name: str) -> str:
    """``sensor.hall_battery_level`` gives ``hall``."""
    return lexicon.BATTERY.split(words_of(name.rpartition(".")[2]))[0].strip()


def _charge(connection: Connection, person: int, entry: StoredSensor) -> Battery | None:
    last_us = round(entry.last_at * MICROS)
    found = readings.between(connection, person, last_us - 1, last_us + 2).readings()
    values = (
        value
        for sensor, value in zip(found.sensor, found.value, strict=True)
        if found.names[sensor] == entry.clues.name
    )
    return next((Battery(float(value), entry.last_at) for value in values if 0 <= value <= 100), None)
