from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import pytest
from prefixspan import PrefixSpan

from hearthwatch.methods.sequences import FrequentSequences, Search, TooManyPatternsError, mine
from hearthwatch.methods.sequences_change import find_changes
from hearthwatch.methods.sequences_counting import Events


def drawn(rng, count, items=3):
    lengths = rng.integers(0, 9, count)
    return [Events(rng.integers(0, 3, n).cumsum().astype(float), rng.integers(0, items, n)) for n in lengths]


def spelt(*items):
    return Events(np.arange(len(items), dtype=float), np.array(items))


def plainly(database, least, search):
    def held(time, item):
        return {
            tuple(item[list(rows)].tolist())
            for length in range(1, (search.longest or len(item)) + 1)
            for rows in combinations(range(len(item)), length)
            if all(
                time[b] - time[a] <= search.gap and (search.repeats or item[a] != item[b]) for a, b in pairwise(rows)
            )
        }

    supports = Counter(pattern for events in database for pattern in held(*events))
    return {pattern: support for pattern, support in supports.items() if support >= least}


def period(database, least):
    counts = FrequentSequences(Search(gap=1))
    counts.update(database, least)
    return counts


@pytest.mark.parametrize("search", [Search(), Search(0), Search(1), Search(2, longest=3), Search(3, repeats=False)])
def test_mining_agrees_with_the_plain_definition(search):
    rng = np.random.default_rng(0)
    for _ in range(30):
        database, least = drawn(rng, rng.integers(0, 7)), int(rng.integers(1, 4))
        assert mine(database, least, search) == plainly(database, least, search)


def test_with_no_gap_it_agrees_with_prefixspan():
    database = drawn(np.random.default_rng(1), 60, items=4)
    expected = PrefixSpan([events.item.tolist() for events in database]).frequent(2)
    assert mine(database, 2) == {tuple(pattern): support for support, pattern in expected}


@pytest.mark.parametrize("search", [Search(), Search(2), Search(3, longest=3, repeats=False)])
def test_counts_kept_up_to_date_equal_mining_afresh(search):
    rng, counts, window = np.random.default_rng(2), FrequentSequences(search), []
    for step in range(80):
        added = drawn(rng, rng.integers(0, 3), items=2 + step // 30)
        least, drop = int(rng.integers(1, 4)), int(rng.integers(0, 3))
        window = window[drop:] + added
        counts.update(added, least, drop)
        assert counts.patterns() == mine(window, least, search)


@pytest.mark.parametrize(("length", "items"), [(1, 3), (2, 3), (3, 3), (4, 3), (2, 5)])
def test_any_patterns_can_be_counted_in_any_order(length, items):
    rng = np.random.default_rng(3)
    database, patterns = drawn(rng, 20), rng.integers(0, items, (50, length))
    supports = plainly(database, 1, Search(1))
    assert period(database, 6).supports(patterns).tolist() == [supports.get(tuple(row), 0) for row in patterns]


def test_an_explosion_is_stopped_and_changes_nothing():
    counts = FrequentSequences(Search(most=100))
    counts.update([spelt(0, 1)], 1)
    with pytest.raises(TooManyPatternsError, match=r"More than 100 patterns.*at most 3 steps"):
        counts.update([spelt(*[0, 1, 2] * 50)], 1)
    assert counts.patterns() == {(0,): 1, (1,): 1, (0, 1): 1}


@pytest.mark.parametrize(("events", "gap"), [(spelt(-1), 1), (spelt(0), -1), (Events(np.zeros(2), np.arange(3)), 1)])
def test_bad_input_is_refused(events, gap):
    with pytest.raises(ValueError, match="Each event needs"):
        mine([events], 1, Search(gap))


def test_a_new_item_appears():
    changes = find_changes(period([spelt(0)] * 20, 14), period([spelt(0, 5)] * 7, 5))
    assert changes == [((5,), True, 0, 7), ((0, 5), True, 0, 7)]


def test_crossing_the_threshold_by_chance_is_no_change():
    rng = np.random.default_rng(4)
    days = [spelt(*rng.integers(0, 5, 110)) for _ in range(35)]
    before, after = period(days[:28], 20), period(days[28:], 5)
    assert before.patterns().keys() != after.patterns().keys()
    assert find_changes(before, after) == []
