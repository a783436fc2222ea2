"""What the commands that use the database share."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from hearthwatch.cli.terminal import plain
from hearthwatch.model.errors import InputError

if TYPE_CHECKING:
    from pydantic import BaseModel
    from sqlalchemy import Connection

    from hearthwatch.service.rights.access import Access
    from hearthwatch.store.database import Database
    from hearthwatch.store.people import Person

Model = TypeVar("Model", bound="BaseModel")
Db = Annotated[
    str | None,
    typer.Option(
        "--db",
        metavar="DB",
        envvar="HEARTHWATCH_DB",
        help="A file's path or a PostgreSQL URL. Without it, a file in your own folder of settings.",
    ),
]
Who = Annotated[str, typer.Option("--person", metavar="NAME", help="The person who is watched over.")]
PublicUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL", envvar="HEARTHWATCH_PUBLIC_URL", help="The hub's address, if only `serve` is given it."
    ),
]
Within = Annotated[str | None, typer.Option("--organisation", metavar="NAME", help="The organisation that it is in.")]


def open_db(address: str | None, create: bool = False, idle_seconds: float | None = None) -> "Database":
    from hearthwatch.store.database import Database

    address = address or str(Path(typer.get_app_dir("hearthwatch"), "hearthwatch.db"))
    return Database(address, create=create, idle_seconds=idle_seconds)


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("hearthwatch").setLevel(logging.INFO)
    logging.getLogger("distributed.client").disabled = True  # we say when the scheduler is away, without a traceback


@contextmanager
def changing(address: str | None, create: bool = False) -> Iterator["Connection"]:
    """One transaction that may write."""
    with open_db(address, create) as db, db.write() as connection:
        yield connection


@contextmanager
def owning(address: str | None, person: str, look: str | None = None) -> Iterator[tuple["Connection", "Access"]]:
    """A transaction about one person, with the owner's rights. `look` goes in their access log."""
    from hearthwatch.service.rights.access import COMMAND_LINE, Act, log_look, require

    with changing(address) as connection:
        access = require(connection, COMMAND_LINE, person, Act.ADMINISTER)
        if look:
            log_look(connection, access, look, time.time())
        yield connection, access


def number_of(connection: "Connection", organisation: str | None) -> int | None:
    from hearthwatch.store import organisations

    return None if organisation is None else organisations.named(connection, organisation).id


def address_of_hub(connection: "Connection", given: str | None) -> str:
    """Empty if it is not known. One that was given to `serve` is not stored, so a command must be given it too."""
    from hearthwatch.model.urls import check_url
    from hearthwatch.service import addresses

    check_url("--public-url", given)
    return (addresses.in_use(connection, addresses.Addresses(given)).public_url or "").rstrip("/")


def validated(model: type[Model], **options: object) -> Model:
    from pydantic import ValidationError

    from hearthwatch.model.typed import explain

    try:
        return model.model_validate(options)
    except ValidationError as error:
        raise InputError(f"{explain(error)}.") from error


def local(moment: float | None, person: "Person") -> str:
    return "" if moment is None else f"{datetime.fromtimestamp(moment, person.zone):%Y-%m-%d %H:%M}"


def ask_unseen(prompt: str) -> str:
    """At a terminal, or else as a line of standard input."""
    if sys.stdin.isatty():
        return str(typer.prompt(prompt, hide_input=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def say(text: str, err: bool = False) -> None:
    typer.echo(plain(text), err=err)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    cells = [[plain("" if cell is None else str(cell)) for cell in row] for row in rows]
    if not cells:
        say(empty)
        return
    widths = [max(map(len, column)) for column in zip(header, *cells, strict=True)]
    for row in (header, *cells):
        typer.echo("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
