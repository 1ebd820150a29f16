"""Weights as a plain k × k array: exact, and fastest up to a few hundred groups."""

from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import blas, lapack

from dgm.arrays import Floats, Ints
from dgm.errors import ConvergenceError
from dgm.network.backend import Weights


class Dense:
    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix

    @classmethod
    def zeros(cls, groups: int) -> Self:
        return cls(np.zeros((groups, groups)))

    @classmethod
    def moments(cls, state: Floats, sizes: Floats) -> "_Moments":
        return _Moments(state, sizes)

    def diagonal(self) -> Floats:
        return self.matrix.diagonal()

    def sums(self, sizes: Floats) -> Floats:
        sums: Floats = np.array([self.matrix.dot(sizes), sizes.dot(self.matrix)]) - self.matrix.diagonal()
        return sums

    def products(self, vectors: Floats) -> Floats:
        return np.array([self.matrix.dot(vectors[1]), vectors[0].dot(self.matrix)])

    def faded(self, factor: float, importance: Floats) -> Self:
        return type(self)(self.matrix * factor)

    def plus(self, other: Self) -> Self:
        return type(self)(self.matrix + other.matrix)

    def take(self, groups: Ints) -> Self:
        return type(self)(self.matrix.take(groups, axis=0).take(groups, axis=1))

    def invert(self, diagonal: Floats, roots: Floats, together: float) -> "_Schur":
        return _Schur(self.matrix, diagonal, roots, together)


class _Moments:
    def __init__(self, state: Floats, sizes: Floats) -> None:
        own_odds = np.exp(state)
        odds = own_odds[0, :, None].dot(own_odds[1:])
        self._total, self._sizes = odds + 1, sizes
        self._probability = np.divide(odds, self._total, out=odds)
        self.partners = Dense(self._probability).sums(sizes)

    @property
    def normaliser(self) -> float:
        softplus = np.log(self._total)
        return float((softplus.dot(self._sizes) - softplus.diagonal()).dot(self._sizes))

    @property
    def weights(self) -> Dense:
        return Dense(self._probability / self._total)


class _Schur:
    """Eliminates the senders' diagonal block, and factors S = diag(b) − c·√n·√n' − B'·diag(1/a)·B."""

    def __init__(self, weights: Floats, diagonal: Floats, roots: Floats, together: float) -> None:
        self.roots = roots
        self.scale = diagonal[0] ** -0.5
        on_diagonal = slice(None, None, len(roots) + 1)
        self.cross = (roots * self.scale)[:, None].dot(roots[None])  # diag(a)^-½ · B
        self.cross.ravel()[on_diagonal] -= self.scale
        self.cross *= weights
        schur = blas.dsyrk(-1.0, self.cross.T, lower=1)
        blas.dsyr(-together, roots, a=schur, lower=1, overwrite_a=1)
        schur.T.ravel()[on_diagonal] += diagonal[1]
        self.cholesky, failed = lapack.dpotrf(schur, lower=1, overwrite_a=1, clean=0)
        if failed:
            raise ConvergenceError("the filter's precision is not positive definite")

    def solve(self, right: Floats) -> Floats:
        sender = right[0] * self.scale
        half = blas.dtrsv(self.cholesky, right[1] - sender.dot(self.cross), lower=1)
        receiver = blas.dtrsv(self.cholesky, half, lower=1, trans=1)
        return np.array([(sender - self.cross.dot(receiver)) * self.scale, receiver])

    @cached_property
    def _blocks(self) -> tuple[Floats, Floats]:
        """S⁻¹, and diag(a)^-½·B·S⁻¹."""
        root = lapack.dtrtri(self.cholesky, lower=1)[0]
        inverse = root.T.dot(root)
        return inverse, self.cross.dot(inverse)

    def diagonals(self) -> tuple[Floats, Floats]:
        inverse, mixed = self._blocks
        sender = (1 + np.vecdot(mixed, self.cross)) * self.scale**2
        return np.array([sender, inverse.diagonal()]), -self.scale * mixed.diagonal()

    def inner(self, other: Weights) -> float:
        assert isinstance(other, Dense)
        return -float((self.roots * self.scale).dot((self._blocks[1] * other.matrix).dot(self.roots)))
