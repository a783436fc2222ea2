"""`hearthwatch demo`."""

import logging
import os
import signal
import sys
import threading
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated
from zoneinfo import ZoneInfo

import typer

from hearthwatch.cli import outputs
from hearthwatch.cli.common import say
from hearthwatch.cli.terminal import working
from hearthwatch.model.zones import parse_zone

if TYPE_CHECKING:
    from hearthwatch.simulate import Simulation


def demo(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="The port to listen on. By default, any that is free.")
    ] = 0,
    tz: Annotated[
        str, typer.Option(metavar="ZONE", help="The simulated people's time zone, in the browser.")
    ] = "Europe/London",
    report: Annotated[
        Path | None,
        typer.Option(metavar="OUT.html", help="Write a report instead, on other stories, beside what really happened."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open it in a browser, when run on a terminal.")] = True,
) -> None:
    """Try Hearthwatch in a browser, on seven simulated people. It keeps nothing and sends nothing."""
    if report:
        _write_report(report, browser)
    else:
        _serve(port, parse_zone(tz), browser)


def _serve(port: int, zone: ZoneInfo, browser: bool) -> None:
    typer.echo("Simulating a year in the lives of seven people, and analysing it. This takes some 15 seconds.")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    for ending in {"SIGTERM", "SIGHUP"} & set(dir(signal)):  # so that the database is removed
        signal.signal(getattr(signal, ending), lambda *_: sys.exit(0))
    from hearthwatch.methods.compiled import interpret

    interpret()
    from hearthwatch.service.demo.cast import CHARACTERS
    from hearthwatch.service.demo.making import making
    from hearthwatch.store.database import Database

    with (
        TemporaryDirectory(prefix="hearthwatch-demo-") as folder,
        Database(Path(folder, "demo.db"), create=True) as db,
        ExitStack() as later,
    ):
        with making(db, time.time(), zone) as lives:
            from hearthwatch.service.demo.hub import DemoHub, seal_process
            from hearthwatch.web.server import listen, run

            listener, future = later.enter_context(listen("127.0.0.1", port)), {}
            for name, rows in lives:
                future[name] = rows
                typer.echo(f"  {len(future)} of {len(CHARACTERS)}: {name}")
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/demo"
        typer.echo(f"\nThe demo is at {address}\nPress Ctrl-C to stop it. Nothing is sent, and nothing is kept.")
        if browser:
            threading.Thread(target=_open, args=(address,), daemon=True).start()
        seal_process()
        run(DemoHub(db, future, time.time, lambda: signal.raise_signal(signal.SIGTERM)), listener, None, None)


def _write_report(report: Path, browser: bool) -> None:
    from hearthwatch.analysis import analyse
    from hearthwatch.cli.summary import summary
    from hearthwatch.simulate import demo_people

    outputs.check({"report": report})
    with working("Analysing") as progress:
        simulation = demo_people()
        analysis = analyse(simulation.readings, settings=simulation.settings, simulated=True, progress=progress)
    outputs.write(analysis, {"report": report}, maps=True)
    typer.echo(summary(analysis, _truths(simulation)))
    say(f"Wrote the report to {typer.format_filename(report.resolve())}")
    if browser:
        _open(report.resolve().as_uri())


def _open(address: str) -> None:
    if sys.stdout.isatty() and _has_a_desktop():
        import webbrowser

        webbrowser.open(address)


def _has_a_desktop() -> bool:
    """Without one, Python would start a text browser, which cannot draw the report."""
    return sys.platform in ("darwin", "win32") or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _truths(simulation: "Simulation") -> dict[str, str]:
    import polars as pl

    from hearthwatch.reports import words

    stories = defaultdict(list)
    for row in simulation.truth.with_columns(pl.col("start", "end").dt.convert_time_zone(simulation.zone)).to_dicts():
        is_brief = (row["end"] - row["start"]).days < 1
        when = words.moment(row["start"]) if is_brief else words.period(row["start"], row["end"])
        stories[row["person"]].append(f"{row['what']} ({when})")
    return {person: "; ".join(stories[person]) or "nothing at all" for person in simulation.readings["person"].unique()}
