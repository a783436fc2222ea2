"""Times every feature through each interface, at three sizes, beside a baseline in the same run. It writes Markdown.

    python benchmarks/everything.py > timings.md
    python benchmarks/everything.py commands python --only 'report|Google' --sizes small usual

A small life is 10 days, a usual one 30, and ten times that is 300. Other inputs state a usual size. All is simulated
from `--seed`, but for the TIHM homes. Times are by the clock, so use an idle machine. Peak memory is the resident
memory of the process and its children, sampled every 20 ms; for a call or a request it includes what that process
already held, and forked workers' shared pages count once. What takes under half a second is repeated, and the best is
kept.
"""

import argparse
import os
import sys
import time
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.insert(0, str(Path(__file__).parents[1] / "tests/helpers"))

from everything_timing import Sheet

# By name, since a server that is spawned imports this file, and must not be given the compiler by it.
PARTS = {
    "python": "everything_python:calls",  # first, since it compiles what the others use
    "formats": "everything_python:formats",
    "start": "everything_commands:starts",
    "commands": "everything_commands:on_files",
    "database": "everything_commands:on_database",
    "imports": "everything_commands:imports",
    "people": "everything_commands:many_people",
    "api": "everything_service:api",
    "sending": "everything_service:sending",
    "pages": "everything_service:pages",
}
SIZES = ("small", "usual", "tenfold")
TOO_MUCH_GROWTH = 12  # for ten times the input


def cells_of(timed):
    if timed is None:
        return ""
    ours, base = timed
    took = f"{ours.seconds:.1f} s" if ours.seconds >= 1 else f"{1000 * ours.seconds:.{int(ours.seconds < 0.01)}f} ms"
    return (
        f"{took} ({ours.seconds / base.seconds:.1f}), {ours.megabytes:.0f} MB ({ours.megabytes / base.megabytes:.1f})"
    )


def growth_of(sizes):
    if not sizes.keys() >= {"usual", "tenfold"}:
        return ""
    growth = sizes["tenfold"][0].seconds / sizes["usual"][0].seconds
    return f"**{growth:.1f}**" if growth > TOO_MUCH_GROWTH else f"{growth:.1f}"


def show(rows, most):
    largest = {key: [*sizes.values()][-1] for key, sizes in rows.items()}
    gaps = {key: ours.seconds / base.seconds for key, (ours, base) in largest.items()}
    print("In brackets are ratios to the baseline. The gap is the ratio of time at the largest size.")
    print("Growth is the time at ten times the usual size over that at the usual size.\n")
    print("| Interface | Feature | Baseline | Gap | Small | Usual | Ten times | Growth |\n|" + "---|" * 8)
    for key in sorted(rows, key=gaps.get, reverse=True)[:most]:
        cells = [*key, f"{gaps[key]:.1f}", *(cells_of(rows[key].get(size)) for size in SIZES), growth_of(rows[key])]
        print(f"| {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--only", default="", metavar="PATTERN", help="time only the features that match")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--seed", type=int, default=7001)
    parser.add_argument("--worst", type=int, metavar="N", help="show only this many rows")
    given = parser.parse_args()
    if unknown := set(given.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)!r}. There are: {', '.join(PARTS)}.")
    from everything_inputs import Inputs

    sheet = Sheet(given.only)
    with TemporaryDirectory() as folder:
        inputs = [Inputs(Path(folder, size), size, given.seed) for size in SIZES if size in given.sizes]
        for part in given.parts or PARTS:
            for one in inputs:
                began, sheet.size = time.perf_counter(), one.size
                with sheet.noting_failure(part):
                    resolve_name(PARTS[part])(sheet, one)
                print(f"{part}, {one.size}: {time.perf_counter() - began:.0f} s", file=sys.stderr)
    show(sheet.rows, given.worst)
    if sheet.failures:
        sys.exit("\n".join(sheet.failures))


if __name__ == "__main__":
    main()
