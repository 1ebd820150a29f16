"""The dynamic generalised linear model: a DLM's prediction, and a Fisher-scoring update."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from dgm.arrays import Floats
from dgm.errors import InputError
from dgm.models import checks
from dgm.models.checks import in_period
from dgm.models.families import Family
from dgm.models.regression import Belief, CollinearityError, Data, posterior
from dgm.models.smoother import Normal, smooth
from dgm.settings import check_discount


class DGLM:
    """link(E y[t]) = design[t]·θ[t] + offset, where θ[t] = G·θ[t−1] + ω.

    The state, of size n, loses precision either by `evolution_variance` or by a `discount`.
    For a matrix, a number stands for so many times the identity.

    Args:
        family: The distribution of y, with its link.
        prior_mean: (n,), of the state before the first period.
        prior_precision: (n, n), of that state; 0 is flat.
        evolution: G, (n, n) or (periods, n, n); by default, the identity.
        evolution_variance: W, the variance of ω, of the same shapes.
        discount: δ, the share of its precision that the state keeps each period.
        floor: P0, (n, n): the precision at which the discount stops.
        iterate: Whether an update scores until it settles, or takes a single step.
    """

    def __init__(
        self,
        family: Family,
        *,
        prior_mean: ArrayLike,
        prior_precision: ArrayLike,
        evolution: ArrayLike | None = None,
        evolution_variance: ArrayLike | None = None,
        discount: float | None = None,
        floor: ArrayLike = 0,
        iterate: bool = True,
    ) -> None:
        if (evolution_variance is None) == (discount is None):
            raise InputError("give either evolution_variance or discount")
        size = np.size(checks.numbers("prior_mean", prior_mean))
        self.family, self.discount, self.iterate = family, discount, iterate
        self.prior = Belief(
            checks.vector("prior_mean", prior_mean, size),
            checks.symmetric("prior_precision", prior_precision, size),
        )
        self.floor = checks.symmetric("floor", floor, size)
        self.evolution = (
            None if evolution is None else checks.square("evolution", evolution, size, over_time=True)
        )
        self.evolution_variance = None
        if discount is not None:
            check_discount(discount)
        elif self.floor.any():
            raise InputError("floor goes with a discount, not with evolution_variance")
        else:
            self.evolution_variance = checks.symmetric(
                "evolution_variance", evolution_variance, size, over_time=True
            )

    def predict(self, state: Belief, period: int = 0) -> Belief:
        """a = G·m, and R = G·C·G' + W or R⁻¹ = δ·(G·C·G')⁻¹ + (1 − δ)·P0.

        Args:
            state: (m, C⁻¹) of the period before: (n,) and (n, n).
            period: The one to predict, from 0. It chooses among matrices that vary over time.
        """
        a, precision = state
        if self.evolution is not None or self.evolution_variance is not None:
            G = np.eye(len(a)) if self.evolution is None else in_period("evolution", self.evolution, period)
            W = (
                0
                if self.evolution_variance is None
                else in_period("evolution_variance", self.evolution_variance, period)
            )
            a = G @ a
            if precision.any():  # what is flat stays flat
                try:
                    precision = Belief(a, G @ state.covariance @ G.T + W).covariance
                except CollinearityError:
                    raise InputError(
                        "evolution must leave every part of the state some variance, "
                        "and prior_precision must then be 0 or positive definite"
                    ) from None
        if self.discount is not None:
            precision = self.discount * precision + (1 - self.discount) * self.floor
        return Belief(a, precision)

    def update(
        self,
        predicted: Belief,
        design: Any,
        y: ArrayLike,
        *,
        offset: ArrayLike = 0,
        family: Family | None = None,
    ) -> Belief:
        """(m, C⁻¹): the posterior's mode, and R⁻¹ + design'·diag(weight)·design.

        Args:
            predicted: (a, R⁻¹), from `predict`.
            design: (r, n), dense or sparse: one row an observation.
            y: (r,), with NaN for what is missing.
            offset: A number or (r,), added to the linear predictor.
            family: Instead of the model's, where the trials or variances change by period.
        """
        design = checks.design_matrix(design, len(predicted.mean))
        data = Data.checked(design, y, offset, family or self.family, missing=True)
        if np.isnan(data.y).all():
            return predicted
        return posterior(data, predicted, iterate=self.iterate)

    def filter(self, design: Any, y: Sequence[ArrayLike] | Floats) -> "DGLMFit":
        """`y` has an entry for each period; `design` is one matrix, or likewise has one for each."""
        if not isinstance(y, list | tuple):  # iterating a DataFrame would give its columns' names
            y = np.atleast_1d(checks.numbers("y", y, missing=True))
        if not isinstance(design, list | tuple) and not sparse.issparse(design):
            design = np.atleast_2d(checks.numbers("design", design))
        varies = not sparse.issparse(design) and any(
            sparse.issparse(one) or np.ndim(one) == 2 for one in design[:1]
        )
        if not len(y) or (varies and len(design) != len(y)):
            raise InputError(f"design and y must cover the same periods, at least one; y has {len(y)}")
        state, steps = self.prior, []
        for period, observed in enumerate(y):
            predicted = self.predict(state, period)
            state = self.update(predicted, design[period] if varies else design, observed)
            covariance = state.covariance if state.precision.any() else np.full_like(state.precision, np.nan)
            steps.append((*predicted, state.mean, covariance))
        a, precisions, m, C = map(np.array, zip(*steps, strict=True))
        return DGLMFit(self, Belief(a, precisions), Normal(m, C))


@dataclass(frozen=True, eq=False)
class DGLMFit:
    """Every array has a leading axis of periods."""

    model: DGLM
    predicted: Belief  # a, R⁻¹
    filtered: Normal  # m, C

    def smooth(self) -> Normal:
        """Each period's state, given all of y."""
        periods, G = range(len(self.filtered.mean)), self.model.evolution
        evolutions = [None for _ in periods] if G is None else [in_period("evolution", G, t) for t in periods]
        return smooth(self.filtered, self.predicted.precision, evolutions)
