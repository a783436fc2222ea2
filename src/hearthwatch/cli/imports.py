"""`hearthwatch import`, and `hearthwatch imports`, which lists and undoes them."""

import shlex
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from hearthwatch.cli.common import Db, Who, local, open_db, owning, say, show_table
from hearthwatch.cli.export import catch_up
from hearthwatch.cli.terminal import working
from hearthwatch.model.dates import DateOrder
from hearthwatch.model.errors import InputError, NotFoundError
from hearthwatch.model.zones import parse_zone

if TYPE_CHECKING:
    from hearthwatch.formats.gathering import Gathered
    from hearthwatch.service.imports.import_report import Outcome
    from hearthwatch.store.database import Database
    from hearthwatch.store.people import Person

_MOST_SHOWN = 30  # people
Number = Annotated[int, typer.Argument(metavar="NUMBER", help="As `imports list` shows it.")]

app = typer.Typer(no_args_is_help=True, help="List a person's imports, and undo one.")


def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE", help="Files, folders or archives. A format is told from its content."),
    ],
    db: Db = None,
    tz: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The time zone of someone new, and of times without an offset.")
    ] = None,
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Whose readings these are.")] = None,
    settings: Annotated[
        Path | None,
        typer.Option(metavar="FILE.toml", help="Sensor corrections, limits, marks and a schedule to store."),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="Whether 03/04/2025 is 3 April (dmy) or 4 March (mdy).")
    ] = None,
    organisation: Annotated[
        str | None, typer.Option(metavar="NAME", help="Where to find the files' people, and to add those who are new.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would be stored, and store nothing.")] = False,
) -> None:
    """Store files of past readings and learn from them. No old message is sent, and it can be undone."""
    from hearthwatch.formats import gather
    from hearthwatch.model.settings import load_settings
    from hearthwatch.service.imports import import_report
    from hearthwatch.service.imports.importing import Importer

    chosen = load_settings(settings) if settings else None
    zone_name = tz or (chosen.zone if chosen else None)
    with ExitStack() as opened:
        database = None
        with suppress(NotFoundError):  # neither a bad file nor a dry run should leave a new database behind
            database = opened.enter_context(open_db(db))
        person, within = _within(database, person, organisation)
        zone = parse_zone(zone_name) if zone_name else _zone_in(database, person, within)
        with working("Reading"):
            found = opened.enter_context(gather(files, zone, person, date_order))
        if chosen:
            chosen.check_for(found.sensors)
        theirs = _people_in(found, database, within, is_named=person is not None)
        if database is None and not dry_run:
            database = opened.enter_context(open_db(db, create=True))
        importer = Importer(database, found, zone or ZoneInfo("UTC"), time.time(), settings=chosen, within=within)
        outcomes = []
        with working("Comparing" if dry_run else "Analysing") as progress:
            for name, known in theirs.items():
                outcomes.append(outcome := (importer.preview if dry_run else importer.store)(name, known))
                if database and outcome.person and not dry_run:
                    catch_up(database, outcome.person)
                progress(len(outcomes), len(theirs))
    lines = [*import_report.files_lines(found.files, zone or outcomes[0].zone)]
    strays = chosen.unmatched(found.sensors) if chosen else ()
    lines += [f"Warning: The settings name {stray}, which is not in the data." for stray in strays]
    lines += import_report.guess_lines([sensor for outcome in outcomes for sensor in outcome.sensors])
    for outcome in outcomes[:_MOST_SHOWN]:
        lines += [*import_report.person_lines(outcome, dry_run), *_placing(outcome, zone, bool(zone_name))]
    if len(outcomes) > _MOST_SHOWN:
        lines.append(f"... and {len(outcomes) - _MOST_SHOWN:,} more people.")
    for line in (*lines, *_next_steps(outcomes, dry_run)):
        say(line)


@app.command("list")
def list_imports(person: Who, db: Db = None) -> None:
    """Show a person's imports, oldest first."""
    from hearthwatch.store import imports

    with owning(db, person, "saw their imports") as (connection, access):
        theirs, who = imports.load(connection, access.person.id), access.person
    rows = (
        (
            *(one.id, local(one.made_at, who), one.made_by, one.state, f"{one.added:,}"),
            *(local(one.first_at, who)[:10], local(one.last_at, who)[:10], ", ".join(one.files)),
        )
        for one in theirs
    )
    show_table(("Number", "Made", "By", "State", "Added", "From", "To", "Files"), rows, "They have no imports.")


@app.command()
def show(number: Number, person: Who, db: Db = None) -> None:
    """Say again what an import found, guessed and skipped."""
    from hearthwatch.store import imports

    with owning(db, person, "saw their imports") as (connection, access):
        record = imports.get(connection, access.person.id, number)
    for line in (f"Import {number} is {record.state}.", *record.report):
        say(line)


@app.command()
def undo(number: Number, person: Who, db: Db = None) -> None:
    """Take away what only this import brought, and learn again without it."""
    from hearthwatch.service.imports import undoing
    from hearthwatch.service.rights.access import COMMAND_LINE, Act, log_look, require

    with open_db(db) as database, working("Undoing"):
        with database.read() as connection:
            access = require(connection, COMMAND_LINE, person, Act.ADMINISTER)
        undone = undoing.undo(database, access.person, number, time.time())
        with database.write() as connection:
            log_look(connection, access, f"undid import {number}", time.time())
        catch_up(database, access.person)
    for line in undone.lines():
        say(line)


def _within(db: "Database | None", name: str | None, organisation: str | None) -> tuple[str | None, int | None]:
    """The name as a file would have it, since it may be given as ORGANISATION/NAME, and the organisation's id."""
    from hearthwatch.store import organisations, people

    if db is None:
        if organisation:
            raise InputError(f"There is no organisation called {organisation!r}. Add it first.")
        return name, None
    with db.read() as connection:
        if organisation:
            return name, organisations.named(connection, organisation).id
        if name and (found := people.find(connection, name)) and found.organisation_id is not None:
            return found.name, found.organisation_id
    return name, None


def _zone_in(db: "Database | None", name: str | None, within: int | None) -> ZoneInfo | None:
    """That person's, or the one that everyone shares."""
    from sqlalchemy import select

    from hearthwatch.store import people, schema

    if db is None:
        return None
    with db.read() as connection:
        if name is not None:
            return found.zone if (found := people.find(connection, name, within)) else None
        zones = connection.scalars(select(schema.people.c.zone).distinct().limit(2)).all()
    return ZoneInfo(zones[0]) if len(zones) == 1 else None


def _people_in(
    found: "Gathered", db: "Database | None", within: int | None, is_named: bool
) -> dict[str, "Person | None"]:
    """By the name in the files, with None for someone new. Whatever can be refused is, before anything is stored."""
    from sqlalchemy import select

    from hearthwatch.formats.columns.tidy import DEFAULT_PERSON
    from hearthwatch.model.names import checked_name
    from hearthwatch.store import people, schema

    theirs: dict[str, Person | None] = dict.fromkeys(sorted({*found.people, *found.scores}))
    if db:
        with db.read() as connection:
            theirs = {name: people.find(connection, name, within) for name in theirs}
            has_people = connection.scalar(select(schema.people.c.id).limit(1)) is not None
        if has_people and not is_named and DEFAULT_PERSON in theirs and theirs[DEFAULT_PERSON] is None:
            raise InputError("The file does not say whose readings these are. Give --person.")
    for name in (name for name, known in theirs.items() if known is None):
        if name not in found.sensors:
            raise InputError(f"There are scores for {name!r}, who is not in the database. Add them, or give --person.")
        checked_name(name, "person's name")
    return theirs


def _placing(outcome: "Outcome", zone: ZoneInfo | None, was_given: bool) -> Iterator[str]:
    if outcome.is_new and was_given:
        yield f"  New, in {outcome.zone}."
    elif outcome.is_new or (zone and zone != outcome.zone):
        yield f"  Their days and nights are placed in {outcome.zone}; `hearthwatch person set --tz` changes that."


def _next_steps(outcomes: "list[Outcome]", dry_run: bool) -> Iterator[str]:
    if dry_run:
        yield "This was a dry run: nothing was stored."
        return
    number, name = (outcomes[0].number, shlex.quote(outcomes[0].name)) if len(outcomes) == 1 else ("NUMBER", "NAME")
    if any(outcome.sensors for outcome in outcomes):
        yield f"Check what each sensor was taken for, with `hearthwatch sensor list --person {name}`."
    yield f"To take this back: `hearthwatch imports undo {number} --person {name}`."
