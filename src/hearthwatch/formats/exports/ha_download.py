"""The file that Home Assistant's History panel downloads: entity_id, state and last_changed, and nothing more."""

import re
from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile

import numpy as np
import polars as pl

from hearthwatch.formats.columns.tidy import drop_empty_rows
from hearthwatch.formats.columns.times import read_times
from hearthwatch.formats.export import Export, Notes
from hearthwatch.formats.exports.ha_columns import States
from hearthwatch.formats.exports.ha_replay import NO_USE, Replay, note_gaps
from hearthwatch.formats.exports.ha_sorting import Entity, Sorter
from hearthwatch.formats.files.member import Member
from hearthwatch.formats.table import heading_key, map_distinct, match_columns, require_columns
from hearthwatch.formats.tabular import text
from hearthwatch.formats.tabular.delimited import find_header
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import HOUR
from hearthwatch.model.context import Gap
from hearthwatch.model.errors import InputError
from hearthwatch.model.guess import Reports, guess_sensor
from hearthwatch.model.hubs.ha_entities import TIMED_PRESSES, is_our_own
from hearthwatch.model.hubs.ha_states import RESTART_TAKES
from hearthwatch.model.hubs.signals import Form, Signal, within_limit
from hearthwatch.model.meanings.vital_values import Source, is_vital
from hearthwatch.model.sensor import Kind

MAX_LINE_BYTES = 2**20
MAX_ENTITIES = 100_000
_BLOCK_BYTES = 2**22
_ENTITY = re.compile(r"[a-z_]+\.\w+")
_ONLY_ACTIVATIONS = 3  # rows that all say "on", which no true download has
_TOGETHER = 3  # entities that first appear within seconds of each other, as when Home Assistant starts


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
        with TemporaryFile() as file:
            if entities := _sort(member, notes, sorter := Sorter(file)):
                span = Gap(min(one.first_at for one in entities), max(one.last_at for one in entities))
                replay = Replay(notes, knows_kinds=False, began=span.start - 1)
                yield from _replayed(sorter, entities, replay)
                watched += replay.watched([span])
                whole.append(span)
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


def _sort(member: Member, notes: Notes, sorter: Sorter) -> list[Entity]:
    header = find_header(member.head)
    columns, is_cut = require_columns(member.name, header.headings), False
    for before, block in _blocks(member):
        skip = max(header.line - before, 0)
        table = text.read_cells(member.name, block, header.separator, skip, len(header.headings), columns)
        drop_empty_rows(table)
        name = map_distinct(table.rows["sensor"], lambda name: name.strip().lower() or None, pl.Categorical)
        table.put(line=pl.col("line") + before, person=pl.lit(None, pl.Categorical), sensor=name)
        table.skip(pl.col("sensor").is_null(), "no sensor")
        read_times(table, notes.zone, notes.date_order)
        if not block.endswith((b"\n", b"\r")) and (last := block.splitlines()[-1].strip()):
            lacks_zone = b"Z\n" in member.head.replace(b"\r", b"\n") and b"Z" not in last[-30:].upper()
            is_cut = lacks_zone or table.rows["line"].max() != before + len(block.splitlines())
        notes.skip_all(table.skipped)
        state = pl.col("value").fill_null("").str.strip_chars().str.head(255).str.to_lowercase()
        sorter.add(table.rows.select(name="sensor", at=pl.col("time") / 1e6, state=state))
    entities = sorter.entities(MAX_ENTITIES + 1)
    if len(entities) > MAX_ENTITIES:
        raise InputError(f"{member.name}: names more than {MAX_ENTITIES:,} entities. Download only the home's sensors.")
    if is_cut and all(one.is_together for one in entities):
        notes.guess(
            "The download was cut short. It lists one sensor after another, so whole sensors may be missing, which "
            "would read as stillness. Download it again before you trust these alerts."
        )
    return entities


def _replayed(sorter: Sorter, entities: list[Entity], replay: Replay) -> Iterator[pl.DataFrame]:
    signals = {number: signal for number, one in enumerate(entities) if (signal := _signal(one))}
    # A switch of unknown kind is kept, since the settings may yet say what it is.
    useful = {number: signal for number, signal in signals.items() if _is_useful(signal)}
    chosen = within_limit(useful or signals)
    replay.notes.skip(NO_USE, sum(one.rows for number, one in enumerate(entities) if number not in chosen))
    firsts = np.array([one.first_at for one in entities])
    for (number, signal), rows in zip(chosen.items(), sorter.rows_of([entities[n] for n in chosen]), strict=True):
        one, times, means = entities[number], rows["at"].to_numpy(), 0
        if one.on == one.rows >= (_ONLY_ACTIVATIONS if len(entities) > 1 else 1):
            yield from replay.activations(signal, times)
            continue
        if signal.form is Form.AMOUNT and signal.kind not in (Kind.TEMPERATURE, Kind.BATTERY):
            replay.notes.skip("hourly means from long-term statistics", means := _count_means(times))
        is_afresh = np.zeros(one.rows - means, np.bool_)
        # A first row later than the others' is a change: the recorder had purged what came before.
        is_off = signal.form is Form.WORD and not signal.value_of(rows["state"][0])
        is_afresh[:1] = is_off or _was_there_already(one.first_at, firsts)
        yield from replay.readings(signal, [States(one.name, times[means:], rows["state"][means:], is_afresh)])
    yield replay.rest()


def _was_there_already(first_at: float, firsts: Floats) -> bool:
    """Whether a first row is the state at the download's start, or at Home Assistant's."""
    is_carried_in = first_at == firsts.min() or (firsts == first_at).sum() > 1
    return bool(is_carried_in or (np.abs(firsts - first_at) <= RESTART_TAKES).sum() >= _TOGETHER)


def _signal(entity: Entity) -> Signal | None:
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


def _count_means(times: Floats) -> int:
    """Long-term statistics come before an entity's states, one on each hour, and look just like them."""
    count = int(np.append(times % HOUR, 1).astype(np.bool_).argmax())
    return count if (np.diff(times[:count]) == HOUR).any() else 0


EXPORT = Export(
    "Home Assistant history",
    _recognises,
    _read,
    when_empty="no sensor in it changes. Download a longer period, with the motion and door sensors chosen",
)
