"""Which messages go next. It reads only the head of each queue, however long that is."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, bindparam, select, union_all

from hearthwatch.service.messages.outbox import Progress
from hearthwatch.store.schema import outbox

HEAD = 64  # messages

_earlier = outbox.alias()
# The end of an alert must not overtake its start.
_OVERTAKES = select(_earlier.c.id).where(
    *(_earlier.c[name] == outbox.c[name] for name in ("person_id", "alert_id", "channel_id")),
    _earlier.c.id < outbox.c.id,
    _earlier.c.due_at.is_not(None),
)


class Due(NamedTuple):
    id: int
    channel: int
    is_urgent: bool
    is_grouped: bool | None
    state: str

    @property
    def was_leased(self) -> bool:
        return self.state == Progress.SENDING


def _head(is_urgent: bool, is_grouped: bool | None) -> Select[*tuple[Any, ...]]:
    due = select(outbox.c.id, outbox.c.channel_id, outbox.c.urgent, outbox.c.is_grouped, outbox.c.state)
    due = due.where(outbox.c.urgent == is_urgent, outbox.c.is_grouped == is_grouped)
    due = due.where(outbox.c.due_at <= bindparam("now"), ~_OVERTAKES.exists())
    due = due.where(outbox.c.channel_id.not_in(bindparam("busy", expanding=True)))
    return select(due.order_by(outbox.c.due_at, outbox.c.id).limit(HEAD).subquery())


_HEADS = union_all(*(_head(urgent, grouped) for urgent in (True, False) for grouped in (None, False, True)))


def next_due(connection: Connection, now: float, busy: Collection[int]) -> list[Due]:
    """Urgent ones first, and of those, first the ones that are no part of a mass outage. `busy` channels must wait."""
    found = (Due(*row) for row in connection.execute(_HEADS, {"now": now, "busy": list(busy)}))
    return sorted(found, key=lambda one: (not one.is_urgent, bool(one.is_grouped), one.id))
