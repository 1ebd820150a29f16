"""A line cut into cells, and beliefs held as one probability for each cell."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from dgm.arrays import Array, Floats
from dgm.errors import InputError
from dgm.models.checks import numbers

_ROWS_AT_ONCE = 2000  # of beliefs, so that several passes over them stay in the processor's cache


class Grid:
    """Cells around `points`, which must increase and need not be evenly spaced.

    `edges` is (cells + 1,), halfway between the points, and `widths` is (cells,).
    """

    def __init__(self, points: ArrayLike) -> None:
        self.points = numbers("points", points)
        if self.points.ndim != 1 or len(self.points) < 2 or (np.diff(self.points) <= 0).any():
            raise InputError("points must be at least two numbers, in increasing order")
        padded = np.pad(self.points, 1, mode="reflect", reflect_type="odd")
        self.edges: Floats = (padded[:-1] + padded[1:]) / 2
        self.widths: Floats = np.diff(self.edges)

    @classmethod
    def even(cls, low: float, high: float, step: float = 0.125) -> "Grid":
        """Points `step` apart, from `low` to at least `high`."""
        if not step > 0:
            raise InputError(f"step must be above 0, not {step!r}")
        return cls(low + step * np.arange(np.ceil((high - low) / step - 1e-9) + 1))

    def __len__(self) -> int:
        return len(self.points)

    def normal(self, mean: float, sd: float) -> Floats:
        """(cells,): the belief N(`mean`, `sd`²), cut off at the ends of the grid."""
        if not sd > 0:
            raise InputError(f"sd must be above 0, not {sd!r}")
        mass: Floats = np.diff(ndtr((self.edges - mean) / sd))
        if not mass.any():
            raise InputError(f"mean must lie on the grid, not at {mean!r}")
        return mass / float(mass.sum())

    def blur(self, sd: float) -> Floats:
        """(cells, cells): row i is where a step of N(0, `sd`²) from point i lands.

        It is exp(sd²·Q), for the generator Q of a walk between neighbours that gains one unit of variance
        in one unit of time. So it keeps its variance however coarse the cells are, and reflects at the ends.
        """
        rates, left, right = self._walk
        return np.maximum((left * np.exp(sd**2 * rates)) @ right, 0)

    @cached_property
    def _walk(self) -> tuple[Floats, Floats, Floats]:
        """Q = left·diag(rates)·right. Scaled by √widths it is symmetric, which makes this stable."""
        flow = np.diag(0.5 / np.diff(self.points), 1)
        flow += flow.T
        flow -= np.diag(flow.sum(axis=1))
        root = np.sqrt(self.widths)
        rates, vectors = np.linalg.eigh(flow / np.outer(root, root))
        return rates, vectors / root[:, None], vectors.T * root

    def moments(self, beliefs: Array) -> tuple[Array, Array]:
        """The mean and variance (...) of `beliefs` (..., cells). Each cell adds its own width² / 12."""
        powers = np.column_stack([self.points, self.points**2 + self.widths**2 / 12])
        mean, square = np.moveaxis(beliefs @ powers.astype(beliefs.dtype), -1, 0)
        return mean, square - mean**2

    def quantiles(self, beliefs: Array, shares: Sequence[float]) -> Floats:
        """(shares, ...): the points with these `shares` of `beliefs` (..., cells) below them.

        A cell's probability is spread evenly over it.
        """
        if not all(0 < share < 1 for share in shares):
            raise InputError(f"shares must lie between 0 and 1, not {shares!r}")
        rows = beliefs.reshape(-1, len(self))
        # A product with a triangle of ones is several times quicker than a cumulative sum.
        triangle, cell_type = np.tri(len(self), dtype=beliefs.dtype), np.min_scalar_type(len(self))
        points, wanted = np.empty((len(shares), len(rows))), np.array(shares, beliefs.dtype)[:, None]
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            part = rows[first : first + _ROWS_AT_ONCE]
            up_to, row = triangle @ part.T, np.arange(len(part))  # (cells, rows), for counting down columns
            is_short = up_to[:-1] < wanted[..., None]
            cell = is_short.view(np.uint8).sum(axis=1, dtype=cell_type).astype(np.intp)
            excess = (up_to.take(cell * len(part) + row) - wanted) / part.take(row * len(self) + cell)
            points[:, first : first + len(part)] = self.edges[1:].take(cell) - self.widths.take(cell) * excess
        return points.reshape(len(shares), *beliefs.shape[:-1])
