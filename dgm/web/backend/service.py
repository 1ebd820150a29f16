"""What the page asks for. Each call gives a result, or raises PendingError while it is computed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from dgm.analysis.estimates import Estimates
from dgm.analysis.forecasts import Forecasts
from dgm.analysis.history import EventLog, History
from dgm.analysis.network_map import NetworkMap
from dgm.settings import Settings
from dgm.web.backend.catalogue import Catalogue
from dgm.web.backend.jobs import Jobs
from dgm.web.backend.shelf import LostSliceError, Shelf
from dgm.web.backend.tasks import Source, Task

T = TypeVar("T")


class Backend:
    patience = 0.4  # seconds that a request waits before it reports progress instead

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

    def attempt(self, draw: Callable[[], T]) -> T:
        """A slice may turn out lost halfway through drawing; the next attempt recomputes its result."""
        for _ in range(5):
            try:
                return draw()
            except LostSliceError:
                continue
        return draw()

    def _result(self, task: Task) -> Any:
        result = self.shelf.get(task.key)
        return self.jobs.result(task, self.patience) if result is None else result


def _of_graphs(settings: Settings) -> Settings:
    return Settings(period=settings.period, types=settings.types)
