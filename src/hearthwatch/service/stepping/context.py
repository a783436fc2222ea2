"""What the store holds of a person, as their monitor's context."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Table, select

from hearthwatch.model.alert import Topic
from hearthwatch.model.context import Context, Feedback, Gap, Limits, Mark, MarkKind, Outage
from hearthwatch.model.entries import context_with
from hearthwatch.service.coverage import gaps
from hearthwatch.store import entries, schedule, schema, sensors
from hearthwatch.store.database import Record
from hearthwatch.store.marks import Marked, StoredMark
from hearthwatch.store.people import Person
from hearthwatch.store.sets import Lookup, by_person

_CAUSES: dict[str, str] = {Marked.OUTAGE: "source_down", Marked.UNREACHABLE: "unreachable"}


def _theirs(table: Table, *order: str, only: Any = True) -> Lookup:
    return Lookup(lambda given: select(table).where(table.c.person_id == given.person, only).order_by(*order))


_PARTS = (
    _theirs(schema.sensors, "key"),
    _theirs(schema.marks, "start", "id"),
    _theirs(schema.alerts, "useful_at", "id", only=schema.alerts.c.useful.is_not(None)),
    _theirs(schema.schedule, "start", "id"),
    _theirs(schema.entries, "made_at", "id"),
)


def context_of(connection: Connection, person: Person) -> Context:
    return contexts_of(connection, [person])[person.id]


def contexts_of(connection: Connection, people: Collection[Person]) -> dict[int, Context]:
    parts = [by_person(part(connection, [person.id for person in people])) for part in _PARTS]
    return {person.id: _context(person, *(part.get(person.id, []) for part in parts)) for person in people}


def _context(person: Person, *parts: list[Record]) -> Context:
    sensed, mark_rows, judged, scheduled, entered = parts
    marked = [StoredMark(*row[1:]) for row in mark_rows]
    context = Context(
        person.name,
        person.zone,
        {entry.clues.name: entry.sensor for entry in sensors.stored_of(sensed).values()},
        Limits(**person.limits),
        marks=tuple(Mark(MarkKind(mark.kind), *mark.span) for mark in marked if mark.kind in set(MarkKind)),
        gaps=tuple(Gap(*mark.span) for mark in marked if mark.kind in (Marked.GAP, Marked.PAUSE)),
        outages=tuple(Outage(*mark.span, mark.subject, _CAUSES[mark.kind]) for mark in marked if mark.kind in _CAUSES),
        phone_gaps=tuple(Gap(*mark.span) for mark in marked if gaps.stops_fixes(mark)),
        feedback=tuple(
            Feedback(row.useful_at, row.useful, Topic(row.topic), row.since, bool(row.lines[0]["measures"]))
            for row in judged
        ),
        removed={mark.subject: mark.start for mark in reversed(marked) if mark.kind == Marked.SENSOR_REMOVED},
        reminders=tuple(one.step.reminder((), *one.span) for one in schedule.stored_of(scheduled)),
    )
    return context_with(context, (stored.entry for stored in entries.stored_of(entered)))
