"""Exponential families with their canonical links. A family is all that GLM and DGLM know of the data."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, xlogy

from dgm.arrays import Floats
from dgm.errors import InputError
from dgm.models import checks


class Terms(NamedTuple):
    """For each observation, as functions of the linear predictor η."""

    log_likelihood: Floats  # up to a constant
    score: Floats
    weight: Floats  # Fisher information


class Family(ABC):
    is_quadratic = False  # so that one scoring step is exact

    @abstractmethod
    def mean(self, predictor: Floats) -> Floats:
        """E y = link⁻¹(η), for the linear `predictor` η. Here and below, arrays are (observations,)."""

    @abstractmethod
    def terms(self, predictor: Floats, y: Floats) -> Terms:
        """The log likelihood ℓ of each of `y` at the linear `predictor` η, with dℓ/dη and −d²ℓ/dη²."""

    @abstractmethod
    def saturated(self, y: Floats) -> Floats:
        """`log_likelihood` where the mean is `y` itself."""

    @abstractmethod
    def bounds(self, count: int) -> tuple[Any, Any]:
        """The least and the most that each of `count` observations can be."""

    def deviance(self, predictor: Floats, y: Floats) -> float:
        """2·Σ(saturated − ℓ) for `y` at the linear `predictor`, without what is missing."""
        return 2 * float(np.nansum(self.saturated(y) - self.terms(predictor, y).log_likelihood))


class Gaussian(Family):
    """Identity link. Without a `variance`, a GLM estimates it, and a DGLM takes it as 1."""

    is_quadratic = True

    def __init__(self, variance: ArrayLike | None = None) -> None:
        self.has_variance = variance is not None
        self.variance = checks.numbers("variance", 1 if variance is None else variance)
        if (self.variance <= 0).any():
            raise InputError("variance must be above 0")

    def mean(self, predictor: Floats) -> Floats:
        return predictor

    def terms(self, predictor: Floats, y: Floats) -> Terms:
        score = (y - predictor) / self.variance
        return Terms(-score * (y - predictor) / 2, score, np.ones_like(y) / self.variance)

    def saturated(self, y: Floats) -> Floats:
        return np.zeros_like(y)

    def bounds(self, count: int) -> tuple[Any, Any]:
        checks.vector("variance", self.variance, count)
        return -np.inf, np.inf


class Binomial(Family):
    """Logit link; y counts the successes among `trials`."""

    def __init__(self, trials: ArrayLike = 1) -> None:
        self.trials = checks.numbers("trials", trials)
        if (self.trials < 0).any():
            raise InputError("trials must not be negative")

    def mean(self, predictor: Floats) -> Floats:
        mean: Floats = self.trials * expit(predictor)
        return mean

    def terms(self, predictor: Floats, y: Floats) -> Terms:
        # From the odds of the less likely outcome, which neither overflow nor round to 1.
        odds = np.exp(-np.abs(predictor))
        rare = self.trials * odds / (1 + odds)
        likely = predictor > 0
        excess = y - self.trials * likely
        return Terms(
            log_likelihood=excess * predictor - self.trials * np.log1p(odds),
            score=excess + np.where(likely, rare, -rare),
            weight=rare / (1 + odds),
        )

    def saturated(self, y: Floats) -> Floats:
        failures = self.trials - y
        best: Floats = xlogy(y, y) + xlogy(failures, failures) - xlogy(self.trials, self.trials)
        return best

    def bounds(self, count: int) -> tuple[Any, Any]:
        return 0, checks.vector("trials", self.trials, count)


class Poisson(Family):
    """Log link."""

    def mean(self, predictor: Floats) -> Floats:
        return np.exp(predictor)

    def terms(self, predictor: Floats, y: Floats) -> Terms:
        mean = np.exp(predictor)
        return Terms(y * predictor - mean, y - mean, mean)

    def saturated(self, y: Floats) -> Floats:
        best: Floats = xlogy(y, y) - y
        return best

    def bounds(self, count: int) -> tuple[Any, Any]:
        return 0, np.inf
