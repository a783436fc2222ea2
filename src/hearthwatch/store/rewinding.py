"""Takes a monitor's results back to a moment between two checkpoints."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, bindparam, delete, func, select

from hearthwatch.store.schema import alerts, changes, checkpoints, days, findings
from hearthwatch.store.sets import Lookup

_LAST_IDS = select(
    *(
        select(func.coalesce(func.max(table.c.id), 0)).where(table.c.person_id == bindparam("person")).scalar_subquery()
        for table in (findings, changes)
    )
)
_FORGET = [
    delete(column.table).where(column.table.c.person_id == bindparam("person"), column > bindparam("last"))
    for column in (checkpoints.c.epoch, days.c.day, findings.c.id, changes.c.id)
]


def _untouched(given: Any) -> Select[Any]:
    since = (
        (checkpoints, checkpoints.c.epoch > given.epoch),
        (days, days.c.day >= given.epoch),
        (findings, findings.c.epoch >= given.epoch),
        (changes, changes.c.epoch >= given.epoch),
        (alerts, (alerts.c.epoch >= given.epoch) | alerts.c.closed_at.is_(None)),
    )
    # Counts, since PostgreSQL may answer "exists" from a scan of everyone's rows.
    counts = (select(func.count()).where(table.c.person_id == given.person, later) for table, later in since)
    return select(given.person).where(*(count.correlate(given.person.table).scalar_subquery() == 0 for count in counts))


_UNTOUCHED = Lookup(_untouched, "person", "epoch")


class LastIds(NamedTuple):
    """How far a person's results go."""

    finding: int
    change: int


def last_ids(connection: Connection, person: int) -> LastIds:
    return LastIds(*connection.execute(_LAST_IDS, {"person": person}).one())


def with_nothing_since(connection: Connection, epochs: Mapping[int, int]) -> set[int]:
    """Those who have no results since the checkpoint of their epoch, and no open alert."""
    return {person for (person,) in _UNTOUCHED(connection, epochs, epochs.values())}


def forget_since(connection: Connection, person: int, epoch: int, ids: LastIds) -> None:
    for statement, last in zip(_FORGET, (epoch, epoch - 1, *ids), strict=True):
        connection.execute(statement, {"person": person, "last": last})
