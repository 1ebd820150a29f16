"""Actors with the same history of degrees have the same state, and are handled as one, exactly."""

from typing import NamedTuple

import numpy as np

from dgm.arrays import Array, Floats, Ints


class Groups(NamedTuple):
    of_actor: Ints  # (actors,)
    member: Ints  # (groups,): any one actor of each
    sizes: Floats  # (groups,)

    @classmethod
    def everyone(cls, actors: int) -> "Groups":
        return cls(np.zeros(actors, dtype=np.intp), np.zeros(1, dtype=np.intp), np.array([float(actors)]))

    def split(self, degrees: Array) -> "Groups":
        """Part the members whose `degrees` (2, actors) differ. Returns `self` if none do."""
        if (degrees == degrees.take(self.member[self.of_actor], axis=1)).all():
            return self
        keys = np.concatenate([degrees, self.of_actor[None]])
        order = np.lexsort(keys)
        keys = keys.take(order, axis=1)
        is_first = np.ones(len(order), dtype=bool)
        is_first[1:] = (keys[:, 1:] != keys[:, :-1]).any(axis=0)
        of_actor = np.empty_like(order)
        of_actor[order] = is_first.cumsum() - 1
        return Groups(of_actor, order[is_first], np.bincount(of_actor).astype(float))
