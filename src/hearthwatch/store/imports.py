"""The list of a person's imports, with what is needed to undo each besides its supplies."""

from dataclasses import dataclass, field
from enum import StrEnum

import msgspec
from sqlalchemy import Connection, select

from hearthwatch.model.errors import NotFoundError
from hearthwatch.model.meanings.clues import Clues
from hearthwatch.store.database import replacing
from hearthwatch.store.schema import imports


class State(StrEnum):
    UNFINISHED = "unfinished"  # it is running, or was cut short
    DONE = "done"
    UNDOING = "partly undone"
    UNDONE = "undone"


@dataclass
class Uncovered:
    start: float
    end: float
    subject: str
    note: str


@dataclass
class Trace:
    """What an import did besides storing readings. It holds no value and no position."""

    sensors: dict[str, Clues] = field(default_factory=dict)  # what it said of each, by `sensor_key`
    scores: list[str] = field(default_factory=list)  # ids of entries
    life: tuple[float, float] | None = None  # its first and last sign of life
    last_reading: float | None = None
    life_before: float | None = None  # the first sign of life in the store when it began
    covered: list[Uncovered] = field(default_factory=list)  # the parts of gaps that it filled
    redo_from: float | None = None  # a replay that is still to be asked for


@dataclass
class Import:
    id: int  # counts up for each person
    state: State
    made_at: float  # of its latest run that stored anything
    made_by: str
    digest: str  # of its content, by which it is known when given again
    files: list[str]
    first_at: float | None
    last_at: float | None
    added: int = 0  # readings and fixes that the store lacked
    report: list[str] = field(default_factory=list)
    trace: Trace = field(default_factory=Trace)


def load(connection: Connection, person: int, number: int | None = None) -> list[Import]:
    """Oldest first."""
    theirs = select(imports).where(imports.c.person_id == person).order_by(imports.c.id)
    rows = connection.execute(theirs if number is None else theirs.where(imports.c.id == number))
    return [msgspec.convert(row, Import, from_attributes=True) for row in rows]


def get(connection: Connection, person: int, number: int) -> Import:
    for found in load(connection, person, number) if 0 < number < 2**31 else ():
        return found
    raise NotFoundError(f"They have no import {number}.")


def standing(connection: Connection, person: int, besides: int = 0) -> list[Import]:
    return [one for one in load(connection, person) if one.state is not State.UNDONE and one.id != besides]


def save(connection: Connection, person: int, one: Import) -> None:
    """The caller holds the lock on the monitor."""
    connection.execute(replacing(connection.dialect.name, imports), {"person_id": person} | msgspec.to_builtins(one))
