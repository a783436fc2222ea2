"""Chooses among Home Assistant's entities, with rooms from its registries."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol

import msgspec

from hearthwatch.model.guess import guess_sensor, words_of
from hearthwatch.model.hubs.ha_states import State
from hearthwatch.model.hubs.signals import Form, Signal, amount_kind, press_kind, room_in, switch_kind
from hearthwatch.model.sensor import BATTERY_KINDS, SAFETY_KINDS, Kind

TIMED_PRESSES = ("event.", "button.", "input_button.")  # their state is the time of the last press
_NOT_THE_HOME = ("mobile_app", "ping", "group")  # platforms: phones, and repeats of other entities
_SWITCHED = {"light": Kind.LIGHT, "switch": Kind.PLUG, "input_boolean": Kind.OTHER}


class Area(msgspec.Struct):
    area_id: str
    name: str


class Device(msgspec.Struct):
    id: str = ""
    area_id: str | None = None
    parent_device_id: str | None = None
    manufacturer: object = None


class Entry(msgspec.Struct):
    entity_id: str = ""
    area_id: str | None = None
    device_id: str | None = None
    platform: str | None = None
    entity_category: str | None = None


class Wishes(Protocol):
    """What the user asked to take or leave."""

    def allows(self, *names: str) -> bool: ...

    def insists_on(self, name: str) -> bool: ...


class Entities:
    def __init__(self, settings: Wishes) -> None:
        self._settings = settings
        self._areas: dict[str | None, str] = {}
        self._devices: dict[str | None, Device] = {}
        self._entries: dict[str, Entry] = {}
        self.has_registries = False

    def register(self, areas: Iterable[Area], devices: Iterable[Device], entries: Iterable[Entry]) -> None:
        self._areas = {area.area_id: area.name for area in areas}
        self._devices = {device.id: device for device in devices}
        self._entries, self.has_registries = {entry.entity_id: entry for entry in entries}, True

    def choose(self, states: Iterable[State], taken: Iterable[str] = ()) -> dict[str, Signal]:
        """A battery is wanted only if it powers one of these entities, or one already `taken`."""
        chosen = {state.entity_id: signal for state in states if (signal := self._wanted(state))}
        batteries = {key for key, one in chosen.items() if one.kind in BATTERY_KINDS}
        if batteries:
            powered = {self._entry(key).device_id for key in {*chosen, *taken} - batteries} - {None}
            for key in batteries:
                if self._entry(key).device_id not in powered and not self._settings.insists_on(key):
                    del chosen[key]
        return chosen

    def _entry(self, entity: str) -> Entry:
        return self._entries.get(entity) or Entry()

    def _wanted(self, state: State) -> Signal | None:
        entity, entry = state.entity_id, self._entry(state.entity_id)
        device = self._devices.get(entry.device_id) or Device()
        if is_our_own(f"{entity} {device.manufacturer}"):
            return None
        parent = self._devices.get(device.parent_device_id) or Device()
        area = self._areas.get(entry.area_id or device.area_id or parent.area_id, "")
        signal = signal_of(state, area)
        if signal is None or not self._settings.allows(entity, signal.room):
            return None
        if self._settings.insists_on(entity):  # as a vital sign must be: nothing else says whose it is
            return _as_its_class_says(signal, state) if signal.kind is Kind.OTHER else signal
        is_classed = signal.kind in SAFETY_KINDS | BATTERY_KINDS and state.attributes.device_class
        is_aside = entry.platform in _NOT_THE_HOME or (entry.entity_category and not is_classed)
        is_placeless = signal.kind is Kind.TEMPERATURE and not signal.room  # as likely a forecast or a computer
        return signal if signal.is_usable and not is_aside and not is_placeless else None


def is_our_own(name: str) -> bool:
    """Our own status must never feed itself."""
    return "hearthwatch" in name.lower()


def signal_of(state: State, area: str) -> Signal | None:
    entity, attributes = state.entity_id, state.attributes
    domain, _, own = entity.partition(".")
    device_class, unit = str(attributes.device_class or ""), str(attributes.unit_of_measurement or "")[:20]
    friendly_name = str(attributes.friendly_name or "")[:200]
    name, room = words_of(f"{friendly_name} {own}"), area or room_in(friendly_name) or room_in(own)
    signal = Signal(entity, entity, Form.SWITCH, Kind.OTHER, room)
    if domain == "binary_sensor":
        return replace(signal, kind=switch_kind(device_class, name, room))
    if domain in _SWITCHED:
        is_help = domain == "input_boolean" and guess_sensor(name).kind is Kind.HELP
        return replace(signal, kind=Kind.HELP if is_help else _SWITCHED[domain])
    if entity.startswith(TIMED_PRESSES) or (domain == "sensor" and own.endswith("_action")):
        actions = attributes.event_types if isinstance(attributes.event_types, list) else []
        kind, may_call_help = press_kind(device_class, name, [str(action) for action in actions])
        is_on_a_screen = domain in ("button", "input_button") and kind is not Kind.HELP  # pressed from anywhere
        return replace(
            signal, form=Form.PRESS, kind=Kind.OTHER if is_on_a_screen else kind, may_call_help=may_call_help
        )
    if domain != "sensor":
        return None
    if not unit and device_class in ("", "enum") and guess_sensor(name).kind is Kind.FALL:
        return replace(signal, form=Form.POSTURE, kind=Kind.FALL)
    return replace(signal, form=Form.AMOUNT, kind=amount_kind(device_class, name, room, unit), unit=unit)


def _as_its_class_says(signal: Signal, state: State) -> Signal:
    """The user has overruled our doubts about its name."""
    if signal.form is not Form.SWITCH or not state.attributes.device_class:
        return signal
    return replace(signal, kind=switch_kind(str(state.attributes.device_class), "", "room"))
