"""Simulated feeds replayed period by period: the digest beside the rule of thumb, and how long it takes."""

import time
from unittest.mock import patch

import numpy as np

import dgm
from benchmarks.changes import as_events
from benchmarks.timing import duration, print_table
from dgm.analysis.changes import NONE, is_downward
from dgm.analysis.digest.choosing import News
from dgm.analysis.digest.findings import findings_in, findings_of
from dgm.analysis.digest.replay import Replay
from dgm.analysis.estimates import no_progress
from dgm.models.turning_points import LARGE
from dgm.settings import Settings
from dgm.timeline import Timeline

MONTHLY = Settings(period="month")
FEEDS, PAIRS, PERIODS, FIRST_SCORED = 6, 100, 72, 12
RATES = (0.5, 300)  # events a period; a pair's is drawn evenly in logs
FACTORS = (2, 8)  # of a surge, likewise
SURGES_A_PERIOD, LONGEST_SURGE = 2, 3
AFTERMATH = 6  # periods from a surge's start, in which an alarm is neither a hit nor false
SIZEABLE = 10  # extra events expected
CONDITIONS = {  # drift and noise, in logs
    "plain": (0, 0),
    "drift 0.1": (0.1, 0),
    "noise 0.15": (0, 0.15),
    "noise 0.35": (0, 0.35),
    "drift 0.05, noise 0.35": (0.05, 0.35),
    "drift 0.1, noise 0.6": (0.1, 0.6),
}
VARIANTS = {"the digest": LARGE, "if size alone made no news": np.inf}
MINIMUMS = (0, 3, 5, 8, 10, 15, 20, 30, 50, 100)


def feed(seed, drift, noise):
    """(periods, pairs): the counts, the extra events expected where a surge starts, and the calm places."""
    random, shape = np.random.default_rng(seed), (PERIODS, PAIRS)
    level = random.uniform(*np.log(RATES), PAIRS) + random.normal(0, drift, shape).cumsum(axis=0)
    factor, extra, is_calm = np.ones(shape), np.zeros(shape), np.ones(shape, dtype=bool)
    for period in range(FIRST_SCORED, PERIODS):
        for pair in random.choice(np.flatnonzero(is_calm[period]), SURGES_A_PERIOD, replace=False):
            height = np.exp(random.uniform(*np.log(FACTORS)))
            factor[period : period + random.integers(1, LONGEST_SURGE + 1), pair] = height
            extra[period, pair] = (height - 1) * np.exp(level[period, pair])
            is_calm[period : period + AFTERMATH, pair] = False
    return random.poisson(factor * np.exp(level + random.normal(0, noise, shape))), extra, is_calm


def digest_alarms(counts):
    """(VARIANTS, 2, scored periods, pairs): where a digest told of a pair's or its actors' rise, or fall."""
    period, pair = np.nonzero(counts)
    events = as_events(period, 2 * pair, 2 * pair + 1, 2 * PAIRS, weight=counts[period, pair])
    pair_of = np.repeat(np.unique(pair), 2)
    alarms = np.zeros((len(VARIANTS), 2, *counts.shape), dtype=bool)
    for findings in findings_of(events, MONTHLY, no_progress, *range(FIRST_SCORED, PERIODS)):
        for own, large in zip(alarms, VARIANTS.values(), strict=True):
            with patch("dgm.analysis.changes.LARGE", large):
                news = News.of(findings)
            for rows in news.changed + news.notable_newcomers:
                own[is_downward(rows).astype(int), findings.period, pair_of[rows["actor"]]] = True
    return alarms[:, :, FIRST_SCORED:]


def rules(counts):
    """Each rule's variants, as scores (scored periods, pairs) that ring above a threshold."""
    now = counts[FIRST_SCORED:]
    mean = np.mean([counts[FIRST_SCORED - back : -back] for back in range(1, 5)], axis=0)
    mean = np.maximum(mean, 0.25)
    return {
        "ratio": [now / mean],
        "ratio, with a minimum": [np.where(now >= least, now / mean, 0) for least in MINIMUMS],
        "Poisson score": [(now - mean) / np.sqrt(mean)],
    }


def missed_by(variants, is_calm, false_alarms, is_surge):
    """By the best variant, at the lowest threshold that gives no more than these false alarms."""
    return min(
        np.mean(scores[is_surge] <= np.sort(scores[is_calm])[-false_alarms - 1]) for scores in variants
    )


def surges():
    tables, digests = {variant: [] for variant in VARIANTS}, FEEDS * (PERIODS - FIRST_SCORED)
    for number, (name, condition) in enumerate(CONDITIONS.items()):
        feeds = [feed([number, seed], *condition) for seed in range(FEEDS)]
        alarms = np.concatenate([digest_alarms(counts) for counts, _, _ in feeds], axis=-1)
        counts, extra, is_calm = (np.hstack(part) for part in zip(*feeds, strict=True))
        extra, is_calm = extra[FIRST_SCORED:], is_calm[FIRST_SCORED:]
        for table, (rose, fell) in zip(tables.values(), alarms, strict=True):
            false_alarms, kinds = int((rose & is_calm).sum()), (extra > 0, extra >= SIZEABLE)
            missed = [[np.mean(~rose[is_surge]) for is_surge in kinds]] + [
                [missed_by(rule, is_calm, false_alarms, is_surge) for is_surge in kinds]
                for rule in rules(counts).values()
            ]
            false = [f"{count / digests:.2f}" for count in (false_alarms, (fell & is_calm).sum())]
            table.append([name, *false, *(f"{every:.0%} / {sizeable:.0%}" for every, sizeable in missed)])
    for variant, table in tables.items():
        print_table(["feed", "false rises", "false falls", variant, *rules(counts)], table)


def ranges():
    """Where the next count fell, for the lines to watch in up to 240 months of real series."""
    rows = []
    for name in ("gulf", "levant"):
        events = dgm.load(name)
        replay, sides = Replay.of(events, MONTHLY), []
        family_of = {(family.of_pairs, series.stance): series for family, series in replay.families.items()}
        for period in range(replay.complete - 1)[-240:]:
            for lead, *_ in News.of(findings_in(replay, period)).to_watch:
                series = family_of[lead["partner"] != NONE, lead["stance"]]
                is_own = (series.owners == [lead["actor"], lead["partner"]]).all(axis=1)
                count, (_, low, high) = series.totals(period + 1, period + 2)[is_own].item(), lead["ahead"]
                sides.append([count < low, low <= count <= high, count > high])
        rows.append([name, len(sides), *(f"{share:.0%}" for share in np.mean(sides, axis=0))])
    print_table(["series", "lines to watch", "below their range", "inside", "above"], rows)


def crowd(actors=100_000, events=5_000_000, periods=52):
    random = np.random.default_rng(0)
    shares = random.lognormal(0, 1.5, actors)
    source = random.choice(actors, events, p=shares / shares.sum())
    target = (source + random.geometric(0.2, events)) % actors
    return as_events(random.integers(0, periods, events), source, target, actors)


def waits():
    rows = []
    sources = {"gulf": dgm.load("gulf"), "levant": dgm.load("levant"), "100,000 actors": crowd()}
    for name, events in sources.items():
        periods, seconds = range(Timeline.spanning(*events.span, "month").count - 1), []
        for count in (1, 12):
            began = time.process_time()
            for findings in findings_of(events, MONTHLY, no_progress, *periods[-count:]):
                News.of(findings)
            seconds.append(time.process_time() - began)
        rows.append([name, *map(duration, seconds)])
    print_table(["data", "one digest", "twelve"], rows)


def main():
    surges()
    ranges()
    waits()
