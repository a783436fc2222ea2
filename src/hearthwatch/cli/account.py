"""`hearthwatch account`: those who may log in or be sent messages."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from hearthwatch.cli.common import Db, PublicUrl, Within, address_of_hub, changing, number_of, open_db, say, show_table
from hearthwatch.model.errors import InputError

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from hearthwatch.service.rights.access import Viewer

app = typer.Typer(no_args_is_help=True, help="Add and remove those who may log in or be sent messages.")

Account = Annotated[str, typer.Argument(metavar="NAME", help="The account's name.")]
FromStdin = Annotated[bool, typer.Option("--password-stdin", help="Read the password from standard input.")]


@app.command()
def add(
    name: Account,
    role: Annotated[Literal["owner", "admin", "carer", "clinician", "person"], typer.Option(help="What it may do.")],
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Whose it is, for the role person.")] = None,
    organisation: Within = None,
    staff: Annotated[bool, typer.Option("--staff", help="They see its people with no grant by name.")] = False,
    from_stdin: FromStdin = False,
    no_password: Annotated[bool, typer.Option("--no-password", help="For someone who only gets messages.")] = False,
    db: Db = None,
) -> None:
    """Add an account. It asks for the password."""
    from hearthwatch.service.rights import accounts
    from hearthwatch.service.rights.access import Role
    from hearthwatch.store import people

    if from_stdin and no_password:
        raise InputError("Give --password-stdin or --no-password, not both.")
    hashed = None if no_password else _new_password(from_stdin)
    with changing(db, create=organisation is None) as connection:
        number = number_of(connection, organisation)
        whose = (
            None if person is None else people.find_in(connection, number, person) or people.named(connection, person)
        )
        account = accounts.add(connection, name, Role(role), time.time(), whose, hashed, number, staff)
    needs_grant = account.role in (Role.CARER, Role.CLINICIAN) and not staff
    say(f"Added {account.name}." + " They see nobody until `hearthwatch grant set`." * needs_grant)


@app.command("list")
def list_accounts(organisation: Within = None, db: Db = None) -> None:
    """Show the accounts."""
    from hearthwatch.service.rights import accounts
    from hearthwatch.store.organisations import full_names

    with open_db(db) as database, database.read() as connection:
        number, full = number_of(connection, organisation), full_names(connection)
        rows = [
            (
                full(row.organisation_id, row.name),
                row.role + " (staff)" * row.is_staff,
                row.person,
                "disabled" if row.is_disabled else "yes" if row.can_log_in else "no",
            )
            for row in accounts.listed(connection)
            if number in (None, row.organisation_id)
        ]
    show_table(("Account", "Role", "Person", "Can log in"), rows, "There are no accounts.")


@app.command()
def password(name: Account, from_stdin: FromStdin = False, db: Db = None) -> None:
    """Set a new password, and log the account out everywhere."""
    from hearthwatch.service.rights import accounts

    with open_db(db) as database:
        with database.read() as connection:
            account = accounts.named(connection, name)
        hashed = _new_password(from_stdin)
        with database.write() as connection:
            accounts.set_password(connection, account, hashed)
    say(f"{account.name} has a new password, and is logged out everywhere.")


@app.command()
def remove(name: Account, db: Db = None) -> None:
    """Remove an account, with its grants, tokens and channels."""
    from hearthwatch.service.rights import accounts

    with changing(db) as connection:
        account = accounts.named(connection, name)
        accounts.remove(connection, account, keep_an_owner=False)  # the command line can always add another
    say(f"Removed {account.name}. They will be sent no more messages.")


@app.command()
def disable(name: Account, db: Db = None) -> None:
    """Log an account out everywhere, at once, and send it nothing more. Its grants and channels are kept."""
    from hearthwatch.service.admission import managing

    with _managing(db, name) as (connection, owner, account):
        managing.set_disabled(connection, owner, account, True, time.time())
    say(f"{account.name} is disabled, and logged out everywhere.")


@app.command()
def enable(name: Account, db: Db = None) -> None:
    """Let a disabled account log in again. Its old tokens and links stay dead."""
    from hearthwatch.service.admission import managing

    with _managing(db, name) as (connection, owner, account):
        managing.set_disabled(connection, owner, account, False, time.time())
    say(f"{account.name} is enabled.")


@app.command()
def reset_second_factor(name: Account, db: Db = None) -> None:
    """Remove an account's second factor, and log it out. Staff set up another when they next log in."""
    from hearthwatch.service.admission import managing

    with _managing(db, name) as (connection, owner, account):
        managing.reset_second_factor(connection, owner, account, time.time())
    say(f"{account.name} has no second factor, and is logged out everywhere.")


@app.command()
def bind(
    name: Account,
    subject: Annotated[str, typer.Option(metavar="ID", help="The provider's `sub` for them. Empty unbinds it.")],
    db: Db = None,
) -> None:
    """Let a user of the organisation's provider log in as this account."""
    from hearthwatch.service.admission import managing

    with _managing(db, name) as (connection, owner, account):
        managing.bind(connection, owner, account, subject or None, time.time())
    say(f"{account.name} {'can' if subject else 'cannot'} log in through the provider.")


@app.command()
def invite(name: Account, public_url: PublicUrl = None, db: Db = None) -> None:
    """Print a link with which its holder chooses how to log in. Without the hub's address, it is only a path."""
    from hearthwatch.service.admission import managing

    with _managing(db, name) as (connection, owner, account):
        address = address_of_hub(connection, public_url)
        path = managing.invite(connection, owner, account, time.time())
    say(address + path)
    if not address:
        say("Put the hub's address in front of this, or give it as --public-url.", err=True)


@contextmanager
def _managing(db: str | None, name: str) -> Iterator[tuple["Connection", "Viewer", "Viewer"]]:
    from hearthwatch.service.rights import accounts
    from hearthwatch.service.rights.access import COMMAND_LINE

    with changing(db) as connection:
        yield connection, COMMAND_LINE, accounts.named(connection, name)


def _new_password(from_stdin: bool) -> str:
    """Gives its hash."""
    from hearthwatch.service.rights.accounts import hash_password

    if from_stdin:
        return hash_password(sys.stdin.readline().rstrip("\r\n"))
    if not sys.stdin.isatty():
        raise InputError("There is no terminal at which to ask for the password. Give --password-stdin.")
    return hash_password(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
