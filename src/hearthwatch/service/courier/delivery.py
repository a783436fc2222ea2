"""Sends what is in the outbox. A message is marked sent only afterwards, so a crash may repeat one and loses none."""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection, update
from sqlalchemy.exc import SQLAlchemyError

from hearthwatch.model.clock import DAY, MINUTE
from hearthwatch.model.errors import StoreError, fault_of
from hearthwatch.service import addresses
from hearthwatch.service.audience import channels
from hearthwatch.service.courier import webhooks
from hearthwatch.service.courier.due_messages import next_due
from hearthwatch.service.courier.notifying import notify
from hearthwatch.service.messages import links, prompts
from hearthwatch.service.messages.outbox import Progress, Purpose
from hearthwatch.service.rights import accounts
from hearthwatch.service.rights.access import Access, Act, Role, access_to, log_look
from hearthwatch.service.views import whereabouts
from hearthwatch.service.views.whereabouts import How
from hearthwatch.store import alerts as stored
from hearthwatch.store import monitors, organisations, people
from hearthwatch.store.database import Database, Record
from hearthwatch.store.schema import alerts, outbox

AT_ONCE = 16  # channels; each has one message on its way at a time
KEPT_FREE = 4  # of those, for urgent messages that are no part of a mass outage
LEASE, RENEWS_EVERY = 10.0, 2.0  # seconds; a lease that is not renewed lets any process try
FIRST_RETRY, LONGEST_RETRY, LONGEST_URGENT_RETRY = 2.0, 15 * MINUTE, MINUTE
GIVES_UP_AFTER = 2 * DAY
LATE = 10 * MINUTE

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, db: Database, clock: Callable[[], float], public_url: str | None, wake: Callable[[], None]):
        self.db, self.clock, self.public_url, self.wake = db, clock, public_url, wake
        self._pool = ThreadPoolExecutor(AT_ONCE, "courier")
        self._busy: dict[int, tuple[int, Future[None]]] = {}  # for each channel, its message
        self._renewed_at = self._failed_at = -math.inf
        self._closing = threading.Event()

    def dispatch(self) -> int:
        """Starts on the messages that are due, urgent ones first, and gives their number."""
        try:
            self._renew_leases()
            with self.db.read() as connection:
                due = next_due(connection, self.clock(), self._busy)
        except StoreError:
            self._failed_at = time.monotonic()
            raise
        # While the database was away nobody could renew a lease, so those that lapsed are given a moment.
        takes_over, before = time.monotonic() - self._failed_at > LEASE / 2, len(self._busy)
        for one in due:
            room = AT_ONCE if one.is_urgent and not one.is_grouped else AT_ONCE - KEPT_FREE
            if one.channel not in self._busy and len(self._busy) < room and (takes_over or not one.was_leased):
                self._busy[one.channel] = one.id, (job := self._pool.submit(self.deliver, one.id))
                job.add_done_callback(self._done)
        return len(self._busy) - before

    def finish(self) -> None:
        while wait([job for _, job in self._busy.values()], RENEWS_EVERY).not_done:
            with suppress(StoreError):
                self._renew_leases()

    def close(self) -> None:
        self._closing.set()
        self.finish()
        self._pool.shutdown()

    def deliver(self, number: int) -> None:
        # Steps do not wait for the disk. This write does, so no crash can undo an alert after it has been sent.
        with self.db.write() as connection:
            leased = self._lease(connection, number)
        if leased:
            message, send = leased
            self._keep_outcome(message, send())

    def _keep_outcome(self, message: Record, error: str | None) -> None:
        """It waits for a database that is away, since a message that is not known to be sent goes again."""
        ended_at = self.clock()
        while True:
            try:
                with self.db.write() as connection:
                    return _record(connection, message, error, ended_at)
            except StoreError:
                if self._closing.wait(0.5):
                    raise

    def _renew_leases(self) -> None:
        self._busy = {channel: work for channel, work in self._busy.items() if not work[1].done()}
        if self._busy and time.monotonic() - self._renewed_at > RENEWS_EVERY:
            ours = outbox.c.id.in_([number for number, _ in self._busy.values()]) & (outbox.c.state == Progress.SENDING)
            with self.db.write(durable=False) as connection:
                connection.execute(update(outbox).where(ours).values(due_at=self.clock() + LEASE))
            self._renewed_at = time.monotonic()

    def _done(self, job: Future[None]) -> None:
        if not job.cancelled() and (error := job.exception()):
            log.error("A delivery could not be recorded: %s", type(error).__name__)
        else:
            self.wake()

    def _lease(self, connection: Connection, number: int) -> tuple[Record, Callable[[], str | None]] | None:
        """The message, if it is ours to send, and the call that sends it and gives the cause of any failure."""
        now = self.clock()
        lease = update(outbox).where(outbox.c.id == number, outbox.c.due_at <= now).returning(outbox)
        message = connection.execute(lease.values(state=Progress.SENDING, due_at=now + LEASE)).first()
        if message is None:
            return None
        channel = channels.get(connection, message.channel_id)
        viewer, access = accounts.get(connection, channel.account_id), None
        is_allowed = not viewer.is_disabled
        if message.person_id is not None:  # a grant may have been withdrawn or lowered while the message waited
            access = access_to(connection, viewer, people.get(connection, message.person_id))
            is_allowed = access is not None and access.allows(Act[message.needs])
        if not is_allowed or _has_lapsed(connection, message, now):
            _change(connection, message, state=Progress.CANCELLED, due_at=None)
            return None
        if access and not message.attempts:
            log_look(connection, access, f"was sent a message ({message.kind})", now)
        if webhooks.is_signed(channel.url):
            return message, partial(webhooks.post, channel.url, message, webhooks.event(connection, message))
        title, body = self._words(connection, access, message, now) if access else (message.title, message.body)
        return message, partial(notify, channel.url, message, title, body)

    def _words(self, connection: Connection, access: Access, message: Record, now: float) -> tuple[str, str]:
        """The title and body, with what depends on the reader or on the moment of sending."""
        title, body, person = message.title, message.body, access.person
        if person.organisation_id is not None and access.viewer.role is Role.OWNER:  # names repeat among organisations
            title += f" [{organisations.get(connection, person.organisation_id).name}]"
        if now - message.created_at > LATE:
            body += f"\n\nWritten on {datetime.fromtimestamp(message.created_at, person.zone):%A at %H:%M}."
        if message.kind not in (Purpose.ALERT, Purpose.REPEAT):
            return title, body
        if message.urgent:
            body += _position(connection, access, message.alert_id, now)
        if access.allows(Act.RESPOND):
            if public_url := addresses.in_use(connection, addresses.Addresses(self.public_url)).public_url:
                body += f"\n\nAcknowledge: {public_url}{links.path_for(connection, message.alert_id, access.viewer)}"
            elif message.urgent:
                body += f"\n\nThis repeats until acknowledged: hearthwatch alert acknowledge {message.alert_id}"
        return title, body


def _position(connection: Connection, access: Access, alert_id: str, now: float) -> str:
    """As it is now, so it never waits in the outbox. No fault here may keep the alert itself from being sent."""
    alert = stored.get(connection, access.person.id, alert_id)
    if not whereabouts.is_shared_by(alert) or monitors.get(connection, access.person.id).newest_fix is None:
        return ""
    try:
        found = whereabouts.share(connection, access, alert, How.MESSAGE, now)
        return "\n\n" + (whereabouts.in_words(found, access.person, now) if found else whereabouts.UNKNOWN)
    except SQLAlchemyError:
        raise
    except Exception as error:
        log.error("A position could not be worked out: %s", fault_of(error))
        return "\n\nTheir position could not be worked out."


def _has_lapsed(connection: Connection, message: Record, now: float) -> bool:
    if message.kind != Purpose.PROMPT:
        return False
    return message.alert_id not in {row.id for row in prompts.due(connection, message.person_id, now, prompts.TITLES)}


def _record(connection: Connection, message: Record, error: str | None, now: float) -> None:
    attempts = message.attempts + 1
    if error is None:
        _change(connection, message, state=Progress.SENT, due_at=None, sent_at=now, attempts=attempts, error=None)
        return
    log.warning("Message %d to channel %d failed: %s", message.id, message.channel_id, error)
    delay = min(FIRST_RETRY * 2 ** min(attempts - 1, 20), LONGEST_URGENT_RETRY if message.urgent else LONGEST_RETRY)
    gives_up = message.kind == Purpose.TEST or now - message.created_at > GIVES_UP_AFTER
    state, due_at = (Progress.FAILED, None) if gives_up else (Progress.WAITING, now + delay)
    _change(connection, message, state=state, due_at=due_at, attempts=attempts, error=error)
    if message.kind == Purpose.ALERT and message.urgent and attempts == 1:  # the next carer need not wait their turn
        this = (alerts.c.person_id == message.person_id, alerts.c.id == message.alert_id)
        later = (alerts.c.repeat_at > now + MINUTE, alerts.c.snoozed_until.is_(None))
        connection.execute(update(alerts).where(*this, *later).values(repeat_at=now + MINUTE))


def _change(connection: Connection, message: Record, **values: Any) -> None:
    """One that another process has sent meanwhile stays sent, and one that was cancelled is not tried again."""
    is_open = outbox.c.state != Progress.SENT if "sent_at" in values else outbox.c.due_at.is_not(None)
    connection.execute(update(outbox).where(outbox.c.id == message.id, is_open).values(values))
