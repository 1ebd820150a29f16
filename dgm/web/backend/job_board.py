"""Where those who want a result meet whoever computes it: progress, failure and cancelling are notes here.

The board is a Flask-Caching cache: in the server's memory for its own lanes, in Redis for Celery's.
Every note expires, so nothing is owed when a process dies: the next request asks again.
"""

from typing import Any

from flask_caching.backends.base import BaseCache

from dgm.errors import DgmError
from dgm.web.backend.tasks import Task

WANTED_SECONDS = 15  # after the last request for it, a job is given up
CANCEL_SECONDS = 2  # time enough for anyone else who is waiting to ask again
_NEWS_SECONDS = 5  # how long progress, an error or a message to the workers counts as current
_ATTEMPTS_SECONDS = 600


class JobBoard:
    def __init__(self, cache: BaseCache) -> None:
        self._cache = cache

    # For those who want a result.

    def want(self, task: Task[Any]) -> None:
        """Raises the task's error, if it has just failed."""
        self.raise_failure(task.key)
        self._cache.set(f"{task.key}/wanted", task, WANTED_SECONDS)

    def raise_failure(self, key: str) -> None:
        if failure := self._cache.get(f"{key}/failure"):
            raise failure

    def cancel(self, key: str) -> None:
        if task := self.wanted(key):
            self._cache.set(f"{key}/wanted", task, CANCEL_SECONDS)

    def share(self, key: str) -> float | None:
        """How much is done; None if nobody is at work on it."""
        share: float | None = self._cache.get(f"{key}/share")
        return share

    def has_succeeded(self, key: str) -> bool:
        return bool(self._cache.has(f"{key}/succeeded"))

    def needs_sending(self, key: str) -> bool:
        """True once in a while, for as long as no worker has taken it."""
        if self.share(key) is not None or self._cache.has(f"{key}/sent"):
            return False
        self._cache.set(f"{key}/sent", True, _NEWS_SECONDS)
        return True

    # For whoever computes it.

    def wanted(self, key: str) -> Task[Any] | None:
        task: Task[Any] | None = self._cache.get(f"{key}/wanted")
        return task

    def report(self, key: str, share: float) -> bool:
        """Whether it is still wanted."""
        self._cache.set(f"{key}/share", share, _NEWS_SECONDS)
        return bool(self._cache.has(f"{key}/wanted"))

    def count_attempt(self, key: str) -> int:
        """The number of this attempt, among those since the job last came to an orderly end."""
        attempt: int = (self._cache.get(f"{key}/attempts") or 0) + 1
        self._cache.set(f"{key}/attempts", attempt, _ATTEMPTS_SECONDS)
        return attempt

    def succeed(self, key: str) -> None:
        self._cache.set(f"{key}/succeeded", True, WANTED_SECONDS)

    def fail(self, key: str, error: DgmError) -> None:
        self._cache.set(f"{key}/failure", error, _NEWS_SECONDS)

    def close(self, key: str) -> None:
        for note in ("wanted", "sent", "attempts", "share"):
            self._cache.delete(f"{key}/{note}")
