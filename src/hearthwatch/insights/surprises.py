"""Actions that Active LeZi did not expect, weighed by how much each matters (Jain, Cook and Jakkula 2006)."""

from dataclasses import dataclass

import numpy as np

from hearthwatch.insights.actions import (
    LEARNING_DAYS,
    Actions,
    DayClock,
    Firing,
    actions_of,
    ordinary_days,
    own_actions,
)
from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import MOST_ROWS, counted, said
from hearthwatch.methods import lezi
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY, date_of
from hearthwatch.model.errors import NotEnoughError

PRIOR = 0.5  # sightings credited to every action
_COLUMNS = ("time", "action", "after", "expected", "chance", "anomaly_1", "anomaly_2", "criticality", "urgency")


@dataclass(frozen=True)
class Options:
    measure: int = 2  # of anomaly. 1: rare; 2: rare beside the likeliest action
    urgency: float = lezi.URGENT
    days: int = 28  # how far back actions are listed
    depth: int = lezi.DEPTH
    witten_bell: bool = True  # or else Active LeZi's own escapes

    def __post_init__(self) -> None:
        check_ranges(self, measure=(1, 2), urgency=(0, 1), days=(1, 366), depth=(1, 12))


def study(life: Life, options: Options) -> Insight:
    actions, ordinary = own_actions(life), ordinary_days(life)
    forecasts, anomalies, urgency = _score(actions, options, PRIOR)
    day = DayClock(life).read(actions.time) // DAY
    first = max(ordinary[LEARNING_DAYS - 1] + 1, life.days[-1].number - options.days)
    judged = day >= first
    if not judged.any():
        raise NotEnoughError(f"There are no actions in the last {counted(options.days, 'day')} that can be judged.")
    urgent = np.flatnonzero(judged & (urgency > options.urgency))
    urgent = urgent[np.lexsort((forecasts.chance[urgent], -urgency[urgent]))]
    rows: list[list[Cell]] = []
    for n in urgent[:MOST_ROWS].tolist():
        action, before = actions.kinds[actions.symbol[n]], actions.names(actions.symbol[max(0, n - 2) : n].tolist())
        figures = (forecasts.chance[n], *anomalies[:, n], action.criticality, urgency[n])
        when = life.local(float(actions.time[n]))
        expected = actions.kinds[forecasts.favourite[n]].name
        rows.append([when, action.name, before, expected, *(float(f"{figure:.3g}") for figure in figures)])
    right = (forecasts.favourite == actions.symbol)[judged].mean()
    summary = [
        f"Of {counted(int(judged.sum()), 'action')} since {said(date_of(int(first)))}, {right:.0%} were the one "
        f"most expected, and {len(urgent) or 'none'} stood out as both unexpected and important."
    ]
    if rows:
        _, name, before_first, usual = rows[0][:4]
        moment = said(life.local(float(actions.time[urgent[0]])))
        summary += [
            f"The one that stood out most was {name}, at {moment}, after {before_first}. More usual then is {usual}.",
            "Everyone does unexpected things, so this alone is no cause for concern.",
        ]
    counts: list[list[Cell]] = [
        [date_of(number), int((day[urgent] == number).sum()) if number in ordinary else None]
        for number in range(first, life.days[-1].number + 1)
    ]
    return Insight(
        summary,
        [
            Table("surprises", "Unexpected actions, the most urgent first", _COLUMNS, rows),
            Table("surprises_by_day", "Unexpected actions on each ordinary day", ("date", "surprises"), counts),
        ],
        [Chart("surprises_by_day", "bar", "date", ["surprises"], "actions")],
    )


def urgency_firings(life: Life, options: Options | None = None) -> list[Firing]:
    """Each action with an urgency above the threshold, after a week of learning.

    Days with visitors count, since they are recognised only later. No probability is kept for actions not yet seen,
    since that would depend on which sensors are yet to be heard.
    """
    actions, options = actions_of(life), options or Options()
    if not len(actions.time):
        return []
    urgent = (_score(actions, options, 0.0)[2] > options.urgency) & (actions.time >= life.start + LEARNING_DAYS * DAY)
    fired = zip(actions.time[urgent].tolist(), actions.symbol[urgent].tolist(), strict=True)
    return [Firing(time, actions.kinds[symbol].sensors[0]) for time, symbol in fired]


def _score(actions: Actions, options: Options, prior: float) -> tuple[lezi.Forecasts, Floats, Floats]:
    """Each action's forecast, both anomalies and urgency, from the actions before it."""
    model = lezi.new_lezi(len(actions.kinds), options.depth)
    forecasts = lezi.follow(model, actions.symbol, prior=prior, witten_bell=options.witten_bell)
    anomalies = np.stack([lezi.anomaly(forecasts.chance), lezi.anomaly(forecasts.chance, forecasts.favourite_chance)])
    criticality = np.array([kind.criticality for kind in actions.kinds])
    return forecasts, anomalies, anomalies[options.measure - 1] * criticality[actions.symbol]
