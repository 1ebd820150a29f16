"""Counts for the tracker: count ~ Poisson(e^z · exposure)."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammainc, gammaincc, gammaln

from dgm.arrays import Array, Floats, Ints
from dgm.errors import InputError
from dgm.models.checks import numbers, vector
from dgm.models.grid import Grid
from dgm.models.tracker import Likelihoods

START_SD = 3.0  # of the level in the first period, about 0
_LOWEST = -8.0
_HEADROOM = 2  # above the log of the largest count
_LOWEST_TOP = 4
_FINE, _COARSE = 0.125, 0.5  # steps of the grid
_FINE_FROM = 2.0  # below about seven events a period, beliefs are wide and the steps can grow
_GROWTH = 0.05  # of the step, for each unit below that
_POINT_UP_TO = 0.5  # count × width²: up to here a likelihood is wider than its cell


def grid_top(largest: ArrayLike) -> Ints:
    """Where the grid ends for series with these `largest` counts, each divided by its exposure."""
    top: Ints = np.ceil(np.log(np.maximum(largest, 1))).astype(int) + _HEADROOM
    return np.maximum(top, _LOWEST_TOP)


def count_grid(largest: float) -> Grid:
    """A grid of log rates for counts up to `largest`, which is coarser at low levels."""
    return grid_up_to(int(grid_top(largest)))


@cache
def grid_up_to(top: int) -> Grid:
    """The grid of log rates that ends at `top`."""
    low = [_FINE_FROM]
    while low[-1] > _LOWEST:
        low.append(low[-1] - min(_FINE + _GROWTH * (_FINE_FROM - low[-1]), _COARSE))
    # Stretched a little, so that the lowest cell ends where the grid should.
    stretch = (_FINE_FROM - _LOWEST - _COARSE / 2) / (_FINE_FROM - low[-1])
    coarse = _FINE_FROM + stretch * (np.array(low[:0:-1]) - _FINE_FROM)
    return Grid(np.concatenate([coarse, Grid.even(_FINE_FROM, top, _FINE).points]))


def count_likelihoods(grid: Grid, counts: ArrayLike, exposure: ArrayLike = 1.0) -> Likelihoods:
    """The Poisson likelihoods on `grid` of `counts` (periods, series), made once for each distinct count.

    `exposure` is one number or (periods,). A gap is a count of NaN, or an exposure of 0.
    """
    values = numbers("counts", counts, missing=True)
    if values.ndim != 2 or not len(values):
        raise InputError(f"counts must have shape (periods, series), not {values.shape}")
    exposures, of_period = np.unique(vector("exposure", exposure, len(values)), return_inverse=True)
    if (values < 0).any() or (np.floor(values) < values).any() or exposures[0] < 0:
        raise InputError("counts must be whole numbers, and neither they nor exposure may be below 0")
    keys = np.nan_to_num(values).astype(np.int64) * len(exposures) + of_period[:, None] + 1
    keys[np.isnan(values) | (exposures[of_period] == 0)[:, None]] = 0
    distinct, which = _distinct(keys)
    count, exposed = np.divmod(distinct[distinct > 0] - 1, len(exposures))
    rows = np.ones((len(distinct), len(grid)))
    rows[distinct > 0] = _poisson(grid, count[:, None], exposures[exposed, None])
    return Likelihoods(rows, which)


def count_below(grid: Grid, count: Array, exposure: Array) -> Floats:
    """(rows, cells): the probability of at most `count` (rows,) events at `exposure` (rows,), in each cell.

    It is averaged over the cell's rates r, as ∫ Q(n + 1, r) dr = r·Q(n + 1, r) − (n + 1)·Q(n + 2, r).
    """
    rates, shape = exposure[:, None] * np.exp(grid.edges), count[:, None] + 1.0
    integral = rates * gammaincc(shape, rates) + shape * gammainc(shape + 1, rates)
    below: Floats = np.clip(np.diff(integral) / np.diff(rates), 0, 1)
    below[count < 0] = 0
    return below


def _poisson(grid: Grid, count: Array, exposure: Array) -> Floats:
    rates = exposure * np.exp(grid.points)
    likelihood: Floats = np.exp(count * np.log(rates) - rates - gammaln(count + 1))
    # A narrow one is averaged over the cell: ∫ Poisson(n | e^z) dz = P(n, e^z) / n, an incomplete gamma.
    narrow = count[:, 0] * _FINE**2 > _POINT_UP_TO
    mass = np.diff(gammainc(count[narrow], exposure[narrow] * np.exp(grid.edges)))
    likelihood[narrow] = np.maximum(mass, 0) / (count[narrow] * grid.widths)
    return likelihood


def _distinct(keys: Ints) -> tuple[Ints, Ints]:
    """`np.unique` with its inverse, but without sorting where a table of all values is small."""
    if keys.max(initial=0) > 4 * math.prod(keys.shape):
        return np.unique(keys, return_inverse=True)
    used = np.bincount(keys.ravel()) > 0
    return np.flatnonzero(used), (np.cumsum(used) - 1)[keys]
