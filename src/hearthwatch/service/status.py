"""How things stand for one person, in a word and a sentence. "Cannot tell" is never passed off as "all is well"."""

import math
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, select

from hearthwatch.model.alert import Level
from hearthwatch.service.audience import channels, teams
from hearthwatch.service.rights import consents
from hearthwatch.service.status_columns import IS_FRESH_ALARM, RUNNING, Doubt, doubt_about, marks_that_hold
from hearthwatch.store import alerts, monitors, schema
from hearthwatch.store.database import Record
from hearthwatch.store.marks import Marked, StoredMark
from hearthwatch.store.people import Person
from hearthwatch.store.schema import sources


class Standing(StrEnum):
    ACT_NOW = "act now"
    CANNOT_TELL = "cannot tell"
    LOOK_TODAY = "look today"
    LEARNING = "still learning"
    QUIET = "no open alerts"


class Status(NamedTuple):
    standing: Standing
    summary: str
    open_alerts: list[Record]  # that ask something of a carer
    last_sign_at: float | None  # shown only to those who may see daily summaries
    paused_until: float | None
    error: str | None  # why analysis is failing
    doubt: str | None  # why we cannot tell, even if an urgent alert comes first
    caveats: list[str]  # the sentences of the summary after the first
    marks: list[StoredMark]  # that hold now
    fresh_alarms: list[Record]  # that have stopped and been acknowledged, the latest first


NO_CHANNEL = "Nobody can be sent a message about them: add a channel."
NO_CONSENT = "Consent has been withdrawn, so nothing but alarms is watched until it is given again."
CONSENT_UNRECORDED = "No consent to being watched is on record: ask them, or whoever acts for them."
_SUMMARIES = {
    Standing.ACT_NOW: "An urgent alert is open.",
    Standing.LOOK_TODAY: "An alert is open.",
    Standing.LEARNING: "No open alerts. Their habits are still being learnt.",
    Standing.QUIET: "No open alerts.",
}


def standing_of(has_urgent: bool, is_in_doubt: bool, has_notice: bool, is_learning: bool) -> Standing:
    if has_urgent:
        return Standing.ACT_NOW
    if is_in_doubt:
        return Standing.CANNOT_TELL
    return Standing.LOOK_TODAY if has_notice else Standing.LEARNING if is_learning else Standing.QUIET


def status_of(connection: Connection, person: Person, now: float) -> Status:
    monitor = monitors.get(connection, person.id)
    marked = marks_that_hold(connection, person.id, now)
    pause_ends = [mark.end for mark in marked if mark.kind == Marked.PAUSE]
    paused_until = pause_ends[0] if pause_ends and None not in pause_ends else None
    rows = alerts.between(connection, person.id, now, math.inf, only_open=True)
    urgent = [row for row in rows if row.level == Level.URGENT and row.told_at is not None]
    notices = [row for row in rows if row.level != Level.INFO and row not in urgent]
    doubt = _doubt(connection, person, paused_until, now)
    theirs = select(schema.alerts).where(schema.alerts.c.person_id == person.id, IS_FRESH_ALARM)
    fresh = list(connection.execute(theirs.order_by(schema.alerts.c.raised_at.desc()), {"now": now}))
    standing = standing_of(bool(urgent), bool(doubt), bool(notices or fresh), monitor.learning)
    said = _SUMMARIES.get(standing, doubt or "")
    if standing is Standing.LOOK_TODAY and not notices:
        said = f"An alarm went off at {moment(fresh[0].raised_at, person, now)}, and has been answered."
    caveats = []
    if monitor.last_sign_at is None and monitor.newest_fix is not None:
        caveats.append("Only their phone is watched, so nothing can be noticed indoors.")
    if any(mark.kind == Marked.AWAY for mark in marked):
        caveats.append("They are marked as away.")
    if (authority := consents.authority_now(connection, person.id)) is consents.Authority.WITHDRAWN:
        caveats.append(NO_CONSENT)
    elif authority is None and monitor.watched_from is not None:
        caveats.append(CONSENT_UNRECORDED)
    if not channels.audience(connection, person) and not teams.audience(connection, person, is_overdue=True):
        caveats.append(NO_CHANNEL)
    summary = " ".join([said, *caveats])
    facts = (monitor.last_sign_at, paused_until, monitor.error, doubt, caveats, marked, fresh)
    return Status(standing, summary, urgent + notices, *facts)


def is_running(connection: Connection, now: float) -> bool:
    return bool(connection.scalar(select(RUNNING), {"now": now}))


def moment(time: float, person: Person, now: float) -> str:
    when, today = datetime.fromtimestamp(time, person.zone), datetime.fromtimestamp(now, person.zone).date()
    return f"{when:%H:%M}" + ("" if when.date() == today else f" on {when.day} {when:%B}")


def _doubt(connection: Connection, person: Person, paused_until: float | None, now: float) -> str | None:
    doubt = doubt_about(connection, person.id, now)
    if doubt is Doubt.PAUSED and paused_until:
        return f"Watching is paused until {moment(paused_until, person, now)}. Alarms still work."
    if doubt is Doubt.SOURCE_DOWN:
        down = select(sources.c.name).where(sources.c.person_id == person.id, sources.c.up.is_(False))
        return f"A source is down: {', '.join(connection.scalars(down.order_by(sources.c.name)))}."
    return doubt.value if doubt else None
