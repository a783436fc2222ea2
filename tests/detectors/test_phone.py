"""The phone itself, and how it and the home's sensors agree on one outing."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outdoor_lives import (
    MISSED_TURN,
    TO_SHOP,
    TODAY,
    at_home,
    errands,
    eventful_outdoors,
    out_by_the_door,
    then,
    there_and_back,
    trip,
)
from support import DAY, HOUR, ZONE, at, prepare, sent, walk, without
from walks import NO_READINGS, fixes_at, watched

from hearthwatch.checkpoint import restore, save
from hearthwatch.model.context import Context, Gap
from hearthwatch.model.fixes import CHARGE, FIX_TIME, LAT, LON
from hearthwatch.monitor import advance, begin

START = at(TODAY, 13)


def told(step):
    return [(alert.cause, alert.level) for alert in sent(step)]


def test_silence_while_out_is_a_notice_that_says_whether_it_had_charge():
    for charge, words in ((80, "It had charge"), (np.nan, "may be flat")):
        fixes = trip(START, (400, 0))
        fixes[:, CHARGE] = charge
        (alert,) = sent(then(fixes, until=START + 5 * HOUR))
        assert (alert.topic, alert.cause, alert.raised_at) == ("sensor", "phone_silent", fixes[-1, FIX_TIME] + 1800)
        assert words in alert.message


def test_a_ping_without_a_position_is_no_silence_and_nor_is_our_own_downtime():
    fixes = trip(START, *TO_SHOP)
    pings = fixes_at(START + 1200 * np.arange(1, 12), np.zeros(11), np.zeros(11))
    pings[:, [LAT, LON]] = np.nan
    assert not then(np.vstack([fixes, pings])).findings
    assert not then(fixes, until=START + 5 * HOUR, phone_gaps=(Gap(START + 900),)).findings


def test_a_tracker_that_pauses_whenever_it_is_still_raises_nothing():
    assert not learnt_while_pausing().findings


def only_moving(fixes):
    return fixes[np.abs(np.diff(fixes[:, LAT : LON + 1], axis=0, prepend=0)).sum(axis=1) > 0]


@cache
def learnt_while_pausing():
    fixes, context = only_moving(errands(TODAY + 12, -12, noise=0.0)), Context("Ada (simulated)", ZONE, {})
    return advance(begin(fixes[0, FIX_TIME], context), NO_READINGS, context, fixes[-1, FIX_TIME], fixes)


@pytest.mark.parametrize(
    ("way", "urgent_within"),
    [([(0, -300), (-400, -300)], 200), ([(400, 0), (700, 0)], 50), (TO_SHOP, None), (there_and_back(TO_SHOP), None)],
    ids=["on a usual route", "off it", "at the shop", "at home"],
)
def test_silence_from_such_a_tracker_is_a_stop_where_it_was_last_seen(way, urgent_within):
    before, fixes = learnt_while_pausing(), only_moving(trip(START, *way, noise=0.0))
    fixes, end = fixes[fixes[:, FIX_TIME] >= START], START + 6 * HOUR
    whole = then(fixes, before, end)
    minutes = [(alert.raised_at - fixes[-1, FIX_TIME]) / 60 for alert in sent(whole) if alert.level == "urgent"]
    assert [one <= urgent_within for one in minutes] == [True] * bool(urgent_within)
    step = then(fixes, before)
    alerts = list(step.alerts)
    while step.deadline <= end:
        step = then(fixes[:0], step._replace(state=restore(save(step.state))), step.deadline)
        alerts += step.alerts
    assert alerts == whole.alerts


def test_a_logger_that_is_often_switched_on_somewhere_else_is_not_taken_to_pause():
    fixes = only_moving(errands(TODAY, noise=0.0))
    is_off = ((fixes[:, FIX_TIME] - at(0, 10.5)) % (3 * DAY)) < 3 * HOUR  # on the way back from the shop
    assert watched(fixes).state.timeline.roaming.pauses_when_still
    assert not watched(fixes[~is_off]).state.timeline.roaming.pauses_when_still


def test_a_phone_that_is_dead_at_home_for_two_days_is_told_once():
    assert told(then(trip(START, 1), until=START + 6 * DAY)) == [("phone_unheard", "notice")]


def test_a_phone_that_runs_down_and_dies_while_out_is_one_notice():
    fixes = trip(START, *TO_SHOP, 20)
    fixes[:, CHARGE] = np.interp(fixes[:, FIX_TIME], [START, fixes[-1, FIX_TIME]], [20, 1])
    step = then(fixes, until=START + 5 * HOUR)
    assert told(step) == [("phone_flat_out", "notice")]
    assert "nearly flat" in step.findings[-1].subject


def test_a_low_charge_at_home_is_told_only_when_it_is_nearly_gone():
    fixes = trip(START, 300, every=300)
    fixes[:, CHARGE] = np.interp(fixes[:, FIX_TIME], START + HOUR * np.arange(5), [20, 10, 3, 3, 90])
    opened, closed = then(fixes).alerts
    assert (opened.cause, closed.outcome) == ("phone_low", "resolved")
    assert opened.raised_at > START + 1.5 * HOUR


@cache
def lived(has_door=True):
    """Four weeks with both a phone and sensors in the home."""
    rows = [row for row in without(at_home(TODAY), at(TODAY, 0)) if has_door or row[1] != "Front Door"]
    (readings, context), fixes = prepare(rows), errands(TODAY)
    return advance(begin(fixes[0, FIX_TIME], context), readings, context, at(TODAY, 0) - 1, fixes), context


def next_day(rows, fixes, until, has_door=True):
    step, context = lived(has_door)
    morning = without(without(at_home(TODAY + 1), 0, at(TODAY, 0)), at(TODAY, 9.5))
    readings, _ = prepare([row for row in rows(morning) if row[0] <= until and (has_door or row[1] != "Front Door")])
    return advance(step.state, readings, context, until, fixes[fixes[:, FIX_TIME] <= until])


def test_ordinary_outings_with_the_phone_say_nothing_of_it():
    assert not [finding for finding in lived()[0].findings if finding.topic in ("sensor", "outdoors")]


def test_going_out_without_it_is_told_and_closes_on_their_return():
    start = at(TODAY, 9.4)
    step = next_day(lambda rows: out_by_the_door(rows, start, start + HOUR), trip(start, 90), start + 1.2 * HOUR)
    opened, closed = step.alerts
    assert (opened.cause, opened.raised_at, closed.closed_at) == ("phone_left", start + 1800, start + HOUR)


@pytest.mark.parametrize("every", [30, 600])
def test_a_night_exit_being_lost_and_not_coming_back_are_one_alert(every):
    start = at(TODAY, 2)
    fixes = trip(start, *MISSED_TURN, 1200, every=every)
    step = next_day(lambda rows: out_by_the_door(rows, start, start + DAY), fixes, start + 20 * HOUR)
    assert {"night_exit", "not_back"} < {finding.cause for finding in step.findings}
    (alert,) = step.alerts
    assert (alert.level, alert.topic) == ("urgent", "outdoors" if every == 30 else "night")


def quiet_from(start):
    return lambda rows: without(rows, start - 60) + walk(start - 50, "Kitchen", "Hallway")


def test_a_phone_that_went_out_explains_a_silent_home_but_not_for_ever():
    start = at(TODAY, 9.4)
    (alarm,) = sent(next_day(quiet_from(start), trip(start, 1200), start + 20 * HOUR, has_door=False))
    assert alarm.topic == "stillness"  # the phone lay at home
    (alert,) = sent(next_day(quiet_from(start), trip(start, *TO_SHOP, 1200), start + 20 * HOUR, has_door=False))
    assert (alert.topic, alert.cause) == ("outings", "phone_not_back")
    assert alert.raised_at > alarm.raised_at + 6 * HOUR


def test_a_phone_that_left_without_them_or_came_back_excuses_nothing():
    start = at(TODAY, 9.4)
    left_early, back = trip(start - HOUR, *TO_SHOP, 1200), trip(start, *there_and_back(TO_SHOP), 1200)
    for fixes in (left_early, back):
        assert sent(next_day(quiet_from(start), fixes, start + 12 * HOUR, has_door=False))[0].topic == "stillness"


@cache
def week_of_events():
    rows, fixes, end = eventful_outdoors()
    readings, context = prepare(rows, prompts_outdoors=True)
    state = lived()[0].state
    readings, fixes = readings[readings.time > state.clock], fixes[fixes[:, FIX_TIME] > state.clock]
    readings = readings[readings.time <= end]
    fixes = fixes[fixes[:, FIX_TIME] <= end]
    return state, readings, fixes, context, advance(state, readings, context, end, fixes)


def in_calls(cuts, follows_deadlines=False):
    state, readings, fixes, context, whole = week_of_events()
    alerts, cuts = [], sorted({*cuts, whole.state.clock}, reverse=True)
    deadline = np.inf
    while cuts:
        until = deadline if follows_deadlines and deadline < cuts[-1] else cuts.pop()
        new, fixed = ((state.clock < times) & (times <= until) for times in (readings.time, fixes[:, FIX_TIME]))
        step = advance(
            state if follows_deadlines else restore(save(state)), readings[new], context, until, fixes[fixed]
        )
        if follows_deadlines:
            assert all(alert.raised_at == until for alert in step.alerts if not alert.outcome), "told late"
        state, alerts, deadline = step.state, alerts + step.alerts, step.deadline
    return alerts


def test_the_week_has_something_of_each_kind():
    found = {finding.cause for finding in week_of_events()[-1].findings}
    assert {"astray", "astray_at_night", "lapping", "outdoor_prompt", "phone_left", "phone_flat_out"} <= found
    assert "phone_silent" in found


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_any_cutting_with_saving_and_restoring_gives_the_same_alerts(seed):
    rng, whole = np.random.default_rng(seed), week_of_events()[-1]
    times = np.array([finding.at for finding in whole.findings])
    near = rng.choice(times, 30) + rng.choice([-600, -61, -1, 0, 0, 1, 300], 30)
    cuts = [*near[near < whole.state.clock], *rng.uniform(at(TODAY, 0), whole.state.clock, 10)]
    assert in_calls(cuts) == whole.alerts


def test_live_calls_at_each_fix_and_deadline_tell_everything_on_time():
    _, readings, fixes, _, whole = week_of_events()
    times = np.union1d(readings.time, fixes[:, FIX_TIME])
    before = np.array([finding.at for finding in whole.findings]) - times[:, None]
    is_near = ((before >= 0) & (before < 2400)).any(axis=1)
    assert in_calls(times[is_near].tolist(), follows_deadlines=True) == whole.alerts


def test_what_is_kept_stays_small_and_old_positions_can_be_forgotten():
    state = restore(save(then(trip(START, *TO_SHOP)).state))
    assert len(save(state)) < len(save(begin(0, lived()[1]))) + 60_000
    lost = state.detectors["lost"]
    assert len(lost.lookout.familiar.unlearnt)
    lost.forget_positions(np.inf)
    assert not len(lost.lookout.familiar.unlearnt)
    assert not lost.lookout.bearings.strides.recent
