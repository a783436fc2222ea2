from dataclasses import replace

import pytest
from support import DAY, ZONE, at

from hearthwatch.alerts.budget import bar_for
from hearthwatch.alerts.policy import Policy
from hearthwatch.alerts.wording import duration
from hearthwatch.model.alert import Ending, Finding, Level, Shift, Topic
from hearthwatch.model.context import Context
from hearthwatch.model.guess import guess_sensor

CONTEXT = Context("Test (simulated)", ZONE, {"{Help} Button": guess_sensor("Help Button")})
MEASURES = {"bathroom": "night_bathroom_visits", "night": "night_trips", "kitchen": "fridge_uses", "sleep": "rising"}


def change(topic, day, since=1, score=1.1):
    shift = Shift(MEASURES[topic], 4.1, 0.9, 3, score)
    return Finding(topic, "change", Topic(topic), Level.NOTICE, at(day, 12), at(since, 4), shifts=(shift,))


def test_the_message_reads_plainly():
    (alert,) = Policy().decide([change("bathroom", 4)], CONTEXT)
    assert alert.message == "Up to the bathroom 4 times a night since Tuesday; usually 1. Worth telling the doctor."


def test_findings_of_one_day_are_one_alert_led_by_the_strongest():
    findings = [change(topic, 4, score=score) for score, topic in enumerate(MEASURES, 1)]
    policy = Policy()
    (alert,) = policy.decide(findings, CONTEXT)
    assert (alert.topic, alert.also) == ("sleep", ("kitchen", "night"))
    assert not policy.decide([Ending(topic, at(9, 12)) for topic in list(MEASURES)[1:]], CONTEXT)
    assert policy.decide([Ending("bathroom", at(10, 12))], CONTEXT)[0].closed_at == at(10, 12)


def test_a_finding_that_an_open_alert_explains_is_not_sent():
    assert len(Policy().decide([change("bathroom", 4), change("night", 5)], CONTEXT)) == 1


def test_a_change_that_spreads_takes_over_once_and_says_to_seek_advice():
    first, closed, second = Policy().decide([change("bathroom", 4), change("kitchen", 5), change("sleep", 6)], CONTEXT)
    assert (closed.id, closed.outcome) == (first.id, "changed again")
    assert (second.topic, second.also) == ("kitchen", ("bathroom",))
    assert second.message.endswith("seek medical advice today.")


def test_an_older_finding_that_is_taken_over_is_not_said_to_be_of_last_night():
    one_night = replace(change("bathroom", 2), shifts=(Shift("night_bathroom_visits", 4.1, 0.9, 1, 1.1),))
    first, _, second = Policy().decide([one_night, change("kitchen", 5)], CONTEXT)
    assert "4 times last night" in first.message
    assert "4 times on Tuesday night" in second.message


def test_changes_that_began_apart_are_separate_episodes():
    first, second = Policy().decide([change("bathroom", 4), change("night", 15, since=12)], CONTEXT)
    assert first.id != second.id


def test_a_sensors_name_stays_text():
    finding = Finding("help", "help", Topic.HOME, Level.URGENT, at(0, 9), at(0, 9), "{Help} Button")
    assert "({Help} Button)" in Policy().decide([finding], CONTEXT)[0].message


def test_the_bar_follows_the_budget_rises_with_overspending_and_has_a_ceiling():
    now = at(100, 0)
    assert bar_for(3, [], now) < bar_for(0.6, [], now) == 1 < bar_for(0.2, [], now)
    assert bar_for(0.6, [now - 70 * DAY] * 9, now) == 1 < bar_for(0.6, [now] * 2, now)
    assert bar_for(0.6, [now] * 50, now) == pytest.approx(1.4)


@pytest.mark.parametrize(("minutes", "words"), [(7.4, "7 min"), (59, "1 h"), (133, "2 h 15 min"), (4400, "3 days")])
def test_durations(minutes, words):
    assert duration(minutes) == words
