import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DAY, HOUR, at, collapse, eventful, in_pieces, prepare, replay, routine, sent, walk, without

from hearthwatch.checkpoint import restore, save
from hearthwatch.model.context import Mark, MarkKind
from hearthwatch.model.errors import InputError
from hearthwatch.monitor import advance, begin

ROWS, END = eventful()
MARKS = (
    (),
    (Mark(MarkKind.AWAY, at(30, 0), at(36, 0)), Mark(MarkKind.LINK_DOWN, at(17, 14), at(18, 9))),
    (Mark(MarkKind.LINK_DOWN, at(17, 15), at(17, 20)), Mark(MarkKind.VISITORS, at(14, 0), at(16, 0))),
)


def by_time(alerts):
    return sorted(alerts, key=lambda alert: (alert.raised_at, alert.id, alert.closed_at or 0))


def test_the_eventful_home_has_every_kind_of_alert():
    topics = {alert.topic for alert in sent(replay(ROWS, END))}
    assert topics >= {"stillness", "night", "outings", "sensor", "home", "bathroom"}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(data=st.data(), marks=st.sampled_from(MARKS))
def test_alerts_are_the_same_however_readings_are_cut_and_state_is_saved(data, marks):
    readings, context = prepare(ROWS, marks=marks)
    whole = replay(ROWS, END, marks=marks)
    moments = [time for alert in whole.alerts for time in (alert.raised_at, alert.since, alert.closed_at) if time]
    near_an_alert = st.builds(
        float.__add__, st.sampled_from(moments).map(float), st.sampled_from([-900.0, -1.0, 0.0, 1.0, 900.0])
    )
    anywhere = st.floats(readings.time[0], END) | st.sampled_from(readings.time[::40].tolist())
    cuts = data.draw(st.lists(anywhere | near_an_alert, min_size=10, max_size=40))
    cuts = [*sorted(cut for cut in cuts if readings.time[0] <= cut < END), END]
    steps = list(in_pieces(begin(readings.time[0], context), readings, context, cuts))
    assert by_time(alert for step in steps for alert in step.alerts) == by_time(whole.alerts)
    days = [day.values for step in steps for day in step.days]
    np.testing.assert_array_equal(days, [day.values for day in whole.days])


@pytest.mark.parametrize("marks", MARKS)
def test_a_live_monitor_woken_only_by_readings_and_deadlines_is_never_late(marks):
    rows = [row for n, row in enumerate(ROWS) if row[0] > at(36, 0) or n % 6 == 0 or row[1] != "Lounge"]
    readings, context = prepare(rows, marks=marks)
    state, deadline, taken, alerts = begin(readings.time[0], context), math.inf, 0, []
    while state.clock < END:
        soon = readings.time[taken] if taken < len(readings) else END
        # Bursts of readings are handed over together, as a busy service would.
        until = min(deadline, END, readings.time[readings.time <= soon + 900].max(initial=soon))
        end = readings.time.searchsorted(until, "right")
        step = advance(state, readings[taken:end], context, until)
        assert all(alert.raised_at >= min(soon, deadline) for alert in step.alerts if not alert.outcome)
        assert step.deadline > until
        state, deadline, taken = step.state, step.deadline, end
        alerts += step.alerts
    assert by_time(alerts) == by_time(replay(rows, END, marks=marks).alerts)


def test_no_alert_depends_on_what_comes_after_it():
    for alert in sent(replay(ROWS, END)):
        past = [row for row in ROWS if row[0] <= alert.raised_at]
        assert alert in replay(past + walk(alert.raised_at + 60, "Kitchen")).alerts


def test_silence_is_noticed_at_the_deadline_without_a_reading():
    rows, last = collapse(routine(20), at(19, 15), "Kitchen")
    readings, context = prepare(rows)
    step = replay(rows)
    assert last + HOUR < step.deadline < last + 4 * HOUR
    assert not advance(step.state, readings[:0], context, step.deadline - 1).alerts
    (alert,) = advance(step.state, readings[:0], context, step.deadline).alerts
    assert (alert.topic, alert.raised_at) == ("stillness", step.deadline)


def test_the_state_that_was_passed_in_is_not_changed():
    readings, context = prepare(ROWS)
    state = advance(begin(readings.time[0], context), readings[:4000], context, readings.time[3999]).state
    before = save(state)
    advance(state, readings[4000:], context, END)
    assert save(state) == before


def test_state_stops_growing():
    readings, context = prepare(routine(600))
    cuts = [at(day, 13) for day in (150, 300, 599)]
    sizes = [len(save(step.state)) for step in in_pieces(begin(readings.time[0], context), readings, context, cuts)]
    assert max(sizes) < 1.1 * sizes[0]


def test_late_and_disordered_readings_are_refused():
    readings, context = prepare(routine(2))
    with pytest.raises(ValueError, match="time order"):
        advance(begin(readings.time[0] + DAY, context), readings, context, readings.time[-1])
    with pytest.raises(ValueError, match="time order"):
        advance(begin(0, context), readings[::-1], context, readings.time[-1])


def test_a_state_from_a_later_release_is_refused():
    saved = json.loads(save(replay(routine(1)).state)) | {"version": 99}
    with pytest.raises(InputError, match="Upgrade"):
        restore(json.dumps(saved))


@pytest.mark.parametrize("mean_gap", [300, 2000])
@pytest.mark.parametrize("sensors", [["Lounge", "Hallway"], ["Front Door"], ["Kitchen", "Fridge Door"]])
def test_cuts_make_no_difference_while_sensors_fire_at_random(sensors, mean_gap):
    rng = np.random.default_rng(0)
    rows = without(routine(26), at(20, 15), at(22, 9))
    for sensor in sensors:
        rows += [
            (time, sensor, None) for time in at(20, 15) + np.cumsum(rng.exponential(mean_gap, 3 * DAY // mean_gap))
        ]
    readings, context = prepare(rows)
    cuts = [*np.sort(rng.uniform(at(20, 0), at(25, 0), 400)), readings.time[-1]]
    steps = in_pieces(begin(readings.time[0], context), readings, context, cuts, saving=False)
    assert by_time(alert for step in steps for alert in step.alerts) == by_time(replay(rows).alerts)


def test_a_numpy_number_in_a_state_is_saved_as_a_plain_one():
    state = replay(routine(2)).state
    state.timeline.history.timing.days = np.int64(7)
    with pytest.warns(UserWarning, match="serializ"):
        assert restore(save(state)).timeline.history.timing.days == 7
