"""How things stand for a viewer's people when their alerts are left aside. That takes a look at each of them."""

import threading
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, select

from hearthwatch.model.errors import StoreError
from hearthwatch.service.rights.access import Role, Viewer, known_to
from hearthwatch.service.status_columns import DOUBT
from hearthwatch.store.database import Database
from hearthwatch.store.organisations import name_in
from hearthwatch.store.schema import monitors, people

LARGE = 2_000  # people
FRESH_FOR, RENEWED_AFTER = 15, 7  # seconds; a screen asks every five

_Key = tuple[int | None, Role]

_EVERYONE = select(people.c.key, people.c.id, DOUBT, monitors.c.learning).join_from(people, monitors)


class Entry(NamedTuple):
    name: str  # in any letter case
    person: int
    doubt: str | None
    is_learning: bool


class Roster(NamedTuple):
    """Each list is in order of name."""

    in_doubt: list[Entry]
    learning: list[Entry]
    quiet: list[Entry]


def entries(connection: Connection, now: float, *conditions: ColumnElement[bool]) -> list[Entry]:
    doubts: dict[str | None, str | None] = {}  # a few sentences, each kept once
    return [
        Entry(name_in(key), person, doubts.setdefault(doubt, doubt), is_learning)
        for key, person, doubt, is_learning in connection.execute(_EVERYONE.where(*conditions), {"now": now}).all()
    ]


class Rosters:
    """Staff's screens ask every few seconds, so those of a large organisation share one roster for a short while.

    It has what staff see with no grant by name. It decides no access, and holds no alerts.
    """

    def __init__(self, db: Database | None = None) -> None:
        """With a `db`, a roster that is in use is renewed in the background, so that no screen waits for it."""
        self._db = db
        self._kept: dict[_Key, tuple[float, Roster]] = {}
        self._making = threading.Lock()

    def of(self, connection: Connection, viewer: Viewer, now: float) -> Roster:
        if viewer.is_disabled or not (viewer.is_staff or viewer.role is Role.OWNER):
            return _made(connection, known_to(viewer), now)
        role = viewer.role if viewer.role in (Role.OWNER, Role.ADMIN) else Role.CARER
        key, which = (viewer.organisation_id, role), known_to(viewer._replace(id=0, role=role))
        if roster := self._younger(key, now, FRESH_FOR):
            if self._db and not self._younger(key, now, RENEWED_AFTER) and not self._making.locked():
                threading.Thread(target=self._renew, args=(self._db, key, which, now), daemon=True).start()
            return roster
        return self._make(connection, key, which, now)

    def _renew(self, db: Database, key: _Key, which: ColumnElement[bool], now: float) -> None:
        with suppress(StoreError), db.read() as connection:  # whoever next needs it will be told of the fault
            self._make(connection, key, which, now)

    def _make(self, connection: Connection, key: _Key, which: ColumnElement[bool], now: float) -> Roster:
        with self._making:
            if roster := self._younger(key, now, RENEWED_AFTER):  # another thread has just made it
                return roster
            roster = _made(connection, which, now)
            if sum(map(len, roster)) > LARGE:
                self._kept[key] = (now, roster)
            else:
                self._kept.pop(key, None)
        return roster

    def _younger(self, key: _Key, now: float, seconds: float) -> Roster | None:
        made_at, roster = self._kept.get(key, (now, None))
        return roster if abs(now - made_at) < seconds else None


def _made(connection: Connection, which: ColumnElement[bool], now: float) -> Roster:
    roster = Roster([], [], [])
    for entry in sorted(entries(connection, now, which)):
        (roster.in_doubt if entry.doubt else roster.learning if entry.is_learning else roster.quiet).append(entry)
    return roster
