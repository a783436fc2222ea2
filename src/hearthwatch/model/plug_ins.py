"""What other packages have published for us, by entry point."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

FAILURES = (Exception, SystemExit)  # whatever a plug-in's code can raise


@cache
def published(group: str) -> dict[str, "EntryPoint"]:
    """In order of name, so that results do not depend on the order of installing."""
    from importlib.metadata import entry_points  # slow to import, and `--help` has no use for it

    return {point.name: point for point in sorted(entry_points(group=f"hearthwatch.{group}"), key=lambda one: one.name)}
