"""The file that Home Assistant's History panel downloads: entity_id, state and last_changed, and nothing more."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import NamedTuple

import polars as pl

from hearthwatch.formats.columns.times import read_times
from hearthwatch.formats.columns.values import numbers
from hearthwatch.formats.export import Export, Notes
from hearthwatch.formats.exports.ha_replay import NO_USE, Replay, note_gaps
from hearthwatch.formats.files.member import Member
from hearthwatch.formats.table import heading_key, match_columns, require_columns
from hearthwatch.formats.tabular import text
from hearthwatch.formats.tabular.delimited import find_header
from hearthwatch.model.clock import HOUR
from hearthwatch.model.context import Gap
from hearthwatch.model.errors import InputError
from hearthwatch.model.guess import Reports, guess_sensor
from hearthwatch.model.hubs.ha_entities import TIMED_PRESSES, is_our_own
from hearthwatch.model.hubs.ha_states import RESTART_TAKES, State, Step
from hearthwatch.model.hubs.signals import Form, Signal, within_limit
from hearthwatch.model.meanings.vital_values import Source, is_vital
from hearthwatch.model.sensor import Kind

MAX_LINE_BYTES = 2**20
MAX_ENTITIES = 100_000
_BLOCK_BYTES = 2**22
_ENTITY = re.compile(r"[a-z_]+\.\w+")
_IN_ONE_RUN = "SELECT max(rowid) - min(rowid) < count(*) FROM states GROUP BY entity"
_ONLY_ACTIVATIONS = 3  # rows that all say "on", which no true download has
_TOGETHER = 3  # entities that first appear within seconds of each other, as when Home Assistant starts


class _Entity(NamedTuple):
    name: str
    rows: int
    first_at: float
    last_at: float
    known: int
    numeric: int
    measured: int  # numbers other than 0 and 1
    on: int


def _recognises(member: Member) -> bool:
    """A table with more of our own columns, or with names that are no entities, is our own."""
    if not re.search(rb"(?i)last.?changed", member.head) or b"\0" in member.head:
        return False
    header = find_header(member.head)
    columns, keys = match_columns(header.headings), set(map(heading_key, header.headings))
    if not keys >= {"entityid", "state", "lastchanged"} or columns.keys() != {"sensor", "value", "time"}:
        return False
    rows = (text.split(line, header.separator) for line in text.head(member.head)[header.line :])
    names = [name for row in rows for name in row[columns["sensor"] :][:1] if name.strip()]
    return 2 * sum(bool(_ENTITY.fullmatch(name.strip().lower())) for name in names) > len(names)


def _read(members: Sequence[Member], notes: Notes) -> Iterator[pl.DataFrame]:
    watched: list[Gap] = []
    whole: list[Gap] = []
    for member in members:
        # The rows may be in any order. SQLite sorts them in a file with no name.
        with closing(sqlite3.connect("")) as staged:
            try:
                if entities := _stage(member, notes, staged):
                    span = Gap(min(one.first_at for one in entities), max(one.last_at for one in entities))
                    replay = Replay(notes, knows_kinds=False, began=span.start - 1)
                    yield from _replayed(staged, entities, replay, span.start)
                    watched += replay.watched([span])
                    whole.append(span)
            except sqlite3.Error as error:
                raise InputError(f"{member.name}: cannot sort its rows: {error}. Make room, or set TMPDIR.") from error
    note_gaps(notes, watched, whole)


def _blocks(member: Member) -> Iterator[tuple[int, bytes]]:
    """Whole lines, with the number of those before them."""
    ending, before, rest = b"\n" if b"\n" in member.head else b"\r", 0, b""
    with member.open() as file:
        while data := rest + (more := file.read(_BLOCK_BYTES)):
            cut = data.rfind(ending) + 1 if more else len(data)
            block, rest = data[:cut], data[cut:]
            if len(rest) > MAX_LINE_BYTES:
                raise InputError(f"{member.name}: a line is longer than 1 MiB. Download the history again.")
            if block:
                yield before, block
            before += block.count(ending)


def _stage(member: Member, notes: Notes, staged: sqlite3.Connection) -> list[_Entity]:
    header = find_header(member.head)
    columns = require_columns(member.name, header.headings)
    staged.execute("CREATE TABLE states (entity TEXT, at REAL, state TEXT, number REAL)")
    is_cut = False
    for before, block in _blocks(member):
        skip = max(header.line - before, 0)
        table = text.read_cells(member.name, block, header.separator, skip, len(header.headings), columns)
        table.rows = table.rows.filter(pl.any_horizontal(pl.exclude("line").cast(pl.String).str.contains(r"\S")))
        name = pl.col("sensor").cast(pl.String).str.strip_chars().str.to_lowercase()
        table.put(line=pl.col("line") + before, person=pl.lit(""), sensor=name)
        table.skip(pl.col("sensor").fill_null("") == "", "no sensor")
        read_times(table, notes.zone, notes.date_order)
        if not block.endswith((b"\n", b"\r")) and (last := block.splitlines()[-1].strip()):
            lacks_zone = b"Z\n" in member.head.replace(b"\r", b"\n") and b"Z" not in last[-30:].upper()
            is_cut = lacks_zone or table.rows["line"].max() != before + len(block.splitlines())
        notes.skip_all(table.skipped)
        state = pl.col("value").fill_null("").str.strip_chars().str.head(255).str.to_lowercase()
        rows = table.rows.select("sensor", pl.col("time") / 1e6, state, number=numbers(table.rows["value"]))
        staged.executemany("INSERT INTO states VALUES (?, ?, ?, ?)", rows.iter_rows())
    staged.execute("CREATE INDEX in_order ON states (entity, at)")
    if is_cut and all(together for (together,) in staged.execute(_IN_ONE_RUN)):
        notes.guess(
            "The download was cut short. It lists one sensor after another, so whole sensors may be missing, which "
            "would read as stillness. Download it again before you trust these alerts."
        )
    found = staged.execute(
        "SELECT entity, count(*), min(at), max(at), total(state NOT IN ('unavailable', 'unknown', '')), count(number),"
        " total(number NOT IN (0, 1)), total(state = 'on') FROM states GROUP BY entity"
    )
    entities = [_Entity(*row) for row in islice(found, MAX_ENTITIES + 1)]
    if len(entities) > MAX_ENTITIES:
        raise InputError(f"{member.name}: names more than {MAX_ENTITIES:,} entities. Download only the home's sensors.")
    return entities


def _replayed(
    staged: sqlite3.Connection, entities: list[_Entity], replay: Replay, began: float
) -> Iterator[pl.DataFrame]:
    signals = {one: signal for one in entities if (signal := _signal(one))}
    # A switch of unknown kind is kept, since the settings may yet say what it is.
    useful = {one: signal for one, signal in signals.items() if _is_useful(signal)}
    chosen = within_limit(useful or signals)
    replay.notes.skip(NO_USE, sum(one.rows for one in entities if one not in chosen))
    firsts = [one.first_at for one in entities]
    for one, signal in chosen.items():
        rows = staged.execute("SELECT at, state FROM states WHERE entity = ? ORDER BY at, rowid", [one.name])
        if signal.form is Form.AMOUNT and signal.kind not in (Kind.TEMPERATURE, Kind.BATTERY):
            means = _count_means(staged, one.name)
            replay.notes.skip("hourly means from long-term statistics", sum(1 for _ in islice(rows, means)))
        is_carried_in = one.first_at == began or firsts.count(one.first_at) > 1
        is_start = sum(abs(at - one.first_at) <= RESTART_TAKES for at in firsts) >= _TOGETHER
        if one.on == one.rows >= (_ONLY_ACTIVATIONS if len(entities) > 1 else 1):
            yield from replay.activations(signal, (at for at, _ in rows))
        else:
            yield from replay.readings(signal, _steps(signal, rows, is_carried_in or is_start))
    yield replay.rest()


def _signal(entity: _Entity) -> Signal | None:
    name = entity.name
    is_amount = entity.measured > 0 or (entity.numeric > entity.known / 2 and name.startswith("sensor."))
    if is_our_own(name) or name.startswith(("device_tracker.", "person.")):
        return None
    if name.startswith(TIMED_PRESSES) or name.endswith("_action"):
        return Signal(name, name, Form.PRESS, guess_sensor(name, reports=Reports.STATES).kind)
    sensor = guess_sensor(name, reports=Reports.NUMBERS if entity.measured else Reports.STATES)
    return Signal(name, name, Form.AMOUNT if is_amount else Form.WORD, sensor.kind, sensor.room)


def _is_useful(signal: Signal) -> bool:
    is_a_switch = signal.name.startswith(("binary_sensor.", "event.", "input_boolean.", "input_button."))
    return signal.kind is not Kind.OTHER or is_a_switch or is_vital(Source(signal.name, None, None))


def _count_means(staged: sqlite3.Connection, entity: str) -> int:
    """Long-term statistics come before an entity's states, one on each hour, and look just like them."""
    count, is_hourly, last = 0, False, 0.0
    for (at,) in staged.execute("SELECT at FROM states WHERE entity = ? ORDER BY at", [entity]):
        if at % HOUR:
            break
        count, is_hourly, last = count + 1, is_hourly or at - last == HOUR, at
    return count if is_hourly else 0


def _steps(signal: Signal, rows: Iterator[tuple[float, str]], is_found: bool) -> Iterator[Step]:
    """A first row later than the others' is a change: the recorder had purged what came before."""
    old = None
    for at, state in rows:
        if old is None and not is_found and (signal.form is not Form.WORD or signal.value_of(state)):
            old = State("purged")
        yield Step(signal.key, old, old := State(state), at)


EXPORT = Export(
    "Home Assistant history",
    _recognises,
    _read,
    when_empty="no sensor in it changes. Download a longer period, with the motion and door sensors chosen",
)
