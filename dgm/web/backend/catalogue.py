"""The data sets that a link may name. A name is only ever looked up here, never used as a path."""

import threading
from concurrent.futures import Future, wait
from contextlib import suppress

from cachetools import TTLCache

from dgm.errors import DataUnavailableError, InputError
from dgm.events import series, simulated
from dgm.events.series import BUILT_IN, SERIES, SIMULATED
from dgm.web.view import quoted

_USUAL = "casia"
_FIRST_PAGE_WAITS_SECONDS = 1.5
_RETRY_AFTER_SECONDS = 30


class Catalogue:
    def __init__(self, opens_on: str | None = None) -> None:
        if opens_on and opens_on.lower() not in BUILT_IN:
            raise InputError(f"{opens_on!r} is not a built-in series; choose from {', '.join(BUILT_IN)}")
        self._opens_on = opens_on and opens_on.lower()
        self._downloads: TTLCache[str, Future[object]] = TTLCache(len(SERIES), _RETRY_AFTER_SECONDS)
        self._lock = threading.Lock()

    def titles(self) -> dict[str, str]:
        listed = {name: f"{entry.title}, {entry.years}" for name, entry in SERIES.items()}
        return listed | {SIMULATED: simulated.TITLE}

    def choose(self, name: str | None, notices: list[str]) -> str:
        if name and name.lower() in BUILT_IN:
            return name.lower()
        default = self.default()
        if name:
            notices.append(f"There is no data set {quoted(name)}, so this is {self.titles()[default]}.")
        return default

    def default(self) -> str:
        """CASIA if it is here or arrives in a moment; the page never waits longer for it."""
        if self._opens_on:
            return self._opens_on
        if not series.on_disk(_USUAL):
            wait([self._download(_USUAL)], _FIRST_PAGE_WAITS_SECONDS)
        return _USUAL if series.on_disk(_USUAL) else SIMULATED

    def content_hash(self, name: str) -> str:
        return name if name == SIMULATED else SERIES[name].sha256

    def _download(self, name: str) -> Future[object]:
        """One attempt, shared by all who ask while it runs and for a while after it fails."""

        def run(download: Future[object]) -> None:
            try:
                download.set_result(series.fetch(name))
            except DataUnavailableError as error:
                download.set_exception(error)

        with self._lock:
            with suppress(KeyError):
                return self._downloads[name]
            download = self._downloads[name] = Future()
        threading.Thread(target=run, args=[download], daemon=True).start()
        return download
