from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from indoor_lives import lived
from support import HOUR, at, held, prepare, routine, walk, without

from hearthwatch.insights.life import life_of
from hearthwatch.insights.living.rules import by_rules, not_measurable, unlabelled_bouts
from hearthwatch.model.activities import Activity
from hearthwatch.model.context import CareVisit
from hearthwatch.model.sensor import Kind


def doing(life, *times):
    found = by_rules(life)
    return [next((name for name in found if found[name].holds(np.array([time]))[0]), None) for time in times]


def instead(rows, start, end, steps):
    return without(rows, start, end) + steps


def test_a_plain_routine():
    life = lived(routine(10), 9)
    found = by_rules(life)
    assert found[Activity.SLEEP].time_within(np.array([at(1, 12)]), np.array([at(8, 12)])) / 7 / HOUR == pytest.approx(
        8.4, abs=0.3
    )
    assert len(found[Activity.BED_TO_TOILET]) == 9
    assert len(found[Activity.AWAY]) in (9, 10)
    bouts = unlabelled_bouts(life)
    assert all(earlier.end <= later.start for earlier, later in pairwise(bouts))


def test_each_room_is_named_for_the_time_spent_in_it():
    steps = walk(at(3, 15), *["Kitchen"] * 4, *["Dining Room"] * 4, *["Bathroom"] * 2, *["Lounge"] * 3, step=280)
    life = lived(instead(routine(5), at(3, 15), at(3, 16), steps), 4)
    assert doing(life, *(at(3, 15) + 280 * n for n in (2.5, 6.5, 8.5, 11.5))) == ["cook", "eat", "hygiene", "relax"]


def test_what_no_sensor_shows_is_not_measurable():
    life = lived(without(routine(5), 0, sensors={"Bathroom", "Front Door"}), 4)
    assert set(by_rules(life)) == {"sleep", "cook", "relax"}
    assert not_measurable(life)[Activity.HYGIENE] == "No bathroom has a sensor."
    assert set(by_rules(lived([row for row in routine(5) if row[1] == "Kitchen"], 4))) == {"cook"}


def test_answering_the_door_is_not_going_out():
    steps = walk(at(3, 15), "Hallway", "Front Door", step=5) + walk(at(3, 15.6), "Lounge")
    assert doing(lived(instead(routine(5), at(3, 15), at(3, 15.6), steps), 4), at(3, 15.3)) == [None]


@pytest.mark.parametrize("door", ["Front Door", "Entryway Motion"])
def test_a_lone_flicker_does_not_end_an_outing(door):
    rows = [(time, door if name == "Front Door" else name, value) for time, name, value in routine(5)]
    steps = walk(at(3, 14), "Hallway", door) + walk(at(3, 15.5), "Bedroom") + walk(at(3, 18), door, "Hallway")
    assert doing(lived(instead(rows, at(3, 14), at(3, 18), steps), 4), at(3, 15), at(3, 17)) == ["away", "away"]


def test_a_night_in_bed_between_carers_is_not_an_outing():
    steps = walk(at(3, 22), "Bedroom", "Hallway", "Front Door") + walk(at(3, 23), *["Bedroom"] * 4, step=2 * HOUR)
    steps += walk(at(4, 7), "Front Door", "Hallway", "Bedroom")
    assert doing(lived(instead(routine(6), at(3, 22), at(4, 7), steps), 5), at(4, 2)) == ["sleep"]


def test_a_bed_mat_tells_bed_from_the_rest_of_the_bedroom():
    rows = without(routine(6), at(3, 21), at(4, 8)) + walk(at(3, 21), "Bedroom") + held("Bed Mat", at(3, 23), 480)
    readings, context = prepare(rows)
    mat = replace(context.sensors["Bedroom"], name="Bed Mat", kind=Kind.PRESENCE)
    life = life_of(readings, replace(context, sensors={**context.sensors, "Bed Mat": mat}), readings.time[-1])
    assert doing(life, at(3, 22.5), at(3, 23.1), at(4, 6.9), at(4, 7.5)) == [None, "sleep", "sleep", None]


def test_sleep_in_a_chair_is_found_and_an_evening_in_it_is_not():
    rows = routine(8, bed="Lounge") + walk(at(0, 13), "Bedroom")
    rows += [row for day in range(8) for row in walk(at(day, 23.5), *["Lounge"] * 10, step=2400)]
    rows = instead(rows, at(5, 18), at(5, 21), walk(at(5, 18), *["Lounge"] * 12, step=900))
    assert doing(lived(rows, 7), at(5, 19.1), at(6, 1), at(6, 5)) == ["relax", "sleep", "sleep"]


def test_a_night_in_the_kitchen_is_neither_sleep_nor_a_trip_to_the_toilet():
    steps = walk(at(4, 1), "Bedroom", "Bathroom", *["Kitchen"] * 15, "Bedroom", step=70)
    assert doing(lived(routine(6) + steps, 5), at(4, 0.9), at(4, 1.2), at(4, 1.5)) == ["sleep", "cook", "sleep"]


def test_nothing_is_claimed_of_a_care_visit_or_an_outage():
    life = lived(without(routine(9), at(4, 15), at(6, 15)), 8, care_visits=(CareVisit((18, 19)),))
    assert doing(life, at(2, 18.1), at(2, 18.5), at(5, 2), at(5, 14)) == [None] * 4


def test_a_dining_room_and_an_entrance_are_known_in_other_languages():
    names = {"Lounge": "Esszimmer", "Front Door": "Eingang Bewegung"}
    life = lived([(time, names.get(name, name), value) for time, name, value in routine(5)], 4)
    sensors = {name: replace(one, room=name.lower()) for name, one in life.context.sensors.items()}
    life = life_of(life.readings, replace(life.context, sensors=sensors), life.end)
    assert {Activity.EAT, Activity.AWAY}.isdisjoint(not_measurable(life))
