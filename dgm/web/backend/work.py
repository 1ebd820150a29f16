"""Seeing a job through. Progress, cancelling, the time limit and retries are the same wherever it runs."""

import logging
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from dgm.errors import DataUnavailableError, DgmError, LimitError
from dgm.web.backend import limits
from dgm.web.backend.helper_process import Helper, HelperCrashedError, HelperKilledError
from dgm.web.backend.job_board import JobBoard
from dgm.web.backend.result_store import ResultStore
from dgm.web.backend.source_reader import NotReadError, SourceReader, blame_file
from dgm.web.backend.tasks import Task

ATTEMPTS = 3
_REPORT_SECONDS = 0.1
_Progress = Callable[[float], object]


class UnexpectedError(DgmError):
    """A fault of dgm's own, or of a library's. Its traceback is in the log."""


class _CancelledError(Exception):
    """Nobody is waiting for this result any more."""


def attend(key: str, board: JobBoard, store: ResultStore, helper: Helper | None) -> None:
    """Do the job if it is still wanted, in `helper` or else in this thread, and post how it ended."""
    task = board.wanted(key)
    if task is None or board.share(key) is not None:
        return
    watch = _Watch(task, board)
    try:
        watch(0)
        with store.working_on(key, while_waiting=lambda: watch(0)) as scratch:
            if store.get(key) is None:
                watch.start_clock()
                unstored = _attempts(task, board, store, helper, scratch, watch)
                if unstored is not None:
                    store.hold(key, unstored)
        board.succeed(key)
    except _CancelledError:
        pass
    except DgmError as error:
        board.fail(key, error)
    except Exception as error:  # such as no room for another process
        board.fail(key, _logged(error, task))
    finally:
        if task.source.is_deleted:
            store.forget(task.source.name)
        board.close(key)


class _Watch:
    """Takes a job's progress, and raises to stop it."""

    def __init__(self, task: Task[Any], board: JobBoard) -> None:
        self._task, self._board = task, board
        self._deadline, self._next_report = float("inf"), 0.0

    def start_clock(self) -> None:
        self._deadline = time.monotonic() + limits.seconds_per_task()

    def __call__(self, share: float) -> None:
        now = time.monotonic()
        if now > self._deadline:
            advice = "choose a longer period, or use" if self._task.settings else "use"
            raise LimitError(
                f"{self._task.activity.lower()} takes longer than the server's limit of "
                f"{limits.seconds_per_task():,g} seconds; {advice} the dgm command"
            )
        if now >= self._next_report:
            self._next_report = now + _REPORT_SECONDS
            if self._task.source.is_deleted:
                raise DataUnavailableError("These data have been deleted.")
            if not self._board.report(self._task.key, share):
                raise _CancelledError


def _attempts(
    task: Task[Any], board: JobBoard, store: ResultStore, helper: Helper | None, scratch: Path, watch: _Watch
) -> Any:
    """Another try is worth it if the process was killed from outside, or a file can be left out."""
    if helper is None:
        return _produce(task, store, watch, None)
    while board.count_attempt(task.key) <= ATTEMPTS:
        try:
            return helper.run(_produce_in_helper, (task, store, scratch), watch)
        except HelperKilledError:
            continue
        except HelperCrashedError:
            if blame_file(store, scratch):
                continue
            if task.settings is None:
                raise DgmError(
                    "the reader crashed on these files, which may be damaged or too large for this server; "
                    "try saving them again, as CSV"
                ) from None
            raise UnexpectedError(f"{task.activity.lower()} crashed") from None
    raise DgmError(f"{task.activity.lower()} was stopped {ATTEMPTS} times, perhaps for lack of memory")


def _produce_in_helper(task: Task[Any], store: ResultStore, scratch: Path, progress: _Progress) -> Any:
    tempfile.tempdir = str(scratch)  # whatever is unpacked goes with the job, even if this process is killed
    try:
        return _produce(task, store, progress, scratch)
    finally:
        tempfile.tempdir = None


def _produce(task: Task[Any], store: ResultStore, progress: _Progress, scratch: Path | None) -> Any:
    """Computes and stores the result. Returns it only if the disk would not take it."""
    try:
        with closing(SourceReader(store, task.source, scratch)) as source_reader:
            result = task.compute(source_reader, progress)
        return None if store.write(task.key, result) else result
    except NotReadError:
        raise _CancelledError from None  # the next request has the events read again, by a helper
    except (DgmError, _CancelledError):
        raise
    except MemoryError:
        raise LimitError(f"{task.activity.lower()} needs more memory than this server has") from None
    except BaseException as error:  # a panic in Polars is no Exception
        raise _logged(error, task) from None


def _logged(error: BaseException, task: Task[Any]) -> UnexpectedError:
    logging.getLogger(__name__).error("%s failed: %r", task.activity, task, exc_info=error)
    cause = (error.strerror or error) if isinstance(error, OSError) else type(error).__name__
    return UnexpectedError(f"{task.activity.lower()} failed ({cause}); the server's log has more")
