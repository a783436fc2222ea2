import numpy as np
import pytest

from hearthwatch.model.guess import Reports, guess_sensor
from hearthwatch.model.sensor import SAFETY_KINDS, Kind, RoomType
from hearthwatch.model.words.meters import is_on


@pytest.mark.parametrize(
    ("name", "kind", "room", "room_type"),
    [
        ("Fridge Door", "fridge", "kitchen", "kitchen"),
        ("Front Door", "door", "", "other"),
        ("BACK_DOOR", "door", "", "other"),
        ("Garden door", "door", "", "other"),
        ("Kitchen back door", "door", "kitchen", "kitchen"),
        ("Bedroom Door", "inner_door", "bedroom", "bedroom"),
        ("Front bedroom door", "inner_door", "bedroom", "bedroom"),
        ("Lounge", "motion", "lounge", "living"),
        ("Hallway", "motion", "hallway", "hall"),
        ("Toilet", "motion", "toilet", "bathroom"),
        ("Toilet flush", "toilet", "toilet", "bathroom"),
        ("Shower room", "motion", "shower room", "bathroom"),
        ("bedroom-2-pir", "motion", "bedroom 2", "bedroom"),
        ("binary_sensor.hall_motion", "motion", "hall", "hall"),
        ("Garden motion", "motion", "garden", "outside"),
        ("light.hall", "light", "hall", "hall"),
        ("switch.lamp_plug", "plug", "", "other"),
        ("sensor.kitchen_motion_battery", "battery", "kitchen", "kitchen"),
        ("sensor.hall_motion_illuminance", "other", "hall", "hall"),
        ("sensor.bedroom_temperature", "temperature", "bedroom", "bedroom"),
        ("sensor.hall_motion_temperature", "temperature", "hall", "hall"),
        ("Bed mat", "presence", "bedroom", "bedroom"),
        ("Kettle", "appliance", "kitchen", "kitchen"),
        ("Gas hob", "hob", "kitchen", "kitchen"),
        ("Medicine cabinet", "pillbox", "", "other"),
        ("M001", "motion", "", "other"),
        ("D001", "door", "", "other"),
        ("T001", "temperature", "", "other"),
    ],
)
def test_it_guesses_kind_and_room(name: str, kind: str, room: str, room_type: str) -> None:
    sensor = guess_sensor(name)
    assert (sensor.name, sensor.kind, sensor.room, sensor.room_type) == (name, kind, room, room_type)
    assert sensor.guessed


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("smoke", "Smoke alarm,binary_sensor.hall_smoke,Fire alarm,Kitchen heat alarm,Smoke/CO alarm"),
        ("carbon_monoxide", "CO alarm,binary_sensor.boiler_co,Carbon monoxide"),
        ("gas", "Gas alarm,Gas leak,Gas meter leak detector,Gas cooker leak alarm,Gas boiler gas detector"),
        ("leak", "Washing machine leak,binary_sensor.sink_moisture,Flood sensor"),
        ("fall", "Fall sensor,binary_sensor.radar_fall_detected,Watch fall"),
        ("help", "Help button,SOS,Panic switch,Pendant,Bathroom pull cord,Emergency button,Pendant alarm"),
    ],
)
def test_it_knows_safety_sensors(kind: str, names: str) -> None:
    assert {name: guess_sensor(name).kind for name in names.split(",")} == dict.fromkeys(names.split(","), kind)


@pytest.mark.parametrize(
    "name",
    [
        "binary_sensor.smoke_alarm_battery_low",
        "binary_sensor.smoke_alarm_tamper",
        "Smoke alarm test",
        "sensor.smoke_alarm_battery",
        "sensor.smoke_density",
        "sensor.lounge_co2",
        "Lounge CO₂",
        "Gas meter",
        "Kitchen pendant light",
        "light.pendant",
        "Garden flood light",
        "Soil moisture",
        "Fire TV",
        "automation.smoke_alarm",
        "Hall motion light",
        "switch.kettle",
        "Kettle plug",
        "Robot vacuum",
        "Cat flap door",
        "Front door lock",
        "Doorbell",
        "Front door motion",
        "Garden motion",
        "Shed door",
        "Boiler",
        "Hub heartbeat",
        "sensor.hall_motion_linkquality",
        "Kitchen humidity",
    ],
)
def test_machines_and_housekeeping_are_neither_life_nor_alarms(name: str) -> None:
    sensor = guess_sensor(name)
    assert not sensor.shows_life
    assert sensor.kind not in SAFETY_KINDS


@pytest.mark.parametrize("thing", ["Fridge", "Oven", "Outdoor", "Garden", "CPU", "Skin", "Hot water", "Target"])
def test_only_room_air_is_a_temperature(thing: str) -> None:
    assert guess_sensor(f"{thing} temperature").kind is Kind.OTHER
    assert guess_sensor(thing, kind="temperature", unit="°C").kind is Kind.OTHER


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("X17", ("motion", "other", "other")),
        ("Kitchen", ("motion", "motion", "other")),
        ("Fridge", ("fridge", "fridge", "other")),
        ("Gas", ("gas", "gas", "other")),
        ("Hall motion", ("motion", "motion", "motion")),
    ],
)
def test_readings_settle_a_vague_name(name: str, kinds: tuple[str, ...]) -> None:
    assert tuple(guess_sensor(name, reports=reports).kind for reports in Reports) == kinds


@pytest.mark.parametrize(
    ("name", "given", "unit", "kind"),
    [
        ("Kitchen Door", "door", None, "door"),
        ("X17", "Inner Door", None, "inner_door"),
        ("X17", "occupancy", None, "motion"),
        ("X17", "moisture", None, "leak"),
        ("X17", "garage_door", None, "door"),
        ("Kitchen", "illuminance", None, "other"),
        ("Kitchen", "connectivity", None, "other"),
        ("binary_sensor.fridge_door", "door", None, "fridge"),
        ("binary_sensor.sos", "safety", None, "help"),
        ("sensor.supply", "gas", "m³", "other"),
        ("Lounge", None, "°F", "temperature"),
        ("Kettle", None, "W", "plug"),
        ("Hob plug", None, "kW", "hob"),
        ("sensor.oven_current_consumption", "power", "W", "hob"),
        ("Hob", "plug", "W", "plug"),
        ("Hob energy", None, "kWh", "other"),
        ("Cooker hood", None, "W", "plug"),
        ("Microwave oven", None, None, "appliance"),
        ("Oven door", None, None, "appliance"),
        ("Kitchen tap", None, None, "tap"),
        ("sensor.shower", "volume_flow_rate", "L/min", "tap"),
        ("Boiler water flow", None, "L/min", "other"),
        ("Phone calls", None, "s", "call"),
        ("Text messages sent", None, None, "message"),
        ("Missed phone calls", None, None, "other"),
        ("Nurse call", None, None, "help"),
        ("CO", None, "ppm", "carbon_monoxide"),
    ],
)
def test_kind_and_unit_columns_count(name: str, given: str | None, unit: str | None, kind: str) -> None:
    assert guess_sensor(name, given, unit=unit).kind == kind


def test_a_given_kind_and_room_replace_the_guess() -> None:
    sensor = guess_sensor("Kitchen", "presence", "Mum's Bedroom")
    assert (sensor.kind, sensor.room, sensor.room_type) == (Kind.PRESENCE, "mum's bedroom", RoomType.BEDROOM)
    assert not sensor.guessed


def test_a_class_or_unit_does_not_hide_an_alarm():
    assert guess_sensor("event.help_button_action", "button").kind == "help"
    assert guess_sensor("Boiler", "carbon_monoxide", unit="ppm").kind == "carbon_monoxide"
    assert guess_sensor("Bath alarm cord").kind == "help"


@pytest.mark.parametrize(
    ("name", "kind", "unit", "idle", "cooking"),
    [
        ("sensor.hob_current", "current", "A", 0.9, 6),
        ("Cooker", None, "mA", 900, 6000),
        ("Oven amps", None, None, 0.9, 6),
        ("Hob current power", None, None, 40, 1500),
    ],
)
def test_a_hob_may_be_metered_by_its_current(name, kind, unit, idle, cooking):
    sensor = guess_sensor(name, kind, None, unit, reports=Reports.NUMBERS)
    assert sensor.kind is Kind.HOB
    assert is_on(sensor, np.array([idle, cooking])).tolist() == [False, True]
