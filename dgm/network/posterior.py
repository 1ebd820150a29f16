"""What is believed about the state, and the log posterior once a graph has been seen."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, wrightomega

from dgm.arrays import Array, Floats, Ints
from dgm.network.backend import Moments
from dgm.network.groups import Groups
from dgm.network.precision import EFFECT_PRECISION, Covariance, Information


class GraphBelief(NamedTuple):
    """A normal distribution of the state, with precision P0 + `information`."""

    mean: Floats
    information: Information
    groups: Groups

    def split(self, degrees: Array) -> "GraphBelief":
        return self.regrouped(self.groups.split(degrees))

    def regrouped(self, finer: Groups) -> "GraphBelief":
        if finer is self.groups:
            return self
        parents = self.groups.of_actor[finer.member]
        mean = self.mean.take(parents, axis=1)
        return GraphBelief(mean, self.information.split(parents, finer.sizes), finer)

    def moments(self, state: Floats) -> Moments:
        return self.information.weights.moments(state, self.groups.sizes)

    def effects(self) -> Floats:
        """(2, actors), at the mean: a sender's and a receiver's add up to the log-odds of their tie."""
        return self.mean.take(self.groups.of_actor, axis=1)

    def probability(self, source: Ints, target: Ints) -> Floats:
        """Of a tie from each `source` to its `target`, at the mean."""
        sender, receiver = self.effects()
        probability: Floats = expit(sender[source] + receiver[target])
        return probability


class Posterior:
    """ℓ(θ) − ½(θ − a)'R⁻¹(θ − a) at one state. The graph enters only through its degrees (2, groups)."""

    def __init__(self, prior: GraphBelief, degrees: Array, state: Floats) -> None:
        self.prior, self.degrees, self.state = prior, degrees, state
        self.moments = prior.moments(state)
        self._moved = state - prior.mean
        self._pull = self._moved if state is prior.mean else prior.information.precision_times(self._moved)

    @cached_property
    def objective(self) -> float:
        log_likelihood = np.vdot(self.degrees * self.prior.groups.sizes, self.state) - self.moments.normaliser
        return float(log_likelihood - np.vdot(self._moved, self._pull) / 2)

    @cached_property
    def information(self) -> Information:
        """U(θ)"""
        return self.prior.information.of(self.moments.weights)

    @cached_property
    def covariance(self) -> Covariance:
        """(R⁻¹ + U(θ))⁻¹"""
        return Covariance(self.prior.information.plus(self.information))

    def step(self) -> Floats:
        residual = (self.degrees - self.moments.partners) * self.prior.groups.sizes
        return self.covariance.times(residual - self._pull)

    def length(self, step: Floats) -> float:
        return float(np.abs(step).max())  # the linear predictor moves by at most twice this


def first_guess(evaluate: Callable[[Floats], Posterior], predicted: Posterior) -> Posterior:
    """A better place than `a` to begin scoring. It changes the number of steps, never the mode.

    From `a`, scoring overshoots wildly for a quiet actor who wakes up. Counting ties as Poisson,
    each actor's own move x solves seen = expected·eˣ + r·x, which Wright's ω gives directly.
    """
    prior, seen, expected = predicted.prior, predicted.degrees, predicted.moments.partners
    sizes, known = prior.groups.sizes, prior.information.sums
    ties, forecast, remembered = seen[0].dot(sizes), expected[0].dot(sizes), known[0].dot(sizes)
    shift = np.log((ties + remembered + 0.5) / (forecast + remembered + 0.5))
    precision = known + EFFECT_PRECISION
    pull = (seen - known * shift) / precision
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        move = pull - wrightomega(pull + shift + np.log(expected / precision))
        move[1] += shift
        guess = evaluate(prior.mean + move)
    return guess if guess.objective > predicted.objective else predicted
