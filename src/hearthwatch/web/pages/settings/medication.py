"""The schedule of doses, and of other steps that should be done at a set time."""

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.errors import InputError, NotFoundError
from hearthwatch.model.names import checked_name
from hearthwatch.model.sensor import CAUSED_BY_A_PERSON, Kind
from hearthwatch.model.settings import Scheduled
from hearthwatch.model.typed import WEEKDAYS
from hearthwatch.service.editing import scheduling
from hearthwatch.service.rights.access import Access, Act
from hearthwatch.service.views import sensor_health
from hearthwatch.store import schedule
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.settings import forms
from hearthwatch.web.shapes import Id

router = page_router()
_PATH = "/people/{person}/settings/medication"


@router.get(_PATH)
def show_schedule(page: ThisPage, person: Id) -> Response:
    with page.visit.looking(person, Act.SEE_HOME, "schedule") as (connection, access):
        steps = [one for one in schedule.load(connection, person) if one.span[1] > page.visit.now]
        usable = [
            one for one in sensor_health.in_use(connection, access) if one.kind in CAUSED_BY_A_PERSON | {Kind.DOSE}
        ]
    steps.sort(key=lambda one: one.step.at)
    names = [one.name for one in sorted(usable, key=lambda one: one.kind is not Kind.PILLBOX)]
    has_pillbox = any(one.kind is Kind.PILLBOX for one in usable)
    return forms.show(page, "medication", access, steps=steps, names=names, has_pillbox=has_pillbox, week=WEEKDAYS)


@router.post(_PATH)
def add_step(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        form = page.form
        if not (days := tuple(day for day in WEEKDAYS if form.get(day))):
            raise InputError("Tick at least one day.")
        step = Scheduled(
            name=checked_name(form.get("name", ""), "name"),
            sensor=form.get("sensor") or "?",
            at=forms.time_of_day(page, "at", "The time"),
            days=days,
            dose=bool(form.get("dose")),
            prompt=bool(form.get("prompt")),
        )
        try:
            scheduling.add(connection, access, step, None, None, page.visit.now)
        except NotFoundError:
            raise InputError("Choose the sensor that shows that it was done.") from None
        return f"Added {step.name} at {step.at}."

    back = forms.path_of(person, "medication")
    return page.save_for(person, (Act.CORRECT,), change, back, lambda: show_schedule(page, person))


@router.post(_PATH + "/{step}")
def remove_step(page: ThisPage, person: Id, step: str) -> Response:
    def change(connection: Connection, access: Access) -> str:
        is_mistake = page.form.get("do") == "mistake"
        scheduling.remove(connection, access, step, page.visit.now, is_mistake)
        return "Removed, as if it had never been there." if is_mistake else "Stopped. Past days stay as they were."

    back = forms.path_of(person, "medication")
    return page.save_for(person, (Act.CORRECT,), change, back, lambda: show_schedule(page, person))
