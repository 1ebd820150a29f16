"""All events as one graph, with a fixed place for each actor."""

from dataclasses import dataclass

import numpy as np

from dgm.analysis.estimates import graphs_of, one_thread
from dgm.arrays import Floats, Ints
from dgm.events.table import Events
from dgm.graphs import begins_run, pack
from dgm.network.filter import start
from dgm.network.report import report
from dgm.settings import Settings

MAX_NODES = 150
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


@dataclass(frozen=True, eq=False)
class NetworkMap:
    members: Ints  # the most active actors, busiest first
    positions: Floats  # (members, 2), within the unit circle
    periods_tied: Ints  # (members, members)
    effects: Floats  # (members, 2): p* fitted to all events at once

    def among_members(self, source: Ints, target: Ints, actors: int) -> tuple[Ints, Ints]:
        return _among(self.members, source, target, actors)


def network_map(events: Events, settings: Settings) -> NetworkMap:
    graphs = graphs_of(events, settings)
    activity = sum(np.bincount(side, minlength=graphs.actors) for side in (graphs.source, graphs.target))
    members = np.argsort(-activity, kind="stable")[:MAX_NODES]
    periods_tied = np.zeros((len(members), len(members)), dtype=np.int32)
    np.add.at(periods_tied, _among(members, graphs.source, graphs.target, graphs.actors), 1)

    pairs = pack(graphs.source, (graphs.target, graphs.actors))
    sides = np.divmod(pairs[begins_run(pairs)], graphs.actors)
    with one_thread():
        static = start(np.array([np.bincount(side, minlength=graphs.actors) for side in sides]))
        effects = report(static.belief.mean, static.covariance, static.belief.groups).effects
        return NetworkMap(members, _positions(periods_tied), periods_tied, effects.T[members])


def _among(members: Ints, source: Ints, target: Ints, actors: int) -> tuple[Ints, Ints]:
    place = np.full(actors, -1, dtype=np.int16)
    place[members] = np.arange(len(members))
    source, target = place[source], place[target]
    both = (source >= 0) & (target >= 0)
    return source[both], target[both]


def _positions(periods_tied: Ints) -> Floats:
    """The busier the nearer the centre, and partners on the same side.

    Force layouts crush the core of such networks into a knot. Here each actor takes one seat on an
    even spiral, the nearest it can get to its wish, so that no two ever overlap.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import, and needed nowhere else

    rank = np.arange(len(periods_tied))
    radius = ((rank + 0.6) / len(rank)) ** 0.37
    seats = radius * np.exp(1j * _GOLDEN_ANGLE * rank)
    if len(rank) > 3:
        bond = np.sqrt(periods_tied + periods_tied.T) + 0.5 / len(rank)
        scale = bond.sum(axis=1) ** -0.5
        axes = np.linalg.eigh(bond * np.outer(scale, scale))[1][:, -3:-1]
        axes *= np.where(axes[0] < 0, -1, 1)  # an eigenvector's sign is arbitrary
        around = np.argsort(np.argsort(np.arctan2(*axes.T).round(8), kind="stable"))
        wishes = radius * np.exp(2j * np.pi * around / len(rank))
        cost = np.abs(wishes[:, None] - seats) ** 2 + 2 * (radius[:, None] - radius) ** 2
        seats = seats[linear_sum_assignment(cost)[1]]
    return np.column_stack([seats.real, seats.imag])
