from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from indoor_lives import lived, records
from support import HOUR, ZONE, at, doses, prepare, routine, walk, without

from hearthwatch.insights import activities, compare_and_count, rhythm
from hearthwatch.insights.daily_living import daily_living
from hearthwatch.insights.life import life_of
from hearthwatch.insights.living.change_scores import GROUPS, change_scores
from hearthwatch.insights.recogniser.training import lessons_of, train
from hearthwatch.model.activities import Activity
from hearthwatch.model.clock import hour_of
from hearthwatch.model.context import CareVisit, Mark, MarkKind
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.readings import Labels
from hearthwatch.model.sensor import Kind
from hearthwatch.model.timeline import FAULTS, Span, SpanKind

ROOMS = ("Bedroom", "Lounge", "Hallway", "Kitchen", "Bathroom")


def values(life):
    """By days counted from FIRST: the routine's first night belongs to the day before."""
    return {name: one.values[1:] for name, one in daily_living(life).items()}


def renamed(rows, old, new, since):
    return [(time, new if name == old and time >= since else name, value) for time, name, value in rows]


@cache
def slowing_life():
    """From the fourth month of six, two in five movements after noon are gone."""
    rng, rows = np.random.default_rng(0), routine(181)
    is_spared = [time < at(90, 4) or not 13 <= hour_of(time, ZONE) < 21 or "Door" in name for time, name, _ in rows]
    return lived([row for row, spared in zip(rows, is_spared, strict=True) if spared or rng.random() > 0.4], 180)


def test_the_measures_of_a_plain_routine_across_a_change_of_the_clocks():
    rows = routine(31) + doses(31)
    found = values(lived(rows, 30))
    counted = [
        sum(name in ROOMS and at(day, 4) <= time < at(day + 1, 4) for time, name, _ in rows) for day in range(30)
    ]
    assert found["mobility_readings"][:26] == pytest.approx(counted[:26])
    assert found["mobility_readings"][26] == pytest.approx(counted[26], rel=0.02)
    assert np.isnan(found["mobility_readings"][30])  # it is still open
    assert np.nanmean(found["sleep_minutes"]) == pytest.approx(8.4 * 60, abs=20)
    assert np.nanmean(found["away_minutes"]) == pytest.approx(90, abs=10)
    for name, times in {"bed_to_toilet_times": 1, "away_times": 1, "pillbox_times": 2}.items():
        assert np.nanmedian(found[name]) == times
    assert np.isnan(found["l5"][:6]).all()
    assert found["relative_amplitude"][6:30].min() > 0.8
    assert found["sleep_regularity"][6:30].min() > 80
    assert not {"eat_minutes", "distance_walked_m"} & set(found)


def test_a_night_belongs_whole_to_the_day_before():
    found = values(lived(routine(8) + walk(at(5, 5.5), "Bedroom", "Bathroom", "Bedroom"), 7))
    assert found["bed_to_toilet_times"][3:6].tolist() == [1, 2, 1]


def test_positions_give_metres():
    readings, context = prepare([row for day in range(6) for row in walk(at(day, 6), *ROOMS[:2] * 100, step=301 + day)])
    readings.time[:] += np.random.default_rng(0).random(len(readings)) * 100
    spots = {"Bedroom": (0.0, 0.0), "Lounge": (3.0, 4.0)}
    placed = {name: replace(sensor, position=spots[name]) for name, sensor in context.sensors.items()}
    assert daily_living(life_of(readings, context, readings.time[-1]))["room_changes"].values[2] == 200
    found = daily_living(life_of(readings, replace(context, sensors=placed), readings.time[-1]))
    assert found["distance_walked_m"].values[2] == 1000
    assert "room_changes" not in found


def test_slowing_shows_in_the_time_between_rooms_and_other_routes_do_not():
    def trips(day, goal, seconds, times):
        return [
            row
            for n in range(times)
            for row in walk(at(day, 7 + n / 2 + goal / 5), "Hallway", ROOMS[goal], step=seconds)
        ]

    rows = []
    for day in range(12):
        slow, near = (1.5 if day >= 8 else 1), (25 if day % 2 else 10)
        rows += trips(day, 0, 4 * slow, near) + trips(day, 1, 16 * slow, 35 - near)
    rows = [(time + 90 * np.sin(time // 1800), name, value) for time, name, value in rows]
    seconds = daily_living(lived(rows, 11))["seconds_between_rooms"].values
    assert seconds[3:8] == pytest.approx(seconds[3], rel=0.03)  # once their early nights are known
    assert seconds[8:11] == pytest.approx(1.5 * seconds[3], rel=0.03)


@pytest.mark.parametrize("first_visit", [8, 20])
def test_home_care_starting_is_no_change_in_the_person(first_visit):
    rows, visit = routine(31), CareVisit((15, 19), since=at(first_visit, 0))
    rows += [row for day in range(first_visit, 31) for row in walk(at(day, 15.1), *["Kitchen", "Lounge"] * 60, step=33)]
    found = values(lived(rows, 30, care_visits=(visit,)))
    for name in ("mobility_readings", "cook_minutes"):
        assert np.nanmean(found[name][first_visit:]) == pytest.approx(np.nanmean(found[name][:first_visit]), rel=0.1)


def test_outages_days_away_and_visitors_are_unknown():
    rows = without(without(routine(21), at(5, 15), at(7, 15)), at(11, 9), at(14, 15))
    rows += walk(at(11, 9), "Hallway", "Front Door") + walk(at(14, 15) - 1, "Front Door")
    found = values(lived(rows, 20, marks=(Mark(MarkKind.VISITORS, at(17, 10), at(17, 20)),)))
    for name, daily in found.items():
        assert np.isnan(daily[[5, 6, 7, 11, 12, 13, 14, 17]]).all(), name
    assert np.isfinite(found["sleep_minutes"][[4, 8, 16, 18]]).all()


def test_a_dead_sensor_is_not_less_activity():
    series = daily_living(lived(without(routine(41), at(18, 12), sensors={"Lounge"}), 40))
    assert np.isnan(series["relax_minutes"].values[19:]).all()
    moved = series["mobility_readings"]
    assert np.nanmean(moved.values[20:]) == pytest.approx(np.nanmean(moved.values[:18]), rel=0.06)
    assert "Lounge" in moved.meaning


def test_a_room_is_unknown_until_it_has_a_sensor():
    minutes = values(lived(without(routine(21), 0, at(10, 12), {"Bathroom"}), 20))["hygiene_minutes"]
    assert np.isnan(minutes[:11]).all()
    assert (minutes[11:20] > 0).all()


def test_a_replaced_sensor_carries_the_measure_on():
    minutes = values(lived(renamed(routine(41), "Bathroom", "Bathroom Motion", at(18, 12)), 40))["hygiene_minutes"]
    assert np.isfinite(minutes[:17]).all()
    assert np.isfinite(minutes[20:40]).all()


def test_time_out_is_not_rest_in_the_rhythm():
    rows = routine(15)
    for day in range(0, 15, 2):
        rows = without(rows, at(day, 14), at(day, 19)) + walk(
            at(day, 14), "Front Door", "Front Door", step=5 * HOUR - 1
        )
    found, usual = rhythm.rhythm_of(lived(rows, 14)), rhythm.rhythm_of(lived(routine(15), 14))
    assert found.figures["m10"] == pytest.approx(usual.figures["m10"], rel=0.08)
    assert found.quietest_from in (23, 0, 1, 2)


@pytest.mark.parametrize("module", [activities, rhythm, compare_and_count])
@pytest.mark.parametrize(
    "rows", [walk(at(0, 9), "Kitchen"), walk(at(0, 9), "Front Door"), [(at(n, 9), "Weight", 70) for n in range(40)]]
)
def test_too_little_is_not_enough_to_say(module, rows):
    life = life_of(*prepare(rows), rows[-1][0])
    assert daily_living(life) == {}
    with pytest.raises(NotEnoughError):
        module.study(life, module.Options())


def test_the_activities_claim_only_what_was_sensed():
    insight = activities.study(lived(routine(8), 7), activities.Options())
    assert "time in the kitchen, 4 h" in insight.summary[0]
    assert "Not measurable here: eating. No sensor watches a dining room or table." in insight.summary
    assert records(insight, "usual")[0]["days"] == 7


def test_a_change_between_months_is_counted_and_given_its_direction():
    insight = compare_and_count.study(slowing_life(), compare_and_count.Options())
    counts = {row["group"]: row["pairs_that_differ"] for row in records(insight, "counts")}
    assert list(counts) == list(GROUPS.values())
    assert counts["Daily activities"] >= 9
    assert counts["Sleep"] <= 3
    changes = {row["measure"]: row for row in records(insight, "changes")}
    assert changes["Movements sensed"]["direction"] == "down"
    assert changes["Time asleep or lying still"]["direction"] == "unclear"
    assert any(" fell from " in sentence for sentence in insight.summary)


def test_change_scores_are_for_the_days_between_two_assessments():
    life = slowing_life()
    series, first = daily_living(life), life.days[1].number
    assert change_scores(series, life, first, first + 179)["adl"] >= 9
    assert change_scores(series, life, first, first + 89)["adl"] <= 5
    without_sleep = {name: one for name, one in series.items() if one.group != "sleep"}
    assert set(change_scores(without_sleep, life, first, first + 179)) == {"mobility", "adl", "mobility+adl"}
    with pytest.raises(NotEnoughError, match="under 3 months"):
        change_scores(series, life, first, first + 60)
    with pytest.raises(NotEnoughError, match="Fewer than 4 of the 6 months"):
        change_scores(series, life, first + 120, first + 300)


def test_a_change_in_a_sensors_sensitivity_is_not_less_activity():
    rng = np.random.default_rng(0)
    life = lived([row for row in routine(81) if row[1] != "Kitchen" or row[0] < at(50, 4) or rng.random() > 0.5], 80)
    days = [day._replace(spans=[span for span in day.spans if span.what not in FAULTS]) for day in life.days]
    days[-1].spans.append(Span(SpanKind.FADING, at(50, 4), at(55, 12), "Kitchen"))
    found = values(replace(life, days=days))
    moved = found["mobility_readings"]
    assert np.nanmean(moved[56:]) == pytest.approx(np.nanmean(moved[:49]), rel=0.03)
    assert np.isfinite(found["cook_minutes"][:49]).all()
    assert np.isnan(found["cook_minutes"][50:]).all()


def test_hourly_counts_give_movement_and_rhythm_only():
    hours = [(day, hour) for day in range(15) for hour in range(24)]
    rows = [(at(day, hour), room, 10 * (hour >= 8)) for day, hour in hours for room in ("Kitchen", "Lounge")]
    readings, context = prepare(rows)
    hourly = {name: replace(sensor, kind=Kind.HOURLY_COUNT) for name, sensor in context.sensors.items()}
    context = replace(context, sensors=hourly, care_visits=(CareVisit((9.5, 10.5)),))
    found = {name: one.values[-4] for name, one in daily_living(life_of(readings, context, rows[-1][0])).items()}
    assert found.pop("intradaily_variability") > 0
    assert found == pytest.approx(
        {"cook_readings": 140, "relax_readings": 140, "mobility_readings": 280}
        | {"interdaily_stability": 1, "l5": 0, "m10": 20, "relative_amplitude": 1}
    )


def test_the_sleep_of_a_night_out_is_unknown():
    rows = without(routine(12), at(6, 21), at(7, 8)) + walk(at(6, 21), "Front Door", "Front Door", step=11 * HOUR)
    found = values(lived(rows, 11))
    assert np.isnan(found["sleep_minutes"][5:8]).tolist() == [False, True, False]
    assert found["away_minutes"][6] > 7 * 60


def test_with_a_carer_in_every_night_sleep_is_not_measured():
    series = daily_living(lived(routine(9), 8, care_visits=(CareVisit((23, 30)),)))
    assert "sleep_minutes" not in series
    assert series["cook_minutes"].meaning.endswith("The hours of care visits are left out.")


def test_a_trained_recogniser_is_used_for_as_long_as_it_fits():
    life = lived(routine(11), 10)
    names = [life.readings.names[sensor] for sensor in life.readings.sensor]
    texts = [{"Kitchen": "Lunch", "Bathroom": "Grooming"}.get(name, "Other") for name in names]
    learnt = {
        "activities": train(
            lessons_of(replace(life, labels=Labels(life.readings.time, texts))), [Activity.EAT, Activity.HYGIENE]
        ).save()
    }
    series = daily_living(replace(life, learnt=learnt))
    labels = [series[f"{activity}_minutes"].label for activity in ("eat", "hygiene", "sleep")]
    assert labels == ["Time eating", "Time on personal hygiene", "Time asleep or lying still"]
    assert np.nanmean(series["eat_minutes"].values) == pytest.approx(0.28 * 14 * 60, rel=0.25)

    elsewhere = lived(without(routine(21), 0, sensors={"Kitchen", "Bathroom", "Fridge Door"}), 20)
    summary = activities.study(replace(elsewhere, learnt=learnt), activities.Options()).summary
    assert "time asleep or lying still" in summary[0]
    assert any("no longer fits" in sentence for sentence in summary)
