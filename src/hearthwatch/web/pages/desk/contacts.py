"""Seeing and correcting whom to ring about a person."""

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.service.desk import contacts
from hearthwatch.service.desk.contacts import Contact
from hearthwatch.service.rights.access import Access, Act
from hearthwatch.web.pages.page import Change, Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.shapes import Id

router = page_router()
_PATH = "/people/{person}/settings/contacts"


@router.get(_PATH)
def show_contacts(page: ThisPage, person: Id) -> Response:
    with page.visit.acting(person, Act.SEE_ALERTS) as (connection, access):
        found = contacts.look(connection, access, page.visit.now)
    return page.show(
        "desk/contacts.html", access, contacts=found, dialled=contacts.dialled, most=contacts.MOST_CONTACTS
    )


@router.post(_PATH)
def add_contact(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        contacts.add(connection, access, _typed(page), page.visit.now)
        return "The contact has been added."

    return _save(page, person, change)


@router.post(_PATH + "/{key}")
def change_contact(page: ThisPage, person: Id, key: str) -> Response:
    def change(connection: Connection, access: Access) -> str:
        contacts.change(connection, access, key, _typed(page), page.visit.now)
        return "Saved."

    return _save(page, person, change)


@router.post(_PATH + "/{key}/remove")
def remove_contact(page: ThisPage, person: Id, key: str) -> Response:
    def change(connection: Connection, access: Access) -> str:
        contacts.remove(connection, access, key, page.visit.now)
        return "The contact has been removed."

    return _save(page, person, change)


def _typed(page: Page) -> Contact:
    given = {name: text for name, text in page.form.items() if text and name in Contact.model_fields}
    return Contact.model_validate({"name": ""} | given)


def _save(page: Page, person: int, change: Change) -> Response:
    back = _PATH.format(person=person)
    return page.save_for(person, (Act.SEE_ALERTS,), change, back, lambda: show_contacts(page, person))
