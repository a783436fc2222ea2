"""Queues messages in the caller's transaction, and keeps the desk's tickets in step. The courier sends them."""

from collections.abc import Sequence
from enum import StrEnum

from sqlalchemy import ColumnElement, Connection, bindparam, exists, insert, select, update

from hearthwatch.model.alert import Level, Outcome
from hearthwatch.model.clock import DAY, MINUTE
from hearthwatch.service.audience import channels, teams, tickets
from hearthwatch.service.audience.channels import Channel
from hearthwatch.service.messages import rounds
from hearthwatch.service.rights.access import Access, Act, Role
from hearthwatch.service.status import moment
from hearthwatch.store import alerts, people, schema
from hearthwatch.store.database import Record
from hearthwatch.store.people import Person
from hearthwatch.store.schema import outbox
from hearthwatch.store.sets import Lookup

STOPPED_ALARM_REPEATS = DAY
REPEATS_AT_A_TIME = 100
PASSED_ON_EVERY = 5 * MINUTE
_UNANSWERED = dict.fromkeys(("acknowledged_at", "acknowledged_by", "snoozed_until"))


class Purpose(StrEnum):
    ALERT = "alert"
    REPEAT = "repeat"
    ANSWERED = "answered"
    OUTCOME = "outcome"
    CLOSING = "closing"
    INCIDENT = "incident"
    INCIDENT_OVER = "incident over"
    TROUBLE = "trouble"
    DIGEST = "digest"
    PROMPT = "prompt"
    TEST = "test"


class Progress(StrEnum):
    WAITING = "waiting"
    SENDING = "sending"
    SENT = "sent"
    FAILED = "failed"  # for good; one that will be tried again is waiting, with an error
    CANCELLED = "cancelled"


_CHANGE_IF_WAITING = update(outbox).where(outbox.c.id == bindparam("message"), outbox.c.state == Progress.WAITING)
_WORKS_DESK = schema.accounts.c.is_staff | (schema.accounts.c.role == Role.OWNER)
_WAITING_ABOUT = Lookup(
    lambda given: (
        select(outbox.c.id, outbox.c.kind, _WORKS_DESK.label("works_desk"))
        .select_from(outbox.join(schema.channels).join(schema.accounts))
        .where(outbox.c.person_id == given.person, outbox.c.alert_id == given["key"])
        .where(outbox.c.state == Progress.WAITING)
    ),
    *("person", "key"),
)


def queue(
    connection: Connection,
    channel: Channel,
    purpose: Purpose,
    title: str,
    body: str,
    now: float,
    person: Person | None = None,
    alert: str | None = None,
    urgent: bool = False,
    needs: Act = Act.SEE_ALERTS,
    at_once: bool = False,
    is_grouped: bool = False,
) -> int:
    waits = not urgent and not at_once and purpose not in (Purpose.DIGEST, Purpose.PROMPT)
    row: dict[str, object] = {"needs": needs.name, "is_grouped": is_grouped}
    row |= {"channel_id": channel.id, "person_id": person and person.id, "alert_id": alert, "kind": purpose}
    row |= {"urgent": urgent, "title": title, "body": body, "state": Progress.WAITING, "attempts": 0}
    row |= {"created_at": now, "due_at": channel.preferences.after_quiet(now, person.zone) if person and waits else now}
    return int(connection.execute(insert(outbox).returning(outbox.c.id), row).scalar_one())


def queue_test(connection: Connection, channel: Channel, now: float) -> int:
    body = "This is a test. Alerts will reach you the same way."
    return queue(connection, channel, Purpose.TEST, "Hearthwatch: test", body, now)


def announce(connection: Connection, person: Person, alert: str, now: float, why: str = "") -> None:
    """For an alert that has opened or risen. Whatever was said to it before no longer holds."""
    alerts.change(connection, person.id, alert, told_at=now, rounds=0, **_UNANSWERED)
    _cancel(connection, person, alert)
    row = alerts.get(connection, person.id, alert)
    if row.level == Level.URGENT:
        tickets.enter(connection, person, row, now)
    _send_round(connection, person, row, now, why)


def resume(connection: Connection, person: Person, alert: str, now: float, why: str) -> None:
    """Whoever was dealing with it no longer is, so the repeats go on from where they stopped."""
    alerts.change(connection, person.id, alert, **_UNANSWERED)
    _send_round(connection, person, alerts.get(connection, person.id, alert), now, why)


def repeat_due(connection: Connection, now: float) -> bool:
    """Does some, those of an incident last, and says whether more may be due. Several processes may call it."""
    table, queued = schema.alerts, schema.tickets
    is_grouped = exists().where(queued.c.person_id == table.c.person_id, queued.c.alert_id == table.c.id)
    due = select(table.c.person_id, table.c.id).where(table.c.repeat_at <= now).limit(REPEATS_AT_A_TIME)
    keys = connection.execute(due.order_by(is_grouped.where(queued.c.is_grouped), table.c.repeat_at)).all()
    held = lock_those_free(connection, [person for person, _ in keys])
    for row in (alerts.get(connection, person, alert) for person, alert in keys if person in held):
        if row.closed_at is not None and now - row.closed_at > STOPPED_ALARM_REPEATS:
            alerts.change(connection, row.person_id, row.id, repeat_at=None)
        elif row.repeat_at is not None and row.repeat_at <= now:
            _send_round(connection, people.get(connection, row.person_id), row, now)
    return bool(held) and len(keys) == REPEATS_AT_A_TIME


def lock_those_free(connection: Connection, person_ids: Sequence[int]) -> set[int]:
    """Waiting for one person while holding another could deadlock. Whoever is passed over is found next time."""
    theirs = select(schema.monitors.c.person_id).where(schema.monitors.c.person_id.in_(person_ids))
    return set(connection.scalars(theirs.with_for_update(skip_locked=True)))


def hush(connection: Connection, person: Person, alert: str, until: float | None) -> None:
    """Stops the repeats, for good or until then."""
    alerts.change(connection, person.id, alert, repeat_at=until)
    _cancel(connection, person, alert, outbox.c.kind == Purpose.REPEAT)


def group(connection: Connection, joined: Sequence[tuple[int, str]]) -> None:
    """These people's alerts have joined an incident. Staff will hear of that instead, and relatives' messages yield
    to other alarms.
    """
    waiting = _WAITING_ABOUT(connection, [person for person, _ in joined], [alert for _, alert in joined])
    spared = {one.id for one in waiting if one.works_desk and one.kind in (Purpose.ALERT, Purpose.REPEAT)}
    changes = (
        (spared, {"state": Progress.CANCELLED, "due_at": None}),
        ({one.id for one in waiting} - spared, {"is_grouped": True}),
    )
    for ids, values in changes:
        if ids:  # a courier may have taken one meanwhile
            connection.execute(_CHANGE_IF_WAITING.values(values), [{"message": number} for number in ids])


def tell_desk(connection: Connection, person: Person, row: Record, now: float, why: str) -> None:
    """Once, whatever has been said to the alert."""
    title, body = f"URGENT: {person.name}", rounds.body(connection, person, row, now, why)
    for _, channel in teams.audience(connection, person, is_overdue=bool(why)):
        queue(connection, channel, Purpose.ALERT, title, body, now, person, row.id, urgent=True)


def tell_of_answer(connection: Connection, access: Access, row: Record, now: float) -> None:
    body = f"{access.viewer.name} is dealing with this: {rounds.words(row)}"
    _tell_others(connection, access, row, Purpose.ANSWERED, "acknowledged", body, now)


def tell_of_outcome(connection: Connection, access: Access, row: Record, found: str, now: float) -> None:
    body = f'{access.viewer.name} has dealt with this. {found}. The alert said: "{rounds.words(row)}"'
    _tell_others(connection, access, row, Purpose.OUTCOME, "dealt with", body, now)


def close(connection: Connection, person: Person, alert: str, now: float) -> None:
    row = alerts.get(connection, person.id, alert)
    is_urgent, ticket = row.level == Level.URGENT, tickets.latest(connection, person, alert)
    if ticket:
        tickets.follow_ending(connection, ticket, row, now)
    if not rounds.is_stopped_alarm(row):
        hush(connection, person, alert, None)
    if not is_urgent and row.outcome != Outcome.PASSED:
        _cancel(connection, person, alert)  # nobody need wake to a notice and its end together
    if said := rounds.closing(person, row, now):
        yields = bool(ticket and ticket.is_grouped)
        for channel in _told(connection, person, alert):
            queue(connection, channel, Purpose.CLOSING, *said, now, person, alert, is_urgent, is_grouped=yields)


def tell_of_trouble(connection: Connection, person: Person, now: float, is_over: bool) -> None:
    title = f"{person.name}: " + ("watching again" if is_over else "Hearthwatch cannot watch")
    body = (
        "Their readings are being analysed again."
        if is_over
        else "A fault in Hearthwatch has stopped their readings being analysed, so no alert can be raised. Only "
        "an alarm that goes off from now on is passed on. Check on them another way, and tell whoever looks "
        "after Hearthwatch."
    )
    for channel in rounds.everyone(connection, person):
        queue(connection, channel, Purpose.TROUBLE, title, body, now, person, urgent=True)


def pass_on_alarm(connection: Connection, person: Person, sensor: str, time: float, now: float) -> None:
    """While no alert can be raised. It cannot be acknowledged, so it repeats only as the sensor does."""
    title = f"URGENT: {person.name}: {sensor}"
    alike = (outbox.c.person_id == person.id, outbox.c.alert_id.is_(None), outbox.c.title == title)
    if connection.scalar(select(exists().where(*alike, outbox.c.created_at > now - PASSED_ON_EVERY))):
        return
    body = (
        f"{sensor} went off at {moment(time, person, now)}. Check on them now. A fault in Hearthwatch has stopped "
        "their readings being analysed, so this message cannot be acknowledged, and you may be told again."
    )
    for channel in rounds.everyone(connection, person):
        queue(connection, channel, Purpose.TROUBLE, title, body, now, person, urgent=True)


def _send_round(connection: Connection, person: Person, row: Record, now: float, why: str = "") -> None:
    is_urgent, ticket = row.level == Level.URGENT, tickets.latest(connection, person, row.id)
    is_grouped = bool(ticket and ticket.is_grouped)
    this_time = (outbox.c.person_id == person.id, outbox.c.alert_id == row.id, outbox.c.created_at >= row.told_at)
    earlier = select(outbox.c.channel_id, outbox.c.due_at).where(*this_time, outbox.c.state != Progress.CANCELLED)
    earlier = earlier.where(outbox.c.kind.in_((Purpose.ALERT, Purpose.REPEAT)))
    sent = connection.execute(earlier).all() if row.rounds else []
    told, unsent = {one.channel_id for one in sent}, {one.channel_id for one in sent if one.due_at is not None}
    said = rounds.title(person, row), rounds.body(connection, person, row, now, why, is_grouped)
    how = {"urgent": is_urgent, "is_grouped": is_grouped}
    how["at_once"] = row.cause == "dose_twice"  # advice on a double dose is of little use the next morning
    for channel in rounds.reached(connection, person, row, is_grouped):
        if channel.id not in unsent:
            purpose = Purpose.REPEAT if channel.id in told else Purpose.ALERT
            queue(connection, channel, purpose, *said, now, person, row.id, **how)
    repeat_at = now + rounds.wait_after(row.rounds, person.repeat_minutes) if is_urgent else None
    alerts.change(connection, person.id, row.id, rounds=row.rounds + 1, repeat_at=repeat_at)


def _tell_others(
    connection: Connection, access: Access, row: Record, purpose: Purpose, heading: str, body: str, now: float
) -> None:
    title = f"{access.person.name}: {heading}"
    for channel in _told(connection, access.person, row.id):
        if channel.account_id != access.viewer.id:
            queue(connection, channel, purpose, title, body, now, access.person, row.id, urgent=True)


def _told(connection: Connection, person: Person, alert: str) -> list[Channel]:
    about = (outbox.c.person_id == person.id, outbox.c.alert_id == alert, outbox.c.state != Progress.CANCELLED)
    told = select(outbox.c.channel_id).where(*about, outbox.c.kind != Purpose.PROMPT)  # nothing follows a prompt
    return channels.where(connection, schema.channels.c.id.in_(told))


def _cancel(connection: Connection, person: Person, alert: str, *conditions: ColumnElement[bool]) -> None:
    waiting = (outbox.c.person_id == person.id, outbox.c.alert_id == alert, outbox.c.state == Progress.WAITING)
    connection.execute(update(outbox).where(*waiting, *conditions).values(state=Progress.CANCELLED, due_at=None))
