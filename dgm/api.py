"""What Python users call."""

import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from types import EllipsisType
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from dgm.analysis import forecasts, tables
from dgm.analysis.advice import marker_runs
from dgm.analysis.estimates import Estimates, estimate
from dgm.analysis.static import static
from dgm.errors import DgmWarning, InputError
from dgm.events import loading
from dgm.events.reading.options import Options
from dgm.events.table import Events
from dgm.figures.export import titled
from dgm.figures.paths import chart_of_actors
from dgm.figures.style import Canvas
from dgm.models.tracker import Pace
from dgm.parameters import read_given
from dgm.phrasing import slug
from dgm.settings import Merge, Settings, choose_settings, unused_settings

if TYPE_CHECKING:
    import plotly.graph_objects as go

__all__ = ["Events", "Fit", "fit", "fit_static", "forecast", "load", "score"]


class Fit:
    """Every actor's paths, and how well each period fitted. docs/reference.md lists the columns."""

    def __init__(self, estimates: Estimates) -> None:
        self._estimates = estimates

    def __repr__(self) -> str:
        estimates = self._estimates
        return (
            f"<Fit: {estimates.origin.title}, {len(estimates.actors):,} actors, "
            f"{estimates.timeline.count:,} periods ({estimates.timeline.adverb}), "
            f" {estimates.totals['reinitialised'].sum()} markers>"
        )

    @property
    def pace(self) -> Pace | None:
        """How quickly actors change, as the adaptive method learnt it; None for the other methods."""
        return self._estimates.pace

    @cached_property
    def paths(self) -> pd.DataFrame:
        """Sender and receiver effects with their standard deviations, by period and actor."""
        return tables.to_pandas(tables.paths(self._estimates))

    @cached_property
    def periods(self) -> pd.DataFrame:
        """Density, misfit, markers and log loss, by period."""
        return tables.to_pandas(tables.periods(self._estimates))

    @cached_property
    def partners(self) -> pd.DataFrame:
        """Partners seen, expected and predicted, and the surprise, by period and actor."""
        return tables.to_pandas(tables.partners(self._estimates))

    @cached_property
    def actors(self) -> pd.DataFrame:
        """Each actor's code, name and number of events."""
        return tables.to_pandas(tables.actors(self._estimates))

    def plot(
        self, actors: str | Iterable[str] = (), *, scale: str = "effect", theme: str = "light"
    ) -> "go.Figure":
        """Draw the dashboard's chart.

        Args:
            actors: By code or name; by default, the most active.
            scale: "effect" for times the average actor, or "partners" for expected partners.
            theme: "light" or "dark".
        """
        import plotly.graph_objects as go

        figure = titled(
            chart_of_actors(self._estimates, _several(actors), scale),
            Canvas(width=900, height=520, theme=theme),
        )
        return go.Figure(figure["data"], figure["layout"] | {"template": "none"})


class Scores(NamedTuple):
    overall: pd.DataFrame
    by_period: pd.DataFrame
    calibration: pd.DataFrame


class StaticFit(NamedTuple):
    effects: pd.DataFrame
    density: float
    density_sd: float


def load(
    data: Any,
    /,
    *,
    date: str | int | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    type_column: str | int | None = None,
    weight: str | int | None = None,
    split: bool | None = None,
    sheet: str | Iterable[str] | None = None,
    date_format: str | None = None,
    undirected: bool | None = None,
    coding: str | None = None,
    encoding: str | None = None,
    level: str | None = None,
    since: object = None,
    until: object = None,
    merge: Mapping[str, Iterable[str]] | None = None,
    drop: str | Iterable[str] = (),
    busiest: int | None = None,
) -> Events:
    """Read events. Skipped rows, and every guess that was made, are reported as a `DgmWarning`.

    Args:
        data: The name of a built-in series, a file, a folder, a list of files, or a DataFrame.
        date: The date column, by name or by number from 1. Like all that follow, found from the data if None.
        source: The sender's column.
        target: The receiver's column.
        type_column: The event type's column, or "none".
        weight: The column that says how many events a row stands for, or "none".
        split: Whether a cell may list several actors.
        sheet: Read only these sheets or files, by name.
        date_format: A pattern such as "%d/%m/%Y", or "day-first", "month-first", "unix", "year" and the like.
        undirected: Whether an event counts in both directions.
        coding: "cameo" or "weis", for event codes.
        encoding: Of text files, such as "cp1252".
        level: How finely actors are told apart: "country", "code" or "name", as the data allow.
        since: Drop events before this year, month or day.
        until: Drop events after this year, month or day.
        merge: Actors to count as one, by code or name, under a name for each group: {"NAME": ["A", "B"]}.
        drop: Actors to leave out, with their events.
        busiest: Keep only this many actors, those with most events, and the events among them.
    """
    given = locals() | {"merge": _merges(merge)}
    events = loading.load(data, Options(**read_given(Options, given)))
    for note in events.worded_notes():
        warnings.warn(note, DgmWarning, stacklevel=2)
    return events


def fit(
    events: Events,
    *,
    period: str | float | None = None,
    types: str | Iterable[str] = (),
    method: str | None = None,
    smooth: bool = False,
    discount: float | None = None,
    threshold: float | EllipsisType | None = ...,
    restart: str | None = None,
) -> Fit:
    """Fit every actor's sender and receiver paths.

    Args:
        events: From `dgm.load`.
        period: "hour", "day", "week", "month", "quarter" or "year"; for plain numbers, a bin width.
            By default a month for the built-in series, and otherwise one that suits the events' span.
        types: Use only events of these classes or categories.
        method: "filter", "adaptive", "snapshots" or "smoothing". By default the filter for the built-in
            series or if one of its settings is given, and otherwise "adaptive".
        smooth: Use hindsight: later periods inform earlier ones.
        discount: The share of its evidence that the filter keeps each period; 0.8 by default.
        threshold: The misfit above which a period is a shock; 4 by default, and None for no shocks.
        restart: When a shock reinitialises the filter: once "confirmed" (the default), "at-once" or "never".
    """
    estimates = estimate(events, _settings(events, locals()))
    if runs := marker_runs(estimates):
        warnings.warn(runs.worded(), DgmWarning, stacklevel=2)
    return Fit(estimates)


def fit_static(graph: Any) -> StaticFit:
    """Fit p* to one graph.

    Args:
        graph: A dense, sparse or pandas adjacency matrix, in which any entry above 0 is a tie;
            or events, which are taken all at once.
    """
    fitted = static(graph)
    return StaticFit(tables.to_pandas(fitted.effects), fitted.density, fitted.density_sd)


def score(
    events: Events,
    *,
    period: str | float | None = None,
    types: str | Iterable[str] = (),
    discount: float | None = None,
    threshold: float | EllipsisType | None = ...,
    restart: str | None = None,
) -> Scores:
    """Score how well each forecaster foresees a period's ties from the periods before.

    Args:
        events: From `dgm.load`.
        period: The length of a period, as in `fit`.
        types: Use only events of these classes or categories.
        discount: Of the filter, as in `fit`.
        threshold: Of the filter, as in `fit`.
        restart: Of the filter, as in `fit`.
    """
    scores = forecasts.score(events, _settings(events, locals() | {"method": "filter"}))
    if scores.among:
        warnings.warn(scores.among.note.text, DgmWarning, stacklevel=2)
    return Scores(*map(tables.to_pandas, scores))


def forecast(
    events: Events,
    *,
    top: int = 20,
    actors: str | Iterable[str] = (),
    period: str | float | None = None,
    types: str | Iterable[str] = (),
    discount: float | None = None,
    threshold: float | EllipsisType | None = ...,
    restart: str | None = None,
) -> pd.DataFrame:
    """List the likeliest ties of the period after the last.

    Args:
        events: From `dgm.load`.
        top: How many ties to list.
        actors: Only ties that involve these actors, by code or name.
        period: The length of a period, as in `fit`.
        types: Use only events of these classes or categories.
        discount: Of the filter, as in `fit`.
        threshold: Of the filter, as in `fit`.
        restart: Of the filter, as in `fit`.
    """
    settings = _settings(events, locals() | {"method": "filter"})
    involving = events.actors.require(_several(actors))
    outlook = forecasts.outlook(events, settings)
    if outlook.among:
        warnings.warn(outlook.among.note.text, DgmWarning, stacklevel=2)
    return tables.to_pandas(outlook.likeliest(top, involving))


def _settings(events: Events, arguments: Mapping[str, Any]) -> Settings:
    """From the caller's arguments, by their declared names, so that none can be forgotten on the way."""
    if not isinstance(events, Events):
        raise InputError(f"events must come from dgm.load, not be a {type(events).__name__}")
    passed = {name: value for name, value in arguments.items() if value is not ...}
    if "threshold" in passed and passed["threshold"] is None:
        passed["threshold"] = "off"
    passed["types"] = [slug(name) for name in _several(passed["types"])]  # here a comma is part of a name
    given = read_given(Settings, passed)
    settings = choose_settings(given, events.usual_settings)
    for note in unused_settings(given, settings.method):
        warnings.warn(note.worded(), DgmWarning, stacklevel=3)
    return settings


def _merges(merge: Mapping[str, Iterable[str]] | None) -> list[Merge]:
    if not isinstance(merge, Mapping | None):
        raise InputError('merge must map each name to its actors, as in {"NAME": ["A", "B"]}')
    return [Merge(str(name), _several(members)) for name, members in (merge or {}).items()]


def _several(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))
