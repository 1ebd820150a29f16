"""The one way in: from the name of a source to its events."""

from dgm.errors import InputError
from dgm.events.keds import read_series
from dgm.events.series import BUILT_IN, SIMULATED
from dgm.events.simulated import simulate
from dgm.events.table import Events


def load(
    source: str, *, level: str | None = None, since: str | None = None, until: str | None = None
) -> Events:
    """Read a built-in series, keeping the events from `since` to `until`, both included."""
    name = source.lower()
    if name not in BUILT_IN:
        raise InputError(f"{source!r} is not a built-in series; choose from {', '.join(BUILT_IN)}")
    rows = simulate().rows if name == SIMULATED else read_series(name, level)
    return rows.to_events(since=since, until=until)
