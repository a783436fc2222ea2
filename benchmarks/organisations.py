"""How long an organisation's table takes to load, and how quick its staff's lists then are. The people are simulated.

python benchmarks/organisations.py [--people 100000] [--staff 200] [--db postgresql://...]

Each person has a record of consent, a relative's grant and a token. One in 50 has an open notice and one in 1,000 an
urgent alert. The database must be empty. Requests go through the whole app, but not over a socket.
"""

import argparse
import statistics
import tempfile
import time
import warnings
from pathlib import Path

from sqlalchemy import func, select, update

from hearthwatch.service.hub import Hub
from hearthwatch.service.loading import accounts as accounts_table
from hearthwatch.service.loading import people as people_table
from hearthwatch.service.rights import accounts, tokens
from hearthwatch.service.rights.access import COMMAND_LINE
from hearthwatch.service.views import roster
from hearthwatch.store import organisations, schema
from hearthwatch.store.database import Database
from hearthwatch.store.sets import add_all
from hearthwatch.web import create_app

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # it would prefer httpx2
    from fastapi.testclient import TestClient

NOW = 1_750_000_000.0
PATHS = (
    "/people",
    "/people?search=n 777",
    "/people?number=400",
    "/api/v1/people?limit=20",
    "/api/v1/people?search=n 777&limit=20",
)


def timed(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def load(db, people, staff):
    with db.write() as connection:
        number = organisations.add(connection, "Northfield (simulated)", NOW).id
    rows = [f"Staff {n},carer,yes" for n in range(staff)] + [f"Relative {n},carer,no" for n in range(people)]
    members = "\n".join(["name,role,staff", *rows]).encode()
    rows = [f"Person {n} (simulated),Europe/London,self,2025-03-04,Relative {n}:daily" for n in range(people)]
    table = "\n".join(["name,zone,consent_authority,consent_on,grants", *rows]).encode()

    def load_people(**options):
        people_table.load(db, COMMAND_LINE, number, table, NOW, with_tokens=True, **options)

    for what, work in (
        (f"Load {staff + people:,} accounts", lambda: accounts_table.load(db, number, members, NOW, address="")),
        (f"Try {people:,} people", lambda: load_people(is_dry_run=True)),
        ("Load them", load_people),
        ("Load them again", load_people),
    ):
        print("{:44}{:8.1f} s ({:.1f} s of this process's CPU)".format(what, *timed(work)))


def bring_to_life(db):
    with db.write() as connection:
        connection.execute(update(schema.hub).values(alive_at=NOW + 1e6))
        connection.execute(update(schema.monitors).values(watched_from=NOW, last_sign_at=NOW, learning=False))
        usual = dict.fromkeys(("since", "opened_at", "raised_at", "told_at"), NOW) | {"epoch": 0, "rounds": 1}
        usual |= dict.fromkeys(("alias", "episode", "cause"), "") | {"topic": "stillness"}
        usual["lines"] = [{"message": "A simulated alert."}]
        ids = connection.scalars(select(schema.people.c.id)).all()[::50]
        rows = [
            {"person_id": one, "id": f"a{one}", "level": "notice" if n % 20 else "urgent"} for n, one in enumerate(ids)
        ]
        add_all(connection, schema.alerts, [usual | row for row in rows])
        print(f"{'Rows of grants':44}{connection.scalar(select(func.count()).select_from(schema.grants)):8,}")
        if not db.path:
            connection.exec_driver_sql("ANALYZE")  # as the server would soon do by itself
        return tokens.add(connection, accounts.named(connection, "Staff 0"), "", NOW).token


def browse(db, token):
    now = [NOW]
    headers, cookies = {"Authorization": f"Bearer {token}"}, {"hearthwatch-session-0": token}
    with TestClient(create_app(Hub(db, lambda: now[0])), headers=headers, cookies=cookies) as client:

        def show(what, path, wait, rest=0):
            times = []
            for _ in range(7):
                now[0] += wait
                times.append(timed(lambda: client.get(path, follow_redirects=False).raise_for_status()))
                time.sleep(rest)
            wall, cpu = (1000 * statistics.median(each) for each in zip(*times, strict=True))
            print(f"{what:44}{wall:8.0f} ms ({cpu:.0f} ms of this process's CPU)")

        show("/people, making the roster again", "/people", roster.FRESH_FOR)
        show("/people, while it is renewed", "/people", roster.RENEWED_AFTER, rest=4)
        for path in PATHS:
            show(path, path, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument("--staff", type=int, default=200)
    parser.add_argument("--db")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Database(given.db or Path(folder, "hub.db"), create=True) as db:
        load(db, given.people, given.staff)
        browse(db, bring_to_life(db))


if __name__ == "__main__":
    main()
