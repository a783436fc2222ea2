"""While the cluster is away, the service itself steps those who could have an urgent alert. The rest wait."""

import time
from collections.abc import Callable

from hearthwatch.service.stepping.step import Stepper
from hearthwatch.store import monitors
from hearthwatch.store.database import Database

BEGINS_AFTER, LASTS = 10.0, 3.0  # seconds: without a cluster, and before looking for it again
_AT_A_TIME = 8


def step_pressing(db: Database, clock: Callable[[], float]) -> int:
    """Gives the number of steps. It keeps no state, so the service stays small."""
    stepper, ends_at = Stepper(db, most_days=2), time.monotonic() + LASTS
    tried: set[int] = set()
    while time.monotonic() < ends_at:
        with db.read() as connection:
            due = monitors.due(connection, now := clock(), _AT_A_TIME + len(tried))
        pressing = [one.person for one in due if one.urgency is monitors.Urgency.PRESSING and one.person not in tried]
        if not pressing:
            break
        stepper.step_many(pressing[:_AT_A_TIME], now)
        tried.update(pressing[:_AT_A_TIME])
    return len(tried)
