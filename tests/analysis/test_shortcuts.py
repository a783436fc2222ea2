"""What is left out for speed changes no result."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import hypergeom, theilslopes
from sklearn.cluster import DBSCAN
from sklearn.neighbors import LocalOutlierFactor

from hearthwatch.analysis import analyse
from hearthwatch.analysis.small_jobs import is_small
from hearthwatch.detectors import NOT_NEEDED_FOR_DAYS
from hearthwatch.insights.life import life_of
from hearthwatch.methods import outliers_scores
from hearthwatch.methods.drift import slope_of
from hearthwatch.methods.sequences_change import fisher_p_value
from hearthwatch.reports import write_alerts, write_days
from hearthwatch.simulate import Home, Phone, Story, simulate

ZONE = "Europe/London"


def test_a_month_needs_no_compiler_and_gives_the_same_files(tmp_path):
    simulate(Story("infection", day=24), days=30, seed=3).readings.write_csv(file := tmp_path / "month.csv")
    outputs = ["--alerts", tmp_path / "alerts", "--days", tmp_path / "days"]
    command = [sys.executable, "-X", "importtime", "-m", "hearthwatch", "analyse", file, "--tz", ZONE, *outputs]
    assert "numba" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
    analysis = analyse(file, ZONE)
    for name, write in (("alerts", write_alerts), ("days", write_days)):
        write(analysis, tmp_path / "compiled")
        assert (tmp_path / name).read_text() == (tmp_path / "compiled").read_text() != ""


def test_few_readings_over_many_days_are_no_small_job():
    readings = simulate(days=60).readings
    assert is_small(readings.head(100))
    assert not is_small(readings.gather_every(1000))


def test_compiling_is_told_of_once_and_loading_is_not(tmp_path):
    program = (
        "import sys; from hearthwatch.cli import main; sys.argv[1:] = ['--version']\n"
        "try: main()\nexcept SystemExit: pass\n"
        "import numpy; from hearthwatch.methods.lines import nearest\n"
        "nearest(*numpy.ones((3, 1, 3)), numpy.ones(1))"
    )
    options = {"capture_output": True, "text": True, "env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}}
    first, second = (subprocess.run([sys.executable, "-c", program], check=True, **options).stderr for _ in range(2))
    assert (first.count("Compiling"), second) == (1, "")


def test_a_kept_replay_and_a_lighter_one_give_the_same_days():
    stories = [Story("hob left on", day=20), Story("getting lost", day=31), Story("infection", day=32)]
    simulation = simulate(stories, days=45, seed=4, home=Home(13, daily_care=True, phone=Phone()))
    kept = analyse(simulation.readings, settings=simulation.settings).life()
    whole, light = (
        life_of(kept.readings, kept.context, kept.end, kept.fixes, without) for without in ((), NOT_NEEDED_FOR_DAYS)
    )
    assert (kept.start, kept.alerts) == (whole.start, whole.alerts)
    assert {alert.topic for alert in whole.alerts if alert not in light.alerts} == {"outdoors", "forgetting"}
    for other in (kept, light):
        np.testing.assert_equal(other.days, whole.days)


@pytest.mark.parametrize("seed", range(3))
def test_the_short_statistics_agree_with_the_libraries(seed):
    rng = np.random.default_rng(seed)
    known, new = rng.standard_t(3, (2, 40, 3))
    scores = LocalOutlierFactor(n_neighbors=5, novelty=True).fit(known).score_samples(new)
    assert outliers_scores.lof(known, new, 5).scores == pytest.approx(-scores)
    radius = outliers_scores.knn(known, new, 5).limit
    cores = known[DBSCAN(radius, min_samples=6).fit(known).core_sample_indices_]
    nearest = np.linalg.norm(new[:, None] - cores, axis=2).min(axis=1)
    assert outliers_scores.dbscan(known, new, 5).scores == pytest.approx(nearest / radius)
    assert slope_of(known[:, 0]) == pytest.approx(theilslopes(known[:, 0]).slope)
    here, there = rng.integers(0, 20, 2).tolist()
    assert fisher_p_value(here, there, 20, 28) == pytest.approx(hypergeom.sf(here - 1, 48, here + there, 20))
