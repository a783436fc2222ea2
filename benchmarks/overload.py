"""Whether alarms get through while a gateway sends more than `serve` can store. The people are simulated.

./run python benchmarks/overload.py [--people N] [--rate N] [--seconds N]

A request goes every 0.2 s without waiting for the last one's reply, and each holds one smoke alarm. Nothing is sent
again. The alarms are of people outside the flood, since among so few the rest are nearly always locked, as they would
not be in a large organisation. An alarm's time runs until another connection sees its alert.
"""

import argparse
import math
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median
from zoneinfo import ZoneInfo

import msgspec
from sqlalchemy import func, select

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/helpers"))
import postgres
from live import eventually
from served import Client, Served

from hearthwatch.service.rights import tokens
from hearthwatch.store import organisations, people, schema
from hearthwatch.store.database import Database

SENDS_EVERY, AWAITED_FOR = 0.2, 15.0  # seconds


def enrol(db, count):
    with db.write() as connection:
        provider = organisations.add(connection, "A provider (simulated)", time.time())
        names = (f"Person {number} (simulated)" for number in range(count))
        everyone = [people.add(connection, name, ZoneInfo("UTC"), time.time(), provider.id) for name in names]
        return everyone, tokens.add(connection, provider, "", time.time()).token


def send(port, token, rows):
    with closing(Client(port, token)) as client:
        return client.ask("/api/v1/gateway/readings", msgspec.json.encode(rows))[0]


def column(db, chosen):
    with db.read() as connection:
        return connection.scalars(select(chosen)).all()


def movements(everyone, count):
    now = time.time()
    return [{"person": everyone[n % len(everyone)].name, "time": now - n / 1e6, "sensor": "Hall"} for n in range(count)]


def flood(db, port, token, everyone, asked):
    """Gives each alarm's delay, and each request's status."""
    count = round(asked.seconds / SENDS_EVERY)
    alarmed, others, sent_at, delays, replies, began = everyone[:count], everyone[count:], {}, {}, [], time.time()
    with ThreadPoolExecutor(len(alarmed)) as senders:
        while len(delays) < len(alarmed) and time.time() < began + asked.seconds + AWAITED_FOR:
            if len(sent_at) < len(alarmed) and time.time() >= (due := began + len(sent_at) * SENDS_EVERY):
                person = alarmed[len(sent_at)]
                sent_at[person.id] = due
                alarm = {"person": person.name, "time": due, "sensor": "Smoke Alarm", "value": "on"}
                rows = [*movements(others, round(asked.rate * SENDS_EVERY) - 1), alarm]
                replies.append(senders.submit(send, port, token, rows))
            for person in column(db, schema.alerts.c.person_id):
                delays.setdefault(person, time.time() - sent_at[person])
            time.sleep(0.03)
    return [delays.get(person.id, math.inf) for person in alarmed], Counter(reply.result() for reply in replies)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"people": 2_000, "rate": 25_000, "seconds": 10}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    asked = parser.parse_args()
    with postgres.server() as url, Database(f"{url}/postgres") as db:
        everyone, token = enrol(db, asked.people)
        with Served(db.address, stdout=subprocess.DEVNULL) as served:
            assert send(served.port, token, movements(everyone, len(everyone))) == 200
            eventually(lambda: not column(db, func.sum(schema.monitors.c.backlog))[0], 300)
            delays, statuses = flood(db, served.port, token, everyone, asked)
    print(f"Requests by status: {dict(sorted(statuses.items()))}")
    print(f"Alarms within 5 s: {sum(delay <= 5 for delay in delays)} of {len(delays)}; never: {delays.count(math.inf)}")
    print(f"Median {median(delays):.1f} s; slowest {max(delays):.1f} s")


if __name__ == "__main__":
    main()
