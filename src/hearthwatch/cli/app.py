"""Puts the commands together, and turns bad input into one clear message."""

import io
import os
import sys
from pkgutil import resolve_name
from typing import Annotated

import typer

from hearthwatch.cli.terminal import plain, tell_of_compiling
from hearthwatch.methods.compiled import before_compiling
from hearthwatch.model.errors import ClusterError, InputError, StoreError
from hearthwatch.model.garbage import collect_seldom

# Under their headings in --help: each command's name, and where it is in this package.
_COMMANDS = {
    "Looking at readings": {
        "demo": "demo:demo",
        "analyse": "analyse:analyse",
        "report": "report:report",
        "insight": "insight:insight",
        "train": "train:app",
    },
    "Watching a home": {
        "serve": "serve:serve",
        "person": "person:app",
        "source": "source:app",
        "sensor": "sensor:app",
        "channel": "channel:app",
        "alert": "alert:app",
        "mark": "mark:app",
        "schedule": "schedule:app",
        "place": "outdoors:place",
        "outdoors": "outdoors:outdoors",
    },
    "What is stored": {
        "import": "imports:import_files",
        "export": "export:export",
        "backup": "backup:backup",
        "restore": "backup:restore",
        "move": "backup:move",
        "imports": "imports:app",
    },
    "Access": {"account": "account:app", "grant": "grant:app", "token": "token:app"},
    "For clinicians": {
        "identity": "clinical:identity",
        "score": "clinical:score",
        "event": "clinical:event",
        "care": "clinical:care",
        "limit": "clinical:limit",
    },
    "For care providers": {
        "organisation": "organisation:app",
        "team": "team:team",
        "desk": "desk:app",
        "contact": "contact:app",
        "centre": "team:centre",
        "cluster": "cluster:app",
    },
}


def app_for(asked: str = "") -> typer.Typer:
    """With only the command that is asked for, since building them all is slow. For any other word, with all."""
    # Plain tracebacks, since Rich's can show local variables, and those hold health data.
    app = typer.Typer(callback=_options, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    every = [(name, where, heading) for heading, commands in _COMMANDS.items() for name, where in commands.items()]
    for name, where, heading in [one for one in every if one[0] == asked] or every:
        if isinstance(command := resolve_name(f"hearthwatch.cli.{where}"), typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=heading)
        else:
            app.command(name, rich_help_panel=heading)(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"hearthwatch {version('hearthwatch')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Learns an older person's usual life from home sensors, and tells carers when it changes."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit: with 0 when the work is done, whatever it found, and with 2 for bad input."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name may not fit the terminal's encoding
    if arguments is None:  # the process is ours
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin, and nothing here needs them
        before_compiling(tell_of_compiling)
        collect_seldom()
        arguments = sys.argv[1:]
    try:
        app_for(*arguments[:1])(arguments, prog_name="hearthwatch")
    except (InputError, StoreError, ClusterError) as error:
        typer.echo("Error: " + "\n".join(map(plain, str(error).split("\n"))), err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
