"""Compare and Count on a person's daily measures, for each of the paper's groups."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.living.series import Series
from hearthwatch.insights.telling import dated
from hearthwatch.methods.compare_and_count import LEAST_DAYS, Count, compare_and_count
from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.errors import NotEnoughError

GROUPS = {
    "sleep": "Sleep",
    "mobility": "Mobility and leaving home",
    "adl": "Daily activities",
    "sleep+mobility": "Sleep and mobility",
    "sleep+adl": "Sleep and daily activities",
    "mobility+adl": "Mobility and daily activities",
    "sleep+mobility+adl": "All measures",
}
MONTH = 30  # days
PAIRS = 15  # in six months
MOSTLY_KNOWN = 0.75
LEAST_MONTHS = 3  # between two assessments


def _table(series: Mapping[str, Series], group: str, rows: Ints) -> Floats | None:
    """The group's measures as columns. One that is often unknown would cost the others their days, and is dropped."""
    parts = []
    for part in group.split("+"):
        columns = [one.values for one in series.values() if one.group == part and one.in_paper]
        known = [np.isfinite(column[rows]).sum() for column in columns]
        if not any(known):
            return None
        parts += [column for column, days in zip(columns, known, strict=True) if days >= MOSTLY_KNOWN * max(known)]
    return np.column_stack(parts)


def counts_by_group(series: Mapping[str, Series], months: list[Ints]) -> dict[str, Count]:
    """Each month is its rows among the life's days. A group is absent unless all its parts can be compared."""
    counts = {}
    for group in GROUPS:
        if (table := _table(series, group, np.concatenate(months))) is not None:
            with suppress(NotEnoughError):
                counts[group] = compare_and_count([table[month] for month in months])
    return counts


def change_scores(series: Mapping[str, Series], life: Life, first_day: int, last_day: int) -> dict[str, float]:
    """For each of `GROUPS` that can be had, how many pairs of months differ from one day to another, out of 15.

    The days are cut into equal months. Where other than 15 pairs can be compared, the count is scaled to 15.
    """
    period = f"from {dated(first_day)} to {dated(last_day)}"
    days = np.arange(first_day, last_day + 1) - life.days[0].number
    if (whole := round(len(days) / MONTH)) < LEAST_MONTHS:
        raise NotEnoughError(f"The time {period} is under {LEAST_MONTHS} months.")
    months = [month[(month >= 0) & (month < len(life.days))] for month in np.array_split(days, whole)]
    needed = max(LEAST_MONTHS, -(-2 * whole // 3))
    scores = {
        group: PAIRS * count.allowing / len(count.pairs)
        for group, count in counts_by_group(series, months).items()
        if count.months >= needed
    }
    if not scores:
        raise NotEnoughError(f"Fewer than {needed} of the {whole} months {period} have {LEAST_DAYS} usable days.")
    return scores
