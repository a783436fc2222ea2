"""Limits on attempts to log in. They are kept in the database, so they hold across processes and restarts."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from hearthwatch.model.clock import DAY, MINUTE
from hearthwatch.model.errors import BusyError
from hearthwatch.service.rights.tokens import digest
from hearthwatch.store.database import keeping, replacing
from hearthwatch.store.schema import attempts

FAMILIAR_FOR = 90 * DAY


class Allowance(NamedTuple):
    """Each attempt costs `every` seconds, and `at_once` of them may be owed. A row holds when the debt is paid."""

    name: str
    at_once: int
    every: float

    def spend(self, connection: Connection, who: object, now: float) -> None:
        key = self._key(who)
        connection.execute(keeping(connection.dialect.name, attempts), {"key": key, "until": now})
        until = connection.scalar(select(attempts.c.until).where(attempts.c.key == key).with_for_update()) or now
        until = max(until, now) + self.every
        if (wait := until - now - self.at_once * self.every) > 1e-3:
            raise BusyError("Too many attempts to log in. Try again later.", round(wait, 3))
        connection.execute(replacing(connection.dialect.name, attempts), {"key": key, "until": until})

    def refund(self, connection: Connection, who: object) -> None:
        theirs = update(attempts).where(attempts.c.key == self._key(who))
        connection.execute(theirs.values(until=attempts.c.until - self.every))

    def restore(self, connection: Connection, who: object) -> None:
        connection.execute(delete(attempts).where(attempts.c.key == self._key(who)))

    def _key(self, who: object) -> str:
        return digest(f"{self.name} {who}")  # people type passwords where the name goes


# An account's allowance refills faster than one address may spend it, so one stranger cannot use it up. Many can, so
# it does not apply at an address from which the account has logged in.
_BY_ADDRESS, _BY_PAIR = Allowance("address", 20, MINUTE / 6), Allowance("pair", 5, MINUTE)
_BY_ACCOUNT = Allowance("account", 20, MINUTE / 3)
CODES = Allowance("code", 5, 10 * MINUTE)  # only someone who has the password can spend it

Charges = list[tuple[Allowance, str]]


def charge(connection: Connection, account: str, address: str, now: float) -> Charges:
    """For one try at a password, before it is checked."""
    pair = f"{address} {account}"
    charges = [(_BY_ADDRESS, address), (_BY_PAIR, pair)]
    if (connection.scalar(select(attempts.c.until).where(attempts.c.key == _familiar(pair))) or 0) <= now:
        charges.append((_BY_ACCOUNT, account))
    for allowance, who in charges:
        allowance.spend(connection, who, now)
    return charges


def refund(connection: Connection, charges: Charges, now: float) -> None:
    """The password was right."""
    for allowance, who in charges:
        allowance.refund(connection, who)
    row = {"key": _familiar(dict(charges)[_BY_PAIR]), "until": now + FAMILIAR_FOR}
    connection.execute(replacing(connection.dialect.name, attempts), row)


def forget_paid(connection: Connection, now: float) -> None:
    """Last in its transaction, since it takes locks in no order."""
    paid = select(attempts.c.key).where(attempts.c.until < now).with_for_update(skip_locked=True)
    connection.execute(delete(attempts).where(attempts.c.key.in_(paid)))


def _familiar(pair: str) -> str:
    """The key which shows that the account has logged in from this address."""
    return digest(f"familiar {pair}")
