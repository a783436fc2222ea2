"""The guide's steps, and what their pages share."""

from typing import Any

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.service.rights.access import Access, Act
from hearthwatch.web.pages.page import Page

GUIDE = "/set-up/people/{person_id}"
STEPS = {
    "consent": "Consent",
    "household": "Pets and other residents",
    "sources": "Sensors and files",
    "rooms": "Rooms",
    "address": "Reaching the hub",
    "carers": "Carers",
    "messages": "Messages",
    "heartbeat": "If the hub stops",
    "test": "A test alert",
}
LOOK = "the set-up guide"


def path_of(person: int, step: str = "") -> str:
    return f"{GUIDE.format(person_id=person)}/{step}".rstrip("/")


def after(person: int, step: str) -> str:
    names = [*STEPS, ""]
    return path_of(person, names[names.index(step) + 1])


def is_in_guide(page: Page) -> bool:
    return page.request.url.path.startswith("/set-up/")


def sources_path(page: Page, person: int) -> str:
    return path_of(person, "sources") if is_in_guide(page) else f"/people/{person}/settings/sources"


def owning(page: Page, person: int) -> Access:
    """For a step that shows nothing about the person, and so leaves no line in their access log."""
    with page.visit.acting(person, Act.ADMINISTER) as (_, access):
        return access


def show_step(page: Page, access: Access, step: str, **values: Any) -> Response:
    person = access.person
    frame: dict[str, Any] = {
        "steps": STEPS,
        "step": step,
        "guide": path_of(person.id),
        "onward": after(person.id, step),
    }
    return page.show(
        f"set_up/{step}.html",
        person=person,
        here=path_of(person.id, step),
        **frame,
        **values,
    )


def address_for_links(page: Page, connection: Connection) -> str:
    """The public URL, or else the address that this browser used."""
    return page.gate.hub.addresses(connection).public_url or str(page.request.base_url).rstrip("/")
