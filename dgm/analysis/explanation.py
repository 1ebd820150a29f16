"""What happened in one period, set against what the filter expected."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dgm.analysis.estimates import Estimates, forecast_probability
from dgm.analysis.history import EventLog, History
from dgm.arrays import Array, Ints
from dgm.events import kinds
from dgm.events.table import Events
from dgm.graphs import tie_events
from dgm.network.report import surprise
from dgm.phrasing import slug

_LISTED = 7


class Tie(NamedTuple):
    source: int
    target: int
    probability: float  # as predicted
    is_new: bool


class Day(NamedTuple):
    date: np.datetime64
    share: float  # of the period's surprise that goes if the day's events are left out
    actors: list[int]  # of the ties seen on no other day, most involved first


class Explanation(NamedTuple):
    total: Any  # one PERIOD
    movers: list[tuple[int, Any]]  # the most surprising actors, each with its CELL
    unexpected: list[Tie]
    new_ties: int
    decisive_day: Day | None


def explain(estimates: Estimates, log: EventLog, history: History, period: int) -> Explanation:
    total, cells, actors = estimates.totals[period], estimates.by_period[period], len(estimates.actors)
    new = _pairs(*history.first_ties.ties(period), actors)
    if np.isnan(total["predicted_edges"]):
        return Explanation(total, [], [], len(new), None)

    source, target = estimates.graphs.ties(period)
    probability = forecast_probability(estimates, period, source, target)
    if not estimates.origin.directed:
        probability[source > target] = np.inf
    unexpected = [
        Tie(
            int(source[at]),
            int(target[at]),
            probability[at],
            int(source[at]) * actors + int(target[at]) in new,
        )
        for at in _smallest(probability)
        if probability[at] <= 1
    ]
    movers = [(actor, cells[actor]) for actor in _smallest(-cells["surprise"])]
    events = log.events.cut(log.rows(estimates.timeline, period))
    day = _decisive_day(events, estimates, cells) if events.is_dated else None
    return Explanation(total, movers, unexpected, len(new), day)


def _smallest(values: Array) -> list[int]:
    """Values that differ only by rounding keep their order, so that lists do not depend on the machine."""
    few = (
        np.flatnonzero(values <= np.partition(values, _LISTED)[_LISTED])
        if len(values) > _LISTED
        else np.arange(len(values))
    )
    return list(few[np.argsort(values[few].astype(np.float32), kind="stable")][:_LISTED].tolist())


def _pairs(source: Ints, target: Ints, actors: int) -> Ints:
    return source.astype(np.int64) * actors + target


def _decisive_day(events: Events, estimates: Estimates, cells: Array) -> Day | None:
    """The day without which the period would have been least surprising."""
    rows = tie_events(events, estimates.settings.types)
    ties = (
        pl.DataFrame({"day": rows.time.astype("datetime64[D]"), "source": rows.source, "target": rows.target})
        .group_by("source", "target")
        .agg(pl.col("day").min(), last=pl.col("day").max())
    )
    if ties["day"].min() == ties["last"].max():
        return None
    alone = ties.filter(pl.col("day") == pl.col("last"))
    saved = []
    for role, side in enumerate(("source", "target")):
        lost = alone.group_by("day", side).len()
        seen, predicted = (cells[name][lost[side].to_numpy(), role] for name in ("seen", "predicted"))
        change = surprise(seen, predicted) - surprise(seen - lost["len"].to_numpy(), predicted)
        saved.append(lost.select("day", actor=side, saved=pl.Series(change, dtype=pl.Float64)))
    by_actor = pl.concat(saved).group_by("day", "actor").sum()
    if by_actor.is_empty():
        return None
    day, most = by_actor.group_by("day").agg(pl.sum("saved")).sort("saved", "day").row(-1)
    involved = by_actor.filter(pl.col("day") == day, pl.col("saved") > most / 20).sort(
        "saved", "actor", descending=True
    )
    return Day(np.datetime64(day), most / cells["surprise"].sum(), involved["actor"].to_list())


def matching_events(log: EventLog, estimates: Estimates, period: int, text: str = "") -> tuple[Events, Ints]:
    """The period's events, and the rows of those that match every comma-separated part of `text`.

    A part matches a date, an actor or a type.
    """
    events = log.events.cut(log.rows(estimates.timeline, period))
    keep = np.ones(len(events), dtype=bool)
    if estimates.settings.types:
        keep = np.isin(events.kind, kinds.select(events.kinds, estimates.settings.types))
    for part in filter(None, map(str.strip, text.split(","))):
        actors = events.actors.search(part)
        types = [
            at for at, kind in enumerate(events.kinds) if slug(part) in slug(f"{kind.name} {kind.group}")
        ]
        days, day_of = np.unique(
            events.time.astype("datetime64[D]" if events.is_dated else "i8"), return_inverse=True
        )
        on_date = np.array([part in str(day) for day in days], dtype=bool)[day_of]
        keep &= (
            np.isin(events.source, actors)
            | np.isin(events.target, actors)
            | np.isin(events.kind, types)
            | on_date
        )
    return events, np.flatnonzero(keep)
