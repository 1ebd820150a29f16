"""The filter against its alternatives, on one thread, with uncertainty computed."""

from threadpoolctl import threadpool_limits

import dgm
from benchmarks.textbook import textbook_filter
from benchmarks.timing import duration, print_table, race
from dgm.graphs import to_graphs


def compare(name):
    events = dgm.load(name)
    graphs = to_graphs(events, "month")
    times = race({"dgm": lambda: dgm.fit(events), "textbook": lambda: textbook_filter(graphs)}, rounds=5)
    return (
        name,
        duration(times["dgm"]),
        duration(times["textbook"]),
        f"{times['textbook'] / times['dgm']:.1f}×",
    )


def main():
    with threadpool_limits(1):
        print_table(["series", "dgm", "textbook filter", "ratio"], map(compare, ("casia", "gulf", "turkey")))
    scoring()


def scoring():
    events = dgm.load("casia")
    graphs = to_graphs(events, "month")
    with threadpool_limits(1):
        times = race({"score": lambda: dgm.score(events), "textbook": lambda: textbook_filter(graphs)})
    ratio = f"{times['score'] / times['textbook']:.2f}"
    print_table(
        ["scoring CASIA", "textbook filter", "share of its time"], [[*map(duration, times.values()), ratio]]
    )
