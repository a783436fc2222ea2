"""How often the comparisons of days and months find a change where there is none, and how long the measures take.

python benchmarks/months_compared.py [--seed N]
"""

import argparse
import time
from dataclasses import replace
from functools import partial

import numpy as np
from labelled_homes import DATA
from scipy.signal import lfilter
from scipy.stats import ttest_ind

from hearthwatch.analysis import analyse
from hearthwatch.insights.compare_and_count import compare_months
from hearthwatch.insights.daily_living import daily_living
from hearthwatch.insights.living.change_scores import GROUPS
from hearthwatch.methods.compare_and_count import compare_and_count
from hearthwatch.methods.contrast import contrast, serial_correlation
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.simulate import simulate

RUN_IN = 200  # days


def carried(rng, days, correlation):
    """Stable values with a spread of 1, of which each day carries this much into the next."""
    noise = rng.normal(0, np.sqrt(1 - correlation**2), days + RUN_IN)
    return lfilter([1], [1, -correlation], noise)[RUN_IN:]


STABLE = {
    **{f"correlation {value}": partial(carried, correlation=value) for value in (0, 0.2, 0.5, 0.8)},
    "noise on a slow wander": lambda rng, days: rng.normal(size=days) + 0.5 * carried(rng, days, 0.9),
    "rare counts": lambda rng, days: rng.poisson(np.exp(carried(rng, days, 0.5) / 2) / 2).astype(float),
    "a weekly habit": lambda rng, days: carried(rng, days, 0.2) + 2 * (np.arange(days) % 7 > 4),
    "7-day means": lambda rng, days: np.convolve(carried(rng, days + 6, 0.2), np.ones(7) / 7, "valid"),
}


def with_gaps(rng, values):
    return np.where(rng.random(len(values)) < 0.1, np.nan, values.T).T


def coverage(rng, trials=1000):
    print("Share of 95% intervals that hold the truth (and Welch's), with 14, 28, 60 and 180 days a side")
    for name, make in STABLE.items():
        cells = []
        for days in (14, 28, 60, 180):
            runs = [with_gaps(rng, make(rng, 2 * days)).reshape(2, days) for _ in range(trials)]
            runs = np.array([run for run in runs if np.isfinite(run).sum(axis=1).min() >= 10])
            welch = ttest_ind(runs[:, 0], runs[:, 1], axis=1, equal_var=False, nan_policy="omit").pvalue
            cells.append(f"{np.mean([not contrast(*run).is_clear for run in runs]):.3f} ({np.mean(welch >= 0.05):.2f})")
        print(f"  {name:24}", *cells)


def shares(counts):
    pairs = sum(len(count.pairs) for count in counts)
    plain, allowing = sum(count.plain for count in counts), sum(count.allowing for count in counts)
    return f"plain {plain / pairs:.3f}, allowing {allowing / pairs:.3f} of {pairs} pairs"


def stable_blocks(rng, trials=200):
    print("Share of pairs of months that differ in stable blocks, with 4 measures and with 13")
    for name, make in list(STABLE.items())[:-1]:
        cells = []
        for measures in (4, 13):
            blocks = (np.column_stack([make(rng, 180) for _ in range(measures)]) for _ in range(trials))
            cells.append(shares([compare_and_count(np.split(with_gaps(rng, block), 6)) for block in blocks]))
        print(f"  {name:24}", "; ".join(cells))


def in_homes(title, homes):
    blocks = []
    for life, series in homes:
        try:
            blocks += compare_months(series, life)
        except NotEnoughError:
            continue
    clear = np.mean([any(change.is_clear for change in block.changes.values()) for block in blocks])
    print(f"{title}: {len(blocks)} blocks, {clear:.2f} of them with a clear change in some measure")
    for group, name in GROUPS.items():
        print(f"  {name:32}{shares([block.counts[group] for block in blocks if group in block.counts])}")


def shuffled(rng, life, series):
    order = rng.permutation(len(life.days))
    return life, {name: replace(one, values=one.values[order]) for name, one in series.items()}


def main(seed):
    rng = np.random.default_rng(seed)
    coverage(rng)
    stable_blocks(rng)
    analysis = analyse(DATA / "tihm/Activity.csv.xz", "Europe/London")
    homes = [(life, daily_living(life)) for life in map(analysis.life, analysis.people["person"])]
    runs = [one.values[np.isfinite(one.values)] for _, series in homes for one in series.values() if one.in_paper]
    correlations = [serial_correlation([run]) for run in runs if len(run) >= 28]
    print("TIHM's correlation from day to day, quartiles:", np.percentile(correlations, [25, 50, 75]).round(2))
    pieces = [run[first : first + 56].reshape(2, 28) for run in runs for first in range(0, len(run) - 55, 7)]
    ours = np.mean([contrast(*piece).is_clear for piece in pieces])
    welch = np.mean([ttest_ind(*piece, equal_var=False).pvalue < 0.05 for piece in pieces if piece.std(axis=1).all()])
    print(f"TIHM, 28 days against the next 28, {len(pieces)} times: {ours:.3f} clear (Welch's test: {welch:.3f})")
    in_homes("TIHM", homes)
    in_homes("TIHM with its days shuffled", [shuffled(rng, *home) for home in homes for _ in range(10)])
    for story in ("nothing", "slow decline"):
        tables = (simulate(story, days=362, seed=seed + n).readings for n in range(20))
        lives = (analyse(table, "Europe/London").life() for table in tables)
        in_homes(f"Simulated, {story}", [(life, daily_living(life)) for life in lives])
    life = analyse(simulate(days=730).readings, "Europe/London").life()
    began = time.process_time()
    daily_living(life)
    print(f"Daily measures of two years, {len(life.readings):,} readings: {time.process_time() - began:.2f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    main(parser.parse_args().seed)
