"""What is assumed about each measure before a person has been seen, and how much evidence a change needs.

The spreads are rounded medians over the shared TIHM homes (Palermo et al., Scientific Data 2023; CC BY 4.0),
on the scale of `timeline.measures.to_scale`.
"""

from typing import NamedTuple

import numpy as np

from hearthwatch.timeline.history import WINDOWS
from hearthwatch.timeline.measures import MEASURES

NEVER = np.inf


class Prior(NamedTuple):
    up: float  # the z-score that a rise needs
    down: float
    one_day: float = 1.6  # how much more a single day needs


MAIN, LESSER, MINOR = 3.6, 4.2, 4.8
PRIORS = {
    "night_minutes_up": Prior(LESSER, MINOR, 1.0),
    "night_movements": Prior(LESSER, LESSER, 1.0),
    "night_movements_up": Prior(MAIN, MINOR, 1.0),
    "night_trips": Prior(LESSER, MINOR),
    "night_living_minutes": Prior(MAIN, MINOR, 1.0),
    "bedtime": Prior(LESSER, LESSER),
    "rising": Prior(LESSER, LESSER),
    "midsleep": Prior(MAIN, MAIN),
    "sleep_minutes": Prior(LESSER, LESSER),
    "day_rest_minutes": Prior(LESSER, MINOR),
    "day_bedroom_minutes": Prior(LESSER, MINOR),
    "bathroom_visits": Prior(MAIN, MAIN),
    "night_bathroom_visits": Prior(MAIN, MINOR),
    "bathroom_minutes": Prior(LESSER, MINOR),
    "bathroom_visit_minutes": Prior(LESSER, NEVER),
    "bathroom_share": Prior(LESSER, LESSER),
    "kitchen_minutes": Prior(LESSER, LESSER),
    "kitchen_share": Prior(LESSER, LESSER),
    "kitchen_reach": Prior(LESSER, LESSER),
    "fridge_uses": Prior(LESSER, LESSER),
    "morning_kitchen_minutes": Prior(MINOR, LESSER),
    "afternoon_kitchen_minutes": Prior(MINOR, LESSER),
    "evening_kitchen_minutes": Prior(MINOR, LESSER),
    "door_uses": Prior(LESSER, LESSER),
    "outings": Prior(LESSER, LESSER),
    "minutes_out": Prior(LESSER, LESSER),
    "movements_an_hour": Prior(LESSER, MAIN),
    "briskness": Prior(LESSER, MAIN),
    "room_changes_an_hour": Prior(LESSER, LESSER),
    "active_share": Prior(MINOR, LESSER),
    "living_room_minutes": Prior(MINOR, MINOR),
    "morning_movements_an_hour": Prior(MINOR, MINOR),
    "afternoon_movements_an_hour": Prior(LESSER, MINOR),
    "evening_movements_an_hour": Prior(LESSER, MINOR),
}
# Two measures that rise together are also judged together: their names, and the z-score that the pair needs.
PAIRS = (("bathroom_visits", "night_bathroom_visits", 3.2),)

_ROWS = {measure.name: row for row, measure in enumerate(MEASURES)}
_TABLE = np.array([PRIORS[measure.name] for measure in MEASURES])
# A few days' values have heavier tails than the mean of many.
_SHORT = 1 + (_TABLE[:, 2, None] - 1) / WINDOWS**1.5
NEEDED_UP, NEEDED_DOWN = _TABLE[:, 0, None] * _SHORT, _TABLE[:, 1, None] * _SHORT
PAIR_ROWS = np.array([(_ROWS[first], _ROWS[second]) for first, second, _ in PAIRS])
PAIR_NEEDED = np.array([needed * _SHORT[_ROWS[first]] for first, _, needed in PAIRS])
