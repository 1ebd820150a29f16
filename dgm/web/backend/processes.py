"""A helper process for long work, so that it neither holds the server's interpreter nor takes it down."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

from dgm.errors import DgmError
from dgm.web.backend.caches import open_cache
from dgm.web.backend.shelf import Shelf
from dgm.web.backend.tasks import Task
from dgm.web.backend.work import WorkerLostError, produce

_REPORT_SECONDS = 0.05
_RETIRE_AFTER_SECONDS = 20  # of one task; a fresh process gives its memory back


class Helper:
    """Used by one thread at a time. The process starts on first use, and again after it has been lost."""

    def __init__(self) -> None:
        self._process: Any = None
        self._pipe: Any = None

    def run(self, task: Task, progress: Callable[[float], None]) -> Any:
        """The result if the cache would not take it, else None. `progress` may raise, to stop the work."""
        self.start()
        began, share = time.monotonic(), 0.0
        try:
            self._pipe.send(task)
            while True:
                if self._pipe.poll(4 * _REPORT_SECONDS):
                    kind, value = self._pipe.recv()
                    if kind != "progress":
                        break
                    share = value
                progress(share)
        except (EOFError, OSError):
            self._stop()
            raise WorkerLostError from None
        except BaseException:
            self._stop()
            raise
        if time.monotonic() - began > _RETIRE_AFTER_SECONDS:
            self._stop()
        if kind == "error":
            raise value
        return value

    def start(self) -> None:
        if self._process is not None and self._process.is_alive():
            return
        context = multiprocessing.get_context("spawn")  # forking a process with threads is unsafe
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=[theirs], name="dgm helper", daemon=True)
        self._process.start()
        theirs.close()

    def _stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


def _work(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the server's to handle
    if hasattr(os, "nice"):
        os.nice(10)  # pages come first
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    cache, reported = open_cache(), 0.0

    def progress(share: float) -> None:
        nonlocal reported
        if time.monotonic() > reported + _REPORT_SECONDS:
            reported = time.monotonic()
            pipe.send(("progress", share))

    while True:
        try:
            task, shelf = pipe.recv(), Shelf(cache)
        except EOFError:
            return
        try:
            produce(task, shelf, progress)
            pipe.send(("done", shelf.unstored(task.key)))
        except DgmError as error:
            pipe.send(("error", error))


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
