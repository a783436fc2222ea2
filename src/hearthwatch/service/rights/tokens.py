"""Tokens: one sends a person's readings, or acts as an account. Only a hash is stored."""

import hashlib
import secrets
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from hearthwatch.model.errors import ConflictError, NotFoundError
from hearthwatch.model.names import checked_name
from hearthwatch.service.rights.access import COMMAND_LINE, Viewer, managed_by, viewer_of
from hearthwatch.store import organisations
from hearthwatch.store.database import Record
from hearthwatch.store.organisations import Organisation
from hearthwatch.store.people import Person, person_of
from hearthwatch.store.schema import accounts, log_ins, people, tokens

PREFIX = "hw_"  # tells a token from a device's name, and lets a scanner find one that has leaked
LARGEST_ID = 2**31 - 1

_IS_LIVE = tokens.c.expires_at.is_(None) | (tokens.c.expires_at > bindparam("now"))
_HOLDER = (
    select(tokens.c.id.label("token_id"), tokens.c.account_id, tokens.c.organisation_id.label("gateway_of"), people)
    .select_from(tokens.outerjoin(people, people.c.id == tokens.c.person_id))
    .where(tokens.c.digest == bindparam("digest"), _IS_LIVE)
)
_LISTING = (
    select(*(column for column in tokens.c if column is not tokens.c.digest))
    .add_columns(people.c.name.label("person"), accounts.c.name.label("account"))
    .add_columns(func.coalesce(*(table.c.organisation_id for table in (tokens, people, accounts))).label("within"))
    .outerjoin(people, people.c.id == tokens.c.person_id)
    .outerjoin(accounts, accounts.c.id == tokens.c.account_id)
    .where(_IS_LIVE)
    .order_by(tokens.c.id)
)


Holder = Person | Organisation | Viewer
_COLUMNS = {Person: "person_id", Organisation: "organisation_id", Viewer: "account_id"}


class Issued(NamedTuple):
    id: int
    token: str  # this is the only time that it is known
    expires_at: float | None


def add(connection: Connection, holder: Holder, label: str, now: float, lasts: float | None = None) -> Issued:
    """A person's or an organisation's token can only send. One that `lasts` so many seconds is a session."""
    if isinstance(holder, Viewer) and holder.is_disabled:
        raise ConflictError(f"The account of {holder.name} is disabled.")
    token, row = new_row(label and checked_name(label, "label"), now, lasts)
    row[_COLUMNS[type(holder)]] = holder.id
    return Issued(connection.execute(insert(tokens).returning(tokens.c.id), row).scalar_one(), token, row["expires_at"])


def new_row(label: str, now: float, lasts: float | None = None) -> tuple[str, dict[str, Any]]:
    """A token, and its row without a holder."""
    token, expires_at = new_token(), None if lasts is None else now + lasts
    return token, {"digest": digest(token), "label": label, "created_at": now, "expires_at": expires_at}


def holder_of(connection: Connection, token: str, now: float) -> tuple[int, Holder] | None:
    """The token's number, and whose it is. Nothing is cached, so a revoked token fails at once."""
    row = connection.execute(_HOLDER, {"digest": digest(token), "now": now}).first()
    if row is None:
        return None
    if row.gateway_of is not None:
        return row.token_id, organisations.get(connection, row.gateway_of)
    if row.account_id is None:
        return row.token_id, person_of(row)
    viewer = viewer_of(connection.execute(select(accounts).where(accounts.c.id == row.account_id)).one())
    return None if viewer.is_disabled else (row.token_id, viewer)


def works(connection: Connection, number: int, now: float) -> bool:
    return connection.scalar(select(tokens.c.id).where(tokens.c.id == number, _IS_LIVE), {"now": now}) is not None


def prolong(connection: Connection, number: int, until: float) -> None:
    """A session then lasts until that time. One that has been ended stays so."""
    session = update(tokens).where(tokens.c.id == number, tokens.c.expires_at.is_not(None))
    connection.execute(session.values(expires_at=until))


def listed(
    connection: Connection, now: float, after: int = 0, most: int | None = None, manager: Viewer = COMMAND_LINE
) -> list[Record]:
    """Those that still work, with the name of their `person` or `account`."""
    return list(connection.execute(_LISTING.where(tokens.c.id > after, _managed_by(manager)).limit(most), {"now": now}))


def of_gateways(connection: Connection, organisation_id: int) -> list[Record]:
    shown = select(tokens.c.id, tokens.c.label, tokens.c.created_at)
    return list(connection.execute(shown.where(tokens.c.organisation_id == organisation_id).order_by(tokens.c.id)))


def of_person(connection: Connection, person: int) -> list[Record]:
    """Those that can send their readings."""
    shown = select(tokens.c.id, tokens.c.label, tokens.c.created_at)
    return list(connection.execute(shown.where(tokens.c.person_id == person).order_by(tokens.c.id)))


def revoke(connection: Connection, number: int) -> None:
    if not (0 < number <= LARGEST_ID and connection.execute(delete(tokens).where(tokens.c.id == number)).rowcount):
        raise NotFoundError("There is no such token.")


def revoke_as(connection: Connection, manager: Viewer, number: int) -> None:
    is_theirs = connection.execute(_LISTING.where(tokens.c.id == number, _managed_by(manager)), {"now": 0}).first()
    revoke(connection, number if is_theirs else 0)


def _managed_by(manager: Viewer) -> ColumnElement[bool]:
    return managed_by(manager, tokens) | managed_by(manager, people) | managed_by(manager, accounts)


def end_sessions(connection: Connection, account: Viewer) -> None:
    """And any log-in that is half done."""
    connection.execute(delete(log_ins).where(log_ins.c.account_id == account.id))
    connection.execute(delete(tokens).where(tokens.c.account_id == account.id, tokens.c.expires_at.is_not(None)))


def new_token() -> str:
    return PREFIX + secrets.token_hex(20)


def digest(token: str) -> str:
    """A token is 160 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
