"""Forecasting ties pair by pair: a small DGLM that adds each pair's own history to the actor model.

Its covariates and settings were chosen on CASIA and the Gulf series alone.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dgm.arrays import Bools, Floats, Ints
from dgm.models import DGLM, Binomial
from dgm.network.design import response

_DISCOUNT = 0.97
_PRIOR_PRECISION = 1 / 0.5**2
_COVARIATES = 20
_FRESH, _FAST, _MEDIUM, _SLOW = 0.1, 0.5, 0.85, 0.97  # what a sum keeps from one period to the next


class PeriodEvents(NamedTuple):
    source: Ints
    target: Ints
    age: Floats  # in periods, at the period's end
    weight: Floats  # how many events the row stands for

    def pairs(self, actors: int) -> Ints:
        """Each row's place in a flattened (actors, actors) matrix."""
        return self.source.astype(np.intp) * actors + self.target

    def ties(self, actors: int) -> Ints:
        """`pairs`, each once."""
        return np.unique(self.pairs(actors))

    def graph(self, actors: int) -> Bools:
        graph = np.zeros((actors, actors), dtype=bool)
        graph[self.source, self.target] = True
        return graph


class PairForecaster:
    """Call `observe` and `forecast` in turn. Forecasts are log-odds in the order of `response`."""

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
        self._actors, self._history = actors, PairHistory(actors)

    @property
    def coefficients(self) -> Floats:
        return self._belief.mean

    def forecast(self, effects: Floats) -> Floats:
        """A sender's and a receiver's `effects` (2, actors) add up to the actor model's log-odds."""
        if self._design is None:
            self._design = np.empty((self._actors * (self._actors - 1), _COVARIATES), order="F")
        for column, covariate in zip(self._design.T, self._history.covariates(effects), strict=True):
            column[:] = response(covariate) if np.ndim(covariate) else covariate
        self._belief = self._model.predict(self._belief)
        return self._design @ self._belief.mean

    def observe(self, events: PeriodEvents) -> None:
        if self._design is not None:
            self._belief = self._model.update(
                self._belief, self._design, response(events.graph(self._actors))
            )
        self._history.add([events])


class PairHistory:
    """What has passed between each pair, and the covariates that follow from it."""

    def __init__(self, actors: int) -> None:
        self.ever = np.zeros((actors, actors), dtype=bool)
        # Decaying sums: of ties at three speeds, of events, and of the very latest events.
        self._fast, self._medium, self._slow, self._counts, self._fresh = np.zeros((5, actors, actors))

    def add(self, periods: Sequence[PeriodEvents]) -> None:
        """The next `periods`. Many at once cost little more than one."""
        actors, count = len(self.ever), len(periods)
        of_ties = (self._fast, _FAST), (self._medium, _MEDIUM), (self._slow, _SLOW)
        for sums, decay in (*of_ties, (self._counts, _MEDIUM), (self._fresh, _FRESH)):
            sums *= decay**count
        for ago, events in enumerate(reversed(periods)):
            pairs, ties = events.pairs(actors), events.ties(actors)
            self.ever.flat[ties] = True
            for sums, decay in of_ties:
                sums.flat[ties] += decay**ago
            np.add.at(self._counts.ravel(), pairs, events.weight * _MEDIUM**ago)
            np.add.at(self._fresh.ravel(), pairs, events.weight * _FRESH ** (events.age + ago))

    def log_odds(self, effects: Floats, coefficients: Floats) -> Floats:
        """(actors, actors): what a `PairForecaster` with this history and these `coefficients` forecasts."""
        log_odds = np.zeros(self.ever.shape)
        for coefficient, covariate in zip(coefficients, self.covariates(effects), strict=True):
            log_odds += coefficient * covariate
        return log_odds

    def covariates(self, effects: Floats) -> Iterator[Floats]:
        log_odds = np.add.outer(effects[0], effects[1])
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
