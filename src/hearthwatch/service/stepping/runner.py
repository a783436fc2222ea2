"""Runs the steps that are due: in this process for a household, and in a compiled worker when there is more to do."""

import logging
import math
import time

from hearthwatch.methods.compiled import is_interpreting
from hearthwatch.model.clock import DAY
from hearthwatch.service.coverage.pulse import Pulse
from hearthwatch.service.stepping.step import Stepper
from hearthwatch.service.stepping.worker import Worker, WorkerDiedError
from hearthwatch.store import monitors
from hearthwatch.store.duties import Duty

AT_A_TIME = 8  # people, in this process; if more are due, the worker chooses for itself
# Load is the time spent stepping, fading by e in LOAD_FADES seconds. So a load of 10 is half of a core.
LOAD_FADES, HEAVY_LOAD, LIGHT_LOAD = 20.0, 10.0, 0.5
HEAVY_BACKLOG, HEAVY_REPLAY = 20_000, 90 * DAY  # either takes plain Python a second or two
GATHERS_FOR = 0.15  # seconds, as are the rest
WORKER_STARTS_IN = 3.0  # unless it has to compile
WORKER_STAYS = 30.0

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, pulse: Pulse, duty: Duty, keeps_worker: bool) -> None:
        self.db, self.pulse, self.duty, self.keeps_worker = pulse.db, pulse, duty, keeps_worker
        self.steps = 0
        self._stepper = Stepper(self.db, most_days=2) if is_interpreting() else Stepper(self.db)
        self._worker: Worker | None = None
        self._started_at = -math.inf
        self._uploading: dict[int, float] = {}  # since when
        self._load, self._load_at = 0.0, time.monotonic()

    def expect_more(self, person: int) -> None:
        """An upload has come, and it is likely to go on."""
        self._uploading.setdefault(person, time.monotonic())

    def run(self, is_live: bool = False) -> bool:
        """Steps some of those who are due, and says whether there were any.

        A run that `is_live`, as in the service's loop, lets uploads gather for a moment, since one large step costs
        far less than many small ones. It leaves the steps to any other process that has the duty.
        """
        if is_live and not self.duty.is_ours():
            self.close()
            self._uploading.clear()
            self.pulse.stand_by(self.pulse.clock())
            return False
        now = self.pulse.clock()
        if self.pulse.take(now, is_live):
            return True  # the gap has made others due
        with self.db.read() as connection:
            due = monitors.due(connection, now, AT_A_TIME)
        if not due:
            self.pulse.caught_up()
        began = time.monotonic()
        is_heavy = sum(one.backlog for one in due) > HEAVY_BACKLOG or any(one.behind > HEAVY_REPLAY for one in due)
        self._staff(began, is_heavy)
        is_starting = self._worker and not self._worker.is_ready and began - self._started_at < WORKER_STARTS_IN
        waiting = set()
        for person, backlog, behind, _ in due:
            is_upload = backlog > monitors.UPLOAD
            is_gathering = is_upload and began - self._uploading.get(person, -math.inf) < GATHERS_FOR
            if is_gathering or (is_starting and (is_upload or behind > 7 * DAY)):
                waiting.add(person)
            else:
                self._uploading.pop(person, None)
        people = [one.person for one in due if not (is_live and one.person in waiting)]
        if people and self._worker and self._worker.is_ready:
            self._hand_over(self._worker, None if len(people) >= AT_A_TIME else people, now)
        elif people:
            self._stepper.step_many(people, now)
            self.steps += len(people)
        self._load += time.monotonic() - began if people else 0.0
        return bool(people)

    def close(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None

    def _hand_over(self, worker: Worker, people: list[int] | None, now: float) -> None:
        try:
            self.steps += worker.step(people, now)
        except WorkerDiedError:
            log.error("The worker died. Its steps will be run again.")
            self.close()

    def _staff(self, moment: float, is_heavy: bool) -> None:
        self._load, self._load_at = self._load * math.exp((self._load_at - moment) / LOAD_FADES), moment
        is_settled = moment - self._started_at > WORKER_STAYS  # so that one that keeps dying is seldom started
        if self._worker:
            is_idle = self._worker.is_ready and is_settled and self._load < LIGHT_LOAD and not self.keeps_worker
            if (is_idle and not is_heavy) or not self._worker.is_alive:
                self.close()
        elif is_interpreting() and is_settled and (is_heavy or self.keeps_worker or self._load > HEAVY_LOAD):
            self._worker, self._started_at = Worker(str(self.db.path or self.db.address)), moment
