"""Answers "what do I usually do next?" (Jain, Cook and Jakkula 2006), in a first sentence meant for the person.

The slides name this reminder and give no method, so the blend is our design. The answer describes a habit and gives
no instruction. It never names a medicine, since a sensor can miss a dose, nor an outside door at night.
"""

import re
from dataclasses import dataclass

import numpy as np

from hearthwatch.insights import routines
from hearthwatch.insights.actions import Action, Actions, DayClock, actions_of, own_actions
from hearthwatch.insights.base import Cell, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.surprises import PRIOR
from hearthwatch.methods import lezi
from hearthwatch.methods.episodes import Stream
from hearthwatch.methods.hierarchy import Hierarchy
from hearthwatch.methods.hierarchy_progress import next_steps
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clock import DAY, HOUR, hour_of
from hearthwatch.model.guess import english_words
from hearthwatch.model.sensor import Kind
from hearthwatch.model.timeline import SpanKind

WEIGHTS = np.array([0.45, 0.1, 0.45])  # of Active LeZi, the routines and the time of day
NEARBY = HOUR
STALE = 3 * HOUR  # after which the last action says nothing of the next
USUALLY, OFTEN = 0.5, 0.25
NIGHT = (20, 7)
_MEDICINE = re.compile(r"pill|medic|\bmeds?\b|tablet|dos(e|ette)|drug|insulin|inhaler|inject|drops|blister", re.I)
_COLUMNS = ("action", "chance", "by_latest_actions", "by_routines", "by_time_of_day")


@dataclass(frozen=True)
class Options:
    days: int = 56

    def __post_init__(self) -> None:
        check_ranges(self, days=(7, 366))


def study(life: Life, options: Options) -> Insight:
    past, clock = own_actions(life, options.days), DayClock(life)
    lately = actions_of(life)  # visitors or not, this is what has just happened
    lately = lately[lately.time > life.end - STALE]
    model = routines.learn_routines(life, past, routines.Options(options.days, levels=2))
    votes = opinions(clock.stream(past), clock.stream(lately), model, float(clock.read(life.end)))
    chances = blend(votes)
    hour = hour_of(life.end, life.context.zone)
    asleep, here = _is_usually_asleep(life, options.days), _room_now(lately)
    is_night = asleep or not NIGHT[1] <= hour < NIGHT[0]
    ranked = np.argsort(-chances, kind="stable").tolist()
    ranked = [n for n in ranked if n != here and chances[n] >= 0.01 and _may_be_named(past.kinds[n], is_night)][:5]
    if asleep:
        answer = "You are usually asleep at this time."
    elif ranked and chances[ranked[0]] >= OFTEN:
        answer = f"You {'usually' if chances[ranked[0]] >= USUALLY else 'often'} {_doing(past.kinds[ranked[0]])} next."
    else:
        answer = "There is nothing that you always do next."
    rows: list[list[Cell]] = [
        [past.kinds[n].name, round(float(chances[n]), 2), *(round(float(v[n]), 2) if v.any() else None for v in votes)]
        for n in ranked
    ]
    basis = f"This goes by the latest actions, the routines and the time of day, over the last {options.days} days."
    return Insight([answer, basis], [Table("next_steps", "What may come next", _COLUMNS, rows)])


def opinions(past: Stream, lately: Stream, routine_model: Hierarchy, now: float) -> Floats:
    """The chance of each action by Active LeZi, the routines and the time of day: a row each, 0 for no opinion."""
    symbols = routine_model.symbols
    votes = np.zeros((3, symbols))
    apart = abs((past.time - now + DAY / 2) % DAY - DAY / 2)
    nearness = np.exp(-0.5 * (apart / NEARBY) ** 2)
    votes[2] = np.bincount(past.symbol, nearness, symbols) / nearness.sum()
    if len(lately.time):
        model = lezi.new_lezi(symbols)
        lezi.follow(model, np.concatenate((past.symbol[past.time < lately.time[0]], lately.symbol)))
        votes[0] = lezi.predict(model, prior=PRIOR, witten_bell=True)
        votes[1] = next_steps(routine_model, lately, now)
        # What followed the same action at about this time, leaning on the hour alone where that is little.
        followed = np.bincount(past.symbol[1:], nearness[1:] * (past.symbol[:-1] == lately.symbol[-1]), symbols)
        votes[2] = (followed + votes[2]) / (followed.sum() + 1)
    return votes


def blend(votes: Floats) -> Floats:
    mixed: Floats = WEIGHTS @ votes
    return mixed / float(mixed.sum())


def _is_usually_asleep(life: Life, days: int) -> bool:
    clock = DayClock(life)
    spans = [span[1:3] for day in life.days[-days - 1 :] for span in day.spans if span.what is SpanKind.SLEEP]
    bed, rise = clock.read(np.array(spans).reshape(-1, 2)).T
    return bool(2 * ((clock.read(life.end) - bed) % DAY < rise - bed).sum() > len(spans))


def _room_now(lately: Actions) -> int | None:
    for symbol in lately.symbol[::-1].tolist():
        if lately.kinds[symbol].is_room:
            return int(symbol)
        if lately.kinds[symbol].sensors[0].kind is Kind.DOOR:
            break
    return None


def _may_be_named(action: Action, is_night: bool) -> bool:
    """A button may stand for anything, such as "dose taken"."""
    barred = (Kind.PILLBOX, Kind.BUTTON, *([Kind.DOOR] if is_night else []))
    is_medicine = _MEDICINE.search(f"{action.name} {english_words(action.name)}")
    return not is_medicine and all(sensor.kind not in barred for sensor in action.sensors)


def _doing(action: Action) -> str:
    if action.sensors[0].kind is Kind.FRIDGE:
        return "open the fridge"
    name = " ".join(re.findall(r"[^\W_]+", action.name.rpartition(".")[2] or action.name)).lower()
    article = "" if re.search(r" \w$", name) else "the "  # "bedroom b"
    return f"{'go to' if action.is_room else 'use'} {article}{name}"
