"""What Python users call."""

import math
from collections.abc import Iterable
from functools import cached_property

import pandas as pd

from dgm.analysis import tables
from dgm.analysis.estimates import Estimates, estimate
from dgm.errors import InputError
from dgm.events.loading import load
from dgm.events.table import Events
from dgm.settings import DISCOUNT, THRESHOLD, Settings

__all__ = ["Events", "Fit", "fit", "load"]


class Fit:
    """Every actor's paths, and how well each period fitted. docs/python.md lists the columns."""

    def __init__(self, estimates: Estimates) -> None:
        self._estimates = estimates

    def __repr__(self) -> str:
        estimates = self._estimates
        return (
            f"<Fit: {estimates.origin.title}, {len(estimates.actors):,} actors, "
            f"{estimates.timeline.count:,} periods, {estimates.totals['reinitialised'].sum()} markers>"
        )

    @cached_property
    def paths(self) -> pd.DataFrame:
        """Sender and receiver effects with their standard deviations, by period and actor."""
        return tables.to_pandas(tables.paths(self._estimates))

    @cached_property
    def periods(self) -> pd.DataFrame:
        """Density, misfit, markers and log loss, by period."""
        return tables.to_pandas(tables.periods(self._estimates))


def fit(
    events: Events,
    *,
    period: str = "month",
    discount: float = DISCOUNT,
    threshold: float | None = THRESHOLD,
    types: str | Iterable[str] = (),
) -> Fit:
    """Run the filter. `threshold=None` never reinitialises."""
    if not isinstance(events, Events):
        raise InputError(f"events must come from dgm.load, not be a {type(events).__name__}")
    settings = Settings(
        period=period,
        discount=discount,
        threshold=math.inf if threshold is None else threshold,
        types=(types,) if isinstance(types, str) else tuple(types),
    )
    return Fit(estimate(events, settings))
