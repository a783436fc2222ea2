"""An export's bytes as text. A byte that is no character costs only the record that holds it."""

import io
from typing import TextIO

from hearthwatch.formats.files.member import Member


def text_of(member: Member, *, has_lines: bool = True) -> TextIO:
    """It is quicker where the ends of lines need not be looked for."""
    return io.TextIOWrapper(member.open(), "utf-8-sig", "replace", newline="" if has_lines else "\n")


def opening_of(member: Member) -> str:
    """To tell its format by."""
    return member.head.decode("utf-8-sig", "replace")
