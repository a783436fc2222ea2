"""A stacked LSTM that sorts short sequences into classes. It runs with NumPy; `lstm_training` fits it with JAX.

As in Williams, Ware and Müller (2018): cells like TensorFlow's `BasicLSTMCell`, 64 units, 10 steps. The paper does not
say how many cells are stacked; here there are two. The last step's output feeds a softmax.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from hearthwatch.model.arrays import Floats

UNITS, STEPS, LAYERS = 64, 10, 2
_FORGET_BIAS = 1.0

Weights = list[Floats]  # a matrix for each layer and one for the output; each one's last row is its bias


def shapes(features: int, classes: int) -> list[tuple[int, int]]:
    widths = [features] + [UNITS] * LAYERS
    return [(given + UNITS + 1, 4 * units) for given, units in pairwise(widths)] + [(UNITS + 1, classes)]


def initial(features: int, classes: int, rng: np.random.Generator) -> Weights:
    """Glorot's uniform weights, and biases of 0."""
    weights = [rng.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape)) for shape in shapes(features, classes)]
    for matrix in weights:
        matrix[-1] = 0
    return weights


def _scan(step: Callable[[Any, Any], Any], state: Any, inputs: Any) -> tuple[Any, Any]:
    """What `jax.lax.scan` does, for NumPy."""
    outputs = []
    for given in inputs:
        state, output = step(state, given)
        outputs.append(output)
    return state, np.stack(outputs)


def logits(weights: Weights, sequences: Any, xp: Any = np, scan: Any = _scan) -> Any:
    """From (sequences, steps, features) to (sequences, classes).

    For training, `xp` is `jax.numpy` and `scan` is JAX's, which compiles one step and not each of them.
    """
    steps = sequences.swapaxes(0, 1)
    for matrix in weights[:-1]:
        blank = xp.zeros((len(sequences), matrix.shape[1] // 4))
        _, steps = scan(partial(_cell, matrix, xp), (blank, blank), steps)
    return steps[-1] @ weights[-1][:-1] + weights[-1][-1]


def _cell(matrix: Any, xp: Any, state: tuple[Any, Any], given: Any) -> tuple[tuple[Any, Any], Any]:
    output, memory = state
    gates = xp.concatenate([given, output], axis=1) @ matrix[:-1] + matrix[-1]
    admit, new, forget, show = xp.split(gates, 4, axis=1)
    memory = memory * _sigmoid(forget + _FORGET_BIAS, xp) + _sigmoid(admit, xp) * xp.tanh(new)
    output = xp.tanh(memory) * _sigmoid(show, xp)
    return (output, memory), output


def chances(weights: Weights, sequences: Floats) -> Floats:
    """The probability of each class, in a row for each sequence.

    >>> chances(initial(2, 4, np.random.default_rng(0)), np.zeros((1, STEPS, 2))).tolist()
    [[0.25, 0.25, 0.25, 0.25]]
    """
    scores = logits(weights, sequences)
    odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def _sigmoid(x: Any, xp: Any) -> Any:
    return 0.5 + 0.5 * xp.tanh(x / 2)
