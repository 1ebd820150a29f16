"""Running the filter over events, and keeping all that it reports."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from dgm.arrays import Array, Floats, Ints
from dgm.errors import InputError
from dgm.events.actors import Actors
from dgm.events.periods import after
from dgm.events.table import Events, Origin
from dgm.graphs import Graphs, to_graphs
from dgm.network import hindsight
from dgm.network.baselines import run_smoothing
from dgm.network.filter import Step, run_filter
from dgm.network.groups import Groups
from dgm.network.posterior import GraphBelief
from dgm.network.report import Uncertainty, report, surprise
from dgm.settings import Settings
from dgm.timeline import Timeline

Progress = Callable[[float], object]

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
        *((name, "?") for name in ("started", "reinitialised", "shock", "gap", "partial")),
    ],
    align=True,
)


@dataclass(frozen=True, eq=False, repr=False)
class Estimates:
    """Always index an array before using it: a cached copy loads only the rows that are asked for."""

    origin: Origin
    actors: Actors
    settings: Settings
    graphs: Graphs
    totals: Array  # (periods,) of PERIOD
    by_period: Array  # (periods, actors) of CELL
    by_actor: Array  # the same, transposed
    measures: dict[str, Array]  # (periods, actors), for ranking everyone without reading the rest
    highest: float  # of all effects
    chances: Array  # for each of the ties in `graphs`; see `forecast_probability`

    @property
    def timeline(self) -> Timeline:
        return self.graphs.timeline


def forecast_probability(estimates: Estimates, period: int, source: Ints, target: Ints) -> Floats:
    """The chance that these ties of `period` were given beforehand, from earlier periods only.

    It is NaN where the period had no forecast, and for a pair that had no tie in it.
    """
    graphs = estimates.graphs
    start, end = graphs.bounds[period : period + 2]
    if start == end:
        return np.full(len(source), np.nan)
    senders, receivers = graphs.ties(period)
    ties = senders.astype(np.int64) * graphs.actors + receivers
    wanted = np.asarray(source, dtype=np.int64) * graphs.actors + target
    at = np.minimum(np.searchsorted(ties, wanted), len(ties) - 1)
    return np.where(ties[at] == wanted, estimates.chances[start:end][at], np.nan).astype(float)


def measures_of(cells: Array, directed: bool) -> dict[str, Floats]:
    """One number for both roles together."""
    effect, seen = cells["effect"], cells["seen"]
    partners = seen[..., 0]
    if directed:
        partners = partners + seen[..., 1]
    return {
        "surprise": cells["surprise"],
        "level": (effect[..., 0] + effect[..., 1]) / 2,
        "partners": partners,
    }


def no_progress(share: float) -> None:
    pass


def graphs_of(events: Events, settings: Settings) -> Graphs:
    if len(events.actors) < 2:
        raise InputError("a network needs at least two actors, and these events have only one")
    return to_graphs(events, settings.period, settings.types)


def estimate(events: Events, settings: Settings, progress: Progress = no_progress) -> Estimates:
    graphs = graphs_of(events, settings)
    count = graphs.timeline.count
    if settings.smooth:
        hindsight.check_size(graphs.actors, count)
    record = _Record(graphs)
    stretches: list[list[tuple[Floats, Groups]]] = []
    forward_share = 0.3 if settings.smooth else 1
    with one_thread():
        for period, step in enumerate(_steps(record.degrees, graphs, settings)):
            record.step(period, step)
            if settings.smooth:
                if step.started:
                    stretches.append([])
                stretches[-1].append((step.update.belief.mean, step.update.belief.groups))
            progress(forward_share * (period + 1) / count)

        period = count
        for stretch in reversed(stretches):
            groups, gaps = stretch[-1][1], record.totals["gap"][period - len(stretch) : period]
            means = [mean[:, own.of_actor[groups.member]] for mean, own in stretch]
            for smoothed in hindsight.look_back(means, gaps.tolist(), groups, settings.discount):
                period -= 1
                record.state(period, smoothed.mean, smoothed, groups, smoothed.partners())
                progress(1 - (1 - forward_share) * period / count)

    cells = record.finish(memory=settings.method != "snapshots")
    first, last = graphs.timeline.partly_covered(events.span[0], after(events.span[1], events.resolution))
    record.totals["partial"][0] |= first
    record.totals["partial"][-1] |= last
    measures = {
        name: values.astype(np.float32) for name, values in measures_of(cells, events.origin.directed).items()
    }
    highest = float(cells["effect"].max())
    return Estimates(
        events.origin,
        events.actors,
        settings,
        graphs,
        record.totals,
        cells,
        cells.T,
        measures,
        highest,
        record.chances,
    )


def filter_steps(degrees: Ints, graphs: Graphs, settings: Settings) -> Iterator[Step]:
    return run_filter(
        degrees,
        graphs.covered,
        discount=settings.discount,
        threshold=settings.threshold,
        confirm=settings.restart == "confirmed",
    )


def _steps(degrees: Ints, graphs: Graphs, settings: Settings) -> Iterator[Step]:
    if settings.method == "filter":
        return filter_steps(degrees, graphs, settings)
    return run_smoothing(
        degrees, graphs.covered, discount=settings.discount if settings.method == "smoothing" else 0
    )


class _Record:
    """The arrays of `Estimates`, while they are being filled."""

    def __init__(self, graphs: Graphs) -> None:
        self.degrees = graphs.degrees()
        self.cells = np.zeros((graphs.timeline.count, graphs.actors), CELL)
        self.totals = np.zeros(graphs.timeline.count, PERIOD)
        self.totals["edges"] = np.diff(graphs.bounds)
        self.chances = np.full(len(graphs.source), np.nan, dtype=np.float32)
        self._graphs = graphs
        self._known: GraphBelief | None = None
        self._by_role = {name: self.cells[name].mT for name in ("effect", "sd", "expected", "predicted")}

    def step(self, period: int, step: Step) -> None:
        update, total = step.update, self.totals[period]
        self.state(period, update.belief.mean, update.covariance, update.belief.groups, update.partners)
        self._by_role["predicted"][period] = np.nan if update.predicted is None else update.predicted
        total["misfit"], total["log_loss"] = update.misfit, update.log_loss
        total["started"], total["reinitialised"], total["gap"] = step.started, step.reinitialised, step.gap
        total["shock"] = step.shock
        if self._known is not None and update.predicted is not None:
            start, end = self._graphs.bounds[period : period + 2]
            self.chances[start:end] = self._known.probability(*self._graphs.ties(period))
        self._known = step.known

    def state(
        self, period: int, mean: Floats, covariance: Uncertainty, groups: Groups, partners: Floats
    ) -> None:
        total, by_role = self.totals[period], self._by_role
        by_role["effect"][period], by_role["sd"][period], total["density"], total["density_sd"] = report(
            mean, covariance, groups
        )
        by_role["expected"][period] = partners.take(groups.of_actor, axis=1)

    def finish(self, *, memory: bool) -> Array:
        evidence, predicted = self.degrees > 0, self._by_role["predicted"]
        for period in np.flatnonzero(~self.totals["started"] & memory):
            evidence[period] |= evidence[period - 1]
        self.cells["seen"], self.cells["evidence"] = self.degrees.mT, evidence.mT
        self.cells["surprise"] = sum(surprise(self.degrees[:, role], predicted[:, role]) for role in (0, 1))
        self.totals["predicted_edges"] = predicted[:, 0].sum(axis=1)
        return self.cells


@contextmanager
def one_thread() -> Iterator[None]:
    """The matrices are small, and BLAS threads cost more to wake than they save."""
    with _blas().limit(limits=1, user_api="blas"):
        yield


@cache
def _blas() -> Any:
    return ThreadpoolController()
