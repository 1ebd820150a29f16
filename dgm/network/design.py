"""The p* model written out for general tools. The filter itself never needs it."""

import numpy as np
from scipy import sparse

from dgm.arrays import Array, Floats
from dgm.errors import InputError
from dgm.network.precision import DENSITY_PRECISION, EFFECT_PRECISION


def design(actors: int) -> "sparse.csr_array[np.float64]":
    """F: a row for each ordered pair of different actors, in the order of `response`; columns α, β, γ."""
    if actors < 2:
        raise InputError(f"actors must be at least 2, not {actors}")
    source, target = np.nonzero(~np.eye(actors, dtype=bool))
    columns = np.column_stack([source, actors + target, np.full_like(source, 2 * actors)]).ravel()
    rows = np.arange(0, len(columns) + 1, 3)
    return sparse.csr_array((np.ones(len(columns)), columns, rows), shape=(len(source), 2 * actors + 1))


def response(adjacency: Array) -> Floats:
    """y: the matrix row by row, without its diagonal."""
    actors = len(adjacency)
    # Flattened, the entries between two diagonal ones are a run of `actors`.
    return np.asarray(adjacency, dtype=float).ravel()[1:].reshape(actors - 1, actors + 1)[:, :-1].flatten()


def prior_precision(actors: int) -> Floats:
    """P0"""
    return np.diag([EFFECT_PRECISION] * (2 * actors) + [DENSITY_PRECISION])
