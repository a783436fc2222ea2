from functools import cache

import pytest
from indoor_lives import lived, records
from support import FIRST, PILLS, at, doses, forgetful, held, routine, simulated, walk, without

from hearthwatch.insights import left_on, medication, social
from hearthwatch.model.context import Gap
from hearthwatch.model.errors import InputError, NotEnoughError


def study(module, life, **options):
    return module.study(life, module.Options(**options))


@cache
def careless():
    return lived(forgetful()[0], 20, reminders=PILLS)


def test_lights_at_each_leaving_are_judged_against_earlier_ones():
    leavings = records(study(left_on, careless()), "lights_at_leavings")
    assert [one["unusual"] for one in leavings[:11]] == [None] * 10 + [False]
    (unusual,) = (one for one in leavings if one["unusual"])
    assert ((unusual["left_at"].date() - FIRST).days, unusual["lights"]) == (16, "Kitchen Light, Lounge Light")
    assert not any(one["unusual"] for one in records(study(left_on, careless(), spreads=5), "lights_at_leavings"))


def test_uses_join_a_thermostats_cycles_and_what_was_left_on_is_listed():
    insight = study(left_on, careless())
    (hob,) = (one for one in records(insight, "uses") if one["kind"] == "hob")
    assert (hob["uses"], hob["longest_minutes"]) == (2, 239)
    assert {one["sensor"] for one in records(insight, "left_on")} == {"Hob Power", "Bath Tap", "Back Door"}


def test_what_was_told_only_as_it_shut_ended_then():
    rows = [*routine(7), *held("Freezer", at(1, 9), 0.1), (at(2, 9), "Freezer", 1), *held("Freezer", at(2, 9.5), 0.1)]
    found = study(left_on, lived(rows + held("Freezer", at(5, 13), 300), 7))
    assert records(found, "left_on")[-1]["ended_at"].timestamp() == at(5, 18)


def test_a_plugs_standby_is_learnt():
    watts = [(at(day, hour), "Radio Power", level) for day in range(3) for hour, level in ((9, 60), (10, 14))]
    (radio,) = records(study(left_on, lived(routine(3) + watts, 3)), "uses")
    assert (radio["uses"], radio["usual_minutes"]) == (3, 60)


def test_each_dose_has_its_outcome():
    rows = without(routine(8) + doses(8), at(1, 19), at(1, 19.2), {"Pillbox"}) + held("Pillbox", at(1, 21), 0.2)
    rows = without(without(rows, at(2, 8), at(2, 9), {"Pillbox"}), at(4, 8), at(4, 9)) + held("Pillbox", at(3, 21), 0.2)
    insight = study(medication, lived(rows, 7, reminders=PILLS, gaps=(Gap(at(4, 8), at(4, 9)),)))
    outcomes = [one["outcome"] for one in records(insight, "doses")]
    assert {n: one for n, one in enumerate(outcomes) if one != "on time"} == {
        3: "late",
        4: "not opened",
        7: "opened twice",
        8: "unknown",
    }
    assert insight.summary[0] == "The box was opened once, and on time, for 11 of 14 doses."


def test_without_a_schedule_it_gives_the_usual_times():
    insight = study(medication, lived(routine(10) + doses(10, (8.1, 23.9)), 10))
    assert "about 08:05 (on 100% of days) and 23:50 (on 100% of days)" in insight.summary[0]


@pytest.mark.parametrize(("story", "change"), [("withdrawal", "clearly fewer"), ("hob left on", "no clear change")])
def test_withdrawal_shows_in_calls_and_messages(story, change):
    insight = study(social, lived(simulated(story, start=FIRST, days=100), 99))
    assert {one["kind"]: one["change"] for one in records(insight, "change")}.items() >= {
        ("calls", change),
        ("messages", change),
    }
    assert len(records(insight, "weeks")) == 15


@pytest.mark.parametrize("module", [left_on, medication, social])
@pytest.mark.parametrize("rows", [routine(20), walk(at(0, 9), "Pillbox", "Hob", "Phone Calls", "Hall Light")])
def test_a_home_without_such_readings_has_not_enough_to_say(module, rows):
    with pytest.raises(NotEnoughError):
        study(module, lived(rows, 20))


@pytest.mark.parametrize(
    ("module", "options"),
    [(left_on, {"spreads": float("nan")}), (medication, {"late_minutes": 0}), (social, {"recent_days": 1})],
)
def test_options_are_checked(module, options):
    with pytest.raises(InputError):
        module.Options(**options)
