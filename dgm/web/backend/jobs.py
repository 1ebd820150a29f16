"""Work that runs outside the request: once however many ask, and only while someone still does.

There are three lanes, so that quick work never queues behind slow. The quick lane is a thread of the
server; the others are helper processes or, with Redis, Celery workers.
"""

import os
import queue
import threading
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass, field

from dgm.errors import DgmError
from dgm.web.backend.caches import SharedCache
from dgm.web.backend.processes import Helper
from dgm.web.backend.shelf import Shelf
from dgm.web.backend.tasks import ACTIVITIES, Lane, Task
from dgm.web.backend.work import CancelledError, WorkerLostError, produce

WANTED_SECONDS = 15  # after the last request for it, a job is given up
CANCEL_SECONDS = 1.5  # time enough for anyone else who is waiting to ask again
ATTEMPTS = 3
_QUEUED = 100  # in each lane
_RESULT_SECONDS = 5  # how long a finished job, or its error, is remembered


class PendingError(Exception):
    """The result is on its way: ask again."""

    def __init__(self, task: Task, share: float | None) -> None:
        self.key, self.share = task.key, share or 0
        self.activity = "Waiting for its turn" if share is None else ACTIVITIES[task.kind]


@dataclass(eq=False)
class _Job:
    task: Task
    wanted_until: float = 0
    share: float | None = None  # None while it is queued
    finished: float = float("inf")
    outcome: Future[None] = field(default_factory=Future)

    def report(self, share: float) -> None:
        self.share = share
        if time.monotonic() > self.wanted_until:
            raise CancelledError


class Jobs:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._jobs: dict[str, _Job] = {}
        self._lanes: dict[Lane, queue.SimpleQueue[_Job]] = {}
        self._lock = threading.Lock()
        self._team = None
        if isinstance(shelf.cache, SharedCache):
            from dgm.web.backend.team import Team  # brings Celery with it

            self._team = Team(shelf.cache)

    def start(self, task: Task, lane: Lane, patience: float) -> None:
        """Returns once the result may be on the shelf; else raises PendingError, or the task's error."""
        if self._team and lane != "quick" and task.key not in self._jobs:
            report = self._team.ask(task, lane, WANTED_SECONDS, ATTEMPTS)
            if report.is_taken:
                raise PendingError(task, report.share)
        job = self._ask(task, lane)
        if not wait([job.outcome], patience if lane == "quick" else 0).done:
            raise PendingError(task, job.share)
        job.outcome.result()
        self._forget(job)

    def cancel(self, key: str) -> None:
        if job := self._jobs.get(key):
            job.wanted_until = time.monotonic() + CANCEL_SECONDS
        elif self._team:
            self._team.cancel(key, CANCEL_SECONDS)

    def _ask(self, task: Task, lane: Lane) -> _Job:
        now = time.monotonic()
        with self._lock:
            self._jobs = {key: job for key, job in self._jobs.items() if now < job.finished + _RESULT_SECONDS}
            self._open(lane)
            job = self._jobs.get(task.key) or _Job(task)
            job.wanted_until = now + WANTED_SECONDS
            if task.key not in self._jobs:
                if self._lanes[lane].qsize() >= _QUEUED:
                    raise PendingError(task, None)
                self._jobs[task.key] = job
                self._lanes[lane].put(job)
        return job

    def warm_up(self) -> None:
        """Start a helper ahead of need: its imports take longer than most fits."""
        if not self._team:
            with self._lock:
                self._open("medium")

    def _open(self, lane: Lane) -> None:
        """Not before it is needed, so that servers that fork can preload the app."""
        if lane not in self._lanes:
            self._lanes[lane] = queue.SimpleQueue()
            for _ in range(1 if lane == "quick" else int(os.environ.get("DGM_WORKERS") or 1)):
                threading.Thread(target=self._serve, args=[lane], daemon=True).start()

    def _forget(self, job: _Job) -> None:
        with self._lock:
            if self._jobs.get(job.task.key) is job:
                del self._jobs[job.task.key]

    def _serve(self, lane: Lane) -> None:
        helper = None if lane == "quick" else Helper()
        if helper:
            helper.start()
        while True:
            job = self._lanes[lane].get()
            try:
                job.report(0)
                self._run(job, helper)
                job.outcome.set_result(None)
            except CancelledError:
                self._forget(job)
                job.outcome.set_result(None)
            except Exception as error:
                if not isinstance(error, DgmError):
                    error.add_note(f"while working on {job.task}")
                job.outcome.set_exception(error)
            job.finished = time.monotonic()

    def _run(self, job: _Job, helper: Helper | None) -> None:
        if helper is None:
            produce(job.task, self._shelf, job.report)
            return
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                if (unstored := helper.run(job.task, job.report)) is not None:
                    self._shelf.hold(job.task.key, unstored)
                return
            except WorkerLostError:
                if not attempts_left:
                    raise
