"""What Python users call."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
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
from dgm.settings import DISCOUNT, THRESHOLD, Settings

if TYPE_CHECKING:
    import plotly.graph_objects as go

__all__ = ["Events", "Fit", "fit", "fit_static", "forecast", "load", "score"]


class Fit:
    """Every actor's paths, and how well each period fitted. docs/python.md lists the columns."""

    def __init__(self, estimates: Estimates) -> None:
        self._estimates = estimates

    def __repr__(self) -> str:
        estimates = self._estimates
        return (
            f"<Fit: {estimates.origin.title}, {len(estimates.actors):,} actors, "
            f"{estimates.timeline.count:,} periods ({estimates.timeline.adverb}), "
            f" {estimates.totals['reinitialised'].sum()} markers>"
        )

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
        """The dashboard's chart of these actors, by code or name; by default, of the most active."""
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
    date_format: str | None = None,
    undirected: bool | None = None,
    coding: str | None = None,
    encoding: str | None = None,
    level: str | None = None,
    since: object = None,
    until: object = None,
) -> Events:
    """Read a built-in series, a file, a folder, a list of files or a DataFrame.

    Columns go by name, or by number from 1. Skipped rows and the like are reported as a `DgmWarning`.
    """
    given = {
        "date": date,
        "source": source,
        "target": target,
        "type_column": type_column,
        "since": since,
        "until": until,
    }
    texts = {name: None if value is None else str(value) for name, value in given.items()}
    options = Options(
        date_format=date_format, undirected=undirected, coding=coding, encoding=encoding, level=level, **texts
    )
    events = loading.load(data, options)
    for note in events.notes:
        warnings.warn(note, DgmWarning, stacklevel=2)
    return events


def fit(
    events: Events,
    *,
    period: str | float | None = None,
    discount: float = DISCOUNT,
    threshold: float | None = THRESHOLD,
    types: str | Iterable[str] = (),
    method: str = "filter",
    smooth: bool = False,
) -> Fit:
    """Run the filter, or an older `method`.

    `period` is by default a month for the built-in series, and otherwise one that suits the events' span.
    `threshold=None` never reinitialises, and `smooth` adds hindsight.
    """
    settings = _settings(events, period, discount, threshold, types)
    estimates = estimate(events, replace(settings, method=method, smooth=smooth))
    if runs := marker_runs(estimates):
        warnings.warn(runs[0], DgmWarning, stacklevel=2)
    return Fit(estimates)


def fit_static(graph: Any) -> StaticFit:
    """p* fitted to one graph: a dense, sparse or pandas adjacency matrix, or all of some events at once."""
    fitted = static(graph)
    return StaticFit(tables.to_pandas(fitted.effects), fitted.density, fitted.density_sd)


def score(
    events: Events,
    *,
    period: str | float | None = None,
    discount: float = DISCOUNT,
    threshold: float | None = THRESHOLD,
    types: str | Iterable[str] = (),
) -> Scores:
    """How well the four forecasters foresee each period's ties from the periods before."""
    scores = forecasts.score(events, _settings(events, period, discount, threshold, types))
    return Scores(*map(tables.to_pandas, scores))


def forecast(
    events: Events,
    *,
    top: int = 20,
    actors: str | Iterable[str] = (),
    period: str | float | None = None,
    discount: float = DISCOUNT,
    threshold: float | None = THRESHOLD,
    types: str | Iterable[str] = (),
) -> pd.DataFrame:
    """The likeliest ties of the period after the last, among all pairs or those involving `actors`."""
    settings = _settings(events, period, discount, threshold, types)
    involving = events.actors.require(_several(actors))
    return tables.to_pandas(forecasts.outlook(events, settings).likeliest(top, involving))


def _settings(
    events: Events,
    period: str | float | None,
    discount: float,
    threshold: float | None,
    types: str | Iterable[str],
) -> Settings:
    if not isinstance(events, Events):
        raise InputError(f"events must come from dgm.load, not be a {type(events).__name__}")
    threshold = math.inf if threshold is None else threshold
    return Settings(
        period=str(period or events.usual_period).lower(),
        discount=discount,
        threshold=threshold,
        types=_several(types),
    )


def _several(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))
