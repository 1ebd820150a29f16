"""The static p* model, fitted to a single graph."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from dgm.analysis.estimates import one_thread
from dgm.errors import InputError
from dgm.events.table import Events
from dgm.network.filter import start
from dgm.network.report import report


class Static(NamedTuple):
    effects: pl.DataFrame
    density: float
    density_sd: float


def static(graph: Any) -> Static:
    """Any entry above 0 off the diagonal is a tie."""
    if isinstance(graph, Events):
        size, labels = len(graph.actors), graph.actors.codes
        matrix = sparse.csr_array((np.ones(len(graph)), (graph.source, graph.target)), shape=(size, size))
        if not graph.origin.directed:
            matrix = matrix + matrix.T
    else:
        matrix, labels = _adjacency(graph)
    if matrix.shape[0] != matrix.shape[1] or matrix.shape[0] < 2:
        raise InputError(f"graph must be square, with at least two actors, not {matrix.shape}")
    source, target = matrix.nonzero()
    degrees = np.array(
        [np.bincount(side[source != target], minlength=len(labels)) for side in (source, target)]
    )
    with one_thread():
        fitted = start(degrees)
        effect, sd, density, density_sd = report(fitted.belief.mean, fitted.covariance, fitted.belief.groups)
    columns = {
        "actor": labels,
        "sender": effect[0],
        "sender_sd": sd[0],
        "receiver": effect[1],
        "receiver_sd": sd[1],
    }
    return Static(pl.DataFrame(columns), float(density), float(density_sd))


def _adjacency(graph: Any) -> tuple[Any, list[Any]]:
    labels = None
    if hasattr(graph, "columns"):  # a pandas table, whose columns may be in another order than its rows
        if set(graph.columns) != set(graph.index):
            raise InputError("graph must have the same actors as rows and as columns")
        graph, labels = graph.loc[:, graph.index], [str(label) for label in graph.index]
    try:
        matrix = sparse.csr_array(graph, dtype=float)
    except (TypeError, ValueError):
        matrix = None
    if matrix is None or matrix.ndim != 2 or not (matrix.data >= 0).all():
        raise InputError("graph must be events, or a square matrix without NaN or negative entries")
    return matrix, labels or list(range(matrix.shape[0]))
