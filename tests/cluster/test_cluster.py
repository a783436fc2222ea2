"""A real Dask cluster on loopback, with a real PostgreSQL and the real `serve`."""

import shlex
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import polars as pl
import psutil
import pytest
from clustered import Part, is_listening, local_cluster
from live import Household, eventually, free_port
from served import Client, Served
from support import SHARED, ZONE, ended_lately, needs_shared, routine

from hearthwatch.cluster import Address, connect
from hearthwatch.formats import read
from hearthwatch.model.errors import ClusterError
from hearthwatch.service.cluster import dispatcher, stand_in
from hearthwatch.service.cluster.shards import SLOTS, share_out
from hearthwatch.service.hub import Hub
from hearthwatch.service.rights import tokens
from hearthwatch.service.rows import Row
from hearthwatch.store import schema
from hearthwatch.store.database import Database


def client_for(home, served):
    with home.db.write() as connection:
        return Client(served.port, tokens.add(connection, home.person, "", time.time()).token)


def analysed(db, served, homes):
    """Uploads every home in pieces, all interleaved, and gives the alerts and days that the service makes of them."""
    people = {name: Household(db, name, time.time()) for name in homes}
    clients = {name: client_for(home, served) for name, home in people.items()}
    pieces = [(n, name, part.write_json()) for name in homes for n, part in enumerate(homes[name].iter_slices(10_000))]
    for _, name, body in sorted(pieces):
        assert clients[name].send(body.encode()) == 200
        clients[name].close()
    rows = next(iter(people.values())).rows
    eventually(lambda: time.sleep(0.2) or all(row.due_at is None for row in rows(schema.monitors)), 300)
    alerts = [row._asdict() | {"epoch": None} for row in rows(schema.alerts)]  # that only says which step made it
    return alerts, rows(schema.days)


@needs_shared
def test_a_cluster_gives_the_embedded_alerts_for_every_real_home(sqlite_db, postgresql_db):
    rows = read([SHARED / "data/tihm/Activity.csv.xz"], ZONE).readings.sort("time")
    rows = rows.select(pl.col("person", "sensor").cast(pl.String), pl.col("time").dt.to_string("%+"))
    homes = {name: part for (name,), part in rows.partition_by("person", as_dict=True, include_key=False).items()}
    with (
        local_cluster(postgresql_db.address) as address,
        Served(postgresql_db.address, "--scheduler", address) as clustered,
        Served(sqlite_db.address) as embedded,
        ThreadPoolExecutor() as threads,
    ):
        expected, found = threads.map(analysed, (sqlite_db, postgresql_db), (embedded, clustered), (homes, homes))
        assert psutil.Process(clustered.process.pid).children() == []
    assert len({alert["person_id"] for alert in expected[0]}) > len(homes) / 2
    for ours, theirs in zip(found, expected, strict=True):
        assert sorted(ours, key=repr) == sorted(theirs, key=repr)
    print(f"{len(homes)} homes, {len(rows)} readings, {len(found[0])} alerts, {len(found[1])} days")


@pytest.fixture
def certificates(tmp_path):
    """Made by the commands in the docs."""
    page = (Path(__file__).parents[2] / "docs/running/scaling.md").read_text().replace("\\\n", "")
    folders = tmp_path / "ours", tmp_path / "theirs"
    for folder in folders:
        folder.mkdir()
        for line in page.splitlines():
            if line.startswith("    openssl "):
                subprocess.run(shlex.split(line), cwd=folder, check=True, capture_output=True)
    return folders


def test_over_tls_only_a_fit_worker_steps_and_no_task_can_hold_it_up(
    postgresql_db, _postgresql, certificates, hook, tmp_path
):
    (ours, theirs), port, log = certificates, free_port(), tmp_path / "log"
    (later := tmp_path / "later/hearthwatch-99.0.dist-info").mkdir(parents=True)
    (later / "METADATA").write_text("Name: hearthwatch\nVersion: 99.0\n")
    Database(other := f"{_postgresql}/postgres").close()
    url, address = postgresql_db.address.replace("test@", "test:hunter2@"), f"tls://127.0.0.1:{port}"
    rows, zone = ended_lately(routine(6), time.time())  # an upload, which waits for a worker
    home = Household(postgresql_db, now=time.time(), zone=zone)
    home.carer("Ben", hook.url("ben"))
    settings = {"HEARTHWATCH_SCHEDULER": address, "HEARTHWATCH_CLUSTER_TLS": str(ours), "log": log.open("a")}
    with (
        settings["log"] as output,
        Part("cluster", "scheduler", "--port", port, **settings) as scheduler,
        Part("cluster", "worker", "--db", url, **settings, path=later.parent),
        Part("cluster", "worker", "--db", other, **settings),
    ):
        eventually(lambda: is_listening(port), 120)
        for stranger in (Address.parse(address, theirs), Address.parse(f"127.0.0.1:{port}")):
            with pytest.raises(ClusterError, match="TLS from one authority"):
                connect(stranger)
        with Served(url, "--scheduler", address, "--cluster-tls", ours, stderr=output) as served:
            client = client_for(home, served)
            assert client.send([{"time": at, "sensor": name} for at, name, _ in rows]) == 200
            for words in ("It has Hearthwatch 99.0, and the work is for", "It has another database than"):
                eventually(lambda: words in log.read_text(), 120)  # noqa: B023
            eventually(lambda: b"No worker is ready" in client.ask("/healthz")[1])
            assert home.rows(schema.monitors)[0].position is None
            assert home.status().standing == "cannot tell"

            with closing(connect(Address.parse(address, ours))) as dask:
                cohort = dask.map(time.sleep, range(600, 620), priority=1000)
                with Part("cluster", "worker", "--db", url, **settings) as worker:
                    assert eventually(hook.titles, 120) == ["URGENT: Ada (simulated)"]
                    assert [alert.topic for alert in home.alerts()] == ["stillness"]
                    assert not any(task.done() for task in cohort)
                    eventually(lambda: client.ask("/healthz")[0] == 200)
                    for part in (scheduler, worker):
                        sockets = psutil.Process(part.process.pid).net_connections()
                        assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}
    with Served(url, "--scheduler", address, "--cluster-tls", ours) as served:  # it is known, and only away
        client = client_for(home, served)
        assert client.send([{"time": time.time(), "sensor": "Kitchen"}]) == 200
        client.close()
        served.process.kill()
    assert "hunter2" not in log.read_text()


def test_without_its_cluster_the_service_still_raises_alarms(postgresql_db, hook, monkeypatch):
    monkeypatch.setattr(stand_in, "BEGINS_AFTER", 0.0)
    monkeypatch.setattr(dispatcher, "connect", lambda address: connect(address, 0.2))
    home, other = Household(postgresql_db, now=time.time()), Household(postgresql_db, "Bea (simulated)", time.time())
    home.carer("Ben", hook.url("ben"))
    hub = Hub(postgresql_db, scheduler=Address.parse(f"127.0.0.1:{free_port()}"))
    hub.receive(other.person, [Row(time.time() - n, "Kitchen") for n in range(2000)])
    hub.receive(home.person, [Row(time.time(), "Smoke Alarm", 1)])
    hub.start()
    try:
        assert eventually(hook.titles) == ["URGENT: Ada (simulated)"]
        eventually(lambda: "No Dask scheduler answers" in " ".join(hub.problems()))
        assert [row.backlog for row in home.rows(schema.monitors)] == [0, 2000]
    finally:
        hub.stop()


def test_a_worker_that_can_read_and_not_write_is_set_aside(postgresql_db, monkeypatch):
    monkeypatch.setattr(dispatcher, "ASKS_EVERY", 0.01)
    monkeypatch.setattr(dispatcher, "SILENT_AFTER", 2.0)
    home = Household(postgresql_db, now=time.time())
    with local_cluster(f"{postgresql_db.address}?options=-c%20default_transaction_read_only%3Don", 1) as address:
        hub = Hub(postgresql_db, scheduler=Address.parse(address))
        hub.receive(home.person, [Row(time.time(), "Smoke Alarm", 1)])
        hub.start()
        try:
            eventually(lambda: "read-only" in " ".join(hub.problems()), 120)
            time.sleep(1.5)
            assert hub.runner.workers_ready == 0
        finally:
            hub.stop()


@pytest.mark.parametrize("count", [1, 2, 3, 7, 20])
def test_shares_are_even_and_most_people_stay_where_they_are_when_a_worker_joins(count):
    names = [f"tcp://127.0.0.1:{4000 + number}" for number in range(count + 1)]
    before, after = share_out(frozenset(names[:-1])), share_out(frozenset(names))
    assert sorted(slot for share in after.values() for slot in share) == list(range(SLOTS))
    assert max(map(len, after.values())) == -(-SLOTS // len(names))
    moved = sum(len(set(before[name]) - set(after[name])) for name in before)
    assert moved <= SLOTS * (1 / len(names) + 0.15)
