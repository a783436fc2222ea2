"""How well slow decline is found, and how often a stable person is told of one. Every person is simulated.

python benchmarks/decline.py curve        daily counts, straight into the detector's test, beside an ideal test
python benchmarks/decline.py readings     single activations, through `analysis.analyse`
python benchmarks/decline.py hourly       the same people as hourly counts for the whole home
python benchmarks/decline.py body         steps and weight, stable or falling, through `analysis.analyse`
python benchmarks/decline.py sensors      sensors that fade or are replaced, planted in the TIHM homes

Each person takes the day-to-day spread and serial correlation of the TIHM homes, and a season of plus or
minus 10% at any phase. A decline begins after a stable year and takes 20% in the next.
"""

import argparse
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import polars as pl
from scipy.linalg import toeplitz
from scipy.signal import lfilter
from scipy.stats import norm

from hearthwatch.analysis import analyse
from hearthwatch.detectors.slow_evidence import score
from hearthwatch.detectors.slow_series import Series
from hearthwatch.timeline.weeks import MOVEMENTS

DAY, YEAR, NINE_MONTHS = 86400, 365, 274
START = datetime(2021, 1, 4, tzinfo=UTC).timestamp()
ROOMS = {"Lounge": 0.3, "Kitchen": 0.27, "Hallway": 0.2, "Bedroom": 0.13, "Bathroom": 0.1}


def spreads(homes):
    """The spread and lag-one correlation of log movements, for each home with 30 ordinary days."""
    found = []
    for _, days in homes.days.group_by("person", maintain_order=True):
        logs = np.log(days.select(pl.when(status="ordinary").then("movements")).to_series().to_numpy())
        if np.isfinite(logs).sum() >= 30:
            logs -= np.nanmean(logs)
            found.append((np.nanstd(logs), max(np.nanmean(logs[1:] * logs[:-1]) / np.nanvar(logs), 0)))
    return np.array(found)


def levels(rng, spread, correlation, days, fall=0.0):
    """Each day's activity, where 1 is usual."""
    day = np.arange(days)
    noise = lfilter([spread * np.sqrt(1 - correlation**2)], [1, -correlation], rng.normal(size=days))
    season = 1 + 0.1 * np.sin(2 * np.pi * (day / 365.25 + rng.random()))
    return np.exp(noise) * season * (1 - fall * np.maximum(day - YEAR, 0) / YEAR)


def scores(daily):
    """The evidence at the end of each week, for a fall or a rise."""
    weekly = np.log(daily[: len(daily) // 7 * 7].reshape(-1, 7).mean(axis=1))
    return np.array([score(Series(MOVEMENTS, weekly[: week + 1], [], [], [])) for week in range(len(weekly))])


def ideal(spread, correlation):
    """The power of one test at nine months, at 5%, that knows the onset, the rate and the noise, but not the phase."""
    day = np.arange(YEAR + NINE_MONTHS)
    lags = toeplitz(day)
    covariance = spread**2 * correlation**lags + 0.1**2 / 2 * np.cos(2 * np.pi * lags / 365.25) + 10
    fall = np.log(1 - 0.2 * np.maximum(day - YEAR, 0) / YEAR)
    return norm.cdf(np.sqrt(fall @ np.linalg.solve(covariance, fall)) - norm.ppf(0.95))


def curve(noises, people, rng):
    groups = {"each home's": noises, "the median home's": np.median(noises, axis=0)[None]}
    groups |= {f"spread {spread}, correlation 0.25": np.array([[spread, 0.25]]) for spread in (0.15, 0.2, 0.25, 0.3)}
    for name, group in groups.items():
        stable = np.array([scores(levels(rng, *rng.choice(group), 2 * YEAR)) for _ in range(people)])
        falling = np.array([scores(levels(rng, *rng.choice(group), YEAR + NINE_MONTHS, 0.2)) for _ in range(people)])
        print(f"{name}: an ideal test finds {np.mean([ideal(*noise) for noise in group]):.3f}")
        for bar in (0.9, 0.95, 1.0, 1.05, 1.1) if group is noises else (1.0,):
            first, second = ((part.max(axis=1) >= bar).mean() for part in np.split(stable, [52], axis=1))
            found = (falling[:, 52:].max(axis=1) >= bar).mean()
            print(
                f"  bar {bar:.2f}: found {found:.3f}; stable people told, first year {first:.3f}, second {second:.3f}"
            )


def activations(rng, spread, correlation, days, fall):
    """Visits to rooms by day, a trip at night, an outing on most days, and a few outages."""
    daily = levels(rng, np.sqrt(max(spread**2 - 0.1**2, 0.003)), correlation, days, fall)  # chance adds the rest
    midnights = START + DAY * (np.arange(days) + rng.integers(YEAR))
    day = np.repeat(np.arange(days), rng.poisson(120 * daily))
    hour, room = rng.uniform(7, 22.5, len(day)), rng.choice(list(ROOMS), len(day), p=list(ROOMS.values()))
    leaves, stays = rng.uniform(9, 15, days), rng.uniform(0.5, 2.5, days) * (rng.random(days) < 0.8)
    at_home = (hour < leaves[day] - 0.1) | (hour > (leaves + stays)[day]) | (stays[day] == 0)
    visit = np.repeat(np.flatnonzero(at_home), 1 + rng.poisson(1.7, at_home.sum()))
    parts = [(midnights[day[visit]] + 3600 * hour[visit] + rng.uniform(0, 300, len(visit)), room[visit])]
    trip, out = rng.uniform(25, 29, days), stays > 0
    fixed = [
        (22.7, "Bedroom"),
        (6.9, "Bedroom"),
        (trip, "Bedroom"),
        (trip + 0.02, "Bathroom"),
        (trip + 0.07, "Bedroom"),
    ]
    parts += [(midnights + 3600 * at + rng.uniform(0, 30, days), np.full(days, name)) for at, name in fixed]
    parts += [((midnights + 3600 * at)[out], np.full(out.sum(), "Front Door")) for at in (leaves, leaves + stays)]
    time, sensor = (np.concatenate(column) for column in zip(*parts, strict=True))
    kept = np.ones(len(time), bool)
    for start in rng.choice(midnights[30:-30], 3):
        kept &= (time < start) | (time > start + DAY * rng.integers(2, 10))
    rows = pl.DataFrame({"time": (time[kept] * 1e6).astype(np.int64), "sensor": sensor[kept]})
    return rows.with_columns(pl.col("time").cast(pl.Datetime("us", "UTC"))), midnights[0]


def by_the_hour(rows):
    counts = rows.sort("time").group_by_dynamic("time", every="1h").agg(value=pl.len()).upsample("time", every="1h")
    return counts.with_columns(pl.col("value").fill_null(0), sensor=pl.lit("Home"), kind=pl.lit("hourly_count"))


def through_analyse(noises, people, rng, hourly):
    for fall, days in ((0.2, YEAR + NINE_MONTHS), (0.0, 2 * YEAR)):
        firsts, onsets, sensors = [], [], 0
        for _ in range(people):
            rows, start = activations(rng, *rng.choice(noises), days, fall)
            alerts = analyse(by_the_hour(rows) if hourly else rows, "UTC", simulated=True).alerts
            slow = alerts.filter(pl.col("message").str.contains("allowing for the season"))
            slow = slow.filter(topic="activity") if fall else slow
            told, since = ((slow[name].dt.epoch("s").to_numpy() - start) / DAY for name in ("raised_at", "since"))
            firsts.append((told[told <= YEAR].min(initial=np.inf), told[told > YEAR].min(initial=np.inf)))
            onsets += (since[told > YEAR][:1] - YEAR).tolist()
            sensors += alerts["message"].str.contains("has been picking up").any()
        first, second = np.array(firsts).T
        early, late = np.isfinite(first).mean(), np.isfinite(second).mean()
        if fall:
            delay, error = np.median(second - YEAR), np.median(np.abs(onsets))
            print(f"Declines found within nine months: {late:.3f} of {people}")
            print(f"  median days to the alert {delay:.0f}; onset out by {error:.0f}")
        else:
            print(f"Stable people told: first year {early:.3f}, second {late:.3f}")
        print(f"  people told of a fading or replaced sensor: {sensors / people:.3f}")


def body(people, rng):
    """Weight has a season of 1%. In the second group each level also wanders, with a memory of two months.

    In the third, after such a year, steps fall by 40% in the next and weight by 8%.
    """
    days = 2 * YEAR
    time = pl.Series(START + DAY * (np.arange(days) + 0.8)).cast(pl.Int64) * 10**6
    for name, wander, fall in (("Steady", 0.0, 0.0), ("Wandering", 1.0, 0.0), ("Wandering and falling", 1.0, 1.0)):
        told = []
        for _ in range(people):
            slow = lfilter([np.sqrt(1 - 0.984**2)], [1, -0.984], rng.normal(size=(2, days))) * wander
            steps = 4000 * levels(rng, 0.35, 0.25, days, 0.4 * fall) * np.exp(0.1 * slow[0])
            weight = 68 * levels(rng, 0.08, 0.4, days) ** 0.1 * np.exp(0.015 * slow[1])
            weight *= 1 - 0.08 * fall * np.maximum(np.arange(days) - YEAR, 0) / YEAR
            rows = pl.DataFrame({"Steps": steps.round(), "Weight": weight.round(1)})
            rows = rows.with_columns(time=time.cast(pl.Datetime("us", "UTC")))
            alerts = analyse(rows.unpivot(index="time", variable_name="sensor"), "UTC", simulated=True).alerts
            alerts = alerts.filter(pl.col("message").str.contains("allowing for the season"))
            years = alerts.select("measures", (pl.col("raised_at").dt.epoch("s") - START) // (DAY * YEAR)).rows()
            found = {(measure, year) for measures, year in years for measure in measures}
            told.append([(measure, year) in found for measure in ("steps", "weight") for year in (0, 1)])
        shares = "steps {:.3f} and {:.3f}, weight {:.3f} and {:.3f}".format(*np.mean(told, axis=0))
        print(f"{name} people told in the first and second year: {shares}")


def altered(rows, sensor, start, how, rng):
    age = (rows["time"] - start).dt.total_seconds().to_numpy() / DAY
    own, chance = (rows["sensor"] == sensor).to_numpy() & (age > 0), rng.random(len(rows))
    if how in ("halved", "faded"):
        return rows.filter(~(own & (chance < (0.5 if how == "halved" else 0.85 * np.minimum(age / 25, 1)))))
    lags = rng.integers(*((5, 55) if how == "doubled within the minute" else (61, 240)), own.sum())
    return pl.concat(
        [rows, rows.filter(own).with_columns(pl.col("time") + pl.Series(lags * 10**6).cast(pl.Duration("us")))]
    )


def sensors(homes, rng):
    events = homes.activations.select("person", "time", "sensor").partition_by("person", maintain_order=True)
    long = [rows for rows in events if (rows["time"].max() - rows["time"].min()).days >= 50]
    named = homes.alerts["message"].str.contains("has been picking up").sum()
    print(f"Untouched: {named} such alerts in {len(homes.days):,} days. Planted on day 25 in {len(long)} homes:")
    for how in ("halved", "faded", "doubled within the minute", "doubled over minutes"):
        cases = []
        for rows in long:
            start = rows.select(pl.col("time").min() + pl.duration(days=25)).item()
            before = analyse(rows, "Europe/London").alerts.filter(pl.col("raised_at") > start)
            for sensor in sorted(ROOMS.keys() & set(rows["sensor"])):
                after = analyse(altered(rows, sensor, start, how, rng), "Europe/London").alerts
                after = after.filter(pl.col("raised_at") > start)
                habits = [(alerts["measures"].list.len() > 0).sum() for alerts in (before, after)]
                cases.append((len(after.filter(topic="sensor", sensor=sensor)) > 0, habits[1] > habits[0]))
        print(
            "  {}: named {:.2f}, an extra alert on behaviour {:.2f}, of {}".format(
                how, *np.mean(cases, axis=0), len(cases)
            )
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=("curve", "readings", "hourly", "body", "sensors"))
    parser.add_argument("--tihm", type=Path, default=Path(__file__).parents[2] / "shared/data/tihm/Activity.csv.xz")
    parser.add_argument("--people", type=int, default=300)
    parser.add_argument("--seed", type=int, default=2000)
    parser.add_argument("--each-home", action="store_true", help="draw from every home, not only the median one")
    options = parser.parse_args()
    if options.part == "body":
        body(options.people, np.random.default_rng(options.seed))
        return
    homes, rng = analyse(options.tihm, "Europe/London"), np.random.default_rng(options.seed)
    noises = spreads(homes)
    print(
        f"{len(noises)} homes: spread and correlation at the quartiles",
        np.percentile(noises, [25, 50, 75], axis=0).round(2).tolist(),
    )
    if options.part == "curve":
        curve(noises, options.people, rng)
    elif options.part == "sensors":
        sensors(homes, rng)
    else:
        noises = noises if options.each_home else np.median(noises, axis=0)[None]
        through_analyse(noises, options.people, rng, options.part == "hourly")


if __name__ == "__main__":
    main()
