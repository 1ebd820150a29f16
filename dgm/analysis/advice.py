"""Telling the user when the settings do not suit the data."""

import numpy as np

from dgm.analysis.estimates import Estimates
from dgm.errors import Note, Remedy

_RUN = 3  # periods


def marker_runs(estimates: Estimates) -> Note | None:
    """If the filter's breaks and shocks come in runs, or in a quarter of all periods."""
    marked = estimates.totals["reinitialised"] | estimates.totals["shock"]
    in_a_row = np.convolve(marked.astype(int), np.ones(_RUN, dtype=int)).max()
    if in_a_row < _RUN and marked.sum() < max(len(marked) / 4, _RUN):
        return None
    return Note(
        f"Markers come in runs ({marked.sum():,} in {len(marked):,} periods), so the filter’s discount or "
        "the period does not suit these data",
        Remedy(("method",), "set {} to adaptive, which learns their pace"),
    )
