from itertools import groupby, permutations

import numpy as np
import pytest

from hearthwatch.methods.travel import PATTERN, PATTERNS, classify, find_travel

ROOMS = "ABCDhl"  # the last two are a hall and a landing
IS_HALL = np.array([room.islower() for room in ROOMS])


def numbered(places):
    return np.array([ROOMS.index(place) for place in places], np.int64)


def walked(places):
    (episode,) = find_travel(20.0 * np.arange(len(places)), numbered(places), IS_HALL, 120.0)
    return PATTERNS[int(episode[PATTERN])]


def drawn(rng):
    return "".join(place for place, _ in groupby("AB" + "".join(rng.choice(list("AABBCCD"), rng.integers(0, 16)))))


def plainly(places):
    ways = ["".join(way) for length in (2, 3, 4) for way in permutations("ABCD", length)]
    if any(len(w) > 2 and (w + w + w[0] in places or w + w[0] + w[::-1] in places) for w in ways):
        return "lapping"
    if any((w + w[-2:0:-1]) * 2 + w[0] in places for w in ways):
        return "pacing"
    return "direct" if any(places in (w, w + w[-2::-1]) for w in ways) else "random"


@pytest.mark.parametrize(
    ("places", "pattern"),
    [
        ("ABC", "direct"),
        ("ABCABCA", "lapping"),
        ("ACBACBA", "lapping"),
        ("ABCACBA", "lapping"),
        ("ABABA", "pacing"),
        ("ABCBABCBA", "pacing"),
        ("ABCBDA", "random"),
        ("ABA", "direct"),
        ("ABCBA", "direct"),
        ("ABAB", "random"),
        ("ABABABCABCA", "lapping"),
    ],
)
def test_the_worked_patterns(places, pattern):
    assert PATTERNS[classify(numbered(places))] == pattern


def test_it_agrees_with_the_plain_definition():
    rng = np.random.default_rng(0)
    cases = [drawn(rng) for _ in range(1000)]
    expected = [plainly(places) for places in cases]
    assert set(expected) == set(PATTERNS)
    assert [PATTERNS[classify(numbered(places))] for places in cases] == expected


def test_halls_on_the_way_neither_hide_nor_invent_a_pattern():
    rng = np.random.default_rng(1)
    for places in (drawn(rng) for _ in range(1000)):
        assert walked("".join(place + rng.choice(["", "h", "h", "hl"]) for place in places)) == plainly(places)


@pytest.mark.parametrize(
    ("places", "pattern"),
    [("AhAhA", "pacing"), ("hlhlh", "pacing"), ("AhA", "direct"), ("AhBhBABhA", "pacing"), ("AABBAA", "direct")],
)
def test_a_hall_counts_only_as_the_end_of_a_way(places, pattern):
    assert walked(places) == pattern


def test_a_stay_ends_an_episode():
    time = np.array([0.0, 500, 520, 560, 900, 930])
    assert find_travel(time, numbered("ABAABA"), IS_HALL, 120.0).tolist() == [[500, 520, 2, 0], [900, 930, 2, 0]]


@pytest.mark.parametrize("places", ["", "A", "AAA"])
def test_staying_put_is_no_travel(places):
    assert len(find_travel(np.arange(len(places), dtype=float), numbered(places), IS_HALL, 120.0)) == 0
