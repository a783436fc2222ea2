"""Ways to reach each carer, and a test alert along each."""

import secrets
from collections.abc import Callable
from functools import partial

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.errors import InputError, NotFoundError
from hearthwatch.model.urls import is_this_computer
from hearthwatch.service.audience import channel_urls, channels
from hearthwatch.service.audience.channels import Channel, Preferences
from hearthwatch.service.rights.access import Access, Act, viewers_of
from hearthwatch.service.set_up import rehearsal
from hearthwatch.service.status import moment
from hearthwatch.web.pages import wording
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.set_up.steps import GUIDE, address_for_links, owning, path_of, show_step
from hearthwatch.web.shapes import Id

router = page_router()


@router.get(GUIDE + "/messages")
def show_messages(page: ThisPage, person_id: Id) -> Response:
    access = owning(page, person_id)
    with page.gate.hub.db.read() as connection:
        readers, ways = _readers(connection, access), _ways(connection, access)
    reached = {channel.account_id for _, _, channel in ways}
    unreached = [number for number in readers if number not in reached]
    return show_step(
        page,
        access,
        "messages",
        readers=readers,
        ways=ways,
        unreached=unreached,
        offered=access.viewer.id if access.viewer.id in unreached or not unreached else unreached[0],
        topic=f"hearthwatch-{secrets.token_hex(8)}",
        ntfy=channel_urls.NTFY,
    )


@router.post(GUIDE + "/messages/ntfy")
def add_ntfy(page: ThisPage, person_id: Id) -> Response:
    server, topic = page.form.get("server", ""), page.form.get("topic", "")
    advice = f"In the ntfy app, subscribe to {topic}"
    return _add(page, person_id, lambda: channel_urls.ntfy(server, topic), advice)


@router.post(GUIDE + "/messages/email")
def add_email(page: ThisPage, person_id: Id) -> Response:
    fields = [page.form.get(name, "") for name in ("to", "server", "sender", "password")]
    return _add(page, person_id, lambda: channel_urls.email(*fields))


@router.post(GUIDE + "/messages/other")
def add_other(page: ThisPage, person_id: Id) -> Response:
    return _add(page, person_id, lambda: page.form.get("url", ""))


@router.post(GUIDE + "/messages/remove")
def remove_channel(page: ThisPage, person_id: Id) -> Response:
    with page.visit.acting(person_id, Act.ADMINISTER) as (connection, access):
        channels.remove(connection, _named_channel(page, connection, access).id)
    return page.go_to(path_of(person_id, "messages"), "No more messages will go that way.")


@router.get(GUIDE + "/test")
def show_test(page: ThisPage, person_id: Id) -> Response:
    access, hub = owning(page, person_id), page.gate.hub
    with hub.db.read() as connection:
        ways, address = _ways(connection, access), hub.addresses(connection).public_url
        outcomes = rehearsal.outcomes(connection, person_id, [channel for _, _, channel in ways], page.visit.now)
    when = partial(moment, person=access.person, now=page.visit.now)
    is_local = bool(address and is_this_computer(address))
    return show_step(page, access, "test", ways=ways, outcomes=outcomes, address=address, is_local=is_local, when=when)


@router.post(GUIDE + "/test")
def send_test(page: ThisPage, person_id: Id) -> Response:
    def act() -> Response:
        with page.visit.acting(person_id, Act.ADMINISTER) as (connection, access):
            channel = _named_channel(page, connection, access)
            page.gate.tests.spend(channel.id)
            rehearsal.send(connection, person_id, channel, address_for_links(page, connection), page.visit.now)
        return page.go_to(path_of(person_id, "test"))

    return page.attempt(act, lambda: show_test(page, person_id))


def _add(page: Page, person_id: int, make_url: Callable[[], str], advice: str = "") -> Response:
    owning(page, person_id)

    def act() -> Response:
        channels.sender_for(url := make_url())  # the first call is slow, and must not hold up other writers
        with page.visit.acting(person_id, Act.ADMINISTER) as (connection, access):
            readers = {str(number): name for number, name in _readers(connection, access).items()}
            if (account := page.form.get("account", "")) not in readers:
                raise InputError("Choose who the messages are for.")
            if url not in [one.url for one in channels.of_accounts(connection, [int(account)])]:
                channels.add(connection, int(account), url, Preferences())
        return page.go_to(path_of(person_id, "messages"), f"Messages will go to {readers[account]} that way. {advice}")

    return page.attempt(act, lambda: show_messages(page, person_id))


def _readers(connection: Connection, access: Access) -> dict[int | None, str]:
    """The names of those who may answer an alert, by account."""
    return {one.viewer.id: one.viewer.name for one in viewers_of(connection, access.person) if one.allows(Act.RESPOND)}


def _ways(connection: Connection, access: Access) -> list[tuple[str, str, Channel]]:
    """Whose it is, the service's name, and the channel."""
    readers = _readers(connection, access)
    return [
        (readers[one.account_id], wording.service(one.service), one)
        for one in channels.of_accounts(connection, list(readers))
    ]


def _named_channel(page: Page, connection: Connection, access: Access) -> Channel:
    for _, _, channel in _ways(connection, access):
        if str(channel.id) == page.form.get("channel"):
            return channel
    raise NotFoundError("There is no such channel.")
