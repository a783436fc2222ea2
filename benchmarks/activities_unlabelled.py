"""Activities found without labels: against the labels of three real homes, and against the timeline on TIHM.

python benchmarks/activities_unlabelled.py [--hh111 PATH]

Every minute from a home's first label to its last counts, and one without a label is none of the activities.
"""

import argparse

import numpy as np
from labelled_homes import DATA, absences, all_homes, labels_at

from hearthwatch.analysis import analyse
from hearthwatch.insights.living.rules import by_rules, not_measurable, unlabelled_bouts
from hearthwatch.insights.recogniser.labels import activity_of
from hearthwatch.insights.usable_days import is_ordinary, spans
from hearthwatch.methods.periods import Periods
from hearthwatch.model.activities import Activity
from hearthwatch.model.clock import time_at
from hearthwatch.model.timeline import SpanKind

TIMELINE = {Activity.SLEEP: [SpanKind.SLEEP], Activity.AWAY: [SpanKind.OUTING, SpanKind.AWAY]}


def scored(found, true):
    hits = (found & true).sum()
    precision, recall = hits / max(found.sum(), 1), hits / true.sum()
    return f"F1 {2 * hits / (found.sum() + true.sum()):.3f}, precision {precision:.2f}, recall {recall:.2f}"


def against_labels(home):
    life, minutes = home.life(labelled=False), home.minutes()
    found = labels_at(unlabelled_bouts(life), minutes)
    true = np.array([label and activity_of(label) for label in home.truth()], object)
    true[labels_at(absences(home), minutes) != ""] = Activity.AWAY
    print(f"\n{home.name}: {len(minutes):,} minutes")
    for activity in Activity:
        ours, theirs = found == activity, true == activity
        result = not_measurable(life).get(activity) or (scored(ours, theirs) if theirs.any() else "It has no label.")
        print(f"  {activity:14}{theirs.sum():6} labelled {ours.sum():6} found   {result}")
    meals = (Activity.COOK, Activity.EAT)
    print(f"  {'cook or eat':44}{scored(np.isin(found, meals), np.isin(true, meals))}")
    for activity, kinds in TIMELINE.items():
        print(
            f"  {activity + ' by the timeline alone':44}{scored(spans(life, *kinds).holds(minutes), true == activity)}"
        )


def against_timeline():
    analysis = analyse(DATA / "tihm/Activity.csv.xz", "Europe/London")
    minutes, agreement = {activity: [] for activity in Activity}, {activity: [] for activity in TIMELINE}
    for life in map(analysis.life, analysis.people["person"]):
        days = [day.number for day in life.days if is_ordinary(day)]
        if len(days) < 7:
            continue
        judged = Periods.of((time_at(day, 12, analysis.zone), time_at(day + 1, 12, analysis.zone)) for day in days)
        for activity, periods in by_rules(life).items():
            ours = periods & judged
            minutes[activity].append(ours.lengths.sum() / 60 / len(days))
            if activity in TIMELINE:
                theirs = spans(life, *TIMELINE[activity]) & judged
                both = (ours & theirs).lengths.sum()
                agreement[activity].append(2 * both / (ours.lengths.sum() + theirs.lengths.sum()))
    print("\nTIHM homes with 7 ordinary days or more: lowest, median and highest")
    for title, table, digits in (("minutes a day", minutes, 0), ("F1 against the timeline", agreement, 2)):
        for activity, values in table.items():
            if values:
                spread = np.percentile(values, [0, 50, 100]).round(digits).tolist()
                print(f"  {activity:14}{title}, {len(values)} homes: {spread}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hh111")
    for labelled in all_homes(parser.parse_args().hh111):
        against_labels(labelled)
    against_timeline()
