"""The small interface behind which the k × k matrices of the filter are stored.

k counts groups of actors. A matrix holds the value for one pair of actors, one from each group;
its diagonal is the value for two members of the same group.
"""

from typing import Protocol, Self

from dgm.arrays import Floats, Ints


class Inverse(Protocol):
    """The inverse of [diag(a), B; B', diag(b) − c·√n·√n'], where B = diag(√n)·W·diag(√n) − diag(W)."""

    def solve(self, right: Floats) -> Floats:
        """Multiply `right`, (2, k)."""

    def diagonals(self) -> tuple[Floats, Floats]:
        """The main diagonal (2, k), and the diagonal (k,) of the off-diagonal block."""

    def inner(self, other: "Weights") -> float:
        """The sum of the off-diagonal block times √n·other·√n, element by element."""


class Weights(Protocol):
    """W: a discounted sum of p(1 − p)."""

    def diagonal(self) -> Floats: ...

    def sums(self, sizes: Floats) -> Floats:
        """(2, k): one member's row and column sums over all other actors."""

    def products(self, vectors: Floats) -> Floats:
        """(W·vectors[1], W'·vectors[0]) for `vectors` (2, k)."""

    def faded(self, factor: float, importance: Floats) -> Self:
        """Times `factor`. It may round off what hardly matters once scaled by `importance` (2, k)."""

    def plus(self, other: Self) -> Self: ...

    def take(self, groups: Ints) -> Self:
        """Rows and columns in this order, repeats included."""

    def invert(self, diagonal: Floats, roots: Floats, together: float) -> Inverse:
        """`diagonal` is (a, b), `roots` is √n and `together` is c."""

    @classmethod
    def zeros(cls, groups: int) -> Self: ...

    @classmethod
    def moments(cls, state: Floats, sizes: Floats) -> "Moments":
        """Sums over all ordered pairs of different actors, at log-odds η = state[0, i] + state[1, j]."""


class Moments(Protocol):
    """Each is computed only if it is asked for."""

    @property
    def partners(self) -> Floats:
        """(2, k): Σ p for one member, sending and receiving."""

    @property
    def normaliser(self) -> float:
        """Σ log(1 + e^η)"""

    @property
    def weights(self) -> Weights:
        """p(1 − p)"""
