"""The trained recogniser beside plain baselines on real labelled homes, leaving one day out; and its speed.

python benchmarks/activities.py [--hh111 PATH] [--ordonez-a FOLDER] [--home NAME] [--method NAME] [--speed]

Homes with a diary are scored by the minute, and CASAS by the event. See labelled_homes.py for their sources.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from time import process_time

import numpy as np
from activity_baselines import BASELINES
from labelled_homes import all_homes, labels_at, ordonez
from sklearn.metrics import f1_score

from hearthwatch.insights.life import life_of
from hearthwatch.insights.recogniser.model import Recogniser
from hearthwatch.insights.recogniser.recognising import recognise
from hearthwatch.insights.recogniser.training import fit, lessons_of, train
from hearthwatch.model.clock import DAY, DAY_STARTS, day_of, time_at
from hearthwatch.model.readings import Readings

OURS = "recogniser"


def ours(life, lessons):
    def predict(start, end, times):
        forest = fit(lessons, lessons.apart_from(start, end))
        model = Recogniser.of(lessons.diary.names, lessons.sensors, [], forest).save()
        return labels_at(recognise(replace(life, labels=None), model), times)

    return predict


def leaving_a_day_out(predict, times, zone):
    found = np.full(len(times), "", object)
    for day in range(day_of(times[0], zone), day_of(times[-1], zone) + 1):
        start, end = time_at(day, DAY_STARTS, zone), time_at(day + 1, DAY_STARTS, zone)
        if (is_test := (times >= start) & (times < end)).any():
            found[is_test] = predict(start, end, times[is_test])
    return found


def _plain(labels):
    return np.where(labels == "Other_Activity", "", labels).astype(str)


def compare(home, methods):
    life = home.life()
    lessons, zone, by_event = lessons_of(life), life.context.zone, "CASAS" in home.name
    times = lessons.events.time if by_event else home.minutes()
    truth, average = _plain(home.truth(times)), "weighted" if by_event else "macro"
    names, named = np.unique(truth), truth != ""
    print(f"\n{home.name}: {average} F1 over {len(times):,} {'events' if by_event else 'minutes'}")
    print(f"{'':14} {'unlabelled is a class':>22} {'unlabelled is left out':>23}")
    for method in methods:
        predict = ours(life, lessons) if method == OURS else BASELINES[method](home, lessons.events, zone)
        found = _plain(leaving_a_day_out(predict, times, zone))
        whole = f1_score(truth, found, labels=names, average=average)
        part = f1_score(truth[named], found[named], labels=names[1:], average=average)
        print(f"{method:14} {whole:22.3f} {part:23.3f}", flush=True)
        if method == OURS:
            each = f1_score(truth, found, labels=names, average=None)
            print("   ", ", ".join(f"{name or 'unlabelled'} {f1:.2f}" for name, f1 in zip(names, each, strict=True)))


def speed(home):
    """On the home's own weeks, repeated for two years, beside the replay that any report of them needs."""
    life = home.life()
    model, once = train(lessons_of(life), []).save(), life.readings
    recognise(life, model)
    period = np.ceil((life.end - life.start) / DAY) * DAY
    shifts = np.arange(0, 730 * DAY, period)
    time = np.add.outer(shifts, once.time).ravel()
    readings = Readings(time, np.tile(once.sensor, len(shifts)), np.tile(once.value, len(shifts)), once.names)
    began = process_time()
    long = life_of(readings, life.context, time[-1])
    replayed = process_time()
    recognise(long, model)
    took = process_time() - replayed
    print(f"{home.name}: {len(time):,} readings in {took:.1f} s, {took / (replayed - began):.1f} times their replay")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hh111", type=Path)
    parser.add_argument("--ordonez-a", type=Path, help="the folder of OrdonezA_Sensors.txt and OrdonezA_ADLs.txt")
    parser.add_argument("--home", default="", help="a part of its name")
    parser.add_argument("--method", action="append", choices=[OURS, *BASELINES])
    parser.add_argument("--speed", action="store_true")
    given = parser.parse_args()
    for home in [*all_homes(given.hh111), *([ordonez("A", given.ordonez_a)] if given.ordonez_a else [])]:
        if given.home in home.name:
            speed(home) if given.speed else compare(home, given.method or [OURS, *BASELINES])
