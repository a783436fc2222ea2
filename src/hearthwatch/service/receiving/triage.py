"""What could raise an urgent alert now, and so is stepped before everything else."""

import math
from collections.abc import Iterable
from enum import IntEnum
from typing import Any

from hearthwatch.model.guess import guess_sensor
from hearthwatch.model.names import MAX_NAME_LENGTH
from hearthwatch.model.sensor import SAFETY_KINDS, Kind, Sensor
from hearthwatch.model.vitals import TOTALS, VITALS
from hearthwatch.service.rows import Row
from hearthwatch.store import monitors
from hearthwatch.store.database import Record
from hearthwatch.store.monitors import Urgency

HOT_C = 45.0  # a room this warm may be on fire
_PRESSING = {Kind.DOOR, *VITALS} - {*TOTALS}


class Weight(IntEnum):
    """How much some readings may matter."""

    ORDINARY = 0
    PRESSING = 1  # they could raise an urgent alert, though nearly all do not
    ALARM = 2  # these go before even the deadlines


def weigh(readings: Iterable[tuple[Sensor, float]]) -> Weight:
    """From each sensor and its highest value."""
    found = Weight.ORDINARY
    for sensor, value in readings:
        if sensor.kind in SAFETY_KINDS or (sensor.kind is Kind.TEMPERATURE and value >= HOT_C):
            return Weight.ALARM
        if sensor.kind in _PRESSING:
            found = Weight.PRESSING
    return found


def is_from_an_alarm(row: Row) -> bool:
    """By its own name and kind alone, for deciding before the database is asked."""
    name, kind = (row.sensor or "")[:MAX_NAME_LENGTH], row.kind and row.kind[:MAX_NAME_LENGTH]
    return guess_sensor(name, kind).kind in SAFETY_KINDS


def queued(monitor: Record, count: int, first: float, weight: Weight, now: float) -> dict[str, Any]:
    """The changes to a monitor for one more row in its inbox, with `count` readings from the time `first`."""
    backlog, closes_a_day = monitor.backlog + count, monitor.closes_at is not None and monitor.closes_at <= now
    urgency = monitors.urgency_of(backlog, now - first, closes_a_day)
    is_pressing = weight > Weight.ORDINARY or monitor.is_on_alert
    changes = monitors.queued(monitor, Urgency.PRESSING if is_pressing and urgency < Urgency.BULK else urgency, now)
    leads_the_uploads = is_pressing and changes["urgency"] == Urgency.BULK
    pressing_at = monitors.AT_ONCE if weight is Weight.ALARM else now if leads_the_uploads else math.inf
    return changes | {
        "received": monitor.received + 1,
        "backlog": backlog,
        "pressing_at": earliest(monitor, pressing_at),
    }


def earliest(monitor: Record, pressing_at: float) -> float | None:
    """The monitor's `pressing_at`, brought forward to this time."""
    found: float = min(pressing_at, math.inf if monitor.pressing_at is None else monitor.pressing_at)
    return found if found < math.inf else None
