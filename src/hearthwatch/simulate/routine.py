"""A person's comings and goings: which room they are in, how lively they are there, and what they touch.

The number of activations a day, its variation and the spread of rising times were set to resemble the TIHM homes
(Palermo et al., Scientific Data 2023). The stories are not fitted to patients.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.simulate.clock import Clock
from hearthwatch.simulate.form import Form
from hearthwatch.simulate.home import Home

# The chance of moving enough to be seen in any one minute.
ASLEEP, DOZING, SITTING, BUSY = 0.008, 0.02, 0.21, 0.75
SUNDAY = 6


class Visit(NamedTuple):
    room: str
    start: float
    end: float
    liveliness: float


class Run(NamedTuple):
    """A thing that is on, or open, for a while."""

    thing: str
    start: float
    end: float


@dataclass(slots=True)
class Diary:
    """What someone did, written as they go. Times are seconds since 1970, UTC."""

    now: float
    visits: list[Visit] = field(default_factory=list)
    touches: list[tuple[str, float]] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    outings: list[tuple[float, float]] = field(default_factory=list)  # by the front door
    risings: list[float] = field(default_factory=list)

    def stay(self, room: str, seconds: float, liveliness: float = BUSY) -> None:
        if seconds > 0:
            self.visits.append(Visit(room, self.now, self.now + seconds, liveliness))
            self.now += seconds

    def go(self, room: str, seconds: float, liveliness: float = BUSY) -> None:
        """Stay in a room, passing through the hall to reach it."""
        if self.visits and self.visits[-1].room not in (room, "Hall"):
            self.stay("Hall", 9)
        self.stay(room, seconds, liveliness)

    def touch(self, thing: str, after: float = 0.0) -> None:
        self.touches.append((thing, self.now + after))

    def leave(self, seconds: float, door: str = "front door") -> None:
        """Go out through a door, and come back by it."""
        room = "Hall" if door == "front door" else "Kitchen"
        self.stay(room, 70)
        self.touch(door)
        if door == "front door":
            self.outings.append((self.now, self.now + seconds))
        self.now += seconds
        self.touch(door)
        self.now += 4
        self.stay(room, 70)


class Routine:
    """One person's habits, drawn once, and the days that they lead to."""

    def __init__(self, clock: Clock, home: Home, rng: random.Random, *, guest: bool = False) -> None:
        self._clock, self._rng = clock, rng
        self._rises = rng.uniform(6.6, 8.0) + (9 if home.sleeps == "day" and not guest else 0)
        self._hours_up = rng.uniform(14.7, 15.4)
        self._night_trips = rng.uniform(0.6, 1.4)
        self._nap_chance = rng.uniform(0.1, 0.6)
        self._shopping_days = rng.sample(range(SUNDAY), 2)
        self._club_day, self._cleaning_day = rng.sample(range(SUNDAY), 2)
        self._sleeps_in = "Spare Bedroom" if guest else "Lounge" if home.sleeps == "chair" else "Bedroom"
        self._diary = Diary(clock.start)

    def live(self, forms: Sequence[Form], first_day: int = 0) -> Diary:
        """Live a day for each form, each with the sleep that comes before it."""
        self._diary = Diary(self._clock.at(first_day, 4))
        before = forms[0]
        for day, form in enumerate(forms, first_day):
            lie_in = form.lie_in_hours + (0.4 if self._clock.weekday(day) == SUNDAY else 0)
            self._sleep(self._clock.at(day, self._rises + lie_in + self._rng.gauss(0, 0.63)), before)
            self._diary.risings.append(self._diary.now)
            self._day(day, form)
            before = form
        return self._diary

    def _about(self, minutes: float) -> float:
        return minutes * MINUTE * self._rng.lognormvariate(0, 0.35)

    def _chance(self, chance: float) -> bool:
        return self._rng.random() < chance

    def _sleep(self, until: float, form: Form) -> None:
        diary, rng = self._diary, self._rng
        length = until - diary.now
        # Binomial, since the number of trips is steadier than a Poisson count would be.
        trips = sum(self._chance((self._night_trips + form.extra_night_trips) / 6) for _ in range(6))
        wakings = [(rng.uniform(0.1, 0.9), False) for _ in range(trips if length > 5 * HOUR else 0)]
        if form.wanders and self._chance(0.8):
            wakings += [(rng.uniform(0.3, 0.7), True) for _ in range(rng.randint(1, 2))]
        for share, wanders in sorted(wakings):
            diary.go(self._sleeps_in, max(until - (1 - share) * length - diary.now, 5 * MINUTE), ASLEEP)
            diary.stay(self._sleeps_in, 30)
            if wanders:
                self._wander()
            else:
                diary.go("Bathroom", self._about(3))
        diary.go(self._sleeps_in, max(until - diary.now, MINUTE), ASLEEP)

    def _wander(self) -> None:
        for _ in range(self._rng.randint(7, 16)):
            self._diary.go(self._rng.choice(("Lounge", "Kitchen", "Hall", "Lounge", "Study")), self._about(3))
        if self._chance(0.25):
            self._diary.leave(self._about(4))

    def _day(self, day: int, form: Form) -> None:
        diary = self._diary
        diary.stay(self._sleeps_in, self._about(3))
        diary.go("Bathroom", self._about(12))
        self._on_rising()
        diary.go("Bedroom", self._about(9))
        self._meal(20, form)
        for hours_up, spread, errand in sorted(self._plans(day, form), key=lambda plan: plan[0]):
            self._potter(self._clock.at(day, self._rises + hours_up + self._rng.gauss(0, spread)), form)
            errand()
        diary.go("Bathroom", self._about(9))
        diary.go(self._sleeps_in, self._about(6))

    def _on_rising(self) -> None:
        """Most people here have no fixed way to begin the day."""

    def _plans(self, day: int, form: Form) -> list[tuple[float, float, Callable[[], None]]]:
        """The day's errands: hours after rising, the spread of that in hours, and what to do."""
        diary, weekday = self._diary, self._clock.weekday(day)
        plans: list[tuple[float, float, Callable[[], None]]] = [
            (5.3, 0.4, lambda: self._meal(24, form)),
            (10.5, 0.5, lambda: self._meal(36, form)),
            (self._hours_up - 0.3, 0.55, lambda: diary.go("Kitchen", self._about(2))),
        ]
        if self._chance(form.going_out * (0.9 if weekday in self._shopping_days else 0.4)):
            minutes = 95 if weekday in self._shopping_days else 40
            plans.append((2.8, 0.5, lambda: diary.leave(self._about(minutes))))
        if self._chance(form.going_out * (0.85 if weekday == self._club_day else 0.1)):
            plans.append((6.6, 0.2, lambda: diary.leave(self._rng.uniform(2, 3) * HOUR)))
        elif self._chance(self._nap_chance / form.energy):
            plans.append((6.8, 0.5, lambda: diary.go("Lounge", self._about(40), DOZING)))
        if self._chance(0.3 * form.going_out):
            plans.append((9.0, 0.7, lambda: diary.leave(self._about(6), "back door")))
        if weekday == self._cleaning_day:
            plans.append((1.6, 0.3, lambda: self._chores(round(9 * form.energy))))
        if form.paces:
            plans += [(self._rng.uniform(10.8, 13.5), 0.0, self._pace) for _ in range(self._rng.randint(1, 3))]
        return plans

    def _pace(self) -> None:
        """To and fro between two rooms, or round three, slowly enough for a resting sensor to see each turn."""
        rooms = self._rng.choice((("Hall", "Lounge"), ("Hall", "Kitchen", "Lounge")))
        for room in rooms * self._rng.randint(5, 12):
            self._diary.stay(room, self._rng.uniform(70, 90) / len(rooms) + 3)

    def _meal(self, minutes: float, form: Form) -> None:
        if not self._chance(0.3 + 0.67 * form.appetite):
            return
        diary, seconds = self._diary, self._about(minutes * form.appetite * form.energy**0.5)
        diary.go("Kitchen", seconds)
        for thing in ("fridge", "cupboard") * self._rng.randint(2, 5) + ("kettle",):
            diary.touch(thing, -self._rng.uniform(0, seconds))
        diary.go("Dining Room" if self._chance(0.3) else "Lounge", self._about(14), 0.35)

    def _chores(self, count: int) -> None:
        for _ in range(count):
            room = self._rng.choice(("Kitchen", "Kitchen", "Bedroom", "Bedroom", "Lounge", "Hall", "Study"))
            self._diary.go(room, self._about(3.5))

    def _potter(self, until: float, form: Form) -> None:
        """Sit in the lounge, getting up now and then."""
        diary, rng = self._diary, self._rng
        toilet, drink, chore = 0.45 * form.toilet, 0.4 * form.appetite * form.energy, 0.75 * form.energy**1.5  # an hour
        while diary.now < until:
            sits = 2 * MINUTE + rng.gammavariate(2, 0.5) * HOUR / (toilet + drink + chore)
            diary.go("Lounge", min(sits, until - diary.now), SITTING * form.energy)
            if diary.now >= until:
                return
            reason = rng.uniform(0, toilet + drink + chore)
            if reason < toilet:
                diary.go("Bathroom", self._about(3.5))
            elif reason < toilet + drink:
                diary.go("Kitchen", self._about(4))
                diary.touch("kettle", -40)
                diary.touch("fridge", -15)
            else:
                self._chores(rng.randint(1, 2))
