import csv
import io
import json
from pathlib import Path

import pytest
from support import at, routine

ADA = "Ada (simulated)"
WHO = ("--person", ADA)
TABLETS = ("morning tablets", *WHO, "--sensor", "pillbox", "--at", "8:00")
SETTINGS = '[[schedule]]\nname = "morning tablets"\nsensor = "PILLBOX"\nat = "08:00"\n'


@pytest.fixture
def imported(run):
    """The dose of Saturday 8 March was missed."""
    rows = routine(10) + [(at(day, 8.1), "Pillbox", None) for day in range(10) if day != 5]
    with Path("home.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("time", "sensor", "value"), *rows])

    def imported(settings=""):
        Path("settings.toml").write_text(settings)
        return run("import", "home.csv", *WHO, "--tz", "Europe/London", "--settings", "settings.toml")

    return imported


def missed(run):
    alerts = csv.DictReader(io.StringIO(run("export", "alerts", *WHO)))
    return [row["since"][:10] for row in alerts if (row["topic"], row["level"]) == ("medication", "notice")]


def test_a_step_covers_only_its_own_days(run, imported):
    imported()
    today = run("schedule", "add", *TABLETS, "--prompt").split()[-1].rstrip(".")
    assert missed(run) == []
    assert "already scheduled" in run("schedule", "add", *TABLETS, "--days", "Mon,thu", status=2)
    earlier = run("schedule", "add", *TABLETS, "--from", "2025-03-05", "--to", "2025-03-31").split()[-1].rstrip(".")
    assert missed(run) == ["2025-03-08"]
    (line,) = run("schedule", "list", *WHO).splitlines()[1:]
    assert line.split()[:8] == [today, "morning", "tablets", "Pillbox", "08:00", "all", "yes", "yes"]
    assert line.endswith("the command line")
    run("schedule", "remove", today, *WHO)
    assert run("schedule", "list", *WHO) == "Nothing is scheduled.\n"
    assert len(run("schedule", "list", *WHO, "--all").splitlines()) == 3
    assert "already ended" in run("schedule", "remove", earlier, *WHO, status=2)
    assert missed(run) == ["2025-03-08"]
    run("schedule", "remove", earlier, *WHO, "--mistake")
    assert missed(run) == []


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (("--at", "25:00"), "a time of day"),
        (("--days", "monday"), "'mon'"),
        (("--days", ""), "should list days"),
        (("--sensor", "Pilbox"), "no sensor called 'Pilbox'. Is it 'Pillbox'?"),
        (("--to", "2025-01-01"), "must end after it starts"),
    ],
)
def test_a_step_that_cannot_be_kept_is_refused(run, imported, option, words):
    imported()
    assert words in run("schedule", "add", *TABLETS, *option, status=2)


def test_a_settings_file_covers_the_history_once_and_a_change_begins_now(run, imported):
    imported(SETTINGS)
    assert missed(run) == ["2025-03-08"]
    listed = run("schedule", "list", *WHO, "--all")
    imported(SETTINGS)
    assert run("schedule", "list", *WHO, "--all") == listed
    imported(SETTINGS + 'days = ["mon"]\n')
    assert [line.split()[5] for line in run("schedule", "list", *WHO).splitlines()[1:]] == ["mon"]
    assert missed(run) == ["2025-03-08"]
    assert json.loads(run("insight", "medication", *WHO, "--json"))["enough"]


def test_criticality_is_stored_and_weighs_surprises(run, imported):
    imported("[sensors.Pillbox]\ncriticality = 0.25\n")
    assert "criticality is 0.25" in run("sensor", "set", "pillbox", *WHO, "--room", "kitchen")
    assert "criticality is 1." in run("sensor", "set", "Lounge", *WHO, "--criticality", "1")
    assert "less than or equal to 1" in run("sensor", "set", "Lounge", *WHO, "--criticality", "2", status=2)
    table = run("insight", "surprises", *WHO, "--set", "urgency=0", "--csv", "surprises")
    assert {row["criticality"] for row in csv.DictReader(io.StringIO(table)) if row["action"] == "lounge"} == {"1.0"}
