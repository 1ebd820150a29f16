"""From a CSV of events to graphs, against the plain pandas script. Each run is a process of its own."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import duration, in_a_process, print_table

WITH_DGM = (
    "from dgm.events.loading import load, Options; from dgm.graphs import to_graphs",
    "result = len(to_graphs(load(PATH, Options()), 'month').source)",
)
WITH_PANDAS = (
    "import pandas as pd",
    """
table = pd.read_csv(PATH)
month = pd.to_datetime(table["date"]).dt.to_period("M")
codes, names = pd.factorize(pd.concat([table["source"], table["target"]]))
ties = pd.DataFrame({"month": month, "source": codes[: len(table)], "target": codes[len(table) :]})
result = len(ties[ties["source"] != ties["target"]].drop_duplicates())
""",
)


def write_events(path, events, stamps):
    random = np.random.default_rng(0)
    time = np.datetime64("2010-01-01", "ms") + random.integers(3652 * 86_400, size=events) * 1000
    names = pl.Series([f"Actor {number}" for number in range(5000)])
    sides = {side: names[(5000 * random.random(events) ** 3).astype(int)] for side in ("source", "target")}
    table = pl.DataFrame({"date": time if stamps else time.astype("datetime64[D]"), **sides})
    table.write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S")


def compare(path, events, stamps=False):
    write_events(path, events, stamps)
    rounds = 9 if events < 1_000_000 else 3  # short runs are the more easily disturbed
    runs = [
        [in_a_process(*script, PATH=str(path)) for script in (WITH_DGM, WITH_PANDAS)] for _ in range(rounds)
    ]
    ours, theirs = (min(side) for side in zip(*runs, strict=True))
    assert ours.result == theirs.result
    memory = (f"{run.megabytes:,.0f} MB" for run in (ours, theirs))
    kind = "time stamps" if stamps else "dates"
    return (
        f"{events:,}, {kind}",
        duration(ours.seconds),
        duration(theirs.seconds),
        f"{theirs.seconds / ours.seconds:.1f}×",
        *memory,
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        cases = [(500_000,), (1_500_000,), (5_000_000,), (5_000_000, True)]
        rows = (compare(Path(folder) / "events.csv", *case) for case in cases)
        print_table(["events", "dgm", "pandas", "ratio", "peak memory, dgm", "pandas"], rows)
