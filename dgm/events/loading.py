"""The one way in: from a series' name, files or a table to events."""

import os
import re
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from dgm.errors import InputError, Note, Remedy
from dgm.events.choosing import choose_actors
from dgm.events.keds import read_series
from dgm.events.reading.containers import File, find_files
from dgm.events.reading.frames import data_frame
from dgm.events.reading.options import Options, Rule, StoredOptions
from dgm.events.reading.reader import read
from dgm.events.reading.sources import Opened, open_files
from dgm.events.series import BUILT_IN, SIMULATED
from dgm.events.simulated import simulate
from dgm.events.table import Events, Rows
from dgm.parameters import parameters_of
from dgm.settings import Selection

_ENDINGS = (
    r"(?i)(\.(csv|tsv|tab|txt|xlsx?|parquet|jsonl?|dta|rds|rdata|gexf|graphml|zip|tar|tgz|gz|bz2|xz))+$"
)
Opener = Callable[[Sequence[File], Options], Generator[Opened, None, None]]


def load(source: Any, options: Options) -> Events:
    if hasattr(source, "columns") or hasattr(source, "collect_schema"):
        return _finish(read([Opened("the table", [data_frame(source)])], options, "Your table"), options)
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


def load_files(files: Sequence[File], options: Options, opener: Opener = open_files) -> Events:
    """`opener` may give what was kept of the files, in place of opening them."""
    try:
        return _read_files(files, options, opener)
    except InputError as error:
        is_about_actors = error.remedy and {"merge", "drop", "busiest"}.intersection(error.remedy.options)
        if (
            isinstance(options, StoredOptions)
            and not is_about_actors
            and (events := _as_when_stored(files, options, opener))
        ):
            return events
        raise


def _read_files(files: Sequence[File], options: Options, opener: Opener) -> Events:
    with closing(opener(files, options)) as opened:
        return _finish(read(opened, options, title_of(files)), options)


def _as_when_stored(files: Sequence[File], options: StoredOptions, opener: Opener) -> Events | None:
    """A stored upload opened once, so it is read without the newer rule that now stops it, or without any."""
    for waived in [*((rule,) for rule in Rule), tuple(Rule)]:
        with suppress(InputError):
            events = _read_files(files, replace(options, waived=waived), opener)
            how = f": {waived[0].value}" if len(waived) == 1 else ""
            note = Note(
                f"This upload is read as it was when it was stored{how}. Upload it again to check that"
            )
            return replace(events, origin=replace(events.origin, notes=(note, *events.origin.notes)))
    return None


def title_of(files: Sequence[File]) -> str:
    names = [
        file.name.rpartition("/")[2] for file in [file for file in files if not file.is_document] or files
    ]
    first = re.sub(_ENDINGS, "", names[0]) or names[0]
    return first[:80] + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")


def _series(name: str, options: Options) -> Rows:
    for_files = parameters_of(Options).keys() - parameters_of(Selection).keys() - {"undirected"}
    if given := sorted(
        option for option in for_files if getattr(options, option) != getattr(Options, option)
    ):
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
    return replace(
        rows, origin=replace(rows.origin, directed=not options.undirected, period="month", method="filter")
    )


def _finish(rows: Rows, options: Options) -> Events:
    selection = Selection(**{name: getattr(options, name) for name in parameters_of(Selection)})
    if selection.level == rows.origin.levels[0]:
        selection = replace(selection, level=None)
    rows = replace(rows, origin=replace(rows.origin, selection=selection))
    return choose_actors(rows.to_events(since=options.since, until=options.until), selection, rows.to_events)
