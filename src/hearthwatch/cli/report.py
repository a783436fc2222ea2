"""`hearthwatch report`."""

import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hearthwatch.cli import outputs
from hearthwatch.cli.common import Db, open_db, say
from hearthwatch.cli.lives import Dates, Files, Origin, Person, SettingsFile, Tz
from hearthwatch.cli.period import From, Period, To, seconds_of
from hearthwatch.cli.terminal import working
from hearthwatch.model.clinical import Form
from hearthwatch.model.errors import InputError, NotEnoughError

if TYPE_CHECKING:
    from hearthwatch.reports.clinician import Dossier


def _output(metavar: str, about: str) -> object:
    return typer.Option(metavar=metavar, help=about, rich_help_panel="Outputs")


def report(
    files: Files = None,
    person: Person = None,
    db: Db = None,
    tz: Tz = None,
    settings: SettingsFile = None,
    date_order: Dates = None,
    start: From = None,
    end: To = None,
    html: Annotated[Path | None, _output("OUT.html", "Write the report, to read or print.")] = None,
    fhir: Annotated[Path | None, _output("OUT.json", "Write it as a FHIR R4 Bundle.")] = None,
    tables: Annotated[Path | None, _output("OUT.zip", "Write it as CSV tables, with a data dictionary.")] = None,
) -> None:
    """For a clinician: what changed in a period, since when, by how much, and how sure that is."""
    origin = Origin(files, person, db, tz, settings, date_order)
    origin.check()
    asked = {form.value: path for form, path in zip(Form, (html, fhir, tables), strict=True) if path}
    outputs.check(asked, [*(files or ()), *(Path(path) for path in (settings, db) if path)])
    with working("Analysing"):
        dossier = (_of_files if files else _of_store)(origin, (start, end))
    from hearthwatch.reports import clinician, words
    from hearthwatch.reports.clinician import phrases
    from hearthwatch.reports.output import STDOUT, standard_stream, write_private

    outputs.write_each(asked, lambda form, path: write_private(path, clinician.written(dossier, Form(form))))
    lines = [f"{dossier.name}, {words.period(dossier.first, dossier.last)}", *dossier.completeness.sentences, ""]
    lines += [*map(phrases.change_in_full, dossier.changes)] or [phrases.no_change(dossier)]
    lines += [*filter(None, [phrases.unjudged(dossier)]), *phrases.still_open(dossier)]
    lines += ["", *map(phrases.sign, dossier.signs), "", words.DISCLAIMER]
    lines += [f"Wrote {typer.format_filename(path)}" for path in asked.values()] or [
        "--html OUT.html writes all of it."
    ]
    for line in lines:
        say(line, err=any(standard_stream(path) == STDOUT for path in asked.values()))


def _of_files(origin: Origin, period: Period) -> "Dossier":
    analysis = origin.analysis()
    from hearthwatch.reports.clinician import dossier_of

    start, end = seconds_of(period, analysis.zone)
    try:
        life = analysis.life(end=math.inf if end is None else end - 1e-6)
    except NotEnoughError:
        raise InputError("There are no readings by the end of that period, so there is nothing to report.") from None
    return dossier_of(life, -math.inf if start is None else start)


def _of_store(origin: Origin, period: Period) -> "Dossier":
    from hearthwatch.service.rights.access import COMMAND_LINE, Act, look
    from hearthwatch.service.studying import reporting

    name = origin.stored_person
    with open_db(origin.db) as db:
        with db.write() as connection:
            access = look(connection, COMMAND_LINE, name, Act.SEE_HOME, reporting.LOOK, now := time.time())
            asked = seconds_of(period, access.person.zone)
            question = reporting.question_for(connection, access, asked, now, Form.HTML)
        return reporting.dossier_for(db, question)
