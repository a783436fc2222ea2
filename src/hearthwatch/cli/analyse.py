"""`hearthwatch analyse`."""

import gc
import os
from pathlib import Path
from typing import Annotated

import typer

from hearthwatch.cli import outputs
from hearthwatch.cli.cluster import Tls
from hearthwatch.cli.common import say
from hearthwatch.cli.terminal import working
from hearthwatch.cluster import Address
from hearthwatch.model.dates import DateOrder
from hearthwatch.model.errors import InputError

MOST_WORKERS = 8
_OUTPUTS = "Outputs"


def analyse(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE", help="Files, archives or folders. A format is told from the content."),
    ],
    tz: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The person's time zone, such as Europe/London.")
    ] = None,
    person: Annotated[str | None, typer.Option(metavar="NAME", help="Whose readings these are.")] = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="FILE.toml", help="Corrections to the guessed sensors, and other settings.")
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="Whether 03/04/2025 is 3 April (dmy) or 4 March (mdy).")
    ] = None,
    alerts_per_month: Annotated[
        float | None,
        typer.Option(
            metavar="N", help="How many notices a month you accept when nothing is wrong. Never limits urgent alerts."
        ),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Spread the work over a Dask cluster whose workers can see the files."),
    ] = None,
    cluster_tls: Tls = None,
    alerts: Annotated[
        Path | None, typer.Option(metavar="OUT.jsonl", help="Write the alerts.", rich_help_panel=_OUTPUTS)
    ] = None,
    days: Annotated[
        Path | None, typer.Option(metavar="OUT.csv", help="Write each day's measures.", rich_help_panel=_OUTPUTS)
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="OUT.html", help="Write a report that works offline.", rich_help_panel=_OUTPUTS),
    ] = None,
    maps: Annotated[
        bool,
        typer.Option("--maps", help="Put maps, coordinates and places' names in the report.", rich_help_panel=_OUTPUTS),
    ] = False,
) -> None:
    """Replay files of readings, and say what changed, when, and whether to act."""
    gc.disable()  # the work makes next to no cycles, and searching Numba and Polars for them is slow
    from hearthwatch import analysis

    asked = {option: path for option, path in (("alerts", alerts), ("days", days), ("report", report)) if path}
    if maps and not report:
        raise InputError("--maps is for the report. Give --report OUT.html too.")
    outputs.check(asked, [*files, settings] if settings else files)
    with working("Analysing", "Analysing: {percent}%", in_logs=bool(scheduler)) as progress:
        result = analysis.analyse(
            files,
            tz,
            person=person,
            settings=settings,
            date_order=date_order,
            alerts_per_month=alerts_per_month,
            workers=min(os.cpu_count() or 1, MOST_WORKERS),
            scheduler=Address.parse(scheduler, cluster_tls) if scheduler else None,
            progress=progress,
            one_off=True,
        )
    # These bring the engine, which `analyse` loads while it reads.
    from hearthwatch.cli.summary import summary
    from hearthwatch.reports.output import STDOUT, standard_stream

    outputs.write(result, asked, maps)
    # An output that goes down a pipe has it to itself.
    piped = any(standard_stream(path) == STDOUT for path in asked.values())
    typer.echo(summary(result), err=piped)
    for option, path in asked.items():
        say(f"Wrote the {option} to {typer.format_filename(path)}", err=piped)
