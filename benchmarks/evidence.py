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
CONDITIONS = {
    "slow": {"drift": 0.1},
    "fast": {"drift": 0.3},
    "slow, rough": {"drift": 0.1, "shifts": 0.02, "noise": 0.35},
    "fast, rough": {"drift": 0.3, "shifts": 0.02, "noise": 0.35},
}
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


def coverage(actors, ties, condition, settings, seeds=SEEDS):
    """The share of effects inside their 95% band: of all, and of the tenth with most ties seen."""
    shares = []
    for seed in seeds:
        estimates, truth = fitted(actors, ties, seed, settings, breaks=(), **CONDITIONS[condition])
        cells = estimates.by_period
        covered, seen = np.abs(cells["effect"] - truth) <= 1.96 * cells["sd"], cells["seen"].sum(axis=0)
        shares.append((covered.mean(), covered[:, seen >= np.quantile(seen, 0.9)].mean()))
    return np.mean(shares, axis=0)


def bands(condition, actors, ties):
    variants = [Settings(method="adaptive"), Settings(method="adaptive", smooth=True), Settings()]
    shares = [coverage(actors, ties, condition, settings) for settings in variants]
    return condition, actors, ties, *(f"{everyone:.1%} / {busiest:.1%}" for everyone, busiest in shares)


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
    rows = (bands(condition, *network) for condition in CONDITIONS for network in NETWORKS)
    print_table(["effects", "actors", "ties", "adaptive", "with hindsight", "the filter"], rows)
    columns = ["false markers", "with fast drift", "found: all redrawn", "30% redrawn", "10% redrawn"]
    print_table(["actors", "ties", *columns], (markers(*network) for network in NETWORKS))
