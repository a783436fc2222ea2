"""The steps about the hub itself: where phones reach it, and how its stopping would be noticed."""

from fastapi import Response

from hearthwatch.model.errors import InputError
from hearthwatch.model.urls import is_this_computer
from hearthwatch.service import addresses
from hearthwatch.service.audience import channels
from hearthwatch.service.rights.access import Act
from hearthwatch.service.set_up import guide
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.set_up.steps import GUIDE, address_for_links, after, owning, path_of, show_step
from hearthwatch.web.shapes import Id

router = page_router()


@router.get(GUIDE + "/address")
def show_address(page: ThisPage, person_id: Id) -> Response:
    access, hub = owning(page, person_id), page.gate.hub
    with hub.db.read() as connection:
        address, saved = address_for_links(page, connection), hub.addresses(connection).public_url
    is_local = is_this_computer(address)
    offered = saved or ("" if is_local else address)
    return show_step(page, access, "address", offered=offered, is_local=is_local, is_fixed=bool(hub.given.public_url))


@router.post(GUIDE + "/address")
def save_address(page: ThisPage, person_id: Id) -> Response:
    def act() -> Response:
        with page.visit.acting(person_id, Act.ADMINISTER) as (connection, _):
            addresses.set_public_url(connection, page.form.get("url", ""))
        return page.go_to(after(person_id, "address"))

    return page.attempt(act, lambda: show_address(page, person_id))


@router.get(GUIDE + "/heartbeat")
def show_heartbeat(page: ThisPage, person_id: Id) -> Response:
    access, hub = owning(page, person_id), page.gate.hub
    with hub.db.read() as connection:
        url, audience = hub.addresses(connection).heartbeat_url, channels.audience(connection, access.person)
    daily = sorted({(one.viewer.name, way.preferences.digest) for one, way in audience if way.preferences.digest})
    is_fixed = bool(hub.given.heartbeat_url)
    return show_step(page, access, "heartbeat", url=url, daily=daily, is_fixed=is_fixed, has_beaten=hub.has_beaten)


@router.post(GUIDE + "/heartbeat")
def save_heartbeat(page: ThisPage, person_id: Id) -> Response:
    hub, url = page.gate.hub, page.form.get("url", "")

    def act() -> Response:
        with page.visit.acting(person_id, Act.ADMINISTER) as (connection, _):
            if url and hub.is_sealed:
                raise InputError("The demo sends nothing, so it has no heartbeat.")
            before = hub.addresses(connection)
            if not hub.given.heartbeat_url:
                addresses.set_heartbeat_url(connection, url)
            guide.record(connection, person_id, "heartbeat")
            is_new = bool(url) and hub.addresses(connection) != before
        if not is_new:
            return page.go_to(after(person_id, "heartbeat"))
        hub.has_beaten = None
        hub.heartbeat.wake()
        return page.go_to(path_of(person_id, "heartbeat"), "The heartbeat is switched on.")

    return page.attempt(act, lambda: show_heartbeat(page, person_id))
