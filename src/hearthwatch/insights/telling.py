"""Results as words and cells."""

import math
from collections.abc import Sequence
from datetime import date, datetime

from hearthwatch.model.clock import date_of

MOST_ROWS = 300


def cell(value: float, digits: int = 1) -> float | None:
    return None if math.isnan(value) else round(float(value), digits)


def dated(day: int) -> str:
    when = date_of(day)
    return f"{when.day} {when:%B %Y}"


def said(when: date) -> str:
    """Without the year, for what is recent: "3 March", or "09:15 on 3 March"."""
    day = f"{when.day} {when:%B}"
    return f"{when:%H:%M} on {day}" if isinstance(when, datetime) else day


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def of_all(days: Sequence[int], judged: int, unit: str = "day") -> str:
    """As in "2 of 30 days, most recently 3 March 2025"."""
    total = f"{len(days) or 'none'} of {counted(judged, unit)}"
    return f"{total}, most recently {dated(days[-1])}" if days else total
