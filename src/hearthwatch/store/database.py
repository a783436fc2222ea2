"""Opens a database, brings its tables up to date, and hands out transactions."""

import os
import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import ColumnElement, Connection, Insert, Row, Table, exc, func, inspect, select, text
from sqlalchemy.dialects import postgresql, sqlite

from hearthwatch.model.errors import InputError, StoreError
from hearthwatch.store.backends import sqlite_file

if TYPE_CHECKING:
    from hearthwatch.store.backends.postgresql import PostgreSQL

REVISION = "0005"  # the latest migration; knowing it spares every start the import of Alembic
WORKER = "hearthwatch worker"  # as a `name`, which PostgreSQL shows for its connections
_NOT_PERMITTED = "42501"  # as PostgreSQL's code
Record = Row[*tuple[Any, ...]]
_INSERTS: dict[str, Callable[[Table], sqlite.Insert | postgresql.Insert]] = {
    "sqlite": sqlite.insert,
    "postgresql": postgresql.insert,
}


class Database:
    """`address` is a file's path or a PostgreSQL URL.

    A service gives `idle_seconds`, which `postgresql.PostgreSQL` explains. Unless it `migrates`, it changes no table.
    """

    def __init__(
        self,
        address: str | os.PathLike[str],
        *,
        create: bool = False,
        migrates: bool = True,
        name: str = "hearthwatch",
        idle_seconds: float | None = None,
    ) -> None:
        self.address = os.fspath(address)
        self.path = None if is_url(self.address) else Path(self.address).expanduser().resolve()
        self._server: PostgreSQL | None = None
        if self.path:
            self._engine = sqlite_file.engine_for(self.path, create)
        else:
            self._server = _postgresql(self.address, name, idle_seconds)
            self._engine = self._server.engine
        # SQLite's own waiting is by polling, so the threads of one process queue here instead.
        self._writing: AbstractContextManager[Any] = threading.Lock() if self.path else nullcontext()
        self._may_lack_a_log = self.path is not None  # as a new file does, and a backup
        try:
            with self.read() as connection:
                self.found_revision = revision_of(connection, str(self))
            if migrates and self.found_revision != REVISION:
                self._migrate()
        except BaseException:
            self.close()
            raise

    def __str__(self) -> str:
        return str(self.path or self._engine.url.set(drivername="postgresql", query={}))  # without the password

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    @property
    def outage(self) -> str | None:
        """Why a service last failed to reach its server, until it has done so again."""
        return self._server.outage if self._server else None

    def has_failed_since(self, moment: float) -> bool:
        """Whether any thread has failed to reach the server since then, by the monotonic clock."""
        return self._server is not None and self._server.failed_at > moment

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Sees the database as it stood at one moment."""
        with store_errors(), self._begin(writes=False) as connection:
            yield connection
            if self._server:
                connection.commit()  # after a rollback, psycopg forgets every statement that it has prepared

    @contextmanager
    def write(self, durable: bool = True) -> Iterator[Connection]:
        """All or nothing, and on the disk when it ends.

        Work that can simply be done again need not be `durable`. It reaches the disk with the next write that is.
        """
        with self._writing, store_errors(), self._begin(writes=True, durable=durable) as connection:
            yield connection
            connection.commit()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Outside any transaction."""
        with store_errors(), self._engine.connect() as connection:
            yield connection

    def scrub(self) -> None:
        """Rewrites a SQLite file and empties its log, so that nothing deleted can be read from either."""
        if self.path:
            with self._writing, self.connect() as connection:
                connection.exec_driver_sql("VACUUM")
                if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                    raise StoreError("It is deleted, but a reader kept the database's log from being emptied.")

    @contextmanager
    def _begin(self, writes: bool, durable: bool = True) -> Iterator[Connection]:
        if writes and self._may_lack_a_log:
            sqlite_file.use_a_log(self._engine)
            self._may_lack_a_log = False
        with self._server.begin(writes, durable) if self._server else self._engine.connect() as connection:
            if self.path:
                if writes and connection.info.get("durable", True) != durable:
                    connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                    connection.info["durable"] = durable
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield connection

    def _migrate(self) -> None:
        from hearthwatch.store.migrations import migrate

        with self.write() as connection:
            if self._server:
                self._server.migrate_alone(connection)
                if self.found_revision is None:
                    self._server.require_utf8(connection)
            if revision_of(connection, str(self)) != REVISION:  # another process may have been first
                migrate(connection)


def is_url(address: str) -> bool:
    return "://" in address


@contextmanager
def store_errors() -> Iterator[None]:
    """Those that are the database's fault, and not a statement's, become a `StoreError`."""
    try:
        yield
    except (exc.IntegrityError, exc.DataError):
        raise
    except exc.TimeoutError as error:
        raise StoreError.of("every connection to it is busy") from error
    except (exc.DatabaseError, sqlite3.DatabaseError) as error:
        cause = getattr(error, "orig", error)
        if isinstance(error, exc.ProgrammingError) and getattr(cause, "sqlstate", None) != _NOT_PERMITTED:
            raise
        raise StoreError.of(cause) from error


def revision_of(connection: Connection, name: str) -> str | None:
    """None for an empty database. One that is not ours, or is from a later release, is refused."""
    tables = inspect(connection).get_table_names()
    if not tables:
        return None
    if not {"alembic_version", "hub", "monitors"} <= set(tables):
        raise InputError(f"{name} is some other program's database. Give --db a file of its own.")
    return readable_revision(connection, name)


def readable_revision(connection: Connection, name: str = "The database") -> str:
    found: str = connection.execute(text("SELECT version_num FROM alembic_version")).scalar_one()
    if found > REVISION:
        raise InputError(f"{name} has format {found}, and this release reads up to {REVISION}. Upgrade Hearthwatch.")
    return found


@cache
def replacing(dialect: str, table: Table) -> Insert:
    """An insert that replaces any row with the same key."""
    write = _INSERTS[dialect](table)
    others = {column.name: write.excluded[column.name] for column in table.c if not column.primary_key}
    return write.on_conflict_do_update(index_elements=table.primary_key, set_=others)


@cache
def keeping(dialect: str, table: Table) -> Insert:
    """An insert that leaves any row with the same key."""
    return _INSERTS[dialect](table).on_conflict_do_nothing()


def has_come(times: ColumnElement[Any], now: float) -> ColumnElement[bool]:
    """Whether any of these times has come. MIN uses the index, where for EXISTS PostgreSQL may scan the table."""
    return select(func.min(times)).scalar_subquery() <= now


def new_id() -> str:
    return secrets.token_hex(8)


def _postgresql(address: str, name: str, idle_seconds: float | None) -> "PostgreSQL":
    try:
        from hearthwatch.store.backends.postgresql import PostgreSQL
    except ImportError as error:
        raise InputError('PostgreSQL needs an extra. In the clone, run: pip install ".[postgres]"') from error
    return PostgreSQL(address, name, idle_seconds)
