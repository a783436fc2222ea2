"""Opens, ends and fills in the marks of time that was not watched."""

from collections.abc import Collection

from sqlalchemy import Connection, case, func, select, update

from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.store import marks, monitors, schema, sensors
from hearthwatch.store.marks import Marked, StoredMark

SHORTEST_GAP = 2 * MINUTE  # a restart or reconnection quicker than this leaves no trace
SLIVER = 30 * MINUTE  # between late readings and the edge of their gap, this is ordinary quiet
AFTER_HISTORY = "After the history, before live readings"
RESENT_WITHIN = 20.0  # seconds; twice what a refused sender is asked to wait
_NOT_RUNNING = "Hearthwatch was not running"


def note_alive(connection: Connection, now: float, notices_downtime: bool) -> bool:
    """Says whether the service has been down. That time is a gap for everyone who is watched."""
    alive_at = connection.scalar(select(schema.hub.c.alive_at).with_for_update())
    connection.execute(update(schema.hub).values(alive_at=now))
    if alive_at is not None and alive_at - now > HOUR:
        _turn_back(connection, now)
    if not notices_downtime or alive_at is None or now - alive_at <= SHORTEST_GAP:
        return False
    marks.add_for_all(connection, schema.monitors.c.watched_from < now, Marked.GAP, alive_at, now, _NOT_RUNNING)
    return True


def await_senders(connection: Connection, now: float, has_gap: bool) -> None:
    """Readings were refused until now. A deadline that passed meanwhile waits until they can have been sent again."""
    table, until = schema.monitors, now + RESENT_WITHIN
    is_timed = table.c.due_at > monitors.AT_ONCE
    is_exposed = is_timed if has_gap else is_timed | (table.c.pressing_at < until)
    soon = select(table.c.person_id).where(table.c.due_at < until, is_exposed)
    free = table.c.person_id.in_(soon.with_for_update(skip_locked=True))
    held = {"due_at": case((is_timed, until), else_=table.c.due_at), "hold_until": until}
    connection.execute(update(table).where(free).values(held))


def await_life(connection: Connection, person: int, since: float, now: float) -> list[StoredMark]:
    """History ends here, and nothing is known until a live sign of life. Gives the gap, if it is new."""
    if awaits_life(connection, person):
        return []
    return [marks.add(connection, person, Marked.GAP, since, None, now, note=AFTER_HISTORY)]


def history_runs_to(connection: Connection, person: int, newest: float, now: float) -> None:
    """As `await_life`, while more history may still come."""
    for gap in _open_for(connection, person, ""):
        if gap.start < newest:
            marks.move(connection, person, gap, newest, None)
    await_life(connection, person, newest, now)


def stops_fixes(mark: StoredMark) -> bool:
    """Other gaps are only of the home's sensors."""
    return mark.kind == Marked.PAUSE or (mark.kind == Marked.GAP and mark.note == _NOT_RUNNING)


def awaits_life(connection: Connection, person: int) -> bool:
    return bool(_open_for(connection, person, ""))


def source_down(connection: Connection, person: int, source: str, since: float, now: float) -> None:
    """It is a gap too if signs of life come by this source."""
    monitors.get(connection, person, lock=True)
    already = {mark.kind for mark in _open_for(connection, person, source)}
    if Marked.OUTAGE not in already:
        marks.add(connection, person, Marked.OUTAGE, since, None, now, subject=source)
    theirs = (entry for entry in sensors.load(connection, person).values() if entry.source == source)
    if Marked.GAP not in already and any(entry.sensor.shows_life for entry in theirs):
        marks.add(connection, person, Marked.GAP, since, None, now, subject=source, note="The source was down")


def source_up(connection: Connection, person: int, source: str, now: float) -> None:
    monitors.get(connection, person, lock=True)
    for mark in _open_for(connection, person, source):
        _end(connection, person, mark, now)


def alarms_lost(connection: Connection, person: int, source: str, names: Collection[str], now: float) -> None:
    """These are all the alarms that the source cannot reach now."""
    marked = marks.load(connection, person, Marked.UNREACHABLE)
    before = {mark.subject: mark for mark in marked if mark.end is None and mark.made_by == source}
    for name in before.keys() - set(names):
        _end(connection, person, before[name], now)
    for name in set(names) - before.keys():
        marks.add(connection, person, Marked.UNREACHABLE, now, None, now, subject=name, by=source)


def fill(
    connection: Connection,
    person: int,
    marked: list[StoredMark],
    life: Floats,
    source: str | None,
    is_fresh: bool,
    now: float,
) -> None:
    """Signs of life from inside a gap show that part of it was watched after all. A file has no `source`."""
    for gap in marked:
        start, end = gap.span
        inside = life[(life > start) & (life < end)]
        if gap.kind != Marked.GAP or not len(inside) or (source is not None and gap.subject not in ("", source)):
            continue
        before, after = max(start, float(life[0])), min(end, float(life[-1]))
        has_head, has_tail = before - start >= SLIVER, end - after >= SLIVER
        if is_fresh and gap.end is None and not gap.subject:
            marks.move(connection, person, gap, start, float(inside[0]))
        elif not has_head:
            marks.move(connection, person, gap, after, gap.end if has_tail else after)
        elif after > before or not has_tail:
            marks.move(connection, person, gap, start, before)
            if has_tail:
                marks.add(connection, person, Marked.GAP, after, gap.end, now, subject=gap.subject, note=gap.note)


def _turn_back(connection: Connection, now: float) -> None:
    """The hub's clock was ahead and has been put right. Otherwise nobody would be watched until it got there again."""
    table = schema.monitors
    is_past = (func.coalesce(column, 0) < now for column in (table.c.newest, table.c.newest_fix))
    ahead = select(table.c.person_id).where(*is_past, table.c.clock > now).order_by(table.c.person_id)
    for person in connection.scalars(ahead).all():
        monitors.redo(connection, person, now)
        monitors.change(connection, person, clock=now, hold_until=None, phone_hold_until=None)
        for mark in marks.load(connection, person, Marked.GAP):
            if mark.end is not None and mark.end > now:
                marks.move(connection, person, mark, mark.start, now)
    for column in (schema.alerts.c.repeat_at, schema.outbox.c.due_at):
        connection.execute(update(column.table).where(column > now).values({column: now}))
    connection.execute(update(schema.channels).values(digest_at=None))


def _end(connection: Connection, person: int, mark: StoredMark, now: float) -> None:
    marks.move(connection, person, mark, mark.start, now if now - mark.start > SHORTEST_GAP else mark.start)


def _open_for(connection: Connection, person: int, source: str) -> list[StoredMark]:
    theirs = marks.load(connection, person, Marked.GAP, Marked.OUTAGE)
    return [mark for mark in theirs if mark.subject == source and mark.end is None]
