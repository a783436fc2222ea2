import csv
import io
import json
import subprocess
import sys
from datetime import date

import polars as pl
import pytest
from support import routine

from hearthwatch import insights
from hearthwatch.analysis import analyse
from hearthwatch.insights import INSIGHTS
from hearthwatch.model.errors import InputError
from hearthwatch.simulate import simulate
from hearthwatch.store import schema

ADA, ZONE = "Ada (simulated)", "Europe/London"
IN_ZONE = ("--tz", ZONE)


def save(rows, path):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("time", "sensor", "value"), *rows])
    return path


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return save(routine(63), tmp_path_factory.mktemp("home") / "home.csv")


def test_the_list_gives_every_insight_with_its_options():
    listed = subprocess.run([sys.executable, "-m", "hearthwatch", "insight"], capture_output=True, text=True).stdout
    assert [name for name in (*INSIGHTS, "occupants") if f"\n{name} " not in "\n" + listed] == []
    assert "until=DATE" in listed and "long_only=false" in listed and "profile_days=28" in listed


def test_help_imports_nothing_heavy():
    program = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr)); "
    program += "from hearthwatch.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "insight", "--help"], capture_output=True, text=True)
    imported = set(done.stderr.split())
    assert "--csv" in done.stdout and "hearthwatch.cli.insight" in imported
    assert imported & {"numpy", "polars", "numba", "sqlalchemy", "scipy"} == set()


def test_files_the_store_and_python_agree_on_every_insight(run, file, db):
    run("import", file, "--person", ADA, *IN_ZONE)
    analysis, enough = analyse(file, ZONE, person=ADA), set()
    for name in INSIGHTS:
        stored = json.loads(run("insight", name, "--person", ADA, "--json"))
        assert stored == json.loads(run("insight", name, file, "--person", ADA, *IN_ZONE, "--json")), name
        assert stored["summary"] == list(analysis.insight(name).summary)
        assert stored["enough"] != stored["summary"][0].startswith("Not enough to say: ")
        assert stored["summary"][0] in run("insight", name, "--person", ADA)
        enough |= {name} if stored["enough"] else set()
    assert enough >= {"movement", "leavings", "routines", "next_step", "profile"}
    with db.read() as connection:
        assert {f"the insight {name}" for name in INSIGHTS} == {
            row.what for row in connection.execute(schema.looks.select())
        }


@pytest.mark.parametrize("name", INSIGHTS)
def test_one_reading_is_not_enough_to_say(run, tmp_path, name):
    file = save([("2025-03-01 09:00:00", "Hall Motion", None)], tmp_path / "one.csv")
    assert "Not enough to say: " in run("insight", name, file, *IN_ZONE)
    assert run("insight", name, file, *IN_ZONE, "--csv", "any") == ""


def test_a_period_and_options_are_applied(run, file):
    run("import", file, "--person", ADA, *IN_ZONE)
    for source in ((file, *IN_ZONE), ("--person", ADA)):
        found = json.loads(run("insight", "movement", *source, "--from", "2025-03-10", "--to", "2025-04-06", "--json"))
        assert (found["from"], found["to"]) == ("2025-03-10T00:00:00+00:00", "2025-04-07T00:00:00+01:00")
        assert "no readings" in run("insight", "movement", *source, "--to", "2024-01-01")
        assert "no readings" in run("insight", "movement", *source, "--from", "2026-01-01")
        assert "last 21 days" in run("insight", "next_step", *source, "--set", "days=21")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("sleep",), "no insight called 'sleep'. There are: movement, "),
        (("leavings", "--set", "weeks"), "KEY=VALUE"),
        (("leavings", "--set", "week=3"), "Its options are weeks, "),
        (("leavings", "--set", "weeks=3.5"), "weeks must be a whole number, not '3.5'"),
        (("leavings", "--set", "weeks=9999"), "260, not 9999"),
        (("leavings", "--set", "long_only=maybe"), "true or false"),
        (("movement", "--set", "deviations=nan"), "must be a number"),
        (("profile", "--set", "until=Tuesday"), "a date such as"),
        (("movement", "--json", "--csv", "days"), "not both"),
        (("movement",), "Give files of readings, or --person"),
        (("movement", "--person", "Nobody"), "no person called"),
        (("movement", "--person", ADA, *IN_ZONE), "are for files"),
        (("occupants",), "several people's readings"),
    ],
)
def test_bad_input_gets_one_clear_message(run, arguments, words):
    assert words in run("insight", *arguments, status=2)


def test_a_wrong_table_or_period_is_explained(run, file):
    assert "It gave: next_steps." in run("insight", "next_step", file, "--csv", "steps", status=2)
    assert "must come after" in run("insight", "drifts", file, "--from", "2025-04-02", "--to", "2025-04-01", status=2)


def test_occupants_are_told_apart_and_their_names_stay_text(run, tmp_path):
    names = ["=1+1 (simulated)", "Bea (simulated)"]
    homes = [simulate(days=14, seed=n).readings.with_columns(person=pl.lit(name)) for n, name in enumerate(names)]
    pl.concat(homes).write_csv(both := tmp_path / "both.csv")
    table = run("insight", "occupants", both, *IN_ZONE, "--set", "profile_days=7", "--csv", "accuracy")
    assert [row["person"] for row in csv.DictReader(io.StringIO(table))] == ["'" + names[0], names[1]]
    assert "Not enough to say" in run("insight", "occupants", both, *IN_ZONE)
    assert "There are 2 people. Choose one with --person" in run("insight", "movement", both, *IN_ZONE, status=2)
    assert names[1] in run("insight", "movement", both, *IN_ZONE, "--person", names[1])


def test_python_takes_typed_options(file):
    analysis = analyse(file, ZONE, person=ADA)
    earlier = analysis.insight("profile", ADA.upper(), weeks=1, until=date(2025, 4, 10))
    assert earlier == insights.study("profile", analysis.life(), {"weeks": "1", "until": "2025-04-10"})
    assert earlier.tables and earlier != analysis.insight("profile", weeks=1, until=None)
    with pytest.raises(InputError, match="no person called 'Bea'"):
        analysis.insight("profile", "Bea")
