"""What a source's link reads and writes in the store. Each call blocks, so the link makes it in a thread."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import select, update

from hearthwatch.model.errors import BusyError, InputError, NotFoundError, StoreError
from hearthwatch.model.sensor import Kind
from hearthwatch.service.coverage import gaps
from hearthwatch.service.hub import Hub
from hearthwatch.service.rows import Row
from hearthwatch.service.sources.registry import row_of
from hearthwatch.store import monitors, sensors
from hearthwatch.store.database import Record
from hearthwatch.store.people import Person
from hearthwatch.store.schema import sources


class Stamp(NamedTuple):
    """Neither time ever goes back, unless a backup is restored."""

    changed_at: float | None
    heard_at: float | None

    def is_ahead_of(self, row: Record) -> bool:
        return (self.changed_at or 0) > (row.changed_at or 0) or (self.heard_at or 0) > (row.heard_at or 0)


class Transition(NamedTuple):
    up: bool
    at: float  # for a source that went down, when it was last known to work


class Condition(NamedTuple):
    is_up: bool | None
    is_connecting: bool
    lost_alarms: list[str]


@dataclass
class Writer:
    hub: Hub
    person: Person
    name: str
    stored_settings: object

    def corrections(self) -> dict[str, Kind]:
        with self.hub.db.read() as connection:
            entries = sensors.load(connection, self.person.id)
        return {key: entry.sensor.kind for key, entry in entries.items() if entry.correction}

    def receive(self, rows: list[Row]) -> list[str]:
        """Halves a refused batch until the bad rows stand alone, and says why each was refused."""
        try:
            self.hub.receive(self.person, rows, self.name)
        except (StoreError, BusyError, NotFoundError):
            raise
        except Exception as error:
            if half := len(rows) // 2:
                return self.receive(rows[:half]) + self.receive(rows[half:])
            return [re.sub(r"^Row \d+: ", "", str(error)) if isinstance(error, InputError) else type(error).__name__]
        return []

    def await_life(self, since: float) -> None:
        with self.hub.db.write() as connection:
            monitors.get(connection, self.person.id, lock=True)
            if not any(entry.sensor.shows_life for entry in sensors.load(connection, self.person.id).values()):
                gaps.await_life(connection, self.person.id, since, self.hub.clock())

    def commit(
        self, written: Stamp, values: dict[str, Any], transition: Transition | None, condition: Condition
    ) -> None:
        """Changes the source's row, and the person's gaps with it."""
        person, this = self.person.id, row_of(self.person.id, self.name)
        with self.hub.db.write() as connection:
            monitors.get(connection, person, lock=True)
            row = connection.execute(select(sources).where(this)).first()
            if row is None or row.settings != self.stored_settings or written.is_ahead_of(row):
                raise NotFoundError("The source was removed or replaced.")
            connection.execute(update(sources).where(this).values(values))
            if transition and transition.up:
                gaps.source_up(connection, person, self.name, transition.at)
            elif transition:
                gaps.source_down(connection, person, self.name, transition.at, self.hub.clock())
            elif condition.is_up:
                gaps.alarms_lost(connection, person, self.name, condition.lost_alarms, self.hub.clock())
            elif condition.is_up is False and row.up is False and not condition.is_connecting:
                # It may have learnt its sensors since it went down.
                gaps.source_down(connection, person, self.name, row.changed_at, self.hub.clock())
