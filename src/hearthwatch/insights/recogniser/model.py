"""A home's trained recogniser, kept as versioned JSON that is checked when it is read."""

import zlib
from typing import Annotated, Literal

import msgspec
import numpy as np

from hearthwatch.methods.forest import NODE, Forest
from hearthwatch.methods.slices import feature_count
from hearthwatch.model.activities import Activity
from hearthwatch.model.arrays import Ints
from hearthwatch.model.errors import InputError
from hearthwatch.model.sensor import Kind

MOST_LABELS, MOST_SENSORS = 64, 200


class Known(msgspec.Struct, frozen=True):
    """A sensor as it was in training."""

    name: str
    kind: Kind
    room: str
    shows: tuple[str, ...] = ()  # the labels that are badly recognised without it


class Recogniser(msgspec.Struct, frozen=True):
    version: Literal[1]
    labels: Annotated[list[str], msgspec.Meta(min_length=2, max_length=MOST_LABELS + 1)]
    sensors: Annotated[list[Known], msgspec.Meta(min_length=1, max_length=MOST_SENSORS)]
    trusted: list[Activity]  # those that it found well enough on days that it had not seen
    roots: list[int]
    favour: list[float]
    nodes: bytes
    votes: bytes
    checksum: int  # of the last two

    @classmethod
    def of(cls, labels: list[str], sensors: list[Known], trusted: list[Activity], forest: Forest) -> "Recogniser":
        nodes, votes = forest.nodes.tobytes(), forest.votes.tobytes()
        roots, favour = forest.roots.tolist(), forest.favour.tolist()
        return cls(1, labels, sensors, trusted, roots, favour, nodes, votes, zlib.crc32(nodes + votes))

    @property
    def forest(self) -> Forest:
        votes = np.frombuffer(self.votes, np.uint8).reshape(-1, len(self.labels))
        return Forest(np.array(self.roots, np.int64), np.frombuffer(self.nodes, NODE), votes, np.array(self.favour))

    def save(self) -> bytes:
        return msgspec.json.encode(self)


def rooms_of(sensors: list[Known]) -> Ints:
    """A sensor in no known room has one to itself."""
    return np.unique([sensor.room or f"\n{sensor.name}" for sensor in sensors], return_inverse=True)[1]


def load(content: bytes) -> Recogniser:
    try:
        model = msgspec.json.decode(content, type=Recogniser)
        is_whole = model.checksum == zlib.crc32(model.nodes + model.votes)
        if is_whole and model.forest.is_sound(feature_count(rooms_of(model.sensors))):
            return model
    except (msgspec.DecodeError, ValueError, OverflowError, RecursionError):
        pass
    raise InputError(
        "The model of activities is damaged, or from another version. Run `hearthwatch train activities` again."
    )
