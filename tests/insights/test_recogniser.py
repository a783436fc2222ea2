import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
from labelled_lives import labelled_days, life_with, marks_of
from support import HOUR, at, without

from hearthwatch.insights.recogniser.model import load
from hearthwatch.insights.recogniser.recognising import recognise, recognition
from hearthwatch.insights.recogniser.training import _sample, lessons_of, train
from hearthwatch.insights.recogniser.trial import trial_of
from hearthwatch.methods.periods import Periods
from hearthwatch.model.activities import Activity
from hearthwatch.model.context import Gap
from hearthwatch.model.errors import InputError, NotEnoughError

ROWS, BOUTS = labelled_days(6)
LATER, LATER_BOUTS = labelled_days(12, seed=1)


@pytest.fixture(scope="module")
def model():
    trusted = [Activity.SLEEP, Activity.COOK, Activity.HYGIENE]
    return train(lessons_of(life_with(ROWS, marks_of(BOUTS))), trusted).save()


def f1(found, label):
    said, true = (Periods.of(bout[:2] for bout in bouts if bout.label == label) for bouts in (found, LATER_BOUTS))
    return 2 * (said & true).lengths.sum() / (said.lengths.sum() + true.lengths.sum())


def renamed(old, new, since=0):
    return [(time, new if name == old and time >= since else name, value) for time, name, value in LATER]


def test_it_finds_the_homes_own_activities_on_other_days(model):
    found = recognise(life_with(LATER), model)
    scores = {label: f1(found, label) for label in {bout.label for bout in found}}
    assert scores.keys() == {"Sleeping", "Cook_Lunch", "Wash_Dishes", "Watch TV", "Toileting"}
    assert min(scores.values()) > 0.85
    assert all(one.start < one.end <= after.start for one, after in itertools.pairwise(found))


def test_only_trusted_activities_are_offered_to_reports(model):
    assert recognition(life_with(LATER), model).activities.keys() == {"sleep", "cook", "hygiene"}


def test_labels_on_every_reading_teach_as_marks_do():
    marks = [
        (t, next((b.label for b in BOUTS if b.start <= t < b.end), "Other_Activity"))
        for t, _, _ in sorted(ROWS, key=lambda row: row[0])
    ]
    by_reading, by_marks = lessons_of(life_with(ROWS, marks)), lessons_of(life_with(ROWS, marks_of(BOUTS)))
    assert by_reading.diary.names == by_marks.diary.names
    assert np.array_equal(by_reading.diary.at(by_marks.moments), by_marks.classes)


@pytest.mark.parametrize("name", ["diary: Toileting", "Notes"])
def test_a_diarys_own_readings_are_not_learnt_from(name):
    marks = marks_of(BOUTS)
    life = life_with(ROWS + [(time, name, None) for time in {time for time, _ in marks}], marks)
    assert {sensor.name for sensor in lessons_of(life).sensors} == {row[1] for row in ROWS}


def test_a_test_day_shares_nothing_with_what_is_learnt_from():
    lessons = lessons_of(life_with(ROWS, marks_of(BOUTS)))
    learnt = lessons.slices[lessons.apart_from(at(2, 4), at(3, 4))]
    nights = [bout for bout in BOUTS if bout.label == "Sleeping"]
    assert learnt.time_within(np.array([nights[1].start]), np.array([nights[2].end])) == 0
    assert learnt.lengths.sum() > 3.5 * 24 * HOUR


def test_the_trial_shows_up_labels_that_the_sensors_cannot_tell():
    day_of = {bout: int((bout.start - at(0, 4)) // (24 * HOUR)) for bout in BOUTS}
    swapped = {"Cook_Lunch": "Watch TV", "Watch TV": "Cook_Lunch"}
    bouts = [b._replace(label=swapped.get(b.label, b.label)) if day_of[b] >= 4 else b for b in BOUTS]
    life = life_with(ROWS, marks_of(bouts))
    trial = trial_of(life, lessons_of(life))
    assert max(trial.earlier) < min(trial.later)
    assert trial.trusted == ["sleep", "hygiene"]
    assert trial.rules[Activity.SLEEP].f1 > 0.9


def test_an_added_sensor_changes_nothing(model):
    added = [(time + 5, "Conservatory", None) for time, name, _ in LATER if name == "Lounge"]
    assert recognise(life_with(LATER + added), model) == recognise(life_with(LATER), model)


@pytest.mark.parametrize("since", [0, at(6, 4)])
def test_a_sensor_under_a_new_name_takes_over(model, since):
    life = life_with(renamed("Bathroom", "Bathroom PIR", since))
    assert f1(recognise(life, model), "Toileting") > 0.85
    assert recognition(life, model).notes == ["The trained recogniser takes Bathroom PIR to stand for Bathroom."]


def test_an_activity_whose_sensor_is_gone_is_unknown_and_not_zero(model):
    found = recognition(life_with(without(LATER, 0, sensors={"Bathroom"})), model)
    assert "hygiene" not in found.activities and "sleep" in found.activities
    assert "Without the sensor Bathroom" in found.notes[0] and "Toileting" in found.notes[0]


def test_it_is_blind_from_when_a_sensor_is_removed(model):
    life = life_with(without(LATER, at(9, 4), sensors={"Bathroom"}), removed={"Bathroom": at(9, 4)})
    found = recognition(life, model)
    assert found.blind[Activity.HYGIENE].holds(np.array([at(7, 12), at(9, 4), at(11, 12)])).tolist() == [
        False,
        True,
        True,
    ]
    assert not len(found.blind[Activity.SLEEP])


def test_another_homes_model_does_not_fit(model):
    with pytest.raises(NotEnoughError, match=r"no longer fits this home, which has no readings from Bathroom"):
        recognise(life_with([(time, f"M00{len(name)}", value) for time, name, value in LATER]), model)


def test_nothing_is_claimed_for_an_outage_or_days_of_silence(model):
    rows = without(LATER, at(2, 12), at(5, 12))
    found = recognise(life_with(rows, gaps=(Gap(at(8, 9), at(8, 15)),)), model)
    claimed = Periods.of(bout[:2] for bout in found)
    assert claimed.time_within(np.array([at(2, 12), at(8, 9)]), np.array([at(5, 12), at(8, 15)])).tolist() == [0, 0]


@pytest.mark.parametrize(
    "change",
    [{"version": 2}, {"checksum": 0}, {"roots": [10**30] * 8}, {"roots": [-1] * 8}, {"favour": [1]}, {"sensors": []}],
)
def test_a_damaged_model_is_refused(model, change):
    for content in (json.dumps(json.loads(model) | change).encode(), model[:-9], b"\x80\x04"):
        with pytest.raises(InputError, match="damaged, or from another version"):
            load(content)


def test_too_few_labels_are_refused_with_the_reason():
    life = life_with(ROWS, marks_of([bout for bout in BOUTS if bout.end < at(3, 0)]))
    with pytest.raises(NotEnoughError, match="on 3 days, and at least 5"):
        lessons_of(life)
    with pytest.raises(NotEnoughError, match="no labels"):
        lessons_of(replace(life, labels=None))


def test_thinning_keeps_rare_classes_whole_and_the_totals_true():
    classes = np.repeat([0, 1], [20_000, 100])
    rows, stands_for = _sample(classes, np.ones(len(classes), bool), 2000)
    assert len(rows) == pytest.approx(2000, rel=0.1)
    assert np.bincount(classes[rows], stands_for).tolist() == [pytest.approx(20_000, rel=0.1), 100]
