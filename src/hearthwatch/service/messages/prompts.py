"""Prompts: alerts that are addressed to the person. One that is late could mislead, so it is dropped."""

from collections.abc import Collection

from sqlalchemy import Connection, select

from hearthwatch.model.alert import OUTDOOR_PROMPT, Alert, Level
from hearthwatch.model.clock import MINUTE
from hearthwatch.service.audience import channels
from hearthwatch.service.messages import outbox
from hearthwatch.service.rights.access import Role, viewers_of
from hearthwatch.store import alerts, marks, schedule, schema
from hearthwatch.store.database import Record
from hearthwatch.store.marks import Marked
from hearthwatch.store.people import Person

CAUSE = "prompt"
KEEPS = 5 * MINUTE
TITLES = {CAUSE: "A reminder", OUTDOOR_PROMPT: "Is all well?"}
_table = schema.alerts


def is_prompt(alert: Alert) -> bool:
    return alert.cause in TITLES and alert.level is Level.INFO


def offer(connection: Connection, person: Person, alert: str, now: float) -> None:
    """Queues it for the person's own channels. Marking it as told also releases it to `due`."""
    row = alerts.get(connection, person.id, alert)
    # A replay may give the same prompt another id.
    told = (_table.c.person_id == person.id, _table.c.episode == row.episode, _table.c.told_at > row.since - KEEPS)
    if not holds(connection, row, now) or connection.execute(select(_table.c.id).where(*told)).first():
        return
    alerts.change(connection, person.id, alert, told_at=now)
    for channel in own_channels(connection, person):
        outbox.queue(connection, channel, outbox.Purpose.PROMPT, TITLES[row.cause], words_of(row), now, person, alert)


def own_channels(connection: Connection, person: Person) -> list[channels.Channel]:
    own = [one.viewer.id for one in viewers_of(connection, person) if one.viewer.role is Role.PERSON]
    return channels.of_accounts(connection, own)


def holds(connection: Connection, row: Record, now: float) -> bool:
    """Whether it may still be said. In a pause or a gap, the step could have been done unseen."""
    if row.closed_at is not None or row.level != Level.INFO or now - row.raised_at > KEEPS:
        return False
    if row.cause == OUTDOOR_PROMPT:
        return not any(pause.covers(now) for pause in marks.load(connection, row.person_id, Marked.PAUSE))
    steps = [one for one in schedule.load(connection, row.person_id) if one.step.sensor == row.lines[0]["sensor"]]
    was_stopped = any(row.since <= one.span[1] <= now for one in steps)  # since it fell due
    return not was_stopped and not marks.blind_spots(connection, row.person_id, row.raised_at, max(now, row.raised_at))


def due(connection: Connection, person: int, now: float, causes: Collection[str] = (CAUSE,)) -> list[Record]:
    """Those that have been offered and still hold, oldest first. By default, only those to be said in the home."""
    offered = select(_table).where(
        _table.c.person_id == person, _table.c.cause.in_(causes), _table.c.told_at >= now - KEEPS
    )
    return [row for row in connection.execute(offered.order_by(_table.c.told_at)).all() if holds(connection, row, now)]


def words_of(row: Record) -> str:
    return str(row.lines[0]["message"])
