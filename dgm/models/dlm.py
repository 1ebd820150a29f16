"""The Gaussian dynamic linear model, in West and Harrison's letters:

y[t] = F'θ[t] + v,  v ~ N(0, V)        θ[t] = G·θ[t−1] + ω,  ω ~ N(0, W)
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from dgm.arrays import Floats
from dgm.errors import InputError
from dgm.models import checks
from dgm.models.checks import in_period
from dgm.models.smoother import Normal, smooth


class Correction(NamedTuple):
    state: Normal  # m, C
    error: Floats  # e; NaN where y is missing
    gain: Floats  # A
    log_likelihood: float


class DLM:
    """A state of size n, seen through r observations a period.

    Any of the first four may have a leading axis of periods. A number stands for so many times the identity.

    Args:
        design: F', (r, n): one row an observation.
        observation_variance: V, (r, r).
        evolution: G, (n, n).
        evolution_variance: W, (n, n).
        prior_mean: (n,), of the state before the first period. It gives the state's size.
        prior_covariance: (n, n), of that state.
    """

    def __init__(
        self,
        *,
        design: ArrayLike,
        observation_variance: ArrayLike,
        evolution: ArrayLike = 1,
        evolution_variance: ArrayLike,
        prior_mean: ArrayLike,
        prior_covariance: ArrayLike,
    ) -> None:
        size = np.size(checks.numbers("prior_mean", prior_mean))
        self.prior = Normal(
            checks.vector("prior_mean", prior_mean, size),
            checks.symmetric("prior_covariance", prior_covariance, size),
        )
        self.design = np.atleast_2d(checks.numbers("design", design))
        if self.design.ndim > 3 or self.design.shape[-1] != size:
            raise InputError(
                f"design must have shape (observations, {size}) or (periods, observations, {size}) "
                f"to match prior_mean, not {self.design.shape}"
            )
        self.observation_variance = checks.symmetric(
            "observation_variance", observation_variance, self.design.shape[-2], over_time=True
        )
        self.evolution = checks.square("evolution", evolution, size, over_time=True)
        self.evolution_variance = checks.symmetric(
            "evolution_variance", evolution_variance, size, over_time=True
        )

    def predict(self, state: Normal, period: int) -> tuple[Normal, Normal]:
        """The state (a, R) and the observation (f, Q), one period on.

        a = G·m,  R = G·C·G' + W,  f = F'a,  Q = F'R·F + V

        Args:
            state: (m, C) of the period before: (n,) and (n, n).
            period: The one to predict, from 0. It chooses among matrices that vary over time.
        """
        G = in_period("evolution", self.evolution, period)
        W = in_period("evolution_variance", self.evolution_variance, period)
        F = in_period("design", self.design, period).T
        V = in_period("observation_variance", self.observation_variance, period)
        a, R = G @ state.mean, G @ state.covariance @ G.T + W
        return Normal(a, R), Normal(F.T @ a, F.T @ R @ F + V)

    def update(self, predicted: Normal, forecast: Normal, y: Floats, period: int) -> Correction:
        """The state once y is seen:  e = y − f,  A = R·F·Q⁻¹,  m = a + A·e,  C = R − A·Q·A'.

        Args:
            predicted: (a, R), from `predict`.
            forecast: (f, Q), from `predict`.
            y: (r,), with NaN for what is missing.
            period: As in `predict`.
        """
        (a, R), (f, Q) = predicted, forecast
        e, A, seen = y - f, np.zeros((len(a), len(y))), ~np.isnan(y)
        if not seen.any():
            return Correction(predicted, e, A, 0.0)
        F = in_period("design", self.design, period).T
        V = in_period("observation_variance", self.observation_variance, period)
        try:
            root = linalg.cho_factor(Q[np.ix_(seen, seen)])
        except linalg.LinAlgError:
            raise InputError(
                f"observation_variance leaves y without any variance in period {period}"
            ) from None
        A[:, seen] = linalg.cho_solve(root, (F.T @ R)[seen]).T  # R·F·Q⁻¹
        m = a + A[:, seen] @ e[seen]
        kept = np.eye(len(a)) - A @ F.T
        C = kept @ R @ kept.T + A @ V @ A.T  # R − A·Q·A', in a form that stays positive
        distance = e[seen] @ linalg.cho_solve(root, e[seen])
        log_likelihood = -(distance + np.log(2 * np.pi * root[0].diagonal() ** 2).sum()) / 2
        return Correction(Normal(m, C), e, A, log_likelihood)

    def filter(self, y: ArrayLike) -> "DLMFit":
        """`y` is (periods,) or (periods, observations), with NaN for what is missing."""
        series = checks.numbers("y", y, missing=True)
        series = series[:, None] if series.ndim == 1 else series
        if series.shape[1:] != self.design.shape[-2:-1] or not len(series):
            raise InputError(
                f"y must have shape (periods, {self.design.shape[-2]}) to match design, not {series.shape}"
            )
        return self._run(self.prior, series, 0)

    def _run(self, state: Normal, y: Floats, first: int) -> "DLMFit":
        steps = []
        for period, observed in enumerate(y, first):
            predicted, forecast = self.predict(state, period)
            state, error, gain, log_likelihood = self.update(predicted, forecast, observed, period)
            steps.append((*predicted, *forecast, error, gain, *state, log_likelihood))
        a, R, f, Q, e, A, m, C, log_likelihoods = map(np.array, zip(*steps, strict=True))
        return DLMFit(self, Normal(a, R), Normal(f, Q), e, A, Normal(m, C), float(log_likelihoods.sum()))


@dataclass(frozen=True, eq=False)
class DLMFit:
    """Every array has a leading axis of periods."""

    model: DLM
    predicted: Normal  # a, R
    one_step: Normal  # f, Q
    errors: Floats  # e
    gains: Floats  # A
    filtered: Normal  # m, C
    log_likelihood: float

    def smooth(self) -> Normal:
        """Each period's state, given all of y."""
        evolutions = [in_period("evolution", self.model.evolution, t) for t in range(len(self.errors))]
        # R is singular where part of the state is known exactly. Its scale is taken out first,
        # so that a state in small units does not pass for one.
        scale = np.sqrt(np.linalg.diagonal(self.predicted.covariance))[:, :, None]
        scales = np.where(scale * scale.mT > 0, scale * scale.mT, 1)
        precisions = np.linalg.pinv(self.predicted.covariance / scales, hermitian=True) / scales
        return smooth(self.filtered, precisions, evolutions)

    def forecast(self, steps: int) -> Normal:
        """y for 1 to `steps` periods ahead. Matrices that vary over time must reach that far."""
        if not isinstance(steps, int | np.integer) or steps < 1:
            raise InputError(f"steps must be a whole number from 1, not {steps!r}")
        last = Normal(self.filtered.mean[-1], self.filtered.covariance[-1])
        unseen = np.full((steps, self.errors.shape[1]), np.nan)
        return self.model._run(last, unseen, len(self.errors)).one_step
