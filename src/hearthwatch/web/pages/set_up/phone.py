"""A QR code that sets up a tracking app on the person's phone."""

from fastapi import Response

from hearthwatch.model.urls import is_this_computer
from hearthwatch.service.rights.access import Act
from hearthwatch.service.set_up import phone_set_up
from hearthwatch.service.status import moment
from hearthwatch.store import monitors
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.set_up.sources import issue_token
from hearthwatch.web.pages.set_up.steps import address_for_links
from hearthwatch.web.pages.templating import qr_code
from hearthwatch.web.shapes import Id

PATH = "/people/{person_id}/settings/phone"
APPS = {"OwnTracks": phone_set_up.owntracks, "Traccar Client": phone_set_up.traccar}

router = page_router()


@router.get(PATH)
def show_phone(page: ThisPage, person_id: Id) -> Response:
    return _show(page, person_id)


@router.post(PATH)
def make_code(page: ThisPage, person_id: Id) -> Response:
    def act() -> Response:
        app = page.chosen("app", APPS, "Choose one of the apps.")
        return _show(page, person_id, app, issue_token(page, person_id, f"{app} on their phone"))

    return page.attempt(act, lambda: _show(page, person_id))


def _show(page: Page, person_id: int, app: str = "", token: str = "") -> Response:
    with page.visit.looking(person_id, Act.ADMINISTER, "their phone's set-up") as (connection, access):
        address, heard = address_for_links(page, connection), monitors.get(connection, person_id).newest_fix
    link = APPS[app](address, token) if app else ""
    return page.show(
        "set_up/phone.html",
        access,
        apps=[(name, name) for name in APPS],
        app=app,
        token=token,
        link=link,
        picture=link and qr_code(link),
        address=address,
        is_local=is_this_computer(address),
        heard=heard and moment(heard, access.person, page.visit.now),
    )
