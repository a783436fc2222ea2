"""Who agreed to a person being watched over, when, and on what authority. Records are added, and never changed."""

from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, insert, select

from hearthwatch.model.errors import InputError
from hearthwatch.model.names import checked_name, checked_note
from hearthwatch.store import marks, monitors, people
from hearthwatch.store.marks import Marked
from hearthwatch.store.schema import consents


class Authority(StrEnum):
    SELF = "self"
    ATTORNEY = "attorney"
    GUARDIAN = "guardian"
    BEST_INTERESTS = "best_interests"
    WITHDRAWN = "withdrawn"


class Consent(NamedTuple):
    given_by: str
    authority: Authority
    given_on: date
    note: str
    recorded_by: str
    recorded_at: float


def record(
    connection: Connection,
    person_id: int,
    given_by: str,
    authority: Authority,
    given_on: date,
    note: str,
    recorded_by: str,
    now: float,
) -> Consent:
    consent = Consent(given_by, Authority(authority), given_on, note, recorded_by, now)
    consent = checked(consent, people.get(connection, person_id).zone)
    monitors.get(connection, person_id, lock=True)
    connection.execute(insert(consents), new_row(person_id, len(history(connection, person_id)), consent))
    enforce(connection, person_id, recorded_by, now)
    return consent


def checked(consent: Consent, zone: ZoneInfo) -> Consent:
    if consent.given_on > datetime.fromtimestamp(consent.recorded_at, zone).date():
        raise InputError("Consent cannot be dated in the future.")
    given_by = checked_name(consent.given_by, "name of whoever gave consent")
    return consent._replace(given_by=given_by, note=checked_note(consent.note))


def new_row(person_id: int, earlier: int, consent: Consent) -> dict[str, object]:
    number = f"{earlier + 1:08d}"  # keeps the order of records, whatever the clock does
    return consent._asdict() | {"person_id": person_id, "id": number, "given_on": consent.given_on.isoformat()}


def enforce(connection: Connection, person_id: int, by: str, now: float) -> None:
    """A withdrawal is a pause with no end. Alarms stay on, since to switch them off unasked could cost a life."""
    endless = [mark for mark in marks.load(connection, person_id, Marked.PAUSE) if mark.end is None]
    if not is_withdrawn(connection, person_id):
        for mark in endless:
            marks.move(connection, person_id, mark, mark.start, now)
    elif not endless:
        marks.add(connection, person_id, Marked.PAUSE, now, None, now, by=by, note="Consent was withdrawn.")


def history(connection: Connection, person_id: int) -> list[Consent]:
    """By the date given, and then as recorded. The last is the one that stands."""
    theirs = select(consents).where(consents.c.person_id == person_id).order_by(consents.c.given_on, consents.c.id)
    return [
        Consent(
            row.given_by,
            Authority(row.authority),
            date.fromisoformat(row.given_on),
            row.note,
            row.recorded_by,
            row.recorded_at,
        )
        for row in connection.execute(theirs)
    ]


def authority_now(connection: Connection, person_id: int) -> Authority | None:
    """That of the record that stands, if there is any."""
    records = history(connection, person_id)
    return records[-1].authority if records else None


def is_on_record(connection: Connection, person_id: int) -> bool:
    return authority_now(connection, person_id) not in (None, Authority.WITHDRAWN)


def is_withdrawn(connection: Connection, person_id: int) -> bool:
    return authority_now(connection, person_id) is Authority.WITHDRAWN
