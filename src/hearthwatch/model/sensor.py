"""A source of readings: what it senses, and where."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    MOTION = "motion"
    PRESENCE = "presence"  # stays on while someone is there: a bed or chair mat, a radar
    DOOR = "door"  # to the outside
    INNER_DOOR = "inner_door"
    FRIDGE = "fridge"
    CUPBOARD = "cupboard"
    PILLBOX = "pillbox"
    TOILET = "toilet"  # a flush or a seat
    APPLIANCE = "appliance"  # only a person starts it: kettle, microwave, shower
    HOB = "hob"  # or an oven: a switch, or its power
    TAP = "tap"  # a switch, or its flow
    BUTTON = "button"
    LIGHT = "light"
    PLUG = "plug"
    WINDOW = "window"
    DOSE = "dose"  # written down as taken, or with the value 0 as missed; its time may be a guess
    CALL = "call"  # a reading for each one made or answered
    MESSAGE = "message"
    PEOPLE_CONTACTED = "people_contacted"  # by call or message, so far that day
    TEMPERATURE = "temperature"  # of a room, in degrees Celsius
    BATTERY = "battery"  # percent left
    LOW_BATTERY = "low_battery"  # on while it needs replacing
    SMOKE = "smoke"
    GAS = "gas"
    CARBON_MONOXIDE = "carbon_monoxide"
    LEAK = "leak"
    FALL = "fall"
    HELP = "help"
    SYSTOLIC = "systolic"  # mmHg
    DIASTOLIC = "diastolic"
    PULSE = "pulse"  # beats a minute
    RESTING_PULSE = "resting_pulse"
    BODY_TEMPERATURE = "body_temperature"  # degrees Celsius
    WEIGHT = "weight"  # kilograms
    OXYGEN = "oxygen"  # percent saturation
    STEPS = "steps"
    SLEEP = "sleep"  # minutes asleep, by a wearable
    HOURLY_COUNT = "hourly_count"  # of movements in the hour that begins then
    WEATHER = "weather"  # a WMO weather code
    OTHER = "other"  # kept, and raises no alert


class RoomType(StrEnum):
    BEDROOM = "bedroom"
    BATHROOM = "bathroom"
    KITCHEN = "kitchen"
    LIVING = "living"
    HALL = "hall"
    OTHER = "other"
    OUTSIDE = "outside"


SAFETY_KINDS = frozenset({Kind.SMOKE, Kind.GAS, Kind.CARBON_MONOXIDE, Kind.LEAK, Kind.FALL, Kind.HELP})
BATTERY_KINDS = frozenset({Kind.BATTERY, Kind.LOW_BATTERY})
# A timer can switch a light or a plug, so neither is here.
CAUSED_BY_A_PERSON = frozenset(
    {
        Kind.MOTION,
        Kind.PRESENCE,
        Kind.DOOR,
        Kind.INNER_DOOR,
        Kind.FRIDGE,
        Kind.CUPBOARD,
        Kind.PILLBOX,
        Kind.TOILET,
        Kind.APPLIANCE,
        Kind.HOB,
        Kind.TAP,
        Kind.BUTTON,
    }
)
# How much it matters when a sensor's use departs from habit. Jain et al. leave the values to the installer.
_CRITICALITY = (
    dict.fromkeys(Kind, 0.3)
    | dict.fromkeys(SAFETY_KINDS, 1.0)
    | dict.fromkeys((Kind.LIGHT, Kind.PLUG, *BATTERY_KINDS, Kind.OTHER), 0.1)
    | dict.fromkeys((Kind.FRIDGE, Kind.TOILET, Kind.APPLIANCE, Kind.TEMPERATURE), 0.5)
    | dict.fromkeys((Kind.SYSTOLIC, Kind.DIASTOLIC, Kind.PULSE, Kind.RESTING_PULSE), 0.8)
    | dict.fromkeys((Kind.BODY_TEMPERATURE, Kind.OXYGEN, Kind.WEIGHT), 0.8)
    | dict.fromkeys((Kind.STEPS, Kind.SLEEP), 0.5)
    | {Kind.DOOR: 0.7, Kind.TAP: 0.7, Kind.HOB: 0.9, Kind.PILLBOX: 0.9, Kind.DOSE: 0.9}
)


@dataclass(frozen=True, slots=True)
class Sensor:
    name: str
    kind: Kind
    room: str = ""  # as said in a message, such as "kitchen" or "bedroom b"; empty when unknown
    room_type: RoomType = RoomType.OTHER
    guessed: bool = True  # False once a file or the settings gave the kind
    measures: bool = False  # whether its values are amounts, so that 1 does not mean "on"
    given_criticality: float | None = None  # from the settings
    position: tuple[float, float] | None = None  # metres on a plan of the home
    per_unit: float = 0.0  # the watts, or litres a minute, in a value of 1; 0 without such a unit

    @property
    def is_metered(self) -> bool:
        return self.measures or self.per_unit > 0

    @property
    def is_outdoor_thermometer(self) -> bool:
        return self.kind is Kind.TEMPERATURE and self.room_type is RoomType.OUTSIDE

    @property
    def criticality(self) -> float:
        """From 0 to 1: how much it matters when this sensor's use departs from habit."""
        return _CRITICALITY[self.kind] if self.given_criticality is None else self.given_criticality

    @property
    def shows_life(self) -> bool:
        """Whether an activation means that someone is in the home, or at its door."""
        if self.kind is Kind.HOB or (self.kind is Kind.TAP and self.is_metered):
            return False  # a thermostat cycles, and a flow wavers, with nobody there
        return self.kind is Kind.DOOR or (self.kind in CAUSED_BY_A_PERSON and self.room_type is not RoomType.OUTSIDE)
