"""What the past says about each pair: the covariates of the pair forecaster."""

from typing import NamedTuple

import numpy as np

from dgm.arrays import Floats, Ints


class PeriodEvents(NamedTuple):
    source: Ints
    target: Ints
    age: Floats  # in periods, at the period's end


class PairHistory:
    """Decaying sums over the periods so far, each (actors, actors)."""

    SIZE = 14

    def __init__(self, actors: int) -> None:
        self.fast, self.medium, self.slow, self.counts, self.fresh = np.zeros((5, actors, actors))

    def add(self, events: PeriodEvents) -> None:
        actors = len(self.fast)
        pair = events.source.astype(np.intp) * actors + events.target
        counts = np.bincount(pair, minlength=actors**2).reshape(actors, actors)
        self.fast = 0.5 * self.fast + (counts > 0)
        self.medium = 0.85 * self.medium + (counts > 0)
        self.slow = 0.97 * self.slow + (counts > 0)
        self.counts = 0.85 * self.counts + counts
        self.fresh = 0.1 * self.fresh + np.bincount(pair, 0.1**events.age, actors**2).reshape(actors, actors)
