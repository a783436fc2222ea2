"""Lights left on at each leaving (Ferreira 2013, chapter 5), and how long other things stay on or open."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from hearthwatch.detectors.base import Event
from hearthwatch.detectors.forgetting import Forgetting
from hearthwatch.detectors.left_on import RULES, UNSURE, WAS_LEFT
from hearthwatch.detectors.lights import LEAVINGS_KEPT, Lights, of_lights_indoors
from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.rerun import rerun
from hearthwatch.insights.telling import MOST_ROWS, cell, dated, listed, of_all
from hearthwatch.methods.usage import find_uses, habit_of, standby_of
from hearthwatch.model.alert import Alert
from hearthwatch.model.clock import MINUTE, day_of
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.sensor import Kind
from hearthwatch.model.words.meters import is_on, pause_of
from hearthwatch.timeline.lulls import SHORTEST_OUTING

_POWERED = (Kind.APPLIANCE, Kind.PLUG)


@dataclass(frozen=True)
class Options:
    spreads: float = 2.0  # standard deviations above the usual number of lights

    def __post_init__(self) -> None:
        check_ranges(self, spreads=(0.5, 10))


@dataclass(slots=True)
class _Leavings(Lights):
    """Keeps every leaving, in place of judging it."""

    seen: list[tuple[float, list[str]]] = field(default_factory=list)

    def _count(self, left_at: float, due: float, lit: list[str]) -> list[Event]:
        self.seen.append((left_at, lit))
        return []

    def look_back(self, life: Life, leavings: list[float]) -> None:
        rest = of_lights_indoors(life.readings, life.home)
        for left_at in leavings:
            before = int(rest.time.searchsorted(left_at + SHORTEST_OUTING))
            self._switch(rest[:before])
            self._judge(left_at, left_at + SHORTEST_OUTING, life.context)
            rest = rest[before:]


class Leaving(NamedTuple):
    at: datetime
    lit: list[str]
    usual: float  # NaN, as is the next, while their habit is unknown
    most: float
    is_unusual: bool | None


def lights_at(life: Life, leavings: list[float]) -> list[tuple[float, list[str]]]:
    """Those left on at leavings that are already known, without going over the whole life again."""
    recorder = _Leavings()
    recorder.look_back(life, leavings)
    return recorder.seen


def judge_leavings(seen: list[tuple[float, list[str]]], zone: ZoneInfo, options: Options) -> list[Leaving]:
    counts, judged = [len(lit) for _, lit in seen], []
    for n, (time, lit) in enumerate(seen):
        usual, most = habit_of(counts[max(0, n - LEAVINGS_KEPT) : n], options.spreads)
        is_unusual = None if np.isnan(most) else len(lit) > most
        judged.append(Leaving(datetime.fromtimestamp(time, zone), lit, usual, most, is_unusual))
    return judged


def study(life: Life, options: Options) -> Insight:
    things = [row for number in life.home.of_kinds((*RULES, *_POWERED)) if (row := _uses(life, number))]
    if not things and not (of_lights_indoors(life.readings, life.home).value == 0).any():
        raise NotEnoughError("No light, hob, tap, fridge or outside door here reports both going on and going off.")
    step = rerun(life, lights=_Leavings(), forgetting=Forgetting())
    recorder = step.state.detectors["lights"]
    assert isinstance(recorder, _Leavings)
    parts = [_lights(recorder.seen, life, options)] if recorder.seen else []
    parts += [_things(things, step.alerts, life)] if things else []
    if not parts:
        raise NotEnoughError("No outing was seen while a light reported both going on and going off.")
    return Insight(
        [line for part in parts for line in part.summary],
        [table for part in parts for table in part.tables],
        [chart for part in parts for chart in part.charts],
    )


def _lights(seen: list[tuple[float, list[str]]], life: Life, options: Options) -> Insight:
    zone, counts = life.context.zone, [len(lit) for _, lit in seen]
    rows: list[list[Cell]] = []
    unusual, judged = [], 0
    for at, lit, usual, most, is_unusual in judge_leavings(seen, zone, options):
        rows.append([at, len(lit), cell(usual), cell(most), is_unusual, ", ".join(lit)])
        judged += is_unusual is not None
        unusual += [day_of(at.timestamp(), zone)] if is_unusual else []
    summary = [f"On going out they left {np.mean(counts):.1f} lights on, on average, and at most {max(counts)}."]
    if judged:
        summary.append(f"More were left on than is their habit at {of_all(unusual, judged, 'leaving')}.")
    else:
        summary.append("There have been too few leavings to know their habit.")
    columns = ("left_at", "lights_on", "usual", "most_in_habit", "unusual", "lights")
    tables = [
        Table("lights_at_leavings", "Lights on at each leaving", columns, rows[-MOST_ROWS:]),
        Table("lights_histogram", "Leavings by lights on", ("lights_on", "leavings"), sorted(Counter(counts).items())),
    ]
    return Insight(summary, tables, [Chart("lights_at_leavings", "bar", "left_at", ("lights_on",), "lights")])


def _things(things: list[list[Cell]], alerts: list[Alert], life: Life) -> Insight:
    zone = life.context.zone
    latest = [alert for alert in {alert.id: alert for alert in alerts}.values() if alert.cause != UNSURE]
    rows: list[list[Cell]] = [
        [
            life.local(alert.since),
            alert.sensor,
            alert.level.value,
            life.local(end) if (end := alert.raised_at if alert.cause == WAS_LEFT else alert.closed_at) else None,
            alert.message,
        ]
        for alert in latest[-MOST_ROWS:]
    ]
    summary = []
    for name, *_ in things:
        if days := [day_of(alert.since, zone) for alert in latest if alert.sensor == name]:
            times = "once" if len(days) == 1 else f"{len(days)} times"
            summary.append(f"{name} was left on or open for unusually long {times}, most recently {dated(days[-1])}.")
    judged = [str(name) for name, kind, *_ in things if kind in RULES]
    if judged and not summary:
        summary = [f"Nothing was seen to be left on or open for unusually long, among: {listed(judged)}."]
    elif not judged:
        summary = ["Only appliances and plugs report their use, and they are not judged."]
    if not any(kind == Kind.HOB for _, kind, *_ in things):
        summary.append("No hob is known to be watched: none was seen to go on and off. Check its kind and its unit.")
    columns = ("sensor", "kind", "uses", "usual_minutes", "longest_minutes")
    tables = [
        Table("uses", "How long things are on or open", columns, things[:MOST_ROWS]),
        Table("left_on", "Left on or open", ("since", "sensor", "level", "ended_at", "message"), rows),
    ]
    return Insight(summary, tables)


def _uses(life: Life, number: int) -> list[Cell]:
    """A row for a sensor whose uses have a length, without those that ran through a gap in watching."""
    sensor = life.home.sensors[number]
    own = life.readings[(life.readings.sensor == number) & ~np.isnan(life.readings.value)]
    if not len(own):
        return []
    levels = own.value
    if sensor.kind in _POWERED and sensor.is_metered:  # these differ too much for one threshold
        levels = levels - 1.5 * standby_of(own.time, levels)
    uses = find_uses(own.time, is_on(sensor, levels), pause_of(sensor))
    for gap in life.context.unwatched:
        uses = uses[(uses[:, 1] <= gap.start) | (uses[:, 0] >= gap.end)]
    minutes = np.diff(uses[uses[:, 1] < np.inf]).ravel() / MINUTE
    if not len(minutes):
        return []
    return [sensor.name, sensor.kind.value, len(minutes), cell(float(np.median(minutes))), cell(minutes.max())]
