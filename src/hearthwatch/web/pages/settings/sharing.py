"""Who may see a person, who did, who agreed to it, and how long things are kept."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.clock import number_of, time_at
from hearthwatch.model.errors import InputError, NotFoundError
from hearthwatch.model.guess import sensor_key
from hearthwatch.service.editing import settings
from hearthwatch.service.rights import accounts, consents, grants, looks
from hearthwatch.service.rights.access import NOTHING, Access, Act, Grant, Role
from hearthwatch.service.rights.consents import Authority
from hearthwatch.service.upkeep import retention
from hearthwatch.store import organisations
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.period import period_of
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.settings import forms
from hearthwatch.web.shapes import Id

router = page_router()
_PATH = "/people/{person}/settings/sharing"
_KEEPING = {0: "For ever", 30: "30 days", 91: "3 months", 365: "1 year", 730: "2 years", 1826: "5 years"}
MOST_DAYS_OF_LOG = 31


@router.get(_PATH)
def show_sharing(page: ThisPage, person: Id) -> Response:
    with page.visit.looking(person, Act.GOVERN, "access log") as (connection, access):
        period, zone, log = period_of(page, access, 7), access.person.zone, []
        period = replace(period, first=max(period.first, period.last - timedelta(MOST_DAYS_OF_LOG - 1)))
        for day in (period.last - timedelta(back) for back in range(period.days)):
            if lookers := looks.by_whom(connection, person, *(time_at(number_of(day), hour, zone) for hour in (0, 24))):
                log.append((day, lookers))
        everyone, history = grants.holdings(connection, access.person, True), consents.history(connection, person)
        number, barred = access.person.organisation_id, grants.barred(connection, access.person)
        staff: dict[str, object] = {"organisation": number and organisations.get(connection, number), "barred": barred}
    holders, staff["staff"] = ([one for one in everyone if one.as_staff == side] for side in (False, True))
    kept = filter(None, (access.person.keep_readings_days, access.person.keep_fixes_days))
    keeping = dict(sorted(({days: f"{days:,} days" for days in kept} | _KEEPING).items()))
    shown = {"holders": holders, "consents": history[::-1], "log": log, "period": period, "keeping": keeping}
    return forms.show(page, "sharing", access, clock=lambda at: datetime.fromtimestamp(at, zone), **shown, **staff)


@router.post(_PATH + "/grants")
def add_grant(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        try:
            account = accounts.named_for(connection, access.person, page.form.get("account", "")[:200])
        except NotFoundError:
            raise InputError("Nobody on this hub has that name. Check the spelling, or have them invited.") from None
        grants.give(connection, access, account, _level(page), _turn(page), page.visit.now)
        return f"{account.name} now has access."

    return _save(page, person, change)


@router.post(_PATH + "/grants/{account}")
def change_grant(page: ThisPage, person: Id, account: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        if account not in {one.account_id for one in grants.holdings(connection, access.person)}:
            raise InputError("Their access has already been withdrawn.")
        holder = accounts.get(connection, account)
        if page.form.get("do") == "withdraw" and holder.role is not Role.OWNER:
            grants.withdraw(connection, access, account, page.visit.now)
            return f"{holder.name} no longer has access, and will get no more messages about {access.person.name}."
        level = None if holder.role is Role.OWNER else _level(page)
        grants.give(connection, access, holder, level, _turn(page), page.visit.now)
        return f"Saved the access of {holder.name}."

    return _save(page, person, change)


@router.post(_PATH + "/staff")
def set_staff_level(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        level = None if page.form.get("level") == NOTHING else _level(page)
        grants.set_staff_level(connection, access, level, page.visit.now)
        return "Saved what the staff may see."

    return _save(page, person, change)


@router.post(_PATH + "/staff/withdraw")
def withdraw_from_staff(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        for one in grants.holdings(connection, access.person, with_staff=True):
            if one.as_staff and str(one.account_id) == page.form.get("account"):
                grants.withdraw(connection, access, one.account_id, page.visit.now)
                return f"{one.account} {'now sees only alerts' if one.role is Role.ADMIN else 'no longer has access'}."
        raise InputError("Choose one of the staff from the list.")

    return _save(page, person, change)


@router.post(_PATH + "/consent")
def record_consent(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        try:
            given_on = date.fromisoformat(page.form.get("given_on", ""))
        except ValueError:
            raise InputError("Give the date in full, such as 2025-06-14.") from None
        authority = page.chosen("authority", Authority, "Choose what they decided from the list.")
        by, note, now = page.form.get("given_by", ""), page.form.get("note", ""), page.visit.now
        consents.record(connection, person, by, authority, given_on, note, access.viewer.name, now)
        return "Recorded."

    return _save(page, person, change)


@router.post(_PATH + "/keeping")
def change_keeping(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        names = ("keep_readings_days", "keep_fixes_days")
        wanted = {name: forms.whole_number(page, name, "The number of days", 0, 36_500) for name in names}
        if any(0 < days < (getattr(access.person, name) or days + 1) for name, days in wanted.items()):
            forms.require_tick(page)
        settings.change_as(connection, access, settings.Changes.model_validate(wanted), page.visit.now)
        return "Saved how long things are kept."

    return _save(page, person, change)


@router.post(_PATH + "/erase-positions")
def erase_positions(page: ThisPage, person: Id) -> Response:
    def act() -> Response:
        forms.require_tick(page)
        page.visit.look(person, Act.GOVERN, "erased their positions")
        retention.erase_positions(page.gate.hub.db, person, page.visit.now)
        page.gate.hub.wake()
        return page.go_to(forms.path_of(person, "sharing"), "Every position and place has been erased.")

    return page.attempt(act, lambda: show_sharing(page, person))


@router.post(_PATH + "/erase")
def erase_person(page: ThisPage, person: Id) -> Response:
    def act() -> Response:
        name = page.visit.look(person, Act.MANAGE, "asked to erase them").person.name
        if sensor_key(page.form.get("name", "")) != sensor_key(name):
            raise InputError(f"Nothing was erased. To go ahead, type the name exactly: {name}")
        retention.erase(page.gate.hub.db, person)
        page.gate.hub.wake()
        return page.go_to("/people", "Everything about them has been erased.")

    return page.attempt(act, lambda: show_sharing(page, person))


def _save(page: Page, person: int, change: Callable[[Connection, Access], str]) -> Response:
    back = forms.path_of(person, "sharing")
    return page.save_for(person, (Act.GOVERN,), change, back, lambda: show_sharing(page, person))


def _level(page: Page) -> Grant:
    return page.chosen("level", Grant, "Choose what they may see from the list.")


def _turn(page: Page) -> int:
    return forms.whole_number(page, "turn", "The turn", 1, grants.LAST_TURN)
