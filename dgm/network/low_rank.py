"""Weights as X'·Y with few rows: time and memory grow with the number of actors, not its square."""

from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from scipy import linalg
from scipy.special import expit

from dgm.arrays import Floats, Ints
from dgm.network.backend import Weights
from dgm.network.chebyshev import Expansion

TOLERANCE = 1e-6  # on W, with rows and columns in units of the root of their precision
_BLOCK = 1024  # groups at a time, so that the work stays in the processor's cache


def _blocks(groups: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK) for start in range(0, groups, _BLOCK))


class LowRank:
    """Σ X'·Y over `terms`, each a (2, rank, k) array of X and Y. They stay apart, to save copying."""

    def __init__(self, terms: list[Floats], diagonal: Floats) -> None:
        self.terms, self._diagonal = terms, diagonal

    @classmethod
    def of(cls, term: Floats) -> Self:
        return cls([term], np.einsum("rk,rk->k", *term))

    @classmethod
    def zeros(cls, groups: int) -> Self:
        return cls.of(np.zeros((2, 1, groups)))

    @classmethod
    def moments(cls, state: Floats, sizes: Floats) -> "_Moments":
        return _Moments(state, sizes)

    @property
    def rank(self) -> int:
        return sum(term.shape[1] for term in self.terms)

    def joined(self, groups: slice) -> Floats:
        return np.concatenate([term[:, :, groups] for term in self.terms], axis=1)

    def block(self, groups: slice, scales: Floats) -> Floats:
        """(2, rank, some groups), with each group's column times its `scales` (2, k)."""
        joined = self.joined(groups)
        joined *= scales[:, None, groups]
        return joined

    def project(self, vectors: Floats) -> Floats:
        """(X·vectors[0], Y·vectors[1])"""
        return np.concatenate([np.matvec(term, vectors) for term in self.terms], axis=1)

    def combine(self, amounts: Floats) -> Floats:
        """(X'·amounts[0], Y'·amounts[1])"""
        total, start = np.zeros((2, len(self._diagonal))), 0
        for term in self.terms:
            total += (amounts[:, None, start : (start := start + term.shape[1])] @ term)[:, 0]
        return total

    def diagonal(self) -> Floats:
        return self._diagonal

    def sums(self, sizes: Floats) -> Floats:
        return self.products(np.array([sizes, sizes])) - self._diagonal

    def products(self, vectors: Floats) -> Floats:
        return self.combine(self.project(vectors)[::-1])

    def plus(self, other: Self) -> Self:
        return type(self)(self.terms + other.terms, self._diagonal + other._diagonal)

    def take(self, groups: Ints) -> Self:
        return type(self)([term.take(groups, axis=2) for term in self.terms], self._diagonal[groups])

    def faded(self, factor: float, importance: Floats) -> Self:
        """Also drops the singular values that, scaled by `importance`, are under the tolerance."""
        groups = len(self._diagonal)
        grams = sum((block := self.block(part, importance)) @ block.mT for part in _blocks(groups))
        slack = 1e-15 * np.linalg.trace(grams)[:, None, None] + 1e-30
        left, right = np.linalg.cholesky(grams + slack * np.eye(self.rank))
        u, values, vt = linalg.svd(left.T @ right, check_finite=False)
        keep = max(int(np.count_nonzero(values > TOLERANCE)), 1)
        mixing = np.array([vt[:keep] @ right.T, u.T[:keep] @ left.T]) * np.sqrt(factor / values[:keep, None])
        term = np.empty((2, keep, groups))
        for part in _blocks(groups):
            np.matmul(mixing, self.joined(part), out=term[:, :, part])
        return self.of(term)

    def invert(self, diagonal: Floats, roots: Floats, together: float) -> "_Woodbury":
        return _Woodbury(self, diagonal, roots, together)


class _Moments:
    def __init__(self, state: Floats, sizes: Floats) -> None:
        self._expansion, self._sizes = Expansion(state, int(sizes.sum())), sizes
        self._own_pair = state[0] + state[1]
        basis = self._expansion.basis
        self._totals = np.matvec(basis, sizes)
        series = self._expansion.coefficients(expit)
        amounts = np.array([series @ self._totals[1], self._totals[0] @ series])
        # Rounding must not leave a silent actor with a negative expectation.
        self.partners: Floats = np.maximum((amounts[:, None] @ basis)[:, 0] - expit(self._own_pair), 1e-14)

    @cached_property
    def normaliser(self) -> float:
        series = self._expansion.coefficients(lambda log_odds: np.logaddexp(0, log_odds))
        return float(
            self._totals[0] @ series @ self._totals[1] - np.logaddexp(0, self._own_pair) @ self._sizes
        )

    @cached_property
    def weights(self) -> LowRank:
        u, values, vt = linalg.svd(self._expansion.weights, check_finite=False)
        keep = max(int(np.count_nonzero(values > 30 * self._expansion.tolerance)), 1)
        mixing = np.array([u.T[:keep], vt[:keep]]) * np.sqrt(values[:keep, None])
        return LowRank.of(mixing @ self._expansion.basis)


class _Woodbury:
    """The matrix is 2 × 2 blocks D plus V·S·V', so its inverse is D⁻¹ − D⁻¹·V·(S⁻¹ + V'·D⁻¹·V)⁻¹·V'·D⁻¹."""

    def __init__(self, weights: LowRank, diagonal: Floats, roots: Floats, together: float) -> None:
        own_pair, groups = weights.diagonal(), len(roots)
        # The blocks take each group's own pair back out of X'·Y. For a hub that sends to all and hears from
        # none, that could make its block singular, so its own pair is taken out by one more row instead.
        hubs = np.flatnonzero(own_pair**2 > 0.5 * diagonal[0] * diagonal[1])
        extra = np.zeros((2, len(hubs) + 1, groups))
        extra[:, np.arange(len(hubs)), hubs] = np.sqrt(np.abs(own_pair[hubs])) / roots[hubs] * [[1], [-1]]
        extra[1, -1] = np.sqrt(together)  # the prior's term
        coupling = own_pair.copy()
        coupling[hubs] = 0
        determinant = diagonal[0] * diagonal[1] - coupling**2
        self._own, self._across = diagonal[::-1] / determinant, coupling / determinant  # D⁻¹
        self._v, self._roots = LowRank([*weights.terms, extra], own_pair), roots

        rank, scales = self._v.rank, roots * np.sqrt(self._own)
        relative = self._across / np.sqrt(self._own[0] * self._own[1])
        own, across = np.zeros((2, rank, rank)), np.eye(rank)
        across[-1, -1] = 0
        own[:, -1, -1] = 1, -1
        for part in _blocks(groups):
            block = self._v.block(part, scales)
            own += block @ block.mT
            across += (block[0] * relative[part]) @ block[1].T
        self._core = linalg.lu_factor(np.block([[own[0], across], [across.T, own[1]]]), check_finite=False)

    def _by_blocks(self, vectors: Floats) -> Floats:
        product: Floats = self._own * vectors + self._across * vectors[::-1]
        return product

    def solve(self, right: Floats) -> Floats:
        first = self._by_blocks(right)
        projected = self._v.project(first * self._roots).ravel()
        amounts = np.asarray(linalg.lu_solve(self._core, projected, check_finite=False), dtype=np.float64)
        correction = self._by_blocks(self._v.combine(amounts.reshape(2, -1)) * self._roots)
        solution: Floats = np.subtract(first, correction)
        return solution

    @cached_property
    def _core_inverse(self) -> Floats:
        inverse: Floats = linalg.lapack.dgetri(*self._core)[0]
        return inverse

    def diagonals(self) -> tuple[Floats, Floats]:
        rank, core = self._v.rank, self._core_inverse
        roots = np.array([self._roots, self._roots])
        xx, xy, yy = np.empty((3, len(self._roots)))
        for part in _blocks(len(self._roots)):
            x, y = self._v.block(part, roots)
            from_x = core[:, :rank] @ x
            xx[part], xy[part] = (
                np.einsum("rk,rk->k", from_x[:rank], x),
                np.einsum("rk,rk->k", from_x[rank:], y),
            )
            yy[part] = np.einsum("rk,rk->k", core[rank:, rank:] @ y, y)
        (p, r), q = self._own, self._across
        variances = np.array(
            [p - p * p * xx - 2 * p * q * xy - q * q * yy, r - q * q * xx - 2 * q * r * xy - r * r * yy]
        )
        return variances, q - p * q * xx - (p * r + q * q) * xy - q * r * yy

    def inner(self, other: Weights) -> float:
        assert isinstance(other, LowRank)
        sizes = self._roots**2
        # For other's X, then its Y: their products with the senders' and the receivers' rows of D⁻¹·V.
        scales = np.array([[self._own[0], self._across], [self._across, self._own[1]]]) * sizes
        sides = np.zeros((2, 2, self._v.rank, other.rank))
        for part in _blocks(len(sizes)):
            v, theirs = self._v.joined(part), other.joined(part)
            sides += v @ (theirs[:, None] * scales[:, :, None, part]).mT
        senders, receivers = sides.reshape(2, -1, other.rank)
        return float(
            (self._across * sizes) @ other.diagonal() - np.vdot(senders, self._core_inverse @ receivers)
        )
