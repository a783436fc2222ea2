"""Plays stories out in a simulated home."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from hearthwatch.model.alert import Topic
from hearthwatch.model.clock import DAY, MINUTE
from hearthwatch.model.settings import Settings
from hearthwatch.simulate.clock import Clock
from hearthwatch.simulate.daily_care import CareRoutine
from hearthwatch.simulate.errands import Errand
from hearthwatch.simulate.events import at_the_door, events
from hearthwatch.simulate.form import Form, forms
from hearthwatch.simulate.home import Home, Phone
from hearthwatch.simulate.lapses import lapse
from hearthwatch.simulate.metering import lights
from hearthwatch.simulate.phone import fixes, go_out, on_an_outing
from hearthwatch.simulate.routine import Diary, Routine, Run
from hearthwatch.simulate.sensing import sense
from hearthwatch.simulate.story import ABSENCES, OUT_OF_DOORS, STORIES, Episode, Story
from hearthwatch.simulate.wearing import vitals


@dataclass(frozen=True, slots=True)
class Simulation:
    """Readings, and what really happened.

    Attributes
    ----------
    readings
        `person`, `time` (UTC), `sensor` and `value`, in order of time. With a phone there are also rows without a
        sensor, which have `lat`, `lon`, `accuracy` and `battery`.
    truth
        `person`, `what`, `topics`, `start`, `end` (UTC) and `sensor`, one row for each story. `topics` lists those
        under which an alert would be right. It is empty for visitors, a holiday and an outage.
    schedules
        The doses of each person who has a pillbox. Give `settings` to the analysis, so that it knows of them.
    errands
        `person`, `start`, `end` (UTC), `place`, `by` and `distance_m`, for each outing of someone with a phone.
    """

    readings: pl.DataFrame
    truth: pl.DataFrame
    zone: str
    schedules: Mapping[str, list[dict[str, object]]] = field(default_factory=dict)
    errands: pl.DataFrame = field(default_factory=pl.DataFrame)

    @property
    def settings(self) -> Settings:
        people = {person: {"schedule": schedule} for person, schedule in self.schedules.items()}
        return Settings.model_validate({"zone": self.zone, "people": people})


def simulate(
    story: str | Story | Sequence[str | Story] = "nothing",
    *,
    days: int = 90,
    seed: int = 0,
    zone: str = "Europe/London",
    start: date = date(2025, 1, 6),
    home: Home | None = None,
    name: str = "Ada",
) -> Simulation:
    """Simulate a person who lives alone, from 04:00 on `start`. The same arguments give the same readings.

    Examples
    --------
    >>> simulation = simulate(["holiday", Story("infection", day=70)], seed=1)
    >>> simulation.truth["what"].to_list()
    ['holiday', 'infection']
    """
    if days < 1:
        raise ValueError(f"days must be at least 1, not {days}")
    clock = Clock(start, days, ZoneInfo(zone))
    episodes = _episodes(story, clock)
    home = _home_for(episodes, home)
    rng, choices = np.random.default_rng(seed), random.Random(seed)

    daily_forms = list(forms(clock, episodes, rng))
    diary = (CareRoutine if home.daily_care else Routine)(clock, home, choices).live(daily_forms)
    episodes = [_put_off(one, diary, clock) if one.what == "fall" else lapse(one, diary, choices) for one in episodes]
    episodes = [on_an_outing(episode, diary) for episode in episodes]
    readings = _indoors(diary, home, clock, episodes, rng, choices)
    # What they carry has chances of its own, so that the home's readings are the same with and without it.
    outings = go_out(diary, clock, episodes, random.Random(f"{seed} outdoors")) if home.phone else []
    carried = [vitals(diary, daily_forms, clock, episodes, np.random.default_rng([seed, 1]))] if home.vitals else []
    if home.phone:
        journeys = [journey for _, journey in outings]
        carried.append(fixes(journeys, home.phone, clock, episodes, np.random.default_rng([seed, 2])))
    readings = pl.concat([readings, *(_timed(frame, clock) for frame in carried)], how="diagonal")

    name = f"{name} (simulated)"
    readings, truth, errands = (
        frame.select(pl.lit(name).alias("person"), pl.all())
        for frame in (readings.sort("time", "sensor", "value"), _truth(episodes, home), _errands(outings))
    )
    return Simulation(readings, truth, zone, {name: home.schedule} if home.daily_care else {}, errands)


def _indoors(
    diary: Diary,
    home: Home,
    clock: Clock,
    episodes: Sequence[Episode],
    rng: np.random.Generator,
    choices: random.Random,
) -> pl.DataFrame:
    runs = [*diary.runs, *lights(diary, clock, episodes, rng)] if home.daily_care else []
    happened = events(diary, rng)
    for episode in episodes:
        during = pl.col("at").is_between(episode.start, episode.end)
        arrive, leave = (at_the_door(episode.start, arriving=True), at_the_door(episode.end, arriving=False))
        back = at_the_door(episode.end, arriving=True)
        if episode.what in ABSENCES:
            runs = _stopped(runs, episode)
        match episode.what:
            case "fall":  # it ends when someone lets themselves in
                happened = pl.concat([happened.filter(~during), back])
            case what if what in OUT_OF_DOORS:
                happened = pl.concat([happened.filter(~during), at_the_door(episode.start, arriving=False), back])
            case "visitors":
                guests = [events(_guest(episode, clock, home, choices), rng).filter(during) for _ in range(2)]
                happened = pl.concat([happened, arrive, *guests, leave])

    readings = sense(happened, runs, home, clock, episodes, rng)
    for episode in episodes:
        if episode.what == "outage":
            readings = readings.filter(~pl.col("at").is_between(episode.start, episode.end))
    readings = _timed(readings, clock).select("time", "sensor", "value").sort(pl.all())
    return readings.filter(rng.random(len(readings)) >= home.loses)


def _episodes(story: str | Story | Sequence[str | Story], clock: Clock) -> list[Episode]:
    told = [story] if isinstance(story, str | Story) else story
    episodes = [(Story(one) if isinstance(one, str) else one).place(clock) for one in told if one != "nothing"]
    return sorted(episodes, key=lambda episode: episode.start)


def _home_for(episodes: Sequence[Episode], home: Home | None) -> Home:
    needy = [episode.what for episode in episodes if STORIES[episode.what].needs_daily_care]
    outdoors = [episode.what for episode in episodes if STORIES[episode.what].needs_phone]
    if home is None:
        home = Home(sensors=13, off_readings=True, daily_care=True) if needy else Home()
        home = replace(home, phone=Phone() if outdoors else None)
    if outdoors and not home.phone:
        raise ValueError(f"The story {outdoors[0]!r} needs Home(phone=Phone()).")
    if needy and not home.daily_care:
        raise ValueError(f"The story {needy[0]!r} needs Home(daily_care=True).")
    names = [fitting.name for fitting in home.fittings]
    for episode in episodes:
        if episode.sensor is not None and episode.sensor not in names:
            raise ValueError(f"This home has no sensor {episode.sensor!r}. Choose from: {', '.join(names)}.")
    return home


def _stopped(runs: Sequence[Run], episode: Episode) -> list[Run]:
    """Everything is off as an absence begins, so that it tells one story."""
    before = [run._replace(end=min(run.end, episode.start - MINUTE)) for run in runs if run.start < episode.start]
    return before + [run for run in runs if run.start > episode.end]


def _put_off(fall: Episode, diary: Diary, clock: Clock) -> Episode:
    """A fall waits until the person is next on their feet, in the kitchen or the bathroom."""
    chances = (visit.start + MINUTE / 2 for visit in diary.visits if visit.room in ("Kitchen", "Bathroom"))
    start = next((at for at in chances if fall.start <= at < clock.end), fall.start)
    return replace(fall, start=start, end=min(start + fall.end - fall.start, clock.end))


def _guest(stay: Episode, clock: Clock, home: Home, choices: random.Random) -> Diary:
    first, last = (int((at - clock.start) // DAY) for at in (stay.start, stay.end))
    lively = [Form(energy=1.3, going_out=0.5)] * (last - first + 2)
    return Routine(clock, home, choices, guest=True).live(lively, first)


def _utc(seconds: str) -> pl.Expr:
    return (pl.col(seconds).cast(pl.Int64) * 1_000_000).cast(pl.Datetime("us", "UTC"))


def _timed(readings: pl.DataFrame, clock: Clock) -> pl.DataFrame:
    within = readings.filter(pl.col("at").is_between(clock.start, clock.end, "left"))
    return within.select(_utc("at").alias("time"), pl.exclude("at"))


def _errands(outings: Sequence[tuple[Errand, object]]) -> pl.DataFrame:
    errands = pl.DataFrame([errand for errand, _ in outings], schema=Errand.__annotations__, orient="row")
    return errands.with_columns(_utc("start"), _utc("end"))


def _truth(episodes: Sequence[Episode], home: Home) -> pl.DataFrame:
    also = {"infection": [Topic.VITALS], "slow decline": [Topic.VITALS]} if home.vitals else {}
    rows = [
        (e.what, [str(topic) for topic in (*STORIES[e.what].topics, *also.get(e.what, ()))], e.start, e.end, e.sensor)
        for e in episodes
    ]
    schema = pl.Schema(
        {
            "what": pl.String(),
            "topics": pl.List(pl.String),
            "start": pl.Float64(),
            "end": pl.Float64(),
            "sensor": pl.String(),
        }
    )
    return pl.DataFrame(rows, schema=schema, orient="row").with_columns(_utc("start"), _utc("end"))
