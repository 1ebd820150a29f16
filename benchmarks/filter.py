"""The filter against its alternatives, on one thread, with uncertainty computed."""

import os
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from glum import GeneralizedLinearRegressor
from scipy import linalg
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

import dgm
from benchmarks.textbook import responses, textbook_filter
from benchmarks.timing import duration, in_a_process, print_table, race
from dgm.analysis.estimates import estimate
from dgm.events.simulated import simulate
from dgm.graphs import to_graphs
from dgm.network.design import design, prior_precision
from dgm.settings import Settings


def with_glum(graphs, starts):
    """The same updates: the prior's precision as P2, its mean as the offset, and dgm's markers."""
    F, floor = design(graphs.actors).tocsc(), prior_precision(graphs.actors)
    for y, starts_here in zip(responses(graphs), starts, strict=True):
        if starts_here:
            mean, precision = np.zeros(len(floor)), floor
        precision = 0.8 * precision + 0.2 * floor
        model = GeneralizedLinearRegressor(
            family="binomial",
            alpha=1 / len(y),
            P2=precision,
            fit_intercept=False,
            solver="irls-ls",
            gradient_tol=1e-6 / len(y),
        )
        mean = mean + model.fit(F, y, offset=F @ mean).coef_
        p = expit(F @ mean)
        precision = precision + (F.T @ F.multiply((p * (1 - p))[:, None])).toarray()
        linalg.inv(precision, assume_a="pos").diagonal()
    return mean


def with_scikit_learn(graphs):
    """What most people would do: each period alone, with neither memory nor uncertainty."""
    F = design(graphs.actors)[:, :-1]
    for y in responses(graphs):
        LogisticRegression(C=4, tol=1e-6 / len(y), max_iter=1000).fit(F, y)


def real_series():
    events = dgm.load("casia")
    graphs, fitted = to_graphs(events, "month"), estimate(events, Settings())
    sender = with_glum(graphs, fitted.totals["started"])[: graphs.actors]
    assert np.allclose(
        sender - np.log(np.exp(sender).mean()), fitted.by_period[-1]["effect"][:, 0], atol=1e-3
    )
    rivals = {"dgm": lambda: dgm.fit(events), "the textbook filter": lambda: textbook_filter(graphs)}
    rivals["`method=adaptive`, learning included"] = lambda: dgm.fit(events, method="adaptive")
    times = race(rivals | {"`dgm.score`, all five forecasters": lambda: dgm.score(events)}, rounds=5)
    others = {
        "glum": lambda: with_glum(graphs, fitted.totals["started"]),
        "scikit-learn": lambda: with_scikit_learn(graphs),
    }
    times |= race(others, rounds=1)
    print_table(
        ["CASIA, whole series", "time", "against dgm"],
        [(name, duration(t), f"{t / times['dgm']:.1f}×") for name, t in times.items()],
    )


def a_period(actors, periods):
    """The mean over the later half, when actors have come apart and the rank has settled."""
    events, clock = simulate(actors, periods, ties=5, breaks=()).rows.to_events(), []
    estimate(events, Settings(), lambda _: clock.append(time.perf_counter()))
    return np.diff(clock)[periods // 2 - 1 :].mean()


def large_networks():
    graphs = to_graphs(simulate(1000, 6, ties=5, breaks=()).rows.to_events(), "month")
    textbook = race({"textbook": lambda: textbook_filter(graphs)}, rounds=1)["textbook"] / 6
    rows = [("1,000, the textbook filter", duration(textbook), "1×")]
    for actors, periods in ((1000, 40), (10_000, 40), (100_000, 40), (1_000_000, 6)):
        seconds = min(a_period(actors, periods) for _ in range(3 if actors < 100_000 else 1))
        rows.append((f"{actors:,}, over {periods} periods", duration(seconds), f"{textbook / seconds:.3g}×"))
    print_table(["actors, 5 ties each", "a period", "speed against the textbook's 1,000"], rows)


def whole_large_fit(**settings):
    """Processor time, and the peak memory from when the events are in memory, events included."""
    setup = """
from pathlib import Path
from dgm.analysis.estimates import estimate
from dgm.events.simulated import simulate
from dgm.settings import Settings
events = simulate(100_000, 120, ties=5, breaks=()).rows.to_events()
Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
"""
    work = """
used = time.process_time()
estimate(events, Settings(**settings))
result = time.process_time() - used
"""
    run = in_a_process(setup, work, settings=settings)
    return duration(run.result), f"{run.megabytes / 1024:.2f} GiB"


def adaptive_at_scale():
    rows = [
        ("the filter", *whole_large_fit(method="filter")),
        ("adaptive, with hindsight", *whole_large_fit(method="adaptive", smooth=True)),
    ]
    print_table(["100,000 actors × 120 periods", "time", "peak memory"], rows)


def threading():
    def fits(copies, **environment):
        setup = (
            f"import os; os.environ.update({environment}); import dgm; dgm.fit(events := dgm.load('casia'))"
        )
        with ThreadPoolExecutor(copies) as pool:
            runs = pool.map(
                lambda _: in_a_process(setup, "for _ in range(10): dgm.fit(events)"), range(copies)
            )
            return duration(max(run.seconds for run in runs) / 10)

    rows = [(copies, fits(copies), fits(copies, OPENBLAS_NUM_THREADS="1")) for copies in (1, os.cpu_count())]
    print_table(["CASIA fits at once", "default threading", "OPENBLAS_NUM_THREADS=1"], rows)


def main():
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        real_series()
        large_networks()
    adaptive_at_scale()
    threading()
