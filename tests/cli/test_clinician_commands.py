"""Entries and the report, from files and from the database."""

import csv
import io
import json
import zipfile
from datetime import date
from pathlib import Path

import pytest

from hearthwatch.simulate import Story, simulate

WHO = ("--person", "Ada (simulated)")
SETTINGS = """
zone = "Europe/London"
identity = { full_name = "Ada Example (simulated)", birth_date = 1941-06-14 }
events = [{ name = "A new tablet", from = 2025-04-01 }]
care_visits = [{ at = "08:00", until = "09:00", from = 2025-03-03 }]
"""


@pytest.fixture
def files(run):
    simulate(days=60, start=date(2025, 3, 3)).readings.write_csv("home.csv")
    Path("scores.csv").write_text("date,MoCA\n2025-03-10,26\n")
    Path("settings.toml").write_text(SETTINGS)
    return ("home.csv", "scores.csv", *WHO, "--settings", "settings.toml")


def tables(path):
    with zipfile.ZipFile(path) as archive:
        return {name: list(csv.reader(io.StringIO(archive.read(name).decode()))) for name in archive.namelist()}


def test_files_and_the_database_give_the_same_report(run, files):
    period = ("--from", "2025-03-10", "--to", "2025-04-27")
    said = run("report", *files, *period, "--tables", "files.zip")
    assert "1 score added" in run("import", *files)
    assert "0 scores added, 1 already known" in run("import", *files)
    run("report", *WHO, *period, "--tables", "stored.zip", "--fhir", "r.json", "--html", "r.html")
    assert said.startswith("Ada Example (simulated), 10 Mar to 27 Apr 2025")
    assert tables("files.zip") == tables("stored.zip")
    assert tables("stored.zip")["scores.csv"][1][1:] == ["2025-03-10", "MoCA", "26.0"]
    assert json.loads(Path("r.json").read_text())["entry"][1]["resource"]["birthDate"] == "1941-06-14"
    assert Path("r.html").stat().st_mode & 0o077 == 0
    assert "the clinician's report" in run("person", "looks", WHO[1])


def test_a_report_needs_readings_in_its_period_and_keeps_its_inputs(run, files):
    assert "no readings by the end" in run("report", *files, "--to", "2024-01-01", status=2)
    assert "before the period begins" in run("report", *files, "--from", "2026-01-01", status=2)
    assert "would be lost" in run("report", *files, "--html", "scores.csv", status=2)
    assert "only clinical scores" in run("report", "scores.csv", status=2)


def test_one_persons_identity_is_never_given_to_several(run, files):
    Path("two.csv").write_text("person,time,sensor\nA,2025-03-03 09:00,Hall\nB,2025-03-03 09:00,Hall\n")
    for command in ("analyse", "import"):
        assert "[people.NAME]" in run(command, "two.csv", "--settings", "settings.toml", status=2)


@pytest.mark.parametrize(
    ("command", "arguments", "shown"),
    [
        ("score", ("add", "mmse", "27", "--on", "2025-03-04"), "MMSE  27"),
        ("event", ("add", "In hospital", "--from", "2025-03-04", "--to", "2025-03-09"), "In hospital"),
        ("care", ("add", "--at", "22:30", "--until", "6:00", "--from", "2025-03-04", "--days", "Mon,thu"), "mon,thu"),
        ("limit", ("add", "oxygen", "--low", "88"), "oxygen"),
        ("identity", ("set", "--record-number", "SIM 9"), "SIM 9"),
    ],
)
def test_an_entry_is_added_listed_and_removed(run, command, arguments, shown):
    run("person", "add", WHO[1], "--tz", "UTC")
    key = run(command, *arguments, *WHO).split()[-1].rstrip(".")
    assert shown in run(command, "list", *WHO)
    run(command, "remove", key, *WHO)
    assert run(command, "list", *WHO) == "Nothing is entered.\n"
    assert "no such" in run(command, "remove", key, *WHO, status=2)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (("score", "add", "MoCA", "31", "--on", "2025-03-04"), "between 0 and 30"),
        (("score", "add", "IQ", "100", "--on", "2025-03-04"), "'TUG', 'RBANS', 'MMSE' or 'MoCA'"),
        (("score", "add", "MoCA", "25", "--on", "2095-03-04"), "in the future"),
        (("event", "add", "x", "--from", "2025-03-04", "--to", "2025-03-01"), "should not come before"),
        (("care", "add", "--at", "9:00", "--until", "8:00", "--from", "2025-03-04"), "at most 12 hours"),
        (("limit", "add", "body_temperature", "--high", "100.4"), "are in °C"),
        (("limit", "add", "door", "--high", "1"), "limits can be set for"),
    ],
)
def test_a_bad_entry_is_refused(run, arguments, problem):
    run("person", "add", WHO[1], "--tz", "UTC")
    assert problem in run(*arguments, *WHO, status=2)


def test_the_summary_of_a_report_quotes_an_alert_that_is_still_open(run):
    simulate(Story("infection", day=54), days=60, start=date(2025, 3, 3)).readings.write_csv("ill.csv")
    command = ("report", "ill.csv", "--tz", "Europe/London")
    assert any(line.startswith("Still open") and "bathroom" in line for line in run(*command).splitlines())
    assert "bathroom" not in run(*command, "--to", "2025-04-20").partition("Still open")[2].partition("\n\n")[0]
