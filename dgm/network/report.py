"""From a state to the effects that are reported: each against the average actor's odds."""

from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import xlogy

from dgm.arrays import Array, Floats
from dgm.network.groups import Groups


class Uncertainty(Protocol):
    def times(self, gradient: Floats) -> Floats: ...

    def variances(self) -> Floats: ...


class Report(NamedTuple):
    effects: Floats  # (2, actors): sender and receiver
    effects_sd: Floats
    density: float
    density_sd: float


def report(mean: Floats, covariance: Uncertainty, groups: Groups) -> Report:
    """sender = α − L(α), receiver = β − L(β), density = γ + L(α) + L(β), with L = log mean exp.

    Standard deviations come by the delta method: the gradient of L is the softmax.
    """
    odds = np.exp(mean) * groups.sizes
    totals = odds.sum(axis=1, keepdims=True)
    level = np.log(totals / len(groups.of_actor))
    softmax = odds / totals
    with_senders, with_receivers = (covariance.times(softmax * role) for role in _ROLES)
    with_own_level = np.array([with_senders[0], with_receivers[1]])
    variances = covariance.variances() - 2 * with_own_level + np.vecdot(softmax, with_own_level)[:, None]
    return Report(
        effects=(mean - level).take(groups.of_actor, axis=1),
        effects_sd=np.sqrt(np.maximum(variances, 0)).take(groups.of_actor, axis=1),
        density=level.sum(),
        density_sd=np.sqrt(np.vdot(softmax, with_senders + with_receivers)),
    )


_ROLES = np.eye(2)[:, :, None]


def surprise(seen: Array, expected: Floats) -> Floats:
    """The Poisson deviance 2[k·log(k/e) − k + e] of k partners seen where e were expected."""
    deviance: Floats = 2 * (xlogy(seen, seen / expected) - seen + expected)
    return deviance
