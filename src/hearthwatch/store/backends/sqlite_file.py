"""Connections to a SQLite file."""

import sqlite3
import time
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event, exc

from hearthwatch.model.errors import InputError, NotFoundError

BUSY_SECONDS = 30
OLDEST = (3, 35)  # the first with RETURNING
_PRAGMAS = (
    "foreign_keys = ON",
    "synchronous = FULL",
    "fullfsync = ON",  # on macOS, a plain sync stops at the drive's cache
    "secure_delete = ON",
    "journal_size_limit = 8388608",
)


def engine_for(path: Path, create: bool) -> Engine:
    if sqlite3.sqlite_version_info < OLDEST:
        raise InputError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and {OLDEST[0]}.{OLDEST[1]} or later is needed. "
            "Use a Python that brings its own, such as uv's or conda-forge's."
        )
    if not path.exists():
        if not create:
            raise NotFoundError(f"There is no database at {path}. Give --db, or begin with `hearthwatch person add`.")
        try:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            path.touch(0o600)  # SQLite gives its log the same mode
        except OSError as error:
            raise InputError(f"Cannot make a database at {path}: {error.strerror}. Choose another path.") from error
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
        hide_parameters=True,
        max_overflow=-1,
    )

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def use_a_log(engine: Engine) -> None:
    """Turns on write-ahead logging. SQLite does not wait for this lock, as it does for others."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            with engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except exc.OperationalError as error:
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
