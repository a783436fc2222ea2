"""What the desk does by itself. Any number of processes may do it at once, and none waits for a step."""

import logging
import time
from collections.abc import Callable
from functools import partial

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from hearthwatch.model.clock import MINUTE
from hearthwatch.model.errors import StoreError, fault_of
from hearthwatch.service.audience import silence
from hearthwatch.service.audience.silence import Census, Outage, Silent
from hearthwatch.service.desk import follow_ups, incidents
from hearthwatch.service.messages import outbox
from hearthwatch.store import schema
from hearthwatch.store.database import Database, Record
from hearthwatch.store.schema import monitors, organisations, tickets

EVERY = 5.0  # seconds
Task = Callable[[float], bool]  # it takes the time, and says whether there is more to do

log = logging.getLogger(__name__)
_FRESH = select(func.count()).where(
    tickets.c.queued_at > bindparam("since"), tickets.c.cause.in_(silence.CAUSES), tickets.c.incident_id.is_(None)
)


class Tender:
    def __init__(self, db: Database, clock: Callable[[], float]) -> None:
        self.db, self.clock = db, clock
        self.problem: str | None = None
        self._next_at = 0.0
        self._fresh = 0
        self._tasks: list[Task] = [
            self._open_incidents,
            *(partial(self._do, follow_up) for follow_up in follow_ups.ALL),
        ]
        self._tasks.append(self._follow_incidents)
        self._unfinished: list[Task] = []

    def hurry(self) -> None:
        self._next_at = 0.0

    def group_burst(self) -> None:
        """Call it before sending, so that homes whose alerts come in one moment are grouped first."""
        now = self.clock()
        with self.db.read() as connection:
            before, self._fresh = self._fresh, connection.execute(_FRESH, {"since": now - MINUTE}).scalar_one()
        if self._fresh > before and self._fresh >= silence.FEWEST_IF_ALL_UNHEARD:
            self._safely(self._open_incidents, now)
            self._safely(partial(self._do, follow_ups.JOIN), now)
            self.hurry()

    def tend(self) -> bool:
        """Call it often: between turns it only goes on with what is unfinished. Says whether there is more to do."""
        tasks, now = self._unfinished, self.clock()
        if time.monotonic() >= self._next_at:
            self._next_at, self.problem = time.monotonic() + EVERY, None
            with self.db.read() as connection:
                has_desk = connection.scalar(select(select(organisations.c.id).exists()))
            tasks = self._tasks if has_desk else []
        self._unfinished = [task for task in tasks if self._safely(task, now)]
        return bool(self._unfinished)

    def _safely(self, task: Task, now: float) -> bool:
        """No fault at the desk may keep alerts from being sent."""
        try:
            return task(now)
        except StoreError:
            raise
        except Exception as error:
            log.error("The desk failed: %s", fault_of(error))
            self.problem = f"The desk is failing: {type(error).__name__}"
            return False

    def _do(self, follow_up: follow_ups.FollowUp, now: float) -> bool:
        """What was found without a lock is looked for again under it."""
        due = follow_up.due(now)
        with self.db.read() as connection:
            found = [row.person_id for row in connection.execute(due.limit(follow_up.at_a_time))]
        if not found:
            return False
        with self.db.write() as connection:
            held = due.selected_columns.person_id.in_(outbox.lock_those_free(connection, found))
            rows = connection.execute(due.where(held)).all()
            follow_up.do(connection, rows, now)
        return bool(rows) and len(found) == follow_up.at_a_time

    def _open_incidents(self, now: float) -> bool:
        counts = select(tickets.c.organisation_id).select_from(follow_ups.WITH_MONITOR).where(*_candidates(now))
        enough = counts.group_by(tickets.c.organisation_id).having(func.count() >= silence.FEWEST_IF_ALL_UNHEARD)
        with self.db.read() as connection:
            struck = [one for one in connection.scalars(enough).all() if _outage_at(connection, one, now)]
        for organisation_id in struck:
            with self.db.write() as connection:
                # This kind of lock lets rows that refer to the organisation be written meanwhile.
                this = select(organisations.c.id).where(organisations.c.id == organisation_id)
                connection.execute(this.with_for_update(key_share=True))
                if found := _outage_at(connection, organisation_id, now):
                    incidents.begin(connection, organisation_id, *found, now)
        return False

    def _follow_incidents(self, now: float) -> bool:
        table, has_ended = schema.incidents, False
        with self.db.read() as connection:
            rows = connection.execute(select(table.c.id, table.c.organisation_id).where(incidents.IS_OPEN)).all()
            censuses = {number: silence.census_of(connection, organisation, now) for number, organisation in rows}
        for number, census in censuses.items():
            with self.db.write() as connection:
                this = (table.c.id == number, incidents.IS_OPEN)
                if lapsed := incidents.locked(connection, *this, follow_ups.has_lapsed(table, now)):
                    incidents.change(connection, lapsed, repeat_at=now, **incidents.UNCLAIMED)
                if incident := incidents.locked(connection, *this):
                    has_ended |= _follow(connection, incident, census, now)
        if has_ended:  # its alerts must now stand alone
            self.hurry()
        return has_ended


def _follow(connection: Connection, incident: Record, census: Census, now: float) -> bool:
    """Says whether it has ended."""
    joining = follow_ups.joining(now).where(schema.incidents.c.id == incident.id)
    to_come = connection.execute(select(func.count()).select_from(joining.subquery())).scalar_one()
    if to_come or incidents.is_still_many(incident, census):
        if incident.recovering_at is not None:
            incidents.change(connection, incident, recovering_at=None)
    elif incident.recovering_at is None:
        incidents.change(connection, incident, recovering_at=now)
    elif now >= incident.recovering_at + incidents.GRACE:
        incidents.end(connection, incident, now, "The homes are being heard again.")
        return True
    if incident.repeat_at is not None and incident.repeat_at <= now:
        incidents.send_round(connection, incident, incident.silent + to_come, now)
    return False


def _candidates(now: float) -> list[ColumnElement[bool]]:
    """Alerts from unheard homes that no incident explains, or has explained."""
    is_unheard = monitors.c.newest <= now - silence.UNHEARD
    is_explained = select(schema.incidents.c.id).where(follow_ups.FITS).correlate(tickets, monitors).exists()
    return [follow_ups.MAY_JOIN, tickets.c.queued_at > now - silence.TOGETHER, is_unheard, ~is_explained]


def _outage_at(connection: Connection, organisation_id: int, now: float) -> tuple[Census, Outage] | None:
    theirs = select(tickets.c.queued_at, monitors.c.newest).select_from(follow_ups.WITH_MONITOR)
    rows = connection.execute(theirs.where(tickets.c.organisation_id == organisation_id, *_candidates(now)))
    alerts, census = [Silent(*row) for row in rows], silence.census_of(connection, organisation_id, now)
    outage = silence.outage_among(alerts, census, now)
    return (census, outage) if outage else None
