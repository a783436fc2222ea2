"""The sensors in Zigbee2MQTT's list of devices."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from hearthwatch.model.hubs.signals import Form, Signal, amount_kind, press_kind, room_in, switch_kind
from hearthwatch.model.sensor import BATTERY_KINDS, Kind
from hearthwatch.service.sources.link import Link
from hearthwatch.service.sources.memory import Device
from hearthwatch.service.sources.settings import Settings

# Home Assistant's device class for each state that is on or off.
_CLASSES = {"occupancy": "occupancy", "presence": "occupancy", "contact": "door", "water_leak": "moisture"} | {
    name: name for name in ("smoke", "gas", "carbon_monoxide")
}
_CLASSES["battery_low"] = "battery"
_CALLS_FOR_HELP = ("sos", "sos_alarm")
_POSTURES = ("fall_status", "fall_down_status")


class _Expose(msgspec.Struct):
    type: str = ""
    name: str = ""
    property: str = ""
    unit: str | None = None
    category: str | None = None
    value_on: Any = None
    value_off: Any = None
    values: list[Any] = []
    features: list["_Expose"] = []


class _Definition(msgspec.Struct):
    description: str = ""
    exposes: list[_Expose] = []


class _Listed(msgspec.Struct):
    ieee_address: str
    friendly_name: str
    disabled: bool = False
    definition: _Definition | None = None


@dataclass
class Paired:
    address: str
    exposes: dict[str, _Expose]  # by the field of its messages, as is the next
    signals: dict[str, Signal] = field(default_factory=dict)

    @property
    def shows_life(self) -> bool:
        return any(signal.shows_life for signal in self.signals.values())

    def value_of(self, name: str, sent: object) -> float | None:
        signal, expose = self.signals[name], self.exposes[name]
        if signal.form is not Form.SWITCH:
            return signal.value_of(str(sent)) if isinstance(sent, str | int | float) else None
        if isinstance(sent, bool):
            return float(sent != (expose.name == "contact"))  # a contact is made when the door is closed
        return 1.0 if sent == expose.value_on else 0.0 if sent == expose.value_off else None


def paired_devices(payload: bytes, link: Link, settings: Settings) -> dict[str, Paired]:
    """By topic."""
    listed = list(_readable(payload, link))
    topics = {one.friendly_name for one in listed}
    devices: dict[str, Paired] = {}
    signals: dict[tuple[str, str], Signal] = {}
    for one in listed:
        exposes = {expose.property: expose for expose in _states(one.definition.exposes if one.definition else [])}
        devices[one.friendly_name] = Paired(one.ieee_address, exposes)
        if taken := _taken(one, exposes, settings):
            name = _lasting_name(one, exposes, topics, link.memory.devices.setdefault(one.ieee_address, Device()))
            signals |= {(one.friendly_name, key): replace(taken[key], name=f"{name} {key}") for key in taken}
    for (topic, key), signal in link.within_limit(signals).items():
        devices[topic].signals[key] = signal
    return devices


def _readable(payload: bytes, link: Link) -> Iterator[_Listed]:
    for raw in msgspec.json.decode(payload, type=list[msgspec.Raw]):
        try:
            one = msgspec.json.decode(raw, type=_Listed)
        except msgspec.ValidationError:
            link.drop("a device in Zigbee2MQTT's list was not understood")
        else:
            if not one.disabled:
                yield one


def _states(exposes: list[_Expose]) -> Iterator[_Expose]:
    """A light or a switch lists its states as features."""
    for expose in exposes:
        if not expose.property:
            yield from _states(expose.features)
        elif expose.category != "config":
            yield expose


def _taken(device: _Listed, exposes: dict[str, _Expose], settings: Settings) -> dict[str, Signal]:
    signals = {key: one for key, expose in exposes.items() if (one := _signal(device, device.friendly_name, expose))}
    signals = {key: one for key, one in signals.items() if settings.allows(one.name, device.friendly_name, one.room)}
    taken = {key: one for key, one in signals.items() if one.is_usable or settings.insists_on(one.name)}
    needs_power = any(one.kind not in BATTERY_KINDS or settings.insists_on(one.name) for one in taken.values())
    return taken if needs_power else {}


def _signal(device: _Listed, device_name: str, expose: _Expose) -> Signal | None:
    name, room, unit = f"{device_name} {expose.property}", room_in(device_name), expose.unit or ""
    signal = Signal(f"{device.ieee_address} {expose.property}", name, Form.SWITCH, Kind.OTHER, room)
    if expose.name == "action":
        description = device.definition.description.lower() if device.definition else ""
        is_for_help = any(word in description for word in ("sos button", "panic button", "emergency button"))
        kind, may_call_help = press_kind("", name, [str(value) for value in expose.values])
        return replace(signal, form=Form.PRESS, kind=Kind.HELP if is_for_help else kind, may_call_help=may_call_help)
    if expose.name in _POSTURES:
        return replace(signal, form=Form.POSTURE, kind=Kind.FALL)
    if expose.type == "numeric":
        is_its_own_warmth = expose.name == "temperature" and expose.category == "diagnostic"
        device_class = "carbon_monoxide" if expose.name == "co" else expose.name
        kind = Kind.OTHER if is_its_own_warmth else amount_kind(device_class, name, room, unit)
        return replace(signal, form=Form.AMOUNT, kind=kind, unit=unit)
    if expose.name in _CALLS_FOR_HELP:
        return replace(signal, kind=Kind.HELP)
    if expose.name in _CLASSES:
        return replace(signal, kind=switch_kind(_CLASSES[expose.name], name, room))
    return signal if expose.type == "binary" else None


def _lasting_name(device: _Listed, exposes: dict[str, _Expose], topics: set[str], known: Device) -> str:
    """A rename that leaves kinds and room as they were keeps the sensors, and what was learnt of them."""

    def meaning(name: str) -> list[tuple[Kind, str]]:
        return [(one.kind, one.room) for expose in exposes.values() if (one := _signal(device, name, expose))]

    is_free = known.name not in ("", device.ieee_address) and known.name not in topics
    if not is_free or meaning(known.name) != meaning(device.friendly_name):
        known.name = device.friendly_name
    return known.name
