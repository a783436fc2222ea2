"""What an import offers for one person: its rows as the store keeps them, and a survey made before any is stored."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from hearthwatch.formats.gathering import Gathered
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clinical import Score
from hearthwatch.model.fixes import FIX_NAMES, NO_FIXES
from hearthwatch.model.guess import sensor_key, temperature_scale
from hearthwatch.model.meanings.clues import Clues
from hearthwatch.service.receiving.batches import MOST_AHEAD
from hearthwatch.service.receiving.intake import KEPT_IN_A_PAUSE
from hearthwatch.store.chunks.block import MICROS, Block
from hearthwatch.store.chunks.shapes import FIXES, READINGS, Shape
from hearthwatch.store.sensors import StoredSensor


@dataclass
class Survey:
    """Of the rows that may be kept, apart from `rows` and `digest`, which are of all."""

    rows: int = 0
    in_the_future: int = 0
    paused: int = 0
    digest: int = 0
    heard: dict[str, tuple[float, float]] = field(default_factory=dict)  # first and last, by `sensor_key`
    first_at: float | None = None
    last_at: float | None = None

    def absorb(self, *contents: Any) -> None:
        """A checksum, which is too short to give back anything that retention has removed."""
        for content in contents:
            given = content if isinstance(content, np.ndarray) else json.dumps(content, default=repr).encode()
            self.digest = zlib.crc32(given, self.digest)  # type: ignore[arg-type]


class Offer:
    """`known` are the sensors in the store, and `pauses` the person's, each as its start and end."""

    def __init__(
        self,
        found: Gathered,
        name: str,
        known: Mapping[str, StoredSensor],
        pauses: Sequence[tuple[float, float]],
        now: float,
    ) -> None:
        self.clues = {key: _in_celsius(clues) for key, clues in found.clues.get(name, {}).items()}
        self.scores: list[Score] = found.scores.get(name, [])
        self.entries = {key: described(known.get(key), clues) for key, clues in self.clues.items()}
        self._pieces: Callable[[], Iterable[pl.DataFrame]] = lambda: found.pieces(name)
        self._pauses, self._latest_us = pauses, (now + MOST_AHEAD) * MICROS

    def survey(self) -> Survey:
        survey = Survey()
        survey.absorb(sorted(self.clues.items()), self.scores)
        for shape, rows in self._converted():
            survey.rows += len(rows)
            if shape is READINGS:
                survey.absorb(rows.micros, rows.sensor, rows.value, rows.label, rows.labels)
            else:
                survey.absorb(rows)
            is_past, is_unpaused = self._may_keep(shape, rows)
            survey.in_the_future += int((~is_past).sum())
            survey.paused += int((is_past & ~is_unpaused).sum())
            if len(kept := _chosen(rows, is_past & is_unpaused)):
                _note_times(survey, shape, kept)
        return survey

    def rows(self) -> Iterator[tuple[Shape[Any], Any]]:
        """Those that may be kept, each once, in pieces that are in order."""
        for shape, rows in self._converted():
            if len(kept := _chosen(rows, np.logical_and(*self._may_keep(shape, rows)))):
                yield shape, shape.merge(kept)

    def _converted(self) -> Iterator[tuple[Shape[Any], Any]]:
        for piece in _whole_instants(self._pieces()):
            is_fix = piece["sensor"].is_null()
            if not is_fix.all():
                yield READINGS, self._block(piece.filter(~is_fix))
            if is_fix.any():
                yield FIXES, _fixes(piece.filter(is_fix))

    def _may_keep(self, shape: Shape[Any], rows: Any) -> tuple[Flags, Flags]:
        micros = shape.micros_of(rows)
        is_unpaused = np.ones(len(micros), np.bool_)
        for start, end in self._pauses:
            is_unpaused[slice(*micros.searchsorted([start * MICROS, end * MICROS]))] = False
        if shape is READINGS and self._pauses:
            kinds = (self.entries[sensor_key(name)].sensor.kind for name in rows.names)
            is_unpaused |= np.array([kind in KEPT_IN_A_PAUSE for kind in kinds])[rows.sensor]
        return micros <= self._latest_us, is_unpaused

    def _block(self, rows: pl.DataFrame) -> Block:
        names, sensor = _coded(rows["sensor"])
        labels, label = _coded(rows["label"]) if "label" in rows.columns else (("",), np.zeros(len(rows), np.int64))
        value = rows["value"].fill_null(np.nan).to_numpy() + 0.0
        names = tuple(self.entries[sensor_key(name)].clues.name for name in names)
        return Block(rows["time"].dt.epoch("us").to_numpy(), sensor, value, label, names, labels)


def described(entry: StoredSensor | None, clues: Clues) -> StoredSensor:
    """The sensor as it is once a file has said this of it."""
    entry = entry or StoredSensor(Clues(clues.name), np.inf, -np.inf)
    return replace(entry, clues=entry.clues.joined_by_file(clues))


def _whole_instants(pieces: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """So that a row and its repeat are in the same piece, and a dry run counts as the import does."""
    held = None
    for piece in pieces:
        if held is not None:
            if same := int((piece["time"] == held["time"][-1]).sum()):
                held, piece = pl.concat([held, piece[:same]], how="diagonal"), piece[same:]
            if piece.is_empty():
                continue
            yield held
        held = piece
    if held is not None:
        yield held


def _chosen(rows: Any, is_chosen: Flags) -> Any:
    return rows if is_chosen.all() else rows[is_chosen]


def _note_times(survey: Survey, shape: Shape[Any], rows: Any) -> None:
    times = shape.micros_of(rows) / MICROS
    survey.first_at = min(float(times[0]), survey.first_at or np.inf)
    survey.last_at = max(float(times[-1]), survey.last_at or 0.0)
    if shape is READINGS:
        for name, (first, last) in rows.spans().items():
            survey.heard[sensor_key(name)] = (survey.heard.get(sensor_key(name), (first,))[0], last)


def _in_celsius(clues: Clues) -> Clues:
    """The values have been converted."""
    converted = temperature_scale(clues.hints.get("unit")) in ("F", "K")
    return replace(clues, hints=clues.hints | {"unit": "°C"}) if converted else clues


def _coded(column: pl.Series) -> tuple[tuple[str, ...], Ints]:
    column = column.cast(pl.Categorical).fill_null("")
    used, codes = column.unique(), column.to_physical().to_numpy()
    ordered = sorted(zip(used.to_list(), used.to_physical().to_list(), strict=True))
    numbers = np.zeros(int(codes.max()) + 1, np.int64)
    numbers[[code for _, code in ordered]] = np.arange(len(ordered))
    return tuple(text for text, _ in ordered), numbers[codes]


def _fixes(rows: pl.DataFrame) -> Floats:
    fixed = np.full((len(rows), NO_FIXES.shape[1]), np.nan)
    fixed[:, 0] = rows["time"].dt.epoch("us").to_numpy() / MICROS
    for number, name in enumerate(FIX_NAMES, 1):
        if name in rows.columns:
            fixed[:, number] = rows[name].cast(pl.Float64).to_numpy()
    return fixed
