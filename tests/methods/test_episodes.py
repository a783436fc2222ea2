import numpy as np
import pytest

from hearthwatch.methods import episodes as e
from hearthwatch.methods.episodes_schedule import find_schedule

DAY, HOUR = 86400, 3600


def random_stream(seed, length=300, symbols=5):
    rng = np.random.default_rng(seed)
    return e.Stream(np.cumsum(rng.exponential(400, length) ** 1.3), rng.integers(0, symbols, length))


def plain_occurrences(stream, symbols, span, capacity, used=()):
    rows, seen = [], {}
    for n, symbol in enumerate(stream.symbol.tolist()):
        if symbol in symbols and n not in used:
            seen[symbol] = n
            first = min(seen.values())
            if len(seen) == len(symbols) and n - first < capacity and stream.time[n] - stream.time[first] <= span:
                rows.append(sorted(seen.values()))
                seen = {}
    return rows


def test_the_worked_saving_from_a_stream():
    routine = [(day * DAY + 8 * HOUR + 60 * n, n) for day in range(10) if day != 4 for n in range(3)]
    others = [(n // 8 * DAY + (12 + n % 8) * HOUR, 3) for n in range(73)]
    time, symbol = np.transpose(sorted(routine + others))
    [episode] = e.discover(e.Stream(time.astype(float), symbol), np.arange(10))
    assert (len(time), episode.symbols, e.saving(3, len(episode.occurrences)), episode.saving) == (
        100,
        (0, 1, 2),
        15,
        22,
    )
    assert e.compression(100, episode.saving) == pytest.approx(1.282, abs=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_maximal_episodes_are_those_of_a_sliding_window(seed):
    time, window, emitted = random_stream(seed).time, [], []
    for n, now in enumerate([*time, np.inf]):
        while window and (len(window) == 4 or now - time[window[0]] > 3000):
            if not emitted or window[-1] > emitted[-1][1]:
                emitted.append([window[0], window[-1]])
            window.pop(0)
        window.append(n)
    assert e.maximal_episodes(e.window_starts(time, 3000, 4)).tolist() == emitted


@pytest.mark.parametrize("seed", range(8))
def test_each_episode_is_the_best_of_all_candidates_on_what_is_left(seed):
    stream, used = random_stream(seed), set()
    days = np.arange(int(stream.time[-1] // DAY) + 1)
    pool = e.candidates(e.latest_positions(stream, np.arange(5)), e.window_starts(stream.time, 6000, 6))

    def score(symbols):
        rows = plain_occurrences(stream, symbols, 6000, 6, used)
        return e.saving(len(symbols), len(rows), find_schedule(stream.time[[row[0] for row in rows]], days))

    found = e.discover(stream, days, span=6000, capacity=6)
    assert found
    for episode in found:
        assert episode.occurrences.tolist() == plain_occurrences(stream, episode.symbols, 6000, 6, used)
        assert episode.saving == max(map(score, pool))
        used.update(episode.occurrences.ravel().tolist())
        pool.remove(episode.symbols)
    assert max(map(score, pool)) <= 0


def test_intersections_and_differences_are_candidates():
    stream = e.Stream(np.array([0.0, 1, 2, 3, 5000, 5001, 5002]), np.array([0, 1, 2, 3, 2, 3, 4]))
    found = e.candidates(e.latest_positions(stream, np.arange(5)), e.window_starts(stream.time, 900, 10))
    assert set(found) == {(0, 1, 2, 3), (2, 3, 4), (2, 3), (0, 1)}


def test_schedules_by_day_and_by_gaps_count_only_watched_days():
    days = np.delete(np.arange(30), [10, 11, 12])
    twice = find_schedule(np.add.outer(days * DAY, [4.0 * HOUR, 15 * HOUR]).ravel(), days)
    assert (twice.cycle, len(twice.slots), twice.mistakes(2 * len(days))) == (1, 2, 0)
    assert find_schedule(days[days % 3 == 0] * DAY + 5.0 * HOUR, days).cycle == 3
    assert find_schedule(np.random.default_rng(0).uniform(0, 30 * DAY, 20), days) is None


@pytest.mark.parametrize("length", [0, 1, 50])
def test_one_symbol_makes_no_episode(length):
    assert e.discover(e.Stream(np.arange(float(length)), np.zeros(length, int)), np.arange(1)) == []
