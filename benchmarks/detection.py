"""Scores Hearthwatch on the detection exam, as the mean of several seeds, for all homes and for each half.

python benchmarks/detection.py                 the exam's own changes
python benchmarks/detection.py --more          those in more_changes.py
python benchmarks/detection.py --disturbed     on copies of the homes from disturbances.py, with the first seed
python benchmarks/detection.py --budget 0.3 1  the curve: changes found against alerts, at these settings
python benchmarks/detection.py --delivered     alerts a month, asked against delivered, where nothing was planted
python benchmarks/detection.py --stillness     the curve of delay against false alarms, from stillness.py
"""

import argparse
import importlib
import shlex
import sys
from pathlib import Path

import pandas as pd
import polars as pl
from disturbances import DISTURBANCES

from hearthwatch.analysis import analyse
from hearthwatch.simulate import Home, simulate

HERE = Path(__file__).parent
COMMAND = shlex.join([sys.executable, "-m", "hearthwatch"])
SETTINGS = (0.1, 0.2, 0.4, 0.6, 1, 1.5, 3, 5, 10, 30)
STEADY_PEOPLE, STEADY_DAYS = 24, 200


def delivered(exam, homes, source, settings):
    """Notices of a change of habit in 30 days, once each home's first two weeks are over."""
    steady = pl.concat(
        simulate(days=STEADY_DAYS, seed=1000 + n, home=Home(sensors=(8, 8, 6, 4)[n % 4]), name=f"P{n}").readings
        for n in range(STEADY_PEOPLE)
    )
    learnt_at = {name: home.time.min() + exam.LEARNING for name, home in homes.items()}
    real_days = sum(exam.well_recorded(home)[learnt_at[name] :].sum() for name, home in homes.items())
    for setting in settings:
        real, simulated = (
            analyse(rows, exam.ZONE, alerts_per_month=setting)
            .alerts.filter(pl.col("measures").list.len() > 0, pl.col("level") != "info")
            .unique("id")
            .select("person", pl.col("raised_at").dt.replace_time_zone(None))
            for rows in (source, steady)
        )
        began = steady["time"].min().replace(tzinfo=None)
        in_real = sum(time >= learnt_at[person] for person, time in real.rows())
        in_steady = sum(time >= began + exam.LEARNING for time in simulated["raised_at"])
        steady_rate = 30 * in_steady / STEADY_PEOPLE / (STEADY_DAYS - exam.LEARNING.days)
        print(f"asked {setting:4g}   real homes {30 * in_real / real_days:.2f}   steady people {steady_rate:.2f}")


def disturbed(exam, homes, changes, seed, command):
    figures = {}
    for name, disturb in DISTURBANCES.items():
        copies = {person: disturb(home).reset_index(drop=True) for person, home in homes.items()}
        streams, cases = exam.make_cases(copies, changes, seed, repeats=3)
        figures[name] = exam.score(copies, changes, cases, exam.run_monitor(command, streams))
    table = pd.DataFrame(figures)
    print(table.assign(mean=table.mean(axis=1)).round(3).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=HERE.parents[1] / "shared", help="holds exam/ and data/")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--more", action="store_true")
    parser.add_argument("--disturbed", action="store_true")
    parser.add_argument("--budget", type=float, nargs="+", default=[])
    parser.add_argument("--delivered", action="store_true")
    parser.add_argument("--stillness", action="store_true")
    options = parser.parse_args()
    sys.path.insert(0, str(options.shared / "exam"))
    exam = importlib.import_module("exam")
    changes = exam.CHANGES
    if options.more:  # the exam's scoring needs its own stillness case
        changes = importlib.import_module("more_changes").MORE_CHANGES | {"stillness": changes["stillness"]}
    homes = exam.read_homes(source := options.shared / "data/tihm/Activity.csv.xz")
    if options.delivered:
        delivered(exam, homes, source, options.budget or SETTINGS)
        return
    # The exam appends its own arguments to the command, so the option has to follow them.
    with_budget = {
        f"{n:g} a month": shlex.join(["sh", "-c", f'{COMMAND} "$@" --alerts-per-month {n}', "-"])
        for n in options.budget
    }
    if options.disturbed:
        for setting, command in (with_budget or {"default": COMMAND}).items():
            print(setting)
            disturbed(exam, homes, changes, options.seeds[0], command)
        return
    if options.stillness:
        importlib.import_module("stillness").report(exam, homes)
        return
    halves = {"all": sorted(homes), "first half": sorted(homes)[::2], "second half": sorted(homes)[1::2]}

    figures = {}
    for seed in options.seeds:
        streams, cases = exam.make_cases(homes, changes, seed, repeats=3)
        for setting, command in with_budget.items():
            figures[setting, seed] = exam.score(homes, changes, cases, exam.run_monitor(command, streams))
        if not with_budget:
            alerts = exam.run_monitor(COMMAND, streams)
            for half, names in halves.items():
                theirs = {name: homes[name] for name in names}
                figures[half, seed] = exam.score(theirs, changes, cases[cases.home.isin(names)], alerts)
            figures["all", seed]["alerts_with_hindsight"] = exam.hindsight(COMMAND, streams, alerts)
    print(pd.DataFrame(figures).T.groupby(level=0, sort=False).mean().T.round(3).to_string())


if __name__ == "__main__":
    main()
