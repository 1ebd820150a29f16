"""Forecasting ties pair by pair: a small DGLM that adds each pair's own history to the actor model.

Its covariates and settings were chosen on CASIA and the Gulf series alone.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dgm.arrays import Floats, Ints
from dgm.models import DGLM, Binomial
from dgm.network.design import response

_DISCOUNT = 0.97
_PRIOR_PRECISION = 1 / 0.5**2
_COVARIATES = 20


class PeriodEvents(NamedTuple):
    source: Ints
    target: Ints
    age: Floats  # in periods, at the period's end

    def totals(self, actors: int, weights: Floats | None = None) -> Floats:
        pairs = self.source.astype(np.intp) * actors + self.target
        return np.bincount(pairs, weights, actors**2).reshape(actors, actors).astype(float)


class PairForecaster:
    """Call `forecast` and `observe` in turn. Forecasts are log-odds in the order of `response`."""

    def __init__(self, actors: int) -> None:
        trust_the_actor_model = np.eye(_COVARIATES)[1]
        self._model = DGLM(
            Binomial(),
            prior_mean=trust_the_actor_model,
            prior_precision=_PRIOR_PRECISION,
            discount=_DISCOUNT,
            floor=_PRIOR_PRECISION,
        )
        self._belief = self._model.prior
        self._design: Floats | None = None
        self._actors = actors
        self.ever = np.zeros((actors, actors), dtype=bool)
        # Decaying sums: of ties at three speeds, of events, and of the very latest events.
        self._fast, self._medium, self._slow, self._counts, self._fresh = np.zeros((5, actors, actors))

    def forecast(self, actor_log_odds: Floats) -> Floats:
        if self._design is None:
            self._design = np.empty((self._actors * (self._actors - 1), _COVARIATES), order="F")
        for column, covariate in zip(self._design.T, self._covariates(actor_log_odds), strict=True):
            column[:] = response(covariate) if np.ndim(covariate) else covariate
        self._belief = self._model.predict(self._belief)
        return self._design @ self._belief.mean

    def observe(self, events: PeriodEvents) -> None:
        counts = events.totals(self._actors)
        ties = counts > 0
        if self._design is not None:
            self._belief = self._model.update(self._belief, self._design, response(ties))
        self.ever |= ties
        self._fast = 0.5 * self._fast + ties
        self._medium = 0.85 * self._medium + ties
        self._slow = 0.97 * self._slow + ties
        self._counts = 0.85 * self._counts + counts
        self._fresh = 0.1 * self._fresh + events.totals(self._actors, 0.1**events.age)

    def _covariates(self, log_odds: Floats) -> Iterator[Floats]:
        fast, medium, slow, counts, fresh = (
            sums + sums.T for sums in (self._fast, self._medium, self._slow, self._counts, self._fresh)
        )
        bond = np.log1p(slow)
        yield np.array(1.0)
        yield log_odds
        yield (log_odds + 3) * bond / 3  # actor effects count for less where the pair has a history

        # The pair's own past.
        yield bond
        yield np.log(slow + 0.05)
        yield from map(np.log1p, (fast, medium, counts, fresh))
        direction = np.log(self._slow + 0.5)
        yield direction - direction.T

        # Shared partners: how many, how alike the two sets are, and how close a random walk finds the two.
        shared = bond @ bond.T
        norms = np.sqrt(shared.diagonal() + 0.1)
        walk = bond / (bond.sum(axis=1, keepdims=True) + 0.1)
        two_steps = walk @ walk
        yield np.log1p(shared)
        yield shared / np.outer(norms, norms)
        yield np.log(two_steps + two_steps.T + 0.002)

        # The two actors: how active over the long run, lately and just now, how widely tied, how outgoing.
        activity = np.log(slow.sum(axis=1) + 0.1)
        yield np.add.outer(activity, activity) - np.log(np.exp(activity).sum())
        yield np.maximum.outer(activity, activity)
        for sums, floor in ((fast, 0.3), (fresh, 0.1), (self.ever | self.ever.T, 1)):
            level = np.log(sums.sum(axis=1) + floor)
            yield np.add.outer(level, level)
        outgoing = np.log((self._slow.sum(axis=1) + 1) / (self._slow.sum(axis=0) + 1))
        yield np.subtract.outer(outgoing, outgoing)

        # The whole network: its latest events, against what a steady flow would leave in the same sum.
        yield np.log((self._fresh.sum() + 1) / (0.15 * 0.43 * self._counts.sum() + 1))
