"""The queue as one viewer sees it: alarms first, then other alerts, then those of an incident; each oldest first."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, case, exists, func, select, true, tuple_

from hearthwatch.model.alert import ALARMS
from hearthwatch.model.clock import MINUTE
from hearthwatch.model.errors import NotFoundError
from hearthwatch.service.audience import teams
from hearthwatch.service.audience.tickets import IS_OPEN
from hearthwatch.service.desk import claims
from hearthwatch.service.desk.follow_ups import OF_ALERT
from hearthwatch.service.rights.access import Access, Role, Viewer, known_to, people_of
from hearthwatch.store import schema
from hearthwatch.store.database import Record
from hearthwatch.store.schema import accounts, alerts, people, team_members, tickets

OVERDUE = 10 * MINUTE  # an alert that has waited this long is shown to every team
WHAT = "an urgent alert, at the desk"  # in the access log
_RANK = case((tickets.c.cause.in_(sorted(ALARMS)), 0), (tickets.c.is_grouped, 2), else_=1)
_ORDER = (_RANK, tickets.c.queued_at, tickets.c.alert_id)
_JOINED = tickets.join(people).join(alerts, OF_ALERT)
_TEAM = select(schema.teams.c.name).where(schema.teams.c.id == teams.TEAM_ID).correlate(people).scalar_subquery()
_ROWS = select(
    *(column for column in tickets.c if column.name != "team"),
    *(alerts.c[name] for name in ("topic", "raised_at", "lines", "correction", "acknowledged_at", "acknowledged_by")),
    alerts.c.closed_at.label("ended_at"),
    _RANK.label("rank"),
    _TEAM.label("team"),
).select_from(_JOINED)


class Part(StrEnum):
    ALL = "all"
    WAITING = "waiting"  # and in no incident
    GROUPED = "grouped"  # and waiting
    MINE = "mine"
    OTHERS = "others"  # claimed by someone else


class Entry(NamedTuple):
    access: Access
    ticket: Record  # with a few columns of its alert


class View(NamedTuple):
    viewer: Viewer
    among: ColumnElement[bool]

    def counts(self, connection: Connection) -> dict[Part, int]:
        counted = select(*(func.count().filter(self._is_in(part)) for part in Part)).select_from(_JOINED)
        return dict(zip(Part, connection.execute(counted.where(self.among)).one(), strict=True))

    def entries(
        self, connection: Connection, part: Part, most: int, after: tuple[int, float, str] = (0, 0.0, ""), skip: int = 0
    ) -> list[Entry]:
        chosen = _ROWS.where(self.among, self._is_in(part), tuple_(*_ORDER) > after)
        rows = connection.execute(chosen.order_by(*_ORDER).offset(skip).limit(most)).all()
        seen = people_of(connection, self.viewer, among=[row.person_id for row in rows]) if rows else []
        by_id = {access.person.id: access for access in seen}
        return [Entry(by_id[row.person_id], row) for row in rows if row.person_id in by_id]

    def _is_in(self, part: Part) -> ColumnElement[bool]:
        is_waiting, is_mine = tickets.c.returns_at.is_(None), tickets.c.claimer_id.is_not_distinct_from(self.viewer.id)
        return {
            Part.ALL: true(),
            Part.WAITING: is_waiting & ~tickets.c.is_grouped,
            Part.GROUPED: is_waiting & tickets.c.is_grouped,
            Part.MINE: ~is_waiting & is_mine,
            Part.OTHERS: ~is_waiting & ~is_mine,
        }[part]


def view(connection: Connection, viewer: Viewer, now: float, all_teams: bool = False, strictly: bool = False) -> View:
    """A member of a team sees its alerts and, unless `strictly`, any that another team is not answering."""
    claims.require_staff(viewer)
    among = IS_OPEN & known_to(viewer) & (tickets.c.organisation_id == people.c.organisation_id)
    if viewer.organisation_id is not None:
        among &= tickets.c.organisation_id == viewer.organisation_id
    own = teams.joined_by(connection, viewer)
    if all_teams or not own or viewer.role is Role.ADMIN:
        return View(viewer, among)
    if strictly:
        return View(viewer, among & (teams.TEAM_ID.in_(own) | (tickets.c.claimer_id == viewer.id)))
    members = select(team_members.c.team_id).join(accounts).where(accounts.c.disabled_at.is_(None))
    is_unstaffed = ~exists(members.where(team_members.c.team_id == schema.teams.c.id))
    unstaffed = select(schema.teams.c.id).where(schema.teams.c.organisation_id == viewer.organisation_id, is_unstaffed)
    is_overdue = tickets.c.returns_at.is_(None) & ~tickets.c.is_grouped & (tickets.c.queued_at <= now - OVERDUE)
    is_theirs = teams.TEAM_ID.in_([*own, *connection.scalars(unstaffed)]) | (tickets.c.claimer_id == viewer.id)
    return View(viewer, among & (is_overdue | is_theirs))


def entry_of(connection: Connection, access: Access, alert: str) -> Entry:
    """Its latest ticket, open or closed."""
    claims.require_staff(access.viewer)
    theirs = _ROWS.where(tickets.c.person_id == access.person.id, tickets.c.alert_id == alert)
    theirs = theirs.where(tickets.c.organisation_id == access.person.organisation_id)
    if row := connection.execute(theirs.order_by(tickets.c.number.desc()).limit(1)).first():
        return Entry(access, row)
    raise NotFoundError(claims.NOT_QUEUED)
