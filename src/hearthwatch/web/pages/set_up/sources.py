"""Sources and sending tokens. The same page is a step of the guide and one of the person's settings."""

import re
from functools import partial
from typing import Any

from fastapi import APIRouter, Response
from sqlalchemy import Connection

from hearthwatch.model.errors import InputError, NotFoundError
from hearthwatch.model.names import tidy_name
from hearthwatch.service.imports import uploads
from hearthwatch.service.rights import tokens
from hearthwatch.service.rights.access import Access, Act, log_look
from hearthwatch.service.sources import registry
from hearthwatch.service.sources.settings import HomeAssistantSettings, MqttSettings, Settings
from hearthwatch.service.status import is_running, moment
from hearthwatch.store import imports, sensors
from hearthwatch.web.pages.page import Change, Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.set_up.steps import GUIDE, address_for_links, is_in_guide, show_step, sources_path
from hearthwatch.web.shapes import Id

# The address is often copied from the browser, with the page that was open in it.
_HOME_ASSISTANT_PAGE = re.compile(r"(?<!/)/(lovelace|profile|config|home|dashboard-[\w-]+)(/.*)?$")

_pages = page_router()


@_pages.get("/sources")
def show_sources(page: ThisPage, person_id: Id) -> Response:
    return _show(page, person_id)


@_pages.post("/sources/home-assistant")
def add_home_assistant(page: ThisPage, person_id: Id) -> Response:
    url = _HOME_ASSISTANT_PAGE.sub("", page.form.get("url", ""))
    settings = HomeAssistantSettings(url=url, token=page.form.get("password", "").strip())
    return _add(page, person_id, "Home Assistant", settings)


@_pages.post("/sources/mqtt")
def add_mqtt(page: ThisPage, person_id: Id) -> Response:
    topic, table = page.form.get("topic", "").rstrip("/"), page.form.get("table", "")
    settings = MqttSettings(
        url=page.form.get("url", ""),
        username=page.form.get("username") or None,
        password=page.form.get("password") or None,
        zigbee2mqtt=topic or (None if table else "zigbee2mqtt"),
        tables=(table,) if table else (),
    )
    return _add(page, person_id, "Zigbee2MQTT" if settings.zigbee2mqtt else "MQTT", settings)


@_pages.post("/sources/remove")
def remove_source(page: ThisPage, person_id: Id) -> Response:
    def remove(connection: Connection, access: Access) -> str:
        registry.remove(connection, access.person, page.form.get("name", ""), page.visit.now)
        log_look(connection, access, "removed a source", page.visit.now)
        return "The source is removed. Its readings stay."

    return _save(page, person_id, remove)


@_pages.post("/sources/token")
def add_token(page: ThisPage, person_id: Id) -> Response:
    def act() -> Response:
        label = page.form.get("label") or "A sender"
        with page.visit.acting(person_id, Act.ADMINISTER) as (connection, _):
            if any(row.label == tidy_name(label) for row in tokens.of_person(connection, person_id)):  # as on a reload
                raise InputError(f"There is already a token called {label}. Revoke it, or give this one another name.")
        return _show(page, person_id, issue_token(page, person_id, label))

    return page.attempt(act, lambda: _show(page, person_id))


@_pages.post("/sources/revoke")
def revoke_token(page: ThisPage, person_id: Id) -> Response:
    def revoke(connection: Connection, access: Access) -> str:
        theirs = {str(row.id): row.id for row in tokens.of_person(connection, person_id)}
        if page.form.get("token") not in theirs:
            raise NotFoundError("There is no such token.")
        tokens.revoke(connection, theirs[page.form["token"]])
        log_look(connection, access, "revoked a sending token", page.visit.now)
        return "That token can no longer send anything."

    return _save(page, person_id, revoke)


def issue_token(page: Page, person_id: int, label: str) -> str:
    with page.visit.acting(person_id, Act.ADMINISTER) as (connection, access):
        log_look(connection, access, "made a sending token", page.visit.now)
        return tokens.add(connection, access.person, label, page.visit.now).token


def _add(page: Page, person_id: int, name: str, settings: Settings) -> Response:
    def add(connection: Connection, access: Access) -> str:
        if name in [one.name for one in registry.listed(connection, access.person)]:
            raise InputError(f"{name} has been added already. To change it, remove it first.")
        registry.add(connection, access.person, name, settings)
        log_look(connection, access, "added a source", page.visit.now)
        return f"{name} has been added."

    return _save(page, person_id, add)


def _save(page: Page, person_id: int, change: Change) -> Response:
    back = sources_path(page, person_id)
    return page.save_for(person_id, (Act.ADMINISTER,), change, back, lambda: _show(page, person_id))


def _show(page: Page, person_id: int, new_token: str = "") -> Response:
    act, now = Act.ADMINISTER if is_in_guide(page) else Act.SEE_HOME, page.visit.now
    with page.visit.looking(person_id, act, "sources") as (connection, access):
        may_change = access.allows(Act.ADMINISTER)
        values: dict[str, Any] = {
            "sources": registry.listed(connection, access.person),
            "senders": tokens.of_person(connection, person_id),
            "sensors_heard": sensors.count(connection, person_id),
            "imports": imports.standing(connection, person_id) if may_change else [],
            "job": page.gate.imports.job_of(person_id) if may_change else None,
            "is_running": is_running(connection, now),
            "address": address_for_links(page, connection),
            "new_token": new_token,
            "may_change": may_change,
            "most_gb": uploads.MOST_GB,
            "when": partial(moment, person=access.person, now=now),
        }
    if is_in_guide(page):
        return show_step(page, access, "sources", **values)
    here = sources_path(page, person_id)
    return page.show("set_up/sources.html", access, person=access.person, here=here, **values)


router = APIRouter()
for _prefix in (GUIDE, "/people/{person_id}/settings"):
    router.include_router(_pages, prefix=_prefix)
