"""The files that a server was started on, as they come, change and go. No request looks at them."""

import glob
import hashlib
import os
import re
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dgm.errors import InputError
from dgm.events.loading import title_of
from dgm.events.reading.containers import File, find_files
from dgm.events.reading.options import Options
from dgm.web.backend.tasks import Source
from dgm.web.backend.versions import Stamp, stamp_of

PREFIX = "file-"
LOOK_SECONDS = 0.5
_REST_FACTOR = 100  # so that looking takes a hundredth of the time, however many files there are
_RESTLESS_SECONDS = 30  # files that are written to all the time are read this often
_UNFINISHED = (".part", ".partial", ".crdownload", ".download", ".filepart", ".tmp", ".swp", "~")


class ServedFiles:
    def __init__(self, given: Sequence[str], options: Options) -> None:
        self._given = [str(Path(one).expanduser().absolute()) for one in given]
        self._offered = self._seen = self._glance()
        self._settled = time.monotonic()
        files = _finished(find_files(given))
        title = _title(self._given, files)
        name = PREFIX + re.sub("[^a-z0-9]+", "-", title.lower()).strip("-")
        blank = Source(name, "", options, title=title, place="\n".join(self._given))
        self._source = _with_files(blank, files)
        self._watcher: threading.Thread | None = None
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        return self._source.name

    @property
    def title(self) -> str:
        return self._source.title

    def source(self) -> Source:
        """The files as they were a moment ago. Its hash is of their names, sizes and dates."""
        with self._lock:  # not sooner, so that servers that fork can preload the app
            if self._watcher is None or not self._watcher.is_alive():
                self._watcher = threading.Thread(target=_watch, args=[weakref.ref(self)], daemon=True)
                self._watcher.start()
        return self._source

    def look(self) -> None:
        """A change counts once two looks agree, so that a file is not read while it is being written."""
        before, self._seen = self._seen, self._glance()
        if self._seen != self._offered:
            if self._seen != before and time.monotonic() < self._settled + _RESTLESS_SECONDS:
                return
            self._offered, self._source = self._seen, self._listed()
        self._settled = time.monotonic()

    def _listed(self) -> Source:
        try:
            present = [one for one in self._given if _matches(one)]
            return _with_files(self._source, _finished(find_files(present)))
        except (InputError, OSError) as error:
            cause = error.cause if isinstance(error, InputError) else error.strerror
            fault = f"“{self.title}” cannot be read now ({cause}), so these are the events that it last had."
            return replace(self._source, faults=(fault,))

    def _glance(self) -> dict[str, Stamp | None]:
        """Several times quicker than finding the files properly."""
        paths = (path for one in self._given for match in _matches(one) for path in _below(match))
        return {path: stamp_of(path) for path in paths}


def _watch(served: "weakref.ref[ServedFiles]") -> None:
    while files := served():
        began = time.thread_time()
        files.look()
        del files
        time.sleep(LOOK_SECONDS + min(_REST_FACTOR * (time.thread_time() - began), 10 * LOOK_SECONDS))


def _matches(given: str) -> list[str]:
    return [given] if os.path.exists(given) else glob.glob(given)  # noqa: PTH110, PTH207


def _below(path: str) -> Iterator[str]:
    if not os.path.isdir(path):  # noqa: PTH112
        yield path
        return
    for folder, inner, names in os.walk(path):
        inner[:] = [name for name in inner if not name.startswith(".")]
        for name in names:
            if not name.startswith(".") and not name.lower().endswith(_UNFINISHED):
                yield f"{folder}{os.sep}{name}"


def _finished(files: list[File]) -> list[File]:
    """Without those that browsers and other programs are still downloading under a name of their own."""
    if finished := [file for file in files if not file.name.lower().endswith(_UNFINISHED)]:
        return [File(name, path.absolute()) for name, path in finished]
    raise InputError("no files were found there")


def _with_files(source: Source, files: list[File]) -> Source:
    stamps = repr([(name, stamp_of(path)) for name, path in files])
    return replace(
        source, files=tuple(files), content_hash=hashlib.sha256(stamps.encode()).hexdigest(), faults=()
    )


def _title(given: list[str], files: list[File]) -> str:
    """One file's own name, or else that of the folder which holds them all: it stays as they change."""
    if len(given) == 1 and Path(given[0]).is_file():
        return title_of(files)
    folders = [Path(one) if Path(one).is_dir() else Path(one).parent for one in given]
    with suppress(ValueError):  # they are on different drives
        shared = Path(os.path.normpath(os.path.commonpath(folders)))
        return next(folder for folder in (shared, *shared.parents) if folder.is_dir()).name[:80] or "Files"
    return "Files"
