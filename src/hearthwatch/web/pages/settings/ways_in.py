"""An account's second factor, its user at the provider, its invitation, and whether it is disabled."""

from collections.abc import Callable

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.errors import ForbiddenError, InputError
from hearthwatch.service.admission import log_ins, managing, second_factors
from hearthwatch.service.rights import accounts
from hearthwatch.service.rights.access import Viewer, require_manager
from hearthwatch.web.pages import entrance
from hearthwatch.web.pages.organisation.shown_once import show_invitation
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.settings import account as account_page
from hearthwatch.web.passwords import WrongPasswordError, check_password
from hearthwatch.web.shapes import Id

router = page_router()


@router.post("/account/{account}/second-factor")
def set_up_second_factor(page: ThisPage, account: Id) -> Response:
    """To replace one takes the password and a code, so that a screen left open is not enough."""
    visit = page.visit
    if account != visit.viewer.id:
        raise ForbiddenError("Only its holder can set up an account's second factor.")

    def act() -> Response:
        try:
            verified = check_password(page.request, visit.viewer, page.form.get("current_password", ""))
        except WrongPasswordError:
            raise InputError("The current password is wrong.") from None
        with visit.changing() as connection:
            holder, code = log_ins.hold(connection, verified), page.form.get("code", "")
            is_set_up = second_factors.is_set_up(connection, holder)
            if not is_set_up or second_factors.accept(connection, holder, code, visit.now) is not None:
                second_factors.remove(connection, holder)
                return entrance.ask_for_code(page, connection, holder, "/account")
        raise InputError(log_ins.WRONG_CODE)

    return page.attempt(act, lambda: account_page.show(page, account))


@router.post("/account/{account}/second-factor/reset")
def reset_second_factor(page: ThisPage, account: Id) -> Response:
    def change(connection: Connection, holder: Viewer) -> str:
        managing.reset_second_factor(connection, page.visit.viewer, holder, page.visit.now)
        return f"{holder.name} is logged out, and has no second factor."

    return _manage(page, account, change)


@router.post("/account/{account}/subject")
def bind(page: ThisPage, account: Id) -> Response:
    def change(connection: Connection, holder: Viewer) -> str:
        managing.bind(connection, page.visit.viewer, holder, page.form.get("subject") or None, page.visit.now)
        return "Saved."

    return _manage(page, account, change)


@router.post("/account/{account}/disabled")
def set_disabled(page: ThisPage, account: Id) -> Response:
    def change(connection: Connection, holder: Viewer) -> str:
        is_disabled = bool(page.form.get("disabled"))
        managing.set_disabled(connection, page.visit.viewer, holder, is_disabled, page.visit.now)
        return f"{holder.name} is logged out everywhere." if is_disabled else f"{holder.name} can log in again."

    return _manage(page, account, change)


@router.post("/account/{account}/invitation")
def invite(page: ThisPage, account: Id) -> Response:
    require_manager(page.visit.viewer)
    with page.visit.changing() as connection:
        holder = accounts.managed(connection, page.visit.viewer, account)
        return show_invitation(page, connection, holder, f"/account/{account}")


def _manage(page: Page, account: int, change: Callable[[Connection, Viewer], str]) -> Response:
    require_manager(viewer := page.visit.viewer)
    return account_page.save(
        page, account, lambda connection: change(connection, accounts.managed(connection, viewer, account))
    )
