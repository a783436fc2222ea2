"""The published methods, applied to one person's life and put into words and tables.

Each is one module with a function `study(life, options) -> Insight` and a frozen dataclass `Options`, whose fields
all have defaults. It raises `NotEnoughError` where there is too little to go on. They are imported only when used.

The other modules serve those: `base` has what they take and give, `running` and `options` run one by name, `living`
makes the daily measures, and a name such as `profile_days` is a part of the insight that it begins with.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

from hearthwatch.model.errors import NotFoundError

if TYPE_CHECKING:
    from hearthwatch.insights.running import study

__all__ = ["COHORT", "INSIGHTS", "OCCUPANTS", "OF_SEVERAL", "Entry", "entry_of", "study"]


class Entry(NamedTuple):
    title: str
    source: str
    weeks: int = 12  # of stored readings that it is given, unless a period is asked for
    needs_location: bool = False  # whether it reads positions


INSIGHTS = {
    "movement": Entry("Movement by hour", "Ferreira 2013"),
    "leavings": Entry("Leaving home, by week", "Ferreira 2013", 30),
    "left_on": Entry("Things left on or open", "Ferreira 2013"),
    "medication": Entry("Medication", "Ferreira 2013, future work"),
    "social": Entry("Visitors, calls and messages", "Ferreira 2013, future work", 17),
    "sequences": Entry("Frequent sequences", "Ferreira 2013"),
    "unusual_days": Entry("Unusual days", "Ferreira 2013", 25),
    "pacing": Entry("Pacing, lapping and restless evenings", "Martino-Saltzman 1991"),
    "drifts": Entry("Drifts and outliers", "Jain, Cook and Jakkula 2006", 52),
    "surprises": Entry("Unexpected actions", "Jain, Cook and Jakkula 2006"),
    "routines": Entry("Routines", "Jain, Cook and Jakkula 2006"),
    "next_step": Entry("What usually comes next", "Jain, Cook and Jakkula 2006"),
    "profile": Entry("Activity profile", "Aden-Buie 2018", 26),
    "activities": Entry("Activities of daily living", "Dawadi 2014"),
    "rhythm": Entry("Rest-activity rhythm", "Van Someren 1999"),
    "compare_and_count": Entry("Change between months", "Dawadi 2014", 106),
    "slow_change": Entry("Change over months", "two-phase regression with seasons", 260),
    "vitals": Entry("Vital signs, steps and sleep", "Jain, Cook and Jakkula 2006; NEWS2", 17),
    "places": Entry("Places, trips and life-space", "Ferreira 2013, future work", needs_location=True),
    "outliers_outdoors": Entry("Outlying positions", "Ferreira 2013", needs_location=True),
    "risk": Entry("Risk along trips", "Williams 2018", 26, needs_location=True),
    "routes": Entry("Usual routes", "Williams 2018", 26, needs_location=True),
    "destination": Entry("Where they are probably going", "Williams 2018", 26, needs_location=True),
}
OCCUPANTS, COHORT = "occupants", "cohort"
OF_SEVERAL = {
    OCCUPANTS: Entry("Telling people apart by one day", "Aden-Buie 2018"),
    COHORT: Entry("Change at home beside change in clinical scores", "Dawadi 2014"),
}


def entry_of(name: str) -> Entry:
    entries = INSIGHTS | OF_SEVERAL
    if name not in entries:
        raise NotFoundError(f"There is no insight called {name[:40]!r}. There are: {', '.join(entries)}.")
    return entries[name]


def __getattr__(name: str) -> Any:
    """`study` brings the engine with it, so it is imported only when asked for."""
    if name != "study":
        raise AttributeError(name)
    from hearthwatch.insights.running import study

    return study
