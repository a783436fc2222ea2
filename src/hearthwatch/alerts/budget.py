"""From "alerts a month" to the score that a learnt finding needs."""

from collections.abc import Sequence

from hearthwatch.model.alert import Topic
from hearthwatch.model.clock import DAY
from hearthwatch.model.context import Feedback

MEMORY = 60 * DAY
# On real homes, a bar of 1 gives this many notices a month; a rate of r needs (RATE_AT_ONE / r) ** STEEPNESS.
RATE_AT_ONE, STEEPNESS = 0.6, 0.22
STEP = 0.25
MOST_STEPS = 1.6
FEEDBACK_LASTS, FEEDBACK_STEP, FEEDBACK_RANGE = 90 * DAY, 1.15, (-1, 3)


def bar_for(alerts_per_month: float, sent_at: Sequence[float], now: float) -> float:
    """The bar rises for each notice beyond the budget, though never so far as to hide a large change."""
    overspent = sum(time > now - MEMORY for time in sent_at) - alerts_per_month * MEMORY / (30 * DAY)
    usual = float((RATE_AT_ONE / alerts_per_month) ** STEEPNESS)
    return usual * (1 + STEP * min(max(overspent, 0), MOST_STEPS))


def heed(feedback: Sequence[Feedback], topic: Topic, now: float) -> float:
    """What a topic's bar is multiplied by: more for each recent notice that was not useful, less for one that was."""
    recent = [said for said in feedback if said.learnt and said.topic is topic and 0 <= now - said.at < FEEDBACK_LASTS]
    steps = sum(-1 if said.useful else 1 for said in recent)
    return FEEDBACK_STEP ** min(max(steps, FEEDBACK_RANGE[0]), FEEDBACK_RANGE[1])
