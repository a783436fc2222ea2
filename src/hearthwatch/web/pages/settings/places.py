"""Home and other usual places, and the person's choices about life outdoors."""

from collections.abc import Callable
from functools import partial

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.methods.geo import bearing, distance_m
from hearthwatch.model.entries_outdoors import NamedPlace
from hearthwatch.model.errors import InputError, NotFoundError
from hearthwatch.model.names import checked_name
from hearthwatch.model.whereabouts import UsualPlace
from hearthwatch.reports.words import amount
from hearthwatch.service.editing import entering, outdoors
from hearthwatch.service.rights.access import Access, Act
from hearthwatch.service.views.whereabouts import compass_point, geo_uri
from hearthwatch.store import entries
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.settings import forms
from hearthwatch.web.shapes import Id

router = page_router()
_PATH = "/people/{person}/settings/places"
_CHANGING = (Act.SEE_LOCATION, Act.CORRECT)
Spot = NamedPlace | UsualPlace


@router.get(_PATH)
def show_places(page: ThisPage, person: Id) -> Response:
    with page.visit.looking(person, Act.SEE_LOCATION, "places") as (connection, access):
        stored, learnt = entries.load(connection, person, NamedPlace), outdoors.learnt_places(connection, person)
        choices = outdoors.choices(connection, person)
    named = {one.id: one.entry for one in stored if isinstance(one.entry, NamedPlace)}
    homes: list[Spot] = [*(one for one in named.values() if one.home), *(one for one in learnt if one.is_home)]
    learnt.sort(key=lambda one: (not one.is_home, -one.days))
    shown = {"named": named, "learnt": learnt, "choices": choices, "geo_uri": geo_uri}
    return forms.show(page, "places", access, from_home=partial(_from_home, homes), **shown)


@router.post(_PATH)
def add_place(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        place = NamedPlace(
            name=checked_name(page.form.get("name", ""), "place's name"),
            lat=forms.number(page, "lat", "The latitude", -90, 90),
            lon=forms.number(page, "lon", "The longitude", -180, 180),
            radius_m=forms.number(page, "radius_m", "The distance around it", 20, 2000),
            home=bool(page.form.get("home")),
        )
        entering.add(connection, access, place, page.visit.now)
        return f"Added {place.name}."

    return _save(page, person, _CHANGING, change)


@router.post(_PATH + "/learnt/{number}")
def name_place(page: ThisPage, person: Id, number: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        name = checked_name(page.form.get("name", ""), "place's name")
        try:
            place = outdoors.as_named(connection, person, number, name, bool(page.form.get("home")))
        except NotFoundError as error:
            raise InputError(str(error)) from None
        entering.add(connection, access, place, page.visit.now)
        return f"Named it {name}."

    return _save(page, person, _CHANGING, change)


@router.post(_PATH + "/named/{key}")
def remove_place(page: ThisPage, person: Id, key: str) -> Response:
    def change(connection: Connection, access: Access) -> str:
        entering.remove(connection, access, NamedPlace, key, page.visit.now)
        return "Removed. If they often go there, it will come back as a place without a name."

    return _save(page, person, _CHANGING, change)


@router.post(_PATH + "/choices")
def change_choices(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        wanted = {name: bool(page.form.get(name)) for name in ("prompt", "weather")}
        outdoors.choose(connection, access, wanted, page.visit.now)
        return "Saved the choices about going out."

    return _save(page, person, (Act.GOVERN,), change)


def _save(page: Page, person: int, acts: tuple[Act, ...], change: Callable[[Connection, Access], str]) -> Response:
    return page.save_for(person, acts, change, forms.path_of(person, "places"), lambda: show_places(page, person))


def _from_home(homes: list[Spot], place: Spot) -> str:
    if not homes or place in homes:
        return "Home" if homes else "A usual place"
    way = (homes[0].lat, homes[0].lon, place.lat, place.lon)
    return f"{amount(round(float(distance_m(*way)), -1), 'metres')} {compass_point(float(bearing(*way)))} of home"
