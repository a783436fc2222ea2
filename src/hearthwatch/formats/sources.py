"""Sorts what the user gave into tables, which are read whole, exports, and files that are passed over."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import polars as pl

from hearthwatch.formats.export import Export
from hearthwatch.formats.files.member import Member
from hearthwatch.formats.files.unpack import unpack, whole
from hearthwatch.formats.reasons import Reason
from hearthwatch.formats.registry import export_of, format_of, what_we_read
from hearthwatch.formats.summary import FileSummary
from hearthwatch.formats.table import Format, Table, from_frame
from hearthwatch.formats.tabular.delimited import CSV
from hearthwatch.model.errors import InputError, UnknownFormatError

Source = Path | pl.DataFrame

_WORTH_A_LOOK = 2**22  # bytes; of a larger file in a folder, such as a film, only the start is tried
_NO_TABLE = re.compile(rb"%PDF|%!PS|\x89PNG|\xff\xd8\xff|GIF8|(\xef\xbb\xbf)?\s*<")
_REASONS_SHOWN = 3


@dataclass
class Sorted:
    tables: list[tuple[str, Table]] = field(default_factory=list)  # with their formats' names
    exports: dict[Export, list[Member]] = field(default_factory=dict)
    passed_over: list[FileSummary] = field(default_factory=list)
    to_join: dict[Format, list[Table]] = field(default_factory=dict)


def sort_out(sources: Sequence[Source], opened: ExitStack) -> Sorted:
    found = Sorted()
    for number, source in enumerate(sources, 1):
        if isinstance(source, pl.DataFrame):
            found.tables.append(("data frame", from_frame(f"data frame {number}", source)))
        else:
            _sort_members(str(source), unpack(Path(source), opened), found)
    for known, tables in found.to_join.items():
        found.tables.append((known.name, known.join(tables) if known.join and len(tables) > 1 else tables[0]))
    if not found.tables and not found.exports:
        raise nothing_to_read(found.passed_over[0])
    return found


def nothing_to_read(source: FileSummary) -> InputError:
    return with_what_we_read(f"{source.name}: holds no file that we read ({'; '.join(source.skipped)}).")


def table_of(member: Member) -> tuple[Format, Table] | str:
    """For a file in a folder or an archive that is of another kind, the reason why it is passed over."""
    try:
        return _read_table(member)
    except UnknownFormatError as error:
        if member.depth:
            return str(error)
        raise with_what_we_read(error) from None


def with_what_we_read(problem: object) -> InputError:
    return UnknownFormatError(f"{problem} {what_we_read()}")


def passed_over(source: str, reasons: list[str], unused: int = 0) -> list[FileSummary]:
    skipped = {Reason(reason.removeprefix(f"{source}/").rstrip(".")): 1 for reason in reasons[:_REASONS_SHOWN]}
    if rest := unused + len(reasons[_REASONS_SHOWN:]):
        skipped[Reason("other files, of kinds that we do not read")] = rest
    return [FileSummary(source, "", 0, skipped)] if skipped else []


def _sort_members(source: str, members: list[Member], found: Sorted) -> None:
    others, bundles = [], set()
    for member in members:
        if export := export_of(member):
            found.exports.setdefault(export, []).append(member)
            bundles |= {_top_folder(member)} if export.is_bundled(member) else set()
        else:
            others.append(member)
    tried = [member for member in others if member.depth < 2 or _top_folder(member) not in bundles]
    reasons = []
    for read in map(table_of, tried):
        if isinstance(read, str):
            reasons.append(read)
        elif read[0].join:
            found.to_join.setdefault(read[0], []).append(read[1])
        else:
            found.tables.append((read[0].name, read[1]))
    found.passed_over += passed_over(source, reasons, len(others) - len(tried))


def _top_folder(member: Member) -> str:
    """Within its source. It is empty at the top, and all through a Takeout, where everything is Google's."""
    parts = PurePath(member.name).parts
    return "" if member.depth < 2 or "Takeout" in parts[: -member.depth] else parts[-member.depth]


def _read_table(member: Member) -> tuple[Format, Table]:
    if (member.size or 0) > _WORTH_A_LOOK:
        known = format_of(member.head, only_ours=not member.depth)  # a plug-in is promised the whole of a named file
        if known is None and member.depth and not member.head.startswith(b"PK"):
            raise UnknownFormatError(f"{member.name}: not a kind of file that we read.")
        if known and known.read_in_place and (table := known.read_in_place(member)):
            return known, table
    data = whole(member)
    if re.fullmatch(rb"(\xef\xbb\xbf)?\s*", data):
        error = UnknownFormatError if member.depth else InputError
        raise error(f"{member.name}: the file is empty. Export the readings again.")
    known = format_of(data)
    if known is None and _NO_TABLE.match(data):
        raise UnknownFormatError(f"{member.name}: not a kind of file that we read.")
    known = known or CSV  # which can best say what an unknown file lacks
    table = known.read(member.name, data)
    if member.depth and not known.join and table.rows.is_empty() and not table.skipped:
        raise UnknownFormatError(f"{member.name}: there are headings but no readings.")
    return known, table
