from statistics import NormalDist

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import kendalltau

from hearthwatch.methods import drift as d
from hearthwatch.methods.drift_levels import NEVER, report_levels

SERIES = {
    "noise": lambda noise: noise,
    "AR(1) noise": lambda noise: lfilter([1], [1, -0.3], noise),
    "weekends": lambda noise: noise + 3 * (np.arange(noise.shape[1]) % 7 >= 5),
    "ramp of 2": lambda noise: noise + np.linspace(0, 2, noise.shape[1]),
    "ramp of 4": lambda noise: noise + np.linspace(0, 4, noise.shape[1]),
}


def last_verdict(window, **options):
    return d.classify(np.asarray(window, float), [len(window)], last=1, **options)[0]


def plain(x):
    """The class, period, length and confidence, straight from the definition."""
    n, lags, deviations = len(x), len(x) // 2, x - x.mean()
    r = [deviations[: n - k] @ deviations[k:] / (deviations @ deviations) for k in range(lags + 1)]
    tau = NormalDist().inv_cdf(1 - 0.05 / lags) / n**0.5
    if abs(x[-1] - x[:-1].mean()) > 3 * x[:-1].std(ddof=1):
        return d.OUTLIER, np.nan, np.nan, np.nan
    if max(r[1:]) < tau and (abs(deviations) > 2 * x.std(ddof=1)).mean() < 0.1:
        return d.NO_DRIFT, np.nan, np.nan, np.nan
    for k in range(2, lags):
        if r[k - 1] < r[k] >= r[k + 1] and r[k] >= tau and min(r[:k]) < 0:
            return d.CYCLIC, k, np.nan, min(1, r[k] * n / (n - k))
    if r[1] >= tau and (r[1] > r[2] > r[3] or kendalltau(r[1:], range(lags)).statistic < -0.5):
        return d.SLOPING, np.nan, next((k for k in range(1, lags) if r[k + 1] >= r[k]), lags), r[1]
    return d.CHAOTIC, np.nan, np.nan, np.nan


def test_the_worked_autocorrelations():
    assert d.autocorrelation(np.arange(1.0, 9))[1:] == pytest.approx([0.625, 0.27381, -0.02976, -0.26190], abs=1e-5)
    assert d.autocorrelation(np.tile([1.0, 0, 0], 4))[[1, 3, 6]] == pytest.approx([-0.41667, 0.75, 0.5], abs=1e-5)


def test_it_agrees_with_the_definition():
    rng, seen = np.random.default_rng(0), set()
    for make in SERIES.values():
        for size in (14, 26, 28, 56):
            for window in make(rng.normal(size=(40, size))):
                verdict = last_verdict(window)
                np.testing.assert_allclose(verdict[[d.CLASS, d.PERIOD, d.LENGTH, d.CONFIDENCE]], plain(window))
                seen.add(verdict[d.CLASS])
    assert len(seen) == 5


@pytest.mark.parametrize(
    ("series", "wanted", "percents"),
    [
        ("noise", d.NO_DRIFT, (98, 97, 99)),
        ("AR(1) noise", d.NO_DRIFT, (98, 93, 84)),
        ("weekends", d.CYCLIC, (0, 40, 99)),
        ("ramp of 2", d.SLOPING, (1, 4, 12)),
        ("ramp of 4", d.SLOPING, (9, 56, 95)),
    ],
)
def test_the_table_of_simulated_windows(series, wanted, percents):
    rng = np.random.default_rng(0)
    found = [
        100 * np.mean([last_verdict(window, sigmas=np.inf)[d.CLASS] == wanted for window in windows])
        for windows in (SERIES[series](rng.normal(size=(2000, size))) for size in (14, 28, 56))
    ]
    assert found == pytest.approx(percents, abs=4)


@pytest.mark.parametrize(("history", "rate"), [(7, 0.031), (14, 0.012), (28, 0.0065)])
def test_how_often_the_three_sigma_rule_fires_on_noise(history, rate):
    verdicts = d.classify(np.random.default_rng(0).normal(size=100_000), [history + 1])
    assert (verdicts[:, d.CLASS] == d.OUTLIER).mean() == pytest.approx(rate, rel=0.12)


def test_a_constant_window_has_no_drift_and_its_spread_has_a_floor():
    assert last_verdict([0.1] * 28)[d.CLASS] == d.NO_DRIFT
    assert [last_verdict([0] * 27 + [n], counts=True)[d.CLASS] for n in (3, 4)] == [d.NO_DRIFT, d.OUTLIER]
    assert [last_verdict([20] * 27 + [n])[d.CLASS] for n in (20.5, 21)] == [d.NO_DRIFT, d.OUTLIER]


def test_missing_points_keep_the_period_and_too_many_give_no_verdict():
    series = np.tile([0.0, 0, 0, 0, 0, 5, 5], 8)
    series[[3, 12, 13, 30]] = np.nan
    assert last_verdict(series)[d.PERIOD] == 7
    assert last_verdict([*series[:-1], np.nan])[d.CLASS] == d.UNKNOWN
    series[:15] = np.nan
    assert last_verdict(series)[d.CLASS] == d.UNKNOWN


def test_the_longest_window_with_a_drift_wins_and_nothing_looks_ahead():
    series = np.append(np.random.default_rng(0).normal(size=60), np.linspace(0, 12, 52))
    verdicts = d.classify(series, [28, 56, 112], sigmas=5)
    assert verdicts[-1, [d.CLASS, d.WINDOW]].tolist() == [d.SLOPING, 112]
    np.testing.assert_array_equal(d.classify(series[:70], [28, 56, 112], sigmas=5, last=9), verdicts[61:70])


def test_the_three_levels():
    story = [
        # Class, period, confidence; the level if critical, and if not.
        (d.UNKNOWN, np.nan, np.nan, NEVER, NEVER),
        (d.NO_DRIFT, np.nan, np.nan, 2, 3),
        (d.OUTLIER, np.nan, np.nan, 1, 2),
        (d.OUTLIER, np.nan, np.nan, 2, 2),
        (d.NO_DRIFT, np.nan, np.nan, 2, 3),
        (d.CYCLIC, 7, 0.6, 1, 2),
        (d.UNKNOWN, np.nan, np.nan, NEVER, NEVER),
        (d.CYCLIC, 7, 0.7, 2, 3),
        (d.CYCLIC, 7, 0.95, 2, 2),
        (d.CYCLIC, 3, 0.95, 1, 2),
    ]
    verdicts = np.full((len(story), d.FIELDS), np.nan)
    verdicts[:, [d.CLASS, d.PERIOD, d.CONFIDENCE]] = [row[:3] for row in story]
    assert report_levels(verdicts, 0.7)[0].tolist() == [row[3] for row in story]
    assert report_levels(verdicts, 0.5)[0].tolist() == [row[4] for row in story]
