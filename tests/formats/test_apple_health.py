import shutil

import pytest
from support import ZONE, at
from writers_wearables import PHONE, apple, asleep, column, record, saved

from hearthwatch.analysis import analyse
from hearthwatch.formats.exports import xml_stream
from hearthwatch.model.errors import InputError

PULSE = "count/min"


def steps(hour, count, minutes=10, day=0, **more):
    return record("StepCount", at(day, hour), count, end=at(day, hour) + 60 * minutes, **more)


PRESSURE = record("BloodPressureSystolic", at(0, 9), 132, "mmHg", source="Cuff")
RECORDS = (
    *(steps(9 + n, 100 * (n + 1)) for n in range(5)),  # they rise like a running total
    *(record("HeartRate", at(0, 10 + n), pulse, PULSE) for n, pulse in enumerate((60, 70, 74))),
    record("RestingHeartRate", at(0, 0.01), 58, PULSE, at(0, 23.9)),
    record("BodyMass", at(0, 8), 154, "lb"),
    record("OxygenSaturation", at(0, 12), 0.97, "%"),
    record("BodyTemperature", at(0, 12), 98.6, "degF"),
    PRESSURE,
    record("BloodPressureDiastolic", at(0, 9), 81, "mmHg", source="Cuff"),
    f'<Correlation type="HKCorrelationTypeIdentifierBloodPressure">{PRESSURE}</Correlation>',
    record("HeartRateVariabilitySDNN", at(0, 12), 31, "ms"),
    asleep(at(0, 22), at(1, 7.5), "InBed", PHONE),
    asleep(at(0, 23), at(1, 3)),
    asleep(at(1, 3), at(1, 3.5), "Awake"),
    asleep(at(1, 3.5), at(1, 7), "AsleepREM"),
)
FIRST_DAY = {"steps": 1500, "pulse": 70, "resting_pulse": 58, "weight": 69.85, "oxygen": 97, "minutes_asleep": 450}
FIRST_DAY |= {"body_temperature": 37, "systolic": 132, "diastolic": 81}


@pytest.fixture
def export(tmp_path):
    return lambda content, name="export.xml": saved(tmp_path, {name: content}) / name


def first_day(source):
    return analyse(source, ZONE.key).days.select(FIRST_DAY.keys()).row(0, named=True)


def test_the_zip_and_the_folder_give_each_measure_and_no_name(tmp_path):
    files = {"apple_health_export/Exportar.xml": apple(*RECORDS), "apple_health_export/export_cda.xml": "<a/><b/>"}
    folder = saved(tmp_path / "unpacked", files)
    assert first_day(folder) == first_day(shutil.make_archive(tmp_path / "export", "zip", folder)) == FIRST_DAY
    found = analyse(folder, ZONE.key)
    told = f"{found.files} {found.sensors.rows()}".replace(str(tmp_path), "")
    assert not any(private in told for private in ("Ada", "1941", "Cuff"))
    assert found.alerts.is_empty()


@pytest.mark.parametrize(
    "respelt",
    [
        lambda text: text.replace(
            "<HealthData", "<!DOCTYPE HealthData [<!ATTLIST Me a CDATA\n<!ELEMENT b>]>]><HealthData"
        ),
        lambda text: text.replace("Watch", "Wa\x0btch\0"),
        lambda text: text.replace(" unit=", ' Health Mate App Version="2" unit=', 3),
        lambda text: text.replace("\n", ""),
        lambda text: text.replace(" ", "\r\n ", 1).replace('" ', '"\r\n\t').encode("utf-8-sig"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("'", "").replace('"', "'"),
        lambda text: text.replace("0.97", "0,97"),
        lambda text: text.replace(" 13:00:00 ", " 1:00:00\u202fPM "),
        lambda text: text.replace("2025-03-03 13:00:00 ", "20250303130000"),
        lambda text: text.replace("</Corr", f"<!-- {steps(15, 999)} --></Corr"),
    ],
)
def test_faults_of_real_exports_cost_nothing(export, respelt):
    assert first_day(export(respelt(apple(*RECORDS)))) == FIRST_DAY


def test_it_does_not_matter_where_the_file_is_cut_into_pieces(export, monkeypatch):
    monkeypatch.setattr(xml_stream, "PIECE", 97)
    assert first_day(export(apple(*RECORDS, f"<!-- {steps(15, 999)} -->"))) == FIRST_DAY


def test_damage_costs_only_its_record_and_no_entity_is_expanded(export):
    bad = [steps(10, "&many;"), steps(11, -5), steps(12, 9, unit="Ada"), steps(13, 9).replace("-03-", "-13-")]
    text = apple(steps(9, 100), *bad, steps(14, 20), steps(15, 777), doctype='<!DOCTYPE a [<!ENTITY many "500">]>')
    found = analyse(export(text[: text.index("777") + 2]), ZONE.key)
    assert found.days["steps"].to_list() == [120]
    assert found.files[0].skipped == {
        "the rest of a file that was cut short": 1,
        "a record with a missing or unknown unit": 1,
        "a record with no usable time": 1,
        "a record with a missing or impossible value": 3,
    }


def test_an_export_with_nothing_of_use_says_so(export):
    with pytest.raises(InputError, match="holds no steps"):
        analyse(export(apple(record("Height", at(0, 9), 160, "cm"))), ZONE.key)


def test_a_phone_and_a_watch_count_once_when_each_is_carried_for_part_of_the_day(export):
    watch = [steps(8 + n / 6, 100) for n in range(36)]  # until 14:00
    phone = [steps(12 + n / 6, 90, source=PHONE) for n in range(48)]
    assert column(export(apple(*watch, *phone)), "steps") == [3600 + 36 * 90]
    one_walk = (steps(9, 600, 60), steps(9.3, 580, source=PHONE), steps(11, 200), steps(11.1, 210, source=PHONE))
    assert column(export(apple(*one_walk)), "steps") == [810]


def test_an_apps_total_for_the_date_is_not_added(export):
    assert column(export(apple(steps(0, 5000, 1439, source="App"), steps(9, 800))), "steps") == [5000]


def test_sleep_from_two_devices_is_joined_and_a_late_rising_stays_with_its_night(export):
    night = (asleep(at(0, 22), at(1, 3)), asleep(at(1, 2), at(1, 7), source="Mat"), steps(9, 10))
    late = (asleep(at(1, 15), at(1, 15.5)), asleep(at(2, 3), at(2, 13)))
    assert column(export(apple(*night, *late)), "minutes_asleep")[:2] == [540, 630]


def test_a_dense_pulse_is_thinned_and_still_raises_its_alarm(export):
    pulses = [record("HeartRate", at(0, 9) + 10 * n, 160 if n >= 360 else 70, PULSE) for n in range(720)]
    found = analyse(export(apple(*pulses)), ZONE.key)
    assert (found.files[0].rows, found.days["pulse"][0]) == (24, 115)
    assert "mean for each 5 minutes" in found.files[0].guessed[0]
    assert [(level, time.timestamp()) for level, time in found.alerts.select("level", "raised_at").rows()] == [
        ("urgent", at(0, 10.5))
    ]


def test_one_high_pulse_matters_from_a_cuff_and_not_from_a_watch(export):
    worn = [record("HeartRate", at(0, 8) + 300 * n, 70 if n else 135, PULSE) for n in range(30)]
    assert analyse(export(apple(*worn)), ZONE.key).alerts.is_empty()
    taken = record("HeartRate", at(0, 9.01), 135, PULSE, source="Cuff")
    assert analyse(export(apple(*worn, taken)), ZONE.key).alerts["level"].to_list() == ["notice"]
