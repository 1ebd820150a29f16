"""Events cut into a series of directed graphs, one for each period."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dgm.arrays import Bools, Ints
from dgm.errors import LimitError
from dgm.events import kinds
from dgm.events.table import Events
from dgm.timeline import Timeline

MAX_PERIODS = 50_000
MAX_ACTOR_PERIODS = 30_000_000


@dataclass(frozen=True, eq=False)
class Graphs:
    """Ties without repeats or self-loops, ordered by period, source and target."""

    timeline: Timeline
    actors: int
    bounds: Ints  # (periods + 1,): period t has the ties bounds[t]:bounds[t + 1]
    source: Ints
    target: Ints
    covered: Bools  # (periods,): whether it had any event, of any type

    def ties(self, period: int) -> tuple[Ints, Ints]:
        start, end = self.bounds[period : period + 2]
        return self.source[start:end], self.target[start:end]

    def degrees(self) -> Ints:
        """(periods, 2, actors): partners sent to, and received from."""
        degrees = np.empty((self.timeline.count, 2, self.actors), dtype=np.int32)
        for period in range(self.timeline.count):
            degrees[period] = [np.bincount(side, minlength=self.actors) for side in self.ties(period)]
        return degrees


def to_graphs(events: Events, period: str, types: Sequence[str] = ()) -> Graphs:
    timeline = Timeline.spanning(*events.span, period)
    actors = len(events.actors)
    check_size(actors, timeline)
    # One integer for each (period, source, target): sorting them groups and orders the ties at once.
    keys = timeline.index(events.time)
    covered = np.bincount(keys, minlength=timeline.count) > 0
    for side in (events.source, events.target):
        keys *= actors
        keys += side
    keys = keys[makes_tie(events, types)]
    keys.sort()
    first_of_its_kind = np.ones(len(keys), dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=first_of_its_kind[1:])
    keys = keys[first_of_its_kind]

    bounds = np.searchsorted(keys, np.arange(timeline.count + 1) * actors**2)
    target = (keys % actors).astype(np.int32)
    keys //= actors
    keys %= actors
    return Graphs(timeline, actors, bounds, keys.astype(np.int32), target, covered)


def makes_tie(events: Events, types: Sequence[str], rows: slice = slice(None)) -> Bools:
    """Which events are between two actors, and of a wanted type."""
    wanted: Bools = events.source[rows] != events.target[rows]
    if types:
        wanted &= np.isin(events.kind[rows], kinds.select(events.kinds, types))
    return wanted


def check_size(actors: int, timeline: Timeline) -> None:
    if timeline.count > MAX_PERIODS:
        excess = f"{timeline.count:,} periods are more than the limit of {MAX_PERIODS:,}"
    elif actors * timeline.count > MAX_ACTOR_PERIODS:
        excess = (
            f"{actors:,} actors × {timeline.count:,} periods are more than the limit of {MAX_ACTOR_PERIODS:,}"
        )
    else:
        return
    raise LimitError(f"{excess}; choose a longer period, or cut the data with since and until")
