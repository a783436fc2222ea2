"""Lines as text: Google's Encoded Polyline Algorithm Format, to five decimal places (about a metre)."""

from collections.abc import Sequence

import numpy as np

from hearthwatch.model.arrays import Floats, Ints

PER_DEGREE = 1e5
_BITS, _MORE, _OFFSET = 5, 0x20, 63


def encode(line: Floats) -> str:
    """`line` has a row of latitude and longitude for each point.

    >>> encode(np.array([[38.5, -120.2], [40.7, -120.95]]))
    '_p~iF~ps|U_ulLnnqC'
    """
    steps: Ints = np.diff(np.rint(line * PER_DEGREE), axis=0, prepend=0).astype(np.int64).ravel()
    letters = bytearray()
    for number in ((steps << 1) ^ (steps >> 63)).tolist():
        while number >= _MORE:
            letters.append((_MORE | number % _MORE) + _OFFSET)
            number >>= _BITS
        letters.append(number + _OFFSET)
    return letters.decode()


def decode(text: str) -> Floats:
    """The inverse of `encode`."""
    return decode_all([text])[0] if text else np.zeros((0, 2))


def decode_all(texts: Sequence[str]) -> tuple[Floats, Ints]:
    """The points of several lines, none of them empty, and the row at which each line ends."""
    chunks = np.frombuffer("".join(texts).encode(), np.uint8).astype(np.int64) - _OFFSET
    ends, text_ends = np.flatnonzero(chunks < _MORE) + 1, np.cumsum([len(text) for text in texts])
    numbers_by = ends.searchsorted(text_ends, "right")
    if (
        chunks.min() < 0
        or chunks.max() >= 2 * _MORE
        or (chunks[text_ends - 1] >= _MORE).any()
        or (numbers_by % 2).any()
    ):
        raise ValueError("This is not an encoded polyline.")
    starts, rows = np.append(0, ends[:-1]), numbers_by // 2
    place = np.arange(len(chunks)) - starts.repeat(ends - starts)
    numbers = np.add.reduceat(chunks % _MORE << _BITS * place, starts)
    sums = ((numbers >> 1) ^ -(numbers & 1)).reshape(-1, 2).cumsum(axis=0)
    carried = np.vstack(([0, 0], sums[rows[:-1] - 1])).repeat(np.diff(rows, prepend=0), axis=0)
    return (sums - carried) / PER_DEGREE, rows
