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


def table(estimates: Estimates, window: slice, actors: Ints, by_period: str) -> pl.DataFrame:
    """Each actor's summaries at full precision, and then its measure `by_period`, in a column for each."""
    periods, known = range(estimates.timeline.count)[window], estimates.actors
    measures = {
        name: values[:, actors]
        for name, values in measures_of(estimates.by_period[window], estimates.origin.directed).items()
    }
    summaries = {name: summarise(name, values) for name, values in measures.items()}
    first, last = estimates.timeline.starts(np.array([periods[0], periods[-1]]))
    labels = {"actor": pl.Series(known.codes)[actors], "name": pl.Series(known.names)[actors]}
    shown = {"first_period": np.full(len(actors), first), "last_period": np.full(len(actors), last)}
    # The page shows the level as a ratio, so the file has that too.
    ratio = {"times_average": np.exp(summaries["level"])}
    name, cells = (
        ("times_average", np.exp(measures["level"]))
        if by_period == "level"
        else (by_period, measures[by_period])
    )
    columns = {
        f"{name} {estimates.timeline.label(period)}": np.where(is_gap, np.nan, row)
        for period, row, is_gap in zip(periods, cells, estimates.totals["gap"][window], strict=True)
    }
    return pl.DataFrame(labels | summaries | ratio | shown | columns)
