"""What the settings forms share: their address, and reading what was typed."""

from typing import Any

from fastapi import Response
from pydantic import TypeAdapter, ValidationError

from hearthwatch.model.errors import InputError
from hearthwatch.model.typed import TimeOfDay
from hearthwatch.service.rights.access import Access
from hearthwatch.web.pages import live
from hearthwatch.web.pages.page import Page

_TIME_OF_DAY: TypeAdapter[str] = TypeAdapter(TimeOfDay)


def show(page: Page, name: str, access: Access, **values: Any) -> Response:
    """The template also has `here`, which is its own path."""
    shown = live.time_words(access.person, page.visit.now) | values
    return page.show(f"settings/{name}.html", access, here=path_of(access.person.id, name), **shown)


def path_of(person: int, name: str) -> str:
    return f"/people/{person}/settings/{name}"


def number(page: Page, name: str, label: str, least: float, most: float) -> float:
    try:
        if least <= (value := float(page.form.get(name, "").replace("\u2212", "-"))) <= most:
            return value
    except ValueError:
        pass
    raise InputError(f"{label} should be a number from {least:,g} to {most:,g}.")


def whole_number(page: Page, name: str, label: str, least: int, most: int) -> int:
    if not (value := number(page, name, label, least, most)).is_integer():
        raise InputError(f"{label} should be a whole number.")
    return int(value)


def require_tick(page: Page) -> None:
    if not page.form.get("sure"):
        raise InputError("Nothing was changed. Tick the box to show that you are sure.")


def time_of_day(page: Page, name: str, label: str) -> str:
    try:
        return _TIME_OF_DAY.validate_python(page.form.get(name, ""))
    except ValidationError:
        raise InputError(f"{label} should be a time of day, such as 08:00 or 19:30.") from None
