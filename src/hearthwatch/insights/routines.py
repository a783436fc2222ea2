"""Routines found by Episode Discovery, their hierarchy, and those begun and not finished (Jain et al. 2006)."""

from dataclasses import dataclass

import numpy as np

from hearthwatch.insights.actions import Actions, DayClock, ordinary_days, own_actions
from hearthwatch.insights.base import Cell, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.telling import MOST_ROWS, counted, said
from hearthwatch.insights.usable_days import faults, unwatched
from hearthwatch.methods.episodes import compression
from hearthwatch.methods.episodes_schedule import BINS, SLOT_BINS
from hearthwatch.methods.hierarchy import Hierarchy, Routine, build
from hearthwatch.methods.hierarchy_progress import Lapse, find_lapses
from hearthwatch.model.clock import DAY, DAY_STARTS, HOUR, MINUTE, date_of
from hearthwatch.model.errors import NotEnoughError

FEWEST = 4  # occurrences
_ROUTINES = ("routine", "level", "steps", "made_of", "times", "minutes", "when", "on_time", "compression", "often_then")
_STEPS = ("routine", "part", "comes_first", "comes_last", "likeliest_next", "chance_of_next")
_UNFINISHED = ("time", "routine", "done", "not_seen", "usually_finished")


@dataclass(frozen=True)
class Options:
    days: int = 56
    minutes: int = 15  # the longest that a routine of the first level may take
    levels: int = 3
    most: int = 12  # routines at each level

    def __post_init__(self) -> None:
        check_ranges(self, days=(7, 366), minutes=(1, 120), levels=(1, 4), most=(1, 25))


def learn_routines(life: Life, actions: Actions, options: Options) -> Hierarchy:
    stream, days = DayClock(life).stream(actions), ordinary_days(life, options.days)
    span = options.minutes * MINUTE
    return build(stream, len(actions.kinds), days, span=span, levels=options.levels, most=options.most, fewest=FEWEST)


def study(life: Life, options: Options) -> Insight:
    actions, clock = own_actions(life, options.days), DayClock(life)
    model = learn_routines(life, actions, options)
    if not model.routines:
        raise NotEnoughError(f"No actions came together within {options.minutes} minutes often enough to be a routine.")
    names = [kind.name for kind in actions.kinds] + [f"routine {n + 1}" for n in range(len(model.routines))]
    lapses = _lapses(life, actions, model, options)
    unfinished: list[list[Cell]] = [
        [clock.moment(one.time), number, actions.names(one.done), actions.names(one.missing), round(one.reliability, 2)]
        for one, number in lapses[:MOST_ROWS]
    ]
    summary = [f"{counted(len(model.routines), 'routine')} showed in the last {options.days} days."]
    leading = sorted(model.routines, key=lambda routine: (not routine.keeps_time, routine.level, -routine.saving))
    told: dict[frozenset[int], str] = {}
    for routine in leading:
        sentence = f"Seen {len(routine.began)} times, {_when(routine)}: {actions.names(routine.steps)}."
        told.setdefault(frozenset(routine.steps), sentence)
    summary += list(told.values())[:3]
    if unfinished:
        last = lapses[0][0]
        summary.append(
            f"A routine that is usually finished was left part-way {counted(len(lapses), 'time')}, most lately at "
            f"{said(clock.moment(last.time))}: {actions.names(last.done)}, without {actions.names(last.missing)}. "
            "A sensor can also miss a step."
        )
    else:
        summary.append("No routine that is usually finished was left part-way.")
    steps = [row for number, routine in enumerate(model.routines, 1) for row in _parts(number, routine, names)]
    tables = [
        Table("routines", "Routines", _ROUTINES, [_row(n, model, actions, names) for n in range(len(model.routines))]),
        Table("routine_parts", "The order within each routine", _STEPS, steps[:MOST_ROWS]),
        Table("unfinished", "Routines begun and not finished", _UNFINISHED, unfinished),
    ]
    return Insight(summary, tables)


def _lapses(life: Life, actions: Actions, model: Hierarchy, options: Options) -> list[tuple[Lapse, int]]:
    """The latest first, with their routines' numbers. One missed step is listed once, however many routines have it."""
    clock, days = DayClock(life), ordinary_days(life, options.days)
    stream, now = clock.stream(actions), float(clock.read(life.end))
    failures, gaps = faults(life), unwatched(life).pairs()
    found: list[tuple[Lapse, int]] = []
    for number, routine in enumerate(model.routines, 1):
        for lapse in find_lapses(routine, stream, now):
            time = clock.moment(lapse.time).timestamp()
            sensors = [sensor.name for step in lapse.missing for sensor in actions.kinds[step].sensors]
            unsensed = (
                not np.isin(actions.symbol[actions.time < time], lapse.missing).any()  # perhaps not yet fitted
                or any(fault.sensor in sensors and fault.start <= time <= fault.end for fault in failures)
                or any(life.context.is_removed(sensor, time) for sensor in sensors)
                or any(start <= time + routine.span and time <= end for start, end in gaps)
            )
            listed = any(abs(one.time - lapse.time) < HOUR and one.missing == lapse.missing for one, _ in found)
            # A room left out of a walk round the home says nothing.
            matters = routine.keeps_time or not all(actions.kinds[step].is_room for step in lapse.missing)
            covered = lapse.time // DAY in days or lapse.time > now - 1.5 * DAY
            if matters and covered and not unsensed and not listed:
                found.append((lapse, number))
    return sorted(found, reverse=True)


def _row(number: int, model: Hierarchy, actions: Actions, names: list[str]) -> list[Cell]:
    routine, onward = model.routines[number], model.root[model.symbols + number]
    schedule = routine.schedule if routine.keeps_time else None
    return [
        *(number + 1, routine.level, actions.names(routine.steps), ", ".join(names[n] for n in routine.children)),
        *(len(routine.began), round(float(np.median(routine.ended - routine.began)) / MINUTE, 1), _when(routine)),
        round(schedule.kept / schedule.due, 2) if schedule else None,
        round(compression(len(actions.time), routine.saving), 3),
        names[onward.argmax()] if onward.any() else None,
    ]


def _parts(number: int, routine: Routine, names: list[str]) -> list[list[Cell]]:
    rows: list[list[Cell]] = []
    for child, first, (*onward, last) in zip(
        routine.children, routine.entry.tolist(), routine.transitions.tolist(), strict=True
    ):
        likeliest = names[routine.children[int(np.argmax(onward))]] if any(onward) else None
        rows.append([number, names[child], round(first, 2), round(last, 2), likeliest, round(max(onward), 2)])
    return rows


def _when(routine: Routine) -> str:
    if not routine.schedule or not routine.keeps_time:
        return "at no fixed time"
    cycle, slots = routine.schedule.cycle, []
    for slot in routine.schedule.slots:
        phase, first = divmod(slot, BINS)
        hours = (DAY_STARTS + edge * 24 / BINS for edge in (first, first + SLOT_BINS))
        between = " to ".join(f"{int(hour % 24):02}:{int(hour % 1 * 60):02}" for hour in hours)
        slots.append(f"{date_of(phase):%A}s {between}" if cycle == 7 else between)
    every = {1: "most days ", 7: ""}.get(cycle, f"in a cycle of {cycle} days, ")
    return every + " and ".join(slots)
