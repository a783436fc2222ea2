"""Which of a Takeout's files are Fitbit's, and what each holds."""

import re
from enum import Enum, auto
from pathlib import PurePath
from typing import NamedTuple

import polars as pl

from hearthwatch.formats.columns.values import numbers
from hearthwatch.formats.exports.characters import opening_of
from hearthwatch.formats.files.member import Member

MOST_IN_A_MINUTE = 400  # steps


class Holds(Enum):
    STEPS = auto()
    PULSE = auto()
    RESTING_PULSE = auto()
    SLEEP = auto()
    WEIGHT = auto()
    NIGHTLY_OXYGEN = auto()
    MINUTE_OXYGEN = auto()
    PROFILE = auto()
    SOMETHING_ELSE = auto()


class Layout(NamedTuple):
    holds: Holds
    column: str | None = None  # of a CSV file's values


_COLUMNS = {
    "steps": Holds.STEPS,
    "beats per minute": Holds.PULSE,
    "weight grams": Holds.WEIGHT,
    "average percentage": Holds.NIGHTLY_OXYGEN,
    "average_value": Holds.NIGHTLY_OXYGEN,
    "oxygen saturation percentage": Holds.MINUTE_OXYGEN,
}
_SERIES = re.compile(r'"dateTime"\s*:\s*"\d\d/\d\d/\d\d \d\d:')
_DATED_NAME = re.compile(r"([a-z][a-z_\d]*?)[-_]\d{4}-\d\d")


def layout_of(member: Member) -> Layout | None:
    text, name = opening_of(member).lstrip(), PurePath(member.name).name.lower()
    named = found[1] if (found := _DATED_NAME.match(name)) else None
    if text.startswith("["):
        holds = _in_json(text, named)
        return Layout(holds) if holds else None
    if text.startswith("id,full_name,first_name,last_name,display_name_setting,"):
        return Layout(Holds.PROFILE)
    if not text.startswith(("timestamp,", "sleep_id,")):
        return None
    header, *lines = text.splitlines()
    headings, rows = header.strip().split(","), [line.split(",") for line in lines[:50] if "," in line]
    if {"sleep_id", "minutes_asleep", "sleep_start", "sleep_end"} <= set(headings):
        return Layout(Holds.SLEEP, "minutes_asleep")
    if headings == ["timestamp", "value"] and name.startswith("minute spo2"):
        return Layout(Holds.MINUTE_OXYGEN, "value")
    holds = _COLUMNS.get(headings[1])
    if holds is None or (headings[2:] not in ([], ["data source"]) and "lower" not in headings[2]):
        return None
    if holds is Holds.STEPS and len(headings) == 2 and named != "steps" and not _are_minutes(rows):
        return None  # somebody's own table
    is_dated = len(rows) > 0 and named != "heart_rate" and all("T00:00:00" in row[0] for row in rows)
    return Layout(
        Holds.RESTING_PULSE if holds is Holds.PULSE and ("resting" in name or is_dated) else holds, headings[1]
    )


def _are_minutes(rows: list[list[str]]) -> bool:
    return all(row[0].endswith("Z") and (numbers(pl.Series(row[1:2]))[0] or 0) <= MOST_IN_A_MINUTE for row in rows)


def _in_json(text: str, named: str | None) -> Holds | None:
    if '"dateOfSleep"' in text and '"minutesAsleep"' in text:
        return Holds.SLEEP
    if '"logId"' in text and '"weight"' in text and re.search(r'"date"\s*:\s*"\d\d/\d\d/\d\d"', text):
        return Holds.WEIGHT
    if not _SERIES.search(text) or '"value"' not in text:
        return None
    if '"bpm"' in text:
        return Holds.PULSE
    if '"error"' in text and '"date"' in text:
        return Holds.RESTING_PULSE
    # Calories, distance and altitude look just like steps, so a file that is named for one of them is believed.
    values = re.findall(r'"value"\s*:\s*"?([^",\s}]*)', text)[:-1] or ["0"]
    may_be_steps = all(re.fullmatch(r"[0-9]{1,3}", value) and int(value) <= MOST_IN_A_MINUTE for value in values)
    return Holds.STEPS if named == "steps" or (named is None and may_be_steps) else Holds.SOMETHING_ELSE
