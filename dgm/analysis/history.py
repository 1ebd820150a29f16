"""Who dealt with whom and when, indexed so that one actor or one period is quick to read."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dgm.arrays import Array, Ints
from dgm.events.table import Events
from dgm.graphs import Graphs, begins_run, pack, tie_events
from dgm.settings import Settings
from dgm.timeline import Timeline

_STRIDE = 4096


@dataclass(frozen=True, eq=False)
class EventLog:
    """Events in order of time."""

    events: Events
    signposts: Array  # every _STRIDE-th time, so that a search reads little

    @classmethod
    def of(cls, events: Events) -> "EventLog":
        if (events.time[1:] < events.time[:-1]).any():
            events = events.cut(np.argsort(events.time, kind="stable"))
        return cls(events, events.time[::_STRIDE].copy())

    def rows(self, timeline: Timeline, period: int) -> slice:
        return slice(*(self._first_from(timeline.start(at)) for at in (period, period + 1)))

    def _first_from(self, time: Any) -> int:
        block = max(int(np.searchsorted(self.signposts, time)) - 1, 0) * _STRIDE
        return block + int(np.searchsorted(self.events.time[block : block + _STRIDE], time))


@dataclass(frozen=True, eq=False)
class History:
    # For sending, then receiving: a sorted key for each event, packing (actor, partner, period).
    keys: tuple[Ints, ...]
    bounds: tuple[Ints, ...]  # where each actor's keys begin
    first_ties: Graphs  # each tie, in the period when it first appears

    @classmethod
    def of(cls, events: Events, settings: Settings) -> "History":
        timeline = Timeline.spanning(*events.span, settings.period)
        actors, periods = len(events.actors), timeline.count
        ties = tie_events(events, settings.types)
        period, source, target = timeline.index(ties.time), ties.source, ties.target
        keys = tuple(
            pack(one, (other, actors), (period, periods))
            for one, other in ((source, target), (target, source))
        )
        del ties, source, target, period
        bounds = tuple(np.searchsorted(side, np.arange(actors + 1) * actors * periods) for side in keys)
        pairs, first = np.divmod(keys[0][begins_run(keys[0] // periods)], periods)
        first_ties = Graphs.from_keys(
            pack(first, (pairs, actors**2)), timeline, actors, np.ones(periods, dtype=bool)
        )
        return cls(keys, bounds, first_ties)

    def events_of(self, actor: int, window: slice) -> tuple[Ints, Ints, Ints]:
        """The partner, period and role (0 for sent) of each of the actor's events in the window."""
        parts = [
            keys[slice(*bounds[actor : actor + 2])]
            for keys, bounds in zip(self.keys, self.bounds, strict=True)
        ]
        pairs, period = np.divmod(np.concatenate(parts), self.first_ties.timeline.count)
        role = np.repeat([0, 1], [len(part) for part in parts])
        within = (window.start <= period) & (period < window.stop)
        return pairs[within] % self.first_ties.actors, period[within], role[within]
