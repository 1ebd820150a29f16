"""One actor's partners over time, a page at a time."""

from typing import NamedTuple

import numpy as np

from dgm.analysis.history import History
from dgm.analysis.stances import Stance
from dgm.arrays import Floats, Ints


class Partners(NamedTuple):
    actors: Ints  # most events first
    events: Ints  # (actors, periods, 2): sent to them, and received from them
    total: int  # partners, those not listed included
    by_stance: Ints  # (actors, 3): events of each `Stance`, both ways together


def events_by_partner(history: History, actor: int, window: slice) -> Floats:
    """(actors,): the events between `actor` and each of the others in the `window`, both ways together."""
    totals = np.zeros(history.actors)
    for role in history.roles:
        cells = role.of_actor(actor)
        within = (window.start <= cells.period) & (cells.period < window.stop)
        totals += np.bincount(cells.partner[within], cells.events[within], history.actors)
    return totals


def main_partners(history: History, actor: int, window: slice, most: int, skip: int = 0) -> Partners:
    """The `most` partners of `actor` with most events in the `window`, after the first `skip`."""
    totals = events_by_partner(history, actor, window)
    partners = np.flatnonzero(totals)
    page = partners[np.argsort(-totals[partners], kind="stable")][skip : skip + most]
    events = np.zeros((len(page), history.timeline.count, 2, len(Stance)), dtype=np.int64)
    for at, role in enumerate((history.sent, history.received)):
        cells = role.of_ties(np.full(len(page), actor), page)
        events[cells.owner, cells.period, at, cells.stance] = cells.events
    events = events[:, window]
    by_stance = events[:, :, : len(history.roles)].sum(axis=(1, 2))
    return Partners(page, events.sum(axis=-1), len(partners), by_stance)
