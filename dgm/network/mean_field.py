"""Each effect's likelihood in one period, with the other effects seen through their beliefs.

    log L(z) = k·z − Σ_{j≠i} E log(1 + e^(z + z[j] + γ))        for an actor i with k partners

The sum over all j is one curve for everyone, less the actor's own term, so a period costs O(actors).
Arrays have a leading axis of roles: sender and receiver, or a single one for undirected data.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from dgm.arrays import Array, Floats, Ints
from dgm.errors import ConvergenceError
from dgm.models.grid import Grid
from dgm.models.tracker import FLOOR, Likelihoods

# The busiest actors have their own term taken out exactly. Any other has under a fortieth of the ties, so
# the average of their own terms will do for it, and equal degrees then share one likelihood.
SINGLED_OUT = 40
_STEP = 0.125
_CLOSE_ENOUGH = 0.01  # Newton's last step for γ; the error that remains is about its square
_LONGEST_STEP = 4.0


class Levels:
    """The grid of effects up to `top`, and the sums z + z' of two of them, of which few are distinct."""

    def __init__(self, top: int) -> None:
        # Actors at low levels have few ties and wide beliefs, so coarser cells lose nothing.
        coarse = [np.arange(-7, -4, 4 * _STEP), np.arange(-4, -2, 2 * _STEP)]
        self.grid = Grid(np.concatenate([*coarse, np.arange(-2, top + _STEP / 2, _STEP)]))
        self.top = top
        self._sums, sum_of_pair = np.unique(
            np.add.outer(self.grid.points, self.grid.points), return_inverse=True
        )
        self._sum_of_pair = sum_of_pair.reshape(len(self.grid), -1)

    def probability(self, density: float) -> Floats:
        """(cells, cells): p at each pair of levels."""
        probability: Floats = expit(self._sums + density).take(self._sum_of_pair)
        return probability

    def normaliser(self, density: float) -> Floats:
        """(cells, cells): log(1 + e^η) at each pair of levels."""
        normaliser: Floats = np.logaddexp(0, self._sums + density).take(self._sum_of_pair)
        return normaliser

    def density_for(self, ties: float, pairs: Floats, guess: float) -> "Density":
        """The γ at which `pairs` (cells, cells), so many at each pair of levels, expect `ties`."""
        at_sum = np.bincount(self._sum_of_pair.ravel(), pairs.ravel())

        def moments(density: float) -> tuple[float, float]:
            probability = expit(self._sums + density)
            return at_sum.dot(probability), at_sum.dot(probability * (1 - probability))

        return match_density(moments, ties, guess)


@cache
def levels_up_to(top: int) -> Levels:
    return Levels(top)


class Density(NamedTuple):
    value: float  # γ
    information: float  # Σ p(1 − p)


def reachable(ties: float, actors: int) -> float:
    """Kept half a tie from none and from all, where γ would be infinite."""
    return min(max(ties, 0.5), actors * (actors - 1) - 0.5)


def match_density(moments: Callable[[float], tuple[float, float]], ties: float, guess: float) -> Density:
    """Solves Σp = `ties` by Newton's method on log Σp. `moments` gives Σp and Σp(1 − p) at any γ."""
    low, high, density = -math.inf, math.inf, guess
    for _ in range(200):
        expected, information = moments(density)
        step = math.log(ties / expected) * expected / max(information, 1e-12 * expected)
        if abs(step) < _CLOSE_ENOUGH or high - low < _CLOSE_ENOUGH**2:
            return Density(min(max(density + step, low), high), information)
        if step > 0:
            low = density
        else:
            high = density
        density += min(max(step, -_LONGEST_STEP), _LONGEST_STEP)
        if not low < density < high:
            density = (low + high) / 2
    raise ConvergenceError("no density gives the number of ties that was seen")


class _Role:
    """Everyone's beliefs about z in one role, kept only as far as the other role needs them.

    The rows of `own` are the beliefs of the actors singled out, and then the average belief of the rest.
    """

    def __init__(self, forecast: Array, degrees: Ints, singled_out: Ints, rest: Ints) -> None:
        rest = rest[degrees[rest].argsort(kind="stable")]
        counts = np.bincount(degrees[rest])
        distinct = counts.nonzero()[0]
        ends = counts[distinct].cumsum().tolist()
        of_rest = forecast.take(rest, axis=0)
        self._by_degree = [of_rest[start:end] for start, end in zip([0, *ends], ends, strict=False)]
        self._of_singled_out = forecast.take(singled_out, axis=0)
        self._singled_out, self._rest = len(singled_out), len(rest)

        # One row of likelihood for each actor singled out, and then one for each degree among the rest.
        self.which = np.empty(len(degrees), dtype=np.int32)
        self.which[singled_out] = np.arange(len(singled_out))
        self.which[rest] = len(singled_out) + np.arange(len(distinct)).repeat(counts[distinct])
        self._degrees = np.concatenate([degrees[singled_out], distinct])[:, None].astype(float)
        self._own_row = np.minimum(np.arange(len(self._degrees)), len(singled_out))
        self.sizes = np.append(np.ones(len(singled_out)), len(rest))
        self._weigh(np.ones((len(self._degrees), forecast.shape[1]), forecast.dtype))

    def update(self, other: "_Role", normaliser: Floats, points: Floats) -> None:
        curves = (other.pooled - other.own) @ normaliser
        log_likelihood = self._degrees * points - curves.take(self._own_row, axis=0)
        log_likelihood -= log_likelihood.max(axis=1, keepdims=True)
        self._weigh(np.exp(np.maximum(log_likelihood, math.log(FLOOR)), dtype=np.float32))

    def _weigh(self, likelihood: Array) -> None:
        self.likelihood = likelihood
        own = np.zeros((self._singled_out + 1, likelihood.shape[1]))
        np.multiply(self._of_singled_out, likelihood[: self._singled_out], out=own[:-1])
        for forecasts, row in zip(self._by_degree, likelihood[self._singled_out :], strict=True):
            own[-1] += row * (1 / forecasts.dot(row)).dot(forecasts)
        own /= np.maximum(own.sum(axis=1, keepdims=True), 1e-300)  # there may be no rest
        self.own, self.pooled = own, self.sizes.dot(own)


class Observed(NamedTuple):
    likelihoods: Likelihoods  # of one period, role after role
    density: Density
    mean_odds: float  # log mean E[e^z], summed over sender and receiver


def observe(
    levels: Levels, forecast: Array, degrees: Ints, busiest: Ints, guess: float, rounds: int
) -> Observed:
    """Updates the senders' beliefs, the receivers' and γ in turn, `rounds` times over.

    `forecast` (roles, actors, cells) is about z, and `degrees` is (roles, actors). `busiest` orders the
    actors, at least as far as `SINGLED_OUT`, and `guess` is where the search for γ begins.
    """
    actors, points = degrees.shape[1], levels.grid.points
    ties = reachable(float(degrees[0].sum()), actors)
    roles = [
        _Role(beliefs, seen, busiest[:SINGLED_OUT], busiest[SINGLED_OUT:])
        for beliefs, seen in zip(forecast, degrees, strict=True)
    ]
    senders, receivers = roles[0], roles[-1]

    def matched(guess: float) -> Density:
        pairs = (senders.own.T * senders.sizes) @ (receivers.pooled - receivers.own)
        return levels.density_for(ties, pairs, guess)

    density = matched(guess)
    for _ in range(rounds):
        normaliser = levels.normaliser(density.value)
        for role, other in zip(roles, reversed(roles), strict=True):
            role.update(other, normaliser, points)
        density = matched(density.value)

    which = [senders.which]
    if receivers is not senders:
        which.append(receivers.which + len(senders.likelihood))
    likelihoods = Likelihoods(
        np.concatenate([role.likelihood for role in roles]), np.concatenate(which)[None]
    )
    mean_odds = sum(math.log(role.pooled.dot(np.exp(points)) / actors) for role in (senders, receivers))
    return Observed(likelihoods, density, mean_odds)
