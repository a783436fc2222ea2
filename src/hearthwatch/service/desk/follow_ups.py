"""Each follow-up is a query for the tickets that need something, and what to do to them under their people's locks."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Table, exists, select, true

from hearthwatch.model.desk import Lapse, Outcome
from hearthwatch.service.audience import silence
from hearthwatch.service.audience import tickets as ticketing
from hearthwatch.service.audience.tickets import IS_OPEN
from hearthwatch.service.desk import claims
from hearthwatch.service.desk.incidents import GRACE
from hearthwatch.service.messages import outbox
from hearthwatch.service.status_columns import IS_URGENT
from hearthwatch.store import alerts as stored
from hearthwatch.store.database import Record
from hearthwatch.store.people import Person, get_many
from hearthwatch.store.schema import accounts, alerts, incidents, monitors, people, tickets

Query = Select[*tuple[Any, ...]]
WITH_MONITOR = tickets.join(monitors, monitors.c.person_id == tickets.c.person_id)
OF_ALERT = (alerts.c.person_id == tickets.c.person_id) & (alerts.c.id == tickets.c.alert_id)
MAY_JOIN = (
    IS_OPEN
    & tickets.c.incident_id.is_(None)
    & tickets.c.cause.in_(silence.CAUSES)
    & exists().where(OF_ALERT, alerts.c.closed_at.is_(None)).correlate(tickets)
)
FITS = (
    incidents.c.closed_at.is_(None)
    & incidents.c.recovering_at.is_(None)
    & (incidents.c.organisation_id == tickets.c.organisation_id)
    & (monitors.c.newest <= incidents.c.unheard_after)
    & (tickets.c.queued_at > incidents.c.since)
)
_GROUPED = (
    select(tickets)
    .select_from(WITH_MONITOR.join(incidents, incidents.c.id == tickets.c.incident_id))
    .where(tickets.c.is_grouped == true())
)
_ACCOUNTED_FOR = (Outcome.SAFE, Outcome.AWAY, Outcome.HELPED, Outcome.EMERGENCY, Lapse.MOVED)


class FollowUp(NamedTuple):
    due: Callable[[float], Query]
    do: Callable[[Connection, Sequence[Record], float], None]
    at_a_time: int = 100  # tickets in one transaction, so that repeats and steps go on in between


def _one_by_one(due: Callable[[float], Query], do: Callable[[Connection, Person, Record, float], None]) -> FollowUp:
    def do_all(connection: Connection, rows: Sequence[Record], now: float) -> None:
        persons = get_many(connection, {row.person_id for row in rows})
        for row in rows:
            do(connection, persons[row.person_id], row, now)

    return FollowUp(due, do_all)


def has_lapsed(table: Table, now: float) -> ColumnElement[bool]:
    """For tickets or incidents: the claim's time is up, or its account is disabled or gone."""
    is_there = exists().where(accounts.c.id == table.c.claimer_id, accounts.c.disabled_at.is_(None)).correlate(table)
    return (table.c.returns_at <= now) | (table.c.claimer_id.is_not(None) & ~is_there)


def joining(_: float) -> Query:
    found = select(tickets, incidents.c.id.label("joins")).select_from(WITH_MONITOR.join(incidents, FITS))
    return found.where(MAY_JOIN)


def _join(connection: Connection, rows: Sequence[Record], _: float) -> None:
    ticketing.change_each(connection, [(row, {"incident_id": row.joins, "is_grouped": True}) for row in rows])
    outbox.group(connection, [(row.person_id, row.alert_id) for row in rows])


def _lapsed(now: float) -> Query:
    return select(tickets).join(alerts, OF_ALERT).where(IS_OPEN, has_lapsed(tickets, now))


def _return(connection: Connection, person: Person, ticket: Record, now: float) -> None:
    why = "did not close it in time" if ticket.returns_at <= now else "can no longer log in"
    what = f"ended the claim, as {ticket.claimed_by} {why}"
    stored.add_action(connection, person.id, ticket.alert_id, now, "Hearthwatch", what, "")
    claims.bring_back(connection, person, ticket, now, f"It is back in the queue, as {ticket.claimed_by} {why}.")


def _heard_again(_: float) -> Query:
    return _GROUPED.where(tickets.c.heard_at.is_(None), monitors.c.newest > incidents.c.unheard_after)


def _note_heard(connection: Connection, rows: Sequence[Record], now: float) -> None:
    ticketing.change_each(connection, [(row, {"heard_at": now}) for row in rows])


def _unexplained(now: float) -> Query:
    is_alone = incidents.c.closed_at.is_not(None) & tickets.c.heard_at.is_(None) | (tickets.c.heard_at <= now - GRACE)
    return _GROUPED.join(alerts, OF_ALERT).where(is_alone)


def _stand_alone(connection: Connection, person: Person, ticket: Record, now: float) -> None:
    """Even one that was closed as a fault, since nobody has seen the person."""
    ticketing.change(connection, ticket, is_grouped=False)
    row = stored.get(connection, person.id, ticket.alert_id)
    if ticket.outcome in _ACCOUNTED_FOR or row.closed_at is not None:
        return
    state = "is sending again, but they have not been seen about" if ticket.heard_at else "is still silent"
    why = f"This home {state}, and a fault shared with other homes no longer explains it. Check on them now."
    stored.add_action(connection, person.id, row.id, now, "Hearthwatch", "took it out of the incident", "")
    if ticket.returns_at is not None:
        outbox.tell_desk(connection, person, row, now, why)
    else:
        ticketing.enter(connection, person, row, now, left=ticket.incident_id)
        outbox.announce(connection, person, row.id, now, why)


def _moved(_: float) -> Query:
    has_left = people.c.organisation_id.is_distinct_from(tickets.c.organisation_id)
    return select(tickets).join(people).where(IS_OPEN, has_left)


def _let_go(connection: Connection, person: Person, ticket: Record, now: float) -> None:
    ticketing.finish(connection, ticket, Lapse.MOVED, None, now)
    ticketing.change(connection, ticket, is_grouped=False)
    if ticket.returns_at is not None:
        outbox.resume(connection, person, ticket.alert_id, now, "Whoever claimed it no longer looks after them.")


def _unqueued(_: float) -> Query:
    """As when someone joins an organisation while their alert is open."""
    has_ticket = exists().where(OF_ALERT, tickets.c.outcome.is_distinct_from(Lapse.MOVED)).correlate(alerts)
    wants_answer = alerts.c.closed_at.is_(None) | (alerts.c.repeat_at > 0)
    theirs = select(alerts).join(people).where(people.c.organisation_id.is_not(None))
    return theirs.where(wants_answer, IS_URGENT, ~has_ticket)


def _queue(connection: Connection, person: Person, row: Record, now: float) -> None:
    ticketing.enter(connection, person, row, now)
    outbox.tell_desk(connection, person, row, now, "")


JOIN = FollowUp(joining, _join, 1_000)
ALL = (
    _one_by_one(_moved, _let_go),
    _one_by_one(_unqueued, _queue),
    JOIN,
    _one_by_one(_lapsed, _return),
    FollowUp(_heard_again, _note_heard, 1_000),
    _one_by_one(_unexplained, _stand_alone),
)
