"""`hearthwatch organisation load-people` and `load-accounts`."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hearthwatch.cli.common import Db, PublicUrl, address_of_hub, open_db, say
from hearthwatch.model.dates import DateOrder
from hearthwatch.model.errors import InputError
from hearthwatch.model.zones import parse_zone

if TYPE_CHECKING:
    from hearthwatch.service.loading.sheet import Outcome

Name = Annotated[str, typer.Argument(metavar="ORGANISATION")]
File = Annotated[typer.FileBinaryRead, typer.Argument(metavar="FILE.csv", help="With a header. - is standard input.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Check it and count, but change nothing.")]


def load_people(
    name: Name,
    file: File,
    tz: Annotated[str | None, typer.Option(metavar="ZONE", help="For rows without a zone.")] = None,
    date_order: Annotated[DateOrder | None, typer.Option(help="Settles dates such as 03/04/2025.")] = None,
    tokens: Annotated[
        Path | None, typer.Option(metavar="OUT.csv", help="Write a sending token for each who has none.")
    ] = None,
    dry_run: DryRun = False,
    db: Db = None,
) -> None:
    """Add people, with their consent and grants: all of the table or none. It is safe to run again.

    Columns: name, zone, consent_authority, consent_by, consent_on, consent_note, staff_level, grants.
    """
    from hearthwatch.service.loading import people, sheet
    from hearthwatch.service.rights.access import COMMAND_LINE
    from hearthwatch.store import organisations

    data, zone = file.read(sheet.MOST_MB * 2**20 + 1), parse_zone(tz) if tz else None
    with open_db(db) as database, _kept_in(tokens, "token") as keep:
        with database.read() as connection:
            number = organisations.named(connection, name).id
        now, wanted = time.time(), tokens is not None
        outcome = people.load(
            database,
            COMMAND_LINE,
            number,
            data,
            now,
            zone=zone,
            date_order=date_order,
            is_dry_run=dry_run,
            with_tokens=wanted,
            keep=keep,
        )
    say(outcome.words(dry_run))


def load_accounts(
    name: Name,
    file: File,
    invitations: Annotated[
        Path | None, typer.Option(metavar="OUT.csv", help="Write a link for each new account with no subject.")
    ] = None,
    public_url: PublicUrl = None,
    dry_run: DryRun = False,
    db: Db = None,
) -> None:
    """Add staff and relatives: all of the table or none. It is safe to run again.

    Columns: name, role, staff, subject.
    """
    from hearthwatch.service.loading import accounts, sheet
    from hearthwatch.store import organisations

    data = file.read(sheet.MOST_MB * 2**20 + 1)
    with open_db(db) as database, _kept_in(invitations, "invitation") as keep:
        with database.read() as connection:
            number = organisations.named(connection, name).id
            address = address_of_hub(connection, public_url) if invitations else None
        outcome = accounts.load(database, number, data, time.time(), is_dry_run=dry_run, address=address, keep=keep)
    say(outcome.words(dry_run))
    if address == "" and not dry_run:
        say("No --public-url was given and none is stored, so put the hub's address in front of each invitation.")


@contextmanager
def _kept_in(path: Path | None, column: str) -> Iterator[Callable[["Outcome"], None]]:
    """The file is its owner's alone. It never replaces another, whose secrets could not be made again."""
    from hearthwatch.service.loading import sheet

    made: list[Path] = []

    def keep(outcome: "Outcome") -> None:
        if path is None or not outcome.secrets:
            return
        try:
            path.touch(0o600, exist_ok=False)
            made.append(path)
            with path.open("w", encoding="utf-8", newline="") as file:
                file.write(sheet.written(("name", column), outcome.secrets))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Nothing was loaded. Name a new file.") from error

    try:
        yield keep
    except InputError:
        for one in made:
            one.unlink()
        raise
