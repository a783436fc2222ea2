"""Each sensor's health, and corrections to what it is and where."""

import hashlib

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.errors import InputError, NotFoundError
from hearthwatch.model.guess import sensor_key
from hearthwatch.model.sensor import Kind, Sensor
from hearthwatch.model.settings import Correction
from hearthwatch.model.vitals import VITALS
from hearthwatch.reports.words import count
from hearthwatch.service.editing import marking, settings
from hearthwatch.service.rights.access import Access, Act, log_look
from hearthwatch.service.views import sensor_health
from hearthwatch.store import marks
from hearthwatch.store.marks import Marked
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.settings import forms
from hearthwatch.web.pages.wording import KINDS
from hearthwatch.web.shapes import Id

router = page_router()
_PATH = "/people/{person}/settings/sensors"


def key_of(sensor: Sensor) -> str:
    """Its name may hold anything, so paths and fields use this."""
    return hashlib.sha256(sensor_key(sensor.name).encode()).hexdigest()[:16]


def sensor_form(connection: Connection, access: Access) -> dict[str, object]:
    """What `sensor_forms.html` needs. Doors come first, since a wrong guess about one matters most."""
    doors = (Kind.DOOR, Kind.INNER_DOOR)
    found = sorted(
        sensor_health.in_use(connection, access), key=lambda one: (one.kind not in doors, one.kind in VITALS)
    )
    return {"sensors": found, "key_of": key_of, "kinds": KINDS}


@router.get(_PATH)
def show_sensors(page: ThisPage, person: Id) -> Response:
    with page.visit.looking(person, Act.SEE_HOME, "sensors") as (connection, access):
        found = sensor_health.of_person(connection, access, page.visit.now)
    found.sort(key=lambda one: (not one.fault, not (one.battery and one.battery.is_low)))
    return forms.show(page, "sensors", access, found=found, key_of=key_of, kinds=KINDS)


@router.get(_PATH + "/check")
def show_all_guesses(page: ThisPage, person: Id, then: str = "") -> Response:
    with page.visit.looking(person, Act.CORRECT, "sensors") as (connection, access):
        return page.show("settings/sensors_check.html", access, form=sensor_form(connection, access), then=then)


@router.post(_PATH + "/check")
def correct_all(page: ThisPage, person: Id) -> Response:
    then = page.form.get("then", "")

    def change(connection: Connection, access: Access) -> str:
        theirs = [entry.sensor for entry in sensor_health.visible(connection, access)]
        changed = sum(_correct(page, connection, access, one) for one in theirs if f"kind-{key_of(one)}" in page.form)
        return f"Corrected {count(changed, 'sensor')}." if changed else "The sensors stay as they were."

    back = then or forms.path_of(person, "sensors")
    return page.save_for(person, (Act.CORRECT,), change, back, lambda: show_all_guesses(page, person, then))


@router.post(_PATH + "/{key}")
def change_one(page: ThisPage, person: Id, key: str) -> Response:
    def change(connection: Connection, access: Access) -> str:
        theirs = {key_of(entry.sensor): entry.sensor for entry in sensor_health.visible(connection, access)}
        if (sensor := theirs.get(key)) is None:
            raise NotFoundError("There is no such sensor.")
        match page.form.get("do"):
            case "remove":
                return _remove(page, connection, access, sensor)
            case "restore":
                _restore(connection, access, sensor)
                log_look(connection, access, f"restored the sensor {sensor.name}", page.visit.now)
                return f"{sensor.name} is in use again."
            case "guess":
                _apply(page, connection, access, sensor, Correction())
                return f"{sensor.name} is back to what was guessed."
        return f"Saved {sensor.name}." if _correct(page, connection, access, sensor) else "Nothing was changed."

    back = forms.path_of(person, "sensors")
    return page.save_for(person, (Act.CORRECT,), change, back, lambda: show_sensors(page, person))


def _correct(page: Page, connection: Connection, access: Access, sensor: Sensor) -> bool:
    """Only what differs is kept, so a guess that was left alone can still improve."""
    kind = page.chosen(f"kind-{key_of(sensor)}", Kind, f"Choose what {sensor.name} senses from the list.")
    room = page.form.get(f"room-{key_of(sensor)}", "")
    is_moved = sensor_key(room) != sensor_key(sensor.room)
    if is_moved and not room:
        raise InputError(f"Give a room for {sensor.name}. If it has none, write “other”.")
    if is_changed := is_moved or kind is not sensor.kind:
        correction = Correction(kind=None if kind is sensor.kind else kind, room=room if is_moved else None)
        _apply(page, connection, access, sensor, correction)
    return is_changed


def _apply(page: Page, connection: Connection, access: Access, sensor: Sensor, correction: Correction) -> None:
    settings.correct_sensor(connection, access.person, sensor.name, correction)
    log_look(connection, access, f"corrected the sensor {sensor.name}", page.visit.now)


def _remove(page: Page, connection: Connection, access: Access, sensor: Sensor) -> str:
    """From now, so that what it saw while it was there still counts."""
    now = page.visit.now
    marking.add(connection, access, Marked.SENSOR_REMOVED, now, None, now, sensor.name)
    log_look(connection, access, f"removed the sensor {sensor.name}", now)
    return f"{sensor.name} is marked as removed. Its silence will not count as a fault."


def _restore(connection: Connection, access: Access, sensor: Sensor) -> None:
    for mark in marks.load(connection, access.person.id, Marked.SENSOR_REMOVED):
        if mark.subject == sensor.name:
            marking.remove(connection, access, mark.id)
