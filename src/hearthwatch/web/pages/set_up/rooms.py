"""Confirming what each sensor was taken for, and its room."""

from fastapi import Response

from hearthwatch.model.sensor import Kind
from hearthwatch.service.rights.access import Act
from hearthwatch.service.set_up import guide
from hearthwatch.store import sensors
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.set_up.steps import GUIDE, owning, show_step
from hearthwatch.web.pages.settings.sensors import correct_all, sensor_form
from hearthwatch.web.shapes import Id

router = page_router()


@router.get(GUIDE + "/rooms")
def show_rooms(page: ThisPage, person_id: Id) -> Response:
    with page.visit.looking(person_id, Act.ADMINISTER, "sensors") as (connection, access):
        form, others = sensor_form(connection, access), guide.answers(connection, person_id).get("household")
        has_door = any(entry.sensor.kind is Kind.DOOR for entry in sensors.load(connection, person_id).values())
    return show_step(page, access, "rooms", form=form, has_door=has_door, has_company=bool(others))


@router.post(GUIDE + "/rooms")
def confirm_rooms(page: ThisPage, person_id: Id) -> Response:
    owning(page, person_id)
    reply = correct_all(page, person_id)
    if page.problem:
        return show_rooms(page, person_id)
    with page.visit.acting(person_id, Act.ADMINISTER) as (connection, _):
        guide.record(connection, person_id, "rooms")
    return reply
