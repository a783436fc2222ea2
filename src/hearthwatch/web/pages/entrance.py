"""Logging in and out, and the first page for each user."""

from urllib.parse import urlencode

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.clock import DAY
from hearthwatch.model.errors import InputError
from hearthwatch.model.names import MAX_NAME_LENGTH
from hearthwatch.service.admission import identities, invitations, log_ins, second_factors
from hearthwatch.service.admission.log_ins import Needs
from hearthwatch.service.audience import teams
from hearthwatch.service.rights import access, accounts, tokens
from hearthwatch.service.rights.access import Role, Viewer
from hearthwatch.web.pages import cookies, navigation
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.templating import qr_code
from hearthwatch.web.passwords import WrongPasswordError, check_password

router = page_router(needs_log_in=False)
_TOO_LATE = "That took too long. Log in again."


@router.get("/")
def start(page: ThisPage) -> Response:
    if page.logged_in is None:
        return page.go_to("/demo" if page.gate.hub.is_sealed else "/log-in")  # the demo has no passwords
    with page.gate.hub.db.read() as connection:
        if teams.joined_by(connection, page.visit.viewer):
            return page.go_to("/desk")
        theirs = access.people_of(connection, page.visit.viewer, most=2)
    if not theirs and page.visit.viewer.role is Role.OWNER:
        return page.go_to("/set-up")
    if not theirs and page.visit.viewer.role is Role.ADMIN:
        return page.go_to("/organisations")
    return page.go_to(
        navigation.start_of(theirs[0]) if len(theirs) == 1 and not page.visit.viewer.is_staff else "/people"
    )


@router.get("/log-in")
def show_log_in(page: ThisPage, next: str = "/") -> Response:
    with page.gate.hub.db.read() as connection:
        is_new, has_owner = not accounts.listed(connection, most=1), invitations.has_owner(connection)
        has_providers = identities.has_providers(connection)
    return page.show("log_in.html", next=next, is_new=is_new, has_owner=has_owner, has_providers=has_providers)


@router.post("/log-in")
def log_in(page: ThisPage) -> Response:
    name, password, then = (page.form.get(one, "") for one in ("name", "password", "next"))

    def act() -> Response:
        try:
            verified = check_password(page.request, name[: 2 * MAX_NAME_LENGTH + 1], password)
        except WrongPasswordError as error:
            raise InputError(str(error)) from None
        with page.gate.hub.db.write() as connection:
            return after_password(page, connection, log_ins.hold(connection, verified), then)

    return page.attempt(act, lambda: show_log_in(page, then))


def after_password(page: Page, connection: Connection, account: Viewer, then: str) -> Response:
    if log_ins.needs(connection, account) is Needs.NOTHING:
        return keep(page, page.go_to(then), log_ins.open_session(connection, account, page.gate.hub.clock()))
    return ask_for_code(page, connection, account, then)


def ask_for_code(page: Page, connection: Connection, account: Viewer, then: str) -> Response:
    reply = page.go_to("/log-in/code?" + urlencode({"next": then}))
    proof = log_ins.await_code(connection, account, page.gate.hub.clock())
    cookies.put(reply, page.request, "proof", proof, log_ins.HALF_DONE_LASTS)
    return reply


@router.get("/log-in/code")
def show_code(page: ThisPage, next: str = "/") -> Response:
    with page.gate.hub.db.read() as connection:
        if (account := _awaited(page, connection)) is None:
            return page.go_to("/log-in", _TOO_LATE)
        enrolment = second_factors.begun(connection, account)
    picture = enrolment and qr_code(enrolment.uri)
    return page.show("log_in_code.html", next=next, account=account, enrolment=enrolment, picture=picture)


@router.post("/log-in/code")
def take_code(page: ThisPage) -> Response:
    then = page.form.get("next", "/")

    def act() -> Response:
        with page.gate.hub.db.write() as connection:
            if (account := _awaited(page, connection, lock=True)) is None:
                return page.go_to("/log-in", _TOO_LATE)
            session = log_ins.with_code(connection, account, page.form.get("code", ""), page.gate.hub.clock())
        if session is None:
            raise InputError(log_ins.WRONG_CODE)
        if not session.recovery_codes:
            return keep(page, page.go_to(then), session)
        page.logged_in = None  # any earlier log-in has just ended
        onward = then if navigation.is_ours(then) else "/"
        return keep(page, page.show("log_in_recovery.html", codes=session.recovery_codes, next=onward), session)

    return page.attempt(act, lambda: show_code(page, then))


def keep(page: Page, reply: Response, session: log_ins.Session) -> Response:
    lasts = round((session.expires_at or 0) - page.gate.hub.clock())
    cookies.put(reply, page.request, "session", session.token, lasts)
    return reply


def prolong(page: Page, reply: Response) -> None:
    """The log-in lasts its whole time again from now. That is written at most once a day."""
    visit, db = page.visit, page.gate.hub.db
    lasts = log_ins.lasts(visit.viewer)
    with db.read() as connection:
        if tokens.works(connection, visit.token_id, visit.now + lasts - DAY):
            return
    with db.write() as connection:
        tokens.prolong(connection, visit.token_id, visit.now + lasts)
    cookies.put(reply, page.request, "session", cookies.get(page.request, "session"), lasts)


def _awaited(page: Page, connection: Connection, lock: bool = False) -> Viewer | None:
    proof = cookies.get(page.request, "proof")
    return log_ins.awaiting(connection, proof, page.gate.hub.clock(), lock)


@router.post("/log-out")
def log_out(page: ThisPage) -> Response:
    if page.logged_in:
        with page.visit.changing() as connection:
            tokens.revoke(connection, page.visit.token_id)
    reply = page.go_to("/log-in", "You have logged out.")
    cookies.put(reply, page.request, "session", "", 0)
    return reply
