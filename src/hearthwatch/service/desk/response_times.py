"""How long each alert waited, as CSV: one row for each ticket."""

from collections.abc import Iterator
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Double, Text, insert, literal, select, tuple_

from hearthwatch.model.names import inert
from hearthwatch.service.desk import claims
from hearthwatch.service.desk.follow_ups import OF_ALERT
from hearthwatch.service.rights.access import Viewer, known_to
from hearthwatch.service.views.exports import as_csv
from hearthwatch.store.database import Database, Record, new_id
from hearthwatch.store.schema import alerts, looks, organisations, people, tickets

COLUMNS = (
    *("organisation", "team", "person_id", "person", "alert_id", "topic", "cause", "incident_id", "queued_at"),
    *("claimed_at", "claimed_by", "seconds_to_claim", "returns", "closed_at", "closed_by", "seconds_to_close"),
    "outcome",
)
AT_A_TIME = 5_000
_ORDER = (tickets.c.queued_at, tickets.c.alert_id, tickets.c.number)
_ROWS = (
    select(tickets, alerts.c.topic, people.c.name.label("person"), organisations.c.name.label("organisation"))
    .select_from(tickets.join(people).join(organisations).outerjoin(alerts, OF_ALERT))
    .order_by(*_ORDER)
    .limit(AT_A_TIME)
)


def export(
    db: Database, viewer: Viewer, start: float, end: float, now: float, organisation_id: int | None = None
) -> Iterator[str]:
    """Of the tickets that joined the queue in the period. Every person's look is logged before this returns."""
    claims.require_staff(viewer)
    among = known_to(viewer) & (tickets.c.organisation_id == people.c.organisation_id)
    among &= (tickets.c.queued_at >= start) & (tickets.c.queued_at < min(end, now + 1))
    if organisation_id is not None:
        among &= tickets.c.organisation_id == organisation_id
    said = (literal(text, Text) for text in (new_id(), viewer.name, "response times to their urgent alerts"))
    seen = select(tickets.c.person_id, literal(now, Double), *said).join(people).where(among).distinct()
    with db.write() as connection:
        connection.execute(insert(looks).from_select(["person_id", "at", "id", "who", "what"], seen))
    return as_csv(_rows(db, among))


def _rows(db: Database, among: ColumnElement[bool]) -> Iterator[list[object]]:
    """No transaction is held while a slow reader downloads."""
    yield list(COLUMNS)
    chosen = _ROWS.where(among)
    while True:
        with db.read() as connection:
            rows = connection.execute(chosen).all()
        yield from map(_cells, rows)
        if len(rows) < AT_A_TIME:
            return
        last = rows[-1]
        is_later = tuple_(*_ORDER) > (last.queued_at, last.alert_id, last.number)
        chosen = _ROWS.where(among, tickets.c.queued_at >= last.queued_at, is_later)


def _cells(row: Record) -> list[object]:
    def when(time: float | None) -> str | None:
        return None if time is None else datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")

    def after(time: float | None) -> int | None:
        return None if time is None else max(0, round(time - row.queued_at))

    about = (row.organisation, row.team, row.person_id, row.person, row.alert_id, row.topic, row.cause, row.incident_id)
    claimed = (when(row.first_claimed_at), row.first_claimed_by, after(row.first_claimed_at), row.returns)
    closed = (when(row.closed_at), row.closed_by, after(row.closed_at), row.outcome)
    return inert((*about, when(row.queued_at), *claimed, *closed))
