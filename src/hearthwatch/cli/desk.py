"""`hearthwatch desk`."""

import sys
import time
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from hearthwatch.cli.alert import Id, Note, answering
from hearthwatch.cli.common import Db, changing, local, number_of, open_db, say, show_table
from hearthwatch.cli.period import From, To, seconds_of
from hearthwatch.model.desk import Outcome

app = typer.Typer(no_args_is_help=True, help="Work an organisation's queue of urgent alerts.")
Only = Annotated[str | None, typer.Option("--organisation", metavar="NAME", help="Every one, if left out.")]
Incident = Annotated[int, typer.Argument(metavar="NUMBER", min=1, max=2**31 - 1)]


@app.command("list")
def list_queue(
    db: Db = None, organisation: Only = None, most: Annotated[int, typer.Option(metavar="N", min=1, max=10_000)] = 100
) -> None:
    """Show the queue, alarms first, and any incident."""
    from hearthwatch.service.audience import tickets
    from hearthwatch.service.desk import incidents, queue
    from hearthwatch.service.rights import glances
    from hearthwatch.service.rights.access import COMMAND_LINE
    from hearthwatch.store import organisations

    now = time.time()
    with changing(db) as connection:
        only = number_of(connection, organisation)
        view = queue.view(connection, COMMAND_LINE._replace(organisation_id=only), now)
        found, count = view.entries(connection, queue.Part.ALL, most), view.counts(connection)[queue.Part.ALL]
        glances.log(connection, [entry.access for entry in found], queue.WHAT, now)
        full = organisations.full_names(connection)
        struck = [one for one in incidents.open_now(connection, COMMAND_LINE) if only in (None, one.organisation_id)]
    rows = [
        (
            *(row.alert_id, full(row.organisation_id, access.person.name), row.team, row.cause),
            *(local(row.queued_at, access.person), tickets.state_of(row), row.claimed_by),
            row.incident_id if row.is_grouped else None,
        )
        for access, row in found
    ]
    show_table(("Alert", "Person", "Team", "Cause", "Queued", "State", "By", "Incident"), rows, "The queue is empty.")
    if count > len(rows):
        say(f"And {count - len(rows):,} more.")
    for one in struck:
        say(
            f"Incident {one.id}: {one.silent:,} of {one.homes:,} homes silent. Claimed by {one.claimed_by or 'nobody'}."
        )


@app.command()
def claim(alert: Id, db: Db = None, note: Note = "") -> None:
    """Take an alert. It comes back unless it is closed, or claimed again, in time."""
    from hearthwatch.service.desk import claims

    with answering(db, alert) as (connection, access):
        claims.claim(connection, access, alert, time.time(), note)
    say("Claimed.")


@app.command()
def release(alert: Id, db: Db = None, note: Note = "") -> None:
    """Put a claimed alert back in the queue."""
    from hearthwatch.service.desk import claims

    with answering(db, alert) as (connection, access):
        claims.release(connection, access, alert, time.time(), note)
    say("Put back.")


@app.command()
def close(alert: Id, outcome: Annotated[Outcome, typer.Option()], db: Db = None, note: Note = "") -> None:
    """Take an alert out of the queue, and say what was found."""
    from hearthwatch.service.desk import claims

    with answering(db, alert) as (connection, access):
        claims.close(connection, access, alert, outcome, time.time(), note)
    say("Closed.")


@app.command()
def incident(
    number: Incident,
    db: Db = None,
    split: Annotated[bool, typer.Option("--split", help="It is not one fault: let each alert stand alone.")] = False,
) -> None:
    """Claim an incident, which stops its repeats."""
    from hearthwatch.service.desk import incidents
    from hearthwatch.service.rights.access import COMMAND_LINE

    with changing(db) as connection:
        (incidents.split if split else incidents.claim)(connection, COMMAND_LINE, number, time.time())
    say("Each alert will stand alone." if split else "Claimed.")


@app.command()
def times(db: Db = None, organisation: Only = None, start: From = None, end: To = None) -> None:
    """Print response times as CSV. Its times, and the period, are in UTC."""
    from hearthwatch.service.desk import response_times
    from hearthwatch.service.rights.access import COMMAND_LINE
    from hearthwatch.service.views.exports import NEVER

    first, last = seconds_of((start, end), ZoneInfo("UTC"))
    with open_db(db) as opened:
        with opened.read() as connection:
            only = number_of(connection, organisation)
        for piece in response_times.export(opened, COMMAND_LINE, first or 0.0, last or NEVER, time.time(), only):
            sys.stdout.buffer.write(piece.encode())
