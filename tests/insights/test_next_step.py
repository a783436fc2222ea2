from dataclasses import replace

import pytest
from support import at, prepare, routine, walk, without

from hearthwatch.insights.life import life_of
from hearthwatch.insights.next_step import Options, study
from hearthwatch.model.context import CareVisit
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.sensor import Kind


def ask(habits, hour, done):
    """Twenty days with these habits, and then a day on which some steps of the one at this hour are done."""
    rows = routine(21)
    for day in range(21):
        for when, steps in habits.items():
            rows = without(rows, at(day, when) - 60, at(day, when) + 300) + walk(at(day, when), *steps)
    now = at(20, hour) + 40 * done - 10
    return study(life_of(*prepare(without(rows, now)), now), Options())


def test_the_same_actions_lead_to_different_steps_at_different_times():
    habits = {8.5: ["Kitchen", "Kettle", "Toaster"], 18: ["Kitchen", "Kettle", "Microwave"]}
    assert ask(habits, 8.5, 2).summary[0] == "You usually use the toaster next."
    assert ask(habits, 18, 2).summary[0] == "You usually use the microwave next."


@pytest.mark.parametrize("name", ["Pillbox", "Tablets Drawer", "Insulin Fridge", "Kitchen Button"])
def test_a_medicine_is_never_named(name):
    insight = ask({8.5: ["Kitchen", "Kettle", name]}, 8.5, 2)
    assert insight.summary[0] == "There is nothing that you always do next."
    assert name not in repr(insight)


def test_nor_is_one_in_another_language_whose_kind_was_corrected():
    rows = routine(21) + [row for day in range(21) for row in walk(at(day, 8.5), "Kettle", "Arznei", step=1)]
    readings, context = prepare(without(rows, now := at(20, 8.5) + 0.5))
    sensors = {**context.sensors, "Arznei": replace(context.sensors["Arznei"], kind=Kind.CUPBOARD)}
    insight = study(life_of(readings, replace(context, sensors=sensors), now), Options())
    assert "arznei" not in repr(insight).lower()


def test_an_outside_door_is_named_by_day_only():
    habits = {hour: ["Kitchen", "Cupboard", "Back Door", "Kitchen"] for hour in (15, 21)}
    assert ask(habits, 15, 2).summary[0] == "You usually use the back door next."
    assert "door" not in ask(habits, 21, 2).summary[0]


def test_at_night_the_answer_is_sleep():
    assert ask({}, 1, 0).summary[0] == "You are usually asleep at this time."


def test_a_few_days_are_not_enough():
    with pytest.raises(NotEnoughError, match="7 ordinary"):
        study(life_of(*prepare(routine(3)), at(3, 12)), Options())


def test_a_carers_habits_are_not_taken_for_the_persons():
    rows = routine(21) + [row for day in range(21) for row in walk(at(day, 15.1), "Kitchen", "Kettle", "Toaster")]
    now = at(20, 15.1) + 70
    life = life_of(*prepare(without(rows, now), care_visits=(CareVisit((15, 15.5)),)), now)
    assert "toaster" not in repr(study(life, Options())).lower()
