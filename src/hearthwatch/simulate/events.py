"""What there was to sense in a home: movements in rooms, and uses of things."""

import numpy as np
import polars as pl

from hearthwatch.simulate.routine import Diary, Visit

MOTION_REST_S = 61  # a battery motion sensor is blind for this long after it fires


def events(diary: Diary, rng: np.random.Generator) -> pl.DataFrame:
    """A row for each event: `source`, a room or a thing, and `at`, in seconds since 1970."""
    visits = pl.DataFrame(diary.visits, schema=Visit._fields, orient="row")
    start, end, liveliness = (visits[column].to_numpy() for column in ("start", "end", "liveliness"))
    step = MOTION_REST_S + 6
    chances = np.ceil((end - start) / step).astype(np.int64)
    visit = np.repeat(np.arange(len(visits)), chances)
    nth = np.arange(len(visit)) - np.repeat(np.cumsum(chances) - chances, chances)
    # Walking in is always seen.
    seen = (nth == 0) | (rng.random(len(visit)) < liveliness[visit])
    visit, nth = visit[seen], nth[seen]
    at = start[visit] + nth * step + rng.uniform(0, 5, len(visit))
    movements = pl.DataFrame({"source": visits["room"].gather(visit), "at": at})
    return pl.concat([movements, pl.DataFrame(diary.touches, schema=movements.schema, orient="row")])


def at_the_door(at: float, *, arriving: bool) -> pl.DataFrame:
    """Someone comes in or goes out by the front door."""
    return pl.DataFrame({"source": ["front door", "Hall"], "at": [at, at + (5 if arriving else -20)]})
