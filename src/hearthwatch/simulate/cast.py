"""The people whom `hearthwatch demo --report` shows. `present` has those of the live demo."""

import polars as pl

from hearthwatch.simulate.home import Home, Phone
from hearthwatch.simulate.simulation import Simulation, simulate
from hearthwatch.simulate.story import Story

_DAYS = 120
_LAPSES = [
    Story("withdrawal", day=85),
    Story("lights left on", day=100),
    Story("missed dose", day=102),
    Story("tap left on", day=105),
    Story("fridge left open", day=107),
    Story("double dose", day=109),
    Story("missed dose", day=112, hour=16),
    Story("hob left on", day=114),
]
_CAST = {
    "Ada": ([Story("visitors", day=47), Story("infection", day=115)], Home(vitals=True)),
    "Bert": ([*_LAPSES, Story("fall", day=117)], Home(sensors=13, off_readings=True, daily_care=True)),
    "Cora": ([Story("night wandering", day=106), Story("pacing", day=106)], Home()),
    "Dev": ([Story("slow decline", day=30)], Home(sensors=16)),
    "Edith": ([Story("holiday", day=58), Story("dead sensor", day=108)], Home(sensors=12)),
    "Femi": ([], Home(sensors=4, sleeps="chair")),
    "Gwen": (
        [Story("new walk", day=80), Story("phone left at home", day=99), Story("getting lost", day=116, hour=16)],
        Home(phone=Phone()),
    ),
}


def demo_people() -> Simulation:
    """Seven people over four months, in one simulation. Nothing at all happens to one of them."""
    people = [
        simulate(stories, days=_DAYS, seed=seed, home=home, name=name)
        for seed, (name, (stories, home)) in enumerate(_CAST.items())
    ]
    readings, truth = (
        pl.concat((one.readings for one in people), how="diagonal"),
        pl.concat(one.truth for one in people),
    )
    schedules = {name: schedule for one in people for name, schedule in one.schedules.items()}
    return Simulation(readings, truth, people[0].zone, schedules, pl.concat(one.errands for one in people))
