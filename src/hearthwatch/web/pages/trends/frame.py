"""What the pages under Trends share: their address, their sections, their period and their events."""

from datetime import date, datetime
from typing import Any, NamedTuple

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.clinical import Event
from hearthwatch.model.entries import EventEntry, record_of
from hearthwatch.service.rights.access import Access, Act
from hearthwatch.service.studying.studies import watched_until
from hearthwatch.store import entries
from hearthwatch.web.pages.page import Page
from hearthwatch.web.pages.period import Period, period_of

TRENDS = "/people/{person_id}/trends"


class Section(NamedTuple):
    tab: str
    title: str
    act: Act = Act.SEE_HOME


_SECTIONS = {
    "": Section("Daily", "Daily measures", Act.SEE_DAYS),
    "/activities": Section("Activities", "Activities"),
    "/vitals": Section("Vital signs", "Vital signs", Act.SEE_DAYS),
    "/months": Section("Months", "Month by month"),
    "/drifts": Section("Drifts", "Drifts and outliers"),
    "/scores": Section("Scores and events", "Scores and events"),
    "/report": Section("Report and exports", "Report and exports", Act.SEE_DAYS),
}


def base_of(access: Access) -> str:
    return TRENDS.format(person_id=access.person.id)


def recorded_period(page: Page, connection: Connection, access: Access, days: int) -> Period:
    """A record that has ended, such as an imported one, opens at its end."""
    return period_of(page, access, days, watched_until(connection, access.person.id, page.visit.now))


def today_of(page: Page, access: Access) -> date:
    return datetime.fromtimestamp(page.visit.now, access.person.zone).date()


def events_in(connection: Connection, access: Access, first: date, last: date) -> list[Event]:
    if not access.allows(Act.SEE_HOME):
        return []
    events = record_of(stored.entry for stored in entries.load(connection, access.person.id, EventEntry)).events
    return [event for event in events if event.first <= last and event.last >= first]


def show(
    page: Page, access: Access, section: str, period: Period | None, charts: bool = False, **values: Any
) -> Response:
    base, query = base_of(access), period.query if period else ""
    sections = [
        (base + path + query, one.tab, path == section) for path, one in _SECTIONS.items() if access.allows(one.act)
    ]
    around: dict[str, Any] = {
        "base": base,
        "sections": sections,
        "heading": _SECTIONS[section].title,
        "today": today_of(page, access),
    }
    name = f"trends{section or '/measures'}.html"
    return page.show(name, access, charts=charts, period=period, **around, **values)
