import sqlite3
import stat
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from hearthwatch.model.errors import InputError, StoreError
from hearthwatch.store import schema
from hearthwatch.store.backup import back_up
from hearthwatch.store.database import REVISION, Database
from hearthwatch.store.migrations import config_for


def test_the_migrations_make_the_tables_that_the_code_expects(db):
    with db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
        assert ScriptDirectory.from_config(config_for(connection)).get_current_head() == REVISION


def test_a_new_database_is_private(tmp_path):
    with Database(tmp_path / "new" / "50% of a?b.db", create=True):
        assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "new").iterdir()} == {0o600}


def test_a_backup_that_is_used_in_place_of_the_database_lets_readers_and_a_writer_overlap(sqlite_db, tmp_path):
    back_up(sqlite_db, tmp_path / "copy.db")
    with Database(tmp_path / "copy.db") as copy, copy.write() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE states (state)")
    before = (tmp_path / "other.db").read_bytes()
    with pytest.raises(InputError, match="other program"):
        Database(tmp_path / "other.db", create=True)
    assert (tmp_path / "other.db").read_bytes() == before


def test_too_old_a_sqlite_is_refused_before_a_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(InputError, match=r"3\.35 or later"):
        Database(tmp_path / "new.db", create=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_postgresql_database_that_cannot_hold_every_name_is_refused(postgresql_db, encoding):
    with postgresql_db.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {encoding} ENCODING '{encoding}' TEMPLATE template0")
    with pytest.raises(InputError, match=f"encoding is {encoding}"):
        Database(f"{postgresql_db.address.rpartition('/')[0]}/{encoding.lower()}")


def test_a_later_releases_database_is_refused(db):
    with db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="Upgrade Hearthwatch"):
        Database(db.address)


@pytest.mark.parametrize(
    ("address", "error", "words"),
    [
        ("missing.db", InputError, "no database"),
        ("mysql://u:pw@host/x", InputError, "postgresql://"),
        ("a.csv", StoreError, "not a database"),
    ],
)
def test_a_wrong_address_is_explained(tmp_path, monkeypatch, address, error, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("time,sensor\n" * 100)
    with pytest.raises(error, match=words):
        Database(address)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
