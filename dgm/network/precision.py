"""The precision P0 + F'·W·F of the state, without ever forming the design F.

A state has shape (2, k): each group's α, and each group's β + γ. Nothing that is reported tells
β from γ, so γ is integrated out, exactly: it leaves a prior in which the receivers move together.
A score or any other gradient has the same shape, and is summed over each group's members.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from dgm.arrays import Floats, Ints
from dgm.network.backend import Weights
from dgm.network.groups import Groups

EFFECT_PRECISION = 1 / 2**2
DENSITY_PRECISION = 1 / 10**2


def togetherness(actors: int) -> float:
    """c in the receivers' prior precision, EFFECT_PRECISION·I − c·11'."""
    return EFFECT_PRECISION**2 / (DENSITY_PRECISION + actors * EFFECT_PRECISION)


class Information(NamedTuple):
    """F'·W·F: what the data have added to the precision."""

    weights: Weights
    sums: Floats  # (2, k): one member's row sum and column sum of W, leaving out its own pair
    sizes: Floats
    actors: int

    @classmethod
    def nothing(cls, backend: type[Weights], groups: Groups) -> "Information":
        count = len(groups.sizes)
        return cls(backend.zeros(count), np.zeros((2, count)), groups.sizes, len(groups.of_actor))

    def of(self, weights: Weights) -> "Information":
        """The information in other weights among the same groups."""
        return Information(weights, weights.sums(self.sizes), self.sizes, self.actors)

    def scaled(self, factor: float) -> "Information":
        # The sums are taken afresh, so that they match whatever the back end has rounded off.
        return self.of(self.weights.faded(factor, np.sqrt(self.sizes / (self.sums + EFFECT_PRECISION))))

    def plus(self, other: "Information") -> "Information":
        return Information(self.weights.plus(other.weights), self.sums + other.sums, self.sizes, self.actors)

    def split(self, parents: Ints, sizes: Floats) -> "Information":
        return Information(self.weights.take(parents), self.sums.take(parents, axis=1), sizes, self.actors)

    def precision_times(self, state: Floats) -> Floats:
        """(P0 + F'·W·F)·state"""
        product = self.weights.products(state * self.sizes)
        product += (self.sums + EFFECT_PRECISION) * state - self.weights.diagonal() * state[::-1]
        product[1] -= togetherness(self.actors) * state[1].dot(self.sizes)
        product *= self.sizes
        return product


class Covariance:
    """(P0 + F'·W·F)⁻¹.

    It falls into independent parts: the groups' means, which the back end inverts in units of √n,
    and the differences between each group's members, which are plain 2 × 2 blocks.
    """

    def __init__(self, information: Information) -> None:
        self.information = information
        self._roots = np.sqrt(information.sizes)
        self._diagonal = information.sums + EFFECT_PRECISION
        self._inverse = information.weights.invert(
            self._diagonal, self._roots, togetherness(information.actors)
        )

    def times(self, gradient: Floats) -> Floats:
        return self._inverse.solve(gradient / self._roots) / self._roots

    @cached_property
    def _blocks(self) -> tuple[Floats, Floats]:
        share = 1 / self.information.sizes
        own_pair = self.information.weights.diagonal()
        determinant = self._diagonal[0] * self._diagonal[1] - own_pair**2
        within = np.divide(1 - share, determinant, out=np.zeros_like(share), where=share < 1)
        variances, covariance = self._inverse.diagonals()
        return variances * share + within * self._diagonal[::-1], covariance * share + within * own_pair

    def variances(self) -> Floats:
        """(2, k): of one member's two effects."""
        return self._blocks[0]

    def trace(self, other: Information) -> float:
        """tr(C·U): the effective number of parameters that `other` informs."""
        variances, covariance = self._blocks
        own = np.vdot(variances, other.sums * other.sizes)
        own_pairs = (covariance * other.weights.diagonal()).dot(other.sizes)
        return float(own + 2 * (self._inverse.inner(other.weights) - own_pairs))
