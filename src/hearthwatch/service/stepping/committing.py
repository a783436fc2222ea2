"""Writes what some steps made, in the caller's transaction: days, findings, alerts, messages and progress."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection, insert

from hearthwatch import checkpoint
from hearthwatch.monitor import Step
from hearthwatch.service.messages import outbox
from hearthwatch.service.stepping import settling
from hearthwatch.service.stepping.bookmarks import EVER, Bookmark, PackedState, first_unseen
from hearthwatch.service.stepping.days import stored_day
from hearthwatch.service.stepping.legs import Leg, keeps_trail
from hearthwatch.service.stepping.settling import Result
from hearthwatch.store import results, rewinding, schema, sets
from hearthwatch.store.database import Record
from hearthwatch.store.monitors import Urgency

TOLD_AFTER_FAILURES = 3


class Prepared(NamedTuple):
    """A step, with all that can be prepared before any lock is taken."""

    leg: Leg
    step: Result
    kept: PackedState
    days: list[dict[str, object]]
    saved: bytes | None

    @classmethod
    def of(cls, leg: Leg, step: Step) -> "Prepared":
        days = results.day_rows(leg.start.person.id, map(stored_day, step.days)) if step.days else []
        saved = zlib.compress(checkpoint.save(step.state).encode(), 1) if leg.ends_a_day else None
        is_replaying = leg.ends_a_day and step.state.timeline.closes_at <= leg.horizon
        kept = PackedState.of(step.state, whole=is_replaying)
        return cls(leg, Result.of(leg, step), kept, days, saved)


class Reached(NamedTuple):
    bookmark: Bookmark
    is_pressing: bool  # still
    must_file: bool  # a day has closed, and its readings are loose


def commit(
    connection: Connection, locked: Mapping[int, Record], made: Mapping[int, Prepared], now: float
) -> dict[int, Reached]:
    """Leaves out anyone of whom anything has changed meanwhile, since their step will be run again."""
    made = {person: made[person] for person, one in locked.items() if one.version == made[person].leg.start.version}
    starts = {person: one.leg.start for person, one in made.items()}
    rewound = {n: bookmark.rewound_to for n, bookmark in starts.items() if bookmark.rewound_to not in (None, EVER)}
    untouched = rewinding.with_nothing_since(connection, rewound)
    reached, rows, checkpoints = {}, [], []
    for person, (leg, step, kept, _, saved) in made.items():
        monitor = locked[person]
        if person in untouched:  # its state was only being made again
            leg = leg._replace(start=replace(leg.start, rewound_to=None))
        changes, so_far = _write(connection, monitor, leg, step, now)
        rows.append({"person_id": person} | changes)
        if saved:
            checkpoints.append(results.NewCheckpoint(person, kept.open_day, leg.until, saved, monitor.floor))
        start, deadline = leg.start, step.deadline if leg.is_last else None
        next_us = first_unseen(leg.until, leg.ends_a_day)
        bookmark = Bookmark(changes["version"], start.person, start.context, kept, next_us, deadline, made=so_far)
        bookmark = replace(bookmark, frontiers=start.frontiers).remembered(start.trail) if so_far else bookmark
        is_pressing = changes["pressing_at"] is not None and changes["pressing_at"] <= now
        is_pressing |= changes["urgency"] == Urgency.PRESSING
        reached[person] = Reached(bookmark, is_pressing, bool(saved) and monitor.filed < leg.taken == monitor.received)
    if checkpoints:
        connection.execute(insert(schema.days), [day for one in made.values() for day in one.days])
        results.add_checkpoints(connection, checkpoints)
    sets.change_all(connection, schema.monitors, rows)
    return reached


def _write(
    connection: Connection, monitor: Record, leg: Leg, step: Result, now: float
) -> tuple[dict[str, Any], rewinding.LastIds | None]:
    """Gives the monitor's changes, and how far the results now go. An ordinary step runs no statement here."""
    bookmark, person = leg.start, monitor.person_id
    if bookmark.rewound_to is not None and bookmark.made:
        rewinding.forget_since(connection, person, bookmark.rewound_to, bookmark.made)
    elif bookmark.rewound_to is not None:
        results.forget_from(connection, person, bookmark.rewound_to)
    results.add_findings(connection, person, bookmark.state.open_day, step.findings)
    results.add_changes(connection, person, bookmark.state.open_day, step.alerts)
    so_far = None if step.findings or step.alerts else bookmark.made
    so_far = (so_far or rewinding.last_ids(connection, person)) if keeps_trail(monitor) else None
    changes = settling.progress(monitor, leg, step)
    changes |= settling.settle(connection, monitor, leg, step, now)
    if monitor.failures >= TOLD_AFTER_FAILURES:
        outbox.tell_of_trouble(connection, bookmark.person, now, is_over=True)
    return changes, so_far
