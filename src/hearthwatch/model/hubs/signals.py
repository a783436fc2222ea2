"""Which of a home's many states Hearthwatch can use, and as what.

A device class says what is sensed, and the name says of what: a `door` may be a fridge's or a car's, and `motion` a
doorbell's. Doubt leaves a sign of life out, since a machine taken for a person holds off a stillness alarm.
"""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import TypeVar

from hearthwatch.model.guess import Reports, english_words, guess_sensor, words_of
from hearthwatch.model.meanings.clues import MAX_SENSORS
from hearthwatch.model.meanings.values import STATES, number_in, state_in
from hearthwatch.model.meanings.vital_values import knows_unit
from hearthwatch.model.names import MAX_NAME_LENGTH
from hearthwatch.model.sensor import BATTERY_KINDS, CAUSED_BY_A_PERSON, SAFETY_KINDS, Kind
from hearthwatch.model.vitals import VITAL_KINDS

USABLE = CAUSED_BY_A_PERSON | SAFETY_KINDS | BATTERY_KINDS | {Kind.TEMPERATURE}
_ALARMS = {"smoke": Kind.SMOKE, "gas": Kind.GAS, "carbon_monoxide": Kind.CARBON_MONOXIDE, "moisture": Kind.LEAK}
_METERED = (Kind.PLUG, Kind.HOB, Kind.TAP)
_OPENINGS = ("door", "garage_door", "opening")
_OUGHT_TO_BE_WET = re.compile(r"\b(rain(ing)?|soil|plant|weather|irrigation)\b")
_CALL_FOR_HELP = re.compile(r"\b(emergency|sos|panic)\b")
_PRESS = re.compile(r"\b(single|double|triple|hold|long|short|press(ed)?|click|toggle|on|off|arm|disarm)\b")
_HOUSEKEEPING = re.compile(r"\b(test|heartbeat|wake ?up|battery|tamper|identify|check ?in|none|idle|clear(ed)?)\b")
_FALLEN = ("fall", "fall alarm", "fallen", "falling", "fall detected", "on", "true", "1")
_LONGEST_NAME = MAX_NAME_LENGTH - len(" (carbon monoxide)")
Key = TypeVar("Key")


class Form(Enum):
    SWITCH = auto()  # on or off
    AMOUNT = auto()
    PRESS = auto()  # a word for each press
    POSTURE = auto()  # a word, of which only a few mean a fall
    WORD = auto()  # on or off, in any words that our own table takes


@dataclass(frozen=True)
class Signal:
    """One sensor as a source gives it."""

    key: str  # of its track
    name: str
    form: Form
    kind: Kind
    room: str = ""
    unit: str = ""
    may_call_help: bool = False  # one of its presses is for emergencies

    @property
    def is_usable(self) -> bool:
        return self.kind in USABLE or self.may_call_help

    @cached_property
    def shows_life(self) -> bool:
        return guess_sensor(self.name, self.kind.value, self.room or None).shows_life

    @cached_property
    def texts(self) -> tuple[str, str, str | None, str | None]:
        """The sensor, kind, room and unit of its readings."""
        return self.name[:_LONGEST_NAME], self.kind.value, self.room[:MAX_NAME_LENGTH] or None, self.unit or None

    def value_of(self, text: str) -> float | None:
        if self.form is Form.AMOUNT:
            number = number_in(text)
            return number if number is not None and abs(number) < 1e15 else None
        if self.form is Form.WORD:
            return state_in(text, guess_sensor(self.name, self.kind.value))
        return float(words_of(text) in _FALLEN) if self.form is Form.POSTURE else STATES.get(words_of(text))

    def pressed_by(self, action: str) -> "Signal | None":
        """The sensor that this action sets off, if any. A keypad's emergency key is a sensor of its own."""
        words = words_of(action)
        if self.kind not in SAFETY_KINDS and _CALL_FOR_HELP.search(words):
            return replace(self, name=f"{self.name} (help)", kind=Kind.HELP)
        is_machine = _HOUSEKEEPING.search(words) or (self.kind is Kind.OTHER and self.may_call_help)
        return None if is_machine else self


def room_in(name: str) -> str:
    return guess_sensor(name).room


def switch_kind(device_class: str, name: str, room: str) -> Kind:
    words = english_words(name)
    if device_class in _ALARMS:
        return Kind.OTHER if device_class == "moisture" and _OUGHT_TO_BE_WET.search(words) else _ALARMS[device_class]
    if device_class == "battery":
        return Kind.LOW_BATTERY
    if device_class in ("motion", "occupancy", "presence"):
        named = guess_sensor(re.sub(r"\boccupancy\b", "", words)).kind
        if named is Kind.OTHER or (device_class == "presence" and not room):  # without a room, it means "at home"
            return Kind.OTHER
        return Kind.PRESENCE if named is Kind.PRESENCE or device_class == "presence" else Kind.MOTION
    if device_class in _OPENINGS:
        named = guess_sensor(f"{words} door {english_words(room)}").kind
        is_plausible = named in CAUSED_BY_A_PERSON - {Kind.MOTION} or named in (Kind.HELP, Kind.WINDOW, Kind.OTHER)
        return named if is_plausible else guess_sensor(words, "door").kind
    named = guess_sensor(words, reports=Reports.STATES).kind
    if device_class == "window":
        return Kind.WINDOW
    return named if not device_class or (device_class in ("safety", "heat") and named in SAFETY_KINDS) else Kind.OTHER


def amount_kind(device_class: str, name: str, room: str, unit: str) -> Kind:
    if device_class == "battery" and unit == "%":
        return Kind.BATTERY
    if device_class == "carbon_monoxide" and unit == "ppm":
        return Kind.CARBON_MONOXIDE
    vital = guess_sensor(words_of(name), device_class or None, None, unit or None, reports=Reports.NUMBERS).kind
    if vital in VITAL_KINDS:
        return vital if knows_unit(vital, unit) else Kind.OTHER
    is_thermometer = device_class == "temperature"
    named = guess_sensor(words_of(name), device_class if is_thermometer else None, room or None, unit or None).kind
    if named in _METERED and not unit:  # a setting or a count, such as a hob's timer
        return Kind.OTHER
    return named if named in _METERED or (named is Kind.TEMPERATURE and is_thermometer) else Kind.OTHER


def press_kind(device_class: str, name: str, actions: list[str]) -> tuple[Kind, bool]:
    """The kind, and whether one of the actions calls for help."""
    named, words = guess_sensor(words_of(name)).kind, [words_of(action) for action in actions]
    calls_help = [bool(_CALL_FOR_HELP.search(one)) for one in words]
    if device_class == "motion":
        return switch_kind(device_class, name, ""), False
    if named is Kind.HELP or (calls_help and all(calls_help)):
        return Kind.HELP, True
    is_pressed = device_class == "button" or named is Kind.BUTTON or any(map(_PRESS.search, words))
    is_button = is_pressed and named is not Kind.OTHER and device_class != "doorbell"
    return Kind.BUTTON if is_button else Kind.OTHER, any(calls_help)


def within_limit(signals: dict[Key, Signal]) -> dict[Key, Signal]:
    """Alarms go first, and then signs of life."""
    ranked = sorted(
        signals.items(),
        key=lambda item: (not (item[1].kind in SAFETY_KINDS or item[1].may_call_help), not item[1].shows_life),
    )
    return dict(ranked[:MAX_SENSORS])
