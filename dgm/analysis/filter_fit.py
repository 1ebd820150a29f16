"""Recording the filter, or one of the two older approaches, period by period."""

from collections.abc import Iterator

import numpy as np

from dgm.analysis.record import Progress, Record
from dgm.arrays import Bools, Floats, Ints
from dgm.network.baselines import run_smoothing
from dgm.network.filter import Step, run_filter
from dgm.network.groups import Groups
from dgm.network.hindsight import look_back
from dgm.network.posterior import GraphBelief
from dgm.network.report import Uncertainty, report
from dgm.settings import Settings

_FORWARD_SHARE = 0.3  # of the time, with hindsight


def filter_steps(degrees: Ints, covered: Bools, settings: Settings) -> Iterator[Step]:
    return run_filter(
        degrees,
        covered,
        discount=settings.discount,
        threshold=settings.threshold,
        confirm=settings.restart == "confirmed",
    )


def fit_filter(record: Record, settings: Settings, progress: Progress) -> None:
    degrees, covered, count = record.degrees, record.graphs.covered, len(record.totals)
    if settings.method == "filter":
        steps = filter_steps(degrees, covered, settings)
    else:
        steps = run_smoothing(
            degrees, covered, discount=settings.discount if settings.method == "smoothing" else 0
        )

    stretches: list[list[tuple[Floats, Groups]]] = []
    forward_share, known = _FORWARD_SHARE if settings.smooth else 1, None
    for period, step in enumerate(steps):
        _record_step(record, period, step, known)
        known = step.known
        if settings.smooth:
            if step.started:
                stretches.append([])
            stretches[-1].append((step.update.belief.mean, step.update.belief.groups))
        progress(forward_share * (period + 1) / count)

    period = count
    for stretch in reversed(stretches):
        groups, gaps = stretch[-1][1], record.totals["gap"][period - len(stretch) : period]
        means = [mean[:, own.of_actor[groups.member]] for mean, own in stretch]
        for smoothed in look_back(means, gaps.tolist(), groups, settings.discount):
            period -= 1
            _record_state(record, period, smoothed.mean, smoothed, groups, smoothed.partners())
            progress(1 - (1 - forward_share) * period / count)


def _record_step(record: Record, period: int, step: Step, known_before: GraphBelief | None) -> None:
    update, total = step.update, record.totals[period]
    _record_state(
        record, period, update.belief.mean, update.covariance, update.belief.groups, update.partners
    )
    total["misfit"], total["log_loss"] = update.misfit, update.log_loss
    total["started"], total["reinitialised"] = step.started, step.reinitialised
    total["shock"], total["gap"] = step.shock, step.gap
    if known_before is None or update.predicted is None:
        record.predicted[period] = np.nan
    else:
        record.predicted[period] = update.predicted
        record.chances[record.ties_of(period)] = known_before.probability(*record.graphs.ties(period))


def _record_state(
    record: Record, period: int, mean: Floats, covariance: Uncertainty, groups: Groups, partners: Floats
) -> None:
    total, reported = record.totals[period], report(mean, covariance, groups)
    record.effect[period], record.sd[period], total["density"], total["density_sd"] = reported
    record.expected[period] = partners.take(groups.of_actor, axis=1)
