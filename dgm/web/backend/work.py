"""Doing a task once and shelving its result: the same in a thread, a process or a Celery worker."""

import os
import time
from typing import Any

from dgm.analysis.estimates import Progress
from dgm.errors import DgmError, InputError, LimitError
from dgm.web.backend.shelf import LostSliceError, Shelf
from dgm.web.backend.tasks import Task


class CancelledError(Exception):
    """Nobody is waiting for this result any more."""


class WorkerLostError(DgmError):
    def __init__(
        self, message: str = "the computation stopped several times, perhaps for lack of memory"
    ) -> None:
        super().__init__(message)


def time_limit() -> float:
    try:
        return float(os.environ.get("DGM_FIT_SECONDS") or 900)
    except ValueError:
        raise InputError("DGM_FIT_SECONDS must be a number") from None


def produce(task: Task, shelf: Shelf, progress: Progress) -> Any:
    with shelf.cache.lock(task.key):
        if (result := shelf.get(task.key)) is not None:
            return result
        deadline = time.monotonic() + time_limit()

        def checked(share: float) -> None:
            if time.monotonic() > deadline:
                raise LimitError(
                    f"this takes longer than the server's limit of {time_limit():,.0f} seconds; "
                    "choose a longer period, or use the dgm command"
                )
            progress(share)

        def compute() -> Any:
            return task.compute(lambda needed: produce(needed, shelf, checked), checked)

        progress(0)
        try:
            result = compute()
        except LostSliceError:  # of its events, which the second attempt reads again
            result = compute()
        shelf.put(task.key, result)
        if not all(file.path.exists() for file in task.source.files):  # the upload was deleted meanwhile
            shelf.forget_all_of(task.source.name)
        return result
