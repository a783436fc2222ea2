from collections import Counter

import numpy as np
import pytest

from hearthwatch.methods import lezi

EXAMPLE = np.array(["abcd".index(letter) for letter in "aaababbbbbaabccddcbaaaa"])


class PlainLezi:
    """The definition, with a set of phrases and a dictionary of counts."""

    def __init__(self, symbols, depth, prior=0.0, witten_bell=False):
        self.alphabet, self.depth, self.prior, self.witten_bell = range(symbols), depth, prior, witten_bell
        self.phrases, self.pending, self.longest, self.window, self.counts = set(), (), 0, (), Counter()

    def learn(self, symbol):
        self.pending += (symbol,)
        if self.pending not in self.phrases or len(self.pending) == self.depth:
            self.phrases.add(self.pending)
            self.longest, self.pending = max(self.longest, len(self.pending)), ()
        self.window = (*self.window, symbol)[-self.longest :]
        for start in range(len(self.window) + 1):
            self.counts[self.window[start:]] += 1

    def predict(self, context):
        seen, after = self.counts[context], [self.counts[(*context, symbol)] for symbol in self.alphabet]
        if not context:
            prior = self.prior if seen else 1
            return [(count + prior) / (seen + prior * len(after)) for count in after]
        shorter, followed = self.predict(context[1:]), sum(after)
        if not followed:
            return shorter
        total = followed + sum(count > 0 for count in after) if self.witten_bell else seen
        return [(count + (total - followed) * chance) / total for count, chance in zip(after, shorter, strict=True)]

    def follow(self, stream):
        rows = []
        for symbol in stream:
            chances = self.predict(self.window[1:])
            highest = max(chances)
            rows.append((chances[symbol], next(n for n in self.alphabet if chances[n] > highest - 1e-12), highest))
            self.learn(symbol)
        return rows


def contexts(model):
    """Each string in the trie, with its row."""
    found, waiting = {}, [("abcd"[n], 1 + n) for n in range(4)]
    while waiting:
        text, node = waiting.pop()
        found[text], child = model.nodes[node], int(model.nodes[node, lezi.CHILD])
        while child:
            waiting.append((text + "abcd"[int(model.nodes[child, lezi.SYMBOL])], child))
            child = int(model.nodes[child, lezi.SIBLING])
    return found


@pytest.fixture
def example():
    model = lezi.new_lezi(4, depth=10)
    lezi.follow(model, EXAMPLE)
    return model


def test_the_worked_phrases_and_counts(example):
    found = contexts(example)
    phrases = {"a", "aa", "b", "ab", "bb", "bba", "abc", "c", "d", "dc", "ba", "aaa"}
    assert {text for text, row in found.items() if row[lezi.IS_PHRASE]} == phrases
    once = ["bc", "cb", "cc", "cd", "dc", "dd", "aab", "abc", "bba", "bcc", "cba", "ccd", "cdd", "dcb", "ddc"]
    counts = {"a": 10, "b": 8, "c": 3, "d": 2, "aa": 5, "ab": 3, "ba": 3, "bb": 4, "aaa": 2, "baa": 2}
    assert {text: row[lezi.COUNT] for text, row in found.items()} == counts | dict.fromkeys(once, 1)
    assert example.cursor[lezi.LONGEST] == 3


def test_the_worked_chances_and_anomalies(example):
    chances = lezi.predict(example)
    assert chances == pytest.approx([73 / 115, 8 / 23, 6 / 575, 4 / 575])
    assert lezi.anomaly(chances) == pytest.approx([0.01575, 0.02875, 0.95833, 1], abs=1e-5)
    assert lezi.anomaly(chances, chances.max()) == pytest.approx([0.01, 0.01825, 0.60833, 0.9125], abs=1e-5)
    assert lezi.anomaly(np.zeros(1), 0.3).tolist() == [1]
    assert (lezi.anomaly(np.array([0.099, 0.101])) > lezi.URGENT).tolist() == [True, False]


@pytest.mark.parametrize("seed", range(24))
def test_it_agrees_with_the_definition(seed):
    rng = np.random.default_rng(seed)
    symbols, depth = int(rng.integers(1, 7)), int(rng.integers(1, 9))
    stream = rng.choice(symbols, 400, p=rng.dirichlet(np.full(symbols, 0.7)))
    options = {"prior": seed % 2 / 2, "witten_bell": seed % 4 > 1}
    expected = PlainLezi(symbols, depth, **options).follow(stream.tolist())
    np.testing.assert_allclose(np.transpose(lezi.follow(lezi.new_lezi(symbols, depth), stream, **options)), expected)


@pytest.mark.parametrize("witten_bell", [False, True])
def test_a_full_trie_still_learns_and_gives_probabilities(witten_bell):
    model = lezi.new_lezi(6, depth=8, capacity=40)
    lezi.follow(model, np.random.default_rng(0).integers(0, 5, 3000))
    assert model.cursor[lezi.USED] == len(model.nodes) == 47
    assert lezi.predict(model, witten_bell=witten_bell)[5] == 0 < lezi.predict(model, prior=0.5)[5]
    lezi.follow(model, np.full(6000, 5))
    chances = lezi.predict(model, witten_bell=witten_bell)
    assert (chances.argmax(), chances.sum()) == (5, pytest.approx(1))


def test_copying_the_arrays_mid_stream_changes_nothing():
    stream, whole, model = np.random.default_rng(0).integers(0, 4, 500), lezi.new_lezi(4), lezi.new_lezi(4)
    lezi.follow(whole, stream)
    for piece in np.split(stream, [0, 1, 7, 300]):
        model = lezi.Lezi(*(array.copy() for array in model))
        lezi.follow(model, piece)
    assert all(np.array_equal(one, other) for one, other in zip(model, whole, strict=True))


def test_a_symbol_outside_the_alphabet_is_refused():
    with pytest.raises(ValueError, match="from 0 to 3"):
        lezi.follow(lezi.new_lezi(4), np.array([4]))
