"""Opens Home Assistant's recorder database without changing it, and asks it things in the words of its own schema."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from hearthwatch.formats.files.member import Member
from hearthwatch.model.context import Gap
from hearthwatch.model.errors import InputError
from hearthwatch.model.hubs.ha_states import Attributes
from hearthwatch.model.meanings.values import EARLIEST, LATEST

MAX_CELL_BYTES = 2**22
_COPIES_TRIED = 3
_TABLES = ("states", "states_meta", "state_attributes", "recorder_runs")
_LONGEST_STRIDE = 2**30  # rows, in looking for the far side of a damaged part


@contextmanager
def opened(member: Member, log: Member | None) -> Iterator[sqlite3.Connection]:
    """Even a reader makes files beside a database with a write-ahead `log`, so that one is read from a copy."""
    with ExitStack() as stack:
        beside = member.path and Path(f"{member.path.resolve()}-wal")
        if member.path and beside and not (log or beside.exists()):
            address = f"{member.path.resolve().as_uri()}?mode=ro&immutable=1"
        else:
            copy = Path(stack.enter_context(TemporaryDirectory(prefix="hearthwatch-")), "recorder.db")
            try:
                _copy(member, log, beside, copy)
            except OSError as error:
                raise InputError(
                    f"{member.name}: cannot copy it: {error.strerror}. Make room, or set TMPDIR."
                ) from error
            address = f"{copy.as_uri()}?mode=ro"
        connection = stack.enter_context(closing(sqlite3.connect(address, uri=True, isolation_level=None)))
        connection.text_factory = lambda data: data.decode(errors="replace")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES)
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.execute("PRAGMA writable_schema = ON")  # lets a file that was cut short be read as far as it goes
        yield connection


def _copy(member: Member, log: Member | None, beside: Path | None, copy: Path) -> None:
    """A running Home Assistant may move its log into the database meanwhile."""
    for _ in range(_COPIES_TRIED):
        written = member.path and member.path.stat().st_mtime_ns
        member.copy_to(copy)
        if log:
            log.copy_to(Path(f"{copy}-wal"))
        elif beside and beside.exists():
            shutil.copyfile(beside, f"{copy}-wal")
        if written == (member.path and member.path.stat().st_mtime_ns):
            return
    raise InputError(f"{member.name}: it kept changing while it was read. Give a backup, or stop Home Assistant.")


def seconds(stored: object) -> float | None:
    """Times were UTC text until 2023, and those of runs still are."""
    if isinstance(stored, str):
        try:
            moment = datetime.fromisoformat(stored)
            stored = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except (ValueError, OverflowError):
            return None
    return stored if isinstance(stored, int | float) and EARLIEST <= stored < LATEST else None


@lru_cache(256)
def attributes_in(stored: object) -> Attributes:
    try:
        return msgspec.json.decode(stored, type=Attributes) if isinstance(stored, str | bytes) else Attributes()
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return Attributes()


class Recorder:
    """Entities moved to `states_meta` in schema 38, times became numbers in 31, and attributes were shared in 25."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        # Views and virtual tables are code, which a file must not have us run.
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        self._tables = {name for (name,) in connection.execute(tables)}
        listed = connection.execute("PRAGMA table_info(states)") if "states" in self._tables else ()
        self._columns = {row[1] for row in listed}
        self._key = "metadata_id" if self._is_filled("metadata_id") and "states_meta" in self._tables else "entity_id"
        self._time = "last_updated_ts" if self._is_filled("last_updated_ts") else "last_updated"

    def _is_filled(self, column: str) -> bool:
        query = f"SELECT 1 FROM states WHERE {column} IS NOT NULL LIMIT 1"
        is_only = column.removesuffix("_ts").replace("metadata", "entity") not in self._columns
        try:
            return column in self._columns and (is_only or bool(self._db.execute(query).fetchone()))
        except sqlite3.DatabaseError:
            return True  # damaged, and most likely of our time

    @property
    def is_recorder(self) -> bool:
        return self._columns >= {"state", self._key, self._time}

    def is_sound(self) -> bool:
        try:
            checks = (self._db.execute(f"PRAGMA quick_check({table})") for table in _TABLES if table in self._tables)
            return all(check.fetchone() == ("ok",) for check in checks)
        except sqlite3.DatabaseError:
            return False

    def salvage(self) -> int:
        """Copies what can be read into temporary tables, which then stand in. Gives the number of damaged parts."""
        damaged = 0
        for table in (table for table in _TABLES if table in self._tables):
            self._db.execute(f"CREATE TEMP TABLE {table} AS SELECT * FROM main.{table} WHERE 0")
            after, stride = 0, 1
            while stride < _LONGEST_STRIDE:
                try:
                    for rowid, *row in self._rows_after(table, after):
                        self._db.execute(f"INSERT INTO temp.{table} VALUES ({','.join('?' * len(row))})", row)
                        after, stride = rowid, 1
                    break
                except sqlite3.DatabaseError:
                    damaged, after, stride = damaged + (stride == 1), after + stride, stride + 1 + stride // 8
        self._db.execute(f"CREATE INDEX temp.by_entity ON states ({self._key}, {self._time})")
        self._db.execute(f"CREATE INDEX temp.by_time ON states ({self._time})")
        return max(damaged, 1)

    def _rows_after(self, table: str, rowid: int) -> Iterator[tuple[Any, ...]]:
        query = f"SELECT rowid, * FROM main.{table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
        while (row := self._db.execute(query, [rowid]).fetchone()) and row[0] > rowid:
            yield row
            rowid = row[0]

    def entities(self) -> dict[str, object]:
        """Each one's key, by its id."""
        query = "entity_id, metadata_id FROM states_meta" if self._key == "metadata_id" else ""
        rows = self._db.execute(f"SELECT {query or 'DISTINCT entity_id, entity_id FROM states'}")
        return {name: key for name, key in rows if isinstance(name, str)}

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM states").fetchone()[0])

    def states(self, key: object, with_attributes: bool) -> Iterator[tuple[object, str, object, bool, bool]]:
        """In order: the time as stored, the state, the attributes, whether the state itself changed, and whether it is
        linked to the one before, as none is after a restart.
        """
        changed = self._time.replace("updated", "changed")
        is_change = f"coalesce(s.{changed} = s.{self._time}, 1)" if changed in self._columns else "1"
        follows = "s.old_state_id IS NOT NULL" if "old_state_id" in self._columns else "0"
        attributes, join = self._attributes() if with_attributes else ("NULL", "")
        return self._db.execute(
            f"SELECT s.{self._time}, coalesce(CAST(s.state AS TEXT), 'unavailable'), {attributes}, {is_change},"
            f" {follows} FROM states s {join} WHERE s.{self._key} = ? ORDER BY s.{self._time}",
            [key],
        )

    def latest(self, key: object) -> Iterator[Attributes]:
        """Those of the last few states that have a value, newest first."""
        attributes, join = self._attributes()
        rows = self._db.execute(
            f"SELECT {attributes} FROM states s {join} WHERE s.{self._key} = ? AND s.state NOT IN ('unavailable', '')"
            f" ORDER BY s.{self._time} DESC LIMIT 20",
            [key],
        )
        return (attributes_in(stored) for (stored,) in rows)

    def _attributes(self) -> tuple[str, str]:
        """Their expression, and the join that it needs."""
        own = "s.attributes" if "attributes" in self._columns else "NULL"
        if "state_attributes" in self._tables and "attributes_id" in self._columns:
            return f"coalesce(a.shared_attrs, {own})", "LEFT JOIN state_attributes a USING (attributes_id)"
        return own, ""

    def span(self) -> Gap | None:
        first, last = self._nearest("min", ">=", EARLIEST), self._nearest("max", "<", LATEST)
        return Gap(first, last) if first and last else None

    def runs(self) -> list[Gap]:
        """When Home Assistant ran. After a crash, the end that it notes is that of the downtime."""
        if "recorder_runs" not in self._tables:
            return []
        rows = self._db.execute('SELECT start, "end", closed_incorrect FROM recorder_runs').fetchall()
        runs = sorted((at, seconds(end) or 0.0, bool(crash)) for start, end, crash in rows if (at := seconds(start)))
        found = []
        for (start, end, crashed), after in zip(runs, [*(run[0] for run in runs[1:]), LATEST], strict=False):
            last = self._nearest("max", "<", after) or start
            found.append(Gap(start, max(start, last, 0.0 if crashed else end)))
        return found

    def _nearest(self, extreme: str, side: str, time: float) -> float | None:
        bound = time if self._time.endswith("_ts") else f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M:%S.%f}"
        query = f"SELECT {extreme}({self._time}) FROM states WHERE {self._time} {side} ?"
        return seconds(self._db.execute(query, [bound]).fetchone()[0])
