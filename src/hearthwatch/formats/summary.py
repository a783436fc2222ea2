"""What the user is told of each source."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from hearthwatch.formats.columns.zones import SECOND
from hearthwatch.formats.reasons import Reasons, added_up
from hearthwatch.model.context import Gap
from hearthwatch.model.sensor import Sensor
from hearthwatch.model.words.spells import DAYS_OF

_WORDS = {"other": "not used", "door": "outside door"}


@dataclass(frozen=True, slots=True)
class FileSummary:
    name: str
    format: str  # empty for the files of a folder or archive that were passed over
    rows: int  # readings kept
    reasons: Reasons  # for skipping the rest
    first: datetime | None = None
    last: datetime | None = None
    found: dict[str, int] = field(default_factory=dict)  # the readings kept, by what they are
    guessed: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)  # in an export's record of the home

    @property
    def skipped(self) -> dict[str, int]:
        """By reason, in words that name the first line."""
        return {str(reason): count for reason, count in self.reasons.items()}


def kind_words(kind: str) -> str:
    return _WORDS.get(kind, kind.replace("_", " "))


def by_kind(
    counts: Iterable[tuple[str, str | None, int]], sensors: Mapping[str, Mapping[str, Sensor]]
) -> dict[str, int]:
    """From counts by person and sensor, with no sensor for a fix."""
    found: Counter[str] = Counter()
    for person, name, count in counts:
        kind = "position" if name is None else kind_words(sensors[person][name].kind)
        found["day covered" if name in DAYS_OF.values() else kind] += count
    return dict(found)


def joined(whole: FileSummary, parts: Sequence[FileSummary]) -> FileSummary:
    """A file's summary with those of its rows, which were checked in parts."""
    return replace(
        whole,
        rows=whole.rows + sum(part.rows for part in parts),
        reasons=whole.reasons | added_up(part.reasons for part in parts),
        first=min((part.first for part in parts if part.first), default=None),
        last=max((part.last for part in parts if part.last), default=None),
        found=dict(sum((Counter(one.found) for one in (whole, *parts)), Counter())),
    )


def moment(micros: int | None) -> datetime | None:
    return None if micros is None else datetime.fromtimestamp(micros / SECOND, UTC)
