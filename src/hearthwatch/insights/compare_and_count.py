"""How much daily life differs between months, in blocks of six, with the direction and size of each change."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.daily_living import daily_living
from hearthwatch.insights.living.change_scores import GROUPS, MONTH, counts_by_group
from hearthwatch.insights.living.series import Series
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import cell, dated
from hearthwatch.methods.compare_and_count import LEAST_DAYS, Count
from hearthwatch.methods.contrast import Contrast, Judged, contrast_each
from hearthwatch.model.clock import date_of
from hearthwatch.model.errors import NotEnoughError

MOST_TOLD = 4  # changes, in the summary


@dataclass(frozen=True)
class Options:
    block_months: int = 6

    def __post_init__(self) -> None:
        check_ranges(self, block_months=(2, 12))


class Block(NamedTuple):
    month_starts: list[int]  # day numbers
    last_day: int
    counts: dict[str, Count]  # by group
    end_months: int  # the changes compare this many at the start with as many at the end
    changes: dict[str, Judged]  # by measure


def compare_months(series: Mapping[str, Series], life: Life, block_months: int = 6) -> list[Block]:
    """In order. Months of 30 days are counted back from the last usable day, so that the latest block is whole."""
    if not series:
        raise NotEnoughError(
            "No day has a measure of daily living: that needs well-covered days from a home's sensors."
        )
    known = np.any([np.isfinite(one.values) for one in series.values()], axis=0)
    months = [np.arange(max(0, end - MONTH), end) for end in range(np.flatnonzero(known).max(initial=0) + 1, 0, -MONTH)]
    blocks = []
    for latest in reversed(range(0, len(months), block_months)):
        kept = [month for month in months[latest : latest + block_months][::-1] if known[month].sum() >= LEAST_DAYS]
        if len(kept) > 1 and (counts := counts_by_group(series, kept)):
            ends, first = max(1, len(kept) // 3), life.days[0].number
            changes = contrast_each(
                {name: one.values for name, one in series.items()},
                np.concatenate(kept[:ends]),
                np.concatenate(kept[-ends:]),
            )
            starts = [first + int(month[0]) for month in kept]
            blocks.append(Block(starts, first + int(kept[-1][-1]), counts, ends, changes))
    if not blocks:
        raise NotEnoughError(
            f"Comparing needs two months that each have {LEAST_DAYS} usable days, and there are {known.sum()} in all."
        )
    return blocks


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def told(one: Series, change: Contrast) -> str:
    """A change in a sentence, with its interval."""
    unit = "" if one.unit == "index" else f" {one.unit}"
    least, most = sorted((abs(change.low), abs(change.high)))
    return (
        f"{one.label} {'rose' if change.difference > 0 else 'fell'} from {_figure(change.before)} to "
        f"{_figure(change.after)}{unit} (by {_figure(least)} to {_figure(most)}, with 95% confidence)."
    )


def _summary(series: Mapping[str, Series], block: Block) -> list[str]:
    single = [(GROUPS[group].lower(), count) for group, count in block.counts.items() if "+" not in group]
    counted = "; ".join(f"{title}, {count.allowing} of {len(count.pairs)}" for title, count in single)
    clear = sorted((change.contrast.p_value, name) for name, change in block.changes.items() if change.is_clear)
    ends = "month" if block.end_months == 1 else f"{block.end_months} months"
    found = f"measures that changed clearly: {len(clear) or 'none'} of {len(block.changes)}"
    return [
        f"Pairs of months that differ, from {dated(block.month_starts[0])} to {dated(block.last_day)}: {counted}. "
        "Real life wanders, so a few such pairs are common: about 1 in 5, in homes of people living with dementia.",
        f"From the first {ends} to the last, {found}.",
        *(told(series[name], block.changes[name].contrast) for _, name in clear[:MOST_TOLD]),
        "A difference is not a decline: the seasons, an illness or a change in the household can cause one.",
    ]


def _change_row(one: Series, change: Judged) -> tuple[Cell, ...]:
    found = change.contrast
    direction = ("up" if found.difference > 0 else "down") if change.is_clear else "unclear"
    figures = (found.before, found.after, found.difference, found.low, found.high)
    return (one.label, one.unit, *(cell(figure, 2) for figure in figures), cell(found.percent), direction)


def study(life: Life, options: Options) -> Insight:
    series = daily_living(life)
    blocks = compare_months(series, life, options.block_months)
    counts: list[tuple[Cell, ...]] = []
    changes: list[tuple[Cell, ...]] = []
    for block in blocks:
        period = (date_of(block.month_starts[0]), date_of(block.last_day))
        counts += [
            (*period, GROUPS[group], one.measures, len(one.pairs), one.allowing, one.plain, cell(one.summed_t2))
            for group, one in block.counts.items()
        ]
        changes += [(*period, *_change_row(series[name], change)) for name, change in block.changes.items()]
    starts = [date_of(start) for start in blocks[-1].month_starts]
    pairs = [
        (
            GROUPS[group],
            starts[first],
            starts[second],
            cell(plain.t2),
            cell(allowing.p_value, 4),
            cell(plain.p_value, 4),
        )
        for group, count in blocks[-1].counts.items()
        for first, second, plain, allowing in count.pairs
    ]
    groups = [group for group in GROUPS if "+" not in group and any(group in block.counts for block in blocks)]
    scores = [
        (
            date_of(block.last_day),
            *(block.counts[group].allowing if group in block.counts else None for group in groups),
        )
        for block in blocks
    ]
    counted = ("measures", "pairs", "pairs_that_differ", "by_the_plain_test", "summed_t2")
    changed = ("measure", "unit", "at_first", "at_last", "difference", "low", "high", "percent", "direction")
    paired = ("group", "month_from", "other_month_from", "t2", "p_value", "plain_p_value")
    return Insight(
        _summary(series, blocks[-1]),
        [
            Table("blocks", "Pairs of months that differ, in each block", ("to", *groups), scores),
            Table("counts", "Compare and Count, by group", ("from", "to", "group", *counted), counts),
            Table("changes", "Each measure's change, with its 95% interval", ("from", "to", *changed), changes),
            Table("pairs", "Each pair of months in the latest block", paired, pairs),
        ],
        [Chart("blocks", "bar", "to", groups, "pairs")],
    )
