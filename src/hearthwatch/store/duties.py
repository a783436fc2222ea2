"""Work that one process does for all. Whoever holds a lock in the database does it, and loses it by dying."""

import math
import sqlite3
import threading
import time
import zlib
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from sqlalchemy import Connection, text

from hearthwatch.model.errors import StoreError
from hearthwatch.store.database import Database, store_errors

CHECKS_EVERY = 1.0  # seconds, as are the rest
LAPSES_AFTER = 15  # on PostgreSQL, for a holder that is frozen or cut off
HOLDER_GOES_FIRST = 3.0  # after the database was away
_TRY = text("SELECT pg_try_advisory_lock(:space, :number)")
# Before PostgreSQL 14 there is no such setting, and a frozen holder keeps its duty.
_LAPSES = text("SELECT set_config(name, :time, false) FROM pg_settings WHERE name = 'idle_session_timeout'")


class Duty:
    def __init__(self, db: Database, name: str) -> None:
        self.db, self.name = db, name
        self._is_held, self._next_check = False, -math.inf
        self._was_away = False
        self._session: Connection | None = None
        self._open, self._lock = ExitStack(), threading.Lock()

    @property
    def was_ours(self) -> bool:
        return self._is_held

    def is_ours(self) -> bool:
        """Takes it if it is free. Ask every few seconds to keep it."""
        with self._lock:
            if time.monotonic() >= self._next_check:
                try:
                    self._is_held = self._hold_file(self.db.path) if self.db.path else self._hold_session()
                except StoreError:
                    self._close()
                    self._was_away = True
                    raise
                wait = HOLDER_GOES_FIRST if self._was_away and not self._is_held else CHECKS_EVERY
                self._next_check, self._was_away = time.monotonic() + wait, False
            return self._is_held

    def give_up(self) -> None:
        with self._lock:
            self._close()
            self._is_held, self._next_check = False, -math.inf

    def _close(self) -> None:
        with suppress(StoreError):
            self._open.close()
        self._session = None

    def _hold_file(self, ours: Path) -> bool:
        """An empty database beside ours, since SQLite's locks work on every system."""
        if self._is_held:
            return True
        path = ours.with_name(f"{ours.name}-{self.name}")
        try:
            if not path.exists():  # opening it again would drop this process's lock
                path.touch(0o600)
            with store_errors():
                file = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
                self._open.enter_context(closing(file))
                file.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
        except OSError as error:
            raise StoreError.of(error.strerror) from error
        except StoreError as error:
            if "locked" not in str(error):
                raise
            self._close()
            return False
        return True

    def _hold_session(self) -> bool:
        if self._session is not None:
            with suppress(StoreError):
                return self._ask(self._session, is_new=False)
            self._close()  # it has lapsed, or the server has started again
            self._was_away = True
        from hearthwatch.store.backends.postgresql import ANSWERS_WITHIN, set_patience

        self._session = self._open.enter_context(self.db.connect())
        self._open.callback(self._session.invalidate)  # the lock must not go back to the pool
        set_patience(self._session, ANSWERS_WITHIN)
        return self._ask(self._session, is_new=True)

    def _ask(self, session: Connection, is_new: bool) -> bool:
        from hearthwatch.store.backends.postgresql import LOCKS

        with store_errors():
            if is_new:
                session.execute(_LAPSES, {"time": f"{LAPSES_AFTER}s"})
            if self._was_away and not self._is_held:
                return False
            return bool(session.scalar(_TRY, {"space": LOCKS, "number": zlib.crc32(self.name.encode()) >> 1}))
