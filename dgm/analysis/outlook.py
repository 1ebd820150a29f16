"""The forecast of one period's ties, and listing the likeliest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from dgm.analysis import tables
from dgm.analysis.scores import Among
from dgm.arrays import Array, Bools, Floats, Ints
from dgm.errors import InputError
from dgm.events.actors import Actors
from dgm.timeline import Timeline

RECENT = 12  # periods, gaps not counted, over which a tie's usual rate is taken


@dataclass(frozen=True, eq=False)
class Outlook:
    """The matrices have a row and a column for each of `members`."""

    actors: Actors
    timeline: Timeline
    directed: bool
    period: int  # the one that is forecast; it may be the one after the last
    members: Ints  # positions in `actors`, in order
    probability: Floats
    seen_before: Bools
    recently: Array  # in how many of the last `recent_periods` the tie occurred
    recent_periods: int

    @property
    def among(self) -> Among | None:
        """None if every actor is a member."""
        if len(self.members) == len(self.actors):
            return None
        return Among(len(self.members), len(self.actors))

    def count(self, involving: Sequence[int] = (), *, only_new: bool = False) -> int:
        """How many ties `likeliest` can list."""
        return len(self._pairs(involving, only_new))

    def likeliest(
        self, top: int, involving: Sequence[int] = (), *, only_new: bool = False, skip: int = 0
    ) -> pl.DataFrame:
        """The `top` ties after the first `skip`. Equal chances go by source, then by target."""
        if not isinstance(top, int | np.integer) or top < 1:
            raise InputError(f"top must be a whole number from 1, not {top!r}")
        if not isinstance(skip, int | np.integer) or skip < 0:
            raise InputError(f"skip must be a whole number from 0, not {skip!r}")
        pairs, end = self._pairs(involving, only_new), skip + top
        chances = self.probability.ravel()[pairs]
        if end < len(pairs):
            contending = chances >= np.partition(chances, -end)[-end]
            pairs, chances = pairs[contending], chances[contending]
        listed = np.argsort(-chances, kind="stable")[skip:end]
        members = self.members
        source, target = np.divmod(pairs[listed], len(members))
        table = tables.pairs(self.actors, members[source], members[target]).with_columns(
            period=self.timeline.starts(np.full(len(listed), self.period)),
            probability=chances[listed],
            new=~self.seen_before[source, target],
            usual=self.recently[source, target] / self.recent_periods,
        )
        return table.select(
            "period", "source", "target", "probability", "new", "source_name", "target_name", "usual"
        )

    def _pairs(self, involving: Sequence[int], only_new: bool) -> Ints:
        wanted = ~np.eye(len(self.members), dtype=bool)
        if only_new:
            wanted &= ~self.seen_before
        if not self.directed:
            wanted = np.triu(wanted)
        if len(involving):
            chosen = np.isin(self.members, involving)
            wanted &= chosen[:, None] | chosen
        return np.flatnonzero(wanted)
