"""The sequences of sensors that come on most days, and those that have lately appeared or vanished."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hearthwatch.insights.base import Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import MOST_ROWS, dated
from hearthwatch.insights.usable_days import activations, faults, is_usable
from hearthwatch.methods.sequences import FrequentSequences, Pattern, Search, TooManyPatternsError
from hearthwatch.methods.sequences_change import Change, find_changes
from hearthwatch.methods.sequences_counting import Events
from hearthwatch.model.arrays import Flags
from hearthwatch.model.clock import MINUTE
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.timeline.columns import APPLIANCE, CONTACT, FRIDGE, NOTHING, SENSES, SENSOR, TIME
from hearthwatch.timeline.days import bounds_of

MOST_PATTERNS = 10_000
LEAST_EARLIER = 7  # days
TASK_DAYS = (14, 28)  # the least and the most, at each end of a period
TOLD = 3  # patterns in a sentence


@dataclass(frozen=True)
class Options:
    gap_minutes: float = 2.0  # from one step to the next; 0 for no limit
    longest: int = 4  # steps
    share: float = 0.7  # of a period's days, for a pattern to be frequent
    recent_days: int = 7
    earlier_days: int = 28

    def __post_init__(self) -> None:
        periods = {"recent_days": (3, 90), "earlier_days": (LEAST_EARLIER, 90)}
        check_ranges(self, gap_minutes=(0, 1440), longest=(2, 30), share=(0.1, 1), **periods)

    @property
    def search(self) -> Search:
        return Search(self.gap_minutes * MINUTE or math.inf, self.longest, repeats=False, most=MOST_PATTERNS)


def daily_sequences(life: Life, sensors: Flags | None = None) -> dict[int, Events]:
    """Which of these sensors, or of all, fired on each usable day."""
    signs = activations(life, life.home.traits[:, SENSES] != NOTHING if sensors is None else sensors)
    time, sensor = signs[:, TIME].copy(), signs[:, SENSOR].astype(np.int64)
    days = (bounds_of(day.number, life.context.zone) for day in life.days if is_usable(day))
    rows = {bounds.day: slice(*time.searchsorted((bounds.start, bounds.end))) for bounds in days}
    return {day: Events(time[theirs], sensor[theirs]) for day, theirs in rows.items()}


def _slide(counts: FrequentSequences, added: Sequence[Events], days: int, share: float) -> None:
    """Keeps the latest days, and gives up the longest patterns if there are too many."""
    total = len(counts.sequences) + len(added)
    least, drop = max(2, math.ceil(round(share * min(total, days), 6))), max(0, total - days)
    try:
        counts.update(added, least, drop)
    except TooManyPatternsError as error:
        counts.search = replace(counts.search, longest=error.fits)
        counts.update(added, least, drop)


def _periods(days: Sequence[Events], first: int, options: Options) -> Iterator[tuple[FrequentSequences, ...]]:
    """The earlier and the recent period after the first so many days, and again as each further day closes."""
    earlier, recent = FrequentSequences(options.search), FrequentSequences(options.search)
    split = first - options.recent_days
    older, newer = days[max(0, split - options.earlier_days) : split], days[split:first]
    for end in range(first, len(days) + 1):
        _slide(earlier, older, options.earlier_days, options.share)
        _slide(recent, newer, options.recent_days, options.share)
        yield earlier, recent
        older, newer = recent.sequences[:1], days[end : end + 1]


def days_with_changed_sequences(life: Life, options: Options | None = None) -> list[int]:
    """The days on whose closing a pattern had appeared or vanished that had not on the usable day before."""
    options, days = options or Options(), daily_sequences(life)
    first, fired = options.recent_days + LEAST_EARLIER, []
    told: set[tuple[Pattern, bool]] = set()
    for day, periods in zip(list(days)[first - 1 :], _periods(list(days.values()), first, options), strict=True):
        changes = {(change.pattern, change.appeared) for change in find_changes(*periods)}
        if changes - told:
            fired.append(day)
        told = changes
    return fired


def _is_within(short: Pattern, long: Pattern) -> bool:
    steps = iter(long)
    return all(step in steps for step in short)


def _shortest(changes: Sequence[Change]) -> list[Change]:
    """One change brings with it those of the longer patterns that hold it."""
    kept: list[Change] = []
    for change in changes:
        if not any(one.appeared == change.appeared and _is_within(one.pattern, change.pattern) for one in kept):
            kept.append(change)
        if len(kept) == MOST_ROWS:
            break
    return kept


def frequent_in(days: Sequence[Events], options: Options) -> FrequentSequences:
    counts = FrequentSequences(options.search)
    _slide(counts, days, len(days), options.share)
    return counts


def ranked(frequent: Mapping[Pattern, int]) -> list[Pattern]:
    """Of those that are as regular, the one with the most different steps says most."""
    return sorted(frequent, key=lambda pattern: (-frequent[pattern], -len(set(pattern)), len(pattern)))


def changes_between(life: Life, days: Sequence[int], *periods: FrequentSequences) -> tuple[list[Change], list[str]]:
    """From an earlier to a later period, and the sensors that are left out because they failed in these days."""
    start, end = (bounds_of(days[n], life.context.zone) for n in (0, -1))
    failed = sorted({fault.sensor or "" for fault in faults(life) if fault.start < end.end and start.start < fault.end})
    unsound = {life.home.numbers[name] for name in failed}
    return _shortest([change for change in find_changes(*periods) if unsound.isdisjoint(change.pattern)]), failed


def changed_tasks(life: Life, first_day: int) -> list[str]:
    """How the use of things, such as the fridge and then the kettle, differs between the first and the last weeks."""
    things = np.isin(life.home.traits[:, SENSES], (FRIDGE, CONTACT, APPLIANCE))
    things[[life.home.numbers[fault.sensor or ""] for fault in faults(life)]] = False
    if things.sum() < 2:
        raise NotEnoughError("It needs working sensors on two things or more, such as the fridge and the kettle.")
    days = [events for day, events in daily_sequences(life, things).items() if day >= first_day]
    each = min(len(days) // 2, TASK_DAYS[1])
    if each < TASK_DAYS[0]:
        raise NotEnoughError(f"It needs {2 * TASK_DAYS[0]} full days at home, and there are {len(days)}.")
    options = Options(gap_minutes=10, longest=3, recent_days=each, earlier_days=each)
    periods = next(_periods(days[:each] + days[-each:], 2 * each, options))
    return [
        f"{' → '.join(life.home.sensors[step].name for step in change.pattern)}: "
        f"on {change.before} of the first {each} days, and {change.after} of the last"
        for change in _shortest(find_changes(*periods))
    ]


def study(life: Life, options: Options) -> Insight:
    days, needed = daily_sequences(life), options.recent_days + LEAST_EARLIER
    if len(days) < needed:
        raise NotEnoughError(f"Frequent sequences need {needed} well-covered days at home, and there are {len(days)}.")
    earlier, recent = next(_periods(list(days.values()), len(days), options))
    before, after = len(earlier.sequences), len(recent.sequences)
    frequent = {pattern: support for pattern, support in recent.patterns().items() if len(pattern) > 1}
    if not frequent and not any(len(level.patterns) for level in earlier.levels[1:]):
        raise NotEnoughError(f"No sequence of two sensors comes on {options.share:.0%} of days.")

    numbers = list(days)[-before - after :]
    changes, failed = changes_between(life, numbers, earlier, recent)
    regular = ranked(frequent)[:MOST_ROWS]

    def named(pattern: Pattern) -> str:
        return " → ".join(life.home.sensors[step].name for step in pattern)

    summary = [f"The latest {after} full days at home, from {dated(numbers[before])}, against the {before} before."]
    by_start: dict[int, Pattern] = {}
    for pattern in regular:
        by_start.setdefault(pattern[0], pattern)
    summary += [f"Regular: {named(one)}, on {frequent[one]} of {after} days." for one in by_start.values()][:TOLD]
    for appeared, word in ((False, "Now rare"), (True, "Now usual")):
        summary += [
            f"{word}: {named(change.pattern)}, on {change.after} of {after} days; before, {change.before} of {before}."
            for change in changes
            if change.appeared == appeared
        ][:TOLD]
    if not changes:
        summary.append("No sequence has clearly appeared or vanished.")
    if failed:
        summary.append(f"Changes that involve a faulty sensor are left out: {', '.join(failed)}.")
    if (fits := min(period.search.longest or 0 for period in (earlier, recent))) < options.longest:
        summary.append(f"The search stopped at {fits} steps, since over {MOST_PATTERNS:,} sequences were frequent.")
    return Insight(
        summary,
        [
            Table(
                "changes",
                "Sequences that appeared or vanished",
                ("sequence", "change", "earlier_days", "recent_days"),
                [(named(c.pattern), "appeared" if c.appeared else "vanished", c.before, c.after) for c in changes],
            ),
            Table(
                "frequent",
                "The most regular sequences lately",
                ("sequence", "steps", "recent_days"),
                [(named(pattern), len(pattern), frequent[pattern]) for pattern in regular],
            ),
        ],
    )
