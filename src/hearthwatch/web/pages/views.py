"""Patterns: the thesis's views of a person, and the owner's choice of a street map."""

from typing import Any
from urllib.parse import urlencode

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.clock import DAY_STARTS, HOUR, date_of, time_at
from hearthwatch.model.entries_outdoors import MapTiles
from hearthwatch.model.errors import BusyError, NotFoundError
from hearthwatch.reports.figures.tiles import with_tiles
from hearthwatch.reports.views import MAP, VIEWS, Offer
from hearthwatch.reports.views.base import Asked
from hearthwatch.service.rights.access import Access, Act
from hearthwatch.service.studying import viewing
from hearthwatch.service.studying.studies import stamp_of, watched_until
from hearthwatch.service.views import tiles
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.period import Period, period_of
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.studied import Studied, unready
from hearthwatch.web.shapes import Id

LAYERS = {"positions": "Positions", "heat": "Heat map", "both": "Both"}
MOST_STEPS = 200  # unless smaller ones are asked for
_DAYS_IN = {"day": 1, "week": 7, "month": 30}

router = page_router()


@router.get("/people/{person_id}/views")
def show_first_view(page: ThisPage, person_id: Id) -> Response:
    return show_view(page, person_id, next(iter(VIEWS)))


@router.get("/people/{person_id}/views/{name}")
def show_view(page: ThisPage, person_id: Id, name: str) -> Response:
    if name not in VIEWS:
        raise NotFoundError("There is no such page of patterns.")
    offer, now = VIEWS[name], page.visit.now
    with page.visit.looking(person_id, _needs(name), f"patterns: {offer.title.lower()}") as (connection, access):
        latest, street_map = watched_until(connection, person_id, now) - DAY_STARTS * HOUR, MapTiles()
        if name == MAP:
            street_map = street_map if page.gate.hub.is_sealed else tiles.chosen(connection, person_id)
        elif (whole := viewing.last_whole_day(connection, person_id)) is not None:
            latest = time_at(whole, 12, access.person.zone)
        period = period_of(page, access, offer.days, latest)
        asked = _asked(period, name)
        stamp = stamp_of(connection, access.person, now)
        is_quick = viewing.is_quick(connection, person_id, name, asked)
        view = viewing.viewed(connection, access.person, name, asked) if is_quick else {}
    progress = None
    if not is_quick:
        progress, view = _from_child(page, access, name, asked, stamp)
    if street_map.on and view:
        view = view | {"panels": [_over_streets(panel, street_map) for panel in view["panels"]]}
    reply = page.show(
        "views.html",
        access,
        charts=bool(progress or view["panels"]),
        images_from=street_map.origin if street_map.on else "",
        progress=progress or Studied(name, "ready" if view["panels"] else "too little", view["summary"]),
        view=view,
        subject=name,
        offer=offer,
        offers={key: one for key, one in VIEWS.items() if access.allows(_needs(key))},
        period=period,
        asked=asked,
        layers=LAYERS,
        street_map=street_map,
        link_to=lambda row: _closer(row, name, period, asked),
    )
    if street_map.on:  # a tile server may ask which site this is, and must not learn whose page
        reply.headers["Referrer-Policy"] = "strict-origin"
    return reply


@router.get("/people/{person_id}/views/map/streets")
def show_street_map_choice(page: ThisPage, person_id: Id) -> Response:
    with page.visit.looking(person_id, Act.ADMINISTER, "the choice of street map") as (connection, access):
        return page.show("views_streets.html", access, street_map=tiles.chosen(connection, person_id))


@router.post("/people/{person_id}/views/map/streets")
def choose_street_map(page: ThisPage, person_id: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        typed = {field: page.form.get(field, "") for field in ("address", "credit")}
        tiles.choose(connection, access, MapTiles(on=bool(page.form.get("on")), **typed), page.visit.now)
        return "Your choice of street map is saved."

    back = f"/people/{person_id}/views/map"
    return page.save_for(person_id, (Act.ADMINISTER,), change, back, lambda: show_street_map_choice(page, person_id))


def _needs(name: str) -> Act:
    return Act.SEE_LOCATION if name == MAP else Act.SEE_HOME


def _asked(period: Period, name: str) -> Asked:
    """Anything in the address that is not on offer gives the default."""
    given, offer = period.others, VIEWS[name]
    by = given["by"] if given.get("by") in offer.grains else _fitting(offer, period.days)
    if name != MAP:
        return Asked(*period.numbers, by)
    hour = {str(hour): hour for hour in range(24)}.get(given.get("hour", ""))
    return Asked(*period.numbers, by, hour, given["show"] if given.get("show") in LAYERS else "both")


def _fitting(offer: Offer, days: int) -> str:
    """The view's own step, unless that would give only one or two, or too many to see."""
    if offer.by == "hour":
        return "hour" if days <= offer.days else _fitting(offer._replace(by="day"), days)
    fits = [by for by, length in _DAYS_IN.items() if 3 <= days / length <= MOST_STEPS]
    return offer.by if offer.by in fits else fits[0] if fits else offer.grains[0]


def _from_child(
    page: Page, access: Access, name: str, asked: Asked, stamp: Any
) -> tuple[Studied | None, dict[str, Any]]:
    """How it is getting on, or else the view."""
    try:
        work = page.gate.studies.soon(viewing.question_for(access.person.id, name, asked), stamp)
    except BusyError as error:
        return Studied(name, "failed", [str(error)]), {}
    progress = unready(page, name, work)
    return progress, {} if progress else work.result()


def _over_streets(panel: dict[str, Any], street_map: MapTiles) -> dict[str, Any]:
    if not panel["origin"]:
        return panel
    return panel | {"figure": with_tiles(panel["figure"], panel["origin"], street_map.address)}


def _closer(row: dict[str, Any], name: str, period: Period, asked: Asked) -> str:
    """The link from a row of the table to that time alone, where that would show something."""
    if row["hour"] is not None:
        return period.link(hour=row["hour"]) if name == MAP else ""
    if not row["days"] or name == "profile":
        return ""
    first, last = row["days"]
    if (first, last) == period.numbers or (name == "sequences" and first == last):
        return ""
    return "?" + urlencode(
        {"from": date_of(first), "to": date_of(last)} | ({"show": asked.layers} if name == MAP else {})
    )
