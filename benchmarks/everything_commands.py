"""The command line, for `everything.py`. Whole processes are timed against whole processes."""

import os
import shutil
from importlib.util import find_spec

import polars as pl
import postgres
import speed
from cohorts import cohort
from everything_inputs import ZONE, pandas_reading
from everything_timing import Baseline, command, python

from hearthwatch.insights import INSIGHTS
from hearthwatch.simulate import simulate

_OPEN = "import sys, sqlalchemy as s; s.create_engine('sqlite:///' + sys.argv[1]).connect().execute(s.text('SELECT 1'))"
_COPY = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).backup(sqlite3.connect(sys.argv[2]))"
_LISTS = ("person", "account", "token", "channel", "organisation")
_LISTS_OF_A_PERSON = ("sensor", "alert", "mark", "schedule", "score", "place", "contact", "imports")
_IMPORTED = ("Home Assistant's d", "Google", "Apple")  # `formats` times every reader


def timer(sheet, baseline):
    return lambda feature, *arguments, **options: sheet.time(
        "Command", feature, command(*arguments, **options), baseline
    )


def starts(sheet, inputs):
    """What someone meets first. Each first run has an empty cache of compiled code, as after installing."""
    if inputs.size != "usual":
        return
    out, cache = inputs.folder / "out", inputs.folder / "compiled"
    timer(sheet, Baseline("importing Typer", python("-c", "import typer")))("`--help`", "--help")
    time = timer(sheet, pandas_reading(inputs.indoors))
    first = {"env": os.environ | {"NUMBA_CACHE_DIR": str(cache)}, "before": lambda: shutil.rmtree(cache, True)}
    for option in ("--alerts", "--report"):
        time(f"first run of `analyse {option}`", "analyse", inputs.indoors, "--tz", ZONE, option, out, **first)
    time("`demo --report`", "demo", "--no-browser", "--report", out)


def on_files(sheet, inputs):
    out, zoned = inputs.folder / "out", ("--tz", ZONE)
    time = timer(sheet, pandas_reading(inputs.indoors))
    for option in ("--alerts", "--report"):
        time(f"`analyse {option}`, indoors", "analyse", inputs.indoors, *zoned, option, out)
    time = timer(sheet, inputs.pandas)
    time("`analyse --alerts --days`", "analyse", inputs.csv, *zoned, "--alerts", out, "--days", f"{out}.csv")
    forms = ("--html", f"{out}.html", "--fhir", f"{out}.json", "--tables", f"{out}.zip")
    time("`report`, in every form", "report", inputs.csv, *zoned, *forms)
    for name in INSIGHTS if inputs.size == "usual" else ():  # Python times them at every size
        time(f"`insight {name}`", "insight", name, inputs.csv, *zoned, "--json")
    if inputs.size == "tenfold" and find_spec("jax"):  # a month has too few trips
        time("`train destinations`", "train", "destinations", inputs.csv, *zoned, "--out", out)
    if inputs.size != "small" and sheet.wants(feature := "`train activities` (6 days)"):
        timer(sheet, pandas_reading(inputs.labelled))(
            feature, "train", "activities", inputs.labelled, *zoned, "--out", out
        )


def on_database(sheet, inputs):
    stored, copy = inputs.folder / "imported.db", inputs.folder / "copy.db"
    db = ("--db", stored)
    whose = (*db, "--person", inputs.life.readings["person"][0])
    time = timer(sheet, inputs.pandas)
    importing = command("import", inputs.csv, "--tz", ZONE, *db, before=lambda: stored.unlink(True))
    sheet.time("Command", "`import` CSV", importing, inputs.pandas)
    if not stored.exists():
        importing.call()
    time("`import --dry-run`", "import", inputs.csv, "--tz", ZONE, "--dry-run", *db)
    for table in ("readings", "days", "alerts"):
        time(f"`export {table}`", "export", table, *whose)
    time("`report`, from the database", "report", *whose, "--html", inputs.folder / "out")
    copying = Baseline(
        "sqlite3's backup", python("-c", f"import sqlalchemy\n{_COPY}", stored, inputs.folder / "peer.db")
    )
    timer(sheet, copying)("`backup`", "backup", copy, *db, before=lambda: copy.unlink(True))
    timer(sheet, copying)("`restore`", "restore", stored, "--db", copy)
    time = timer(sheet, Baseline("opening it with SQLAlchemy", python("-c", _OPEN, stored)))
    for noun in (*_LISTS, *_LISTS_OF_A_PERSON) if inputs.size == "tenfold" else ():
        time(f"`{noun} list`", noun, "list", *(db if noun in _LISTS else whose))
    if postgres.BIN and sheet.wants("`move`"):
        with postgres.server() as url:
            timer(sheet, copying)("`move`", "move", "--to", f"{url}/postgres", *db, repeats=1)
    undoing = ("imports", "undo", 1, *whose)
    timer(sheet, inputs.pandas)("`imports undo`", *undoing, repeats=1)


def imports(sheet, inputs):
    db = inputs.folder / "export.db"
    for name in inputs.exports:
        if name.startswith(_IMPORTED) and sheet.wants(feature := f"`import` {name}"):
            path, export = inputs.export(name)
            time = timer(sheet, Baseline(export.peer, python("-c", export.parse, path)))
            time(feature, "import", path, "--tz", ZONE, "--person", "Ada", "--db", db, before=lambda: db.unlink(True))


def many_people(sheet, inputs):
    """Ten times the usual size is ten renamed copies of it."""
    count, copies = (2, 1) if inputs.size == "small" else (20, round(inputs.scale))
    simulated = pl.concat(simulate(days=60, seed=inputs.seed + n, name=f"Person {n}").readings for n in range(count))
    tables = {"20 simulated people": speed.renamed(simulated, copies)}
    if speed.TIHM.exists() and inputs.size != "small":
        tables["28 TIHM homes"] = speed.renamed(speed.real_homes(speed.TIHM), copies)
    for name, table in tables.items():
        table.write_csv(path := inputs.folder / "people.csv", datetime_format="%F %T")
        time = timer(sheet, pandas_reading(path, takes_every_core=True))  # so that it too is the best of three
        analysing = ("analyse", path, "--tz", ZONE, "--alerts", inputs.folder / "out")
        time(f"`analyse --alerts`, {name}", *analysing, takes_every_core=True)
        if inputs.size != "tenfold" and "simulated" in name:
            time(f"`insight occupants`, {name}", "insight", "occupants", path, "--tz", ZONE, "--json")
    if inputs.size != "small" and sheet.wants(feature := "`insight cohort` (5 people for a year)"):
        readings, scores = cohort(round(5 * inputs.scale), 2, inputs.seed)
        scores.write_csv(scored := inputs.folder / "scores.csv")
        path = inputs.saved(readings, "cohort.csv")
        timer(sheet, pandas_reading(path))(feature, "insight", "cohort", path, scored, "--tz", ZONE, "--json")
