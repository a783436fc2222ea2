"""The people whom `hearthwatch demo` shows."""

import polars as pl

from hearthwatch.simulate.home import Home
from hearthwatch.simulate.simulation import Simulation, simulate
from hearthwatch.simulate.story import Story

_DAYS = 120
_CAST = {
    "Ada": ([Story("visitors", day=47), Story("infection", day=115)], Home()),
    "Bert": ([Story("fall", day=117)], Home(off_readings=True)),
    "Cora": ([Story("night wandering", day=106)], Home()),
    "Dev": ([Story("slow decline", day=30)], Home(sensors=16)),
    "Edith": ([Story("holiday", day=58), Story("dead sensor", day=108)], Home(sensors=12)),
    "Femi": ([], Home(sensors=4, sleeps="chair")),
}


def demo_people() -> Simulation:
    """Six people over four months, in one simulation. Nothing at all happens to one of them."""
    people = [
        simulate(stories, days=_DAYS, seed=seed, home=home, name=name)
        for seed, (name, (stories, home)) in enumerate(_CAST.items())
    ]
    return Simulation(
        pl.concat(person.readings for person in people), pl.concat(person.truth for person in people), people[0].zone
    )
