"""The report: one HTML file that needs no network."""

from pathlib import Path

from hearthwatch.analysis import Analysis
from hearthwatch.reports.output import write_private


def write_report(analysis: Analysis, path: str | Path) -> None:
    """Write the report. With several people it opens on an overview, sorted by who needs attention."""
    from hearthwatch.reports.render import render  # Jinja and the figures load only when a report is asked for

    write_private(path, render(analysis))
