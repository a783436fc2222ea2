"""How an import differs from earlier ones in its vital signs, doses and scores, as a corrected sheet does."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from hearthwatch.model.clinical import Score
from hearthwatch.model.entries import ScoreEntry
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import VITALS
from hearthwatch.model.words.spells import SLEEP_BY_SPELL, STEPS_BY_SLOT, WORN_PULSE
from hearthwatch.service.imports.import_rows import Offer
from hearthwatch.store import entries
from hearthwatch.store.chunks import stretches, supplies
from hearthwatch.store.chunks.block import Block
from hearthwatch.store.chunks.shapes import FIXES, READINGS
from hearthwatch.store.imports import Import, State

_REVISED = (SLEEP_BY_SPELL, STEPS_BY_SLOT, WORN_PULSE)  # by each export, which the timeline settles
_REPEATS_PER_CORRECTION = 3  # at least; two sheets that agree less, as a morning's and an evening's do, are both kept


class Conflict(NamedTuple):
    values: int  # that the earlier import has otherwise, for the same measure and time
    is_corrected: bool  # all else that it has is repeated, so the new one can take its place


def conflicts(connection: Connection, person: int, offer: Offer, earlier: Sequence[Import]) -> dict[int, Conflict]:
    """By import."""
    differing = _differing_scores(connection, person, offer, earlier)
    differing += _differing_readings(connection, person, offer, earlier)
    return {
        one.id: Conflict(differing[one.id], _is_corrected(connection, person, offer, one, differing[one.id]))
        for one in earlier
        if differing[one.id]
    }


def _is_corrected(connection: Connection, person: int, offer: Offer, record: Import, differing: int) -> bool:
    if record.state is not State.DONE or supplies.days_of(connection, person, FIXES, record.id):
        return False
    scores = _scores_in(connection, person, record)
    held, repeated = len(scores), len(set(scores) & set(offer.scores))
    for first, last in stretches.cut_days(supplies.days_of(connection, person, READINGS, record.id)):
        held += len(
            supplies.rows_of(READINGS, supplies.in_days(connection, person, READINGS, first, last), by=record.id)
        )
    for part, supplied in _beside_supplies(connection, person, offer):
        repeated += int(READINGS.among(supplies.rows_of(READINGS, supplied, by=record.id), part).sum())
    return held == repeated + differing and repeated >= _REPEATS_PER_CORRECTION * differing


def _scores_in(connection: Connection, person: int, record: Import) -> list[Score]:
    stored = entries.load(connection, person, ScoreEntry) if record.trace.scores else ()
    own = (one.entry for one in stored if one.id in record.trace.scores)
    return [Score(entry.on, entry.test, entry.value) for entry in own if isinstance(entry, ScoreEntry)]


def _differing_scores(connection: Connection, person: int, offer: Offer, earlier: Sequence[Import]) -> Counter[int]:
    given, tested = set(offer.scores), {(score.day, score.test) for score in offer.scores}
    return Counter(
        record.id
        for record in (earlier if given else ())
        for score in _scores_in(connection, person, record)
        if (score.day, score.test) in tested and score not in given
    )


def _differing_readings(connection: Connection, person: int, offer: Offer, earlier: Sequence[Import]) -> Counter[int]:
    found: Counter[int] = Counter()
    written = {
        entry.clues.name
        for entry in offer.entries.values()
        if entry.sensor.kind in (*VITALS, Kind.DOSE) and not entry.clues.name.endswith(_REVISED)
    }
    for part, supplied in _beside_supplies(connection, person, offer) if written and earlier else ():
        given = _values(part, written)
        for number in {supply.by for supply in supplied if given} & {record.id for record in earlier}:
            theirs = _values(supplies.rows_of(READINGS, supplied, by=number), written)
            found[number] += sum(not values & given.get(key, values) for key, values in theirs.items())
    return found


def _beside_supplies(
    connection: Connection, person: int, offer: Offer
) -> Iterator[tuple[Block, list[supplies.Supply]]]:
    """Each stretch of the offer's readings, with what imports supplied in its days."""
    for shape, rows in offer.rows():
        for first, last, part in stretches.cut(shape, rows) if shape is READINGS else ():
            yield part, supplies.in_days(connection, person, READINGS, first, last)


def _values(rows: Block, names: set[str]) -> dict[tuple[str, int], set[str]]:
    """By sensor and time. They are text, since the NaN of a dose that was taken must equal itself."""
    found: dict[tuple[str, int], set[str]] = {}
    for number, name in enumerate(rows.names):
        if name in names:
            own = rows.sensor == number
            for micros, value in zip(rows.micros[own].tolist(), rows.value[own].tolist(), strict=True):
                found.setdefault((name, micros), set()).add(f"{value:.1f}")
    return found
