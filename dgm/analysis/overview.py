"""All actors at once, ranked over a range of periods."""

import numpy as np
import polars as pl

from dgm.analysis.estimates import Estimates, measures_of
from dgm.arrays import Floats, Ints

SORTS = ("surprise", "level", "partners", "name")


def summarise(measure: str, values: Floats) -> Floats:
    """Over periods, the first axis: surprise adds up, and the others are averaged."""
    total: Floats = np.nansum(values, axis=0, dtype=float)
    return total if measure == "surprise" else total / len(values)


def ranking(estimates: Estimates, window: slice, sort: str, *, reverse: bool = False, find: str = "") -> Ints:
    if sort == "name":
        order = np.argsort([name.casefold() for name in estimates.actors.names], kind="stable")
    else:
        order = np.argsort(
            -summarise(sort, estimates.measures[sort][window]).astype(np.float32), kind="stable"
        )
    if find:
        order = order[np.isin(order, estimates.actors.search(find))]
    return order[::-1] if reverse else order


def table(estimates: Estimates, window: slice, actors: Ints) -> pl.DataFrame:
    """Read a period at a time, at full precision."""
    periods = range(estimates.timeline.count)[window]
    sums = dict.fromkeys(SORTS[:-1], np.zeros(len(estimates.actors)))
    for period in periods:
        for measure, values in measures_of(estimates.by_period[period], estimates.origin.directed).items():
            sums[measure] = sums[measure] + np.nan_to_num(values)
    known = estimates.actors
    columns = {
        name: (total if name == "surprise" else total / len(periods))[actors] for name, total in sums.items()
    }
    first, last = estimates.timeline.starts(np.array([periods[0], periods[-1]]))
    labels = {"actor": pl.Series(known.codes)[actors], "name": pl.Series(known.names)[actors]}
    shown = {"first_period": np.full(len(actors), first), "last_period": np.full(len(actors), last)}
    # The page shows the level as a ratio, so the file has that too.
    return pl.DataFrame(labels | columns | {"times_average": np.exp(columns["level"])} | shown)
