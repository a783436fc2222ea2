import csv
import json
import os
import stat
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest

from hearthwatch.analysis import analyse
from hearthwatch.reports import write_alerts, write_days
from hearthwatch.reports.output import write_private
from hearthwatch.simulate import simulate


def test_alerts_are_json_lines_with_the_local_offset(tmp_path: Path) -> None:
    readings = pl.DataFrame({"time": ["2025-07-01 09:30:00"], "sensor": ["Smoke Alarm"], "person": ["Zoë"]})
    write_alerts(analyse(readings, "Europe/London"), tmp_path / "alerts.jsonl")
    (alert,) = map(json.loads, (tmp_path / "alerts.jsonl").read_text(encoding="utf-8").splitlines())
    assert (alert["person"], alert["topic"], alert["level"]) == ("Zoë", "home", "urgent")
    assert alert["raised_at"] == datetime.fromisoformat("2025-07-01T09:30+01:00").isoformat()
    assert alert["id"]
    assert alert["message"]


@pytest.mark.parametrize(
    ("name", "written"), [("=1+1", "'=1+1"), ("@A1", "'@A1"), ("-2", "'-2"), ("+2", "'+2"), ("Ann-Marie", "Ann-Marie")]
)
def test_days_hold_no_formulas_and_leave_the_unknown_empty(tmp_path: Path, name: str, written: str) -> None:
    readings = simulate(days=2).readings.with_columns(person=pl.lit(name))
    write_days(analyse(readings, "Europe/London"), tmp_path / "days.csv")
    first, second = csv.DictReader((tmp_path / "days.csv").read_text().splitlines())
    assert (first["person"], first["date"], second["date"]) == (written, "2025-01-06", "2025-01-07")
    assert int(first["movements"]) > 100
    assert first["steps"] == ""


def test_a_file_is_replaced_by_a_private_one(tmp_path: Path) -> None:
    path = tmp_path / "out"
    path.write_text("old")
    write_private(path, "new")
    assert path.read_text() == "new"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_failed_write_leaves_the_old_file(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    def full(descriptor: int) -> None:
        raise OSError("No space left on device")

    path = tmp_path / "out"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_private(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_links_and_pipes_are_written_through(tmp_path: Path) -> None:
    (tmp_path / "link").symlink_to(tmp_path / "target")
    write_private(tmp_path / "link", "text")
    assert (tmp_path / "target").read_text() == "text"

    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        write_private(tmp_path / "pipe", "text")
        assert pipe.read() == "text"
