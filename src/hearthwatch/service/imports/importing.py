"""Files into the store. They are history: they teach the baselines, and start no watch."""

import math
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from hearthwatch.formats.gathering import Gathered
from hearthwatch.model.entries import ScoreEntry
from hearthwatch.model.errors import ConflictError, InputError
from hearthwatch.model.meanings.clues import MAX_SENSORS
from hearthwatch.model.settings import Settings
from hearthwatch.service.imports import import_gaps, import_settings
from hearthwatch.service.imports.import_conflicts import conflicts
from hearthwatch.service.imports.import_report import Outcome, report_of, unquoted
from hearthwatch.service.imports.import_rows import Offer, Survey, described
from hearthwatch.service.imports.undoing import edit_stretch, undo
from hearthwatch.store import entries, imports, marks, monitors, people, sensors
from hearthwatch.store.chunks import stretches
from hearthwatch.store.chunks.block import MICROS
from hearthwatch.store.chunks.shapes import Shape
from hearthwatch.store.database import Database
from hearthwatch.store.imports import Import, State
from hearthwatch.store.marks import Marked
from hearthwatch.store.people import Person

_MOST_FILES_NAMED = 20


@dataclass
class Importer:
    """Without a `db` there is nothing yet, and only a dry run can be made. `zone` is for someone new."""

    db: Database | None
    found: Gathered
    zone: ZoneInfo
    now: float
    by: str = "the command line"
    settings: Settings | None = None
    progress: Callable[[int, int], None] = lambda done, total: None  # in rows, for each person
    within: int | None = None  # the organisation of the people

    def preview(self, name: str, person: Person | None) -> Outcome:
        """What `store` would do. `name` is what the files call them."""
        offer, _, outcome = self._look(name, person)
        for shape, rows in offer.rows():
            for first, last, part in stretches.cut(shape, rows):
                if self.db and person:
                    with self.db.read() as connection:
                        part = stretches.news(shape, stretches.read(connection, person.id, shape, first, last), part)
                outcome.added += len(part)
        return outcome

    def store(self, name: str, person: Person | None) -> Outcome:
        """If this is cut short, the import is listed as unfinished, and running it again finishes it."""
        assert self.db is not None
        offer, survey, outcome = self._look(name, person)
        with self.db.write() as connection:
            person = person or people.find(connection, name, self.within)
            person = person or people.add(connection, name, self.zone, self.now, self.within)
            number = self._begin(connection, person, offer, survey)
        outcome.person, outcome.number, done = person, number, 0
        for shape, rows in offer.rows():
            for first, last, part in stretches.cut(shape, rows):
                work = partial(stretches.adding, shape, number=number, rows=part)
                note = partial(self._note, person.id, number, shape, part)
                outcome.added += edit_stretch(self.db, person.id, shape, (first, last), work, note)
                self.progress(done := done + len(part), survey.rows)
        with self.db.write() as connection:
            self._finish(connection, person, name, outcome)
        for earlier in (earlier for earlier, conflict in outcome.conflicts.items() if conflict.is_corrected):
            undo(self.db, person, earlier, self.now)
        return outcome

    def _look(self, name: str, person: Person | None) -> tuple[Offer, Survey, Outcome]:
        with self.db.read() if self.db and person else nullcontext() as connection:
            held = (connection, person.id) if connection and person else None
            known, earlier = (sensors.load(*held), imports.standing(*held)) if held else ({}, [])
            pauses = [mark.span for mark in marks.load(*held, Marked.PAUSE)] if held else []
            scored = {one.entry.model_dump_json() for one in entries.load(*held, ScoreEntry)} if held else set()
            floor = monitors.get(*held).floor if held else None
        offer = Offer(self.found, name, known, pauses, self.now)
        survey = offer.survey()
        if len(known.keys() | survey.heard.keys()) > MAX_SENSORS:
            raise InputError(f"A person can have {MAX_SENSORS:,} sensors. Import only those of the home.")
        new_scores = {entry.model_dump_json() for entry in _scores_of(offer)} - scored
        if len(scored) + len(new_scores) > entries.MOST_ENTRIES:
            raise InputError(f"A person can have {entries.MOST_ENTRIES:,} scores. Import fewer.")
        outcome = Outcome(person.name if person else name, person.zone if person else self.zone, person is None, survey)
        outcome.person, outcome.floor, outcome.scores = person, floor, (len(new_scores), len(offer.scores))
        outcome.sensors = [offer.entries[key].sensor for key in survey.heard if not offer.entries[key].correction]
        if same := _same(earlier, survey):
            outcome.number, outcome.before = same.id, same.state
        if self.db and person and (self.found.tables or offer.scores):
            with self.db.read() as connection:
                outcome.conflicts = conflicts(connection, person.id, offer, [one for one in earlier if one is not same])
        return offer, survey, outcome

    def _begin(self, connection: Connection, person: Person, offer: Offer, survey: Survey) -> int:
        """The sensors and scores go in first, and all at once, so that no reading is ever without its sensor."""
        monitors.get(connection, person.id, lock=True)
        earlier = imports.load(connection, person.id)
        if (record := _same(earlier, survey)) is None:
            names = [file.name for file in self.found.files if file.format][:_MOST_FILES_NAMED]
            record = Import(len(earlier) + 1, State.UNFINISHED, self.now, self.by, _digest(survey), names, None, None)
            record.trace.life_before = import_gaps.first_life(connection, person.id)
        _require_standing(record)
        record.first_at = min(filter(None, (record.first_at, survey.first_at)), default=None)
        record.last_at = max(filter(None, (record.last_at, survey.last_at)), default=None)
        _enrol(connection, person.id, record, offer, survey)
        added = [entries.add(connection, person, entry, self.now, entries.IMPORTED).id for entry in _scores_of(offer)]
        record.trace.scores = sorted({*record.trace.scores, *added})
        imports.save(connection, person.id, record)
        return record.id

    def _note(
        self, person: int, number: int, shape: Shape[Any], rows: Any, connection: Connection, edit: stretches.Edit
    ) -> None:
        record, monitor = imports.get(connection, person, number), monitors.get(connection, person)
        _require_standing(record)
        record.state, record.made_at, record.added = State.UNFINISHED, self.now, record.added + edit.rows
        if edit.first_us is not None:
            _redo_from(record, edit.first_us / MICROS)
        imports.save(connection, person, record)
        column, last = "newest_fix" if shape.is_fixes else "newest", int(shape.micros_of(rows[-1:])[0]) / MICROS
        if last > (getattr(monitor, column) or 0.0):
            monitors.change(connection, person, **{column: last})

    def _finish(self, connection: Connection, person: Person, name: str, outcome: Outcome) -> None:
        """The one replay is asked for here, so that live alarms do not wait while the readings are stored."""
        assert outcome.number is not None
        monitor = monitors.get(connection, person.id, lock=True)
        record = imports.get(connection, person.id, outcome.number)
        _require_standing(record)
        if self.settings:
            import_settings.adopt(connection, person, name, self.settings, self.now)
        if record.state is State.UNFINISHED:
            known, heard = sensors.load(connection, person.id), outcome.survey.heard
            if life := [time for key, span in heard.items() if known[key].sensor.shows_life for time in span]:
                record.trace.life = (min(life), max(life))
                record.trace.last_reading = max(last for _, last in heard.values())
            import_gaps.cover(connection, person.id, record.trace, self.now)
            if name == self.found.owner:
                downtime = [gap for file in self.found.files for gap in file.gaps]
                import_gaps.note_downtime(connection, person.id, record.id, downtime, self.now)
            whole = replace(outcome, added=record.added, before=None)
            record.state, record.report = State.DONE, report_of([*map(unquoted, self.found.files)], whole)
        if record.trace.redo_from is not None:
            monitors.change(connection, person.id, clock=max(monitor.clock or 0.0, record.last_at or 0.0) or None)
            monitors.redo(connection, person.id, record.trace.redo_from)
            record.trace.redo_from = None
        imports.save(connection, person.id, record)


def _enrol(connection: Connection, person: int, record: Import, offer: Offer, survey: Survey) -> None:
    known, heard = sensors.load(connection, person), []
    for key, (first, last) in survey.heard.items():
        before = known.get(key)
        entry = before if before and key in record.trace.sensors else described(before, offer.clues[key])
        heard.append(replace(entry, first_at=min(entry.first_at, first), last_at=max(entry.last_at, last)))
        record.trace.sensors[key] = offer.clues[key]
        if before and entry.sensor != before.sensor:
            _redo_from(record, before.first_at)
    if heard:
        sensors.save(connection, person, heard)


def _redo_from(record: Import, time: float) -> None:
    record.trace.redo_from = min(time, record.trace.redo_from or math.inf)


def _scores_of(offer: Offer) -> list[ScoreEntry]:
    return [ScoreEntry(test=score.test, value=score.value, on=score.day) for score in offer.scores]


def _digest(survey: Survey) -> str:
    return f"{survey.rows}-{survey.digest:08x}"


def _same(earlier: list[Import], survey: Survey) -> Import | None:
    return next((one for one in earlier if one.digest == _digest(survey) and one.state is not State.UNDONE), None)


def _require_standing(record: Import) -> None:
    if record.state in (State.UNDOING, State.UNDONE):
        raise ConflictError(f"Import {record.id} has the same content, and is {record.state}. Undo it, and try again.")
