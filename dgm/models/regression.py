"""The mode of a generalised regression under a normal prior: a whole GLM, or one update of a DGLM."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from dgm.arrays import Floats
from dgm.errors import ConvergenceError, InputError
from dgm.models import checks
from dgm.models.checks import Design
from dgm.models.families import Family, Terms
from dgm.models.scoring import maximise

_ROWS_AT_ONCE = 4096  # keeps the weighted copy of a tall design in the processor's cache
_SINGULAR = 1e-13


class CollinearityError(InputError):
    """Columns of the design depend on each other, and no prior tells them apart."""


class SeparationError(InputError):
    """The likelihood rises without end in some direction, and no prior holds it back."""


class Belief(NamedTuple):
    """A normal distribution by its precision, so that it may be flat."""

    mean: Floats
    precision: Floats

    @property
    def covariance(self) -> Floats:
        return _solver(self.precision)(np.eye(len(self.mean)))


class Data(NamedTuple):
    design: Design
    y: Floats  # NaN where missing
    offset: Floats
    family: Family
    has_missing: bool

    @classmethod
    def checked(cls, design: Design, y: Any, offset: Any, family: Family, *, missing: bool) -> "Data":
        if not isinstance(family, Family):
            raise InputError(f"family must be Gaussian(), Binomial() or Poisson(), not {family!r}")
        count = design.shape[0]
        y = checks.vector("y", np.atleast_1d(checks.numbers("y", y, missing=missing)), count, missing=missing)
        least, most = family.bounds(count)
        if (y < least).any() or (y > most).any():
            raise InputError(f"y has values that a {type(family).__name__} observation cannot take")
        return cls(design, y, checks.vector("offset", offset, count), family, bool(np.isnan(y).any()))


class _Posterior:
    """ℓ(θ) − ½(θ − a)'R⁻¹(θ − a) at one state."""

    def __init__(self, data: Data, prior: Belief, state: Floats) -> None:
        self.data, self.prior, self.state = data, prior, state
        self.terms = data.family.terms(data.design @ state + data.offset, data.y)
        if data.has_missing:
            self.terms = Terms(*(np.where(np.isnan(data.y), 0, term) for term in self.terms))
        self._pull = prior.precision @ (state - prior.mean)
        self.objective = float(self.terms.log_likelihood.sum() - (state - prior.mean) @ self._pull / 2)

    @cached_property
    def precision(self) -> Floats:
        """R⁻¹ + F'·diag(weight)·F"""
        design, roots = self.data.design, np.sqrt(self.terms.weight)[:, None]
        if isinstance(design, sparse.csr_array):
            weighted = design.multiply(roots).tocsr()
            total: Floats = self.prior.precision + (weighted.T @ weighted).toarray()
            return total
        total = self.prior.precision.copy()
        for start in range(0, len(roots), _ROWS_AT_ONCE):
            block = design[start : start + _ROWS_AT_ONCE] * roots[start : start + _ROWS_AT_ONCE]
            total += block.T @ block
        return total

    def step(self) -> Floats:
        return _solver(self.precision)(self.data.design.T @ self.terms.score - self._pull)

    def length(self, step: Floats) -> float:
        """Measured on the linear predictor, so that the units of the columns do not matter."""
        return float(np.abs(np.asarray(self.data.design @ step)).max(initial=0))


def posterior(data: Data, prior: Belief, *, iterate: bool = True) -> Belief:
    """Fisher scoring from the prior mean, which for a GLM is iteratively reweighted least squares."""
    evaluate = partial(_Posterior, data, prior)
    point = evaluate(prior.mean)
    if data.family.is_quadratic or not iterate:
        mean = point.state + point.step()
        if data.family.is_quadratic:  # a second step only mends the first one's rounding
            mean = mean + evaluate(mean).step()
        return Belief(mean, point.precision)
    try:
        mean, point = maximise(evaluate, point)
    except (ConvergenceError, CollinearityError):
        point.step()  # singular from the outset is collinearity; singular only later is not
        _refuse_separation(data, prior)
        raise
    if ((point.terms.weight > 0) & (point.terms.weight < 1e-12)).any():
        _refuse_separation(data, prior)
    return Belief(mean, point.precision)


def _solver(precision: Floats) -> Callable[[Floats], Floats]:
    factor, failed = linalg.lapack.dpotrf(precision, lower=True)
    # A pivot is what remains of a column's information once the earlier columns are known.
    if failed or (dependent := factor.diagonal() ** 2 <= _SINGULAR * precision.diagonal()).any():
        column = failed - 1 if failed else dependent.argmax()
        raise CollinearityError(
            f"design: column {column} is a combination of the others; drop it, or give a prior_precision"
        )
    return lambda right: linalg.lapack.dpotrs(factor, right, lower=True)[0]


def _refuse_separation(data: Data, prior: Belief) -> None:
    """Looks for a direction, free of the prior, in which some fits improve for ever and none worsens."""
    from scipy.optimize import linprog  # slow to import, and seldom needed

    free = linalg.null_space(prior.precision)
    if not free.size:
        return
    least, most = data.family.bounds(len(data.y))
    counts = ~np.isnan(data.y) & (least < most)
    sign = ((data.y == most).astype(float) - (data.y == least))[counts]
    moves = sparse.csr_array(data.design)[np.flatnonzero(counts)] @ sparse.csr_array(free)
    moves = moves.multiply(1 / np.maximum(abs(moves).max(axis=0).toarray(), 1e-300)).tocsr()
    gains, fixed = moves.multiply(sign[:, None]).tocsr(), moves[np.flatnonzero(sign == 0)]
    best = linprog(
        -gains.sum(axis=0), -gains, np.zeros(len(sign)), fixed, np.zeros(fixed.shape[0]), bounds=(-1, 1)
    )
    if best.fun is not None and best.fun < -1e-7:
        raise SeparationError(
            "y is separated by the design, so the estimates are infinite; give a prior_precision"
        ) from None
