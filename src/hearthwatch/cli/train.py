"""`hearthwatch train`."""

from typing import TYPE_CHECKING

import typer

from hearthwatch.cli.common import Db, say, show_table
from hearthwatch.cli.lives import Dates, Files, Origin, Person, SettingsFile, Tz
from hearthwatch.cli.terminal import working
from hearthwatch.cli.train_destinations import destinations
from hearthwatch.cli.training import Out, Remove, train
from hearthwatch.model.activities import Activity

if TYPE_CHECKING:
    from hearthwatch.insights.base import Life
    from hearthwatch.insights.recogniser.trial import Trial

app = typer.Typer(no_args_is_help=True, help="Train a model for one person, and say how good it is.")
app.command()(destinations)


@app.command()
def activities(
    files: Files = None,
    person: Person = None,
    db: Db = None,
    tz: Tz = None,
    settings: SettingsFile = None,
    date_order: Dates = None,
    out: Out = None,
    remove: Remove = False,
) -> None:
    """Learn a home's activities from its labelled days, for the daily measures and the clinician's report."""
    train("activities", _learn_activities, Origin(files, person, db, tz, settings, date_order), out, remove)


def _learn_activities(life: "Life") -> bytes:
    from hearthwatch.insights.recogniser import training
    from hearthwatch.insights.recogniser.trial import trial_of
    from hearthwatch.insights.telling import counted

    with working("Testing on the later days"):
        lessons = training.lessons_of(life)
        trial = trial_of(life, lessons)
    if unmatched := lessons.diary.unmatched:
        say(f"Warning: left out {counted(unmatched, 'begin or end mark')} without a partner.", err=True)
    _show(trial)
    with working("Training on all the labelled days"):
        model = training.train(lessons, trial.trusted)
    say(f"Trained on all {len(lessons.days)} labelled days, with {counted(len(model.sensors), 'sensor')}.")
    return model.save()


def _show(trial: "Trial") -> None:
    from hearthwatch.insights.recogniser.labels import activity_of
    from hearthwatch.insights.telling import dated

    say(
        f"Learnt from {len(trial.earlier)} labelled days, and tested on the {len(trial.later)} from "
        f"{dated(trial.later[0])}. Scores go by time, and 1 is perfect."
    )
    typer.echo()
    by_label = [
        (
            label,
            activity_of(label),
            f"{one.labelled:,.0f}",
            f"{one.found:,.0f}",
            *map(_share, (one.precision, one.recall, one.f1)),
        )
        for label, one in trial.labels.items()
    ]
    show_table(("Label", "Counts as", "Minutes", "Found", "Precision", "Recall", "F1"), by_label, "")
    typer.echo()
    by_activity = [
        (
            activity,
            _share(one.f1),
            _share(trial.rules[activity].f1) if activity in trial.rules else "",
            _use(trial, activity),
        )
        for activity, one in trial.activities.items()
    ]
    none = "No label stands for one of the seven activities, so reports do not change. See docs/methods/activities.md."
    show_table(("Activity", "F1", "F1 of the rules without labels", "Reports will use"), by_activity, none)
    typer.echo()


def _use(trial: "Trial", activity: Activity) -> str:
    from hearthwatch.insights.recogniser.trial import GOOD_ENOUGH

    if activity is Activity.AWAY and activity in trial.rules:
        return "the rules, since some homes label only the going out"
    if activity in trial.trusted:
        return "the recogniser"
    why = (
        "the later days have none to test on" if trial.activities[activity].f1 is None else f"F1 is below {GOOD_ENOUGH}"
    )
    return f"{'the rules' if activity in trial.rules else 'neither'}, since {why}"


def _share(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}"
