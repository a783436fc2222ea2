"""Why rows were skipped, and where the first of them is."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Reason(NamedTuple):
    why: str
    line: int = 0  # of the first such row
    place: str = ""  # of that row, in words that may quote it

    def __str__(self) -> str:
        return f"{self.why} (first at {self.place})" if self.place else self.why

    def within(self, part: str) -> "Reason":
        """For one sheet or file of several."""
        return self._replace(why=f"{part}: {self.why}")


Reasons = dict[Reason, int]  # with how many rows each cost


def without_places(counts: Mapping[Reason, int]) -> Reasons:
    total: Counter[Reason] = Counter()
    for reason, count in counts.items():
        total[Reason(reason.why)] += count
    return dict(total)


def added_up(parts: Iterable[Mapping[Reason, int]]) -> Reasons:
    """Of the parts of one file. Each reason keeps its first place."""
    firsts: dict[str, Reason] = {}
    total: Counter[Reason] = Counter()
    for reason, count in sorted(pair for part in parts for pair in part.items()):
        total[firsts.setdefault(reason.why, reason)] += count
    return dict(total)


def in_words(counts: Mapping[Reason, int] | Mapping[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())
