"""Everything that is worth keeping, named by its content and settings."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from dgm import folders
from dgm.analysis.estimates import Progress, estimate
from dgm.analysis.forecasts import forecast
from dgm.analysis.history import EventLog, History
from dgm.analysis.network_map import network_map
from dgm.events.keds import is_decoded
from dgm.events.loading import load, load_files
from dgm.events.reading.containers import File
from dgm.events.reading.options import Options
from dgm.events.series import SERIES
from dgm.events.table import Events
from dgm.settings import Settings
from dgm.timeline import Timeline

Kind = Literal["events", "estimates", "history", "map", "forecasts"]
Lane = Literal["quick", "medium", "long"]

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
        digest = hashlib.sha256(repr((model_version(), self)).encode()).hexdigest()
        return f"{self.source.name[:40]}.{digest}"

    def lane(self, events: Events | None) -> Lane:
        """By a rough guess at the seconds that it will take. `events` are needed for all but reading them."""
        if self.settings is None or events is None:
            seconds = self._seconds_to_read()
        else:
            actors, periods = len(events.actors), Timeline.spanning(*events.span, self.settings.period).count
            seconds = len(events) * 2e-7
            if self.kind in ("estimates", "forecasts"):
                seconds += periods * (5e-4 + min(actors**2 * 6e-8, 5e-3 + actors * 3e-6))
                seconds += periods * (
                    actors**3 * 2e-9 * self.settings.smooth + actors**2 * 8e-7 * (self.kind == "forecasts")
                )
        return "quick" if seconds < 1.2 else "medium" if seconds < 20 else "long"

    def _seconds_to_read(self) -> float:
        if (name := self.source.name) in SERIES:
            # Decoding imports pandas, and a Dash response fails if it meets pandas half imported.
            return 0 if is_decoded(name) else 5
        # Anything but plain text may hold many times its size.
        plain = (".csv", ".tsv", ".tab", ".txt")
        return sum(
            file.path.stat().st_size * (1e-7 if file.suffix in plain else 3e-6)
            for file in self.source.files
            if file.path.exists()
        )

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
def model_version() -> str:
    """A hash of the code and the code tables, so that no result outlives what computed it."""
    package = Path(folders.__file__).parent
    code = [
        path for path in package.rglob("*.py") if path.relative_to(package).parts[0] not in ("web", "figures")
    ]
    files = sorted(code) + sorted(folders.TABLES.glob("*.csv"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
