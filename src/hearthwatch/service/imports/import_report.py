"""What an import found and did, in the words that the command, the page and the API share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from zoneinfo import ZoneInfo

from hearthwatch.formats.reasons import without_places
from hearthwatch.formats.summary import FileSummary, kind_words
from hearthwatch.model.sensor import Kind, Sensor
from hearthwatch.reports import files, words
from hearthwatch.service.imports.import_conflicts import Conflict
from hearthwatch.service.imports.import_rows import Survey
from hearthwatch.store.imports import State
from hearthwatch.store.people import Person

INDENT = "  "  # before a detail of the line above
MOST_FILES, MOST_SENSORS = 20, 40


@dataclass
class Outcome:
    """For one person. A dry run gives the same."""

    name: str
    zone: ZoneInfo
    is_new: bool
    survey: Survey
    person: Person | None = None
    number: int | None = None  # of the import
    before: State | None = None  # if the same content was imported before
    added: int = 0
    scores: tuple[int, int] = (0, 0)  # new, and all
    sensors: list[Sensor] = field(default_factory=list)
    floor: float | None = None
    conflicts: dict[int, Conflict] = field(default_factory=dict)  # by earlier import

    @property
    def repeated(self) -> int:
        """In the files, or already in the store."""
        return max(0, self.survey.rows - self.added - self.survey.in_the_future - self.survey.paused)


def report_of(read: Sequence[FileSummary], outcome: Outcome, is_dry: bool = False) -> list[str]:
    return [*files_lines(read, outcome.zone), *guess_lines(outcome.sensors), *person_lines(outcome, is_dry)]


def unquoted(file: FileSummary) -> FileSummary:
    """For a report that is kept. A skipped row may be someone else's, or hold what retention must remove."""
    return replace(file, reasons=without_places(file.reasons))


def files_lines(read: Sequence[FileSummary], zone: ZoneInfo) -> Iterator[str]:
    for file in read[:MOST_FILES]:
        yield f"{'Read ' * bool(file.format)}{files.headline(file, zone)}"
        yield from (INDENT + line for line in files.details(file))
    if rest := read[MOST_FILES:]:
        kept, skipped = sum(file.rows for file in rest), sum(sum(file.skipped.values()) for file in rest)
        yield f"... and {words.count(len(rest), 'more file')}: {words.count(kept, 'reading')}, {skipped:,} skipped"


def person_lines(outcome: Outcome, is_dry: bool = False) -> Iterator[str]:
    survey, added = outcome.survey, "would be added" if is_dry else "added"
    if survey.rows:
        counts = {
            "already known": outcome.repeated,
            "dated in the future and left out": survey.in_the_future,
            "made during a pause and left out": survey.paused,
        }
        rest = "".join(f", {count:,} {why}" for why, count in counts.items() if count)
        yield f"{outcome.name}: {words.count(outcome.added, 'reading')} {added}{rest}."
    new, given = outcome.scores
    if given:
        yield f"{outcome.name}: {words.count(new, 'score')} {added}, {given - new:,} already known."
    if outcome.before:
        how = "which was left unfinished" if outcome.before is State.UNFINISHED else "so it is not listed again"
        yield f"{INDENT}This is the same as import {outcome.number}, {how}."
    for number, (count, is_corrected) in sorted(outcome.conflicts.items()):
        if is_corrected:
            yield (
                f"{INDENT}This repeats import {number} with {words.count(count, 'value')} corrected, "
                f"so that import {'would be' if is_dry else 'is'} undone."
            )
        else:
            yield (
                f"{INDENT}Warning: import {number} has {words.count(count, 'other value')} for the same measure and "
                f"time, and both count. If these files correct it, undo import {number}."
            )
    if outcome.floor and survey.first_at and survey.first_at < outcome.floor:
        day = words.day(datetime.fromtimestamp(outcome.floor, outcome.zone).date())
        yield f"{INDENT}Nothing is learnt from before {day}, since retention has closed the days up to then."


def guess_lines(sensors: Sequence[Sensor]) -> Iterator[str]:
    """Those left unused come first, and a guess that several people share comes once."""
    guesses = sorted(
        {(one.kind is not Kind.OTHER, one.name, one.kind, one.room or "") for one in sensors if one.guessed}
    )
    if guesses:
        yield "Sensors, guessed from their names"
    for _, name, kind, room in guesses[:MOST_SENSORS]:
        yield f"{INDENT}{name}: {kind_words(kind)}{f' ({room})' if room else ''}"
    if rest := guesses[MOST_SENSORS:]:
        yield f"{INDENT}... and {len(rest):,} more"
