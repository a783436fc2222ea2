"""`hearthwatch train destinations`."""

from typing import TYPE_CHECKING

import typer

from hearthwatch.cli.common import Db, say, show_table
from hearthwatch.cli.lives import Dates, Files, Origin, Person, SettingsFile, Tz
from hearthwatch.cli.terminal import working
from hearthwatch.cli.training import Out, Remove, train

if TYPE_CHECKING:
    from hearthwatch.insights.base import Life


def destinations(
    files: Files = None,
    person: Person = None,
    db: Db = None,
    tz: Tz = None,
    settings: SettingsFile = None,
    date_order: Dates = None,
    out: Out = None,
    remove: Remove = False,
) -> None:
    """Teach an LSTM where a person's trips go, from their positions. It needs the jax extra."""
    from hearthwatch.insights.destination_model import require_jax

    if not remove:
        require_jax()  # before the analysis, which can take a minute
    train("destinations", _learn, Origin(files, person, db, tz, settings, date_order), out, remove)


def _learn(life: "Life") -> bytes:
    from hearthwatch.insights import destination_model
    from hearthwatch.insights.destination_trial import SEEN

    with working("Training, testing on the later trips, and training on all"):
        model = destination_model.train(life)
    tested, to_usual = model.lstm[:2]
    say(
        f"Learnt from {model.trips - tested} trips, and tested on the first {SEEN:.0%} of each of the next {tested}. "
        f"{tested - to_usual} of those ended at no usual place, and count as wrong for every method."
    )
    typer.echo()
    scores = {"LSTM": model.lstm, "Route matching": model.matching, "The commonest destination": model.commonest}
    rows = [
        (name, one.right, f"{one.right / tested:.0%}", one.sure, one.sure_and_right) for name, one in scores.items()
    ]
    show_table(("Method", "Right", "Share", 'Said "probably"', "Of those, right"), rows, "")
    typer.echo()
    choice = "it will answer" if model.beats_matching else "route matching will answer unless you set method=lstm"
    say(f"The LSTM did {'' if model.beats_matching else 'no '}better than route matching, so {choice}.")
    say(f"Trained on all {model.trips} trips. The model holds the positions of usual places, so keep it private.")
    return model.save()
