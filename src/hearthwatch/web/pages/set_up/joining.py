"""The pages that a one-time link opens: the first owner's, an invitation, and a test alert's."""

from collections.abc import Callable

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.errors import InputError
from hearthwatch.service.admission import identities, invitations
from hearthwatch.service.admission.invitations import DeadLinkError
from hearthwatch.service.rights import accounts
from hearthwatch.service.rights.access import Viewer
from hearthwatch.service.set_up import rehearsal
from hearthwatch.web.pages.entrance import after_password
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router

router = page_router(needs_log_in=False)


@router.api_route("/set-up/start/{code}", methods=["GET", "POST"])
def first_owner(page: ThisPage, code: str) -> Response:
    gate = page.gate

    def make(connection: Connection, hashed: str) -> Viewer:
        name = page.form.get("name", "")
        return invitations.add_first_owner(connection, code, gate.first_code, name, hashed, gate.hub.clock())

    def act() -> Response:
        reply = _with_password(page, make, "/set-up")
        gate.first_code = None
        return reply

    try:
        with gate.hub.db.read() as connection:
            invitations.check_first_code(connection, code, gate.first_code)
        return _form(page, act, None)
    except DeadLinkError:
        return _dead(page, "If nobody has an account yet, use the link that Hearthwatch printed when it last started.")


@router.api_route(invitations.PREFIX + "{code}", methods=["GET", "POST"])
def join(page: ThisPage, code: str) -> Response:
    def make(connection: Connection, hashed: str) -> Viewer:
        return invitations.accept(connection, code, hashed, page.gate.hub.clock())

    try:
        with page.gate.hub.db.read() as connection:
            account = invitations.invited(connection, code, page.gate.hub.clock())
        return _form(page, lambda: _with_password(page, make, "/"), account)
    except DeadLinkError:
        return _dead(page, "If you have chosen a password, log in. If not, ask whoever invited you for a new link.")


@router.api_route(rehearsal.PREFIX + "{code}", methods=["GET", "POST"])
def answer_test(page: ThisPage, code: str) -> Response:
    """Opening it changes nothing, so a chat app's preview acknowledges nothing."""
    hub = page.gate.hub
    try:
        if page.request.method == "POST":
            with hub.db.write() as connection:
                rehearsal.acknowledge(connection, code, hub.clock())
            return page.go_to(page.request.url.path)
        with hub.db.read() as connection:
            is_acknowledged = rehearsal.is_acknowledged(connection, code, hub.clock())
    except DeadLinkError:
        return _dead(page, "It was only a test, and nothing is wrong. A new one can be sent from the set-up guide.")
    return page.show("set_up/test_link.html", is_acknowledged=is_acknowledged)


def _form(page: Page, act: Callable[[], Response], account: Viewer | None) -> Response:
    def show() -> Response:
        with page.gate.hub.db.read() as connection:
            has_provider = account and account.is_staff and identities.provider_of(connection, account.organisation_id)
        shortest = accounts.SHORTEST_PASSWORD
        return page.show("set_up/password.html", account=account, shortest=shortest, has_provider=bool(has_provider))

    return page.attempt(act, show) if page.request.method == "POST" else show()


def _with_password(page: Page, make: Callable[[Connection, str], Viewer], then: str) -> Response:
    if page.form.get("password") != page.form.get("password_again"):
        raise InputError("The two passwords differ. Type them again.")
    hashed, hub = accounts.hash_password(page.form.get("password", "")), page.gate.hub
    with hub.db.write() as connection:
        return after_password(page, connection, make(connection, hashed), then)


def _dead(page: Page, remedy: str) -> Response:
    reply = page.show("set_up/dead_link.html", remedy=remedy)
    reply.status_code = 404
    return reply
