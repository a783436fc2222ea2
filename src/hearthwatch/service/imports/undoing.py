"""Takes away what only one import brought, and has the rest analysed again."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from sqlalchemy import Connection

from hearthwatch.model.clock import DAY
from hearthwatch.model.entries import ScoreEntry
from hearthwatch.model.errors import ConflictError
from hearthwatch.model.guess import sensor_key
from hearthwatch.model.meanings.clues import Clues
from hearthwatch.service.imports import import_gaps
from hearthwatch.service.stepping import ledger
from hearthwatch.service.stepping.bookmarks import EVER
from hearthwatch.service.stepping.ledger import Lag
from hearthwatch.store import entries, imports, monitors, results, schedule, sensors
from hearthwatch.store.chunks import fixes, readings, stretches, supplies
from hearthwatch.store.chunks.block import ENDLESS
from hearthwatch.store.chunks.shapes import SHAPES, Rows, Shape
from hearthwatch.store.chunks.stretches import Edit, Stretch
from hearthwatch.store.database import Database
from hearthwatch.store.imports import Import, State, Trace
from hearthwatch.store.people import Person

Spans = dict[str, tuple[float, float]]


@dataclass
class Undone:
    number: int
    readings: int = 0  # and fixes
    scores: int = 0
    sensors: int = 0
    scheduled: list[str] = field(default_factory=list)  # sensors that stay only because a schedule names them
    is_past_retention: bool = False

    def lines(self) -> list[str]:
        counts = {"reading": self.readings, "score": self.scores, "sensor": self.sensors}
        gone = ", ".join(f"{count:,} {what}{'s' * (count != 1)}" for what, count in counts.items() if count)
        said = [f"Import {self.number} is undone. Removed: {gone or 'nothing'}."]
        said.append("Whatever another import or a live source also supplied is kept.")
        said += [f"The sensor {name} stays, since the schedule names it." for name in self.scheduled]
        if self.is_past_retention:
            said.append("Retention had closed some of its days. They stay, with their sensors and what was learnt.")
        return said


def undo(
    db: Database, person: Person, number: int, now: float, progress: Callable[[int, int], None] = lambda *_: None
) -> Undone:
    """If this is cut short, the import is listed as partly undone, and undoing it again finishes."""
    with db.write() as connection:
        record = _locked(connection, person.id, number)
        record.state = State.UNDOING
        imports.save(connection, person.id, record)
        days = [(shape, supplies.days_of(connection, person.id, shape, number)) for shape in SHAPES]
    undone = Undone(number)
    parts = [(shape, span) for shape, own in days for span in stretches.cut_days(own)]
    for done, (shape, span) in enumerate(parts, 1):
        work = partial(stretches.removing, shape, number=number)
        undone.readings += edit_stretch(db, person.id, shape, span, work, lambda *_: None)
        progress(done, len(parts))
    with db.read() as connection:
        seen, spans = sensors.load(connection, person.id), _spans(connection, person.id) if record.trace.sensors else {}
    with db.write() as connection:
        record = _locked(connection, person.id, number)
        others = imports.standing(connection, person.id, besides=number)
        _take_scores(connection, person, record, others, undone, now)
        _take_sensors(connection, person.id, record, others, (seen, spans), undone)
        _rewind(connection, person, record, undone, now)
        imports.save(connection, person.id, replace(record, state=State.UNDONE, digest="", report=[], trace=Trace()))
    return undone


def edit_stretch(
    db: Database,
    person: int,
    shape: Shape[Rows],
    days: tuple[int, int],
    work: Callable[[Stretch], Edit],
    note: Callable[[Connection, Edit], None],
) -> int:
    """Gives the number of rows added or removed. `note` is called in the transaction that does so."""
    with db.read() as connection:
        before = stretches.read(connection, person, shape, *days)
    if (edit := work(before)).is_empty:
        return 0
    with db.write(durable=False) as connection:
        monitors.get(connection, person, lock=True)
        if (stretch := stretches.read(connection, person, shape, *days)) != before:
            edit = work(stretch)
        note(connection, edit)
        stretches.write(connection, person, shape, stretch, edit)
    return edit.rows


def _locked(connection: Connection, person: int, number: int) -> Import:
    monitors.get(connection, person, lock=True)
    if (record := imports.get(connection, person, number)).state is State.UNDONE:
        raise ConflictError(f"Import {number} has been undone already.")
    return record


def _spans(connection: Connection, person: int) -> Spans:
    """The first and last stored reading of each sensor."""
    found: Spans = {}
    for block in readings.in_pieces(connection, person, 0, ENDLESS):
        for name, (first, last) in block.spans().items():
            found[sensor_key(name)] = (found.get(sensor_key(name), (first,))[0], last)
    return found


def _take_scores(
    connection: Connection, person: Person, record: Import, others: list[Import], undone: Undone, now: float
) -> None:
    own = set(record.trace.scores).difference(*(other.trace.scores for other in others))
    for stored in entries.load(connection, person.id, ScoreEntry):
        if stored.id in own and stored.made_by == entries.IMPORTED:
            entries.remove(connection, person, ScoreEntry, stored.id, now)
            undone.scores += 1


def _take_sensors(
    connection: Connection,
    person: int,
    record: Import,
    others: list[Import],
    surveyed: tuple[dict[str, sensors.StoredSensor], Spans],
    undone: Undone,
) -> None:
    """`surveyed` was read without the lock: the sensors as they were then, and what was left of their readings."""
    (seen, spans), floor = surveyed, monitors.get(connection, person).floor or 0.0
    scheduled = {sensor_key(one.step.sensor) for one in schedule.load(connection, person)}
    for key, entry in sensors.load(connection, person).items():
        if (own := record.trace.sensors.get(key)) is None:
            continue
        said = [other.trace.sensors[key] for other in others if key in other.trace.sensors]
        left = replace(entry, clues=_clues_left(entry.clues, own, said))
        is_learnt = entry.first_at < floor + DAY  # so the checkpoint that replays begin from names it
        if key in spans:
            left.first_at = spans[key][0] if entry.first_at == seen[key].first_at and not is_learnt else entry.first_at
            left.last_at = spans[key][1] if entry.last_at == seen[key].last_at else entry.last_at
        elif entry == seen.get(key) and not said and not left.clues.rows:
            if is_learnt:
                undone.is_past_retention = True
            elif key in scheduled:
                undone.scheduled.append(entry.clues.name)
            else:
                sensors.remove(connection, person, key)
                undone.sensors += 1
            continue
        sensors.save(connection, person, [left])
        if left.sensor != entry.sensor:
            monitors.redo(connection, person, left.first_at)


def _clues_left(clues: Clues, own: Clues, said: list[Clues]) -> Clues:
    left = clues.without_files()
    for other in said:
        left = left.joined_by_file(other)
    counts = {name: max(0, getattr(clues, name) - getattr(own, name)) for name in ("rows", "valued", "measured")}
    return replace(left, **counts)  # type: ignore[arg-type]


def _rewind(connection: Connection, person: Person, record: Import, undone: Undone, now: float) -> None:
    if record.first_at is None:
        return
    monitor = monitors.get(connection, person.id)
    newest = max((entry.last_at for entry in sensors.load(connection, person.id).values()), default=None)
    newest_fix = fixes.last_time(connection, person.id)
    changes: dict[str, object] = {"newest": newest, "newest_fix": newest_fix}
    if newest_fix is None:
        changes |= {"believed_at": None, "unconfirmed_at": None, "is_out": False}
    if monitor.watched_from is None:  # so the clock stood at the end of the history
        changes["clock"] = max(filter(None, (newest, newest_fix, monitor.floor)), default=None)
    monitors.change(connection, person.id, **changes)
    import_gaps.take_back(connection, person.id, record, now)
    undone.is_past_retention |= record.first_at < (monitor.floor or 0.0)
    # A checkpoint may name a sensor that was first heard later on the same day.
    _forget_from(connection, person, record.first_at - DAY if monitor.watched_from else 0.0, now)


def _forget_from(connection: Connection, person: Person, time: float, now: float) -> None:
    """At once, since later checkpoints hold what has gone, and cannot be read without its sensors."""
    monitors.redo(connection, person.id, time)
    monitor = monitors.get(connection, person.id)
    saved = results.checkpoint_before(connection, person.id, max(time, monitor.floor or 0.0))
    results.forget_from(connection, person.id, saved.epoch if saved else EVER)
    if saved:
        monitors.change(connection, person.id, position=min(saved.clock, monitor.position or saved.clock))
        return
    # The replay may have to begin at a reading that was never filed, so the whole inbox is taken again.
    waiting = sum(piece.size for piece in readings.pieces(connection, person.id, monitor.filed, ENDLESS))
    again = {"taken": monitor.filed, "backlog": waiting} if waiting else {}
    monitors.change(connection, person.id, position=None, **again)
    if not waiting and readings.first_time(connection, person.id) is None:  # so no step will close their alerts
        ledger.settle(connection, person, EVER, now, monitor.watched_from, Lag.NONE)
        monitors.change(connection, person.id, clock=None, last_sign_at=None, learning=True)
