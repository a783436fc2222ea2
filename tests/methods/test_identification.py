import numpy as np
import pytest

from hearthwatch.methods.identification import by_nearest_profile, by_trees
from hearthwatch.methods.profiles import ADDITIVE, BACK_OFF, DaySequence, bags_of, distance


def days_of(rng, count, shares, pace=60.0):
    events = [1 + rng.choice(len(shares), 150, p=shares) for _ in range(count)]
    return [DaySequence(event, rng.exponential(pace, len(event)).cumsum()) for event in events]


@pytest.mark.parametrize("smoothing", [ADDITIVE, BACK_OFF])
def test_the_nearest_profile_matches_the_plain_definition(smoothing):
    days = days_of(np.random.default_rng(0), 30, [0.5, 0.3, 0.2])
    people, bags = np.repeat([2, 5, 9], 4), bags_of([day.event for day in days])
    profiles = {person: bags.pooled(np.flatnonzero(people == person)) for person in (2, 5, 9)}
    plain = [min(profiles, key=lambda p: distance(bags.pooled([n]), profiles[p], smoothing)) for n in range(12, 30)]
    assert by_nearest_profile(days[:12], people, days[12:], smoothing).tolist() == plain


def test_trees_tell_apart_people_who_differ_only_in_pace():
    rng = np.random.default_rng(1)
    quick, slow = (days_of(rng, 14, [0.5, 0.3, 0.2], pace) for pace in (40, 80))
    assert by_trees(quick[:8] + slow[:8], np.repeat([0, 1], 8), quick[8:] + slow[8:]).tolist() == [0] * 6 + [1] * 6


def test_trees_take_many_sensors_and_one_never_seen_before():
    rng = np.random.default_rng(2)
    few, many = days_of(rng, 6, [0.5, 0.5]), days_of(rng, 6, [1 / 50] * 50)
    few[5].event[-1] = 99
    assert by_trees(few[:5] + many[:5], np.repeat([0, 1], 5), [few[5], many[5]]).tolist() == [0, 1]
