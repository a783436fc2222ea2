"""An entity's recorded states as columns, and which of them are plain changes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from hearthwatch.formats.columns.values import numbers
from hearthwatch.formats.table import map_distinct
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.hubs.changes import INSTANT
from hearthwatch.model.hubs.ha_entities import TIMED_PRESSES
from hearthwatch.model.hubs.ha_states import Attributes, State, Step
from hearthwatch.model.hubs.signals import Form, Signal

PURGED = State("purged")  # stands for what came before the first state that was kept
_ORDINARY = 1e9  # whether a larger amount makes sense is left to the rules


@dataclass
class States:
    """Consecutive states of one entity, in order of time."""

    entity: str
    at: Floats
    texts: pl.Series
    is_afresh: Flags  # written again, as on a restart, so that the state before says nothing
    before: State = PURGED
    attributes: Sequence[Attributes] = ()  # only where they matter

    def __len__(self) -> int:
        return len(self.at)

    def state(self, row: int) -> State:
        if row < 0:
            return self.before
        text = self.texts.item(row)
        return State(text, self.entity, self.attributes[row]) if self.attributes else State(text, self.entity)

    def step(self, row: int) -> Step:
        return Step(
            self.entity, None if self.is_afresh[row] else self.state(row - 1), self.state(row), self.at.item(row)
        )

    def values(self, signal: Signal) -> Floats:
        """NaN for a press, and for a state that is unknown or makes no sense."""
        if signal.form is Form.PRESS or signal.key.startswith(TIMED_PRESSES):
            return np.full(len(self), np.nan)
        if signal.form is Form.AMOUNT:
            amounts = numbers(self.texts).to_numpy()
            return np.where(np.abs(amounts) < _ORDINARY, amounts, np.nan)
        levels = map_distinct(
            self.texts, lambda text: signal.value_of(text) if State(text).is_known else None, pl.Float64
        )
        return levels.to_numpy()

    def are_plain(self, values: Floats) -> Flags:
        """Whether each goes from one of these `values` to another, with time between and no restart."""
        is_change = (np.abs(np.diff(values)) > 0) & (np.diff(self.at) >= 2 * INSTANT)
        return np.append(False, is_change & ~self.is_afresh[1:])
