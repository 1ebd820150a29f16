"""What the page asks for. Each call gives a result, or raises PendingError while it is computed."""

import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypeVar, cast

from dgm.analysis.estimates import Estimates
from dgm.analysis.forecasts import Forecasts
from dgm.analysis.history import EventLog, History
from dgm.analysis.network_map import NetworkMap
from dgm.settings import Settings
from dgm.web.backend.catalogue import Catalogue
from dgm.web.backend.jobs import Jobs, PendingError
from dgm.web.backend.shelf import LostSliceError, Shelf
from dgm.web.backend.tasks import Source, Task

T = TypeVar("T")
PATIENCE_SECONDS = 0.3
_patience = ContextVar("patience", default=PATIENCE_SECONDS)


class Backend:
    def __init__(self, catalogue: Catalogue, shelf: Shelf) -> None:
        self.catalogue, self.shelf, self.jobs = catalogue, shelf, Jobs(shelf)

    def log(self, source: Source) -> EventLog:
        return cast(EventLog, self._result(Task("events", source)))

    def estimates(self, source: Source, settings: Settings) -> Estimates:
        estimates = cast(Estimates, self._result(Task("estimates", source, settings)))
        # A title is no part of what is cached, as it is chosen after the files have been read.
        return (
            replace(estimates, origin=replace(estimates.origin, title=source.title))
            if source.title
            else estimates
        )

    def forecasts(self, source: Source, settings: Settings) -> Forecasts:
        plain = replace(settings, method="filter", smooth=False)
        return cast(Forecasts, self._result(Task("forecasts", source, plain)))

    def history(self, source: Source, settings: Settings) -> History:
        return cast(History, self._result(Task("history", source, _of_graphs(settings))))

    def map(self, source: Source, settings: Settings) -> NetworkMap:
        return cast(NetworkMap, self._result(Task("map", source, _of_graphs(settings))))

    def attempt(self, draw: Callable[[], T], *, polling: bool = False) -> T:
        """A request waits a moment for quick work; one that is only polling does not hold its thread.

        A slice may turn out lost halfway through drawing, and the next attempt recomputes its result.
        """
        _patience.set(0 if polling else PATIENCE_SECONDS)
        for _ in range(5):
            with suppress(LostSliceError):
                return draw()
        return draw()

    def wait_for(self, draw: Callable[[], T]) -> T:
        """For callers that have no page to show progress on."""
        while True:
            try:
                return self.attempt(draw)
            except PendingError:
                time.sleep(0.05)

    def _result(self, task: Task) -> Any:
        if (result := self.shelf.get(task.key)) is None:
            events = None if task.settings is None else self.log(task.source).events
            self.jobs.start(task, task.lane(events), _patience.get())
            if (result := self.shelf.get(task.key)) is None:  # given up, or lost again at once
                raise PendingError(task, None)
        return result


def _of_graphs(settings: Settings) -> Settings:
    return Settings(period=settings.period, types=settings.types)
