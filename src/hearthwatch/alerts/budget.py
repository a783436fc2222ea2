"""From "alerts a month" to the score that a learnt finding needs."""

from collections.abc import Sequence

from hearthwatch.model.clock import DAY
from hearthwatch.model.context import Limits

MEMORY = 60 * DAY
STEEPNESS = 0.22  # measured on real homes: see docs/figures.md
STEP = 0.25
MOST_STEPS = 1.6


def bar_for(alerts_per_month: float, sent_at: Sequence[float], now: float) -> float:
    """The bar rises for each notice beyond the budget, though never so far as to hide a large change."""
    overspent = sum(time > now - MEMORY for time in sent_at) - alerts_per_month * MEMORY / (30 * DAY)
    usual = float((Limits().alerts_per_month / alerts_per_month) ** STEEPNESS)
    return usual * (1 + STEP * min(max(overspent, 0), MOST_STEPS))
