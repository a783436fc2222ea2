"""Signs of being unwell that point the same way. Together they are told, though each alone may fall short."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hearthwatch.detectors.base import Closing
from hearthwatch.detectors.evidence import score
from hearthwatch.detectors.vital_change import Moved
from hearthwatch.methods.shift_scan import FIRST, RECENT, USUAL, Z
from hearthwatch.model.alert import Level, Shift
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import KIND_OF_COLUMN, TOTALS
from hearthwatch.timeline.history import DAYS_KEPT, WINDOWS, History
from hearthwatch.timeline.measures import MEASURES, ROWS, from_scale

WITHIN_DAYS = 10  # since each began
LEAST_SCORE = 0.55
TOLD = 1.1  # the most that one sign scores, so that a strong one cannot carry another
EVERYDAY = 0.75  # what steps and a watch's sleep count for, since much else moves them
CLEARLY_RAISED = 37.8  # degrees; or one above the usual
NEEDED = {2: 1.7, 3: 2.1}  # the sum of the scores of the strongest two, or three
# The measures of one group would all move for one reason, so they count once.
OF_THE_BODY = {
    (Kind.BODY_TEMPERATURE, 1): "temperature",
    (Kind.PULSE, 1): "pulse",
    (Kind.RESTING_PULSE, 1): "pulse",
    (Kind.OXYGEN, -1): "oxygen",
    (Kind.SYSTOLIC, -1): "pressure",
    (Kind.SLEEP, -1): "sleep",
    (Kind.STEPS, -1): "activity",
}
# The least change that counts as a sign, however steady the person is. These sizes are our own choice.
LEAST_SIZE = {
    Kind.BODY_TEMPERATURE: 0.5,
    Kind.PULSE: 10,
    Kind.RESTING_PULSE: 5,
    Kind.OXYGEN: 3,
    Kind.SYSTOLIC: 20,
    Kind.SLEEP: 60,
}
LEAST_SHARE = 0.25  # of the usual, for steps and the home's measures
OF_THE_HOME = {
    ("night_bathroom_visits", 1): "bathroom",
    ("bathroom_visits", 1): "bathroom",
    ("bathroom_rate", 1): "bathroom",
    ("night_movements_up", 1): "sleep",
    ("night_room_changes", 1): "sleep",
    ("night_minutes_up", 1): "sleep",
    ("night_movements", 1): "sleep",
    ("night_trips", 1): "sleep",
    ("day_rest_minutes", 1): "activity",
    ("movements_an_hour", -1): "activity",
}
_MEASURED = {"temperature", "pulse", "oxygen", "pressure"}  # one of these must be among the signs


class Sign(NamedTuple):
    group: str
    onset: int
    shift: Shift


def signs_together(moves: Iterable[Moved], closing: Closing, history: History) -> tuple[list[Sign], Level] | None:
    """The signs, strongest first, if they are enough."""
    today = closing.day.number
    signs = [Sign(OF_THE_BODY[one[:2]], one.onset, one.shift) for one in moves if one[:2] in OF_THE_BODY]
    if not any(sign.group in _MEASURED and _counts(sign) for sign in signs):
        return None
    best: dict[str, Sign] = {}
    for sign in sorted(
        [*signs, *_of_the_home(closing), *_told_of_the_home(history)], key=lambda sign: -sign.shift.score
    ):
        if _counts(sign) and today - sign.onset < WITHIN_DAYS:
            best.setdefault(sign.group, sign)
    scores = sorted(map(_weighed, best.values()), reverse=True)
    is_enough = any(len(scores) >= count and sum(scores[:count]) >= total for count, total in NEEDED.items())
    if not (is_enough and best.keys() & _MEASURED):
        return None
    heat = best["temperature"].shift if "temperature" in best else None
    is_feverish = heat and heat.score >= 1 and (heat.recent >= CLEARLY_RAISED or heat.recent >= heat.usual + 1)
    is_urgent = is_feverish and len(scores) >= 3 and scores[1] >= EVERYDAY
    return list(best.values()), Level.URGENT if is_urgent else Level.NOTICE


def _counts(sign: Sign) -> bool:
    shift, kind = sign.shift, KIND_OF_COLUMN.get(sign.shift.measure)
    least = LEAST_SIZE[kind] if kind in LEAST_SIZE else LEAST_SHARE * shift.usual
    return shift.score >= LEAST_SCORE and round(abs(shift.recent - shift.usual), 6) >= least


def _weighed(sign: Sign) -> float:
    return min(sign.shift.score, TOLD) * (EVERYDAY if KIND_OF_COLUMN.get(sign.shift.measure) in TOTALS else 1)


def _unscaled(level: float, row: int) -> float:
    return float(from_scale(np.full(len(MEASURES), level))[row])


def _told_of_the_home(history: History) -> Iterable[Sign]:
    """The scan says no more of a change once it has been told."""
    for episode in history.changing.values():
        name = MEASURES[episode.lead].name
        if group := OF_THE_HOME.get((name, 1 if episode.recent > episode.usual else -1)):
            recent, usual = (_unscaled(level, episode.lead) for level in (episode.recent, episode.usual))
            yield Sign(group, episode.onset, Shift(name, recent, usual, episode.days, TOLD))


def _of_the_home(closing: Closing) -> Iterable[Sign]:
    found = closing.comparison
    scores = score(found)
    for (name, side), group in OF_THE_HOME.items():
        row = ROWS[name]
        own = np.where((side * found[row, :, Z] > 0) & (WINDOWS < WITHIN_DAYS), scores[row], 0)
        window = int(own.argmax())
        if own[window] > 0:
            recent, usual = (_unscaled(found[row, window, field], row) for field in (RECENT, USUAL))
            onset = closing.day.number - (DAYS_KEPT - 1 - int(found[row, window, FIRST]))
            yield Sign(group, onset, Shift(name, recent, usual, int(WINDOWS[window]), float(own[window])))
