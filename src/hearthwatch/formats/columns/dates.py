"""A column of calendar dates, in one order of day and month."""

import re
from datetime import datetime
from functools import lru_cache

import polars as pl

from hearthwatch.formats.table import Table, map_distinct
from hearthwatch.model.dates import DateOrder, date_from

SPREADSHEET_START, EPOCH = datetime(1899, 12, 30), datetime(1970, 1, 1)  # from which days are counted


def parse_dates(table: Table, texts: pl.Series, lines: pl.Series, order: DateOrder | None) -> pl.Series:
    """Days since 1970 for lower-case dates, null where unreadable. One order of day and month holds for a file."""
    readings = {
        text: (date_from(text, "dmy"), date_from(text, "mdy"))
        for text in texts.drop_nulls().unique(maintain_order=True)
    }
    day_first = next((text for text, (dmy, mdy) in readings.items() if dmy and not mdy), None)
    month_first = next((text for text, (dmy, mdy) in readings.items() if mdy and not dmy), None)
    either = next((text for text, (dmy, mdy) in readings.items() if dmy and mdy and dmy != mdy), None)
    year_unclear = next((text for text in readings if re.fullmatch(r"\d\d-\d\d-\d\d", text)), None)

    def refuse(text: str, problem: str) -> Exception:
        return table.error(f"the date {text!r} {problem}", lines[texts.index_of(text) or 0])

    remedy = "Give --date-order dmy or --date-order mdy"
    if order is None:
        if day_first and month_first:
            raise refuse(month_first, f"has the month first, but {day_first!r} has the day first. {remedy}.")
        if year_unclear:
            raise refuse(
                year_unclear, f"could begin or end with the year. {remedy} if it ends so, or write it in full."
            )
        if either and not (day_first or month_first):
            raise refuse(either, f"could have the day or the month first. {remedy}.")
        order = "mdy" if month_first else "dmy"
    agrees, differs = (day_first, month_first) if order == "dmy" else (month_first, day_first)
    if differs and not agrees:
        raise refuse(differs, f"does not fit --date-order {order}. Give the other order, or leave the option out.")
    return map_distinct(texts, lambda text: readings[text][order == "mdy"], pl.Date).cast(pl.Int64)


@lru_cache(4096)
def has_date(text: str) -> bool:
    """Whether it begins with one, or is a count of seconds."""
    starts = (text[: end.start()] for end in re.finditer(r"[\s,_]|(?<=\d)[Tt-](?=\d\d?:)|$", text))
    return bool(re.fullmatch(r"\d{9,}(\.\d+)?", text)) or any(
        date_from(one, "dmy") or date_from(one, "mdy") for one in starts
    )


def lacks_year(text: str) -> bool:
    return not has_date(text) and has_date(f"{text} 2000")
