import csv
import io
import json
import sqlite3
import time
from contextlib import closing
from operator import itemgetter

import polars as pl
from live import Household, free_port
from support import at, collapse, eventful, routine

from hearthwatch.store import schema

ADA = "Ada (simulated)"


def save(rows, name="home.csv"):
    with open(name, "w", newline="") as file:  # noqa: PTH123
        csv.writer(file).writerows([("time", "sensor", "value"), *rows])
    return name


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def dump(db):
    with closing(sqlite3.connect(db.path)) as connection:
        return list(connection.iterdump())


def test_an_import_gives_the_days_and_alerts_that_analyse_does(run, tmp_path):
    file = save(eventful()[0])
    run("analyse", file, "--tz", "Europe/London", "--person", ADA, "--days", "d.csv", "--alerts", "a.jsonl")
    run("import", file, "--tz", "Europe/London", "--person", ADA)
    assert pl.read_csv(run("export", "days", "--person", ADA).encode()).equals(pl.read_csv("d.csv"))
    lines = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    as_text = [{key: " ".join(v) if isinstance(v, list) else v or "" for key, v in line.items()} for line in lines]
    in_order = itemgetter("raised_at", "id")  # those of one moment come in no set order
    assert sorted(table(run("export", "alerts", "--person", ADA)), key=in_order) == sorted(as_text, key=in_order) != []


def test_importing_twice_changes_nothing(run, db, tmp_path):
    (tmp_path / "s.toml").write_text('coldest_c = 15\naway = [2025-03-04]\n[sensors.Lounge]\nroom = "snug"')
    (tmp_path / "fixes.csv").write_text("time,lat,lon\n2025-03-04 10:00,51.5,-0.1\n2025-03-04 10:00,51.5,-0.1")
    arguments = ("import", save(routine(5)), "fixes.csv", "--tz", "Europe/London", "--settings", "s.toml")
    assert f"{len(routine(5)) + 1:,} readings added, 1 already known" in run(*arguments)
    before = dump(db)
    assert "resident: 0 readings added" in run(*arguments)
    assert dump(db) == before
    assert "snug" in run("sensor", "list", "--person", "resident")


def test_an_export_can_be_imported_again_and_holds_no_formula(run, tmp_path):
    (tmp_path / "in.csv").write_text(
        "time,sensor,value,kind,room,unit,label,lat,lon,accuracy\n"
        "2025-03-04T10:00:00.25Z,Z1,1,smoke,attic,,cooking,,,\n"
        "2025-03-04T10:01:00Z,Lounge,68,,,°F,,,,\n"
        "2025-03-04T10:02:00Z,Freezer,-18.5,,,°C,,,,\n"
        "2025-03-04T10:03:00Z,,,,,,,51.5,-0.1,12\n"
    )
    run("import", "in.csv", "--person", "a", "--tz", "Europe/Paris")
    first = run("export", "readings", "--person", "a")
    assert "a,2025-03-04T11:01:00+01:00,Lounge,20,,,°C," in first
    (tmp_path / "out.csv").write_text(first.replace("\na,", "\nb,"))
    run("import", "out.csv")
    assert run("export", "readings", "--person", "B") == first.replace("\na,", "\nb,")
    run("import", save([(at(0, 9), "=cmd()", None)]), "--person", "@c")
    assert table(run("export", "readings", "--person", "@c"))[0].items() >= {("person", "'@c"), ("sensor", "'=cmd()")}


def test_history_teaches_and_sends_nothing_and_the_time_after_it_is_not_silence(run, db, hook):
    home = Household(db, now=at(30, 15))
    home.carer("Ben", hook.url("ben"))
    run("import", save([*routine(21), (at(20, 9), "Smoke Alarm", None)]), "--person", ADA)
    home.wait_until(at(31, 15))
    home.live([(at(31, 15), "Lounge Temperature", 20)])
    home.wait_until(at(33, 15))
    assert (hook.titles(), home.status().standing) == ([], "cannot tell")
    rows, last = collapse([], at(33, 15), "Lounge", "Kitchen", "Hallway", "Kitchen")
    home.live(rows)
    assert home.status().standing == "no open alerts"
    home.wait_until(last + 5 * 3600)
    assert hook.titles()[0] == f"URGENT: {ADA}"


def test_a_danger_left_open_by_history_is_sent_once_its_sensor_confirms_it(run, db, hook):
    home = Household(db, now=at(5, 15))
    home.carer("Ben", hook.url("ben"))
    cold = [(at(2, hour), "Lounge Temperature", 8) for hour in range(5)]
    run("import", save(routine(3) + cold), "--person", ADA)
    home.send([(home.clock.now, "Lounge", None)])
    assert (hook.titles(), home.status().standing) == ([], "look today")
    home.live([(home.clock.now + 60, "Lounge Temperature", 6), (home.clock.now + 120, "Lounge Temperature", 6)])
    assert hook.titles() == [f"URGENT: {ADA}"]


def test_a_row_dated_in_the_future_is_left_out(run):
    out = run("import", save([(time.time() - 60, "Hall", None), (time.time() + 86400, "Hall", None)]), "--tz", "UTC")
    assert "1 reading added, 1 dated in the future" in out


def test_a_file_that_names_nobody_is_not_given_to_a_stranger(run):
    run("person", "add", ADA, "--tz", "europe/london")
    assert "Give --person" in run("import", save(routine(2)), status=2)
    assert "already a person" in run("person", "add", ADA.upper(), "--tz", "UTC", status=2)
    for what in ("readings", "days", "alerts"):
        assert len(run("export", what, "--person", ADA).splitlines()) == 1
    assert "no person called 'Bea'" in run("export", "days", "--person", "Bea", status=2)


def test_from_nothing_to_a_test_message_and_an_answered_alert(run, db, hook):
    home = Household(db, now=time.time())
    run("account", "add", "Ben", "--role", "owner", "--no-password")
    run("channel", "add", hook.url("secret"), "--account", "ben", "--topic", "home,stillness", "--quiet", "off")
    assert run("channel", "test", 1).startswith("Sent.")
    run("channel", "add", f"json://127.0.0.1:{free_port()}", "--account", "ben")
    assert "could not be reached" in run("channel", "test", 2, status=1)
    assert "could not be reached" in run("channel", "messages")
    assert "secret" not in run("channel", "list")
    assert "as in 22:00-07:00" in run("channel", "set", 1, "--quiet", "late", status=2)
    home.send([(home.clock.now, "Smoke Alarm", 1)])
    assert hook.titles() == ["Hearthwatch: test", f"URGENT: {ADA}"]
    run("alert", "acknowledge", run("alert", "list").split()[0], "--note", "On my way")
    assert "acknowledged by the command line" in run("alert", "list", "--person", ADA)
    assert "saw their alerts" in run("person", "looks", ADA)


def test_a_persons_settings_consent_marks_pause_and_erasure(run, db):
    run("person", "add", ADA, "--tz", "Europe/London")
    assert "none recorded" in run("person", "list")
    assert "2025-01-31" in run("person", "consent", ADA, "--by", "Ben", "--authority", "attorney", "--on", "2025-01-31")
    assert "attorney" in run("person", "list")
    run("person", "consent", ADA, "--by", "Ada", "--authority", "withdrawn")
    assert "Consent has been withdrawn" in run("person", "list")
    assert "16.0" in run("person", "set", ADA, "--coldest-c", 16)
    assert "below hottest_c" in run("person", "set", ADA, "--hottest-c", 15, status=2)
    marked = run("mark", "add", "away", "--person", ADA, "--from", "2025-06-14", "--to", "2025-06-21")
    assert "from 2025-06-14 00:00 to 2025-06-22 00:00" in marked
    run("mark", "remove", marked.split()[-1].strip("."), "--person", ADA)
    assert "Paused until" in run("person", "pause", ADA, "--hours", 2)
    assert [line.split()[1] for line in run("mark", "list", "--person", ADA).splitlines()[1:]] == ["pause"] * 2
    run("backup", "copy")
    run("person", "erase", ADA, "--yes")
    assert "Nobody" in run("person", "list")
    assert "already there" in run("backup", "copy", status=2)
    run("restore", "copy")
    with db.read() as connection:
        assert [row.name for row in connection.execute(schema.people.select())] == [ADA]


def test_a_withdrawal_says_whether_it_stands_and_a_restore_that_it_may_be_lost(run):
    run("person", "add", ADA, "--tz", "UTC")
    consent = ("person", "consent", ADA, "--by", "Ada", "--authority")
    assert "changes nothing" not in run(*consent, "self", "--on", "2025-02-01")
    run("backup", "copy")
    earlier = run(*consent, "withdrawn", "--on", "2025-01-01")
    assert "changes nothing, since the record dated 2025-02-01" in earlier and "Only alarms" not in earlier
    later = run(*consent, "withdrawn")
    assert "Only alarms" in later and "changes nothing" not in later
    assert "Repeat any erasure or withdrawal" in run("restore", "copy")
