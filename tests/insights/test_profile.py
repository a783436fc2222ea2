import math
from datetime import timedelta

import pytest
from indoor_lives import lived
from support import FIRST, at, prepare, routine, simulated, walk, without

from hearthwatch.insights.life import life_of
from hearthwatch.insights.profile import Options, study
from hearthwatch.insights.profile_days import covered_days, days_fired
from hearthwatch.model.clock import day_of
from hearthwatch.model.context import CareVisit
from hearthwatch.model.errors import InputError, NotEnoughError
from hearthwatch.simulate import Story


def life(rows, until=None):
    readings, context = prepare(without(rows, until or math.inf))
    return life_of(readings, context, until or readings.time[-1])


def table(insight, name):
    (found,) = (one for one in insight.tables if one.name == name)
    return [dict(zip(found.columns, row, strict=True)) for row in found.rows]


def snacking(days, since):
    """From that day on, they go back and forth between the bedroom and the fridge after 01:00."""
    trips = [walk(at(day + 1, 1.1), *["Bedroom", "Fridge Door"] * 25, step=45 + day % 5) for day in range(since, days)]
    return without(routine(days) + [row for trip in trips for row in trip], at(days - 1, 23))


@pytest.mark.parametrize("smoothing", ["additive", "back-off"])
def test_a_change_is_explained_by_its_sequence_hour_and_days(smoothing):
    insight = study(life(snacking(43, 28)), Options(smoothing=smoothing))
    assert "differs from that of the days before" in insight.summary[1]
    top = table(insight, "sequences")[0]
    assert set(top["sequence"].split(" → ")) == {"Bedroom", "Fridge Door"}
    assert top["later_a_day"] > 20 > 1 > top["earlier_a_day"]
    assert "The hours that changed most: 01:00 to 02:00" in " ".join(insight.summary)
    assert max(table(insight, "contributing_days"), key=lambda row: row["percent"])["date"] >= FIRST + timedelta(28)
    assert all(set(chart.ys) | {chart.x} <= set(table(insight, chart.table)[0]) for chart in insight.charts)


def test_a_steady_life_shows_no_change_in_any_window():
    insight = study(life(routine(58)), Options())
    assert [(row["weeks"], row["changed"]) for row in table(insight, "latest")] == [
        (weeks, False) for weeks in (1, 1, 2, 2, 3, 3, 4, 4)
    ]
    assert [one.name for one in insight.tables] == ["latest", "history", "days"]


def test_only_the_fixed_baseline_remembers_an_old_change_and_until_goes_back_to_it():
    changed = life(snacking(60, 21))
    latest = table(study(changed, Options()), "latest")
    assert {row["baseline"]: row["changed"] for row in latest if row["weeks"] == 2} == {"sliding": False, "fixed": True}
    assert table(study(changed, Options(until=FIRST + timedelta(34))), "history")[-1]["sliding_changed"]


def test_a_days_distance_stands_out_and_depends_on_no_later_day():
    rows = snacking(40, 25)
    early, late = (table(study(life(rows, at(day, 13)), Options()), "days") for day in (26, 39))
    assert early == late[: len(early)]
    assert max(early[7:], key=lambda row: row["distance"])["date"] == FIRST + timedelta(25)


def test_the_days_fired_depend_on_no_later_day():
    rows = snacking(50, 25)
    whole = life(rows)
    first = day_of(at(0, 12), whole.context.zone)
    sliding, fixed = ([day - first for day in days_fired(whole, fixed)] for fixed in (False, True))
    assert 25 <= sliding[0] <= 31 <= sliding[-1] < 38
    assert fixed[-1] == 48
    assert [day - first for day in days_fired(life(rows, at(33, 12)), True)] == [day for day in fixed if day <= 32]


def test_days_away_are_left_out():
    away = life(simulated(Story("holiday", day=10), days=25))
    left_out = {day.number for day in away.days if day.status == "away"}
    assert len(left_out) >= 6
    assert left_out.isdisjoint(covered_days(away).numbers)


def test_a_dead_sensor_is_named_as_a_possible_cause():
    insight = study(life(without(routine(30), at(15, 4), sensors={"Fridge Door"})), Options(least_effect=1))
    assert "A sensor fault (Fridge Door)" in " ".join(insight.summary)


@pytest.mark.parametrize("rows", [walk(at(0, 9), "Kitchen"), routine(12), [(at(0, 9), "Lounge Temperature", 19)]])
def test_too_few_days_are_not_enough(rows):
    with pytest.raises(NotEnoughError, match="14 well-covered days"):
        study(life(rows), Options())


def test_one_sensor_is_not_enough():
    with pytest.raises(NotEnoughError, match="one sensor"):
        study(life([row for row in routine(30) if row[1] == "Hallway"]), Options())


@pytest.mark.parametrize("bad", [{"weeks": 5}, {"smoothing": "none"}, {"shuffles": 10**6}, {"least_effect": math.nan}])
def test_options_are_checked(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Options(**bad)


def test_a_carers_round_is_no_change_in_the_person():
    round_ = ["Kitchen", "Bedroom", "Bathroom", "Bedroom"] * 15
    rows = routine(29) + [row for day in range(15, 29) for row in walk(at(day, 15), *round_, step=25)]
    told = {
        visits: study(lived(rows, 29, care_visits=visits), Options()).summary[1]
        for visits in ((), (CareVisit((15, 15.5), since=at(15, 0)),))
    }
    assert ["no clear change" in verdict for verdict in told.values()] == [False, True]
