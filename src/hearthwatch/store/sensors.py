"""Each person's sensors: the clues to what they are, and any correction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from sqlalchemy import Connection, bindparam, func, select

from hearthwatch.model.errors import NotFoundError
from hearthwatch.model.guess import sensor_key
from hearthwatch.model.meanings.clues import Clues
from hearthwatch.model.names import MAX_NAME_LENGTH
from hearthwatch.model.sensor import Sensor
from hearthwatch.model.settings import Correction
from hearthwatch.store.database import Record, replacing
from hearthwatch.store.schema import sensors
from hearthwatch.store.sets import Lookup, by_person

_THEIRS = select(sensors).where(sensors.c.person_id == bindparam("person")).order_by(sensors.c.key)
_ONE = _THEIRS.where(sensors.c.key == bindparam("key"))
_SOME = Lookup(
    lambda given: select(sensors).where(sensors.c.person_id == given.person, sensors.c.key == given["key"]),
    *("person", "key"),
)


@dataclass
class StoredSensor:
    clues: Clues
    first_at: float
    last_at: float
    source: str = ""
    correction: dict[str, str | float] = field(default_factory=dict)

    @property
    def sensor(self) -> Sensor:
        guess = self.clues.sensor()
        return Correction.model_validate(self.correction).apply(guess) if self.correction else guess


def load(connection: Connection, person: int, keys: Iterable[str] | None = None) -> dict[str, StoredSensor]:
    """By `sensor_key`: at least those with these keys."""
    wanted = [] if keys is None else list(keys)
    if len(wanted) == 1:
        rows = connection.execute(_ONE, {"person": person, "key": wanted[0]}).all()
    else:  # a home has few sensors, and a list of keys would have to be compiled each time
        rows = connection.execute(_THEIRS, {"person": person}).all()
    return stored_of(rows)


def load_many(connection: Connection, wanted: Sequence[tuple[int, str]]) -> dict[int, dict[str, StoredSensor]]:
    """By person and key."""
    rows = _SOME(connection, [person for person, _ in wanted], [key for _, key in wanted])
    return {person: stored_of(theirs) for person, theirs in by_person(rows).items()}


def counts_of(person: int, key: str, entry: StoredSensor) -> dict[str, object]:
    """The columns that every reading changes."""
    counts = {"rows": entry.clues.rows, "valued": entry.clues.valued, "measured": entry.clues.measured}
    return {"person_id": person, "key": key, **counts, "first_at": entry.first_at, "last_at": entry.last_at}


def stored_of(rows: Iterable[Record]) -> dict[str, StoredSensor]:
    return {
        key: StoredSensor(Clues(name, hints, count, valued, measured), first_at, last_at, source, correction)
        for _, key, name, hints, count, valued, measured, correction, source, first_at, last_at in rows
    }


def named(connection: Connection, person: int, name: str) -> StoredSensor:
    for entry in load(connection, person, [sensor_key(name)]).values() if name.isprintable() else ():
        return entry
    known, name = load(connection, person), name[:MAX_NAME_LENGTH]
    guesses = "".join(
        f" Is it {known[key].clues.name!r}?" for key in get_close_matches(sensor_key(name), known, 1, 0.5)
    )
    raise NotFoundError(f"They have no sensor called {name!r}.{guesses}")


def count(connection: Connection, person: int) -> int:
    return connection.execute(select(func.count()).where(sensors.c.person_id == person)).scalar_one()


def remove(connection: Connection, person: int, key: str) -> None:
    connection.execute(sensors.delete().where(sensors.c.person_id == person, sensors.c.key == key))


def save(connection: Connection, person: int, entries: Iterable[StoredSensor]) -> None:
    rows = [{"person_id": person, "key": sensor_key(one.clues.name), **vars(one.clues), **vars(one)} for one in entries]
    for row in rows:
        del row["clues"]
    connection.execute(replacing(connection.dialect.name, sensors), rows)
