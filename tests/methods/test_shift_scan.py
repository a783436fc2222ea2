import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hearthwatch.methods.shift_scan import FIRST, RECENT, USUAL, Z, scan

WINDOWS = np.array([1, 3, 7])


def scanned(series, prior=1.0, onset=-1, told=-1):
    return scan(np.array([series], float), np.array([prior]), WINDOWS, np.array([onset]), np.array([told]))[0]


def test_worked_value():
    # The variance is (28 + 12) / (27 + 12); the error adds 1/3 + 1/28 + 0.22²; and trust is 1.1 * 28 / 31.
    found = scanned([9, 11] * 14 + [13] * 3)[1]
    assert (found[RECENT], found[USUAL], found[FIRST]) == (13, pytest.approx(10), 28)
    assert found[Z] == pytest.approx(4.555, abs=0.001)


def test_a_constant_baseline_gives_finite_scores():
    assert 10 < scanned([5] * 20 + [1000])[0, Z] < np.inf
    assert scanned([5] * 21)[0, Z] == 0


def test_too_few_days_or_an_unknown_last_day_give_nothing():
    assert np.isnan(scanned([1, 2] * 5 + [50])).all()
    assert np.isnan(scanned([1, 2] * 15 + [np.nan])).all()


def test_one_wild_day_does_not_pass_for_a_week():
    assert scanned([9, 11] * 14 + [10] * 6 + [1000])[2, Z] < 1.5


def test_a_known_change_is_not_found_again_but_a_further_one_is():
    series = [9, 11] * 14 + [15] * 8
    assert scanned(series, onset=28, told=30)[1, Z] == pytest.approx(0)
    assert scanned([*series, 10, 10, 10], onset=28, told=30)[1, Z] == pytest.approx(0, abs=0.01)
    assert scanned([*series, 20, 20, 20], onset=28, told=30)[1, Z] > 4


def test_unchanged_noise_is_seldom_significant():
    noise = np.random.default_rng(0).normal(size=(4000, 60))
    z = scan(noise, np.ones(4000), WINDOWS, np.full(4000, -1), np.full(4000, -1))[:, :, Z]
    assert 0.01 < (np.abs(z) > 1.96).mean() < 0.06


@settings(deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.floats(-50, 50), st.sampled_from([-4.0, -1.0, 0.5, 3.0]))
def test_units_and_direction_do_not_matter(seed, offset, factor):
    series = np.random.default_rng(seed).normal(size=40)
    expected = scanned(series)[:, Z] * np.sign(factor)
    assert scanned(offset + factor * series, abs(factor))[:, Z] == pytest.approx(expected, abs=1e-6)
