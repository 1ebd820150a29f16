"""The data sets that a link may name. A name is only ever looked up here, never used as a path."""

import hashlib
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from cachetools import TTLCache

from dgm.errors import DataUnavailableError
from dgm.events import series, simulated
from dgm.events.loading import built_in, title_of
from dgm.events.reading.containers import find_files
from dgm.events.reading.options import Options
from dgm.events.series import BUILT_IN, SERIES, SIMULATED
from dgm.phrasing import quoted
from dgm.web.backend.tasks import Source

_USUAL = "casia"
_FIRST_PAGE_WAITS_SECONDS = 1.5
_RETRY_AFTER_SECONDS = 30


class Catalogue:
    """The built-in series, the uploads, and the files that the server was started on."""

    def __init__(
        self, sources: Sequence[str], options: Options | None, find_upload: Callable[[str], Source | None]
    ) -> None:
        self.options, self._find_upload = options or Options(), find_upload
        self.opening_query = ""  # what the bare address shows
        self._opens_on = built_in(sources)
        self._files = tuple(find_files(sources)) if sources and not self._opens_on else ()
        if self._files:
            self._opens_on = "file-" + re.sub("[^a-z0-9]+", "-", title_of(self._files).lower()).strip("-")
        self._download: TTLCache[str, Future[object]] = TTLCache(1, _RETRY_AFTER_SECONDS)
        self._lock = threading.Lock()

    @property
    def serves_files(self) -> bool:
        return bool(self._files)

    def titles(self) -> dict[str, str]:
        own = {self.default(): title_of(self._files)} if self._files else {}
        listed = {name: f"{entry.title}, {entry.years}" for name, entry in SERIES.items()}
        return own | listed | {SIMULATED: simulated.TITLE}

    def source(self, name: str | None, notices: list[str]) -> Source:
        wanted = (name or self.default()).lower()
        if wanted in BUILT_IN:
            options = Options(undirected=self.options.undirected if wanted == self._opens_on else None)
            return Source(wanted, SERIES[wanted].sha256 if wanted in SERIES else wanted, options)
        if wanted == self._opens_on:
            return Source(wanted, self._files_hash(), replace(self.options, level=None), self._files)
        if upload := self._find_upload(wanted):
            return upload
        if wanted.startswith(("u-", "file-")):
            raise DataUnavailableError(
                "The data behind this link are not on this server. They may have been deleted."
            )
        notices.append(
            f"There is no data set {quoted(name or '')}, so this is {self.titles()[self.default()]}."
        )
        return self.source(None, notices)

    def default(self) -> str:
        """CASIA if it is here or arrives in a moment; the page never waits longer for it."""
        if self._opens_on:
            return self._opens_on
        if not series.on_disk(_USUAL):
            wait([self._fetch_usual()], _FIRST_PAGE_WAITS_SECONDS)
        return _USUAL if series.on_disk(_USUAL) else SIMULATED

    def _files_hash(self) -> str:
        """Follows the files as they change."""
        try:
            stamps = tuple((path, (stat := path.stat()).st_size, stat.st_mtime_ns) for _, path in self._files)
            return _hash_of(stamps)
        except OSError as error:
            raise DataUnavailableError(
                f"A file that this server was started on cannot be read ({error.strerror})."
            ) from None

    def _fetch_usual(self) -> Future[object]:
        """One attempt, shared by all who ask while it runs and for a while after it fails."""

        def run(download: Future[object]) -> None:
            with suppress(DataUnavailableError):
                series.fetch(_USUAL)
            download.set_result(None)

        with self._lock:
            with suppress(KeyError):
                return self._download[_USUAL]
            download = self._download[_USUAL] = Future()
        threading.Thread(target=run, args=[download], daemon=True).start()
        return download


@lru_cache(1)
def _hash_of(stamps: tuple[tuple[Path, int, int], ...]) -> str:
    digest = hashlib.sha256()
    for path, _, _ in stamps:
        with path.open("rb") as file:
            digest.update(path.name.encode(errors="replace") + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
