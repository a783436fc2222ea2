"""How much evidence a change in each measure needs, and how much there is.

The thresholds were chosen on the shared TIHM homes (Palermo et al., Scientific Data 2023; CC BY 4.0). A measure
that is steady in untouched homes needs less than one that a moved sensor or a busy week can shift.
"""

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.methods.shift_scan import RECENT, USUAL, Z
from hearthwatch.model.alert import Topic
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.timeline.history import WINDOWS
from hearthwatch.timeline.measures import ROWS, SPREADS, TOPIC_ROWS

LOW, MIDDLE, HIGH, NEVER = 3.0, 3.6, 4.6, np.inf
# The z-score that a rise and a fall need over ten days or more. A measure that is not listed needs MIDDLE.
NEEDED = {
    "night_minutes_up": (MIDDLE, HIGH),
    "night_movements": (HIGH, HIGH),
    "night_room_changes": (HIGH, HIGH),
    "night_movements_up": (HIGH, HIGH),
    "night_trips": (MIDDLE, HIGH),
    "night_kitchen_minutes": (LOW, NEVER),
    "night_door_uses": (MIDDLE, NEVER),
    "midday": (3.9, MIDDLE),
    "activity_centre": (3.4, 3.4),
    "bedtime": (3.9, 3.9),
    "day_rest_minutes": (LOW, NEVER),
    "day_bedroom_minutes": (3.9, HIGH),
    "bathroom_visits": (MIDDLE, LOW),
    "night_bathroom_visits": (4.0, HIGH),
    "night_bathroom_trips": (4.0, NEVER),
    "bathroom_minutes": (HIGH, LOW),
    "bathroom_visit_minutes": (5.0, MIDDLE),
    "bathroom_rate": (HIGH, MIDDLE),
    "kitchen_minutes": (LOW, LOW),
    "kitchen_share": (LOW, HIGH),
    "kitchen_reach": (HIGH, MIDDLE),
    "fridge_uses": (HIGH, MIDDLE),
    "morning_kitchen_minutes": (LOW, HIGH),
    "afternoon_kitchen_minutes": (LOW, HIGH),
    "door_uses": (LOW, LOW),
    "outings": (HIGH, MIDDLE),
    "long_outings": (LOW, LOW),
    "minutes_out": (HIGH, LOW),
    "movements_an_hour": (HIGH, MIDDLE),
    "room_changes_an_hour": (5.0, 5.0),
    "active_share": (HIGH, HIGH),
    "pace": (NEVER, LOW),  # a rise is company, or is seen in the other measures
    "living_room_minutes": (LOW, 6.0),
    "evening_briskness": (LOW, MIDDLE),
    "evening_room_changes": (LOW, HIGH),
    "morning_movements_an_hour": (LOW, LOW),
    "afternoon_movements_an_hour": (LOW, HIGH),
    "evening_movements_an_hour": (LOW, LOW),
    "visits": (NEVER, 6.0),  # inferred from doors, so staying in looks much the same
    "calls": (NEVER, MIDDLE),
    "messages": (NEVER, MIDDLE),
    "contacts": (NEVER, MIDDLE),
    "night_counts": (MIDDLE, HIGH),
    "night_bathroom_hours": (LOW, NEVER),
}
# A few odd days are common, so each of the WINDOWS multiplies the need.
BRIEF = np.array([2.56, 1.84, 1.54, 1.38, 1.26, 1.1, 1, 1, 1, 1])
# Restless nights are told sooner: these rises need this much after one night, and little extra after two or three.
ONE_NIGHT = {
    "night_movements": 4.2,
    "night_room_changes": 4.2,
    "night_movements_up": 6.5,
    "night_minutes_up": NEVER,
    "night_kitchen_minutes": 9.0,
}
NIGHTS = np.array([np.nan, 1.25, 1.1, 1.05, 1, 1, 1, 1, 1, 1])
# More trips to the bathroom can be an infection, which cannot wait; a slow drift in them can.
INFECTION = 2.62 * np.array([1.9, 1.25, 1.1, 1.05, 1, 1.14, 1.3, 1.48, 1.52, 1.52])
NIGHT_ONLY = np.where((WINDOWS > 1) & (WINDOWS < 5), 1.25, 1)  # a few bad nights, with no rise by day
PAIRS = (("bathroom_rate", "night_bathroom_trips"), ("bathroom_rate", "night_bathroom_visits"))
# A share also moves when everything else does, so it counts only if its own amount moved the same way.
# After a day spent mostly out the amount is unknown, and the share stands alone.
WITNESSES = {"kitchen_share": "kitchen_minutes", "kitchen_reach": "kitchen_minutes", "bathroom_rate": "bathroom_visits"}
WITNESS_Z = 1.5


def _needs() -> tuple[Floats, Floats]:
    up, down = np.array([NEEDED.get(name, (MIDDLE, MIDDLE)) for name in ROWS]).T[:, :, None] * BRIEF
    for name, one_night in ONE_NIGHT.items():
        up[ROWS[name]] = np.where(WINDOWS == 1, one_night, NEEDED[name][0] * NIGHTS)
    up[ROWS["night_bathroom_visits"]] = up[ROWS["night_bathroom_trips"]] = INFECTION * NIGHT_ONLY
    down[TOPIC_ROWS[Topic.SOCIAL], :] *= np.where(WINDOWS < 7, NEVER, 1)  # a few quiet days are no withdrawal
    return up, down


NEEDED_UP, NEEDED_DOWN = _needs()
# A very regular person's trifle is still a trifle. On a logarithmic scale, 0.13 is about an eighth.
LEAST_SHIFT = np.maximum(SPREADS[:, None] * np.where(WINDOWS <= 5, 1.0, 0.7), 0.13)
_WITNESSES = np.array([ROWS[WITNESSES.get(name, name)] for name in ROWS])
_PAIRS = np.array([[ROWS[name] for name in pair] for pair in PAIRS])


@compiled
def _score(
    found: Floats, up: Floats, down: Floats, least: Floats, witnesses: Ints, pairs: Ints, both: Floats
) -> Floats:
    z = found[:, :, Z]
    scores = np.zeros(z.shape)
    for w in range(z.shape[1]):
        for row in range(z.shape[0]):
            is_sizeable = abs(found[row, w, RECENT] - found[row, w, USUAL]) >= least[row, w]
            if is_sizeable and not z[witnesses[row], w] * np.sign(z[row, w]) < WITNESS_Z:
                scores[row, w] = max(z[row, w] / up[row, w], -z[row, w] / down[row, w])
        for n in range(len(pairs)):
            first, second = pairs[n, 0], pairs[n, 1]
            has_risen = found[second, w, RECENT] - found[second, w, USUAL] >= 0.75 * least[second, w]
            if has_risen and z[first, w] > 0 and not z[witnesses[first], w] <= 0.5:
                together = min((z[first, w] + z[second, w]) / np.sqrt(2), 1.7 * min(z[first, w], z[second, w]))
                scores[first, w] = max(scores[first, w], together / both[w])
                scores[second, w] = max(scores[second, w], together / both[w])
    return scores


def score(found: Floats) -> Floats:
    """For each measure and window of a scan, the evidence as a share of what is needed."""
    return _score(found, NEEDED_UP, NEEDED_DOWN, LEAST_SHIFT, _WITNESSES, _PAIRS, INFECTION)
