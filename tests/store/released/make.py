"""Makes the fixture of a released format: `python make.py`, with that release installed. The people are simulated."""

import json
import lzma
import os
import subprocess
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from hearthwatch.model.clock import DAY, HOUR
from hearthwatch.service.audience import teams
from hearthwatch.service.demo.cast import Character, marked
from hearthwatch.service.demo.lives import live
from hearthwatch.service.demo.making import enrol
from hearthwatch.service.hub import Hub
from hearthwatch.service.rows import Row
from hearthwatch.simulate.present import life_around
from hearthwatch.store import people
from hearthwatch.store.backup import back_up
from hearthwatch.store.database import REVISION, Database

NOW, ZONE, NAME = 1_750_000_000.0, ZoneInfo("Europe/London"), marked("Ada")
DAYS = {"Ada": 24, "Gwen": 3}


def run(address, *words):
    command = [sys.executable, "-m", "hearthwatch", *words, "--db", address]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def earlier_readings(path):
    """A day of Gwen's, from before those that her home sent."""
    times = (datetime.fromtimestamp(NOW - 5 * DAY + hour * HOUR, UTC) for hour in range(24))
    path.write_text("time,sensor\n" + "".join(f"{time.isoformat()},Porch motion\n" for time in times))
    return os.fspath(path)


def make(folder):
    address = os.fspath(folder / "live.db")
    with Database(address, create=True) as db:
        with db.write() as connection:
            enrol(connection, [Character(name, "", "carer", days) for name, days in DAYS.items()], NOW, ZONE)
            person = people.named(connection, NAME)
            teams.assign(connection, teams.add(connection, person.organisation_id, "Days"), [person.id])
        for name, days in DAYS.items():
            live(db, life_around(name, NOW, ZONE, days, 1), NOW)
        hub = Hub(db, lambda: NOW, notices_downtime=False)
        hub.receive(person, [Row(NOW - 5, "Kitchen smoke alarm", "on"), Row(NOW, lat=54.9, lon=-1.6)])
        while hub.runner.run():  # its messages stay in the outbox
            pass
        whose = ("--person", NAME)
        facts = {"now": NOW, "person": NAME, "token": run(address, "token", "add", *whose).strip()}
        run(address, "score", "add", "MMSE", "27", "--on", "2025-06-01", *whose)
        run(address, "mark", "add", "visitors", "--from", "2025-06-03", "--to", "2025-06-03", *whose)
        run(address, "schedule", "add", "lunch", "--sensor", "Fridge door", "--at", "12:30", "--no-dose", *whose)
        facts["imported"] = {"person": marked("Gwen"), "sensor": "Porch motion"}
        run(address, "import", earlier_readings(folder / "earlier.csv"), "--person", marked("Gwen"))
        facts["exports"] = {
            name: {table: run(address, "export", table, "--person", name) for table in ("readings", "days", "alerts")}
            for name in map(marked, DAYS)
        }
        back_up(db, folder / "copy.db")
    for suffix, content in (("db", (folder / "copy.db").read_bytes()), ("json", json.dumps(facts).encode())):
        Path(__file__).with_name(f"{REVISION}.{suffix}.xz").write_bytes(lzma.compress(content, preset=9))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
