"""An organisation's accounts: finding one, and inviting another."""

from urllib.parse import urlencode

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.errors import InputError
from hearthwatch.service.admission import managing
from hearthwatch.service.rights import accounts
from hearthwatch.service.rights.access import Role
from hearthwatch.service.rights.tokens import LARGEST_ID
from hearthwatch.store import people, schema
from hearthwatch.store.organisations import Organisation, name_holds
from hearthwatch.web.pages import wording
from hearthwatch.web.pages.organisation import overview
from hearthwatch.web.pages.organisation.shown_once import show_invitation
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.shapes import Id

router = page_router()
PATH, MOST_LISTED = overview.PATH + "/accounts", 50
_KINDS = {
    "relative": ("Family or a friend, who sees only whom they are given", Role.CARER, False),
    "outside": ("An outside clinician, who sees only whom they are given", Role.CLINICIAN, False),
    "person": ("One of its people, or whoever acts for them", Role.PERSON, False),
    "carer": ("Staff: a carer or desk operator", Role.CARER, True),
    "clinician": ("Staff: a clinician", Role.CLINICIAN, True),
    "admin": ("Staff: an admin", Role.ADMIN, True),
}


@router.get(PATH)
def show(page: ThisPage, number: Id, search: str = "", after: int = 0) -> Response:
    table, search, after = schema.accounts, accounts.key_of(search[:200]), min(max(after, 0), LARGEST_ID)
    with page.gate.hub.db.read() as connection:
        organisation = managing.organisation(connection, page.visit.viewer, number)
        sought = (table.c.organisation_id == number, name_holds(table, search))
        rows = accounts.listed(connection, *sought, after=after, most=MOST_LISTED + 1)
    more = len(rows) > MOST_LISTED and urlencode({"search": search, "after": rows[MOST_LISTED - 1].id})
    kinds = [(kind, words) for kind, (words, _, _) in _KINDS.items()]
    return page.show(
        "organisation/accounts.html",
        organisation=organisation,
        rows=rows[:MOST_LISTED],
        more=more,
        search=search,
        kinds=kinds,
        roles=wording.ROLES,
    )


@router.post(PATH)
def add(page: ThisPage, number: Id) -> Response:
    def change(connection: Connection, _: Organisation) -> Response:
        role, is_staff = _KINDS[page.chosen("kind", _KINDS, "Say who they are.")][1:]
        person = people.find_in(connection, number, page.form.get("person", "")[:200]) if role is Role.PERSON else None
        if role is Role.PERSON and person is None:
            raise InputError("Give the name of the person whose account it is, as the list of people has it.")
        name, visit = page.form.get("name", ""), page.visit
        account = managing.add_account(
            connection, visit.viewer, name, role, visit.now, person=person, organisation_id=number, is_staff=is_staff
        )
        return show_invitation(page, connection, account, PATH.format(number=number))

    return overview.save(page, number, change, show)
