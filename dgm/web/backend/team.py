"""Long work for several servers: Celery workers do it, and everyone meets in Redis.

Nothing is ever owed. A message only says "this is wanted"; if it, a worker or Redis itself is lost,
the notes about the job expire, and the next request for the result sends another.
"""

import time
from typing import Any, NamedTuple

from celery import Celery
from kombu.exceptions import KombuError

from dgm.errors import DgmError
from dgm.web.backend.caches import LOCK_SECONDS, SharedCache, open_cache
from dgm.web.backend.shelf import Shelf
from dgm.web.backend.tasks import Lane, Task
from dgm.web.backend.work import CancelledError, WorkerLostError, produce, time_limit

_REPORT_SECONDS = 0.1
_UNSTORABLE = "unstorable"


class Report(NamedTuple):
    is_taken: bool  # if not, the server must do the work itself
    share: float | None = None


def celery_app(url: str) -> Celery:
    app = Celery("dgm", broker=url, set_as_current=False)
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        task_time_limit=time_limit() + 120,  # for work that hangs between two reports of progress
        worker_prefetch_multiplier=1,
        worker_max_memory_per_child=1024**2,  # kilobytes
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    app.task(name="dgm.work")(work)
    return app


class Team:
    def __init__(self, cache: SharedCache) -> None:
        self._cache, self._celery = cache, celery_app(cache.url)
        self._celery.conf.broker_transport_options = {
            "max_retries": 0,
            "socket_connect_timeout": 1,
            "socket_timeout": 3,
        }

    def ask(self, task: Task, lane: Lane, seconds: int, attempts: int) -> Report:
        cache, key = self._cache, task.key
        with cache.tolerant():
            if not cache.set(f"{key}/wanted", task, seconds):
                return Report(False)
            if failure := cache.get(f"{key}/failure"):
                if failure == _UNSTORABLE:
                    return Report(False)
                raise failure
            if cache.is_locked(key):
                return Report(True, cache.get(f"{key}/share") or 0)
            if int(cache.client.get(f"dgm:{key}/attempts") or 0) >= attempts:
                raise WorkerLostError
            if cache.add(f"{key}/sent", True, LOCK_SECONDS):
                try:
                    self._celery.send_task("dgm.work", [key], queue=f"dgm-{lane}", expires=4 * seconds)
                except KombuError:
                    return Report(False)
            return Report(True)
        return Report(False)

    def cancel(self, key: str, seconds: float) -> None:
        with self._cache.tolerant():
            self._cache.client.pexpire(f"dgm:{key}/wanted", round(1000 * seconds))


def work(key: str) -> None:
    cache = open_cache()
    assert isinstance(cache, SharedCache)
    shelf, reported, attempts = Shelf(cache), 0.0, f"dgm:{key}/attempts"
    with cache.tolerant():
        task: Any = cache.get(f"{key}/wanted")
        if task is None or cache.is_locked(key) or cache.has(key):
            return

        def progress(share: float) -> None:
            nonlocal reported
            if not reported:  # the lock is ours; only a worker that dies leaves its attempt counted
                cache.client.pipeline().incr(attempts).expire(attempts, 600).execute()
            if time.monotonic() > reported + _REPORT_SECONDS:
                reported = time.monotonic()
                if not (cache.has(f"{key}/wanted") and cache.set(f"{key}/share", share, 60)):
                    raise CancelledError

        try:
            produce(task, shelf, progress)
            if shelf.unstored(key) is not None:
                cache.set(f"{key}/failure", _UNSTORABLE, 600)
        except DgmError as error:
            cache.set(f"{key}/failure", error, LOCK_SECONDS)
        except CancelledError:
            pass
        cache.client.delete(attempts, f"dgm:{key}/sent", f"dgm:{key}/share")
