"""Everything that is worth keeping, named by its content and settings."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal

from dgm import folders
from dgm.analysis.estimates import MODEL_VERSION, Progress, estimate
from dgm.analysis.forecasts import forecast
from dgm.analysis.history import EventLog, History
from dgm.analysis.network_map import network_map
from dgm.events.loading import load, load_files
from dgm.events.reading.containers import File
from dgm.events.reading.options import Options
from dgm.events.table import Events
from dgm.settings import Settings

Kind = Literal["events", "estimates", "history", "map", "forecasts"]

_WORK: dict[Kind, Callable[[Events, Settings, Progress], Any]] = {
    "estimates": estimate,
    "forecasts": forecast,
    "history": lambda events, settings, _: History.of(events, settings),
    "map": lambda events, settings, _: network_map(events, settings),
}
ACTIVITIES: dict[Kind, str] = {
    "events": "Reading the events",
    "estimates": "Fitting the model",
    "forecasts": "Scoring the forecasters",
    "history": "Indexing the ties",
    "map": "Laying out the network",
}


@dataclass(frozen=True)
class Source:
    name: str
    content_hash: str
    options: Options
    files: tuple[File, ...] = field(default=(), repr=False)  # where they lie is no part of the key
    title: str = field(default="", repr=False)  # one that the user gave


@dataclass(frozen=True)
class Task:
    kind: Kind
    source: Source
    settings: Settings | None = None

    @cached_property
    def key(self) -> str:
        """The same in every process: only short strings and numbers go into the repr."""
        digest = hashlib.sha256(repr((MODEL_VERSION, _tables_hash(), self)).encode()).hexdigest()
        return f"{self.source.name[:40]}.{digest}"

    def compute(self, result_of: Callable[["Task"], Any], progress: Progress) -> Any:
        source = self.source
        if self.settings is None:
            return EventLog.of(
                load_files(source.files, source.options)
                if source.files
                else load(source.name, source.options)
            )
        events = result_of(Task("events", source)).events.cut(slice(None))
        return _WORK[self.kind](events, self.settings, progress)


@cache
def _tables_hash() -> str:
    """The code tables decide who the actors are, so they are part of the content."""
    tables = sorted(folders.TABLES.glob("*.csv"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in tables)).hexdigest()
