"""The events as they were read, and the ties of each period, for other programs."""

from collections.abc import Sequence

import polars as pl

from dgm.analysis import tables
from dgm.analysis.event_filter import of_types
from dgm.analysis.history import EventLog
from dgm.errors import InputError, Remedy
from dgm.events.table import Events
from dgm.outputs import graph_files
from dgm.outputs.files import GRAPHS, TABLES, FileName, format_of, writing
from dgm.outputs.provenance import provenance
from dgm.outputs.table_files import write_table
from dgm.outputs.ties import Ties
from dgm.settings import GRAPH_SETTINGS, Settings


def chosen_table(name: FileName, table: str | None) -> str:
    """What to export to this file: by default the events, unless it is a graph file."""
    is_graph = format_of(name, TABLES + GRAPHS) in GRAPHS
    if table not in (None, "events", "ties"):
        raise InputError(f"table must be events or ties, not {table!r}", Remedy(("table",), "change {}"))
    if is_graph and table == "events":
        raise InputError("a graph file holds the ties of each period", Remedy(("table",), "leave out {}"))
    return table or ("ties" if is_graph else "events")


def export(events: Events, settings: Settings, name: FileName, table: str | None, *, verbatim: bool) -> None:
    if chosen_table(name, table) == "events":
        made_from = provenance(events.origin, settings, ["types"])
        write_table(events_table(events, settings.types), name, made_from, verbatim=verbatim)
        return
    ties, made_from = Ties.of(events, settings), provenance(events.origin, settings, GRAPH_SETTINGS)
    if (form := format_of(name, TABLES + GRAPHS)) in TABLES:
        write_table(ties_table(ties), name, made_from, verbatim=verbatim)
        return
    with writing(name) as file:
        for text in (graph_files.gexf if form == "gexf" else graph_files.graphml)(ties, made_from):
            file.write(text.encode())


def events_table(events: Events, types: Sequence[str] = ()) -> pl.DataFrame:
    """In order of time, self-loops included."""
    table = tables.events(EventLog.of(of_types(events, types)).events)
    first = ["date", "source", "target", "type"]
    return _for_reading_back(table.select(*first, pl.exclude(first)), events)


def ties_table(ties: Ties) -> pl.DataFrame:
    rows = ties.rows
    pairs = tables.pairs(ties.events.actors, rows["source"].to_numpy(), rows["target"].to_numpy())
    table = pairs.with_columns(
        *rows.select(ties.counts), period=ties.timeline.starts(rows["period"].to_numpy())
    )
    columns = ["period", "source", "target", *ties.counts, "source_name", "target_name"]
    return _for_reading_back(table.select(columns), ties.events)


def _for_reading_back(table: pl.DataFrame, events: Events) -> pl.DataFrame:
    """Unless a table says otherwise, it is read as directed, and large numbers may pass for dates."""
    if not events.origin.directed:
        table = table.with_columns(direction=pl.lit("undirected"))
    if not events.is_dated:
        table = table.with_columns(date_format=pl.lit("number"))
    return table
