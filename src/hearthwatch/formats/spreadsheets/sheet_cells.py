"""What people write in the cells of a hand-kept sheet."""

import math
import re
from collections.abc import Iterable
from datetime import timedelta
from functools import lru_cache

from hearthwatch.formats.columns.dates import SPREADSHEET_START
from hearthwatch.formats.spreadsheets.sheet_headings import STONES_AND_POUNDS, minute_in
from hearthwatch.model.languages.english import folded
from hearthwatch.model.meanings.values import number_in
from hearthwatch.model.meanings.vital_values import Source, UnitError, convert
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import VITALS

_NOTHING = re.compile(r"[\s\-\u2013\u2014./?_]*|n/?a|null|nan|#.*")
DITTO = re.compile(r"''|\u201d|\u3003|ditto|same|idem|dito")
TOTALS = re.compile(
    r"\W*(?:(?:weekly|monthly|grand|sub) ?)?(totaa?l|sum|average|avg|mean|median|min|max|lowest|highest|count|gesamt|"
    r"durchschnitt|mittel|moyenne|somme|media|promedio|soma|gemiddel|target|goal|normal|o\b|\u00f8)"
)
_TAKEN = re.compile(
    r"(?:[\u2713\u2714\u2611\u2705\u221a\U0001f44d+]|(?:y|yes|taken|took|given|done|ok|true|1|late|v|j|ja|genommen|wahr|"
    r"oui|pris|prise|vrai|s|si|sim|tomad[oa]s?|tom(?:ou|ei|o|e)|verdader?o|verdadeiro|ingenomen|genomen|waar)\b)"
)
_MISSED = re.compile(
    r"[\u2717\u2718\u274c\u2612\u2716]|^(?:n|0)$|\b(?:no|not|none|missed|forgot(?:ten)?|refused|skipped|false|didn|nein|nicht|"
    r"vergessen|verweigert|falsch|non|pas|oubli\w*|refus\w*|faux|olvid\w+|nao|esquec\w+|falso|nee|niet|vergeten|"
    r"gemist|onwaar)\b"
)
_CROSSES = ("x", "\u00d7")
_PAIR = re.compile(r"(\d+(?:[.,]\d)?)\s*(?:[x\u00d7\\|:]|sur|zu|por|sobre|op|\s|/)\s*(\d+(?:[.,]\d)?)(.*)")
_CLOCK = re.compile(r"(\d\d?)(?:[:.,hu](\d\d?)?(?::(\d\d))?)?\s*(?:([ap])\.?m\.?|uhr|uur|u|h|hrs?)?")


def is_blank(cell: str) -> bool:
    return bool(_NOTHING.fullmatch(cell.lower()))


def date_in(cell: str) -> str:
    """As it is written, unless it is a spreadsheet's count of days."""
    if re.fullmatch(r"\d{5}([.,]\d+)?", cell):
        cell = str(SPREADSHEET_START + timedelta(seconds=round((number_in(cell) or 0) * 86_400)))
    return re.sub(r"[ T]00:00(:00(\.0+)?)?$", "", cell)


def second_in(cell: str) -> int | None:
    """Of the day, from a time that is written in figures.

    >>> [second_in(cell) / 3600 for cell in ("8:30", "8.3", "8h30", "0830", "8.30 pm", "8am", "0.75")]
    [8.5, 8.5, 8.5, 8.5, 20.5, 8.0, 18.0]
    """
    cell = re.sub(r"^(1899-12-3[01]|1900-01-0[01]) ", "", cell.lower())
    if re.fullmatch(r"0[.,](\d{3,}|[6-9]\d?|25|5)", cell):  # a spreadsheet's share of a day
        return min(round((number_in(cell) or 0) * 86_400), 86_399)
    if not (clock := _CLOCK.fullmatch(re.sub(r"^(\d\d?)(\d\d)$", r"\1:\2", cell))):
        return None
    hour, minutes = int(clock[1]), clock[2] or "0"
    minute = int(minutes if ":" in cell else minutes.ljust(2, "0"))  # a number cell shows 8.30 as 8.3
    hour = hour % 12 + 12 * (clock[4] == "p") if clock[4] and hour <= 12 else hour
    return (hour * 60 + minute) * 60 + int(clock[3] or 0) if hour < 24 and minute < 60 else None


def in_half(clock: str, half: str) -> str:
    """On the 24-hour clock, by a word for the part of the day.

    >>> in_half("9:45", "PM"), in_half("12:10", "am"), in_half("2.30", "night"), in_half("18:00", "AM")
    ('21:45:00', '00:10:00', '02:30:00', '18:00')
    """
    second, minute = second_in(clock), minute_in(half)
    if second is None or minute is None or not 1 <= second // 3600 <= 12 or "m" in clock.lower():
        return clock
    middle = 6 * 3600 - 1 if re.fullmatch(r"(?i)a\.? ?m\.?", half) else minute * 60 - 1
    second = (middle + (second - middle + 6 * 3600 - 1) % (12 * 3600) - 6 * 3600 + 1) % (24 * 3600)
    return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"


def crosses_are_ticks(cells: Iterable[str]) -> bool | None:
    """An x is a tick, unless there are ticks too and no other way of saying "missed". None if there is no x."""
    plain = {folded(cell) for cell in cells}
    if not plain & set(_CROSSES):
        return None
    return any(map(_MISSED.search, plain)) or not any(map(_TAKEN.match, plain))


def dose_in(cell: str, x_is_taken: bool) -> tuple[bool, int | None] | None:
    """Whether it was taken, and at which second of the day if the cell says."""
    plain = folded(cell)
    if plain in _CROSSES:
        return x_is_taken, None
    if re.search(r"\?|\b(idea|sure|know|known|needed|required|due)\b", plain):
        return None
    if _MISSED.search(plain):
        return None if _TAKEN.match(plain) else (False, None)  # "yes, no problems" is no missed dose
    if not plain.isdigit() or len(plain) == len("0810"):
        second = second_in(plain) if not re.fullmatch(r"\d[.,]5", plain) else None  # half a tablet
        minute = minute_in(plain) if _TAKEN.match(plain) and re.search(r"\d", plain) else None
        if second is not None or minute is not None:
            return True, second if minute is None else minute * 60
    return (
        (True, None)
        if _TAKEN.match(plain) or re.fullmatch(r"[1-4]([.,]5)?|0[.,]5|\d+ ?(mg|mcg|units?)", plain)
        else None
    )


def is_a_name(cell: str) -> bool:
    return bool(re.search(r"[^\W\d]{3}", cell)) and dose_in(cell, x_is_taken=True) is None


def pressure_in(cell: str, unit: str | None) -> tuple[str, bool]:
    """As 120/80, and whether it was in centimetres of mercury, as in France."""
    if not (pair := _PAIR.fullmatch(cell.lower())):
        return cell, False
    top, bottom = (number_in(half) or 0 for half in pair.groups()[:2])
    if 7 <= top <= 26 and 3 <= bottom < top and "kpa" not in f"{unit}{pair[3]}":
        return f"{top * 10:g}/{bottom * 10:g}{pair[3].replace('cmhg', '')}", True
    return f"{pair[1]}/{pair[2]}{pair[3]}", False


def vital_in(cell: str, kind: Kind, unit: str | None) -> str:
    """In a spelling that `convert` knows."""
    if kind is Kind.BODY_TEMPERATURE:
        return re.sub(r"^(\d\d)[°º'](\d)$", r"\1.\2", cell).rstrip("°º")
    is_in_stones = (unit or "").startswith("st")
    if kind is Kind.WEIGHT and is_in_stones and (both := re.fullmatch(r"(\d\d?)\s*[-/' :]\s*(\d\d?(?:\.\d+)?)", cell)):
        return f"{both[1]} st {both[2]} lb"
    return f"{cell} st" if unit == STONES_AND_POUNDS and cell.isdigit() else cell


@lru_cache(4096)
def is_understood(cell: str, source: Source) -> bool:
    """A unit is supplied, since whether a bare number's can be told depends on the whole column."""
    unit = source.unit or (VITALS[Kind(source.kind)].unit if source.kind else "mmHg")
    try:
        found = convert(source._replace(unit=unit), [cell])
    except UnitError:
        return False
    return bool(found) and all(not math.isnan(one.values[0]) for one in found)


def score_in(cell: str) -> float | None:
    return number_in(re.sub(r"(?i)\s*((/|out of|von|sur|de|van)\s*30|s|secs?|seconds)$", "", cell))
