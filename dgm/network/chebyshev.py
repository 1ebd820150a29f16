"""Functions of α_i + β_j for all k² pairs, in time and memory that grow with k.

With s_i and t_j scales that carry their size, p, p(1 − p) and log(1 + e^η) are s_i·t_j times a
bounded, smooth function of (α_i, β_j). A short Chebyshev series gives that function everywhere.
"""

import cmath
import math
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import expit

from dgm.arrays import Floats
from dgm.errors import ConvergenceError

TOLERANCE = 3e-9  # on a row or column sum, relative to its size
_MOST_NODES = 700


class Expansion:
    """f(α_i + β_j) ≈ basis[0][:, i]' · coefficients(f) · basis[1][:, j]"""

    def __init__(self, state: Floats, actors: int) -> None:
        low, high = state.min(axis=1), state.max(axis=1)
        centre, half = (high + low) / 2, np.maximum((high - low) / 2, 1e-3)
        peak = high.sum()
        # Where p nears 1 the scales overstate it, by up to 1 + e^peak; a sum has only so many terms.
        self.tolerance = max(TOLERANCE / min(1 + math.exp(min(peak, 30)), actors), 3e-15)

        def scales(values: Floats) -> Floats:
            scaled: Floats = expit(values + high[::-1, None]) / math.sqrt(expit(peak))
            return scaled

        count = _nodes_needed(centre.sum(), half, self.tolerance)
        while True:
            if count > _MOST_NODES:
                raise ConvergenceError("the effects span too wide a range to be fitted accurately")
            nodes, self._transform = _grid(count)
            points = centre[:, None] + half[:, None] * nodes
            self._log_odds, self._scales = np.add.outer(*points), np.outer(*scales(points))
            self.weights = self.coefficients(lambda log_odds: expit(log_odds) * expit(-log_odds))
            # The series of p(1 − p) falls slowest of the three, so its tail bounds the error of all.
            if max(np.abs(self.weights[-2:]).max(), np.abs(self.weights[:, -2:]).max()) < self.tolerance:
                break
            count += 2 + count // 5
        self.basis = _polynomials((state - centre[:, None]) / half[:, None], scales(state), count)

    def coefficients(self, function: Callable[[Floats], Floats]) -> Floats:
        series: Floats = self._transform @ (function(self._log_odds) / self._scales) @ self._transform.T
        return series


def _nodes_needed(middle: float, half: Floats, tolerance: float) -> int:
    """A first guess, from how near the logistic function's poles at ±iπ come to the range."""
    rates = []
    for own, other in (half, half[::-1]):
        pole = complex(max(abs(middle) - other, 0), math.pi) / own
        rates.append(math.log(abs(pole + cmath.sqrt(pole - 1) * cmath.sqrt(pole + 1))))
    return math.ceil(-math.log(tolerance) / min(rates)) + 3


@cache
def _grid(count: int) -> tuple[Floats, Floats]:
    """The nodes, and the matrix that turns values at them into coefficients."""
    angles = np.pi * (np.arange(count) + 0.5) / count
    transform = 2 / count * np.cos(np.outer(np.arange(count), angles))
    transform[0] /= 2
    return np.cos(angles), transform


def _polynomials(x: Floats, scales: Floats, count: int) -> Floats:
    """(2, count, k): scales·T_n(x)."""
    basis, twice = np.empty((count, *x.shape)), 2 * x
    basis[0], basis[1] = scales, scales * x
    for degree in range(2, count):
        np.multiply(basis[degree - 1], twice, out=basis[degree])
        basis[degree] -= basis[degree - 2]
    return basis.swapaxes(0, 1)
