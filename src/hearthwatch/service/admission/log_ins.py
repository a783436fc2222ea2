"""What stands between a right password and a session, and the ways to end an account's sessions."""

import secrets
from enum import Enum, auto
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from hearthwatch.model.clock import DAY, MINUTE
from hearthwatch.model.errors import ForbiddenError, InputError
from hearthwatch.service.admission import identities, second_factors
from hearthwatch.service.messages.outbox import Progress
from hearthwatch.service.rights import accounts, tokens
from hearthwatch.service.rights.access import Viewer, viewer_of
from hearthwatch.store import organisations, schema
from hearthwatch.store.database import Record, new_id
from hearthwatch.store.schema import centres, channels, log_ins, outbox

STAFF_SESSION_LASTS = DAY  # so that someone whom the provider no longer knows is soon out
HALF_DONE_LASTS = 15 * MINUTE
WRONG_PASSWORD = "The name or the password is wrong."
WRONG_CODE = "The code is wrong, or has been used. Wait for the app's next one."
_table = schema.accounts


class Needs(Enum):
    NOTHING = auto()
    CODE = auto()
    ENROLMENT = auto()


class Session(NamedTuple):
    id: int
    token: str
    expires_at: float | None
    recovery_codes: list[str]  # when this log-in set up the second factor


def hold(connection: Connection, verified: Record) -> Viewer:
    """Locks the account that `accounts.verified` gave. It may have changed while its password was hashed."""
    row = connection.execute(select(_table).where(_table.c.id == verified.id).with_for_update()).first()
    if row is None or row.password != verified.password or row.disabled_at is not None:
        raise InputError(WRONG_PASSWORD)
    return viewer_of(row)


def needs(connection: Connection, account: Viewer) -> Needs:
    """Besides its password."""
    if second_factors.is_set_up(connection, account):
        return Needs.CODE
    if not (account.is_staff and account.organisation_id):
        return Needs.NOTHING
    if organisations.get(connection, account.organisation_id).password_is_enough:
        return Needs.NOTHING
    if identities.subject_of(connection, account) and identities.provider_of(connection, account.organisation_id):
        # Otherwise a stolen password could set up a second factor of its own.
        raise ForbiddenError("A password is not enough for this account. Log in through your organisation.")
    return Needs.ENROLMENT


def lasts(account: Viewer) -> float:
    return STAFF_SESSION_LASTS if account.is_staff else accounts.SESSION_LASTS


def open_session(connection: Connection, account: Viewer, now: float) -> Session:
    """The caller has had all the proof that the account needs."""
    return Session(*tokens.add(connection, account, "log-in", now, lasts(account)), [])


def with_code(connection: Connection, account: Viewer, code: str, now: float) -> Session | None:
    """None for a wrong code, which must be committed so that it counts."""
    if (recovery_codes := second_factors.accept(connection, account, code, now)) is None:
        return None
    connection.execute(delete(log_ins).where(log_ins.c.account_id == account.id))
    if recovery_codes:
        tokens.end_sessions(connection, account)
    return open_session(connection, account, now)._replace(recovery_codes=recovery_codes)


def await_code(connection: Connection, account: Viewer, now: float) -> str:
    """Gives a proof which shows only that the password was right, and is no token."""
    connection.execute(delete(log_ins).where(log_ins.c.account_id == account.id))
    if not second_factors.is_set_up(connection, account):
        second_factors.begin(connection, account)
    proof = secrets.token_hex(20)
    row = {"digest": tokens.digest(proof), "account_id": account.id, "expires_at": now + HALF_DONE_LASTS}
    connection.execute(insert(log_ins), row)
    return proof


def awaiting(connection: Connection, proof: str, now: float, lock: bool = False) -> Viewer | None:
    theirs = select(log_ins.c.account_id).where(log_ins.c.digest == tokens.digest(proof), log_ins.c.expires_at > now)
    chosen = select(_table).where(_table.c.id.in_(theirs), _table.c.disabled_at.is_(None))
    row = connection.execute(chosen.with_for_update() if lock else chosen).first()
    return viewer_of(row) if row else None


def reset_second_factor(connection: Connection, account: Viewer) -> None:
    """The phone may be in other hands, so the account is logged out too."""
    second_factors.remove(connection, account)
    tokens.end_sessions(connection, account)


def allow_passwords(connection: Connection, organisation_id: int, is_enough: bool) -> None:
    """Once a password is no longer enough, staff who may have got in with one alone must log in again."""
    if organisations.get(connection, organisation_id).password_is_enough and not is_enough:
        staff = select(_table.c.id).where(_table.c.organisation_id == organisation_id, _table.c.is_staff)
        theirs = schema.tokens.c.account_id.in_(staff)
        connection.execute(delete(schema.tokens).where(theirs, schema.tokens.c.expires_at.is_not(None)))
    organisations.change(connection, organisation_id, password_is_enough=is_enough)


def disable(connection: Connection, account: Viewer, now: float) -> None:
    """Every request looks the account up, so this holds at once in every process. Grants and channels are kept."""
    values = {"disabled_at": now, "link_salt": new_id(), "invitation": None, "invited_until": None}
    connection.execute(update(_table).where(_table.c.id == account.id).values(values))
    _revoke_everything(connection, account)


def enable(connection: Connection, account: Viewer) -> None:
    """No token, link or message from before comes back, even one that was being made as it was disabled."""
    theirs = update(_table).where(_table.c.id == account.id, _table.c.disabled_at.is_not(None))
    if connection.execute(theirs.values(disabled_at=None, link_salt=new_id())).rowcount:
        _revoke_everything(connection, account)


def _revoke_everything(connection: Connection, account: Viewer) -> None:
    for table in (schema.tokens, log_ins):
        connection.execute(delete(table).where(table.c.account_id == account.id))
    connection.execute(update(centres).where(centres.c.account_id == account.id).values(digest=new_id()))
    theirs = outbox.c.channel_id.in_(select(channels.c.id).where(channels.c.account_id == account.id))
    waiting = update(outbox).where(theirs, outbox.c.due_at.is_not(None))
    connection.execute(waiting.values(state=Progress.CANCELLED, due_at=None))
