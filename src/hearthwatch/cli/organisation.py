"""`hearthwatch organisation`: care providers and studies, and how their staff log in."""

import shlex
import sys
import time
from typing import Annotated

import typer

from hearthwatch.cli import loading
from hearthwatch.cli.common import Db, PublicUrl, address_of_hub, changing, open_db, say, show_table
from hearthwatch.cli.loading import Name
from hearthwatch.model.errors import InputError

app = typer.Typer(no_args_is_help=True, help="Care providers and studies, whose staff see only their own people.")
app.command("load-people")(loading.load_people)
app.command("load-accounts")(loading.load_accounts)


@app.command()
def add(name: Name, db: Db = None) -> None:
    """Add an organisation."""
    from hearthwatch.store import organisations

    with changing(db, create=True) as connection:
        made = organisations.add(connection, name, time.time())
    command = f"hearthwatch account add NAME --role admin --organisation {shlex.quote(made.name)}"
    say(f"Added {made.name}. Give it an admin with `{command}`.")


@app.command("list")
def list_organisations(db: Db = None) -> None:
    """Show the organisations."""
    from hearthwatch.service.admission import identities, managing
    from hearthwatch.store import organisations

    rows = []
    with open_db(db) as database, database.read() as connection:
        for one in organisations.listed(connection):
            provider, factor = identities.provider_of(connection, one.id), "no" if one.password_is_enough else "yes"
            rows.append((one.id, one.name, *managing.size_of(connection, one.id), factor, provider and provider.issuer))
    header = ("Id", "Name", "People", "Accounts", "Second factor", "Provider")
    show_table(header, rows, "There are no organisations.")


@app.command("set")
def set_organisation(
    name: Name,
    second_factor: Annotated[
        bool, typer.Option("--second-factor/--password-alone", help="What staff need besides the provider.")
    ],
    db: Db = None,
) -> None:
    """Say whether a password alone lets its staff in. At first it does not."""
    from hearthwatch.service.admission import log_ins
    from hearthwatch.store import organisations

    with changing(db) as connection:
        log_ins.allow_passwords(connection, organisations.named(connection, name).id, not second_factor)
    say(f"A password alone is {'not ' * second_factor}enough for its staff.")


@app.command()
def provider(
    name: Name,
    issuer: Annotated[str | None, typer.Option(metavar="URL", help="Exactly as the provider gives it.")] = None,
    client_id: Annotated[str, typer.Option(metavar="ID")] = "",
    from_stdin: Annotated[bool, typer.Option("--secret-stdin", help="Read the client's secret from there.")] = False,
    off: Annotated[bool, typer.Option("--off", help="Remove it.")] = False,
    public_url: PublicUrl = None,
    db: Db = None,
) -> None:
    """Let its staff log in through an OpenID Connect provider."""
    from hearthwatch.service.admission import identities
    from hearthwatch.store import organisations

    if off == (issuer is not None):
        raise InputError("Give either --issuer with --client-id, or --off.")
    secret = sys.stdin.readline().strip() if from_stdin else ""
    with changing(db) as connection:
        number = organisations.named(connection, name).id
        identities.set_provider(
            connection, number, None if off else identities.Provider(issuer or "", client_id, secret)
        )
        address = address_of_hub(connection, public_url) or "HUB_ADDRESS"
    back = address + identities.RETURN_PATH.format(organisation_id=number)
    say("It has no provider." if off else f"At the provider, register this redirect URI: {back}")


@app.command()
def adopt(
    name: Name,
    staff: Annotated[list[str] | None, typer.Option(metavar="ACCOUNT", help="One who is staff. Repeat it.")] = None,
    db: Db = None,
) -> None:
    """Move in all the people and accounts that are in no organisation, apart from owners."""
    from hearthwatch.service.admission import managing
    from hearthwatch.service.rights import accounts
    from hearthwatch.store import organisations

    with changing(db) as connection:
        members = [accounts.named(connection, one) for one in staff or ()]
        moved = managing.adopt(connection, organisations.named(connection, name).id, members)
    say(f"People moved: {moved.people:,}. Accounts moved: {moved.accounts:,}. Their grants are as they were.")
    say("Staff see nobody more until a person has a staff level: see `hearthwatch grant staff`.")


@app.command()
def remove(name: Name, db: Db = None) -> None:
    """Remove an organisation that has no people or accounts."""
    from hearthwatch.service.admission import managing
    from hearthwatch.store import organisations

    with changing(db) as connection:
        managing.remove(connection, (found := organisations.named(connection, name)).id)
    say(f"Removed {found.name}.")
