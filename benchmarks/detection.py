"""Scores Hearthwatch on the detection exam, as the mean of several seeds, for all homes and for each half.

python benchmarks/detection.py                 the exam's own changes
python benchmarks/detection.py --more          those in more_changes.py
python benchmarks/detection.py --budget 0.3    with another number of alerts a month
"""

import argparse
import importlib
import shlex
import sys
from pathlib import Path

import pandas as pd

HERE = Path(__file__).parent


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shared", type=Path, default=HERE.parents[1] / "shared", help="holds exam/ and data/")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--more", action="store_true")
    parser.add_argument("--budget", type=float, nargs="+", default=[])
    options = parser.parse_args()
    sys.path.insert(0, str(options.shared / "exam"))
    exam = importlib.import_module("exam")
    changes = exam.CHANGES
    if options.more:  # the exam's scoring needs its own stillness case
        changes = importlib.import_module("more_changes").MORE_CHANGES | {"stillness": changes["stillness"]}
    homes = exam.read_homes(options.shared / "data/tihm/Activity.csv.xz")
    halves = {"all": sorted(homes), "first half": sorted(homes)[::2], "second half": sorted(homes)[1::2]}
    plain = shlex.join([sys.executable, "-m", "hearthwatch"])
    # The exam appends its own arguments to the command, so the option has to follow them.
    with_budget = {
        f"{n:g} a month": shlex.join(["sh", "-c", f'{plain} "$@" --alerts-per-month {n}', "-"]) for n in options.budget
    }

    figures = {}
    for seed in options.seeds:
        streams, cases = exam.make_cases(homes, changes, seed, repeats=3)
        for setting, command in with_budget.items():
            figures[setting, seed] = exam.score(homes, changes, cases, exam.run_monitor(command, streams))
        if not with_budget:
            alerts = exam.run_monitor(plain, streams)
            for half, names in halves.items():
                theirs = {name: homes[name] for name in names}
                figures[half, seed] = exam.score(theirs, changes, cases[cases.home.isin(names)], alerts)
            figures["all", seed]["alerts_with_hindsight"] = exam.hindsight(plain, streams, alerts)
    print(pd.DataFrame(figures).T.groupby(level=0, sort=False).mean().T.round(3).to_string())


if __name__ == "__main__":
    main()
