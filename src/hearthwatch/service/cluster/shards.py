"""Which worker steps whom. It only saves work: a step gives the same result on any worker, or on two."""

import hashlib
import math
from functools import lru_cache

SLOTS = 256  # a person's is their id modulo this; enough to share evenly among dozens of workers


@lru_cache(1)
def share_out(workers: frozenset[str]) -> dict[str, tuple[int, ...]]:
    """Rendezvous hashing with a cap, so that shares are even and few people move when a worker joins or leaves."""
    shares: dict[str, list[int]] = {worker: [] for worker in workers}
    most, taken = math.ceil(SLOTS / max(len(workers), 1)), set()
    pairs = [(worker, slot) for worker in workers for slot in range(SLOTS)]
    for worker, slot in sorted(pairs, key=lambda pair: hashlib.sha256(repr(pair).encode()).digest()):
        if slot not in taken and len(shares[worker]) < most:
            shares[worker].append(slot)
            taken.add(slot)
    return {worker: tuple(sorted(slots)) for worker, slots in shares.items()}
