"""The families of series that are followed, and the pace that is learnt for each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import NamedTuple

import numpy as np

from dgm.analysis.estimates import Progress, no_progress, one_thread
from dgm.analysis.history import History
from dgm.analysis.stances import Stance
from dgm.arrays import Floats, Ints
from dgm.models.tracker import Pace
from dgm.models.turning_points import learn_count_pace

TEACHERS = 100  # the busiest series, from which the common pace is learnt
# Busy series are less noisy than middling ones, and under the common pace their real turns are lost.
TIERS = ((0, 5), (5, 20))  # ranks that learn a pace of their own
_FEWEST_PERIODS = 24  # for so few series to learn from
_MOST_PERIODS = 600  # to learn from; more take longer and teach little


class _Shape(NamedTuple):
    of_pairs: bool
    by_role: bool  # sending and receiving apart, not added up
    stances: tuple[Stance | None, ...] = (None,)  # None is all events


class Family(_Shape, Enum):
    """A way to make series from the events of an actor or a pair, which is here called a unit."""

    ACTOR = False, False
    PAIR = True, False
    PAIR_CONFLICT = True, False, (Stance.CONFLICT,)
    PAIR_COOPERATION = True, False, (Stance.COOPERATION,)
    ACTOR_BY_ROLE = False, True
    PAIR_BY_ROLE = True, True
    PAIR_BY_ROLE_AND_STANCE = True, True, (Stance.CONFLICT, Stance.COOPERATION)

    def __reduce_ex__(self, protocol: object) -> tuple[object, ...]:
        return getattr, (Family, self.name)

    def applies_to(self, history: History) -> bool:
        return all(stance in history.subjects for stance in self.stances)

    def units(self, history: History) -> tuple[Ints, Ints]:
        """All actors (units,) or all busy pairs (units, 2), and the events of each in this family."""
        if not self.of_pairs:
            return np.arange(history.actors), np.sum([role.totals for role in history.roles], axis=0)
        wanted = [own for own in Stance if own in self.stances or None in self.stances]
        return history.busy_pairs, history.busy_events[:, wanted].sum(axis=1)

    def counts(self, history: History, units: Ints) -> Floats:
        """(periods, series): unit by unit, and within a unit stance by stance and role by role."""
        if self.of_pairs:
            counts = np.stack([history.pair_counts(units, stance) for stance in self.stances], axis=2)
        else:
            counts = history.actor_counts(units)
        if not self.by_role:
            counts = counts @ np.ones(len(history.roles))
        return counts.reshape(history.timeline.count, -1)


class Tiers(NamedTuple):
    paces: tuple[Pace, ...]  # of the busiest units first; the last is the common pace
    above: tuple[int, ...]  # a unit has the first pace for which its events are above this

    def tier_of(self, events: Ints) -> Ints:
        return np.searchsorted(-np.array(self.above, dtype=np.int64), -events, side="right")

    def pace_of(self, events: int) -> Pace:
        return self.paces[self.tier_of(np.array([events])).item()]


@dataclass(frozen=True, eq=False)
class Paces:
    by_family: dict[Family, Tiers]


def learn_paces(
    history: History, progress: Progress = no_progress, families: Iterable[Family] = Family
) -> Paces:
    """The paces of those `families` that `history` has. `progress` is told the share done."""
    wanted = [family for family in families if family.applies_to(history)]
    by_family = {}
    with one_thread():
        for family in wanted:
            by_family[family] = _learn_tiers(history, family)
            progress(len(by_family) / len(wanted))
    return Paces(by_family)


def _learn_tiers(history: History, family: Family) -> Tiers:
    units, events = family.units(history)
    return learn_tiers(events, lambda chosen: family.counts(history, units[chosen]), history.exposure)


def learn_tiers(events: Ints, counts_of: Callable[[Ints], Floats], exposure: Floats) -> Tiers:
    """The paces of units with these `events` (units,), which were seen at `exposure` (periods,).

    `counts_of` gives the counts (periods, series) of the units at some positions.
    """
    busiest = np.argsort(-events, kind="stable")[: min(TEACHERS, np.count_nonzero(events))]
    if not len(busiest):
        return Tiers((Pace(),), ())
    counts = counts_of(busiest)
    stretch, each = _busiest_stretch(counts.sum(axis=1)), counts.shape[1] // len(busiest)

    @cache
    def learnt(first: int, last: int) -> Pace:
        return learn_count_pace(counts[stretch, first * each : last * each], exposure[stretch])

    tiers = []
    if np.count_nonzero(exposure) >= _FEWEST_PERIODS:
        tiers = [(first, min(last, len(busiest))) for first, last in TIERS if first < len(busiest)]
    paces = [learnt(*tier) for tier in [*tiers, (0, min(TEACHERS // each, len(busiest)))]]
    return Tiers(tuple(paces), tuple(int(events[busiest[last - 1]]) - 1 for _, last in tiers))


def _busiest_stretch(totals: Floats) -> slice:
    if len(totals) <= _MOST_PERIODS:
        return slice(None)
    first = int(np.convolve(totals, np.ones(_MOST_PERIODS), mode="valid").argmax())
    return slice(first, first + _MOST_PERIODS)
