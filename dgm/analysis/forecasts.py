"""One-step forecasts of ties: the four forecasters' scores, and the next period's likeliest ties."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from dgm.analysis import tables
from dgm.analysis.estimates import Progress, graphs_of, no_progress, one_thread
from dgm.analysis.filter_fit import filter_steps
from dgm.arrays import Bools, Floats
from dgm.errors import InputError, LimitError
from dgm.events.actors import Actors
from dgm.events.table import Events
from dgm.graphs import Graphs, tie_events
from dgm.network.baselines import run_smoothing
from dgm.network.design import response
from dgm.network.pair_smoothing import SmoothingForecaster
from dgm.network.pairs import PairForecaster, PeriodEvents
from dgm.network.score_bins import ScoreBins
from dgm.settings import Settings
from dgm.timeline import Timeline

MODELS = ("snapshots", "smoothing", "filter", "pairs")
WARM_UP = 12  # periods that are learnt from but not scored
MAX_FORECAST_ACTORS = 2000
MAX_WORK = 1_000_000_000  # periods × actors²


def check_size(actors: int, periods: int) -> None:
    most = min(MAX_FORECAST_ACTORS, int((MAX_WORK / periods) ** 0.5))
    if actors > most:
        raise LimitError(
            f"pair forecasts handle up to {most:,} actors over {periods:,} periods, not {actors:,}"
        )


class Scores(NamedTuple):
    overall: pl.DataFrame
    by_period: pl.DataFrame
    calibration: pl.DataFrame


@dataclass(frozen=True, eq=False)
class Outlook:
    """The period after the last."""

    actors: Actors
    timeline: Timeline
    directed: bool
    probability: Floats  # (actors, actors)
    seen_before: Bools

    def likeliest(self, top: int, involving: Sequence[int] = (), *, only_new: bool = False) -> pl.DataFrame:
        if not isinstance(top, int | np.integer) or top < 1:
            raise InputError(f"top must be a whole number from 1, not {top!r}")
        probability, seen = self.probability, self.seen_before
        wanted = ~np.eye(len(seen), dtype=bool) & ~(seen & only_new)
        if not self.directed:
            wanted = np.triu(wanted)
        if involving:
            chosen = np.isin(np.arange(len(seen)), involving)
            wanted &= chosen[:, None] | chosen
        pairs = np.flatnonzero(wanted)
        if top < len(pairs):
            pairs = np.sort(pairs[np.argpartition(-probability.ravel()[pairs], top)[:top]])
        pairs = pairs[np.argsort(-probability.ravel()[pairs], kind="stable")]
        source, target = np.divmod(pairs, len(seen))
        table = tables.pairs(self.actors, source, target).with_columns(
            period=self.timeline.starts(np.full(len(pairs), self.timeline.count)),
            probability=probability[source, target],
            new=~seen[source, target],
        )
        return table.select("period", "source", "target", "probability", "new", "source_name", "target_name")


class Forecast(NamedTuple):
    period: int
    log_odds: dict[str, Floats]  # by model, made from earlier periods only
    y: Floats | None  # None for the period after the last
    seen_before: Bools


def one_step_forecasts(
    events: Events, graphs: Graphs, settings: Settings, *, rivals: bool
) -> Iterator[Forecast]:
    """For each period but the first and the gaps, and then for the one after the last."""
    check_size(graphs.actors, graphs.timeline.count)
    degrees = graphs.degrees()
    filtered = filter_steps(degrees, graphs.covered, settings)
    snapshots = run_smoothing(degrees, graphs.covered, discount=0)
    pairs, smoothing = PairForecaster(graphs.actors), SmoothingForecaster()
    log_odds: dict[str, Floats] = {}
    for period, (step, happened) in enumerate(
        zip(filtered, _by_period(events, graphs, settings), strict=True)
    ):
        snapshot = next(snapshots) if rivals else None
        if step.gap:
            continue
        ties = happened.totals(graphs.actors) > 0
        if log_odds:
            yield Forecast(period, log_odds, response(ties), pairs.ever)
        pairs.observe(happened)
        by_actors = step.known.log_odds()
        log_odds = {"pairs": pairs.forecast(by_actors)}
        if snapshot:
            smoothing.observe(ties)
            log_odds["snapshots"] = response(snapshot.update.belief.log_odds())
            log_odds["smoothing"] = smoothing.forecast()
            log_odds["filter"] = response(by_actors)
    yield Forecast(graphs.timeline.count, log_odds, None, pairs.ever)


class Forecasts(NamedTuple):
    outlook: Outlook
    scores: Scores | None  # None unless asked for, and there are periods to score


def outlook(events: Events, settings: Settings, progress: Progress = no_progress) -> Outlook:
    return forecast(events, settings, progress, scored=False).outlook


def score(events: Events, settings: Settings, progress: Progress = no_progress) -> Scores:
    """Pooled over every ordered pair of every period after the warm-up."""
    if (periods := Timeline.spanning(*events.span, settings.period).count) <= WARM_UP:
        raise InputError(too_few_periods(periods))
    scores = forecast(events, settings, progress).scores
    assert scores is not None
    return scores


def too_few_periods(periods: int) -> str:
    return (
        f"period: scores need more than {WARM_UP} periods, and there are {periods}; choose a shorter period"
    )


def forecast(
    events: Events, settings: Settings, progress: Progress = no_progress, *, scored: bool = True
) -> Forecasts:
    graphs = graphs_of(events, settings)
    pooled: dict[str, ScoreBins] = {}
    rows = []
    with one_thread():
        for step in one_step_forecasts(events, graphs, settings, rivals=scored):
            progress(step.period / graphs.timeline.count)
            if not scored or step.period < WARM_UP or step.y is None:
                continue
            for model in MODELS:
                bins = ScoreBins.of(step.log_odds[model], step.y)
                rows.append((step.period, model, bins.log_loss, bins.average_precision))
                pooled[model] = pooled[model].plus(bins) if model in pooled else bins
    probability = np.zeros((graphs.actors, graphs.actors))
    probability[~np.eye(graphs.actors, dtype=bool)] = expit(step.log_odds["pairs"])
    ahead = Outlook(events.actors, graphs.timeline, events.origin.directed, probability, step.seen_before)
    return Forecasts(ahead, _scores(pooled, rows, graphs.timeline) if rows else None)


def _scores(
    pooled: dict[str, ScoreBins], rows: list[tuple[int, str, float, float]], timeline: Timeline
) -> Scores:
    columns = ["model", "log_loss", "average_precision"]
    by_period = pl.DataFrame(rows, ["period", *columns], orient="row")
    calibrations = [pl.DataFrame({"model": model} | bins.calibration()) for model, bins in pooled.items()]
    return Scores(
        pl.DataFrame(
            [(m, t.log_loss, t.average_precision) for m, t in pooled.items()], columns, orient="row"
        ),
        by_period.with_columns(period=timeline.starts(by_period["period"].to_numpy())),
        pl.concat(calibrations).cast({"pairs": pl.Int64}),
    )


def _by_period(events: Events, graphs: Graphs, settings: Settings) -> Iterator[PeriodEvents]:
    timeline, ties = graphs.timeline, tie_events(events, settings.types)
    time, source, target = ties.time, ties.source, ties.target
    order = np.lexsort((target, source, time))  # sums then come out the same, whatever the rows' order
    edges = timeline.starts(np.arange(timeline.count + 1))
    for period, rows in enumerate(np.split(order, np.searchsorted(time[order], edges[1:-1]))):
        start, end = edges[period : period + 2]
        yield PeriodEvents(source[rows], target[rows], (end - time[rows]) / (end - start))
