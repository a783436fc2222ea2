"""The service as users run it: through its API and its command."""

import csv
import io
import json
import resource
import subprocess
import sys
import time
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import pytest
import support
from fastapi.testclient import TestClient
from live import Household, eventually
from served import COMMAND, Client, Served, command
from support import DAY, SHARED, ZONE, eventful, needs_shared, routine

from hearthwatch.analysis import analyse
from hearthwatch.formats import read
from hearthwatch.reports import write_alerts, write_days
from hearthwatch.service import hub
from hearthwatch.service.rights import tokens
from hearthwatch.store import schema
from hearthwatch.web import create_app


@cache
def tihm():
    return read([SHARED / "data/tihm/Activity.csv.xz"], ZONE).readings


def exported(db, table, name):
    return command("export", table, "--person", name, "--db", db.address)


def token_for(home):
    with home.db.write() as connection:
        return tokens.add(connection, home.person, "", home.clock.now).token


@needs_shared
@pytest.mark.parametrize(("name", "seed"), [("16f4b", 1), ("3fb61", 2)])
def test_a_real_home_in_random_pieces_gives_what_analyse_gives(db, tmp_path, name, seed):
    rows = tihm().filter(pl.col("person") == name).sort("time").select("time", pl.col("sensor").cast(pl.String))
    analysis = analyse(rows, ZONE.key, person=name)
    write_alerts(analysis, tmp_path / "alerts")
    write_days(analysis, tmp_path / "days")
    home, chance, start = Household(db, name, rows["time"][0].timestamp()), np.random.default_rng(seed), 0
    with TestClient(create_app(home.hub), headers={"Authorization": f"Bearer {token_for(home)}"}) as client:
        while start < len(rows):
            piece = rows.slice(start, chance.choice([1, 3, 30, 300]))
            start += len(piece)
            # Deadlines pass until its first reading is due, and it arrives with its last.
            home.wait_until(piece["time"][0].timestamp())
            home.clock.now = piece["time"][-1].timestamp()
            home.stay_up()
            body = piece.with_columns(pl.col("time").dt.to_string("%+")).sample(fraction=1, shuffle=True, seed=seed)
            assert client.post("/api/v1/readings", content=body.write_json()).status_code == 200
            home.hub.settle()
    lines = [json.loads(line) for line in (tmp_path / "alerts").read_text().splitlines()]
    as_text = [{key: " ".join(v) if isinstance(v, list) else v or "" for key, v in line.items()} for line in lines]
    live = csv.DictReader(io.StringIO(exported(db, "alerts", name)))
    assert sorted(live, key=repr) == sorted(as_text, key=repr) != []
    assert pl.read_csv(exported(db, "days", name).encode()).equals(pl.read_csv(tmp_path / "days"))


def test_plain_and_compiled_loops_agree(tmp_path):
    pl.DataFrame(eventful()[0], ["time", "sensor", "value"], orient="row", infer_schema_length=None).write_csv(
        tmp_path / "in"
    )
    script = (
        "import sys; from hearthwatch.methods.compiled import interpret; sys.argv[1] and interpret()\n"
        "from hearthwatch.analysis import analyse; done = analyse('in', 'Europe/London')\n"
        "print('numba' in sys.modules, done.alerts.rows(), done.days.rows(), done.spans.rows())"
    )
    plain, compiled = (
        subprocess.check_output([sys.executable, "-c", script, flag], cwd=tmp_path) for flag in ("1", "")
    )
    assert plain.split(b" ", 1) == [b"False", compiled.removeprefix(b"True ")]


def test_a_state_from_plain_loops_can_be_saved():
    """As in `serve`. Plain loops give NumPy's numbers where compiled ones give Python's, and JSON refuses those."""
    script = (
        "from hearthwatch.methods.compiled import interpret; interpret()\n"
        "from hearthwatch.checkpoint import restore, save; from support import eventful, replay\n"
        "restore(save(replay(*eventful()).state))"
    )
    subprocess.run([sys.executable, "-W", "error", "-c", script], cwd=Path(support.__file__).parent, check=True)


def test_a_household_is_served_on_loopback_alone_and_an_upload_brings_a_worker_that_cannot_outlive_it(db, hook):
    home = Household(db, now=time.time())
    home.carer("Ben", hook.url("ben"))
    with Served(db.address, "--public-url", "https://hub.example", stderr=subprocess.PIPE, text=True) as served:
        client, process = Client(served.port, token_for(home)), psutil.Process(served.process.pid)
        assert client.send([{"time": datetime.now(ZONE).isoformat(), "sensor": "Smoke Alarm", "value": "on"}]) == 200
        link = eventually(lambda: hook.received)[0]["message"].split("https://hub.example")[1]
        assert client.ask(link)[0] == client.ask("/healthz")[0] == 200
        assert [one.laddr.ip for one in process.net_connections() if one.status == "LISTEN"] == ["127.0.0.1"]
        assert not [one.path for one in process.memory_maps() if "llvmlite" in one.path or "polars" in one.path]
        second = subprocess.run([*COMMAND, "serve", "--port", str(served.port)], capture_output=True, text=True)
        assert (second.returncode, "Choose another" in second.stderr) == (2, True)

        rows = routine(100)
        shift = time.time() - DAY - rows[-1][0]
        assert client.send([{"time": at + shift, "sensor": name} for at, name, _ in rows]) == 200
        (worker,) = eventually(process.children)
        eventually(lambda: len(home.rows(schema.days)) >= 99, 120)
        served.process.kill()
        eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 120)
        assert client.token not in served.process.communicate()[1]


def test_a_full_disk_refuses_readings_and_the_service_recovers_by_itself(db):
    home = Household(db, now=time.time())
    token = token_for(home)
    with Served(db.address, stderr=subprocess.DEVNULL) as served:
        client, process = Client(served.port, token), psutil.Process(served.process.pid)
        assert client.send([{"time": time.time(), "sensor": "Hall"}]) == 200
        process.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        assert client.send([{"time": time.time(), "sensor": "Refused"}]) == 503
        eventually(lambda: client.ask("/healthz")[0] == 503)
        process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert client.send([{"time": time.time(), "sensor": "Kitchen"}]) == 200
        eventually(lambda: client.ask("/healthz")[0] == 200)
    assert served.process.returncode == 0
    assert pl.read_csv(exported(db, "readings", home.person.name).encode())["sensor"].to_list() == ["Hall", "Kitchen"]


def test_health_fails_when_analysis_hangs(home, monkeypatch):
    monkeypatch.setattr(hub, "STALLED_AFTER", 0.3)
    with TestClient(create_app(home.hub)) as client:
        reply = eventually(lambda: (reply := client.get("/healthz")).status_code == 503 and reply)
    assert "Analysis has stalled" in reply.text
