"""One actor's main partners over time."""

from typing import NamedTuple

import numpy as np

from dgm.analysis.history import History
from dgm.arrays import Ints


class Partners(NamedTuple):
    actors: Ints  # most events first
    events: Ints  # (actors, periods, 2): sent to them, and received from them
    total: int  # partners, those not listed included


def main_partners(history: History, actor: int, window: slice, most: int) -> Partners:
    partner, period, role = history.events_of(actor, window)
    partners, which, counts = np.unique(partner, return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    row = np.argsort(order)[which]
    listed = row < most
    events = np.zeros((min(most, len(partners)), window.stop - window.start, 2), dtype=np.int32)
    np.add.at(events, (row[listed], period[listed] - window.start, role[listed]), 1)
    return Partners(partners[order[:most]], events, len(partners))
