"""A process for long or risky work, so that it neither holds the server's interpreter nor takes it down.

This module imports little, so that a helper can be started before the server has loaded its own libraries.
"""

import importlib
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from pebble import ProcessExpired, ProcessPool

READING_CODE = "dgm.web.backend.work"
FITTING_CODE = "dgm.web.backend.computations"  # SciPy with it, which doubles the time to start

_POLL_SECONDS = 0.05
_RETIRE_AFTER_SECONDS = 20  # of one task; a fresh process gives its memory back
_NICENESS = 10  # pages come first
_KILLED = (-9, -15)  # exit codes after SIGKILL, which is also how memory runs out, and SIGTERM
_CONTEXT = multiprocessing.get_context("spawn")  # forking a process with threads is unsafe

_share: Any = None  # in a helper: the number in shared memory that its progress goes to
started_early: "list[Helper]" = []  # for the reading lane to adopt


class HelperKilledError(Exception):
    pass


class HelperCrashedError(Exception):
    pass


class Helper:
    """A pool of one, so that stopping it is certain and disturbs no other job. For one thread at a time."""

    def __init__(self, preload: str) -> None:
        self._preload = preload
        self._pool: ProcessPool | None = None
        self._share: Any = None

    def start(self) -> ProcessPool:
        """`run` does this for itself; doing it sooner gets the imports out of the way."""
        if self._pool is None or not self._pool.active:
            self.stop()
            if not threading.main_thread().is_alive():
                raise SystemExit  # a process begun now would keep the interpreter from ending
            self._share = _CONTEXT.RawValue("d")
            self._pool = ProcessPool(
                1, initializer=_settle_in, initargs=(self._share, self._preload), context=_CONTEXT
            )
            self._pool.schedule(os.getpid)  # a pool starts with its first task
        return self._pool

    def run(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], watch: Callable[[float], None]
    ) -> Any:
        """`function(*arguments, progress)`. If `watch` raises, the process is gone before this returns."""
        pool, began = self.start(), time.monotonic()
        self._share.value = 0
        future = pool.schedule(_with_progress, (function, *arguments))
        try:
            while not wait([future], _POLL_SECONDS).done:
                watch(self._share.value)
                if not pool.active:
                    raise BrokenProcessPool
            return future.result()
        except (ProcessExpired, BrokenProcessPool) as error:
            self.stop()
            if isinstance(error, ProcessExpired) and error.exitcode not in _KILLED:
                raise HelperCrashedError from error
            raise HelperKilledError from error
        finally:
            if not future.done() or time.monotonic() > began + _RETIRE_AFTER_SECONDS:
                self.stop()

    def stop(self) -> None:
        pool, self._pool = self._pool, None
        if pool is not None:
            pool.stop()  # type: ignore[no-untyped-call]
            pool.join()


def start_reader_early() -> None:
    started_early.append(helper := Helper(READING_CODE))
    helper.start()


def _settle_in(share: Any, preload: str) -> None:
    global _share
    _share = share
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # Pebble's handler would wait for native code to return
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    importlib.import_module(preload)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)


def _with_progress(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments, lambda share: setattr(_share, "value", share))


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
