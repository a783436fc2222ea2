import io
import json
import sqlite3
import tarfile
from contextlib import closing, suppress

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import HOUR, ZONE, at, routine
from writers_tables import fill_recorder, history_csv, own_table, recorder_db, states_of, utc

from hearthwatch.analysis import analyse
from hearthwatch.formats import read
from hearthwatch.formats.export import Notes
from hearthwatch.formats.exports import ha_download, ha_sorting
from hearthwatch.formats.exports.ha_columns import States
from hearthwatch.formats.exports.ha_replay import Replay
from hearthwatch.model.errors import InputError
from hearthwatch.model.guess import guess_sensor
from hearthwatch.model.hubs.changes import Changes
from hearthwatch.model.hubs.ha_readings import Reader
from hearthwatch.model.hubs.signals import Form, Signal

HALL, DOOR, SMOKE = "binary_sensor.hall_motion", "binary_sensor.front_door", "binary_sensor.smoke"
T = at(0, 9)
SHORT = [(T, HALL, "off"), (T + 60, HALL, "on"), (T + 90, HALL, "off")]


def download(folder, states, runs=None):
    (path := folder / "history.csv").write_text(history_csv(states))
    return path


def database(folder, states, runs=None):
    return recorder_db(folder / "home-assistant_v2.db", states, runs)


both = pytest.mark.parametrize("write", [download, database])


def told(*paths, **options):
    rows = read(paths, ZONE, **options).readings.select("sensor", pl.col("time").dt.epoch("ms") / 1000 - T, "value")
    return sorted((sensor, round(time, 3), value) for sensor, time, value in rows.unique().rows())


def outcome(*paths):
    analysis = analyse(list(paths), "Europe/London")
    return analysis.days.to_dicts(), analysis.alerts.select("topic", "level", "raised_at").rows()


def test_a_life_is_the_same_in_each_form_and_in_all_together(tmp_path):
    states = states_of([row for row in routine(6) if not at(4, 13) < row[0] < at(5, 9)])
    (own := tmp_path / "own.csv").write_text(own_table(states))
    days, alerts = expected = outcome(own)
    assert days[1]["movements"] > 100
    assert "stillness" in [topic for topic, *_ in alerts]
    files = download(tmp_path, states), database(tmp_path, states)
    assert outcome(files[0]) == outcome(files[1]) == outcome(*files) == expected
    assert told(files[0]) == told(files[1])


def test_overlapping_downloads_count_once(tmp_path):
    states = states_of(routine(4))
    carried_in = [(at(1, 4), entity, "off") for entity in {one[1] for one in states}]
    (early := tmp_path / "a.csv").write_text(history_csv([one for one in states if one[0] < at(2, 12)]))
    (late := tmp_path / "b.csv").write_text(history_csv(carried_in + [one for one in states if one[0] > at(1, 4.5)]))
    assert outcome(late, early) == outcome(download(tmp_path, states))


def test_the_time_between_two_downloads_is_unwatched_unless_another_file_has_it(tmp_path):
    states = states_of(routine(5))
    (early := tmp_path / "a.csv").write_text(history_csv([one for one in states if one[0] < at(1, 15)]))
    (late := tmp_path / "b.csv").write_text(history_csv(states_of([row for row in routine(5) if row[0] > at(3, 15)])))
    (own := tmp_path / "own.csv").write_text(own_table(states))
    assert "stillness" not in [topic for topic, *_ in outcome(early, late)[1]]
    assert outcome(early, late, own) == outcome(own)


@both
def test_only_changes_are_activity_but_any_alarm_counts(tmp_path, write):
    states = [(T, entity, "on") for entity in (HALL, DOOR, SMOKE)]
    states += [(T + 60, HALL, "off"), (T + 100, HALL, "unavailable"), (T + 110, HALL, "on"), (T + 120, HALL, "off")]
    states += [(T + 200, HALL, "on"), (T + 210, HALL, "on", {"illuminance": 3}), (T + 220, HALL, "unknown")]
    assert told(write(tmp_path, states)) == [(HALL, 60, 0), (HALL, 120, 0), (HALL, 200, 1), (SMOKE, 0, 1)]


@pytest.mark.parametrize("crashed", [False, True])
def test_downtime_is_not_stillness_and_a_restart_is_no_movement(tmp_path, crashed):
    down, up = at(2, 14), at(3, 15)
    states = [one for one in states_of(routine(5)) if not down < one[0] < up + 60]
    states += [(up + 1, entity, "on") for entity in {one[1] for one in states}]
    path = database(tmp_path, states, [(states[0][0], up if crashed else down, crashed), (up, None, False)])
    assert not [row for row in told(path) if row[1] == up + 1 - T]
    assert "stillness" not in [topic for topic, *_ in outcome(path)[1]]
    ((start, end),) = read([path], ZONE).files[0].gaps
    assert (start, end) == (pytest.approx(down, abs=HOUR / 2), up)


@both
def test_a_dead_zigbee_stick_is_not_stillness(tmp_path, write):
    states = [one for one in states_of(routine(5)) if not at(2, 14) < one[0] < at(3, 15)]
    for entity in {one[1] for one in states}:
        states += [(at(2, 14), entity, "unavailable"), (at(3, 15), entity, "off")]
    assert "stillness" not in [topic for topic, *_ in outcome(write(tmp_path, states))[1]]


def test_a_download_s_statistics_extra_columns_and_bad_rows(tmp_path):
    hob = "sensor.hob_power"
    states = [(T - 2 * HOUR, hob, "310.5"), (T - HOUR, hob, "120.25"), (T + 1, hob, "0"), (T + 5, hob, "1500"), *SHORT]
    content = history_csv([*states, (T, "sensor.sun_elevation", "12.5")]).replace("\n", ",hvac_action\n", 1).encode()
    content += (
        b'climate.hall,heat,2025-03-03T09:00:00.000Z,idle\n"broken,on,2025\nsensor.a,\xff,x\n'
        + HALL.encode()
        + b",on,2025-\n"
    )
    (path := tmp_path / "history.csv").write_bytes(content)
    assert told(path) == [(HALL, 0, 0), (HALL, 60, 1), (HALL, 90, 0), (hob, 1, 0), (hob, 5, 1500)]
    assert sorted(read([path], ZONE).files[0].skipped.values()) == [1, 1, 1, 2, 2]


def test_what_our_own_table_read_is_still_read(load):
    rows = [
        ("light.hall", "on"),
        ("sensor.heart_rate", "71"),
        ("sensor.smoke_status", "smoke"),
        ("binary_sensor.x1", "on"),
    ]
    content = "entity_id,state,last_changed\nbinary_sensor.hall_motion,off,2025-03-03 08:00:00\n"
    content += "".join(f"{name},{state},2025-03-03 09:{n}0:00\n" for n, (name, state) in enumerate(rows))
    recording = load(content)
    assert {one.kind.value for one in recording.sensors["resident"].values()} == {
        "motion",
        "light",
        "pulse",
        "smoke",
        "other",
    }
    assert load("entity_id,state,last_changed\nHall,on,2025-03-03 08:00:00\n").files[0].format == "CSV"
    assert len(load("entity_id,state,last_changed\nbinary_sensor.hall_motion,on,2025-03-03T08:00:00Z\n").readings) == 1


def test_device_classes_units_and_presses_are_used(tmp_path):
    warmth, pendant = "sensor.lounge_t", "event.pendant"
    states = [(T, "binary_sensor.x1", "off", {"device_class": "smoke"}), (T, "light.hall", "on"), (T, "sun.sun", None)]
    states += [(T, warmth, "68", {"device_class": "temperature", "unit_of_measurement": "°F"})]
    states += [(T, "binary_sensor.car_door", "off", {"device_class": "door"}), (T + 9, "binary_sensor.car_door", "on")]
    states += [(T, pendant, f"{utc(T - 9999)}Z", {"event_type": "single"}), (T + 50, pendant, f"{utc(T + 50)}Z")]
    path = database(tmp_path, states)
    assert told(path) == [("binary_sensor.x1", 0, 0), (pendant, 50, None), (warmth, 0, 20)]
    recording = read([path], ZONE)
    assert [one.kind for one in recording.sensors["resident"].values()] == ["smoke", "help", "temperature"]
    assert max(recording.files[0].skipped.values()) == 4


def test_a_button_is_known_by_its_presses_since_the_recorder_keeps_no_list_of_them(tmp_path):
    presses = {"event.bedside_action": "single", "event.keypad_action": "emergency", "event.backup": "completed"}
    states = [
        (time, entity, f"{utc(time)}Z", {"event_type": press, "friendly_name": entity[6:]})
        for entity, press in presses.items()
        for time in (T, T + 50)
    ]
    sensors = read([database(tmp_path, states)], ZONE).sensors["resident"].values()
    kinds = {one.name: one.kind for one in sensors}
    assert kinds == {"event.bedside_action": "button", "event.keypad_action (help)": "help"}


def test_one_person_s_tracker_gives_fixes(tmp_path):
    def walk(entity, lat):
        return [(T + 60 * n, entity, "not_home", {"latitude": lat + n / 1000, "longitude": -1.0}) for n in range(4)]

    path = database(tmp_path, SHORT + walk("device_tracker.adas_phone", 52) + walk("device_tracker.bob", 40))
    assert read([path], ZONE, "Ada Byron").readings["lat"].drop_nulls().to_list() == [52.001, 52.002, 52.003]
    unnamed = read([path], ZONE)
    assert "lat" not in unnamed.readings.columns
    assert any("several people have trackers" in sentence for sentence in unnamed.files[0].guessed)


@pytest.mark.parametrize("is_running", [False, True])
def test_the_database_and_its_folder_are_left_as_they_were(tmp_path, is_running):
    path = tmp_path / "home ?#.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        fill_recorder(connection, SHORT)  # it is all in the log until this is closed
        if not is_running:
            connection.close()
        before = {file: file.read_bytes() for file in tmp_path.iterdir()}
        assert len(told(path)) == 3
        assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def tarred(files, mode="w"):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode=mode) as archive:
        for name, data in files.items():
            (entry := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return content.getvalue()


def test_a_backup_gives_its_log_and_its_areas(tmp_path, load):
    entity = "binary_sensor.x1"
    with closing(sqlite3.connect(tmp_path / "db")) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        fill_recorder(connection, [(time, entity, state, {"device_class": "motion"}) for time, _, state in SHORT])
        files = {f"data/home-assistant_v2.{name}": (tmp_path / name).read_bytes() for name in ("db", "db-wal")}
    for kind, data in {
        "area": {"areas": [{"id": "a", "name": "Küche"}]},
        "entity": {"entities": [{"entity_id": entity, "area_id": "a"}]},
    }.items():
        files[f"data/.storage/core.{kind}_registry"] = json.dumps(
            {"key": f"core.{kind}_registry", "data": data}
        ).encode()
    inner = tarred(files | {"data/configuration.yaml": b"default_config:\n"}, "w:gz")
    recording = load(tarred({"backup.json": b'{"slug": "a", "protected": false}', "homeassistant.tar.gz": inner}))
    assert (len(recording.readings), recording.sensors["resident"][entity].room_type) == (3, "kitchen")
    with pytest.raises(InputError, match="encrypted"):
        load(tarred({"backup.json": b'{"slug": "a", "protected": true}', "homeassistant.tar.gz": bytes(range(256))}))


def test_an_old_schema_is_read_and_another_database_refused(tmp_path):
    with closing(sqlite3.connect(old := tmp_path / "old.db", isolation_level=None)) as connection:
        connection.execute("CREATE TABLE states (entity_id, state, attributes, last_changed, last_updated)")
        rows = [(entity, state, utc(time), utc(time)) for time, entity, state in SHORT]
        connection.executemany("INSERT INTO states VALUES (?, ?, '{}', ?, ?)", rows)
        assert told(old) == [(HALL, 0, 0), (HALL, 60, 1), (HALL, 90, 0)]
        connection.executescript("ALTER TABLE states RENAME TO other; CREATE VIEW states AS SELECT * FROM other")
    with pytest.raises(InputError, match=r"not Home Assistant's recorder. We read"):
        told(old)


def test_a_damaged_page_costs_only_its_rows(tmp_path):
    path = database(tmp_path, states_of(routine(3)))
    whole, data = set(told(path)), bytearray(path.read_bytes())
    leaves = [start for start in range(4096 * 9, len(data), 4096) if data[start] == 13]
    data[leaves[3] : leaves[3] + 4096] = bytes(4096)
    path.write_bytes(data)
    assert len(whole) > len(whole & set(told(path))) > 0.85 * len(whole)
    assert read([path], ZONE).files[0].skipped["damaged parts of the database"] == 1


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    return [write(folder, SHORT).read_bytes() for write in (download, database)]


@settings(max_examples=30, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 1), st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=4)), max_size=5))
def test_any_damage_gives_a_result_or_a_clear_error(load, sound, which, damage):
    data = bytearray(sound[which])
    used = [n for n, byte in enumerate(data) if byte]
    for share, new in damage:
        place = used[int(share * (len(used) - 1))]
        data[place : place + len(new)] = new
    with suppress(InputError):
        assert len(load(bytes(data)).readings) <= 3


@pytest.mark.parametrize(
    ("name", "form", "texts"),
    [
        (HALL, Form.WORD, "on off"),
        (DOOR, Form.SWITCH, "on off"),
        (SMOKE, Form.WORD, "on off"),
        ("sensor.hob_power", Form.AMOUNT, "0 5.5"),
    ],
)
def test_plain_changes_taken_together_are_as_the_live_rules_give_them(name, form, texts):
    signal, random = Signal(name, name, form, guess_sensor(name).kind), np.random.default_rng(0)
    times = T + random.choice([0, 0.0004, 0.001, 0.002, 3, 9, 61.23456], 3000).cumsum()
    odd = random.choice([*texts.split(), "unavailable", "unknown", "nonsense", "2e15"], len(times))
    written = np.where(random.random(len(times)) < 0.15, odd, np.resize(texts.split(), len(times)))
    states = States(name, times, pl.Series(written), random.random(len(times)) < 0.03)
    together, singly = (Replay(Notes(), knows_kinds=True, began=T) for _ in range(2))
    assert not list(together.readings(signal, [states]))
    reader = Reader(Changes(singly, {}), T, T)
    for row in range(len(states)):
        reader.read(signal, states.step(row))
    assert len(expected := singly.rest()) > 1500
    assert together.rest().equals(expected)


def test_a_download_in_any_order_is_sorted_across_its_blocks(tmp_path, monkeypatch):
    expected = told(path := download(tmp_path, states_of(routine(1))))
    header, *lines = path.read_text().splitlines(keepends=True)
    path.write_text(header + "".join(np.random.default_rng(0).permutation(lines)))
    monkeypatch.setattr(ha_download, "_BLOCK_BYTES", 5000)
    monkeypatch.setattr(ha_sorting, "PIECE_ROWS", 100)
    assert told(path) == expected
