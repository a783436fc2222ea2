"""Home Assistant's recorder database, alone or in a backup. It is read as the live source would have heard it."""

import re
import sqlite3
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import msgspec
import numpy as np
import polars as pl

from hearthwatch.formats.export import BATCH_ROWS, Export, Notes
from hearthwatch.formats.exports.ha_columns import PURGED, States
from hearthwatch.formats.exports.ha_database import Recorder, attributes_in, opened, seconds
from hearthwatch.formats.exports.ha_registries import entities_of, is_registry
from hearthwatch.formats.exports.ha_replay import NO_CHANGE, NO_USE, Replay, note_gaps
from hearthwatch.formats.files.member import Member
from hearthwatch.model.clock import MINUTE
from hearthwatch.model.context import Gap
from hearthwatch.model.errors import InputError, UnknownFormatError
from hearthwatch.model.guess import words_of
from hearthwatch.model.hubs.ha_entities import Entities, signal_of
from hearthwatch.model.hubs.ha_states import RESTART_TAKES, Attributes, State
from hearthwatch.model.hubs.signals import within_limit
from hearthwatch.model.vitals import VITALS

STARTS_IN = 10 * MINUTE  # Home Assistant has written each entity afresh by then
_SQLITE, _LOGS = b"SQLite format 3\0", (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83")
_TRACKERS = ("device_tracker.", "person.")
_SENSING = ("binary_sensor.", "sensor.", "event.", "button.", "input_button.", "input_boolean.")


def _is_encrypted_backup(member: Member) -> bool:
    head = member.head
    return head.lstrip()[:1] == b"{" and b'"slug"' in head and bool(re.search(rb'"protected": ?true', head))


def _recognises(member: Member) -> bool:
    """Any SQLite file, since the names of its tables may lie anywhere in it, or only in its log."""
    return member.head.startswith((_SQLITE, *_LOGS)) or is_registry(member) or _is_encrypted_backup(member)


def _is_home_assistant_s(member: Member) -> bool:
    """Another program's database says nothing about the tables beside it."""
    is_database = member.head.startswith((_SQLITE, *_LOGS))
    return not is_database or "home-assistant_v2" in member.name or b"recorder_runs" in member.head


def _read(members: Sequence[Member], notes: Notes) -> Iterator[pl.DataFrame]:
    logs = {member.name: member for member in members if member.head.startswith(_LOGS)}
    registries = [member for member in members if is_registry(member)]
    databases = [member for member in members if member.head.startswith(_SQLITE)]
    if not databases and (locked := next(filter(_is_encrypted_backup, members), None)):
        raise InputError(f"{locked.name}: the backup is encrypted. Give one that is not, or home-assistant_v2.db.")
    watched: list[Gap] = []
    whole: list[Gap] = []
    for member in databases:
        try:
            with opened(member, logs.get(f"{member.name}-wal")) as connection:
                if not (recorder := Recorder(connection)).is_recorder:
                    _pass_over(member, notes)
                    continue
                if not recorder.is_sound():
                    notes.skip("damaged parts of the database", recorder.salvage())
                if span := recorder.span():
                    reading = _Reading(
                        recorder, Replay(notes, knows_kinds=True, began=span.start), _runs(recorder, span)
                    )
                    yield from reading.frames(entities_of(member, registries))
                    watched += reading.replay.watched(reading.runs)
                    whole.append(span)
        except (sqlite3.Error, UnicodeError, MemoryError) as error:
            raise InputError(
                f"{member.name}: the database is damaged or cut short. Copy it again, with its -wal file."
            ) from error
    note_gaps(notes, watched, whole)


def _pass_over(member: Member, notes: Notes) -> None:
    if not member.depth:
        raise UnknownFormatError(f"{member.name}: a database, but not Home Assistant's recorder.")
    notes.skip("databases that are not Home Assistant's recorder")


def _runs(recorder: Recorder, span: Gap) -> list[Gap]:
    runs = recorder.runs()
    if not runs or runs[0].start > span.start + STARTS_IN:  # the first was purged
        runs.insert(0, Gap(span.start - STARTS_IN, runs[0].start if runs else span.end))
    return runs


@dataclass
class _Reading:
    recorder: Recorder
    replay: Replay
    runs: list[Gap]
    _rows: int = 0

    def frames(self, entities: Entities) -> Iterator[pl.DataFrame]:
        notes, keys = self.replay.notes, self.recorder.entities()
        states = [self._latest(name, key) for name, key in keys.items() if name.startswith(_SENSING + _TRACKERS)]
        for name, signal in within_limit(entities.choose(states)).items():
            yield from self.replay.readings(signal, self._stretches(name, keys[name]))
        yield self.replay.rest()
        if tracker := _their_tracker([state for state in states if state.attributes.latitude is not None], notes):
            yield from self.replay.fixes(self._stretches(tracker, keys[tracker]))
        if not entities.has_registries:
            notes.guess("The database names no areas, so rooms were guessed from names. A backup has the areas.")
        if any((one := signal_of(state, "")) and one.kind in VITALS for state in states):
            notes.guess("Vital signs were left out, as nothing says whose they are. Download theirs from History.")
        notes.skip(NO_USE, max(self.recorder.count() - self._rows, 0))

    def _latest(self, name: str, key: object) -> State:
        """With the newest attributes that say what it is, or where."""
        for found in self.recorder.latest(key):
            if found.latitude is not None or (found != Attributes() and not name.startswith(_TRACKERS)):
                return State("", name, self._with_event_types(found, key) if name.startswith("event.") else found)
        return State("", name)

    def _with_event_types(self, attributes: Attributes, key: object) -> Attributes:
        """The recorder leaves out the list, so the latest events stand for it, and "" for those not among them."""
        seen = {str(found.event_type) for found in self.recorder.latest(key)}
        return msgspec.structs.replace(attributes, event_types=attributes.event_types or ["", *sorted(seen)])

    def _stretches(self, name: str, key: object) -> Iterator[States]:
        is_detailed = name.startswith((*_TRACKERS, "event."))
        rows, before = self._changes(name, key, is_detailed), PURGED
        while batch := list(islice(rows, BATCH_ROWS // 5)):
            times, texts, are_afresh, stored = zip(*batch, strict=True)
            attributes = [*map(attributes_in, stored)] if is_detailed else ()
            yield (
                states := States(
                    name, np.array(times, float), pl.Series(texts), np.array(are_afresh), before, attributes
                )
            )
            before = states.state(len(states) - 1)

    def _changes(self, name: str, key: object, is_detailed: bool) -> Iterator[tuple[float, str, bool, object]]:
        """Each one's time and state, whether it was written afresh, and its attributes."""
        starts, last_run, is_linked, afresh_at = [run.start for run in self.runs], None, False, 0.0
        for stored, state, attributes, is_change, follows in self.recorder.states(key, is_detailed):
            self._rows += 1
            if (at := seconds(stored)) is None or not (is_change or is_detailed):
                self.replay.notes.skip(NO_CHANGE if at else "no usable time")
                continue
            run = bisect_right(starts, at + RESTART_TAKES, 1) - 1
            is_starting = run != last_run and at < starts[run] + STARTS_IN
            if last_run is None:
                yield at, state, is_starting or not name.startswith(_TRACKERS), attributes
            else:
                afresh_at = at if not follows and (is_linked or is_starting) else afresh_at
                yield at, state, at <= afresh_at + RESTART_TAKES, attributes
            last_run, is_linked = run, is_linked or follows


def _their_tracker(placed: list[State], notes: Notes) -> str | None:
    """One phone only: a relative's positions would pass for the person's outings."""
    placed = [state for state in placed if state.entity_id.startswith(_TRACKERS)]
    first_name = words_of(notes.person or "").partition(" ")[0]
    named = [
        state
        for state in placed
        if {first_name, f"{first_name}s"} & set(words_of(f"{state.entity_id} {state.attributes.friendly_name}").split())
    ]
    phones, people = (
        [one.entity_id for one in named or placed if one.entity_id.startswith(kind)] for kind in _TRACKERS
    )
    if len(people) <= 1 and (chosen := next(chain(*(some for some in (phones, people) if len(some) == 1)), None)):
        notes.guess(f"Positions were taken from {chosen[:80]}. Check that it is the person's own.")
        return chosen
    if placed:
        notes.guess("Positions were left out, as several people have trackers. Give --person the name that theirs has.")
    return None


EXPORT = Export(
    "Home Assistant database",
    _recognises,
    _read,
    is_bundled=_is_home_assistant_s,
    when_empty="it holds no change of a sensor that we use. Give home-assistant_v2.db with its -wal file, or a backup",
)
