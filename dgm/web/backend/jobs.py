"""Work that runs outside the request, once however many ask for it."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from filelock import FileLock

from dgm import folders
from dgm.web.backend.shelf import Shelf
from dgm.web.backend.tasks import ACTIVITIES, Task


class PendingError(Exception):
    """The result is on its way: ask again."""

    def __init__(self, activity: str, share: float) -> None:
        self.activity, self.share = activity, share


class Jobs:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._pool = ThreadPoolExecutor(2)
        self._running: dict[str, Future[Any]] = {}
        self._progress: dict[str, float] = {}
        self._lock = threading.Lock()

    def result(self, task: Task, patience: float) -> Any:
        with self._lock:
            if task.key not in self._running:
                self._running[task.key] = self._pool.submit(self._compute, task)
            job = self._running[task.key]
        if not wait([job], patience).done:
            raise PendingError(ACTIVITIES[task.kind], self._progress.get(task.key, 0))
        with self._lock:
            self._running.pop(task.key, None)
        return job.result()

    def _compute(self, task: Task) -> Any:
        with FileLock(folders.private("locks") / task.key):
            if (result := self._shelf.get(task.key)) is None:
                result = task.compute(self._compute, lambda share: self._progress.update({task.key: share}))
                self._shelf.put(task.key, result)
        return result
