"""Events made from counts."""

from dataclasses import replace

import numpy as np

from dgm.events.actors import Actor
from dgm.events.kinds import CAMEO
from dgm.events.table import Origin, Rows

CONSULT, FIGHT, UNTYPED = 3, 18, -1


def events_from(series, unit="M", directed=True):
    """`series` maps (source, target, kind) to the events in each period, which become weighted rows."""
    rows = [
        (*key, period, count)
        for key, counts in series.items()
        for period, count in enumerate(counts)
        if count
    ]
    source, target, kind, period, weight = map(np.array, zip(*rows, strict=True))
    names, sides = np.unique([source, target], return_inverse=True)
    events = Rows(
        time=(np.datetime64("2001-01-01").astype(f"datetime64[{unit}]") + period).astype("datetime64[s]"),
        source=sides[0],
        target=sides[1],
        kind=kind,
        labels=[Actor(name[:3].upper(), name) for name in names.tolist()],
        kinds=CAMEO,
        origin=Origin("Test", "invented", "name", ("name",), directed=directed),
    ).to_events()
    return replace(events, weight=weight)
