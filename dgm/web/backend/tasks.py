"""A piece of work whose result is worth keeping, named by its data, its settings and the code."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from dgm import fingerprint, folders
from dgm.analysis.history import EventLog
from dgm.events.loading import load, load_files
from dgm.events.reading import preview
from dgm.events.reading.containers import File
from dgm.events.reading.options import Options
from dgm.settings import Settings

T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    name: str
    content_hash: str
    options: Options
    files: tuple[File, ...] = field(default=(), repr=False)  # where they lie is no part of the key
    title: str = field(default="", repr=False)  # one that the user gave
    usual_settings: Mapping[str, str] = field(default_factory=dict, repr=False)  # over those of its events

    @property
    def is_deleted(self) -> bool:
        return bool(self.files) and not self.files[0].path.exists()


@dataclass(frozen=True)
class Task(Generic[T]):
    """Without settings, `function` reads the source. With them, it takes (events, settings, progress)."""

    function: Callable[..., T]
    activity: str  # what the page says meanwhile
    source: Source
    settings: Settings | None = None

    @cached_property
    def key(self) -> str:
        """The same in every process: only short strings and numbers go into the repr."""
        function = self.function.__module__, self.function.__qualname__
        digest = hashlib.sha256(repr((code_version(), function, self.source, self.settings)).encode())
        return f"{self.source.name[:40]}.{digest.hexdigest()[:40]}"  # Windows limits a path's length

    def compute(self, log_of: Callable[[Source], EventLog], progress: Callable[[float], object]) -> Any:
        if self.settings is None:
            return self.function(self.source)
        return self.function(log_of(self.source).events, self.settings, progress)


def read_log(source: Source) -> EventLog:
    if source.files:
        return EventLog.of(load_files(source.files, source.options))
    return EventLog.of(load(source.name, source.options))


def read_preview(source: Source) -> preview.Preview:
    return preview.preview(list(source.files), source.options)


def log_task(source: Source) -> Task[EventLog]:
    return Task(read_log, "Reading the events", source)


def preview_task(source: Source) -> Task[preview.Preview]:
    return Task(read_preview, "Reading the first rows", source)


@cache
def code_version() -> str:
    """Of all that computes or stores a result: only the code that draws is left out."""
    package, backend = Path(folders.__file__).parent, Path(__file__).parent
    computing = [
        path for path in package.rglob("*.py") if path.relative_to(package).parts[0] not in ("web", "figures")
    ]
    return fingerprint.of_code([*computing, *backend.glob("*.py"), *folders.TABLES.glob("*.csv")])
