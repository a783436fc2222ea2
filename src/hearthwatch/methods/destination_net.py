"""Where a trip is going, by the LSTM of Williams, Ware and Müller (2018), section 3.3.

Departures: its 10 steps are consecutive points of a category's master, and its classes are the categories. Here the
steps are spread over the whole trip so far, so that they show origin and direction whatever the rate of fixes, and the
classes are the places, with one more for somewhere else.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hearthwatch.methods import lines, lstm
from hearthwatch.methods.geo import from_space, project
from hearthwatch.methods.route_matching import Past, classes_of, outline
from hearthwatch.model.arrays import Floats

FEATURES = 6
UPDATES = 1500
_EXAMPLES, _DETAIL = 20_000, 100
_NEAR_M, _NOISE_M, _SHIFT_M = 300.0, 15.0, 30.0
_BACKWARDS = 0.25
_LARGEST = 1000.0


@dataclass(frozen=True)
class DestinationNet:
    centre: Floats  # latitude and longitude
    places: Floats  # a row of the same for each class but the last
    weights: list[Floats]

    def __post_init__(self) -> None:
        arrays = [self.centre, self.places, *self.weights]
        count = self.places.size // 2
        if [array.shape for array in arrays] != [(2,), (count, 2), *lstm.shapes(FEATURES, count + 1)]:
            raise ValueError("its arrays have the wrong shapes")
        if not all((np.abs(array) < _LARGEST).all() for array in arrays):
            raise ValueError("it holds impossible numbers")

    def chances(self, so_far: Floats) -> Floats:
        """For each place, and last for somewhere else."""
        steps = _flat(outline(so_far, lstm.STEPS), self.centre)
        return np.asarray(lstm.chances(self.weights, _features(steps[None]))[0])


def fit(trips: Sequence[Past], places: Floats, seed: int = 0) -> DestinationNet:
    """Learns from first parts of every length, with noise added, and now and then reversed. Needs the `jax` extra."""
    from hearthwatch.methods import lstm_training

    rng, outlines = np.random.default_rng(seed), np.array([outline(trip.fixes, _DETAIL) for trip in trips])
    centre = lines.on_earth(np.median(outlines[:, 0], axis=0, keepdims=True))[0]
    which, backwards = rng.integers(len(trips), size=_EXAMPLES), rng.random(_EXAMPLES) < _BACKWARDS
    shares = rng.uniform(0.1, 1, (_EXAMPLES, 1)) * np.linspace(0, 1, lstm.STEPS)
    rows = np.rint(np.where(backwards[:, None], 1 - shares, shares) * (_DETAIL - 1)).astype(np.int64)
    steps = _flat(outlines, centre)[which[:, None], rows]
    steps += rng.normal(0, _NOISE_M, steps.shape) + rng.normal(0, _SHIFT_M, (_EXAMPLES, 1, 2))
    labels = classes_of(trips, places)[which, np.where(backwards, 0, 1)]
    weights = lstm_training.fit(_features(steps), labels, len(places) + 1, UPDATES, seed)
    return DestinationNet(centre, places, weights)


def _flat(points: Floats, centre: Floats) -> Floats:
    return np.stack(project(*from_space(points), *centre), axis=-1)


def _features(steps: Floats) -> Floats:
    """Each step's position, its offset from the first and its offset from the one before."""
    offsets = (steps, steps - steps[:, :1], 5 * np.diff(steps, axis=1, prepend=steps[:, :1]))
    return np.concatenate([_shrunk(offset) for offset in offsets], axis=-1)


def _shrunk(offsets: Floats) -> Floats:
    """Long offsets shrink to their logarithm, so that one far journey does not squeeze all walks into a dot."""
    length = np.maximum(np.linalg.norm(offsets, axis=-1, keepdims=True), 1e-9)
    return np.asarray(offsets * np.arcsinh(length / _NEAR_M) / length)
