"""The one way in: from a series' name, files or a table to events."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dgm.errors import InputError, Remedy
from dgm.events.keds import read_series
from dgm.events.reading.containers import File, find_files
from dgm.events.reading.options import Options
from dgm.events.reading.reader import read
from dgm.events.reading.sheets import data_frame
from dgm.events.reading.sources import open_sheets
from dgm.events.series import BUILT_IN, SIMULATED
from dgm.events.simulated import simulate
from dgm.events.table import Events, Rows
from dgm.parameters import parameters_of
from dgm.settings import Selection


def load(source: Any, options: Options) -> Events:
    if hasattr(source, "columns") or hasattr(source, "collect_schema"):
        return _finish(read([[data_frame(source)]], options, "Your table"), options)
    sources = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(sources, list | tuple) or not all(
        isinstance(one, str | os.PathLike) for one in sources
    ):
        raise InputError(
            f"source must be a series' name, a path, a list of paths or a DataFrame, not a "
            f"{type(source).__name__}"
        )
    if name := built_in(sources):
        return _finish(_series(name, options), options)
    return load_files(find_files(sources), options)


def built_in(sources: Sequence[Any]) -> str | None:
    """A file of the same name is reached as ./casia."""
    name = sources[0].lower() if len(sources) == 1 and isinstance(sources[0], str) else None
    return name if name in BUILT_IN else None


def load_files(files: Sequence[File], options: Options) -> Events:
    return _finish(read(open_sheets(files, options.encoding), options, title_of(files)), options)


def title_of(files: Sequence[File]) -> str:
    first = (
        re.sub(r"(?i)(\.(csv|tsv|tab|txt|xlsx?|parquet|jsonl?|zip|gz|bz2|xz))+$", "", files[0].name)
        or files[0].name
    )
    return first[:80] + (f" and {len(files) - 1:,} more" if len(files) > 1 else "")


def _series(name: str, options: Options) -> Rows:
    for_files = replace(options, level=None, since=None, until=None, undirected=None)
    if given := [option for option, value in vars(for_files).items() if value is not None]:
        raise InputError(
            "a built-in series is always read in the same way",
            Remedy((given[0],), "{} is for your own files"),
        )
    rows = simulate().rows if name == SIMULATED else read_series(name, options.level)
    if options.level not in (None, *rows.origin.levels):
        raise InputError(
            f"this series has no level {options.level!r}",
            Remedy(("level",), "set {} to " + " or ".join(rows.origin.levels)),
        )
    return replace(rows, origin=replace(rows.origin, directed=not options.undirected, period="month"))


def _finish(rows: Rows, options: Options) -> Events:
    selection = Selection(**{name: getattr(options, name) for name in parameters_of(Selection)})
    if selection.level == rows.origin.levels[0]:
        selection = replace(selection, level=None)
    rows = replace(rows, origin=replace(rows.origin, selection=selection))
    return rows.to_events(since=options.since, until=options.until)
