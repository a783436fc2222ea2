"""The objects in a JSON file's long arrays, in flat memory. A damaged one costs only itself.

Sound stretches go to msgspec in long runs. Only around damage and at an array's end are objects taken singly.
"""

import json
import re
import sys
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TextIO

import msgspec
import numpy as np

from hearthwatch.formats.export import CUT_SHORT, DAMAGED, Notes
from hearthwatch.formats.exports.characters import text_of
from hearthwatch.formats.files.member import Member
from hearthwatch.model.errors import InputError

PIECE, LONGEST_RECORD = 2**17, 2**22  # characters
TOP = ""  # the key of an array that is the whole file
_MOST_ENDLESS = 30  # each costs a parse of the longest record
_FIRST_RUN = 2**12
_OVERLAP = 200  # enough for a key and the spaces around it
_BETWEEN = re.compile(r"[\s,]*")
_OPENING = r'\{\s*"(?P<opener>[^"]{1,60})"'
_parse = json.JSONDecoder(strict=False).raw_decode


class Array(NamedTuple):
    shape: Any  # what msgspec decodes each object as; a number may be written as text
    marks: set[str]  # a record has one of these keys and the objects inside it have none, so it is found after damage


def records(member: Member, notes: Notes, array: Array) -> Iterator[list[Any]]:
    """Runs of the objects in a file that is one array."""
    return (run for _, run in arrays(member, notes, {TOP: array}))


def arrays(member: Member, notes: Notes, wanted: Mapping[str, Array]) -> Iterator[tuple[str, list[Any]]]:
    """Runs of the objects in the arrays under these keys, each with its key."""
    with text_of(member, has_lines=False) as file:
        try:
            yield from _Reader(member.name, file, notes, wanted).runs()
        except RecursionError:
            raise InputError(
                f"{member.name}: the JSON is nested too deeply to be an export: the limit is about "
                f"{sys.getrecursionlimit():,} levels. Export it again."
            ) from None


class _Reader:
    def __init__(self, name: str, file: TextIO, notes: Notes, wanted: Mapping[str, Array]) -> None:
        self.name, self.file, self.notes, self.wanted = name, file, notes, wanted
        self.text, self.at, self.key = "", 0, TOP
        self.is_lost = False  # since damage, so that a bracket may close something inside a record
        self.openers: set[str] = set()  # the first keys of the sound records that were taken singly
        self.damaged = self.endless = 0
        keys = "|".join(map(re.escape, filter(None, wanted))) or "(?!)"
        self.next_array = re.compile(rf'"(?P<key>{keys})"\s*:\s*\[')
        self.next_anything = re.compile(rf"{self.next_array.pattern}|(?={_OPENING})\{{")

    def runs(self) -> Iterator[tuple[str, list[Any]]]:
        is_in, is_cut = self._peek() == "[" and TOP in self.wanted, False
        self.at += is_in
        while is_in or self._seek():
            is_in = False
            if is_cut := (yield from self._elements()):
                break
        if not is_cut and self.is_lost and not self.text.rstrip().endswith(("}", "]")):
            is_cut, self.damaged = True, self.damaged - 1
        self.notes.skip(DAMAGED, self.damaged)
        self.notes.skip(CUT_SHORT, int(is_cut))

    def _elements(self) -> Generator[tuple[str, list[Any]], None, bool]:
        """Up to the end of the array, or to damage. Says whether the file ended first."""
        reach = _FIRST_RUN  # short at first, so that a file full of damage is not decoded over and over
        while self._peek():
            self._fill(reach)
            (run, length), reach = self._run(self.text[self.at : self.at + reach]), min(2 * reach, PIECE)
            if run:
                self.at += length
                yield self.key, run
                continue
            sound: list[str] = []
            left = max(1, length)
            while left > 0 and self._peek() == "{" and (found := self._object()):
                self.openers.update(list(found[0])[: len(self.openers) < 100])
                sound.append(self.text[self.at : self.at + found[1]])
                self.at, left = self.at + found[1], left - found[1]
            yield self.key, self._decode(",".join(sound)) or self._decode_each(sound)
            if left <= 0:
                self.is_lost = False
            elif following := self._peek():
                if following != "]":
                    self.is_lost = True
                    self.damaged += 1
                self.at += 1
                return False
        return True

    def _run(self, text: str) -> tuple[list[Any] | None, int]:
        """The whole objects that this begins with, if they are all sound, and their length."""
        if self.is_lost:
            return None, _last_whole(text)
        # Most records begin alike, which is a quick guess at where the last one does.
        guess = text.rfind("}", 0, max(0, text.rfind(text[: text.find(":", 0, _OVERLAP) + 1] or "{"))) + 1
        if run := self._decode(text[:guess]):
            return run, guess
        length = _last_whole(text)
        return self._decode(text[:length]), length

    def _decode(self, run: str) -> list[Any] | None:
        try:
            shape = self.wanted[self.key].shape
            return msgspec.json.decode(f"[{run}]", type=list[shape], strict=False)  # type: ignore[valid-type]
        except msgspec.DecodeError:
            return None

    def _decode_each(self, texts: list[str]) -> list[Any]:
        run = [record for text in texts for record in self._decode(text) or ()]
        self.damaged += len(texts) - len(run)
        return run

    def _seek(self) -> bool:
        """Goes into the next array that is wanted or, after damage, to the next sound record."""
        while True:
            match = (self.next_anything if self.is_lost else self.next_array).search(self.text, self.at)
            if match is None:
                self.at = max(self.at, len(self.text) - _OVERLAP)
                if not self._fill(PIECE):
                    return False
            elif match["key"]:
                self.at, self.key, self.is_lost = match.end(), match["key"], False
                return True
            else:
                self.at = match.start()
                found = self._object()
                if found and found[0].keys() & self.wanted[self.key].marks:
                    return True
                self.damaged += not found and match["opener"] in self.openers
                self.at += 1

    def _object(self) -> tuple[dict[str, Any], int] | None:
        """The one that begins here, and its length. A short slice is tried first, as an error costs its length."""
        for most in (2**11, 2**14, 2**18, LONGEST_RECORD):
            self._fill(most)
            text = self.text[self.at : self.at + most]
            try:
                found, length = _parse(text)
                # One that lacks its closing brackets swallows the rest of the file, and is closed by the file's own.
                is_last = len(text) < most and not text[length:].strip()
                is_several = is_last and sum(text.count(f'"{mark}"') for mark in self.wanted[self.key].marks) > 1
                return None if is_several and self.key != TOP else (found, length)
            except json.JSONDecodeError as error:
                if error.pos < len(text) - 10 and not error.msg.startswith("Unterminated"):
                    return None
            except ValueError:  # a number with thousands of digits
                return None
        self.endless += 1
        if self.endless > _MOST_ENDLESS:
            raise InputError(f"{self.name}: its records do not end within {LONGEST_RECORD >> 20} MB. Export it again.")
        return None

    def _peek(self) -> str:
        """Passes spaces and commas, and gives the character after them."""
        while True:
            self.at = _BETWEEN.match(self.text, self.at).end()  # type: ignore[union-attr]
            if self.at < len(self.text) or not self._fill(1):
                return self.text[self.at : self.at + 1]

    def _fill(self, least: int) -> bool:
        """Reads on if less than this lies ahead, and says whether there was more."""
        if len(self.text) - self.at >= least or not (more := self.file.read(max(least, PIECE))):
            return False
        self.text, self.at = self.text[self.at :] + more, 0
        return True


def _last_whole(text: str) -> int:
    """Where the last whole object ends. A brace inside a string misleads it, and then the run does not decode."""
    letters = np.frombuffer(text.rstrip()[:-1].encode("ascii", "replace"), np.uint8)  # never the file's own brace
    braces = np.flatnonzero((letters == ord("{")) | (letters == ord("}")))
    depths = np.where(letters[braces] == ord("{"), 1, -1).cumsum()
    with suppress(IndexError):
        braces = braces[: np.flatnonzero(depths < 0)[0]]  # the array has ended, and so has the object around it
    ends = braces[depths[: len(braces)] == 0]
    return int(ends[-1]) + 1 if len(ends) else 0
