"""An insight's options: reading them from the text of a command line or a query, and checking them."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import fields
from datetime import date
from importlib import import_module
from typing import Any, NamedTuple, get_args, get_type_hints

from hearthwatch.insights import entry_of
from hearthwatch.model.errors import InputError

_LONGEST_TEXT = 200
_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


class Option(NamedTuple):
    name: str
    type: str
    default: int | float | str | bool | date | None


def check_ranges(options: object, **ranges: tuple[float, float]) -> None:
    for name, (least, most) in ranges.items():
        if not least <= (value := getattr(options, name)) <= most:
            raise InputError(f"The option {name} must lie between {least:g} and {most:g}, not {value}.")


def check_choices(options: object, **choices: Collection[str]) -> None:
    for name, valid in choices.items():
        if (value := getattr(options, name)) not in valid:
            raise InputError(f"The option {name} must be one of {', '.join(valid)}, not {value[:40]!r}.")


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _date(text: str) -> date:
    if not 1900 < (day := date.fromisoformat(text)).year < 3000:
        raise ValueError(text)
    return day


_TYPES: dict[str, tuple[Callable[[str], object], str]] = {
    "int": (int, "a whole number"),
    "float": (_number, "a number"),
    "bool": (lambda text: _TRUTHS[text.lower()], "true or false"),
    "date": (_date, "a date such as 2025-06-14"),
    "str": (str, "a few printable words"),
}


def options_of(name: str) -> list[Option]:
    record = _record_of(name)
    hints = get_type_hints(record)
    types = {key: next(one for one in get_args(hint) or [hint] if one is not type(None)) for key, hint in hints.items()}
    return [Option(field.name, types[field.name].__name__, getattr(record(), field.name)) for field in fields(record)]


def parse_options(name: str, given: Mapping[str, str]) -> Any:
    """The insight's own `Options`, which checks the ranges."""
    known, values = {option.name: option for option in options_of(name)}, {}
    for key, text in given.items():
        if key not in known:
            valid = f"Its options are {', '.join(known)}." if known else "It has none."
            raise InputError(f"{name} has no option {key[:40]!r}. {valid}")
        parse, wanted = _TYPES[known[key].type]
        try:
            if len(text) > _LONGEST_TEXT or not text.isprintable():
                raise ValueError(text)
            values[key] = parse(text.strip())
        except (ValueError, KeyError):
            raise InputError(f"{key} must be {wanted}, not {text[:40]!r}.") from None
    return _record_of(name)(**values)


def _record_of(name: str) -> Any:
    entry_of(name)
    return import_module(f"hearthwatch.insights.{name}").Options
