"""How readily Hearthwatch speaks, and how often it says an urgent thing again."""

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.context import BUDGETS, Limits
from hearthwatch.model.errors import InputError
from hearthwatch.service.editing import settings
from hearthwatch.service.rights.access import Access, Act
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.settings import forms
from hearthwatch.web.shapes import Id

router = page_router()
_PATH = "/people/{person}/settings/sensitivity"


@router.get(_PATH)
def show_sensitivity(page: ThisPage, person: Id) -> Response:
    access = page.visit.look(person, Act.SEE_ALERTS, "settings")
    return forms.show(page, "sensitivity", access, limits=Limits(**access.person.limits), usual=Limits())


@router.post(_PATH + "/limits")
def change_limits(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        budget = forms.number(page, "alerts_per_month", "Alerts a month", *BUDGETS)
        coldest = forms.number(page, "coldest_c", "“Too cold”", -20, 50)
        hottest = forms.number(page, "hottest_c", "“Too hot”", -20, 50)
        if coldest >= hottest:
            raise InputError("“Too cold” should be a lower temperature than “too hot”.")
        changes = settings.Changes(alerts_per_month=budget, coldest_c=coldest, hottest_c=hottest)
        settings.change_as(connection, access, changes, page.visit.now)
        return "Saved. The new limits apply from today."

    back = forms.path_of(person, "sensitivity")
    return page.save_for(person, (Act.CORRECT,), change, back, lambda: show_sensitivity(page, person))


@router.post(_PATH + "/timing")
def change_timing(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        minutes = forms.number(page, "repeat_minutes", "Minutes between repeats", 0.1, 60)
        changes = settings.Changes(repeat_minutes=minutes, zone=page.form.get("zone", ""))
        settings.change_as(connection, access, changes, page.visit.now)
        return "Saved."

    back = forms.path_of(person, "sensitivity")
    return page.save_for(person, (Act.GOVERN,), change, back, lambda: show_sensitivity(page, person))
