"""The levels that an adaptive effect can take, and sums over pairs of actors at those levels."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from dgm.arrays import Array, Floats
from dgm.errors import ConvergenceError
from dgm.models.grid import Grid

_BOTTOM, _STEP = -7, 0.125
# p is smooth in a level: a polynomial through six nodes this far apart gives it to about a part in 10,000.
_NODE_STEP, _NODES_AT_ONCE = 0.5, 6
_CLOSE_ENOUGH = 0.01  # Newton's last step for γ; the error that remains is about its square
_LONGEST_STEP = 4.0


class Density(NamedTuple):
    value: float  # γ
    information: float  # Σ p(1 − p)


class PairsOfLevels:
    """Functions of η = z + z' + γ for each z' of `nodes` and z of `points`. Few of the sums differ."""

    def __init__(self, nodes: Floats, points: Floats) -> None:
        self._sums, sum_of_pair = np.unique(np.add.outer(nodes, points), return_inverse=True)
        self._sum_of_pair = sum_of_pair.reshape(len(nodes), -1)

    def probability(self, density: float) -> Floats:
        """(nodes, points): p"""
        probability: Floats = expit(self._sums + density).take(self._sum_of_pair)
        return probability

    def normaliser(self, density: float) -> Floats:
        """(nodes, points): log(1 + e^η)"""
        normaliser: Floats = np.logaddexp(0, self._sums + density).take(self._sum_of_pair)
        return normaliser

    def density_for(self, ties: float, pairs: Floats, guess: float) -> Density:
        """The γ at which `pairs` (nodes, points), so many at each pair of levels, expect `ties`."""
        at_sum = np.bincount(self._sum_of_pair.ravel(), pairs.ravel())

        def moments(density: float) -> tuple[float, float]:
            probability = expit(self._sums + density)
            return at_sum.dot(probability), at_sum.dot(probability * (1 - probability))

        return match_density(moments, ties, guess)


class Levels(NamedTuple):
    top: int
    grid: Grid
    nodes: Floats
    of_cells: PairsOfLevels  # a node and a cell
    of_nodes: PairsOfLevels  # two nodes
    interpolation: Array  # (cells, nodes): times a smooth function at the nodes, it gives that at the cells


@cache
def levels_up_to(top: int) -> Levels:
    # Actors at low levels have few ties and wide beliefs, so coarser cells lose nothing.
    coarse = [np.arange(_BOTTOM, -4, 4 * _STEP), np.arange(-4, -2, 2 * _STEP)]
    points = np.concatenate([*coarse, np.arange(-2, top + _STEP / 2, _STEP)])
    nodes = np.arange(_BOTTOM, top + _NODE_STEP / 2, _NODE_STEP)
    interpolation = np.zeros((len(points), len(nodes)))
    for row, point in zip(interpolation, points, strict=True):
        nearest = np.argsort(np.abs(nodes - point), kind="stable")[:_NODES_AT_ONCE]
        row[nearest] = np.linalg.inv(np.vander(nodes[nearest] - point))[-1]
    of_cells, of_nodes = PairsOfLevels(nodes, points), PairsOfLevels(nodes, nodes)
    return Levels(top, Grid(points), nodes, of_cells, of_nodes, interpolation.astype(np.float32))


def reachable(ties: float, actors: int) -> float:
    """Kept half a tie from none and from all, where γ would be infinite."""
    return min(max(ties, 0.5), actors * (actors - 1) - 0.5)


def match_density(moments: Callable[[float], tuple[float, float]], ties: float, guess: float) -> Density:
    """Solves Σp = `ties` by Newton's method on log Σp. `moments` gives Σp and Σp(1 − p) at any γ."""
    low, high, density = -math.inf, math.inf, guess
    for _ in range(200):
        expected, information = moments(density)
        step = math.log(ties / expected) * expected / max(information, 1e-12 * expected)
        if abs(step) < _CLOSE_ENOUGH or high - low < _CLOSE_ENOUGH**2:
            return Density(min(max(density + step, low), high), information)
        if step > 0:
            low = density
        else:
            high = density
        density += min(max(step, -_LONGEST_STEP), _LONGEST_STEP)
        if not low < density < high:
            density = (low + high) / 2
    raise ConvergenceError("no density gives the number of ties that was seen")
