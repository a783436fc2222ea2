"""Puts Home Assistant's recorded states through the live source's rules, and gives the readings as frames."""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from hearthwatch.formats.export import BATCH_ROWS, Notes
from hearthwatch.formats.exports.ha_columns import States
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.model.context import Gap
from hearthwatch.model.hubs.changes import INSTANT, Changes, Track
from hearthwatch.model.hubs.ha_readings import Position, Reader, fixes_of
from hearthwatch.model.hubs.ha_states import Step
from hearthwatch.model.hubs.signals import Form, Signal
from hearthwatch.model.sensor import Kind

NO_USE = "states of entities that say nothing of the person or their safety"
NO_CHANGE = "states that are no change: first states, restarts and changes of attributes"
UNAVAILABLE = "the sensor was unavailable or gave no reading"
SHORTEST_GAP = 2 * MINUTE

_TEXTS = dict.fromkeys(("sensor", "kind", "room", "unit"), pl.Categorical)
_FIXES = dict.fromkeys(Position._fields, pl.Float64)
_WIDTH = 3  # of a row: its time, its value, and the number of its texts


@dataclass
class Replay:
    """Of one file. Each entity's states come together, in order of time.

    Most states are plain changes, such as from off to on. Once the rules have passed a state on just as it is, they
    would do the same with each plain change that follows. Those are taken together, and the rules resume after them.
    """

    notes: Notes
    knows_kinds: bool  # from device classes; otherwise they are guessed from names, as in any table
    began: float  # a button's last press before this is not news
    corrected: dict[str, Kind] = field(default_factory=dict)
    _rows: "array[float]" = field(default_factory=lambda: array("d"))
    _texts: dict[tuple[str | None, ...], int] = field(default_factory=dict)
    _heard: list[Gap] = field(default_factory=list)
    _heard_since: float | None = None  # of the entity in hand

    def tell(self, signal: Signal, at: float, value: float | None) -> None:
        self._rows.extend((at, math.nan if value is None else value, self._number_of(signal)))

    def save(self) -> None:
        """Nothing outlasts the file."""

    def readings(self, signal: Signal, stretches: Iterable[States]) -> Iterator[pl.DataFrame]:
        reader = Reader(Changes(self, {}), self.began, self.began)
        for states in stretches:
            self._take(reader, signal, states)
            yield from self._full_batch()
        self._stop_hearing(signal, math.inf)

    def activations(self, signal: Signal, times: Floats) -> Iterator[pl.DataFrame]:
        """For a sensor that never says "off"."""
        self._tell_all(signal, times, np.ones(len(times)))
        self._heard_since = self.began
        self._stop_hearing(signal, math.inf)
        return self._full_batch()

    def rest(self) -> pl.DataFrame:
        times, values, numbers = np.frombuffer(self._rows).reshape(-1, _WIDTH).T
        texts = pl.DataFrame([*self._texts], _TEXTS, orient="row").select([*_TEXTS] if self.knows_kinds else "sensor")
        self._rows, self._texts = array("d"), {}
        rows = texts[numbers.astype(np.int64)].with_columns(time=times, value=pl.Series(values, nan_to_null=True))
        return _timed(rows)

    def fixes(self, stretches: Iterable[States]) -> Iterator[pl.DataFrame]:
        for states in stretches:
            found = [fix for row in range(len(states)) for fix in fixes_of(states.step(row))]
            self.notes.skip("states of a tracker with no new position", len(states) - len(found))
            yield _timed(pl.DataFrame(found, _FIXES, orient="row", strict=False))

    def _take(self, reader: Reader, signal: Signal, states: States) -> None:
        values, tracks = states.values(signal), reader.changes.tracks
        others, row = [*np.flatnonzero(~states.are_plain(values)).tolist(), len(states)], 0
        while row < len(states):
            self._put_through(reader, signal, step := states.step(row))
            start, stop = row + 1, others[bisect_left(others, row + 1)]
            if start < stop and _rests_at(reader.changes.track(signal), values[row], step.at):
                self._tell_all(signal, states.at[start:stop], values[start:stop])
                row = stop - 1
                tracks[signal.key] = Track(values.item(row), values.item(row), states.at.item(row))
            row += 1

    def _put_through(self, reader: Reader, signal: Signal, step: Step) -> None:
        told = len(self._rows)
        if not reader.read(signal, step):
            self.notes.skip("value not understood")
        elif len(self._rows) == told:
            self.notes.skip(NO_CHANGE if step.new.is_known else UNAVAILABLE)
        if step.new.is_known:
            self._heard_since = self._heard_since or step.at
        elif step.new.state == "unavailable":
            self._stop_hearing(signal, step.at)

    def _tell_all(self, signal: Signal, times: Floats, values: Floats) -> None:
        cut = np.round(times * 1e6) // 1000 / 1000  # as by `to_millisecond`
        self._rows.frombytes(np.column_stack((cut, values, np.full(len(cut), self._number_of(signal)))).tobytes())

    def _number_of(self, signal: Signal) -> int:
        return self._texts.setdefault(signal.texts, len(self._texts))

    def _full_batch(self) -> Iterator[pl.DataFrame]:
        if len(self._rows) >= _WIDTH * BATCH_ROWS:
            yield self.rest()

    def _stop_hearing(self, signal: Signal, at: float) -> None:
        if self._heard_since and signal.shows_life and signal.form is not Form.PRESS:
            self._heard.append(Gap(self._heard_since, at))
        self._heard_since = None

    def watched(self, runs: Iterable[Gap]) -> list[Gap]:
        """The parts of these in which some sign of life could have been recorded."""
        heard = _merged(self._heard)
        both = (Gap(max(run.start, one.start), min(run.end, one.end)) for run in runs for one in heard)
        return [span for span in both if span.start <= span.end]


def note_gaps(notes: Notes, watched: Iterable[Gap], whole: Iterable[Gap]) -> None:
    """`whole` has each file's first and last time. All else between them is unwatched, and so is not stillness."""
    times, spans = [time for span in whole for time in span], _merged(watched)
    if not spans:
        return
    starts, ends = [min(times), *(span.end for span in spans)], [*(span.start for span in spans), max(times)]
    # A gap begins after the last reading, since one inside it would show that some sensors were still heard.
    gaps = [Gap(start + INSTANT, end) for start, end in zip(starts, ends, strict=True) if end - start > SHORTEST_GAP]
    if gaps:
        hours = sum(gap.end - gap.start for gap in gaps) / HOUR
        notes.gaps += gaps
        notes.guess(f"For {hours:,.1f} hours no motion or door sensor was being recorded. That is not stillness.")


def _merged(spans: Iterable[Gap]) -> list[Gap]:
    merged: list[Gap] = []
    for span in sorted(spans):
        if span.start <= (merged[-1].end if merged else -math.inf):
            merged[-1] = Gap(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def _rests_at(track: Track, value: float, at: float) -> bool:
    """Whether this value was told, and nothing is held back or put off."""
    return track.value == track.told == value and max(track.at, track.settles_at) <= at


def _timed(rows: pl.DataFrame) -> pl.DataFrame:
    micros = (pl.col("time") * 1000).round().cast(pl.Int64, strict=False) * 1000
    return rows.with_columns(time=micros.cast(pl.Datetime("us", "UTC")))
