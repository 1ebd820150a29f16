"""Running the filter over events, and keeping all that it reports."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from dgm.arrays import Array, Floats
from dgm.errors import InputError
from dgm.events.actors import Actors
from dgm.events.table import Events, Origin
from dgm.graphs import Graphs, to_graphs
from dgm.network.filter import run_filter
from dgm.network.report import report, surprise
from dgm.settings import Settings
from dgm.timeline import Timeline

# Part of every cache key: raise it with any change to what is computed or how it is laid out.
MODEL_VERSION = 1

Progress = Callable[[float], None]

# One actor in one period. The pairs are (sending, receiving).
CELL = np.dtype(
    [
        ("effect", "f8", 2),
        ("sd", "f8", 2),
        ("expected", "f8", 2),  # partners, at the fitted state
        ("predicted", "f8", 2),  # partners, before the period was seen
        ("surprise", "f8"),
        ("seen", "i4", 2),
        ("evidence", "?", 2),  # a tie in that role since the last start
    ],
    align=True,
)
PERIOD = np.dtype(
    [
        ("edges", "i8"),
        *((name, "f8") for name in ("density", "density_sd", "misfit", "log_loss", "predicted_edges")),
        *((name, "?") for name in ("started", "reinitialised", "gap")),
    ],
    align=True,
)


@dataclass(frozen=True, eq=False, repr=False)
class Estimates:
    """Always index an array before using it: a cached copy loads only the rows that are asked for."""

    origin: Origin
    actors: Actors
    span: tuple[Any, Any]
    settings: Settings
    graphs: Graphs
    totals: Array  # (periods,) of PERIOD
    by_period: Array  # (periods, actors) of CELL
    by_actor: Array  # the same, transposed
    surprises: Floats  # (periods, actors), for ranking everyone without reading the rest

    @property
    def timeline(self) -> Timeline:
        return self.graphs.timeline


def estimate(events: Events, settings: Settings, progress: Progress = lambda share: None) -> Estimates:
    if len(events.actors) < 2:
        raise InputError("a network needs at least two actors, and these events have only one")
    graphs = to_graphs(events, settings.period, settings.types)
    degrees = graphs.degrees()
    count = graphs.timeline.count
    cells = np.empty((count, graphs.actors), CELL)
    totals = np.empty(count, PERIOD)
    effect, sd, expected, predicted = (cells[name].mT for name in ("effect", "sd", "expected", "predicted"))
    evidence = degrees > 0

    steps = run_filter(degrees, graphs.covered, discount=settings.discount, threshold=settings.threshold)
    with one_thread():
        for period, step in enumerate(steps):
            update, groups = step.update, step.update.belief.groups
            effect[period], sd[period], density, density_sd = report(
                update.belief.mean, update.covariance, groups
            )
            expected[period] = update.partners.take(groups.of_actor, axis=1)
            predicted[period] = np.nan if update.predicted is None else update.predicted
            if not step.started:
                evidence[period] |= evidence[period - 1]
            totals[period] = (
                *(0, density, density_sd, update.misfit, update.log_loss, 0),
                *(step.started, step.reinitialised, step.gap),
            )
            progress((period + 1) / count)

    cells["seen"], cells["evidence"] = degrees.mT, evidence.mT
    cells["surprise"] = surprise(degrees[:, 0], predicted[:, 0]) + surprise(degrees[:, 1], predicted[:, 1])
    totals["edges"], totals["predicted_edges"] = np.diff(graphs.bounds), predicted[:, 0].sum(axis=1)
    return Estimates(
        events.origin, events.actors, events.span, settings, graphs, totals, cells, cells.T, cells["surprise"]
    )


@contextmanager
def one_thread() -> Iterator[None]:
    """The matrices are small, and BLAS threads cost more to wake than they save."""
    with _blas().limit(limits=1, user_api="blas"):
        yield


@cache
def _blas() -> Any:
    return ThreadpoolController()
