"""Fits the LSTM. This module needs the `jax` extra, and nothing else imports JAX.

Departure: Williams, Ware and Müller (2018) train for 500 epochs. Here the number of updates is fixed, so that a long
history takes no longer. The optimiser and its rate are our choices.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from hearthwatch.methods import lstm
from hearthwatch.model.arrays import Floats, Ints

BATCH = 64
_RATE, _DECAY, _MOST_GRADIENT = 0.01, 0.05, 1.0
_OPTIMISER = optax.chain(optax.clip_by_global_norm(_MOST_GRADIENT), optax.scale_by_adam())


def fit(sequences: Floats, labels: Ints, classes: int, updates: int, seed: int = 0) -> lstm.Weights:
    """AdamW on random batches, with a rate that falls as a cosine. The time taken depends only on `updates`."""
    rng = np.random.default_rng(seed)
    weights = [jnp.asarray(matrix, jnp.float32) for matrix in lstm.initial(sequences.shape[2], classes, rng)]
    state, sequences = _OPTIMISER.init(weights), sequences.astype(np.float32)
    for rate in (_RATE * (1 + np.cos(np.linspace(0, np.pi, updates))) / 2).tolist():
        rows = rng.integers(len(labels), size=BATCH)
        weights, state = _update(weights, state, sequences[rows], labels[rows], rate)
    return [np.asarray(matrix, np.float64) for matrix in weights]


def _loss(weights: Any, sequences: Any, labels: Any) -> Any:
    logits = lstm.logits(weights, sequences, jnp, jax.lax.scan)
    return optax.softmax_cross_entropy_with_integer_labels(logits, labels).mean()


@jax.jit
def _update(weights: Any, state: Any, sequences: Any, labels: Any, rate: float) -> tuple[Any, Any]:
    steps, state = _OPTIMISER.update(jax.grad(_loss)(weights, sequences, labels), state)
    return [matrix - rate * (step + _DECAY * matrix) for matrix, step in zip(weights, steps, strict=True)], state
