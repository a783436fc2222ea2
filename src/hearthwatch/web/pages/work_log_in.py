"""Logging in through an organisation's OpenID Connect provider."""

import secrets
from collections.abc import Callable
from urllib.parse import parse_qsl, quote, unquote, urlencode

from fastapi import Response
from fastapi.responses import RedirectResponse
from sqlalchemy import Connection

from hearthwatch.model.errors import InputError
from hearthwatch.service.admission import identities, invitations, log_ins
from hearthwatch.service.admission.identities import Provider
from hearthwatch.service.admission.invitations import DeadLinkError
from hearthwatch.store import organisations
from hearthwatch.web.pages import cookies, entrance
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.set_up.steps import address_for_links
from hearthwatch.web.shapes import Id

router = page_router(needs_log_in=False)
_PATH = "/log-in/provider"
_NO_PROVIDER = "No organisation of that name has a work log-in here. Check the spelling, or use your password."


def redirect_uri(page: Page, connection: Connection, number: int) -> str:
    """Each organisation has its own, so that one provider's answer cannot be taken to another."""
    return address_for_links(page, connection) + identities.RETURN_PATH.format(organisation_id=number)


@router.get(_PATH)
def choose(page: ThisPage, organisation: str = "", next: str = "/") -> Response:
    """Organisations are never listed, since none is to learn of another."""

    def act() -> Response:
        with page.gate.hub.db.read() as connection:
            found = organisations.find(connection, organisation[:200])
            if found is None or identities.provider_of(connection, found.id) is None:
                raise InputError(_NO_PROVIDER)
        onward = f"{_PATH}/{found.id}?" + urlencode({"next": next})
        return page.show("log_in_provider.html", organisation=found.name, onward=onward)

    return _attempt(page, act)


@router.get(_PATH + "/{organisation_id}")
def leave(page: ThisPage, organisation_id: Id, next: str = "/", invitation: str = "") -> Response:
    def act() -> Response:
        provider, back = _provider(page, organisation_id)
        from hearthwatch.service.admission import oidc

        kept = urlencode({"secret": secrets.token_hex(), "next": next[:500], "invitation": invitation[:100]})
        reply = RedirectResponse(oidc.address_to_visit(oidc.Attempt(provider, back, kept)), 303)
        cookies.put(reply, page.request, f"provider{organisation_id}", quote(kept), log_ins.HALF_DONE_LASTS)
        return reply

    return _attempt(page, act)


@router.get(identities.RETURN_PATH)
def come_back(page: ThisPage, organisation_id: Id, state: str = "", code: str = "") -> Response:
    cookie, hub = f"provider{organisation_id}", page.gate.hub
    kept = unquote(cookies.get(page.request, cookie))
    wanted = dict(parse_qsl(kept))

    def act() -> Response:
        provider, back = _provider(page, organisation_id)
        if not wanted.get("secret"):
            raise InputError("This log-in took too long, or was begun in another browser. Begin again.")
        if not code:
            raise InputError("The provider did not log you in.")
        from hearthwatch.service.admission import oidc

        subject = oidc.subject_from(oidc.Attempt(provider, back, kept), state, code, hub.clock())
        with hub.db.write() as connection:
            if invitation := wanted.get("invitation"):
                try:
                    invitations.accept_as(connection, invitation, organisation_id, subject, hub.clock())
                except DeadLinkError:
                    raise InputError("That invitation no longer works. Ask your admin for a new one.") from None
            account = identities.account_of(connection, organisation_id, provider.issuer, subject)
            if account is None or account.is_disabled:
                raise InputError(f"No account here is open to you. Give your admin this subject: {subject}")
            session = log_ins.open_session(connection, account, hub.clock())
        return entrance.keep(page, page.go_to(wanted.get("next", "/")), session)

    reply = _attempt(page, act)
    cookies.put(reply, page.request, cookie, "", 0)
    return reply


def _provider(page: Page, number: int) -> tuple[Provider, str]:
    with page.gate.hub.db.read() as connection:
        if provider := identities.provider_of(connection, number):
            return provider, redirect_uri(page, connection, number)
    raise InputError(_NO_PROVIDER)


def _attempt(page: Page, act: Callable[[], Response]) -> Response:
    return page.attempt(act, lambda: page.show("log_in_provider.html", onward=None))
