"""`hearthwatch export`."""

import sys
import time
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from hearthwatch.cli.common import Db, Who, open_db, say
from hearthwatch.cli.terminal import working
from hearthwatch.model.errors import StoreError

if TYPE_CHECKING:
    from hearthwatch.store.database import Database
    from hearthwatch.store.people import Person

_WORTH_COMPILING = 20_000  # readings


class Table(StrEnum):
    READINGS = "readings"
    DAYS = "days"
    ALERTS = "alerts"


def export(
    what: Annotated[Table, typer.Argument(help="The table.")],
    person: Who,
    db: Db = None,
) -> None:
    """Write a person's readings, days or alerts as CSV, on standard output."""
    from hearthwatch.methods.compiled import interpret
    from hearthwatch.service.rights.access import COMMAND_LINE, log_look, require
    from hearthwatch.store import monitors, people

    with open_db(db) as database:
        with database.read() as connection:
            found = people.named(connection, person)
            monitor = monitors.get(connection, found.id)
        if what is Table.READINGS or monitor.due_at != monitors.AT_ONCE or 0 < monitor.backlog < _WORTH_COMPILING:
            interpret()
        from hearthwatch.service.views import exports

        table = exports.Export(what)
        with database.read() as connection:
            access = require(connection, COMMAND_LINE, found.id, exports.ACTS[table])
        try:
            if what is not Table.READINGS:
                with working("Analysing"):
                    catch_up(database, found)
            with database.write() as connection:
                log_look(connection, access, f"exported {what}", time.time())
        except StoreError as error:  # a full disk is just when the data must come out
            say(f"Warning: {error} This export is not in the access log, and may lack the latest analysis.", err=True)
        with database.read() as connection:
            for text in exports.export(connection, access, table):
                sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()


def catch_up(db: "Database", person: "Person") -> None:
    from hearthwatch.service.stepping.step import Stepper

    if error := Stepper(db).catch_up(person.id, time.time()):
        say(f"Warning: the analysis of {person.name} is failing ({error}), so it is out of date.", err=True)
