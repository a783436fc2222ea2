"""Where a command finds a person's life: in files, or in the database."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hearthwatch.cli.common import open_db, say
from hearthwatch.model.dates import DateOrder
from hearthwatch.model.errors import InputError

if TYPE_CHECKING:
    from hearthwatch.analysis import Analysis
    from hearthwatch.insights.base import Life

Files = Annotated[
    list[Path] | None, typer.Argument(metavar="FILE", help="Readings. Without any, those in the database.")
]
Person = Annotated[str | None, typer.Option(metavar="NAME", help="Whose readings to look at.")]
Tz = Annotated[str | None, typer.Option(metavar="ZONE", help="For files: the person's time zone.")]
SettingsFile = Annotated[
    Path | None, typer.Option(metavar="FILE.toml", help="For files: sensor corrections, marks and a schedule.")
]
Dates = Annotated[
    DateOrder | None, typer.Option(help="For files: whether 03/04/2025 is 3 April (dmy) or 4 March (mdy).")
]


@dataclass(frozen=True)
class Origin:
    """The files to analyse, or else the person to find in the database."""

    files: list[Path] | None
    person: str | None
    db: str | None
    tz: str | None
    settings: Path | None
    date_order: DateOrder | None

    def check(self) -> None:
        if not self.files and (self.tz or self.settings or self.date_order):
            raise InputError("--tz, --settings and --date-order are for files. The database holds its own.")

    @property
    def stored_person(self) -> str:
        if self.person is None:
            raise InputError("Give files of readings, or --person for someone in the database.")
        return self.person

    def analysis(self, with_models: bool = True) -> "Analysis":
        """Of the files. Its warnings are shown."""
        from hearthwatch.analysis import analyse
        from hearthwatch.model.settings import load_settings
        from hearthwatch.reports.inputs import rows_dropped

        settings = load_settings(self.settings) if self.settings else None
        if settings and not with_models:
            people = {name: own.model_copy(update={"models": {}}) for name, own in settings.people.items()}
            settings = settings.model_copy(update={"models": {}, "people": people})
        analysis = analyse(
            self.files or [], self.tz, person=self.person, settings=settings, date_order=self.date_order, one_off=True
        )
        for note in (*rows_dropped(analysis), *analysis.warnings):
            say(f"Warning: {note}", err=True)
        return analysis

    def stored_life(self, why: str, with_location: bool = False) -> "Life":
        """All that the database has of the person. `why` goes in their access log."""
        from hearthwatch.service.rights.access import COMMAND_LINE, Act, look
        from hearthwatch.service.studying.lives import stored_life
        from hearthwatch.store import monitors
        from hearthwatch.store.chunks import readings

        name = self.stored_person
        with open_db(self.db) as db:
            with db.write() as connection:
                act, now = Act.SEE_LOCATION if with_location else Act.SEE_HOME, time.time()
                person = look(connection, COMMAND_LINE, name, act, why, now).person.id
                start, monitor = readings.first_time(connection, person) or 0.0, monitors.get(connection, person)
            end = max(monitor.newest or 0.0, monitor.newest_fix or 0.0)
            return stored_life(db, person, start, end or now, with_location)
