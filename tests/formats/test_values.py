from collections.abc import Callable

import pytest

from hearthwatch.formats import Recording

Load = Callable[..., Recording]


def table(*rows: str) -> str:
    return "time,sensor,value,unit,kind,room\n" + "".join(f"1749933000,{row}\n" for row in rows)


def kinds(recording: Recording, person: str = "resident") -> dict[str, str]:
    return {name: sensor.kind for name, sensor in recording.sensors[person].items()}


def test_states_become_ones_and_zeros(load: Load) -> None:
    words = ["ON", "Open", "true", "Motion detected", "", " ", "off", "CLOSED", "False", "not_detected", "0"]
    recording = load(table(*(f"Hall,{word}" for word in words)))
    assert recording.readings["value"].to_list() == [1, 1, 1, 1, None, None, 0, 0, 0, 0, 0]


def test_no_reading_and_unknown_words_are_never_signs_of_life(load: Load) -> None:
    recording = load(table("Hall,on", "Hall,unavailable", "Hall,NaN", "Hall,N/A", "Hall,-", "Hall,rebooted"))
    assert recording.readings["value"].to_list() == [1]
    assert recording.files[0].skipped == {
        "the sensor was unavailable or gave no reading (first at line 3: 'unavailable')": 4,
        "value not understood (first at line 7: 'rebooted')": 1,
    }


@pytest.mark.parametrize(
    ("row", "values"),
    [
        ("Smoke alarm,smoke", [1]),
        ("Smoke alarm,Rauch!", [1]),
        ("Smoke alarm,no smoke", [0]),
        ("Smoke alarm,test", []),
        ("Smoke alarm,low battery", []),
        ("Smoke alarm,smoke (low battery)", [1]),
        ("Smoke alarm,unavailable", []),
        ("Gas alarm,0 ppm", []),
        ("Sink leak,wet", [1]),
        ("Sink leak,dry", [0]),
        ("Pendant,SOS", [1]),
        ("X17,alarm", [1]),
    ],
)
def test_an_alarm_word_is_not_lost(load: Load, row: str, values: list[float]) -> None:
    assert load(table("Hall,on", row)).readings["value"].to_list()[1:] == values


def test_a_hazard_from_an_everyday_sensor_gets_its_own(load: Load) -> None:
    recording = load(table("Kitchen,on", "Kitchen,smoke"))
    assert recording.readings.select("sensor", "value").rows() == [("Kitchen", 1), ("Kitchen (smoke)", 1)]
    assert kinds(recording) == {"Kitchen": "motion", "Kitchen (smoke)": "smoke"}


def test_temperatures_become_celsius(load: Load) -> None:
    recording = load(table("Lounge,68,°F", "Hall,293.15,K", "Bedroom,20,Cel", "Hall battery,20,%"))
    assert recording.readings["value"].to_list() == pytest.approx([20] * 4)
    assert list(kinds(recording).values()) == ["temperature"] * 3 + ["battery"]


def test_columns_override_the_guess_wherever_they_are_filled_in(load: Load) -> None:
    sensor = load(table("X17,on", "x17,off,,occupancy,Kitchen")).sensors["resident"]["X17"]
    assert (sensor.kind, sensor.room, sensor.guessed) == ("motion", "kitchen", False)


def test_each_person_gets_their_own_guess_and_spelling(load: Load) -> None:
    recording = load("person,time,sensor,value\na,1749933000,X17,\nb,1749933000,x17,21.5\nb,1749933000,X17,22")
    assert (kinds(recording, "a"), kinds(recording, "b")) == ({"X17": "motion"}, {"x17": "other"})
    assert recording.readings["sensor"].to_list() == ["X17", "x17", "x17"]


def test_a_person_with_no_usable_reading_is_not_listed(load: Load) -> None:
    assert list(load("person,time,sensor,value\na,1749933000,Hall,on\nb,1749933000,Hall,purple").sensors) == ["a"]
