"""Where each monitor stands between steps: in memory, or else at a checkpoint."""

import pickle
import zlib
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

from sqlalchemy import Connection

from hearthwatch import checkpoint
from hearthwatch.detectors.base import Detector
from hearthwatch.model.clock import MINUTE
from hearthwatch.model.context import Context
from hearthwatch.monitor import State, begin
from hearthwatch.service.stepping.context import contexts_of
from hearthwatch.store import people, results, rewinding
from hearthwatch.store.chunks import readings
from hearthwatch.store.chunks.block import MICROS
from hearthwatch.store.database import Record
from hearthwatch.store.people import Person

EVER = -(2**31)  # as an epoch


class PackedState(NamedTuple):
    """A state at rest. As bytes it is small, no failed step can spoil it, and the garbage collector passes it by."""

    clock: float
    open_day: int
    closes_at: float
    content: bytes  # a pickle, which never leaves this process
    is_whole: bool = True  # or else it lacks what only the closing of a day uses, which its checkpoint has

    @classmethod
    def of(cls, state: State, whole: bool) -> "PackedState":
        """Unless it is to stay `whole`, this takes the daily part out of `state`."""
        timeline = state.timeline
        if timeline.history is None:
            whole = False
        elif not whole and timeline.history.last_day:  # before any day has closed, there is no checkpoint
            timeline.history = None  # type: ignore[assignment]
            state.detectors |= {name: Detector(state.detectors[name].deadline) for name in _daily_detectors(state)}
        else:
            whole = True
        return cls(state.clock, timeline.open_day, timeline.closes_at, pickle.dumps(state), whole)

    def opened(self, saved: Record | None = None) -> State:
        """A state to advance. With the open day's checkpoint, it is whole again."""
        state: State = pickle.loads(self.content)
        if saved:
            noon = _restored(saved.state)
            state.timeline.history = noon.timeline.history
            state.detectors |= {name: noon.detectors[name] for name in _daily_detectors(noon)}
        return state


@dataclass(frozen=True, slots=True)
class Bookmark:
    """A state, with all that is needed to go on from it."""

    version: int
    person: Person
    context: Context
    state: PackedState
    next_us: int  # readings and fixes from here on are not yet in the state
    deadline: float | None = None  # known once it has caught up
    rewound_to: int | None = None  # the epoch, while the results since then are still in the store
    made: rewinding.LastIds | None = None  # how far the results went, for a bookmark that can be gone back to
    trail: tuple["Bookmark", ...] = ()  # a few of those, oldest first
    frontiers: tuple[float, ...] = ()  # as they were when it set out, since it would never catch up with a moving one

    def back_to(self, micros: int) -> "Bookmark | None":
        """The latest bookmark on the trail that has yet to see this time."""
        if not (earlier := tuple(bookmark for bookmark in self.trail if bookmark.next_us <= micros)):
            return None
        bookmark = earlier[-1]
        now = {"version": self.version, "context": self.context, "deadline": self.deadline}
        return replace(bookmark, **now, rewound_to=bookmark.state.open_day, trail=earlier)  # type: ignore[arg-type]

    def remembered(self, trail: tuple["Bookmark", ...]) -> "Bookmark":
        """With the bookmarks kept from which the next fix, and the next reading, can be taken however they lag."""
        minute = self.state.clock // MINUTE * MINUTE
        bookmarks = (*trail, self)
        clocks = [bookmark.state.clock for bookmark in bookmarks]
        wanted = {bisect_right(clocks, time) - 1 for time in (*self.frontiers, minute - MINUTE, minute, inf)}
        wanted |= {bisect_left(clocks, time) - 1 for time in self.frontiers}  # the next may have the same time
        return replace(self, trail=tuple(bookmarks[number] for number in sorted(wanted - {-1})))

    @property
    def size(self) -> int:
        """In bytes."""
        return sum(len(bookmark.state.content) for bookmark in self.trail or (self,))


class BookmarkCache:
    """The bookmarks in memory. Past `most_bytes`, the one stepped longest ago is forgotten."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes, self.bytes = most_bytes, 0
        self._bookmarks: OrderedDict[int, Bookmark] = OrderedDict()

    def __len__(self) -> int:
        return len(self._bookmarks)

    def get(self, monitor: Record) -> Bookmark | None:
        """Only while nothing has changed since."""
        bookmark = self._bookmarks.get(monitor.person_id)
        return bookmark if bookmark and bookmark.version == monitor.version else None

    def put(self, person: int, bookmark: Bookmark | None) -> None:
        if earlier := self._bookmarks.pop(person, None):
            self.bytes -= earlier.size
        if bookmark:
            self._bookmarks[person] = bookmark
            self.bytes += bookmark.size
        while self.bytes > self.most_bytes and len(self._bookmarks) > 1:
            self.put(next(iter(self._bookmarks)), None)


def resume(connection: Connection, monitors: Mapping[int, Record], by: Mapping[int, float]) -> dict[int, Bookmark]:
    """Each from their last checkpoint by their time, or else from their first reading or fix, if they have one."""
    persons, saved, found = people.get_many(connection, by), results.checkpoints_before(connection, by), {}
    for number, context in contexts_of(connection, persons.values()).items():
        if number in saved:
            state, epoch = _restored(saved[number].state), saved[number].epoch
        elif (first := readings.first_time(connection, number)) is not None:
            state, epoch = begin(first, context), EVER
        else:
            continue
        kept = PackedState.of(state, whole=True)
        version, next_us = monitors[number].version, first_unseen(state.clock, True)
        found[number] = Bookmark(version, persons[number], context, kept, next_us, rewound_to=epoch)
    return found


def first_unseen(time: float, ends_a_day: bool) -> int:
    """The first microsecond that a state at this time has not seen. A day closes before a reading at that instant."""
    return round(time * MICROS) + (not ends_a_day)


def _restored(saved: bytes) -> State:
    return checkpoint.restore(zlib.decompress(saved).decode())


def _daily_detectors(state: State) -> list[str]:
    return [name for name, detector in state.detectors.items() if type(detector).watch is Detector.watch]
