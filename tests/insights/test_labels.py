import numpy as np
import pytest
from labelled_lives import labels_of
from support import DAY

from hearthwatch.insights.recogniser.labels import activity_of, diary_of

USUAL = {
    "sleep": ["Sleep", "Sleeping", "go to bed", "Nap", "Sleep_Out_Of_Bed"],
    "bed_to_toilet": ["Bed_Toilet_Transition", "Bed_to_Toilet", "bed_to_toilet"],
    "cook": [
        "Cook",
        "Cook_Breakfast",
        "Meal_Preparation",
        "prepare Dinner",
        "making the lunch",
        "Prepare_Snack",
        "Lunch prep",
    ],
    "eat": ["Eat", "Eating", "Eat_Lunch", "Breakfast", "Snack"],
    "relax": ["Relax", "Spare_Time/TV", "Watch_TV", "Read"],
    "hygiene": ["Personal_Hygiene", "use toilet", "take shower", "Grooming", "Bathe", "hygiene"],
    "away": ["Leave_Home", "Leaving", "leave house", "away", "Out for lunch"],
    None: [
        "Wash_Breakfast_Dishes",
        "Enter_Home",
        "Washing up",
        "Work",
        "Take_Medicine",
        "get drink",
        "Other_Activity",
        "Heating",
    ],
}


@pytest.mark.parametrize("activity", USUAL)
def test_the_usual_labels_stand_for_the_seven_activities(activity):
    assert {label: activity_of(label) for label in USUAL[activity]} == dict.fromkeys(USUAL[activity], activity)


def said(marks, times, activations=()):
    diary = diary_of(labels_of(marks), np.array(activations, float))
    return [diary.names[number] for number in diary.at(np.array(times, float))], diary.unmatched


@pytest.mark.parametrize(
    "marks", [("Sleep begin", "Sleep end"), ('Sleep="begin', 'Sleep="end"'), ("Sleep start", "sleep END")]
)
def test_marks_enclose_an_activity(marks):
    assert said(list(zip((10, 20), marks, strict=True)), [9, 10, 19, 20], [12]) == (["", "Sleep", "Sleep", ""], 0)


def test_the_later_of_two_activities_holds_and_the_earlier_resumes():
    marks = [(0, "Sleep begin"), (10, "Toilet begin"), (20, "Toilet end"), (30, "Sleep end")]
    assert said(marks, [5, 15, 25]) == (["Sleep", "Toilet", "Sleep"], 0)


def test_a_bout_may_begin_as_another_of_its_name_ends():
    marks = [(0, "TV begin"), (10, "TV begin"), (10, "TV end"), (20, "TV end")]
    assert said(marks, [5, 15]) == (["TV", "TV"], 0)


def test_marks_without_a_partner_label_nothing_and_are_counted():
    marks = [(0, "Eat end"), (10, "Cook begin"), (50, "Cook begin"), (60, "Cook end"), (70, "Eat begin")]
    assert said(marks, [5, 20, 55, 80]) == (["", "", "Cook", ""], 3)


def test_a_readings_label_holds_until_the_next_label_or_activation():
    marks = [(0, "Sleep"), (100, "Sleep"), (200, "Other_Activity"), (300, "Cook"), (310, "Cook")]
    found = said(marks, [50, 150, 250, 305, 320, 340], activations=[0, 300, 330])
    assert found == (["Sleep", "Sleep", "", "Cook", "Cook", ""], 0)


def test_days_without_labels_say_nothing():
    marks = [
        (start + step, f"Eat {word}") for start in (0, 9000, 3 * DAY) for step, word in ((0, "begin"), (60, "end"))
    ]
    assert diary_of(labels_of(marks), np.zeros(0)).kept.pairs() == [(0, 9060), (3 * DAY, 3 * DAY + 60)]
