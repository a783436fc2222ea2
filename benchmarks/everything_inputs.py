"""The inputs of `everything.py` at one size, each made when it is first needed, and the peers that parse them."""

from functools import cached_property
from typing import NamedTuple

import imports_positions
import imports_tables
import imports_wearables
import pages
import polars as pl
import writers_places
import writers_tables
import writers_wearables
from everything_timing import Baseline, python
from labelled_lives import labelled_days, marks_of

from hearthwatch.simulate import Home, Phone, Story, simulate

DAYS = {"small": 10, "usual": 30, "tenfold": 300}
SCALE = {"small": 0.1, "usual": 1, "tenfold": 10}
ZONE = "Europe/London"
PANDAS = "import sys, pandas; pandas.read_csv(sys.argv[1], parse_dates=['time'])"
_EACH_FILE = "import json, pathlib, sys\nfor file in pathlib.Path(sys.argv[1]).rglob('*.*'): "
_XML = "import sys\nfrom lxml import etree\nfor _, element in etree.iterparse(sys.argv[1]): element.clear()"
_ROWS = "import sqlite3, sys\nfor _ in sqlite3.connect(sys.argv[1]).execute('SELECT * FROM states'): pass"


class Export(NamedTuple):
    write: object  # takes the path
    file: str
    peer: str
    parse: str  # the peer's program, which takes the path


def pandas_reading(path, **options):
    return Baseline("pandas's read", python("-c", PANDAS, path, **options))


class Inputs:
    def __init__(self, folder, size, seed):
        folder.mkdir()
        self.folder, self.size, self.seed, self.days, self.scale = folder, size, seed, DAYS[size], SCALE[size]

    @cached_property
    def life(self):
        """With every kind of reading."""
        home = Home(13, daily_care=True, vitals=True, phone=Phone())
        return simulate(Story("infection", day=self.days - 6), days=self.days, seed=self.seed, home=home)

    @cached_property
    def csv(self):
        return self.saved(self.life.readings, "life.csv")

    @cached_property
    def pandas(self):
        return pandas_reading(self.csv)

    @cached_property
    def indoors(self):
        return self.saved(simulate(days=self.days, seed=self.seed).readings, "indoors.csv")

    @cached_property
    def labelled(self):
        rows, bouts = labelled_days(self.days // 5, self.seed)
        labels = pl.DataFrame(marks_of(bouts), {"time": pl.Int64, "label": pl.String}, orient="row")
        readings = pl.DataFrame([row[:2] for row in rows], {"time": pl.Int64, "sensor": pl.String}, orient="row").sort(
            "time"
        )
        table = pl.concat([readings, labels.join_asof(readings, on="time", strategy="nearest")], how="diagonal")
        return self.saved(table.sort("time").with_columns(pl.from_epoch("time").dt.replace_time_zone("UTC")), "l.csv")

    @cached_property
    def database(self):
        pages.build(path := self.folder / "service.db", self.days, self.seed)
        return path

    def saved(self, readings, name):
        readings.write_csv(path := self.folder / name, datetime_format="%FT%TZ")
        return path

    def export(self, name):
        """Its path, and its peer."""
        export = self.exports[name]
        if not (path := self.folder / export.file).exists():
            export.write(path)
        return path, export

    @property
    def exports(self):
        def table():
            return self.life.readings

        def sensed():
            return table().drop_nulls("sensor").select("time", "sensor", "value")

        def states():
            return imports_tables.states(round(50_000 * self.scale))

        def sheet(path):
            rows = sensed().head(round(5000 * self.scale)).with_columns(pl.col("time").dt.to_string("%FT%TZ"))
            path.write_bytes(writers_tables.workbook(Readings=[rows.columns, *rows.rows()]))

        def folder_of(files):
            return lambda path: writers_wearables.saved(path, files(table()))

        def by_pandas(call):
            return "pandas's read", f"import sys, pandas; pandas.{call}"

        fixes = round(20_000 * self.scale)
        by_json = "json.loads", "import json, sys\nfor line in open(sys.argv[1]): json.loads(line[line.index('{'):])"
        return {
            "CSV": Export(lambda path: self.saved(table(), path.name), "life.csv", "pandas's read", PANDAS),
            "Parquet": Export(
                lambda path: table().write_parquet(path),
                "life.parquet",
                "Polars's read",
                "import sys, polars; polars.read_parquet(sys.argv[1])",
            ),
            "JSON Lines": Export(lambda path: table().write_ndjson(path), "life.jsonl", *by_json),
            "Excel (5,000 rows)": Export(sheet, "life.xlsx", *by_pandas("read_excel(sys.argv[1])")),
            "Home Assistant's download (50,000 states)": Export(
                lambda path: path.write_text(writers_tables.history_csv(states())),
                "history.csv",
                *by_pandas("read_csv(sys.argv[1], parse_dates=['last_changed'])"),
            ),
            "Home Assistant's database (50,000 states)": Export(
                lambda path: writers_tables.recorder_db(path, states()), "recorder.db", "sqlite3's rows", _ROWS
            ),
            "GPX (2 MB)": Export(
                lambda path: imports_positions.write_gpx(path, 2 * self.scale), "track.gpx", "lxml", _XML
            ),
            "OwnTracks (20,000 fixes)": Export(
                lambda path: path.write_text(writers_places.rec(table().drop_nulls("lat").head(fixes))),
                "phone.rec",
                *by_json,
            ),
            "Google's Records.json (20 MB)": Export(
                lambda path: imports_positions.write_records(path, 20 * self.scale),
                "Records.json",
                "ijson",
                imports_positions.BARE,
            ),
            "Apple Health (20 MB)": Export(
                lambda path: imports_wearables.write_apple(path, 20 * self.scale),
                "export.xml",
                "lxml",
                imports_wearables.BARE,
            ),
            "Fitbit": Export(
                folder_of(lambda readings: writers_wearables.life_as_fitbit(readings, is_newer=False)),
                "Fitbit",
                "json.loads",
                _EACH_FILE + "file.suffix == '.json' and json.loads(file.read_bytes())",
            ),
            "Calls and messages": Export(
                folder_of(
                    lambda readings: writers_wearables.life_as_backups(readings, readings["time"].max().timestamp())
                ),
                "phone",
                "lxml",
                "from lxml import etree\n" + _EACH_FILE + "etree.parse(file)",
            ),
        }
