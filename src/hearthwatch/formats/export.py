"""A format that another program exports. It is read as a stream, so its size does not matter."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

import polars as pl

from hearthwatch.formats.files.member import Member
from hearthwatch.formats.reasons import Reasons
from hearthwatch.model.context import Gap
from hearthwatch.model.dates import DateOrder

BATCH_ROWS = 100_000
DAMAGED, CUT_SHORT = "a damaged record", "the rest of a file that was cut short"  # reasons for skipping


@dataclass
class Notes:
    """What the user is told of an export. It must quote no position, name, number or message from the file."""

    zone: ZoneInfo | None = None  # the person's, for a reader that needs their days
    person: str | None = None
    date_order: DateOrder | None = None
    skipped: dict[str, int] = field(default_factory=dict)
    guessed: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)  # when the home's sensors could not have been heard

    def skip(self, reason: str, count: int = 1) -> None:
        if count:
            self.skipped[reason] = self.skipped.get(reason, 0) + count

    def skip_all(self, reasons: Reasons) -> None:
        """Without their places, which would mean nothing in a batch, and may quote it."""
        for reason, count in reasons.items():
            self.skip(reason.why, count)

    def guess(self, sentence: str) -> None:
        if sentence not in self.guessed:
            self.guessed.append(sentence)


@dataclass(frozen=True)
class Export:
    """`read` is given all the files that it `recognises`, in order of name, so that it can settle their overlaps.

    It yields frames of about `BATCH_ROWS` rows, in any order, with columns of our own table: ``time``, and
    ``sensor``, ``value``, ``kind``, ``likely_kind``, ``room``, ``unit``, or ``lat``, ``lon``, ``accuracy``, ``speed``,
    ``battery``. They are then checked like any table's, so they may be text, though typed columns are quicker. A time
    without a zone is the person's wall-clock time. A file that cannot be used at all raises `InputError`.
    """

    name: str
    recognises: Callable[[Member], bool]
    read: Callable[[Sequence[Member], Notes], Iterator[pl.DataFrame]]
    is_bundled: Callable[[Member], bool] = lambda _: False  # among other tables, which must not be taken for our own
    when_empty: str = "it holds no readings that we use"  # if nothing else has any either, this is the error
