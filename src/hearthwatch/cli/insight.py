"""`hearthwatch insight`."""

import json
import math
import time
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from hearthwatch.cli.common import Db, open_db
from hearthwatch.cli.insight_output import Found, show, show_list, write_csv
from hearthwatch.cli.lives import Dates, Files, Origin, Person, SettingsFile, Tz
from hearthwatch.cli.period import From, Period, To, seconds_of
from hearthwatch.cli.terminal import working
from hearthwatch.insights import COHORT, OCCUPANTS, OF_SEVERAL
from hearthwatch.model.errors import InputError


def insight(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Without it, they are listed.")] = None,
    files: Files = None,
    person: Person = None,
    db: Db = None,
    tz: Tz = None,
    settings: SettingsFile = None,
    date_order: Dates = None,
    start: From = None,
    end: To = None,
    given: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="One of its options. Repeatable.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Write all of it as JSON.")] = False,
    table: Annotated[str | None, typer.Option("--csv", metavar="TABLE", help="Write one of its tables.")] = None,
) -> None:
    """Apply one of the published methods to a person's life: routines, drifts, medication and more."""
    if as_json and table is not None:
        raise InputError("Give --json or --csv, not both.")
    if name is None:
        show_list(as_json)
        return
    from hearthwatch.insights.options import parse_options
    from hearthwatch.insights.running import as_data

    options = _pairs(given or [])
    parse_options(name, options)  # a slip should not have to wait for the files
    origin = Origin(files, person, db, tz, settings, date_order)
    origin.check()
    with working("Analysing"):
        found = (_on_files if files else _on_store)(name, options, (start, end), origin)
    if as_json:
        typer.echo(json.dumps(as_data(name, *found), allow_nan=False))
    elif table is not None:
        write_csv(as_data(name, *found), table)
    else:
        show(name, found)


def _pairs(given: list[str]) -> dict[str, str]:
    if odd := [text for text in given if "=" not in text]:
        raise InputError(f"--set takes KEY=VALUE, as in --set weeks=4, not {odd[0][:40]!r}.")
    return {key.strip().replace("-", "_"): value for key, value in (text.split("=", 1) for text in given)}


def _on_files(name: str, options: dict[str, str], period: Period, origin: Origin) -> Found:
    analysis = origin.analysis()
    start, end = seconds_of(period, analysis.zone)
    start, end = -math.inf if start is None else start, math.inf if end is None else end
    found = analysis.study(name, None, options, start, end)
    first, last = (analysis.people[column].dt.epoch("us").to_numpy() / 1e6 for column in ("first_at", "last_at"))
    end = max(start, min(end, float(last.max())))
    start = min(max(start, float(first.min())), end)
    return Found(found, None if name in OF_SEVERAL else analysis.people["person"][0], (start, end), analysis.zone)


def _on_store(name: str, options: dict[str, str], period: Period, origin: Origin) -> Found:
    from hearthwatch.service.rights.access import COMMAND_LINE, Act, look
    from hearthwatch.service.studying import studies

    if name == OCCUPANTS:
        raise InputError(f"{OCCUPANTS} needs files of several people's readings. `hearthwatch export` makes them.")
    if name == COHORT:
        return _on_cohort(options, origin.db)
    person = origin.stored_person
    with open_db(origin.db) as db:
        with db.write() as connection:
            now = time.time()
            who = look(connection, COMMAND_LINE, person, Act.SEE_HOME, f"the insight {name}", now).person
            question = studies.question_of(connection, who.id, name, options, seconds_of(period, who.zone), now)
        return Found(studies.answer(db, question), who.name, (question.start, question.end), who.zone)


def _on_cohort(options: dict[str, str], address: str | None) -> Found:
    from hearthwatch.insights.running import study_cohort
    from hearthwatch.model.entries import ScoreEntry
    from hearthwatch.service.rights.access import COMMAND_LINE, Act, look
    from hearthwatch.service.studying.lives import stored_life
    from hearthwatch.service.studying.reporting import history_of
    from hearthwatch.store import entries, people

    with open_db(address) as db:
        with db.write() as connection:
            now, periods = time.time(), {}
            for one in people.everyone(connection):
                if entries.load(connection, one.id, ScoreEntry):
                    look(connection, COMMAND_LINE, one.id, Act.SEE_HOME, f"the insight {COHORT}", now)
                    periods[one.id] = history_of(connection, one.id, None, now)
        found = study_cohort(
            (stored_life(db, one, *period) for one, period in periods.items() if period[0] < period[1]), options
        )
    return Found(found, None, (min((start for start, _ in periods.values()), default=now), now), ZoneInfo("UTC"))
