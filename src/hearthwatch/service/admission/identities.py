"""An organisation's OpenID Connect provider, and which of its users each account is. Nothing here connects to it."""

from typing import NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import Connection, delete, select

from hearthwatch.model.errors import ConflictError, InputError
from hearthwatch.model.urls import check_url, is_this_computer
from hearthwatch.service.rights import tokens
from hearthwatch.service.rights.access import Viewer, viewer_of
from hearthwatch.store import organisations, schema
from hearthwatch.store.database import replacing
from hearthwatch.store.schema import accounts, identities

LONGEST_SUBJECT, LONGEST_SECRET = 255, 2_000
RETURN_PATH = "/log-in/provider/{organisation_id}/back"
NO_PROVIDER = "The organisation has no log-in provider yet. Whoever runs this hub can set one."


class Provider(NamedTuple):
    issuer: str
    client_id: str
    client_secret: str = ""  # none for a public client


def provider_of(connection: Connection, organisation_id: int | None) -> Provider | None:
    table = schema.organisations
    stored = connection.scalar(select(table.c.provider).where(table.c.id == organisation_id))
    return Provider(**stored) if stored else None


def has_providers(connection: Connection) -> bool:
    table = schema.organisations
    return connection.scalar(select(table.c.id).where(table.c.provider.is_not(None)).limit(1)) is not None


def set_provider(connection: Connection, organisation_id: int, provider: Provider | None) -> None:
    """Accounts stay bound to the issuer that they were bound to, so another's users cannot pass for them."""
    organisations.get(connection, organisation_id)
    if provider:
        check_address("The issuer", provider.issuer)
        texts = (provider.client_id, provider.client_secret)
        if not provider.client_id or not all(text.isprintable() and len(text) <= LONGEST_SECRET for text in texts):
            raise InputError("Give the client's id, and any secret, as the provider shows them.")
    organisations.change(connection, organisation_id, provider=provider and provider._asdict())


def check_address(what: str, url: str) -> None:
    check_url(what, url or " ")
    if urlsplit(url).scheme != "https" and not is_this_computer(url):
        raise InputError(f"{what} must begin https://, unless it is on this computer.")


def checked_subject(subject: str) -> str:
    if not (0 < len(subject) <= LONGEST_SUBJECT and subject.isprintable()):
        raise InputError(f"A subject has from 1 to {LONGEST_SUBJECT} characters, as the provider gives it.")
    return subject


def bind(connection: Connection, account: Viewer, subject: str | None) -> None:
    """Never by e-mail address, which a provider may let anyone choose. None unbinds it. A change logs it out."""
    if account.organisation_id is None:
        raise InputError("Only an organisation's account can log in through a provider.")
    organisations.lock(connection, account.organisation_id)
    if subject is None:
        has_changed = connection.execute(delete(identities).where(identities.c.account_id == account.id)).rowcount > 0
    elif (provider := provider_of(connection, account.organisation_id)) is None:
        raise ConflictError(NO_PROVIDER)
    else:
        other = account_of(connection, account.organisation_id, provider.issuer, checked_subject(subject))
        if other and other.id != account.id:
            raise ConflictError(f"That user of the provider already logs in as {other.name}.")
        row = {"account_id": account.id, "issuer": provider.issuer, "subject": subject}
        connection.execute(replacing(connection.dialect.name, identities), row)
        has_changed = other is None
    if has_changed:
        tokens.end_sessions(connection, account)


def account_of(connection: Connection, organisation_id: int, issuer: str, subject: str) -> Viewer | None:
    bound = select(accounts).join(identities).where(identities.c.issuer == issuer, identities.c.subject == subject)
    row = connection.execute(bound.where(accounts.c.organisation_id == organisation_id)).first()
    return viewer_of(row) if row else None


def subject_of(connection: Connection, account: Viewer) -> str | None:
    subject: str | None = connection.scalar(select(identities.c.subject).where(identities.c.account_id == account.id))
    return subject
