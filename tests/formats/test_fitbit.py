import json
import shutil
from datetime import UTC

import pytest
from support import ZONE, at
from writers_wearables import column, fitbit_csv, fitbit_json, fitbit_sleep_csv, fitbit_sleep_json, saved

from hearthwatch.analysis import analyse
from hearthwatch.model.errors import InputError

SUMMER = 100  # a day on which the wall clock is an hour ahead of UTC
MIDNIGHT = at(SUMMER, 1)
STEPS = [(at(SUMMER, 4.5), 10), (at(SUMMER, 9), 20), (at(SUMMER, 9) + 60, 30), (at(SUMMER, 27.5), 40)]
PULSES = [(at(SUMMER, 9 + n), pulse) for n, pulse in enumerate((60, 66, 0, 80))]
NIGHT = (at(SUMMER, 23), at(SUMMER, 31), 420)
OLDER = {
    "steps-2025-06-01.json": fitbit_json([(time, str(count)) for time, count in STEPS]),
    "distance-2025-06-01.json": fitbit_json([(time, "99") for time, _ in STEPS]),
    "heart_rate-2025-06-11.json": fitbit_json([(time, {"bpm": pulse, "confidence": 2}) for time, pulse in PULSES]),
    "resting_heart_rate-2025-06-01.json": fitbit_json(
        [(MIDNIGHT + 86400 * n, {"date": None, "value": 0 if n else 61.4, "error": 0}) for n in range(9)]
    ),
    "sleep-2025-05-13.json": fitbit_sleep_json([NIGHT]),
    "sleep-2025-06-12.json": fitbit_sleep_json([NIGHT]),
    "weight-2025-06-01.json": json.dumps([{"logId": 1, "weight": 154.3, "bmi": 26, "date": "06/11/25"}]),
    "Daily SpO2 - 2025-06-01.csv": fitbit_csv("average_value,lower_bound,upper_bound", [(MIDNIGHT, 96.1, 90, 99)]),
}
NEWER = {
    "steps_2025-06-01.csv": fitbit_csv("steps,data source", [(*row, "Ada's Charge") for row in STEPS]),
    "steps_2025-07-01.csv": "timestamp,steps,data source\n",
    "heart_rate_2025-06-11.csv": fitbit_csv("beats per minute", PULSES),
    "daily_resting_heart_rate.csv": fitbit_csv("beats per minute", [(MIDNIGHT, 61.4)]),
    "UserSleeps_2025-06-01.csv": fitbit_sleep_csv([(*NIGHT[:2], 440, at(SUMMER, 32)), (*NIGHT, at(SUMMER, 40))]),
    "weight.csv": fitbit_csv("weight grams", [(at(SUMMER, 8), 69_990)]),
    "oxygen_saturation_2025-06-01.csv": fitbit_csv(
        "oxygen saturation percentage", [(MIDNIGHT + 60 * n, value) for n, value in enumerate((50, 50, 85, 96.1, 97))]
    ),
    "body_temperature_2025-06-11.csv": fitbit_csv("temperature celsius", [(at(SUMMER, 9), 31.5)]),  # of the skin
}
DAY = {"steps": 100, "pulse": 66, "resting_pulse": 61.4, "minutes_asleep": 420, "weight": 69.99, "oxygen": 96.1}
DAY |= {"body_temperature": None}


def takeout(folder, files):
    return saved(folder, {f"Takeout/Fitbit/Data/{name}": content for name, content in files.items()})


@pytest.mark.parametrize("files", [OLDER, NEWER, OLDER | NEWER], ids=["older", "newer", "both"])
def test_either_layout_or_both_give_the_same_day(tmp_path, files):
    found = analyse(takeout(tmp_path, files), ZONE.key)
    assert found.days.select(DAY.keys()).row(0, named=True) == DAY
    assert found.alerts.is_empty()
    assert "Ada" not in f"{found.files} {found.sensors.rows()}"


def test_several_archives_are_one_export(tmp_path):
    parts = enumerate((OLDER, NEWER))
    archives = [shutil.make_archive(tmp_path / f"{n}", "zip", takeout(tmp_path / f"in{n}", part)) for n, part in parts]
    assert analyse(archives, ZONE.key).days.select(DAY.keys()).row(0, named=True) == DAY


def test_a_phone_adds_only_the_steps_that_the_watch_missed(tmp_path):
    rows = [(at(0, 9), 50, "Watch"), (at(0, 10), 70, "Watch"), (at(0, 10) + 60, 65, "Phone"), (at(0, 15), 30, "Phone")]
    assert column(saved(tmp_path, {"a.csv": fitbit_csv("steps,data source", rows)}), "steps") == [150]


def test_a_dates_value_keeps_its_date_west_of_greenwich(tmp_path):
    days = analyse(takeout(tmp_path, OLDER), "America/Los_Angeles").days.drop_nulls("resting_pulse")
    assert (str(days["date"].item()), days["oxygen"].item()) == ("2025-06-11", 96.1)


@pytest.mark.parametrize(("offset", "clock"), [("+00:00", ZONE), ("+01:00", UTC)])
def test_a_night_counts_once_whichever_clock_each_layout_used(tmp_path, offset, clock):
    nap = (at(SUMMER, 11.9), at(SUMMER, 12.5), 30, 0)
    files = {"a.csv": fitbit_sleep_csv([nap, (*NIGHT, 0)], offset, clock)}
    files["b.json"] = fitbit_sleep_json([(NIGHT[0] + 9 * 3600, NIGHT[1] + 9 * 3600, 400)])
    found = analyse(saved(tmp_path, files), ZONE.key)
    assert found.days["minutes_asleep"].to_list() == [450, None]
    assert found.sensors["last_at"].item().timestamp() == NIGHT[1]


def test_a_weight_in_kilograms_is_told_by_its_bmi(tmp_path):
    logs = [{"logId": 1, "weight": 70, "bmi": 26, "date": "06/11/25", "time": "08:00:00"}]
    assert column(saved(tmp_path, {"weight-2025-06-01.json": json.dumps(logs)}), "weight") == [70]


def test_local_times_need_a_zone(tmp_path):
    with pytest.raises(InputError, match="--tz"):
        analyse(takeout(tmp_path, OLDER))


@pytest.mark.parametrize("name", ["steps-2025-06-01.json", "steps_2025-06-01.csv"])
def test_damage_costs_only_its_record(tmp_path, name):
    text = (OLDER | NEWER)[name].replace('"20"', '"20').replace(",20,", ",2O,").replace("\n", "\r\n")
    found = analyse(saved(tmp_path, {name: text.encode("utf-8-sig")}), ZONE.key)
    assert (found.days["steps"].to_list(), sum(found.files[0].skipped.values())) == ([80], 1)


@pytest.mark.parametrize(("account", "count", "is_one"), [("A1", 9, True), ("B2", 9, False), (None, 8, False)])
def test_two_people_s_takeouts_are_not_joined(tmp_path, account, count, is_one):
    for folder, (owner, steps) in {"a": ("A1", 9), "b": (account, count)}.items():
        minutes = [(at(day, hour), str(steps)) for day in range(3) for hour in range(8, 18)]
        profile = f"id,full_name,first_name,last_name,display_name_setting,username\r\n{owner},A B,A,B,name,\r\n"
        takeout(
            tmp_path / folder, {"steps-2025-03-01.json": fitbit_json(minutes), "Profile.csv": profile * bool(owner)}
        )
    if is_one:
        assert column(tmp_path, "steps") == [90] * 3
    else:
        with pytest.raises(InputError, match="two people's"):
            analyse(tmp_path, ZONE.key)
