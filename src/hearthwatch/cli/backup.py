"""`hearthwatch backup`, `restore` and `move`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from hearthwatch.cli.common import Db, open_db, say
from hearthwatch.cli.terminal import working
from hearthwatch.model.errors import InputError


def backup(file: Annotated[Path, typer.Argument(help="The copy to make.")], db: Db = None) -> None:
    """Copy the database to one file. The service can go on running."""
    from hearthwatch.store.backup import back_up

    with open_db(db) as database:
        back_up(database, file)
    say(f"Wrote {typer.format_filename(file)}. It holds health data and secrets, and is not encrypted.")


def restore(file: Annotated[Path, typer.Argument(help="A backup.")], db: Db = None) -> None:
    """Replace all that the database holds with a backup. The service can go on running."""
    from hearthwatch.store import backup

    with open_db(db, create=True) as database:
        spare = Path(f"{database.path}.before-{datetime.now():%Y%m%d-%H%M%S-%f}")
        backup.restore(database, file, spare)
    say(f"Restored. What the database held before is in {spare}; delete that once you are sure.")
    say("Alerts, pauses, consents, tokens, grants and people are as they were in the backup.")
    say("Repeat any erasure or withdrawal that was made since.")


def move(
    to: Annotated[str, typer.Option(metavar="URL", envvar="HEARTHWATCH_MOVE_TO", help="An empty PostgreSQL database.")],
    db: Db = None,
) -> None:
    """Copy a SQLite installation to PostgreSQL, whole, and check the copy. Stop the service first."""
    from hearthwatch.store import moving

    if "://" not in to:
        raise InputError("Give --to a URL such as postgresql://user@host/name.")
    with (
        open_db(db) as source,
        open_db(to) as target,
        working("Copying", "Copied {done} of {total} tables") as progress,
    ):
        counts = moving.move(source, target, progress)
    say(f"Copied and checked all {len(counts)} tables, with every reading. People: {counts['people']:,}.")
    say(f"Now serve with --db {target}. Tokens, log-ins and links in messages work as before.")
    say(f"{source} is unchanged, and holds health data. Do not serve it again; delete it once you are sure.")
