"""`hearthwatch person`."""

import glob
import time
from datetime import datetime
from typing import Annotated

import typer

from hearthwatch.cli.common import Db, Within, changing, local, number_of, open_db, owning, say, show_table, validated
from hearthwatch.model.errors import InputError
from hearthwatch.model.zones import parse_zone

app = typer.Typer(no_args_is_help=True, help="The people who are watched over.")
Name = Annotated[str, typer.Argument(metavar="NAME")]
_AUTHORITIES = "self, attorney, guardian, best_interests or withdrawn"


@app.command()
def add(
    name: Name,
    tz: Annotated[str, typer.Option(metavar="ZONE", help="Their time zone, such as Europe/London.")],
    organisation: Within = None,
    db: Db = None,
) -> None:
    """Add a person."""
    from hearthwatch.model.names import checked_name
    from hearthwatch.store import people

    zone, name = parse_zone(tz), checked_name(name, "person's name")
    with changing(db, create=organisation is None) as connection:
        person = people.add(connection, name, zone, time.time(), number_of(connection, organisation))
    say(f"Added {person.name}, in {zone}. Record who agreed to this with `hearthwatch person consent`.")


@app.command("list")
def list_people(organisation: Within = None, db: Db = None) -> None:
    """Show how things stand for everyone."""
    from hearthwatch.service.rights import consents
    from hearthwatch.service.rights.access import COMMAND_LINE, Role, log_look, people_of
    from hearthwatch.service.status import status_of
    from hearthwatch.store.organisations import full_names

    rows, now = [], time.time()
    with changing(db) as connection:
        number, full = number_of(connection, organisation), full_names(connection)
        viewer = COMMAND_LINE._replace(role=Role.ADMIN, organisation_id=number) if number else COMMAND_LINE
        for access in people_of(connection, viewer):
            person, status = access.person, status_of(connection, access.person, now)
            log_look(connection, access, "saw their status", now)
            consent = next(
                (one.authority for one in reversed(consents.history(connection, person.id))), "none recorded"
            )
            rows.append(
                (
                    person.id,
                    full(person.organisation_id, person.name),
                    consent,
                    local(status.last_sign_at, person),
                    status.standing,
                    status.summary,
                )
            )
    show_table(("Id", "Name", "Consent", "Last sign of life", "Standing", ""), rows, "Nobody has been added.")


@app.command("set")
def set_person(
    name: Name,
    db: Db = None,
    tz: Annotated[str | None, typer.Option(metavar="ZONE", help="Their time zone.")] = None,
    alerts_per_month: Annotated[float | None, typer.Option(metavar="N", help="Learnt notices to allow.")] = None,
    coldest_c: Annotated[float | None, typer.Option(metavar="°C", help="A colder room is dangerous.")] = None,
    hottest_c: Annotated[float | None, typer.Option(metavar="°C", help="A hotter room is dangerous.")] = None,
    repeat_minutes: Annotated[
        float | None, typer.Option(metavar="N", help="How soon an urgent alert repeats, and reaches the next carer.")
    ] = None,
    keep_readings_days: Annotated[
        int | None, typer.Option(metavar="N", help="Delete sensor readings after this long. 0 keeps them.")
    ] = None,
    keep_fixes_days: Annotated[
        int | None, typer.Option(metavar="N", help="Delete positions after this long. 0 keeps them.")
    ] = None,
) -> None:
    """Change a person's settings, and show them."""
    from hearthwatch.model.context import Limits
    from hearthwatch.service.editing import settings

    limits = {"alerts_per_month": alerts_per_month, "coldest_c": coldest_c, "hottest_c": hottest_c}
    keep = {"keep_readings_days": keep_readings_days, "keep_fixes_days": keep_fixes_days}
    changes = validated(settings.Changes, zone=tz, repeat_minutes=repeat_minutes, **limits, **keep)
    with owning(db, name) as (connection, access):
        person = settings.change(connection, access.person, changes, time.time())
    now_set = {"tz": person.zone} | {key: getattr(Limits(**person.limits), key) for key in limits}
    now_set |= {key: getattr(person, key) or "for ever" for key in ("repeat_minutes", *keep)}
    show_table(("Setting", "Value"), [(key.replace("_", "-"), value) for key, value in now_set.items()], "")


@app.command()
def consent(
    name: Name,
    db: Db = None,
    by: Annotated[str | None, typer.Option(metavar="WHO", help="Who gave or withdrew it.")] = None,
    authority: Annotated[str | None, typer.Option(metavar="WORD", help=f"{_AUTHORITIES}.")] = None,
    on: Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="When. Today, if left out.")] = None,
    note: Annotated[str, typer.Option(metavar="TEXT")] = "",
) -> None:
    """Record who agreed to the monitoring, and on what authority. With no options, show the record."""
    from hearthwatch.service.rights import consents

    made = None
    with owning(db, name) as (connection, access):
        if by or authority or on or note:
            word = (authority or "").lower().replace("-", "_")
            if not by or word not in set(consents.Authority):
                raise InputError(f"Give --by, and as --authority one of {_AUTHORITIES}.")
            given = (by, consents.Authority(word), (on or datetime.now(access.person.zone)).date(), note)
            made = consents.record(connection, access.person.id, *given, access.viewer.name, time.time())
        rows = consents.history(connection, access.person.id)
    cells = [(row.given_on, row.given_by, row.authority, row.recorded_by, row.note) for row in rows]
    show_table(("Date", "By", "Authority", "Recorded by", "Note"), cells, "No consent is recorded.")
    if made and made.given_on < rows[-1].given_on:
        say(f"This changes nothing, since the record dated {rows[-1].given_on} is later, and stands.")
    if rows and rows[-1].authority is consents.Authority.WITHDRAWN:
        say("Only alarms, room temperatures and batteries are collected. `hearthwatch person erase` stops those too.")


@app.command()
def pause(
    name: Name, hours: Annotated[float, typer.Option(metavar="N", help="At most 168. 0 ends a pause.")], db: Db = None
) -> None:
    """Stop collecting for a while. Alarms, room temperatures and batteries still get through."""
    from hearthwatch.service.editing import marking

    with owning(db, name, "paused the watching" if hours else "ended any pause") as (connection, access):
        if hours:
            text = f"Paused until {local(marking.pause(connection, access, hours, time.time()).end, access.person)}."
        else:
            marking.resume(connection, access, time.time())
            text = "Not paused."
    say(text)


@app.command()
def looks(name: Name, db: Db = None, most: Annotated[int, typer.Option(min=1, max=10**9)] = 50) -> None:
    """Show who has looked at their data, latest first."""
    from sqlalchemy import select

    from hearthwatch.store.schema import looks

    with owning(db, name) as (connection, access):
        theirs = select(looks).where(looks.c.person_id == access.person.id).order_by(looks.c.at.desc()).limit(most)
        rows = [(local(row.at, access.person), row.who, row.what) for row in connection.execute(theirs)]
    show_table(("When", "Who", "What"), rows, "Nobody has looked.")


@app.command()
def erase(name: Name, db: Db = None, yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete a person and all that is known of them, for good."""
    from hearthwatch.service.upkeep import retention
    from hearthwatch.store import people

    with open_db(db) as database:
        with database.read() as connection:
            person = people.named(connection, name)
        if not yes:
            typer.confirm(f"Erase {person.name} and all their data? This cannot be undone.", abort=True)
        retention.erase(database, person.id)
    say(f"Erased {person.name}. Backups, and messages already sent, still hold what they held.")
    for spare in database.path.parent.glob(f"{glob.escape(database.path.name)}.before-*") if database.path else ():
        say(f"So may {spare}, which a restore left. Delete it too.")
