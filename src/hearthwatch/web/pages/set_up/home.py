"""The guide's list of steps, and those about the person and their home."""

from datetime import datetime
from functools import cache
from zoneinfo import available_timezones

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.zones import parse_zone
from hearthwatch.service.rights import consents
from hearthwatch.service.rights.access import Act, people_of, require_owner
from hearthwatch.service.rights.consents import Authority
from hearthwatch.service.set_up import guide
from hearthwatch.store import monitors, people
from hearthwatch.store.people import Person
from hearthwatch.web.pages import wording
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.set_up.steps import GUIDE, LOOK, STEPS, after, path_of, show_step
from hearthwatch.web.shapes import Id

MOST_LISTED = 30
AUTHORITIES = {one: words for one, words in wording.AUTHORITIES.items() if one is not Authority.WITHDRAWN}
OTHERS = {"pet": "A cat, a dog or another pet that roams", "robot": "A robot cleaner", "resident": "Somebody else"}

router = page_router()


@router.get("/set-up")
def begin(page: ThisPage) -> Response:
    require_owner(page.visit.viewer)
    with page.gate.hub.db.read() as connection:
        theirs = [one.person for one in people_of(connection, page.visit.viewer, most=MOST_LISTED + 1)]
    if not theirs:
        return page.go_to("/set-up/person")
    return page.show("set_up/people.html", people=theirs[:MOST_LISTED], has_more=len(theirs) > MOST_LISTED)


@router.get("/set-up/person")
def show_new_person(page: ThisPage) -> Response:
    require_owner(page.visit.viewer)
    return page.show("set_up/person.html", zones=_zones(), authorities=AUTHORITIES, steps=STEPS)


@router.post("/set-up/person")
def add_person(page: ThisPage) -> Response:
    require_owner(page.visit.viewer)

    def act() -> Response:
        zone = parse_zone(page.form.get("zone", ""))
        with page.visit.changing() as connection:
            person = people.add(connection, page.form.get("name", ""), zone, page.visit.now)
            _record_consent(page, connection, person)
        return page.go_to(after(person.id, "consent"))

    return page.attempt(act, lambda: show_new_person(page))


@router.get(GUIDE)
def show_progress(page: ThisPage, person_id: Id) -> Response:
    with page.visit.looking(person_id, Act.ADMINISTER, LOOK) as (connection, access):
        done = guide.steps_done(connection, access.person, page.gate.hub.addresses(connection))
        is_connected = guide.is_connected(connection, access.person)
        is_watched = monitors.get(connection, person_id).watched_from is not None
    return page.show(
        "set_up/progress.html",
        person=access.person,
        steps=STEPS,
        done=done,
        guide=path_of(person_id),
        is_connected=is_connected,
        is_watched=is_watched,
    )


@router.get(GUIDE + "/consent")
def show_consent(page: ThisPage, person_id: Id) -> Response:
    with page.visit.looking(person_id, Act.ADMINISTER, "consent") as (connection, access):
        latest = consents.history(connection, person_id)[-1] if consents.is_on_record(connection, person_id) else None
    return show_step(page, access, "consent", consent=latest, authorities=AUTHORITIES)


@router.post(GUIDE + "/consent")
def save_consent(page: ThisPage, person_id: Id) -> Response:
    def act() -> Response:
        with page.visit.acting(person_id, Act.ADMINISTER) as (connection, access):
            _record_consent(page, connection, access.person)
        return page.go_to(after(person_id, "consent"))

    return page.attempt(act, lambda: show_consent(page, person_id))


@router.get(GUIDE + "/household")
def show_household(page: ThisPage, person_id: Id) -> Response:
    with page.visit.looking(person_id, Act.ADMINISTER, LOOK) as (connection, access):
        ticked = guide.answers(connection, person_id).get("household", {})
    return show_step(page, access, "household", others=OTHERS, ticked=ticked)


@router.post(GUIDE + "/household")
def save_household(page: ThisPage, person_id: Id) -> Response:
    with page.visit.acting(person_id, Act.ADMINISTER) as (connection, _):
        guide.record(connection, person_id, "household", {name: True for name in OTHERS if page.form.get(name)})
    return page.go_to(after(person_id, "household"))


def _record_consent(page: Page, connection: Connection, person: Person) -> None:
    authority = page.chosen("authority", AUTHORITIES, "Say who agreed to this.")
    given_by = person.name if authority is Authority.SELF else page.form.get("given_by", "")
    today = datetime.fromtimestamp(page.visit.now, person.zone).date()
    consents.record(connection, person.id, given_by, authority, today, "", page.visit.viewer.name, page.visit.now)


@cache
def _zones() -> list[str]:
    return sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/"))
