"""What the `train` commands share: getting the life to learn from, and keeping or removing the model."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hearthwatch.cli import outputs
from hearthwatch.cli.common import owning, say
from hearthwatch.cli.lives import Origin
from hearthwatch.cli.terminal import working
from hearthwatch.model.errors import InputError, NotEnoughError, NotFoundError

if TYPE_CHECKING:
    from hearthwatch.insights.base import Life

Out = Annotated[Path | None, typer.Option(metavar="MODEL", help="For files: where to write the model.")]
Remove = Annotated[bool, typer.Option("--remove", help="Remove the person's model from the database.")]


def train(name: str, learn: Callable[["Life"], bytes], origin: Origin, out: Path | None, remove: bool) -> None:
    """`learn` prints its own report, and raises `NotEnoughError` when it has too little to go on."""
    origin.check()
    if origin.files and remove:
        raise InputError("--remove is for a person in the database. With files, take the model out of the settings.")
    if origin.files and out is None:
        raise InputError("With files, give --out MODEL: where to write the model.")
    if out and not origin.files:
        raise InputError("--out is for files. The database keeps the model of a person who is in it.")
    try:
        if out:
            _to_file(name, learn, origin, out)
        elif remove:
            _remove(name, origin)
        else:
            _to_store(name, learn, origin)
    except NotEnoughError as error:
        raise InputError(f"Nothing was trained. {error}") from error


def _to_file(name: str, learn: Callable[["Life"], bytes], origin: Origin, out: Path) -> None:
    from hearthwatch.reports.output import is_stream, write_private

    outputs.check({"out": out}, [*(origin.files or []), *filter(None, [origin.settings])])
    if is_stream(out):
        raise InputError(f"Cannot write --out to {out}: the report goes to the terminal. Give a file's name.")
    with working("Analysing"):
        life = origin.analysis(with_models=False).life()  # the settings may already name the one to be made
    content = learn(life)
    try:
        write_private(out, content)
    except OSError as error:
        raise InputError(f"Cannot write --out to {out}: {error.strerror}. Choose another path.") from error
    say(f"Wrote {out}. To use it, give it as `{name}` under [models] in the settings.")


def _to_store(name: str, learn: Callable[["Life"], bytes], origin: Origin) -> None:
    from hearthwatch.service.rights import veil
    from hearthwatch.store import models

    with working("Analysing"):
        life = origin.stored_life(f"training the model of {name}", with_location=name in veil.MODELS)
    content = learn(life)
    with owning(origin.db, origin.stored_person) as (connection, access):
        models.save(connection, access.person.id, name, content, time.time())
    say(f"Saved. It is used for {access.person.name} from now on; --remove takes it away.")


def _remove(name: str, origin: Origin) -> None:
    from hearthwatch.store import models

    with owning(origin.db, origin.stored_person) as (connection, access):
        if not models.remove(connection, access.person.id, name):
            raise NotFoundError(f"{access.person.name} has no model of {name}.")
    say(f"Removed {access.person.name}'s model of {name}.")
