"""Generalised linear models."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dgm.arrays import Floats
from dgm.errors import InputError
from dgm.models import checks
from dgm.models.families import Family, Gaussian
from dgm.models.regression import Belief, Data, posterior


class GLMFit(NamedTuple):
    coefficients: Floats
    standard_errors: Floats
    covariance: Floats
    fitted: Floats  # the mean of each observation
    deviance: float
    dispersion: float  # 1, unless a Gaussian's variance was estimated


def glm(
    design: Any,
    y: ArrayLike,
    family: Family,
    *,
    offset: ArrayLike = 0,
    prior_mean: ArrayLike = 0,
    prior_precision: ArrayLike = 0,
) -> GLMFit:
    """Fit link(E y) = design·θ + offset, by Fisher scoring.

    Args:
        design: (observations, n), dense or sparse. No intercept is added.
        y: (observations,).
        family: The distribution of y, with its link.
        offset: A number or (observations,), added to the linear predictor.
        prior_mean: A number or (n,), of a normal prior on θ.
        prior_precision: (n, n), or a number times the identity. With 0, the fit is by maximum likelihood.
    """
    data = Data.checked(checks.design_matrix(design), y, offset, family, missing=False)
    count, size = data.design.shape
    prior = Belief(
        checks.vector("prior_mean", prior_mean, size),
        checks.symmetric("prior_precision", prior_precision, size),
    )
    fitted = posterior(data, prior)
    covariance, predictor = fitted.covariance, data.design @ fitted.mean + data.offset
    deviance, dispersion = family.deviance(predictor, data.y), 1.0
    if isinstance(family, Gaussian) and not family.has_variance:
        freedom = count - size + float(np.vdot(covariance, prior.precision))
        if freedom <= 0:
            raise InputError("y has too few values to estimate a variance; give Gaussian(variance)")
        dispersion = deviance / freedom
    covariance *= dispersion
    return GLMFit(
        fitted.mean, np.sqrt(covariance.diagonal()), covariance, family.mean(predictor), deviance, dispersion
    )
