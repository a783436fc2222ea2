"""The package in docs/developing/plug-ins.md, installed beside us, and others that go wrong."""

import csv
import io
import json
import os
import re
import shlex
import sys
import time
import tomllib
from pathlib import Path

import pytest
from live import eventually
from served import Client, Served, command
from support import at, in_pieces, prepare, routine

from hearthwatch.checkpoint import restore, save
from hearthwatch.detectors.plug_ins import _adapter
from hearthwatch.formats import read
from hearthwatch.formats.plug_ins import plug_ins
from hearthwatch.formats.registry import exports
from hearthwatch.model.errors import InputError
from hearthwatch.model.plug_ins import published
from hearthwatch.monitor import advance, begin
from hearthwatch.service.rights import tokens
from hearthwatch.store import alerts, people

PAGE = (Path(__file__).parents[1] / "docs/developing/plug-ins.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"`(\S+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL))
POINTS = tomllib.loads(FILES["pyproject.toml"])["project"]["entry-points"]
WORDS = "The air has been stuffy for an hour (Lounge CO2). Ask them to open a window."
AIR = [(at(1, 10), "Lounge CO2", 1700.0), (at(1, 14), "Lounge CO2", 900.0)]
FAULTY = """
from dataclasses import dataclass
from hearthwatch.detectors.base import Detector
from hearthwatch.model.alert import *

@dataclass
class Faulty(Detector):
    calls: int = 0

    def watch(self, passage, view):
        now = passage.until
        {}
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package in place of the last, for this process and for commands."""
    site = tmp_path / "site"
    (site / "acme-1.0.dist-info").mkdir(parents=True)
    (site / "acme-1.0.dist-info/METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    monkeypatch.chdir(site)

    def install(points=POINTS, **modules):
        for name, text in (FILES | {f"{name}.py": text for name, text in modules.items()}).items():
            (site / name).write_text(text)
        groups = (f"[{group}]\n" + "".join(f"{a} = {b}\n" for a, b in own.items()) for group, own in points.items())
        (site / "acme-1.0.dist-info/entry_points.txt").write_text("".join(groups))
        for module in ("acme_air", "acme_files", "faulty"):
            sys.modules.pop(module, None)
        for cached in (published, _adapter, plug_ins, exports):
            cached.cache_clear()

    yield install
    install({})


def watch(rows, until):
    readings, context = prepare(rows)
    return advance(begin(readings.time[0], context), readings, context, until), readings[:0], context


def test_the_page_s_command_reads_both_formats_and_raises_the_alert(install):
    install()
    said = command(*shlex.split(re.search(r"```sh\nhearthwatch (.*)", PAGE)[1]))
    assert "Acme log" in said and "Acme note" in said
    (alert,) = map(json.loads, Path("alerts.jsonl").read_text().splitlines())
    assert (alert["message"], alert["raised_at"]) == (WORDS, "2025-03-03T11:00:00+00:00")


def test_serve_raises_it_at_its_deadline(install, db):
    install()
    with db.write() as connection:
        person = people.add(connection, "Ada (simulated)", prepare(AIR)[1].zone, time.time())
        token = tokens.add(connection, person, "", time.time()).token
    with Served(db.address) as served:
        client = Client(served.port, token)
        assert client.send([{"time": time.time() - 3598, "sensor": "Lounge CO2", "value": 1700}]) == 200
        client.close()

        def told():
            with db.read() as connection:
                return alerts.between(connection, person.id, 0, 4e9)

        eventually(told)
    rows = csv.DictReader(io.StringIO(command("export", "alerts", "--person", person.name, "--db", db.address)))
    assert [row["message"] for row in rows] == [WORDS]


def test_its_state_is_saved_between_any_cuts(install):
    install()
    rows = sorted(routine(3) + AIR)
    whole, _, context = watch(rows, at(3, 0))
    ours = [(alert.raised_at, alert.closed_at) for alert in whole.alerts if alert.message == WORDS]
    assert ours == [(at(1, 11), None), (at(1, 11), at(1, 14))]
    readings, cuts = prepare(rows)[0], [at(1, 10.5), at(1, 11.5), at(1, 13), at(3, 0)]
    pieces = in_pieces(begin(readings.time[0], context), readings, context, cuts)
    assert [alert for step in pieces for alert in step.alerts] == whole.alerts


@pytest.mark.parametrize("later", ["removed", "other fields"])
def test_a_saved_state_outlives_its_plug_in(install, later):
    install()
    step, nothing, context = watch(AIR[:1], at(1, 11.5))
    saved = save(step.state)
    assert "high_since" in saved
    if later == "removed":
        install({})
    else:
        install(acme_air=FILES["acme_air.py"].replace("told: list[str]", "told: list[int]"))
    after = advance(restore(saved), nothing, context, at(1, 11.6))
    assert [(alert.message, alert.outcome) for alert in after.alerts] == [(WORDS, "passed")]


@pytest.mark.parametrize(
    "fault",
    [
        "1 / 0",
        "raise SystemExit",
        "(",
        "return None",
        "return ['text']",
        "self.calls = object(); return []",
        "self.deadline = None; return []",
        "return [Finding('a', 'b', Topic.HOME, Level.NOTICE, now, now)]",
        "return [Finding('a', 'b', Topic.HOME, 'loud', now, now, words='c')]",
        "return [Finding('a', 'b', Topic.HOME, Level.NOTICE, now + 1, now, words='c')]",
        "return [Finding('a', 'b', Topic.OUTDOORS, Level.URGENT, now, now, words='c')]",
    ],
)
def test_one_that_fails_is_reported_once_and_stops_nothing(install, caplog, fault):
    points = {"hearthwatch.detectors": POINTS["hearthwatch.detectors"] | {"faulty": "faulty:Faulty"}}
    install(points, faulty=FAULTY.format(fault))
    step, _, _ = watch(sorted([*routine(3), *AIR, (at(2, 9), "Smoke alarm", 1.0)]), at(3, 0))
    opened = [alert for alert in step.alerts if alert.closed_at is None]
    assert [alert.cause for alert in opened] == ["plug_in_failed", "plug_in(stuffy: stuffy)", "smoke"]
    assert "“faulty” has failed" in opened[0].message and caplog.text.count("'faulty' failed") == 1
    assert save(restore(save(step.state))) == save(step.state)


@pytest.mark.parametrize("hang", ["while True: pass", "__import__('threading').Event().wait()"])
def test_one_that_never_returns_is_waited_for_once_and_holds_up_no_alarm(install, monkeypatch, hang):
    monkeypatch.setattr("hearthwatch.detectors.plug_ins.CALL_SECONDS", 0.2)
    monkeypatch.setattr("hearthwatch.detectors.time_limit._overran", {})
    fault = f"CALLS.append(__import__('threading').current_thread())\n        {hang}"
    install({"hearthwatch.detectors": {"faulty": "faulty:Faulty"}}, faulty=FAULTY.format(fault) + "CALLS = []")
    step, _, _ = watch(sorted([*routine(3), (at(2, 9), "Smoke alarm", 1.0)]), at(3, 0))
    assert [alert.cause for alert in step.alerts] == ["plug_in_failed", "smoke"]
    (thread,) = sys.modules["faulty"].CALLS
    if "while" in hang:
        eventually(lambda: not thread.is_alive())


def test_the_notice_of_a_failure_closes_after_a_good_day(install):
    fault = f"assert now > {at(1, 0)}; self.deadline = 0; return []"
    install({"hearthwatch.detectors": {"faulty": "faulty:Faulty"}}, faulty=FAULTY.format(fault))
    step, _, _ = watch(routine(3), at(3, 0))
    assert [alert.closed_at for alert in step.alerts] == [None, at(1, 12)]
    assert step.deadline == at(3, 0) + 60  # and never in the past


@pytest.mark.parametrize("forgetting", ["self.calls = 0", "1 / 0", None])
def test_what_it_keeps_is_forgotten_even_if_it_fails_or_has_gone(install, forgetting):
    faulty = FAULTY.format("self.calls = 515074; return []") + f"    def forget_positions(self, before): {forgetting}"
    install({"hearthwatch.detectors": {"faulty": "faulty:Faulty"}}, faulty=faulty)
    state = watch(AIR[:1], at(1, 11))[0].state
    assert "515074" in save(state)
    if forgetting is None:
        install({})
    state.detectors["plug-ins"].forget_positions(at(2, 0))
    assert "515074" not in save(state)


def test_broken_formats_stop_only_their_own_files(install, caplog):
    faulty = "from hearthwatch.formats.export import Export\nBLIND = Export('Blind', lambda member: 1 / 0, print)"
    broken = {"blind": "faulty:BLIND", "gone": "faulty:GONE", "odd": "faulty:Export"}
    install({"hearthwatch.formats": POINTS["hearthwatch.formats"] | broken}, faulty=faulty)
    zone = prepare(AIR)[1].zone
    Path("own.csv").write_text("time,sensor\n2025-03-03 09:00,Hall\n")
    assert len(read(["own.csv", "air.log", "kitchen.note"], zone).readings) == 7
    assert [caplog.text.count(f"plug-in {name!r}") for name in broken] == [1, 1, 1]
    Path("cut.note").write_text("#ACME-NOTE")
    with pytest.raises(InputError, match=r"cut\.note: the plug-in 'acme-note' could not read it"):
        read(["cut.note"], zone)


def test_a_format_is_shown_the_whole_of_a_large_file_that_is_given_by_name(install, caplog):
    faulty = (
        "import polars as pl\nfrom hearthwatch.formats.table import Format, from_frame\n"
        "WHOLE = Format('Whole', lambda data: data.index(b'#END') > 0, lambda name, data: from_frame(name, ROWS))\n"
        "ROWS = pl.DataFrame({'time': ['2025-03-03 09:00'], 'sensor': ['Hall']})"
    )
    install({"hearthwatch.formats": {"whole": "faulty:WHOLE"}}, faulty=faulty)
    Path("large.acme").write_bytes(b"#ACME\n" * 1_000_000 + b"#END")
    assert len(read(["large.acme"], prepare(AIR)[1].zone).readings) == 1
    assert "failed" not in caplog.text
