"""Risk outdoors, for a simulated person who keeps to three errands."""

import re

import numpy as np
import pytest
from outdoor_lives import (
    ERRANDS,
    LAPS,
    LONG_STOP,
    MISSED_TURN,
    NEW_STREETS,
    TO_CLUB,
    TO_PARK,
    TO_SHOP,
    TODAY,
    errands,
    instead,
    learnt,
    then,
    there_and_back,
    trip,
)
from support import HOUR, at, sent
from walks import HOME, fixes_along, fixes_at, plan, watched

from hearthwatch.alerts import wording_outdoors
from hearthwatch.detectors.surroundings import Surroundings
from hearthwatch.methods.geo import unproject
from hearthwatch.model.context import Gap, Mark, MarkKind, Place
from hearthwatch.model.fixes import FIX_TIME
from hearthwatch.model.sensor import Kind, RoomType, Sensor
from hearthwatch.timeline.body import Body

DAY_TIME, NIGHT = at(TODAY, 13), at(TODAY, 2)
AND_BACK = [(400, 0), (2200, 0), (400, 0), (0, 0), 10]


def minutes_to_alert(start, *legs, context=None, after=None, **options):
    (alert,) = sent(then(trip(start, *legs, **options), after, **context or {}))
    assert (alert.topic, alert.level) == ("outdoors", "urgent")
    return (alert.raised_at - start) / 60


def causes(step):
    return [(alert.cause, alert.level) for alert in sent(step)]


def test_four_weeks_of_errands_raise_nothing():
    assert not learnt().findings


@pytest.mark.parametrize(
    ("start", "legs", "cause", "minutes"),
    [
        (DAY_TIME, MISSED_TURN, "astray", 16),
        (NIGHT, MISSED_TURN, "astray_at_night", 9),
        (DAY_TIME, LAPS, "lapping", 16),
        (DAY_TIME, [(400, 0), (700, 0), *[(820, 0), (700, 0)] * 10], "pacing", 16),
        (DAY_TIME, LONG_STOP, "stopped", 25),
    ],
)
def test_each_way_of_being_lost_is_one_urgent_alert_in_good_time(start, legs, cause, minutes):
    (alert,) = sent(then(trip(start, *legs)))
    assert (alert.topic, alert.level, alert.cause) == ("outdoors", "urgent", cause)
    assert alert.raised_at - (start + 450 / 1.2) < 60 * minutes  # from leaving the usual way


@pytest.mark.parametrize(("every", "noise"), [(1, 15), (20, 15), (120, 5), (600, 10)])
@pytest.mark.parametrize("legs", [MISSED_TURN, LAPS, LONG_STOP])
def test_any_rate_of_fixes_will_do(legs, every, noise):
    assert minutes_to_alert(DAY_TIME, *legs, every=every, noise=noise) < {120: 40, 600: 52}.get(every, 36)


@pytest.mark.parametrize(("every", "noise"), [(1, 15), (20, 15), (60, 6), (600, 10)])
def test_errands_and_a_short_walk_on_new_streets_raise_nothing(every, noise):
    for legs in (*(there_and_back(way, 120) for way in ERRANDS), NEW_STREETS, there_and_back([(500, -550)], 5)):
        assert not then(trip(DAY_TIME, *legs, 10, every=every, noise=noise)).findings


def test_risk_falls_on_the_way_home_and_is_reset_on_a_known_route():
    nearly = [(1000, 0), (400, 0)]
    assert not sent(then(trip(DAY_TIME, (400, 0), *nearly, *there_and_back([(400, 0), (400, 500)], 0)[1:])))
    assert not sent(then(trip(DAY_TIME, (400, 0), *nearly, (400, 500), (400, 1000), (400, 500), (400, 0), (0, 0))))


def test_crossing_a_known_route_resets_nothing():
    assert minutes_to_alert(DAY_TIME, (-500, 100), (-800, 100), (-800, -3000)) < 28


def test_darkness_weather_and_a_poor_night_each_bring_the_alert_forward(monkeypatch):
    usual = minutes_to_alert(DAY_TIME, *LONG_STOP)
    assert minutes_to_alert(at(TODAY, 20.4), *LONG_STOP) < usual - 1
    for rows in ([(DAY_TIME, "Outside Temperature", -3)], [(DAY_TIME, "Weather Code", 95)]):
        with monkeypatch.context() as patched:
            patched.setattr("support._sensor", _weather_sensor)
            assert minutes_to_alert(DAY_TIME, *LONG_STOP, context={"rows": rows}) < usual - 3
            stale = [(DAY_TIME - 4 * HOUR, *rows[0][1:])]
            assert minutes_to_alert(DAY_TIME, *LONG_STOP, context={"rows": stale}) == usual
    with monkeypatch.context() as patched:
        patched.setattr(Body, "is_unsettled", lambda *_: True)
        assert minutes_to_alert(DAY_TIME, *LONG_STOP) < usual - 1
    monkeypatch.setattr(Surroundings, "close_day", lambda self, _: setattr(self, "slept_badly", True))
    assert minutes_to_alert(DAY_TIME, *LONG_STOP) < usual - 1


def _weather_sensor(name):
    return Sensor(name, Kind.WEATHER if "Code" in name else Kind.TEMPERATURE, "outside", RoomType.OUTSIDE)


def test_it_closes_once_they_are_back_on_known_ground():
    opened, closed = then(trip(DAY_TIME, *AND_BACK[:3], (400, 500), 30)).alerts
    assert closed.id == opened.id
    assert 0 < closed.closed_at - (DAY_TIME + 4000 / 1.2) < 8 * 60
    assert wording_outdoors.shares_position(opened)
    assert not wording_outdoors.shares_position(closed)


def test_laps_past_their_own_door_are_one_alert():
    assert causes(then(trip(DAY_TIME, *[(200, -150), (350, -50), (150, 100), (0, 0)] * 8))) == [("lapping", "urgent")]


def test_a_usual_route_is_no_comfort_in_the_small_hours():
    assert causes(then(trip(NIGHT, *there_and_back(TO_PARK)))) == [("out_at_night", "urgent")]


def test_a_long_halt_on_a_usual_route_is_a_notice_and_then_urgent():
    assert causes(then(trip(DAY_TIME, (0, -300), (-400, -300), 200))) == [("halted", "notice"), ("halted", "urgent")]


def test_an_unusual_ride_is_a_notice_by_day_and_urgent_at_night():
    legs = (400, 0), (30_000, 0), 60
    assert causes(then(trip(DAY_TIME, *legs, speed=12))) == [("ride", "notice")]
    assert causes(then(trip(NIGHT, *legs, speed=12))) == [("ride", "notice"), ("ride", "urgent")]


def test_vague_fixes_that_move_steadily_away_still_show_a_journey():
    assert causes(then(trip(DAY_TIME, (40_000, 0), speed=20, every=60, noise=150, accuracy=400))) == [
        ("ride", "notice")
    ]


def test_a_long_way_round_between_usual_places_is_a_notice_after_they_arrive():
    legs = (400, 0), (850, 0), (850, 450), (400, 500), 20
    step = then(trip(DAY_TIME, *legs))
    assert causes(step) == [("detour", "notice")]
    assert step.alerts[-1].outcome is None  # the service sends none that has closed
    lost = fixes_along(plan(at(TODAY, 16), *AND_BACK), 30, 6.0)
    later = then(lost, step, at(TODAY + 1, 13)).alerts
    closed = {one.cause: one.closed_at for one in later if one.outcome}
    assert closed["astray"] < lost[-1, FIX_TIME] < closed["detour"] == at(TODAY + 1, 12)


@pytest.mark.parametrize("every", [30, 600])
@pytest.mark.parametrize("metres", [130, 600, 40_000])
def test_one_stray_fix_raises_nothing_even_at_night(every, metres):
    times = np.arange(at(TODAY, 0), at(TODAY, 4), every)
    east = metres * (np.arange(len(times)) == len(times) // 2)
    assert not then(fixes_at(times, 0 * east, -east)).findings
    assert not sent(then(fixes_at(times, east, east)[: len(times) // 2 + 1], until=times[-1]))


def test_a_position_that_sticks_at_a_wrong_spot_for_half_an_hour_at_night_raises_nothing():
    times = np.arange(at(TODAY, 0), at(TODAY, 4), 60)
    wrong = 500.0 * (np.abs(times - NIGHT) < 900)
    assert not then(fixes_at(times, wrong, -wrong)).findings


def test_time_in_a_gap_is_not_counted():
    fixes = trip(DAY_TIME, (400, 0), (650, 0), 120, (400, 0), (0, 0))
    unseen = np.abs(fixes[:, FIX_TIME] - DAY_TIME - 70 * 60) < 58 * 60
    assert "outdoors" not in [finding.topic for finding in then(fixes[~unseen]).findings]


def test_silence_after_high_risk_is_urgent_unless_the_hub_was_down():
    fixes = trip(DAY_TIME, (400, 0), (1250, 0))
    last = fixes[-1, FIX_TIME]
    (alert,) = sent(then(fixes, until=last + 3 * HOUR))
    assert (alert.cause, alert.level, alert.raised_at) == ("silent_at_risk", "urgent", last + 15 * 60)
    assert not sent(then(fixes, until=last + 3 * HOUR, phone_gaps=(Gap(last + 60),)))


def twice(legs, **context):
    first = then(trip(DAY_TIME, *legs), until=at(TODAY + 1, 0) - 1, **context)
    return first, then(trip(at(TODAY + 1, 13), *legs), first, **context)


def test_a_trip_that_raised_an_alert_is_learnt_only_if_it_was_fine():
    first, second = twice(AND_BACK)
    assert causes(first) == causes(second) == [("astray", "urgent")]
    first, second = twice(AND_BACK, fine_trips=(sent(first)[0].raised_at,))
    assert first.alerts[-1].closed_at == first.alerts[0].raised_at + 1
    assert not second.findings


def test_a_low_risk_new_route_is_learnt():
    way = [(400, 0), (900, 0)]
    first = then(trip(DAY_TIME, *there_and_back(way, 0), 10), until=at(TODAY + 1, 0) - 1)
    assert not first.findings
    assert minutes_to_alert(DAY_TIME, *way, 40)
    assert not sent(then(trip(at(TODAY + 1, 13), *way, 40), first))


def test_a_place_that_a_carer_named_is_known_ground():
    assert not sent(then(trip(DAY_TIME, *LONG_STOP), places=(Place("Bea's", *unproject(850.0, 0.0, *HOME)),)))


def test_someone_who_often_explores_is_given_longer():
    fixes = errands(TODAY)
    for day in range(8, TODAY, 2):
        far = 5000 * np.array([np.cos(day), np.sin(day)])
        fixes, _ = instead(fixes, at(day, 14), tuple(far), 30, (0, 0), speed=10)
    roamer = watched(fixes, only="lost")
    assert minutes_to_alert(DAY_TIME, *LONG_STOP, after=roamer) > minutes_to_alert(DAY_TIME, *LONG_STOP)


def test_while_learning_only_a_walk_in_the_night_is_urgent():
    assert not sent(then(trip(at(2, 13), *MISSED_TURN, 120), learnt(2)))
    assert minutes_to_alert(at(2, 2), *MISSED_TURN, after=learnt(2)) < 35
    assert causes(watched(fixes_along(plan(at(0, 1), 10, *MISSED_TURN)), only="lost")) == [
        ("astray_at_night", "urgent")
    ]


def test_under_an_away_mark_only_the_night_counts_and_nothing_is_learnt():
    marks = (Mark(MarkKind.AWAY, at(TODAY, 0), at(TODAY, 23)),)
    assert causes(then(trip(NIGHT, *MISSED_TURN), marks=marks)) == [("astray_at_night", "urgent")]
    first, second = twice(AND_BACK, marks=marks)
    assert (causes(first), causes(second)) == ([], [("astray", "urgent")])


@pytest.mark.parametrize("every", [30, 600])
def test_a_prompt_comes_first_and_holds_the_alert_up_by_three_minutes_at_most(every):
    fixes = trip(NIGHT, *MISSED_TURN, every=every)
    (plain,) = sent(then(fixes))
    prompt, over, alert = then(fixes, prompts_outdoors=True).alerts
    assert (prompt.cause, prompt.level, over.id) == ("outdoor_prompt", "info", prompt.id)
    assert prompt.raised_at + 180 <= alert.raised_at <= plain.raised_at + 180
    assert not then(trip(DAY_TIME, *NEW_STREETS), prompts_outdoors=True).alerts


def test_no_alert_says_where_they_are():
    places = (Place("Bea's", *unproject(0.0, 900.0, *HOME)),)
    steps = [then(trip(DAY_TIME, *legs), places=places) for legs in (MISSED_TURN, LAPS, [*TO_CLUB, (0, 1500), 60])]
    steps.append(then(trip(DAY_TIME, *TO_SHOP, (9000, 9000), speed=10), places=places))
    for step in steps:
        (finding,) = step.findings
        assert (finding.amount, finding.sensor, finding.subject) == (None, None, "")
        assert not re.search(r"\d\.\d|\d k?m\b|Bea|north|south|east|west", step.alerts[0].message)


def test_a_sparse_tracker_that_sleeps_at_home_does_not_make_a_walk_look_like_a_ride():
    fixes = trip(DAY_TIME, (0, -5000), every=600)
    times = fixes[:, FIX_TIME]
    assert causes(then(fixes[(times < at(TODAY, 1)) | (times > DAY_TIME + 700)])) == [("astray", "urgent")]


@pytest.mark.parametrize("seed", range(4))
def test_drift_indoors_is_no_walk_before_home_is_known_or_on_a_night_at_a_usual_place(seed):
    drifting = {"every": 60, "noise": 25, "wanders_for": 120, "seed": seed}
    assert not watched(fixes_along(plan(at(0, 9), 60 * 50), **drifting), only="lost").findings
    assert [
        found.cause for found in then(fixes_along(plan(at(TODAY, 18), 60 * 14, origin=(400, 500)), **drifting)).findings
    ] == ["out_late"]
