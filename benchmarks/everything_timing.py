"""How `everything.py` takes a time and a peak of memory, and where it keeps them."""

import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

import hearthwatch

REPEATS, ENOUGH_SECONDS, SAMPLE_EVERY = 5, 0.5, 0.02


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Work(NamedTuple):
    """A call, and the processes whose memory it uses."""

    call: object
    processes: object = lambda: [psutil.Process()]
    repeats: int = REPEATS
    takes_every_core: bool = False

    def cost(self):
        costs = []
        while len(costs) < self.repeats and sum(cost.seconds for cost in costs) < ENOUGH_SECONDS:
            before, cost = _prepared(), self._watched()
            if self.repeats == 1 or _prepared() == before:
                costs.append(cost)
        if self.takes_every_core:  # watching its memory would take a share of one
            return min(costs)._replace(seconds=min(self._seconds() for _ in range(3)))
        return min(costs)

    def _seconds(self):
        began = time.perf_counter()
        self.call()
        return time.perf_counter() - began

    def _watched(self):
        done, sizes = threading.Event(), []

        def sample():
            with suppress(psutil.Error):  # one may end meanwhile
                sizes.append(sum(map(_shared_out if self.takes_every_core else _resident, self.processes())))

        def keep_sampling():
            while not done.wait(SAMPLE_EVERY if any(sizes) else SAMPLE_EVERY / 4):
                sample()

        (sampler := threading.Thread(target=keep_sampling)).start()
        try:
            took = self._seconds()
        finally:
            done.set()
            sampler.join()
        sample()
        return Cost(took, max(*sizes, 1) / 1e6)


def _resident(process):
    return process.memory_info().rss


def _shared_out(process):
    """Forked workers share most of their pages, and each is counted once."""
    return process.memory_full_info().pss


def family(process):
    return [process, *process.children(recursive=True)]


def python(*arguments, before=lambda: None, repeats=REPEATS, env=None, takes_every_core=False):
    """A whole process. `before` clears away what an earlier run left."""
    running = []

    def call():
        before()
        command = [sys.executable, *map(str, arguments)]
        with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, env=env) as process:
            running[:] = [process]
            said = process.communicate()[1]
            running.clear()
        if process.returncode:
            raise RuntimeError(said[-300:])

    return Work(call, lambda: [one for process in running for one in family(process)], repeats, takes_every_core)


def command(*arguments, **options):
    return python("-m", "hearthwatch", *arguments, **options)


class Baseline:
    """Timed when it is first needed."""

    def __init__(self, name, work):
        self.name, self._work, self._cost = name, work, None

    def cost(self):
        self._cost = self._cost or self._work.cost()
        return self._cost


class Sheet:
    def __init__(self, only):
        self.rows, self.failures, self.size, self._only = {}, [], None, re.compile(only)

    def wants(self, feature):
        return bool(self._only.search(feature))

    def time(self, interface, feature, work, baseline):
        if not self.wants(feature):
            return
        with self.noting_failure(f"{interface}, {feature}"):
            costs = work.cost(), baseline.cost()
            self.rows.setdefault((interface, feature, baseline.name), {})[self.size] = costs

    @contextmanager
    def noting_failure(self, what):
        """The other figures are still wanted, and the run ends as a failure."""
        try:
            yield
        except Exception as error:
            self.failures.append(f"{what}, {self.size} failed: {error!r}")


_CACHES = list(Path(hearthwatch.__file__).parent.glob("*/"))


def _prepared():
    """A run that adds to them spent time on compiling or, in this process, on importing."""
    return sum(1 for package in _CACHES for _ in package.glob("__pycache__/*.nbc")), len(sys.modules)
