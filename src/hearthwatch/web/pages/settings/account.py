"""Each user's ways of being reached and their password. An owner looks after everyone's."""

from collections.abc import Callable
from functools import partial

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.alert import Topic
from hearthwatch.model.errors import ForbiddenError, InputError
from hearthwatch.service.admission import identities, log_ins, second_factors
from hearthwatch.service.audience import channels
from hearthwatch.service.audience.channels import Preferences
from hearthwatch.service.messages import outbox
from hearthwatch.service.rights import accounts
from hearthwatch.service.rights.access import Role, Viewer, require_manager, require_owner
from hearthwatch.service.rights.tokens import LARGEST_ID
from hearthwatch.store import schema
from hearthwatch.web.pages import entrance, live
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.settings import forms
from hearthwatch.web.passwords import change_password
from hearthwatch.web.shapes import Id

router = page_router()
MOST_LISTED = 50


@router.get("/account")
def show_own(page: ThisPage, after: int = 0) -> Response:
    return show(page, page.visit.viewer.id or 0, min(max(after, 0), LARGEST_ID))


@router.get("/account/{account}")
def show_account(page: ThisPage, account: Id) -> Response:
    return show(page, account)


@router.post("/account/{account}/channels")
def add_channel(page: ThisPage, account: Id) -> Response:
    """A URL makes the server connect out, so only an owner may add one."""
    require_owner(page.visit.viewer)
    url = page.form.get("url", "")

    def act() -> Response:
        channels.sender_for(url)  # the first call is slow, and must not hold up other writers
        with page.visit.changing() as connection:
            accounts.get(connection, account)
            channels.add(connection, account, url, Preferences())
        return page.go_to(_path(page, account), "Added. Send a test to be sure that it works.")

    return page.attempt(act, lambda: show(page, account))


@router.post("/account/{account}/channels/{channel}")
def change_channel(page: ThisPage, account: Id, channel: Id) -> Response:
    def change(connection: Connection) -> str:
        channels.change(connection, channels.held(connection, page.visit.viewer, channel).id, _preferences(page))
        return "Saved."

    return save(page, account, change)


@router.post("/account/{account}/channels/{channel}/remove")
def remove_channel(page: ThisPage, account: Id, channel: Id) -> Response:
    def change(connection: Connection) -> str:
        forms.require_tick(page)
        channels.remove(connection, channels.held(connection, page.visit.viewer, channel).id)
        return "Removed. Nothing more will be sent that way."

    return save(page, account, change)


@router.post("/account/{account}/channels/{channel}/test")
def send_test(page: ThisPage, account: Id, channel: Id) -> Response:
    def change(connection: Connection) -> str:
        held = channels.held(connection, page.visit.viewer, channel)
        page.gate.tests.spend(held.id)  # a text message costs money
        outbox.queue_test(connection, held, page.visit.now)
        return "A test message is on its way."

    return save(page, account, change)


@router.post("/account/{account}/password")
def set_password(page: ThisPage, account: Id) -> Response:
    visit, form = page.visit, page.form

    def act() -> Response:
        if form.get("password") != form.get("password_again"):
            raise InputError("The two new passwords differ. Type them again.")
        try:
            change_password(visit, page.request, account, form.get("password", ""), form.get("current_password", ""))
        except ForbiddenError as error:  # a wrong password is a slip to put right
            if account != visit.viewer.id:
                raise
            raise InputError(str(error)) from None
        if account != visit.viewer.id:
            return page.go_to(_path(page, account), "The password is changed. They must log in again with it.")
        with visit.changing() as connection:
            session = log_ins.open_session(connection, visit.viewer, visit.now)
        reply = page.go_to("/account", "Your password is changed. Your other devices are logged out.")
        return entrance.keep(page, reply, session)

    return page.attempt(act, lambda: show(page, account))


@router.post("/account/{account}/remove")
def remove_account(page: ThisPage, account: Id) -> Response:
    require_manager(page.visit.viewer)

    def act() -> Response:
        forms.require_tick(page)
        with page.visit.changing() as connection:
            accounts.remove(connection, holder := accounts.managed(connection, page.visit.viewer, account))
        return page.go_to(_list_of(holder), f"The account of {holder.name} is removed.")

    return page.attempt(act, lambda: show(page, account))


def show(page: Page, account: int, after: int = 0) -> Response:
    viewer = page.visit.viewer
    if not (is_own := account == viewer.id):
        require_manager(viewer)
    with page.gate.hub.db.read() as connection:
        holder = viewer if is_own else accounts.managed(connection, viewer, account)
        theirs = channels.of_accounts(connection, [account])
        (ways_in,) = accounts.listed(connection, schema.accounts.c.id == account)
        codes_left = second_factors.recovery_codes_left(connection, holder)
        has_provider = identities.provider_of(connection, holder.organisation_id) is not None
        tests = {one.id: channels.last_test(connection, one) for one in theirs}
        outside, lists_others = schema.accounts.c.organisation_id.is_(None), is_own and viewer.role is Role.OWNER
        others = accounts.listed(connection, outside, after=after, most=MOST_LISTED + 1) if lists_others else []
        reached = {one.account_id for one in channels.of_accounts(connection, [row.id for row in others])}
    return page.show(
        "settings/account.html",
        holder=holder,
        is_own=is_own,
        ways_in=ways_in,
        codes_left=codes_left,
        has_provider=has_provider,
        all_accounts=_list_of(holder),
        path=_path(page, account),
        channels=theirs,
        tests=tests,
        others=[row for row in others[:MOST_LISTED] if row.id != account],
        more_after=others[MOST_LISTED - 1].id if len(others) > MOST_LISTED else None,
        reached=reached,
        ago=partial(live.ago, now=page.visit.now),
    )


def _list_of(holder: Viewer) -> str:
    return f"/organisations/{holder.organisation_id}/accounts" if holder.organisation_id else "/account"


def _path(page: Page, account: int) -> str:
    return "/account" if account == page.visit.viewer.id else f"/account/{account}"


def save(page: Page, account: int, change: Callable[[Connection], str]) -> Response:
    return page.save(change, _path(page, account), lambda: show(page, account))


def _preferences(page: Page) -> Preferences:
    form, quiet = page.form, None
    if form.get("quiet"):
        start = forms.time_of_day(page, "quiet_from", "The start of the quiet hours")
        quiet = f"{start}-{forms.time_of_day(page, 'quiet_until', 'The end of the quiet hours')}"
    return Preferences(
        topics=tuple(topic for topic in Topic if form.get(f"topic-{topic}")),
        level="urgent" if form.get("level") == "urgent" else "notice",
        quiet=quiet,
        digest=forms.time_of_day(page, "digest_at", "The time of the daily message") if form.get("digest") else None,
        zone=form.get("zone") or None,
    )
