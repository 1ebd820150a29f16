"""Telling the user when the settings do not suit the data."""

import numpy as np

from dgm.analysis.estimates import Estimates
from dgm.timeline import UNITS, Timeline

_RUN = 3


def marker_runs(estimates: Estimates) -> tuple[str, str | None] | None:
    """If markers come in runs: what to say, and another period to try."""
    markers = estimates.totals["reinitialised"]
    in_a_row = np.convolve(markers.astype(int), np.ones(_RUN, dtype=int)).max()
    if in_a_row < _RUN and markers.sum() < max(len(markers) / 4, _RUN):
        return None
    timeline = estimates.timeline
    unit, longer = timeline.unit, None
    if "year" not in unit:
        longer = list(UNITS)[list(UNITS).index(unit) + 1] if unit in UNITS else f"{5 * float(unit):.15g}"
        if Timeline.spanning(timeline.start(0), timeline.start(timeline.count - 1), longer).count <= _RUN:
            longer = None
    advice = (
        f"a longer period ({longer}) or a lower discount"
        if longer
        else "a lower discount or a higher threshold"
    )
    return (
        f"Markers come in runs ({markers.sum():,} in {len(markers):,} periods), so the period or discount "
        f"does not suit these data. Try {advice}.",
        longer,
    )
