"""A ticket is an urgent alert's place in the queue. Whoever changes one holds the lock on the person's monitor.

A step calls these, so none takes a lock that people share.
"""

from collections.abc import Iterable
from typing import Any, Literal

from sqlalchemy import Connection, bindparam, insert, select

from hearthwatch.model.alert import ALARMS
from hearthwatch.model.alert import Outcome as Ending
from hearthwatch.model.clock import MINUTE
from hearthwatch.model.desk import Lapse, Outcome
from hearthwatch.service.audience import silence, teams
from hearthwatch.service.rights.access import Access
from hearthwatch.store.database import Record
from hearthwatch.store.people import Person
from hearthwatch.store.schema import tickets
from hearthwatch.store.sets import change_all

IS_OPEN = tickets.c.closed_at.is_(None)
UNCLAIMED = dict.fromkeys(("claimer_id", "claimed_by", "claimed_at", "returns_at"))
_LATEST = (
    select(tickets)
    .where(tickets.c.person_id == bindparam("person"), tickets.c.alert_id == bindparam("alert"))
    .order_by(tickets.c.number.desc())
    .limit(1)
)


def latest(connection: Connection, person: Person, alert: str) -> Record | None:
    if person.organisation_id is None:
        return None
    return connection.execute(_LATEST, {"person": person.id, "alert": alert}).first()


def state_of(ticket: Record) -> Literal["waiting", "claimed", "closed"]:
    return "closed" if ticket.closed_at is not None else "waiting" if ticket.returns_at is None else "claimed"


def enter(connection: Connection, person: Person, row: Record, now: float, left: int | None = None) -> None:
    """For an urgent alert that is news, so any claim on it ends. `left` is an incident that no longer explains it."""
    if person.organisation_id is None:
        return
    before = latest(connection, person, row.id)
    if before and before.closed_at is None:
        is_grouped = before.is_grouped and row.cause in silence.CAUSES
        change(connection, before, cause=row.cause, is_grouped=is_grouped, **UNCLAIMED)
        return
    if before:
        change(connection, before, is_grouped=False)
    team = teams.of_person(connection, person)
    incident = None if left else silence.incident_for(connection, person, row.cause)
    values = {"person_id": person.id, "alert_id": row.id, "number": before.number + 1 if before else 1}
    values |= {"organisation_id": person.organisation_id, "team": team and team.name, "cause": row.cause}
    values |= {"queued_at": now, "returns": 0, "incident_id": incident or left, "is_grouped": incident is not None}
    connection.execute(insert(tickets), values)


def take(connection: Connection, access: Access, ticket: Record, now: float) -> None:
    """Whoever holds it already is given more time."""
    team, viewer = teams.of_person(connection, access.person), access.viewer
    values = {"claimer_id": viewer.id, "claimed_by": viewer.name, "claimed_at": ticket.claimed_at or now}
    values["returns_at"] = now + (team.claim_minutes if team else teams.CLAIM_MINUTES) * MINUTE
    if ticket.first_claimed_at is None:
        values |= {"first_claimed_at": now, "first_claimed_by": viewer.name}
    change(connection, ticket, **values)


def follow_ending(connection: Connection, ticket: Record, row: Record, now: float) -> None:
    """The monitor has closed the alert. Whoever has claimed it still gives the outcome."""
    change(connection, ticket, is_grouped=False)
    if ticket.closed_at is None and ticket.returns_at is None and (lapse := lapse_of(row)):
        finish(connection, ticket, lapse, None, now)


def lapse_of(row: Record) -> Lapse | None:
    """None while the alert wants an answer. An alarm that stops, or a time that passes, does not show all is well."""
    if row.outcome == Ending.WITHDRAWN:
        return Lapse.WITHDRAWN
    return None if row.closed_at is None or row.cause in ALARMS or row.outcome == Ending.PASSED else Lapse.ENDED


def finish(connection: Connection, ticket: Record, outcome: Outcome | Lapse, by: str | None, now: float) -> None:
    change(connection, ticket, closed_at=now, closed_by=by, outcome=outcome, **UNCLAIMED)


def change(connection: Connection, ticket: Record, **values: Any) -> None:
    change_each(connection, [(ticket, values)])


def change_each(connection: Connection, changes: Iterable[tuple[Record, dict[str, Any]]]) -> None:
    keys = [column.name for column in tickets.primary_key]
    change_all(connection, tickets, [{key: getattr(ticket, key) for key in keys} | new for ticket, new in changes])
