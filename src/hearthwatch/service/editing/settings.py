"""Changes to a person's settings and sensors, each with the replay that it needs."""

from dataclasses import asdict
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, update

from hearthwatch.model.context import BUDGETS, Limits
from hearthwatch.model.errors import InputError
from hearthwatch.model.names import checked_name
from hearthwatch.model.settings import Celsius, Correction
from hearthwatch.model.zones import parse_zone
from hearthwatch.service.rights.access import Access, log_look
from hearthwatch.store import monitors, people, schema, sensors
from hearthwatch.store.people import Person
from hearthwatch.store.sensors import StoredSensor

Keep = Annotated[int, Field(ge=0, le=36_500, strict=True, description="0 means for ever.")]
LEAST_READING_DAYS = 7


class Changes(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    zone: Annotated[str, Field(max_length=100)] | None = None
    alerts_per_month: Annotated[float, Field(ge=BUDGETS[0], le=BUDGETS[1], strict=True)] | None = None
    coldest_c: Celsius | None = None
    hottest_c: Celsius | None = None
    repeat_minutes: Annotated[float, Field(ge=0.1, le=60, strict=True)] | None = None
    keep_readings_days: Keep | None = None
    keep_fixes_days: Keep | None = None


def change(connection: Connection, person: Person, changes: Changes, now: float) -> Person:
    """A new zone replays the whole history. New limits apply from the day that is open."""
    monitors.get(connection, person.id, lock=True)
    person, given = people.get(connection, person.id), changes.model_dump(exclude_none=True)
    limits = person.limits | {name: given.pop(name) for name in asdict(Limits()) if name in given}
    if (wanted := Limits(**limits)).coldest_c >= wanted.hottest_c:
        raise InputError(f"coldest_c ({wanted.coldest_c:g}) should be below hottest_c ({wanted.hottest_c:g}).")
    if 0 < given.get("keep_readings_days", 0) < LEAST_READING_DAYS:
        raise InputError(f"Readings must be kept for at least {LEAST_READING_DAYS} days, for late ones to be placed.")
    zone = parse_zone(given.pop("zone", person.zone.key)).key
    values = {name: value or None for name, value in given.items()} | {"zone": zone, "limits": limits}
    connection.execute(update(schema.people).where(schema.people.c.id == person.id).values(values))
    if (changed := people.get(connection, person.id)) != person:
        monitors.redo(connection, person.id, now if zone == person.zone.key else 0.0)
    return changed


def change_as(connection: Connection, access: Access, changes: Changes, now: float) -> None:
    """`change`, with a line in the access log. The caller has checked the rights."""
    if given := changes.model_dump(exclude_none=True):
        change(connection, access.person, changes, now)
        log_look(connection, access, f"changed {', '.join(given)}", now)


def correct_sensor(connection: Connection, person: Person, name: str, correction: Correction) -> StoredSensor:
    """The sensor is taken always to have been so. An empty correction goes back to the guess."""
    monitors.get(connection, person.id, lock=True)
    entry = sensors.named(connection, person.id, name)
    before, given = entry.sensor, correction.model_dump(mode="json", exclude_none=True)
    if "room" in given:
        given["room"] = checked_name(given["room"], "room")
    entry.correction = entry.correction | given if given else {}
    sensors.save(connection, person.id, [entry])
    if entry.sensor != before:
        monitors.redo(connection, person.id, entry.first_at)
    return entry
