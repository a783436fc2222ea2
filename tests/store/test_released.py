"""What a released version stored opens whole, on SQLite and after a move to PostgreSQL. The people are simulated."""

import csv
import io
import json
import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from live import Clock
from sqlalchemy import create_engine, select, text

from hearthwatch.cli import main
from hearthwatch.model.clock import DAY, HOUR
from hearthwatch.service.hub import Hub
from hearthwatch.service.rows import Row
from hearthwatch.store import alerts, people, schema
from hearthwatch.store.database import Database
from hearthwatch.store.migrations import config_for

FOLDER = Path(__file__).with_name("released")


@pytest.fixture(params=sorted(path.name[:4] for path in FOLDER.glob("*.db.xz")))
def released(request, tmp_path):
    (path := tmp_path / "released.db").write_bytes(lzma.decompress((FOLDER / f"{request.param}.db.xz").read_bytes()))
    facts = json.loads(lzma.decompress((FOLDER / f"{request.param}.json.xz").read_bytes()))
    return facts | {"path": path, "revision": request.param}


def run(capsysbinary, *words):
    with pytest.raises(SystemExit) as ended:
        main([str(word) for word in words])
    return ended.value.code, *(stream.decode() for stream in capsysbinary.readouterr())


def tables_of(path):
    with closing(sqlite3.connect(path)) as raw:
        raw.row_factory = sqlite3.Row
        names = [name for (name,) in raw.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: list(map(dict, raw.execute(f"SELECT * FROM {name}"))) for name in names}


def test_every_cell_is_kept(released):
    before = tables_of(released["path"])
    Database(released["path"]).close()
    after = tables_of(released["path"])
    for name in before.keys() - {"alembic_version", "sqlite_sequence"}:
        assert [
            {column: new[column] for column in old} for old, new in zip(before[name], after[name], strict=True)
        ] == (before[name])


def as_that_release_on_postgresql(released, url):
    """Its own migrations make the tables, and its rows go in as they are."""
    engine = create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection:
        connection.exec_driver_sql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        command.upgrade(config_for(connection), released["revision"])
        connection.execute(text("DELETE FROM hub"))
        stored = tables_of(released["path"])
        for table in (table for table in schema.metadata.sorted_tables if stored.get(table.name)):
            names = list(stored[table.name][0])
            flags = {name for name in names if str(table.c[name].type) == "BOOLEAN"}
            rows = [
                [bool(row[n]) if n in flags and row[n] is not None else row[n] for n in names]
                for row in stored[table.name]
            ]
            quoted, places = ", ".join(f'"{name}"' for name in names), ", ".join(["%s"] * len(names))
            connection.exec_driver_sql(f"INSERT INTO {table.name} ({quoted}) VALUES ({places})", list(map(tuple, rows)))
        for row in stored["sqlite_sequence"]:
            connection.exec_driver_sql("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", (row["name"], row["seq"]))
    engine.dispose()


@pytest.mark.parametrize("where", ["sqlite", "postgresql", "moved"])
def test_it_exports_the_same_and_goes_on_watching(released, where, request, capsysbinary):
    address = released["path"] if where == "sqlite" else request.getfixturevalue("empty_postgresql")
    if where == "postgresql":
        as_that_release_on_postgresql(released, address)
    elif where == "moved":
        assert run(capsysbinary, "move", "--db", released["path"], "--to", address)[0] == 0
    for name, exports in released["exports"].items():
        for table, then in exports.items():
            _, now, _ = run(capsysbinary, "export", table, "--person", name, "--db", address)
            old, new = (list(csv.DictReader(io.StringIO(one))) for one in (then, now))
            assert [{column: row[column] for column in was} for was, row in zip(old, new, strict=True)] == old

    with Database(address) as db:
        with db.read() as connection:
            person, days = people.named(connection, released["person"]), connection.execute(select(schema.days)).all()
        hub = Hub(db, clock := Clock(released["now"] + HOUR), notices_downtime=False)
        hub.receive(person, [Row(clock.now, "Kitchen")])
        clock.now += 2 * DAY
        while hub.runner.run():
            pass
        with db.write() as connection:
            raised = alerts.between(connection, person.id, released["now"] + HOUR, clock.now)
            assert ("stillness", "urgent") in [(one.topic, one.level) for one in raised]
            assert set(days) < set(connection.execute(select(schema.days)).all())
            assert people.add(connection, "Cy (simulated)", person.zone, clock.now).id == 3
        assert hub.problems() == []


@pytest.mark.parametrize("released", ["0005"], indirect=True)
def test_its_ticket_can_be_claimed_and_its_import_undone(released, capsysbinary):
    where, imported = ("--db", released["path"]), released["imported"]
    (ticket,) = [row for row in tables_of(released["path"])["tickets"] if row["closed_at"] is None]
    assert (ticket["cause"], ticket["team"]) == ("smoke", "Days")
    assert run(capsysbinary, "desk", "claim", ticket["alert_id"], *where)[0] == 0
    assert "the command line" in [row["claimed_by"] for row in tables_of(released["path"])["tickets"]]

    whose = ("--person", imported["person"], *where)
    before = released["exports"][imported["person"]]["readings"].splitlines()
    assert run(capsysbinary, "imports", "undo", 1, *whose)[0] == 0
    after = run(capsysbinary, "export", "readings", *whose)[1].splitlines()
    assert after == [line for line in before if imported["sensor"] not in line] != before


def test_a_move_waits_for_the_service_and_needs_an_empty_database(released, empty_postgresql, capsysbinary):
    move = ("move", "--db", released["path"], "--to", empty_postgresql)
    with Database(released["path"]) as served:
        with served.write():  # as a service does at once
            pass
        status, _, error = run(capsysbinary, *move)
    assert (status, "Stop `hearthwatch serve`" in error) == (2, True)
    assert run(capsysbinary, *move)[0] == 0
    status, _, error = run(capsysbinary, *move)
    assert (status, "already in use" in error) == (2, True)


def test_a_move_that_fails_leaves_nothing(released, postgresql_db, capsysbinary):
    with closing(sqlite3.connect(released["path"])) as raw, raw:
        raw.execute("UPDATE outbox SET body = ?", ["a\0b"])
    status, _, error = run(capsysbinary, "move", "--db", released["path"], "--to", postgresql_db.address)
    assert (status, "Nothing was moved" in error) == (1, True)
    with postgresql_db.read() as connection:
        assert (people.everyone(connection), len(connection.execute(select(schema.hub)).all())) == ([], 1)
