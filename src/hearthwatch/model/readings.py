"""One person's readings, as columns."""

from dataclasses import dataclass

from hearthwatch.model.arrays import Floats, Ints


@dataclass(frozen=True, slots=True)
class Readings:
    time: Floats  # seconds since 1970, UTC, in order
    sensor: Ints  # positions in `names`
    value: Floats  # 1 for on or open, 0 for off or closed, NaN for a bare activation
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice) -> "Readings":
        return Readings(self.time[rows], self.sensor[rows], self.value[rows], self.names)
