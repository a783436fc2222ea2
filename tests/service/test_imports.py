"""Storing imports and undoing them, on both databases. Everyone is simulated."""

import csv
import signal
import subprocess
import sys
from datetime import date, timedelta

import numpy as np
import pytest
from histories import bring_to, frame
from live import Household
from support import FIRST, HOUR, at, collapse, routine, walk, without
from writers_tables import recorder_db

from hearthwatch.model.entries import ScoreEntry
from hearthwatch.model.errors import ConflictError, NotFoundError
from hearthwatch.model.settings import Scheduled
from hearthwatch.service.editing import entering, marking, scheduling, settings
from hearthwatch.service.imports import undoing
from hearthwatch.service.imports.import_report import person_lines
from hearthwatch.service.rows import Row
from hearthwatch.service.stepping.step import Stepper
from hearthwatch.service.upkeep import retention
from hearthwatch.service.views import exports
from hearthwatch.store import backup, entries, imports, schema, sensors
from hearthwatch.store.chunks import stretches
from hearthwatch.store.chunks.shapes import FIXES, READINGS

on_sqlite = pytest.mark.parametrize("db", ["sqlite"], indirect=True)
LIFE = routine(24)


def days(first, last):
    return [row for row in LIFE if at(first, 0) <= row[0] < at(last + 1, 0)]


def track(first, last, accuracy=10.0):
    times = np.arange(at(first, 0), at(last + 1, 0), 1800.0)
    return [(time, 51.5 + time % 7 / 1e5, -0.1, accuracy) for time in times.tolist()]


def undo(home, number):
    undone = undoing.undo(home.db, home.person, number, home.clock.now)
    assert Stepper(home.db).catch_up(home.person.id, home.clock.now) is None
    home.hub.settle()
    return undone


def held(home):
    """The three exports and the sensors, without what differs between two people."""

    def read(connection, access):
        found = {
            what: list(csv.DictReader("".join(exports.export(connection, access, what)).splitlines()))
            for what in exports.Export
        }
        for row in (row for rows in found.values() for row in rows):
            row.pop("person"), row.pop("id", None)
        found["alerts"].sort(key=str)
        theirs = sensors.load(connection, home.person.id).values()
        return found | {"sensors": [(one.sensor, one.first_at, one.last_at) for one in theirs]}

    return home.act(read)


def listed(home):
    with home.db.read() as connection:
        return imports.load(connection, home.person.id)


def supplied(home, shape):
    return shape.load(row.block for row in home.rows(schema.supplies) if row.is_fixes == shape.is_fixes)


def twins(db, day=40):
    return Household(db, "Ada (simulated)", at(day, 9)), Household(db, "Bea (simulated)", at(day, 9))


PARTS = {
    "early": frame(days(0, 3), track(0, 1)),
    "middle": frame([*days(2, 8), (at(5, 9), "Smoke Alarm", 1.0)], track(1, 3, accuracy=25.0), label="busy"),
    "late": frame(days(12, 14), room="attic"),
    "scales": frame([(at(day, 8), "Weight", 60.0) for day in (1, 18)], unit="kg"),
}


@pytest.mark.parametrize(
    ("db", "order", "undone"),
    [
        *((db, "early middle late", "middle") for db in ("sqlite", "postgresql")),
        ("sqlite", "middle early late", "middle late"),
        ("sqlite", "late scales early", "late"),
        ("sqlite", "scales middle early", "early middle"),
        ("sqlite", "early middle scales", "early scales"),
        ("postgresql", "late middle", "late middle"),
    ],
    indirect=["db"],
)
def test_an_undone_import_leaves_what_a_store_that_never_had_it_holds(db, order, undone):
    home, never = twins(db)
    numbers = {name: bring_to(home, PARTS[name]).number for name in order.split()}
    for name in order.split():
        if name not in undone:
            bring_to(never, PARTS[name])
    assert held(home) != held(never)
    for name in undone.split():
        undo(home, numbers[name])
    assert held(home) == held(never)
    assert {row.import_id for row in home.rows(schema.supplies) if row.person_id == home.person.id} == {
        number for name, number in numbers.items() if name not in undone
    }


@pytest.mark.parametrize("is_sent_first", [True, False])
def test_what_a_sender_also_supplied_stays_whether_it_came_before_or_after(db, is_sent_first):
    homes = home, never = twins(db, 8)
    sent = [Row(float(time), name) for time, name, _ in without(days(6, 8), home.clock.now)]
    sent += [Row(time, lat=lat, lon=lon, accuracy=5.0) for time, lat, lon, _ in track(7, 7)]
    file = frame(without(days(2, 8), home.clock.now - HOUR), track(6, 7), room="attic")
    if not is_sent_first:
        bring_to(home, file)
    for one in homes:
        one.hub.receive(one.person, sent[:-30])
        one.hub.settle()
        one.hub.receive(one.person, sent[-30:])  # these are still in the inbox
    if is_sent_first:
        bring_to(home, file)
    undone = undo(home, 1)
    assert undone.readings == len(days(2, 5)) + len(track(6, 6))
    assert held(home) == held(never)
    assert home.rows(schema.supplies) == []


@on_sqlite
def test_the_gap_that_a_file_filled_comes_back(db):
    homes = home, never = twins(db, 3)
    for one in homes:
        one.learn(days(0, 2))
    for one in homes:
        one.restart(at(5, 23.9))
    for one in homes:
        one.send(walk(at(5, 23.9), "Bedroom"))
    bring_to(home, frame(days(3, 4)))
    assert held(home)["days"][3]["coverage"] != held(never)["days"][3]["coverage"]
    undo(home, 1)
    assert held(home) == held(never)


@on_sqlite
@pytest.mark.parametrize("is_other_first", [True, False])
def test_a_recorders_downtime_is_a_gap_for_as_long_as_no_other_file_covers_it(db, tmp_path, is_other_first):
    home, never = twins(db)
    rows = without(days(0, 4), at(2, 9), at(3, 10))
    entities = [(time, f"binary_sensor.{name.lower()}_motion") for time, name, _ in rows if "Door" not in name]
    states = [(time + n, entity, state) for time, entity in entities for n, state in enumerate(("on", "off"))]
    runs = [(at(0, 0), at(2, 9.1), False), (at(3, 9.9), at(5, 0), False)]
    export, other = recorder_db(tmp_path / "ha.db", states, runs), frame(days(2, 3))
    bring_to(never, export)
    assert never.alerts("stillness") == []
    for source in (other, export) if is_other_first else (export, other):
        bring_to(home, source)
    assert held(home)["days"][3]["coverage"] != held(never)["days"][3]["coverage"]
    undo(home, 1 if is_other_first else 2)
    assert held(home) == held(never)
    undo(home, 2 if is_other_first else 1)
    assert [mark for mark in home.rows(schema.marks) if mark.person_id == home.person.id] == []


def test_a_score_stays_if_another_file_or_a_clinician_gave_it(home, tmp_path):
    for name, rows in {"a": (21, 22, 23), "b": (22, 24)}.items():
        (tmp_path / name).write_text("date,test,score\n" + "".join(f"2025-01-{n},MoCA,{n}\n" for n in rows))
    assert [bring_to(home, tmp_path / name).scores for name in "ab"] == [(3, 3), (1, 2)]
    home.act(entering.add, ScoreEntry(test="MoCA", value=23, on=date(2025, 1, 23)), home.clock.now)
    assert undo(home, 1).scores == 1
    with home.db.read() as connection:
        assert sorted(one.entry.value for one in entries.load(connection, home.person.id)) == [22, 23, 24]
    with pytest.raises(ConflictError, match="already"):
        undo(home, 1)
    with pytest.raises(NotFoundError, match="no import 3"):
        undo(home, 3)


@on_sqlite
def test_a_sensor_that_the_schedule_names_stays(db):
    home = Household(db, now=at(3, 9))
    bring_to(home, frame([(at(1, 8), "Pillbox", None), (at(1, 9), "Kitchen", None)]))
    home.act(scheduling.add, Scheduled(name="tablets", sensor="Pillbox", at="08:00"), None, None, home.clock.now)
    assert "The sensor Pillbox stays, since the schedule names it." in undo(home, 1).lines()
    assert [row.name for row in home.rows(schema.sensors)] == ["Pillbox"]


@on_sqlite
def test_a_dry_run_counts_as_the_import_does(db, monkeypatch):
    monkeypatch.setattr("hearthwatch.formats.gathering.PIECE_ROWS", 101)
    home = Household(db, now=at(2, 9))
    home.send(days(0, 0))
    home.act(marking.pause, 2, at(1, 12))
    file = frame([*days(0, 2), *days(1, 1)], track(1, 1))
    before = [home.rows(table) for table in schema.metadata.sorted_tables if table is not schema.hub]
    dry = bring_to(home, file, dry_run=True)
    assert [home.rows(table) for table in schema.metadata.sorted_tables if table is not schema.hub] == before
    real = bring_to(home, file)
    assert (dry.added, dry.repeated, dry.survey) == (real.added, real.repeated, real.survey)
    assert real.survey.paused == 2 * sum(at(1, 12) <= row[0] < at(1, 14) for row in LIFE) + 4
    assert len(held(home)["readings"]) == len(days(0, 0)) + real.added
    for shape in (READINGS, FIXES):
        times = shape.micros_of(supplied(home, shape)) / 1e6
        assert not ((times >= at(1, 12)) & (times < at(1, 14))).any()


def test_what_is_kept_for_undoing_goes_with_retention_and_erasure(db):
    home = Household(db, now=at(12, 9))
    bring_to(home, frame(days(0, 11), track(0, 11)))
    with db.write() as connection:
        settings.change(connection, home.person, settings.Changes(keep_readings_days=7, keep_fixes_days=2), at(12, 9))
    home.hub.settle()
    retention.apply(db, at(12, 9))
    assert supplied(home, FIXES)[:, 0].tolist() == [fix.time for fix in home.fixes()] != []
    assert supplied(home, FIXES)[0, 0] == at(10, 9)
    assert len(supplied(home, READINGS)) == sum(row.count for row in home.rows(schema.chunks)) < len(days(4, 11))
    retention.erase_positions(db, home.person.id, at(12, 9))
    assert not len(supplied(home, FIXES))
    assert undo(home, 1).is_past_retention
    assert held(home)["readings"] == []
    retention.erase(db, home.person.id)
    assert home.rows(schema.imports) == []


@on_sqlite
def test_an_import_can_be_undone_after_a_restore(db, tmp_path):
    home = Household(db, now=at(9, 9))
    bring_to(home, PARTS["early"])
    before = held(home)
    bring_to(home, PARTS["middle"])
    backup.back_up(db, tmp_path / "copy")
    undo(home, 1)
    backup.restore(db, tmp_path / "copy", tmp_path / "spare")
    undo(home, 2)
    assert held(home) == before


def test_a_reading_that_is_filed_while_a_stretch_is_worked_on_is_kept(db, monkeypatch):
    home, adding, late = Household(db, now=at(9, 9)), stretches.adding, [(at(1, 3), "Porch", None), days(1, 1)[5]]

    def meanwhile(*arguments, **options):
        if late:
            home.send([late.pop(), late.pop()])
        return adding(*arguments, **options)

    monkeypatch.setattr(stretches, "adding", meanwhile)
    assert bring_to(home, frame(days(1, 1))).added == len(days(1, 1)) - 1
    undo(home, 1)
    assert len(held(home)["readings"]) == 2


_KILLED = """
import os, signal, sys
from hearthwatch.cli import main
from hearthwatch.store.chunks import stretches
write, calls = stretches.write, []
def dying(*arguments):
    write(*arguments)
    calls.append(1)
    if len(calls) == 2:
        os.kill(os.getpid(), signal.SIGKILL)
stretches.MOST_DAYS, stretches.write = 2, dying
main(sys.argv[1:])
"""


def kill(home, *command):
    asked = [sys.executable, "-c", _KILLED, *map(str, command), "--db", home.db.address, "--person", home.person.name]
    assert subprocess.run(asked, check=False).returncode == -signal.SIGKILL


def test_a_killed_import_is_unfinished_and_is_then_finished_or_undone(db, tmp_path):
    home, whole = twins(db)
    frame(days(0, 5)).write_csv(file := tmp_path / "history.csv")
    kill(home, "import", file)
    assert [(one.state, one.added) for one in listed(home)] == [("unfinished", len(days(0, 1)))]
    if db.path:
        bring_to(home, file), bring_to(whole, file)
        assert [(one.state, one.added) for one in listed(home)] == [("done", len(days(0, 5)))]
        assert held(home) == held(whole)
        kill(home, "imports", "undo", 1)
        assert listed(home)[0].state == "partly undone"
        with pytest.raises(ConflictError, match="partly undone"):
            bring_to(home, file)
    undo(home, 1)
    assert not any(held(home).values())


def watched(db, hook, rows):
    home = Household(db, now=at(20, 0))
    home.carer("Ben", hook.url("ben"))
    home.learn(rows)
    return home


def test_history_sends_no_old_alarm_to_a_watched_home_until_a_sensor_says_so_too(db, hook):
    home = watched(db, hook, [*without(days(20, 21), at(21, 18)), (at(21, 13), "Smoke Alarm", 0)])
    alarms = [(at(21, 14), "Smoke Alarm", 1), (at(21, 15), "Help Button", 1), (at(21, 15.1), "Help Button", 0)]
    cold = [(at(20, hour), "Hall Temperature", 5) for hour in range(10, 16)]
    bring_to(home, frame([*days(10, 19), *alarms, *cold], track(19, 19)))
    home.live(walk(at(21, 18.1), "Lounge", "Kitchen"))
    assert {row.cause for row in home.alerts("home")} >= {"smoke", "help"}
    assert hook.titles() == []
    home.send(alarms[1:])
    assert len([title for title in hook.titles() if "URGENT" in title]) == 1
    home.live([(at(21, 18.2), "Smoke Alarm", 1)])
    assert {row.cause for row in home.alerts("home") if row.told_at} == {"smoke", "help"}


@on_sqlite
def test_history_and_its_undoing_leave_open_alarms_as_they_are(db, hook):
    rows, last = collapse(routine(36), at(35, 13), "Lounge", "Kitchen", "Hallway", "Kitchen")
    home = watched(db, hook, without(rows, 0, at(18, 0)))
    home.live([(last + 60, "Leak", 1)])
    while not home.alerts("stillness") or home.alerts("stillness")[-1].level != "urgent":
        home.wait_until(home.clock.now + 600)

    def standing():
        return [
            (row.id, row.level, row.told_at) for row in home.alerts() if row.told_at and not row.closed_at
        ], hook.titles()

    before, naps = standing(), days(0, 17)
    for day in range(18):  # which teach that such a silence is usual
        naps = [
            *without(naps, at(day, 12.9), at(day, 19)),
            *walk(at(day, 12.9), "Lounge", "Kitchen", "Hallway", "Kitchen"),
        ]
    bring_to(home, frame(naps))
    assert standing() == before
    undo(home, 1)
    assert standing() == before
    bring_to(home, frame(naps))
    home.live(walk(home.clock.now + 60, "Hallway", "Lounge", "Bedroom"))
    assert home.alerts("stillness")[-1].closed_at is not None


@on_sqlite
def test_a_sheet_that_is_much_unlike_an_earlier_one_names_it(db, tmp_path):
    home, sheet = Household(db, "Ada (simulated)", at(40, 9)), tmp_path / "chart.csv"
    conflicts = []
    for weight, score in ((160, 12), (60, 21)):
        sheet.write_text(f"Date,Weight (kg),Pills,MMSE\n{FIRST},60,yes,\n{FIRST + timedelta(1)},{weight},yes,{score}\n")
        conflicts.append(bring_to(home, sheet).conflicts)
    assert conflicts == [{}, {1: (2, False)}]
    assert "undo import 1" in "".join(person_lines(bring_to(home, sheet, dry_run=True)))
    undo(home, 1)
    assert not bring_to(home, sheet).conflicts


@on_sqlite
@pytest.mark.parametrize(("first_day", "is_corrected"), [(0, True), (1, False)])
def test_a_corrected_sheet_replaces_one_that_it_otherwise_repeats(db, tmp_path, first_day, is_corrected):
    def sheet(days, weight, score):
        rows = [f"{FIRST + timedelta(n)},{weight if n == 2 else 60},yes,{score if n == 3 else ''}\n" for n in days]
        (path := tmp_path / f"{weight}.csv").write_text("Date,Weight (kg),Pills,MMSE\n" + "".join(rows))
        return path

    home, fresh = (Household(db, f"{name} (simulated)", at(40, 9)) for name in ("Ada", "Bea"))
    corrected = sheet(range(first_day, 7), 61, 21)
    bring_to(home, sheet(range(6), 161, 12))
    assert ("would be undone" in "".join(person_lines(bring_to(home, corrected, dry_run=True), True))) == is_corrected
    bring_to(home, corrected), bring_to(fresh, corrected)
    assert [one.state for one in listed(home)] == ["undone" if is_corrected else "done", "done"]
    assert (held(home) == held(fresh)) == is_corrected
    with db.read() as connection:
        scores = {one.entry.value for one in entries.load(connection, home.person.id, ScoreEntry)}
    assert scores == ({21} if is_corrected else {12, 21})


@on_sqlite
@pytest.mark.parametrize("is_imported", [True, False])
def test_the_end_of_an_imported_table_is_not_sent_as_a_stopped_watch(db, hook, is_imported):
    home = Household(db, now=at(19, 22), notices_downtime=False)
    home.carer("Ben", hook.url("ben"))
    steps = [(at(day, 21), "Watch steps", 4000.0 + day) for day in range(20)]
    home.send([(at(19, 22), "Lounge Temperature", 20.0)])
    bring_to(home, frame(steps)) if is_imported else home.send(steps)
    home.wait_until(at(24, 13))
    (alert,) = [one for one in home.alerts() if one.cause == "wearable_stopped"]
    assert (alert.told_at is None) == is_imported
    assert any("watch or band" in one["message"] for one in hook.received if "Daily" not in one["title"]) != is_imported


@on_sqlite
@pytest.mark.parametrize(("resumes", "is_sent"), [(at(23, 0), True), (at(23, 19), False)])
def test_a_notice_that_an_import_left_open_is_sent_if_live_readings_follow_without_a_break(db, hook, resumes, is_sent):
    rows = without(LIFE, at(20, 0), sensors={"Fridge Door", "Kitchen"})
    rows = sorted(rows + [step for day in range(20, 24) for step in walk(at(day, 9), "Kitchen", "Fridge Door")])
    home = Household(db, now=at(23, 15), notices_downtime=False)
    home.carer("Ben", hook.url("ben"))
    bring_to(home, frame(without(rows, at(23, 15))))
    (notice,) = [one for one in home.alerts() if one.level == "notice" and one.closed_at is None]
    assert at(21, 0) < notice.raised_at < at(23, 0) and notice.told_at is None
    home.clock.now = at(23, 21)
    home.send([row for row in rows if resumes <= row[0] < at(23, 21)])
    home.wait_until(at(23, 21.1))
    assert any(one.told_at for one in home.alerts() if one.id == notice.id) == is_sent
