"""One person's readings, replayed through their monitor up to their last."""

from typing import NamedTuple

import numpy as np

from hearthwatch.analysis.people import Person
from hearthwatch.model.alert import Alert
from hearthwatch.model.arrays import Floats
from hearthwatch.model.context import Context
from hearthwatch.model.timeline import Day
from hearthwatch.monitor import advance, begin, open_days


class Replay(NamedTuple):
    person: Person
    context: Context
    alerts: list[Alert]
    days: list[Day]
    signs: list[Floats]
    learning: bool


def replay(person: Person, context: Context) -> Replay:
    step = advance(begin(person.first_at, context), person.readings, context, person.last_at)
    days = step.days + open_days(step.state, context)
    has_learnt = any(day.baseline is not None and not np.isnan(day.baseline).all() for day in reversed(step.days))
    return Replay(person, context, step.alerts, days, step.signs, not has_learnt)
