"""Findings gathered so that one happening is told once, and not for its pairs, its classes and its actors."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from dgm.analysis.changes import MERIT, NONE, is_downward
from dgm.arrays import Array
from dgm.models.turning_points import Kind

MOST = 0.5  # of an actor's change: what its pairs must make up to explain it


class _Mover(NamedTuple):
    actor: int
    partner: int
    is_down: bool

    @property
    def ends(self) -> list["_Mover"]:
        return [_Mover(actor, NONE, self.is_down) for actor in (self.actor, self.partner)]


def happenings(rows: Array) -> list[Array]:
    """The `rows` in groups, the largest first, each led by the row that tells it best.

    A pair goes with the larger of its actors that moved the same way. An actor goes with a larger happening
    that holds most of its change. The actor leads, unless one of its pairs makes most of its change.
    """
    told, moved = _by_mover(rows)
    size = {mover: float(rows["size"][own].max()) for mover, own in told.items()}
    pairs_of: dict[_Mover, list[_Mover]] = defaultdict(list)
    movers = sorted(told, key=lambda mover: (-round(size[mover], 3), mover))
    pairs = [mover for mover in movers if mover.partner != NONE]
    for pair in pairs:
        for end in pair.ends:
            pairs_of[end].append(pair)

    leader_of: dict[_Mover, _Mover] = {}
    for actor in (mover for mover in movers if mover.partner == NONE):
        held: dict[_Mover, float] = defaultdict(float)
        for pair in pairs_of[actor]:
            if pair in leader_of:
                held[leader_of[pair]] += moved[pair]
        main = max(pairs_of[actor], key=moved.__getitem__, default=None)
        if held and max(held.values()) >= MOST * moved[actor]:
            leader = max(held, key=held.__getitem__)
        elif main and main not in leader_of and moved[main] >= MOST * moved[actor]:
            leader = main
        else:
            leader = actor
        for member in (actor, *pairs_of[actor]):
            leader_of.setdefault(member, leader)

    groups: dict[_Mover, list[int]] = {}
    for mover in movers:
        leader = leader_of.get(mover, mover)
        group = groups.setdefault(leader, list(told[leader]))
        if mover != leader:
            group += told[mover]
    return [rows[group] for group in groups.values()]


def _by_mover(rows: Array) -> tuple[dict[_Mover, list[int]], dict[_Mover, float]]:
    """For each mover: its best count and its best turn among the classes, and by how many events it moved."""
    told: dict[_Mover, dict[bool, int]] = defaultdict(dict)
    moved: dict[_Mover, float] = defaultdict(float)
    movers = list(map(_Mover, rows["actor"].tolist(), rows["partner"].tolist(), is_downward(rows).tolist()))
    is_turn, events = (rows["kind"] <= Kind.FALL).tolist(), np.abs(rows["after"] - rows["before"]).tolist()
    for at in np.argsort(-rows["size"] * MERIT[rows["stance"]], kind="stable").tolist():
        told[movers[at]].setdefault(is_turn[at], at)
        moved[movers[at]] = max(moved[movers[at]], events[at])
    return {mover: list(own.values()) for mover, own in told.items()}, moved
