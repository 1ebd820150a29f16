"""Work that runs outside the request: once however many ask, and only while someone still does.

Each kind of work queues in a lane of its own, so that a short fit never waits behind a long one or a file.
"""

import os
import queue
import threading
from typing import Any, Literal

from flask_caching.backends import SimpleCache

from dgm.web.backend import helper_process, limits
from dgm.web.backend.helper_process import FITTING_CODE, READING_CODE, Helper
from dgm.web.backend.job_board import JobBoard
from dgm.web.backend.redis_extra import load_celery_workers
from dgm.web.backend.result_store import ResultStore
from dgm.web.backend.tasks import Task
from dgm.web.backend.work import attend

# The quick lane is a thread of the server. The others are helper processes, or for the last two, Celery's.
Lane = Literal["quick", "reading", "medium", "long"]

_QUICK_SECONDS = 1.2  # about what it takes to start a helper and hand it a fit
_MEDIUM_SECONDS = 20
_FEWEST_READERS = 2  # so that one slow file does not hold up everyone's uploads
_MOST_QUEUED = 100  # in each lane
_MOST_NOTES = 10_000


class PendingError(Exception):
    """The result is on its way: ask again."""

    def __init__(self, task: Task[Any], share: float | None) -> None:
        self.key, self.share = task.key, share or 0
        self.is_computing = task.settings is not None  # and not reading
        self.activity = "Waiting for its turn" if share is None else task.activity


def lane_for(seconds: float) -> Lane:
    # A thread cannot be stopped from outside, so it only gets what will end within the time limit.
    if seconds < min(_QUICK_SECONDS, limits.seconds_per_task()):
        return "quick"
    return "medium" if seconds < _MEDIUM_SECONDS else "long"


class Jobs:
    def __init__(self, store: ResultStore) -> None:
        self._store, self._board = store, JobBoard(SimpleCache(threshold=_MOST_NOTES))
        self._helpers_per_lane = limits.helpers_per_lane()
        self._unfinished: dict[str, threading.Event] = {}
        self._queues: dict[Lane, queue.SimpleQueue[str]] = {}
        self._idle: dict[Lane, queue.LifoQueue[Helper | None]] = {}
        self._lock = threading.Lock()
        url = os.environ.get("DGM_REDIS_URL")
        self._workers = load_celery_workers()(url) if url else None

    def start(self, task: Task[Any], lane: Lane, patience: float) -> None:
        """Returns once the result may be in the store; else raises PendingError, or the task's error."""
        if self._workers and lane in ("medium", "long") and task.key not in self._unfinished:
            is_theirs, share = self._workers.ask(task, lane)
            if is_theirs:
                raise PendingError(task, share)
            if self._store.get(task.key) is not None:
                return
        self._board.want(task)
        finished = self._enqueue(task, lane)
        if not finished.wait(patience if lane in ("quick", "reading") else 0):
            raise PendingError(task, self._board.share(task.key))
        self._board.raise_failure(task.key)

    def cancel(self, key: str) -> None:
        """The job stops in a moment, unless someone asks for it again."""
        self._board.cancel(key)
        if self._workers:
            self._workers.cancel(key)

    def warm_up(self, lane: Literal["reading", "medium"] = "medium") -> None:
        """Start a helper ahead of need: its imports take longer than most fits and most files."""
        if self._workers and lane == "medium":
            return
        with self._lock:
            self._open(lane)
        try:
            helper = self._idle[lane].get_nowait()
        except queue.Empty:  # all are at work
            return
        try:
            assert helper is not None
            helper.start()
        finally:
            self._idle[lane].put(helper)

    def _enqueue(self, task: Task[Any], lane: Lane) -> threading.Event:
        with self._lock:
            if task.key not in self._unfinished:
                self._open(lane)
                if self._queues[lane].qsize() >= _MOST_QUEUED:
                    raise PendingError(task, None)
                self._unfinished[task.key] = threading.Event()
                self._queues[lane].put(task.key)
            return self._unfinished[task.key]

    def _open(self, lane: Lane) -> None:
        """Not before it is needed, so that servers that fork can preload the app."""
        if lane in self._queues:
            return
        # The helper that worked last is taken first, so that a second starts only when both are needed.
        self._queues[lane], self._idle[lane] = queue.SimpleQueue(), queue.LifoQueue()
        for helper in self._helpers_for(lane):
            self._idle[lane].put(helper)
            threading.Thread(target=self._serve, args=[lane], daemon=True).start()

    def _helpers_for(self, lane: Lane) -> list[Helper | None]:
        if lane == "quick":
            return [None]
        if lane != "reading":
            return [Helper(FITTING_CODE) for _ in range(self._helpers_per_lane)]
        readers = max(self._helpers_per_lane, _FEWEST_READERS)
        helpers: list[Helper | None] = [Helper(READING_CODE) for _ in range(readers)]
        if helper_process.started_early:
            helpers[-1] = helper_process.started_early.pop()
        return helpers

    def _serve(self, lane: Lane) -> None:
        while True:
            key = self._queues[lane].get()
            helper = self._idle[lane].get()
            attend(key, self._board, self._store, helper)
            self._idle[lane].put(helper)
            with self._lock:
                self._unfinished.pop(key).set()
