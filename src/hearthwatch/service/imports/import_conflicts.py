"""A corrected sheet does not replace the one with the mistake, so the report says which import differs."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection

from hearthwatch.model.entries import ScoreEntry
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import VITALS
from hearthwatch.model.words.spells import SLEEP_BY_SPELL, STEPS_BY_SLOT, WORN_PULSE
from hearthwatch.service.imports.import_rows import Offer
from hearthwatch.store import entries
from hearthwatch.store.chunks import stretches, supplies
from hearthwatch.store.chunks.block import Block
from hearthwatch.store.chunks.shapes import READINGS
from hearthwatch.store.imports import Import

_REVISED = (SLEEP_BY_SPELL, STEPS_BY_SLOT, WORN_PULSE)  # by each export, which the timeline settles


def conflicts(connection: Connection, person: int, offer: Offer, earlier: Sequence[Import]) -> Counter[int]:
    """By import, how many of its vital signs, doses and scores the offer has with another value."""
    found: Counter[int] = Counter()
    scores = {(score.test, score.day, score.value) for score in offer.scores}
    tested = {score[:2] for score in scores}
    for one in entries.load(connection, person, ScoreEntry) if scores else ():
        assert isinstance(one.entry, ScoreEntry)
        if (key := (one.entry.test, one.entry.on)) in tested and (*key, one.entry.value) not in scores:
            found.update(record.id for record in earlier if one.id in record.trace.scores)
    written = {
        entry.clues.name
        for entry in offer.entries.values()
        if entry.sensor.kind in (*VITALS, Kind.DOSE) and not entry.clues.name.endswith(_REVISED)
    }
    for shape, rows in offer.rows() if written and earlier else ():
        for first, last, part in stretches.cut(shape, rows) if shape is READINGS else ():
            if given := _values(part, written):
                held = supplies.in_days(connection, person, READINGS, first, last)
                for number in {supply.by for supply in held} & {record.id for record in earlier}:
                    theirs = _values(supplies.rows_of(READINGS, held, by=number), written)
                    found[number] += sum(not values & given.get(key, values) for key, values in theirs.items())
    return +found


def _values(rows: Block, names: set[str]) -> dict[tuple[str, int], set[str]]:
    """By sensor and time. They are text, since the NaN of a dose that was taken must equal itself."""
    found: dict[tuple[str, int], set[str]] = {}
    for number, name in enumerate(rows.names):
        if name in names:
            own = rows.sensor == number
            for micros, value in zip(rows.micros[own].tolist(), rows.value[own].tolist(), strict=True):
                found.setdefault((name, micros), set()).add(f"{value:.1f}")
    return found
