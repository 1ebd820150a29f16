"""Can it be trusted? Forecast scores on the real series, and bands and markers against a known truth."""

import numpy as np

import dgm
from benchmarks.timing import print_table
from dgm.analysis.estimates import estimate
from dgm.analysis.forecasts import MODELS, WARM_UP
from dgm.events.series import SERIES
from dgm.events.simulated import simulate
from dgm.settings import Settings

NETWORKS = [(30, 1), (30, 5), (100, 0.3), (100, 3), (300, 1), (300, 10)]  # actors, ties an actor a period
SEEDS = range(10)
PERIODS, BREAK, PATIENCE = 60, 24, 6


def scores(name):
    events = dgm.load(name)
    overall = dgm.score(events).overall
    losses = {
        d: dgm.fit(events, discount=d).periods["log_loss"][WARM_UP:].mean()
        for d in (0.6, 0.7, 0.8, 0.9, 0.95)
    }
    best = min(losses, key=losses.get)
    cells = [f"{loss:.5f} / {precision:.3f}" for _, loss, precision in overall.itertuples(index=False)]
    return name, *cells, f"{losses[best]:.5f} at {best}"


def fitted(actors, ties, seed, settings=None, **options):
    truth = simulate(actors, options.pop("periods", PERIODS), ties=ties, seed=seed, **options)
    estimates = estimate(truth.rows.to_events(), settings or Settings())
    present = np.isin([label.code for label in truth.rows.labels], estimates.actors.codes)
    effects = np.stack([truth.sender, truth.receiver], axis=-1)[:, present]
    return estimates, effects - np.log(np.exp(effects).mean(axis=1, keepdims=True))


def coverage(actors, ties, busiest=1.0, settings=None, drift=0.1):
    shares = []
    for seed in SEEDS:
        estimates, truth = fitted(actors, ties, seed, settings, breaks=(), drift=drift)
        cells = estimates.by_period
        covered = np.abs(cells["effect"] - truth) <= 1.96 * cells["sd"]
        shares.append(covered[truth >= np.quantile(truth, 1 - busiest)].mean())
    return f"{np.mean(shares):.1%}"


def bands(actors, ties):
    variants = [
        {},
        {"busiest": 0.1},
        {"settings": Settings(smooth=True)},
        {"drift": 0.3},
        {"drift": 0.3, "busiest": 0.1},
    ]
    return actors, ties, *(coverage(actors, ties, **variant) for variant in variants)


def false_markers(actors, ties, drift):
    runs = [fitted(actors, ties, seed, breaks=(), drift=drift)[0].totals for seed in SEEDS]
    return f"{sum(run['reinitialised'].sum() for run in runs)} in {len(runs) * (PERIODS - 1)}"


def detection(actors, ties, shaken):
    options = {"periods": BREAK + PATIENCE, "breaks": [BREAK], "shaken": shaken}
    runs = [fitted(actors, ties, seed, **options)[0].totals["reinitialised"][BREAK:] for seed in SEEDS]
    delays = [run.argmax() for run in runs if run.any()]
    return f"{delays.count(0)} + {len(delays) - delays.count(0)}"


def markers(actors, ties):
    alarms = (false_markers(actors, ties, drift) for drift in (0.1, 0.3))
    return actors, ties, *alarms, *(detection(actors, ties, shaken) for shaken in (1, 0.3, 0.1))


def main():
    print_table(["series", *MODELS, "filter, best discount"], map(scores, SERIES))
    columns = ["all", "busiest tenth", "hindsight", "fast drift", "fast drift, busiest tenth"]
    print_table(["actors", "ties", *columns], (bands(*network) for network in NETWORKS))
    columns = ["false markers", "with fast drift", "found: all redrawn", "30% redrawn", "10% redrawn"]
    print_table(["actors", "ties", *columns], (markers(*network) for network in NETWORKS))
