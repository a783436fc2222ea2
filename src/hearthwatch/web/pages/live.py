"""What the pages that keep themselves up to date share."""

from datetime import datetime
from functools import partial
from typing import Any

from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.model.errors import NotFoundError
from hearthwatch.reports import words
from hearthwatch.service.rights import access, glances
from hearthwatch.service.rights.access import Access, Act
from hearthwatch.service.status import moment
from hearthwatch.store import alerts
from hearthwatch.store.people import Person
from hearthwatch.web.pages.page import Page
from hearthwatch.web.visit import Subject


def look(page: Page, subject: Subject, what: str) -> Access:
    """Opening a page is always logged. Its updates are checked each time, and logged only now and then."""
    visit = page.visit
    if "x-update" in page.request.headers:
        with visit.gate.hub.db.read() as connection:
            try:
                person = subject if isinstance(subject, int) else alerts.owner_of(connection, subject)
                allowed = access.require(connection, visit.viewer, person, Act.SEE_ALERTS)
                if not glances.unlogged(connection, [allowed], what, visit.now):
                    return allowed
            except NotFoundError:
                pass  # `Visit` words the refusal
    return visit.look(subject, Act.SEE_ALERTS, what)


def ago(time: float, now: float) -> str:
    for unit, name, least in ((DAY, "day", 2), (HOUR, "hour", 2), (MINUTE, "minute", 1)):
        if now - time >= least * unit:
            return f"{words.count(int((now - time) // unit), name)} ago"
    return "just now"


def time_words(person: Person, now: float) -> dict[str, Any]:
    """For a template: times in the person's zone."""
    return {"when": partial(_when, person=person, now=now), "ago": partial(ago, now=now), "now": now}


def _when(time: float, person: Person, now: float) -> str:
    year = f" {datetime.fromtimestamp(time, person.zone).year}" if abs(now - time) > 300 * DAY else ""
    return moment(time, person, now) + year
