"""One-step forecasts of ties: the four forecasters' scores, and the next period's likeliest ties."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from dgm.analysis.estimates import Progress, graphs_of, no_progress, one_thread
from dgm.arrays import Bools, Floats
from dgm.errors import InputError, LimitError
from dgm.events.actors import Actors
from dgm.events.table import Events
from dgm.graphs import Graphs, makes_tie
from dgm.network.baselines import run_smoothing
from dgm.network.design import response
from dgm.network.filter import run_filter
from dgm.network.pair_smoothing import SmoothingForecaster
from dgm.network.pairs import PairForecaster, PeriodEvents
from dgm.network.tally import Tally
from dgm.settings import Settings
from dgm.timeline import Timeline

MODELS = ("snapshots", "smoothing", "filter", "pairs")
WARM_UP = 12  # periods that are learnt from but not scored
MAX_ACTORS = 2000
MAX_WORK = 1_000_000_000  # periods × actors²


def check_size(actors: int, periods: int) -> None:
    most = min(MAX_ACTORS, int((MAX_WORK / periods) ** 0.5))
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
    probability: Floats  # (actors, actors)
    seen_before: Bools

    def likeliest(self, top: int, involving: Sequence[int] = (), *, only_new: bool = False) -> pl.DataFrame:
        if not isinstance(top, int | np.integer) or top < 1:
            raise InputError(f"top must be a whole number from 1, not {top!r}")
        probability, seen = self.probability[:], self.seen_before[:]
        wanted = ~np.eye(len(seen), dtype=bool) & ~(seen & only_new)
        if involving:
            chosen = np.isin(np.arange(len(seen)), involving)
            wanted &= chosen[:, None] | chosen
        pairs = np.flatnonzero(wanted)
        if top < len(pairs):
            pairs = np.sort(pairs[np.argpartition(-probability.ravel()[pairs], top)[:top]])
        pairs = pairs[np.argsort(-probability.ravel()[pairs], kind="stable")]
        source, target = np.divmod(pairs, len(seen))
        codes, names = pl.Series(self.actors.codes), pl.Series(self.actors.names)
        return pl.DataFrame(
            {
                "period": self.timeline.starts(np.full(len(pairs), self.timeline.count)),
                "source": codes[source],
                "target": codes[target],
                "probability": probability[source, target],
                "new": ~seen[source, target],
                "source_name": names[source],
                "target_name": names[target],
            }
        )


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
    filtered = run_filter(degrees, graphs.covered, discount=settings.discount, threshold=settings.threshold)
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
        by_actors = step.update.belief.log_odds()
        log_odds = {"pairs": pairs.forecast(by_actors)}
        if snapshot:
            smoothing.observe(ties)
            log_odds["snapshots"] = response(snapshot.update.belief.log_odds())
            log_odds["smoothing"] = smoothing.forecast()
            log_odds["filter"] = response(by_actors)
    yield Forecast(graphs.timeline.count, log_odds, None, pairs.ever)


def outlook(events: Events, settings: Settings, progress: Progress = no_progress) -> Outlook:
    graphs = graphs_of(events, settings)
    with one_thread():
        for forecast in one_step_forecasts(events, graphs, settings, rivals=False):
            progress(forecast.period / graphs.timeline.count)
    probability = np.zeros((graphs.actors, graphs.actors))
    probability[~np.eye(graphs.actors, dtype=bool)] = expit(forecast.log_odds["pairs"])
    return Outlook(events.actors, graphs.timeline, probability, forecast.seen_before)


def score(events: Events, settings: Settings, progress: Progress = no_progress) -> Scores:
    """Pooled over every ordered pair of every period after the warm-up."""
    graphs = graphs_of(events, settings)
    if graphs.timeline.count <= WARM_UP:
        raise InputError(
            f"period: scores need more than {WARM_UP} periods, and there are {graphs.timeline.count}; "
            "choose a shorter period"
        )
    pooled: dict[str, Tally] = {}
    rows = []
    with one_thread():
        for period, log_odds, y, _ in one_step_forecasts(events, graphs, settings, rivals=True):
            progress(period / graphs.timeline.count)
            if period < WARM_UP or y is None:
                continue
            for model in MODELS:
                tally = Tally.of(log_odds[model], y)
                rows.append((period, model, tally.log_loss, tally.average_precision))
                pooled[model] = pooled[model].plus(tally) if model in pooled else tally
    columns = ["model", "log_loss", "average_precision"]
    by_period = pl.DataFrame(rows, ["period", *columns], orient="row")
    calibrations = [pl.DataFrame({"model": model} | tally.calibration()) for model, tally in pooled.items()]
    return Scores(
        pl.DataFrame(
            [(m, t.log_loss, t.average_precision) for m, t in pooled.items()], columns, orient="row"
        ),
        by_period.with_columns(period=graphs.timeline.starts(by_period["period"].to_numpy())),
        pl.concat(calibrations).cast({"pairs": pl.Int64}),
    )


def _by_period(events: Events, graphs: Graphs, settings: Settings) -> Iterator[PeriodEvents]:
    timeline, wanted = graphs.timeline, makes_tie(events, settings.types)
    time, source, target = (column[:][wanted] for column in (events.time, events.source, events.target))
    order = np.lexsort((target, source, time))  # sums then come out the same, whatever the rows' order
    edges = timeline.starts(np.arange(timeline.count + 1))
    for period, rows in enumerate(np.split(order, np.searchsorted(time[order], edges[1:-1]))):
        start, end = edges[period : period + 2]
        yield PeriodEvents(source[rows], target[rows], (end - time[rows]) / (end - start))
