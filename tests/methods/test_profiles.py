import math
from collections import Counter

import numpy as np
import pytest

from hearthwatch.methods.profiles import (
    ADDITIVE,
    BACK_OFF,
    Smoothing,
    bags_of,
    day_sequences,
    distance,
    distances_from_before,
)
from hearthwatch.model.errors import NotEnoughError

TALK = "IiIAEFfFf0AE0AIiiOIiIA0AEGg0GAgEIiIA0AEAA0A0AGgE0A0AEAEA0AFfIiIIEAFGgAf0FfAIiIA0AE0AEIiII0IiI0"


def spelt(days):
    """Each day's bag, keyed by the n-grams themselves."""
    bags, words = bags_of(days), {}
    for day, places in zip(days, bags.places, strict=True):
        for length, at in zip(*np.nonzero(places >= 0), strict=True):
            word = tuple(day[at : at + length + 2].tolist())
            assert words.setdefault(places[length, at], word) == word
    assert len(set(words.values())) == bags.size
    return [{words[g]: n for g, n in zip(*bag, strict=True)} for bag in zip(bags.grams, bags.counts, strict=True)]


def sequences(*hours):
    """Two days from 04:00, with a sensor of its own for each activation."""
    days = day_sequences(3600 * np.array(hours, float), np.arange(len(hours)), 3600 * np.array([4.0, 28, 52]))
    return [day.event.tolist() for day in days]


def test_the_talks_day_gives_its_table():
    (bag,) = spelt([np.array([ord(letter) for letter in TALK])])
    counts = {"".join(map(chr, gram)): count for gram, count in bag.items()}
    assert (len(TALK), sum(counts.values()), len(counts)) == (94, 455, 340)
    slide = {"0A": 11, "AE": 8, "A0": 7, "A0A": 7, "iI": 7, "0AE": 6, "A0AE": 4, "EA": 4}
    assert {gram: counts[gram] for gram in slide} == slide
    assert (counts["Ii"], counts["IiI"]) == (8, 7)  # each one above the slide
    assert [round(counts[gram] / 455, 4) for gram in ("0A", "AE")] == [0.0242, 0.0176]


@pytest.mark.parametrize(
    ("smoothing", "expected"),
    [(ADDITIVE, 1.56926), (Smoothing(True, 1e-2), 4.4611), (Smoothing(True, 1e-4), 9.1946), (BACK_OFF, 13.8024)],
)
def test_the_worked_distances(smoothing, expected):
    first, second = np.array([3, 1, 0, 0]), np.array([1, 0, 3, 0])
    assert distance(first, second, smoothing) == pytest.approx(expected, abs=5e-5)
    assert distance(second, first, smoothing) == pytest.approx(expected, abs=5e-5)
    assert distance(first, first, smoothing) == 0


def test_back_off_leaves_a_share_for_what_was_seen_in_a_huge_vocabulary():
    assert 0 < distance(np.array([1] + [0] * 999), np.ones(1000, int), Smoothing(True, 0.01)) < math.inf


def test_an_empty_profile_is_not_enough():
    with pytest.raises(NotEnoughError):
        distance(np.array([0, 0]), np.array([1, 2]))


@pytest.mark.parametrize("seed", range(10))
def test_bags_match_plain_counting(seed):
    rng = np.random.default_rng(seed)
    days = [rng.integers(rng.choice([2, 9, 3000]), size=rng.integers(40)) for _ in range(seed)]
    plain = [Counter(tuple(day[at : at + n]) for n in range(2, 7) for at in range(len(day) - n + 1)) for day in days]
    assert spelt(days) == plain


@pytest.mark.parametrize("smoothing", [ADDITIVE, BACK_OFF])
def test_each_day_is_compared_with_only_the_days_before(smoothing):
    rng = np.random.default_rng(0)
    bags = bags_of([rng.integers(4, size=rng.integers(5, 90)) for _ in range(20)])
    plain = [distance(bags.pooled([n]), bags.pooled(range(max(0, n - 6), n)), smoothing) for n in range(3, 20)]
    assert distances_from_before(bags, 3, 6, smoothing) == pytest.approx(plain)


def test_a_trip_before_getting_up_belongs_to_the_day_before():
    days = sequences(7, 7.1, 7.2, 7.3, 7.4, 29, 29.1, 31, 31.1, 31.2, 31.3, 31.4)
    assert days == [[1, 2, 3, 4, 5, 0, 6, 7], [8, 9, 10, 11, 12]]


def test_fifteen_minutes_add_one_pause_however_long_the_silence():
    assert sequences(7, 7.24, 7.5, 7.75, 20) == [[1, 2, 0, 3, 0, 4, 0, 5], []]


def test_without_five_events_by_noon_the_day_begins_at_four():
    assert sequences(27, 29, 37, 37.1, 37.2, 37.3, 37.4) == [[1], [2, 0, 3, 4, 5, 6, 7]]


def test_no_activations_give_empty_days():
    assert sequences() == [[], []]
