from dataclasses import replace

import pytest
from support import SHARED, ZONE, at, needs_shared, prepare, routine

from hearthwatch.analysis.people import split_people
from hearthwatch.formats import read
from hearthwatch.insights.life import life_of
from hearthwatch.insights.occupants import identify
from hearthwatch.model.context import Context
from hearthwatch.model.errors import InputError, NotEnoughError


def life(name, days, seed, swaps=None):
    readings, context = prepare([(time, (swaps or {}).get(s, s), value) for time, s, value in routine(days, seed)])
    return life_of(readings, replace(context, person=f"{name} (simulated)"), at(days, 3))


def test_people_with_different_habits_are_told_apart():
    cook = life("Bert", 20, 2, {"Lounge": "Kitchen", "Kitchen": "Bathroom", "Bathroom": "Lounge"})
    insight = identify([life("Ada", 20, 1), cook, life("Cora", 6, 3)], profile_days=10)
    assert insight.tables[0].rows == [("Ada (simulated)", 9, 1, 1), ("Bert (simulated)", 9, 1, 1)]
    assert "Left out: 1 of 3" in insight.summary[-1]
    assert "same sensors" not in " ".join(insight.summary)


def test_it_says_when_the_sensors_give_the_answer_away():
    insight = identify([life("Ada", 12, 1), life("Bert", 12, 2, {"Lounge": "Study"})], profile_days=7)
    assert "same sensors" in insight.summary[-1]


def test_one_person_is_not_enough():
    with pytest.raises(NotEnoughError, match="needs two"):
        identify([life("Ada", 20, 1), life("Cora", 6, 3)], profile_days=10)


def test_the_length_of_the_profile_is_checked():
    with pytest.raises(InputError, match="between 7 and 84"):
        identify([], profile_days=0)


@needs_shared
def test_the_occupants_of_real_homes_with_the_same_sensors_are_identified():
    recording = read([SHARED / "data/tihm/Activity.csv.xz"], ZONE)
    homes = [one for one in split_people(recording.readings) if len(one.readings.names) == 8]
    lives = [life_of(one.readings, Context(one.name, ZONE, recording.sensors[one.name]), one.last_at) for one in homes]
    rows = identify(lives).tables[0].rows
    assert len(rows) >= 14
    assert sum(days * best for _, days, _, best in rows) >= 0.97 * sum(days for _, days, _, _ in rows)
