"""The API and the pages over HTTP on loopback, for `everything.py`. Memory is the server's, with its children."""

import json
import multiprocessing
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial

import httpx
import live_rig
import pages as rig
import psutil
from everything_timing import Baseline, Work, family
from live import eventually, free_port
from served import Client, Served, command

from hearthwatch.insights import INSIGHTS

PERSON = "/api/v1/people/1"
_FOR_OTHERS = re.compile(r"/centre/|/osmand|/traccar")  # they take another kind of token


@contextmanager
def serving(path):
    """Gives the clients, a maker of timed requests, and the plainest request as a baseline."""
    with rig.served(path) as clients:
        (server,) = (psutil.Process(child.pid) for child in multiprocessing.active_children())

        def asking(client, address, method="GET", repeats=5, **options):
            def call():
                client.request(method, address, **options).raise_for_status()

            return Work(call, partial(family, server), repeats)

        yield clients, asking, Baseline("`/healthz`", Work(partial(clients["owner"].get, "/healthz"), lambda: [server]))


def api(sheet, inputs):
    path = shutil.copy(inputs.database, inputs.folder / "api.db")
    token = command("token", "add", "--account", "Alex (simulated)", "--db", path).strip()
    with serving(path) as (clients, asking, plainest):
        client = httpx.Client(
            base_url=clients["owner"].base_url, headers={"Authorization": f"Bearer {token}"}, timeout=300
        )
        alert = client.get(f"{PERSON}/alerts").raise_for_status().json()["items"][0]["id"]
        for route, methods in client.get("/openapi.json").json()["paths"].items():
            address = route.replace("{person_id}", "1").replace("{alert_id}", alert)
            is_plain = "get" in methods and "{" not in address and not address.endswith("/report")
            if is_plain and not _FOR_OTHERS.search(route) and client.get(address).is_success:
                sheet.time("API", f"`GET {route.removeprefix('/api/v1')}`", asking(client, address), plainest)
        acts = {
            f"/api/v1/alerts/{alert}/feedback": {"useful": True},
            f"{PERSON}/contacts": {"name": "Sam (simulated)", "phone": "01632 960789"},
            f"{PERSON}/scores": {"test": "MMSE", "value": 27, "on": "2025-06-01"},
            f"{PERSON}/marks": {"kind": "visitors", "from": "2025-06-10", "to": "2025-06-10"},
        }
        slow = [f"export/{table}" for table in ("readings", "days", "alerts")] + ["report?format=html"]
        names = INSIGHTS if inputs.size == "usual" else ("drifts",)  # the pages time them at every size
        for address in (*slow, *(f"insights/{name}" for name in names)):
            sheet.time("API", f"`GET …/{address}`", asking(client, f"{PERSON}/{address}"), inputs.pandas)
        for address, body in acts.items():
            sheet.time(
                "API", f"`POST …/{address.split('/')[-1]}`", asking(client, address, "POST", 1, json=body), plainest
            )
        upload = {"files": {"file": ("life.csv", inputs.csv.read_bytes())}, "params": {"dry_run": True, "wait": 60}}
        previewing = asking(client, f"{PERSON}/imports", "POST", 1, **upload)
        sheet.time("API", "`POST …/imports`, a dry run", previewing, inputs.pandas)


def pages(sheet, inputs):
    with serving(inputs.database) as (clients, asking, plainest):
        for name, role, address, reply in rig.walk(clients, ""):
            if "Show it when it is ready" in reply.text:
                filling = asking(clients[role], f"{address}?wait=1", repeats=1)
                sheet.time("Page", f"`{name}`, until it is filled in", filling, inputs.pandas)
                filling.call()  # so that it does not hold up the next
            sheet.time("Page", f"`{name}`", asking(clients[role], address), plainest)
    rig.build(many := inputs.folder / "many.db", 10, inputs.seed)
    rig.multiply(many, round(50 * inputs.scale))
    with serving(many) as (clients, asking, plainest):
        for address in ("/people", "/desk", "/people/1"):
            sheet.time("Page", f"`{address}` (50 people)", asking(clients["provider"], address), plainest)


def sending(sheet, inputs):
    """From the first request until the last reading is analysed, beside FastAPI putting the same rows in SQLite."""
    rows = live_rig.ending_now(inputs.life.readings.drop_nulls("sensor").select("time", "sensor", "value"))
    bodies, port = live_rig.bodies_of(rows, 2000), free_port()
    (token,) = live_rig.enrol(path := inputs.folder / "sending.db", ["Ada"])
    command("organisation", "add", "Care", "--db", path)
    command("person", "add", "Bea", "--tz", "UTC", "--organisation", "Care", "--db", path)
    gateway = command("token", "add", "--organisation", "Care", "--db", path).strip()
    now = int(time.time())
    beas = json.dumps([{"person": "Bea", "time": now, "sensor": "Hall Motion"}])
    one = json.dumps([{"time": now, "sensor": "Hall Motion"}]).encode()
    singles = {
        "`POST /readings`, one": ("/api/v1/readings", one),
        "`POST /owntracks`": ("/api/v1/owntracks", json.dumps({"_type": "location", "lat": 52, "lon": 1, "tst": now})),
        "`GET /osmand`": (f"/api/v1/osmand?id={token}&lat=52&lon=1&timestamp={now}", None),
        "`POST /gateway/readings`, one": ("/api/v1/gateway/readings", beas, gateway),
    }

    def upload():
        live_rig.upload(served.port, [(token, body) for body in bodies])
        live_rig.wait_until_analysed(path)

    def ask(client, *request):
        assert client.ask(*request)[0] == 200

    with psutil.Popen([sys.executable, "-c", live_rig.BARE, inputs.folder / "bare.db", str(port)]) as bare:
        try:
            eventually(lambda: Client(port).send(one) == 200, 60)
            with Served(path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as served:
                ours, theirs = partial(family, psutil.Process(served.process.pid)), partial(family, bare)
                whole = Work(partial(live_rig.upload, port, [("", body) for body in bodies]), theirs, 1)
                feature = "`POST /readings`, until all is analysed"
                sheet.time("API", feature, Work(upload, ours, 1), Baseline("a bare endpoint", whole))
                single = Baseline("a bare endpoint", Work(partial(Client(port).send, one), theirs))
                for feature, request in singles.items():
                    sheet.time("API", feature, Work(partial(ask, Client(served.port, token), *request), ours), single)
        finally:
            bare.terminate()
