"""A day beside a usual day, laid out for a small drawing that needs no script, and said in words."""

from typing import NamedTuple

import numpy as np

from hearthwatch.model.clock import DAY_STARTS
from hearthwatch.reports.words import amount
from hearthwatch.service.views.today import FEWEST_DAYS, SLOT_MINUTES, SLOTS_AN_HOUR, DayBeside


class Hour(NamedTuple):
    clock: int
    minutes: int
    usual: int | None
    is_unwatched: bool  # for some of the time that has passed


class DayPicture(NamedTuple):
    hours: list[Hour]
    now: float  # hours into the day
    summary: str


def picture_of(day: DayBeside, until: str) -> DayPicture:
    """`until` is how far the day has got, in words."""
    minutes = day.moved.reshape(24, -1).sum(axis=1) * SLOT_MINUTES
    usual = np.median(day.usual.reshape(-1, 24, SLOTS_AN_HOUR).sum(axis=2), axis=0) if len(day.usual) else None
    unwatched = ~day.watched & (np.arange(len(day.watched)) < day.past)
    hours = [
        Hour((DAY_STARTS + n) % 24, int(minutes[n]), None if usual is None else round(usual[n] * SLOT_MINUTES), gap)
        for n, gap in enumerate(bool(slots.any()) for slots in unwatched.reshape(24, -1))
    ]
    return DayPicture(hours, day.past / SLOTS_AN_HOUR, _summary(day, bool(unwatched.any()), until))


def _summary(day: DayBeside, has_gap: bool, until: str) -> str:
    if not day.watched.any():
        return f"The home was not watched between {DAY_STARTS:02}:00 and {until}, so there is nothing to compare."
    moved, period = int(day.moved.sum()), f"between {DAY_STARTS:02}:00 and {until}"
    said = f"Moving about for {_length(moved)}" if moved else "No movement"
    if has_gap:
        said = f"The home was watched for only {_length(int(day.watched.sum()))} {period}. {said} in that time."
    else:
        said += f" {period}."
    if len(day.usual):
        low, high = np.percentile(day.usual[:, day.watched].sum(axis=1), [10, 90]).round().astype(int).tolist()
        usual = f"{_length(low)} to {_length(high)}" if low < high else _length(low) if low else "none"
        said += f" On most days it is {usual}."
    else:
        said += f" A usual day is shown once there are {FEWEST_DAYS} recent ordinary days to go on."
    return said


def _length(slots: int) -> str:
    said = amount(slots * SLOT_MINUTES, "minutes")
    return said + " min" * said[-1].isdigit()
