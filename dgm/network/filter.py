"""The Kalman filter for graphs: start, predict, update, check, reinitialise (docs/model.md)."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from dgm.arrays import Array, Bools, Floats
from dgm.models.scoring import maximise
from dgm.network.backend import Weights
from dgm.network.dense import Dense
from dgm.network.groups import Groups
from dgm.network.low_rank import LowRank
from dgm.network.posterior import GraphBelief, Posterior, first_guess
from dgm.network.precision import Covariance, Information

GAP_TIES = 10
DENSE_UP_TO = 250  # actors; the low-rank back end is quicker beyond


class Update(NamedTuple):
    belief: GraphBelief  # m and C⁻¹
    covariance: Covariance
    partners: Floats  # (2, groups) expected at m
    predicted: Floats | None = None  # (2, actors) partners expected at a
    misfit: float = np.nan
    log_loss: float = np.nan


class Step(NamedTuple):
    """What the filter holds after one period."""

    update: Update
    known: GraphBelief  # before any later period was seen; its mean is the forecast of the next
    started: bool = False  # nothing carries over from the period before
    reinitialised: bool = False
    shock: bool = False  # a poor fit that was not, or not yet, confirmed as a break
    gap: bool = False


def run_filter(
    degrees: Array,
    covered: Bools,
    *,
    discount: float,
    threshold: float,
    confirm: bool = True,
    backend: type[Weights] | None = None,
) -> Iterator[Step]:
    """Filter graphs given by their `degrees` (periods, 2, actors); `covered` periods had some event.

    A misfit over `threshold` restarts the filter, but with `confirm` only if the next period bears it out.
    """
    last = None
    for period, seen in enumerate(degrees):
        if last is None:
            fresh = start(seen, backend)
            step = Step(fresh, fresh.belief, started=True)
        elif is_gap(last.known, covered[period]):
            step = gap_step(predict(last.update.belief, discount), last.known)
        else:
            prior = predict(last.update.belief, discount)
            step = _advance(prior, seen, last)
            if step.update.misfit > threshold:
                later = zip(degrees[period + 1 :], covered[period + 1 :], strict=True)
                if not confirm:
                    step = _reinitialise(step, seen)
                    step = step._replace(known=step.update.belief)
                elif _next_misfit(prior, step.known, later, discount) > threshold:
                    step = _reinitialise(step, seen)
                else:
                    step = step._replace(shock=True)
        if last is not None or seen.any():
            last = step
        yield step


def _advance(prior: GraphBelief, seen: Array, last: Step) -> Step:
    updated = update(prior, seen)
    if last.known.mean is not last.update.belief.mean:
        # It took this period to confirm the break, so the forecast of it came from the update before.
        predicted, log_loss = predictive_check(last.known, seen)
        updated = updated._replace(predicted=predicted, log_loss=log_loss)
    return Step(updated, updated.belief)


def _next_misfit(
    failed: GraphBelief, known: GraphBelief, later: Iterable[tuple[Array, bool]], discount: float
) -> float:
    """Of the next period that is no gap, against the prediction that a shock failed; 0 if there is none."""
    for seen, has_events in later:
        failed = predict(failed, discount)
        if not is_gap(known, has_events):
            return update(failed, seen).misfit
    return 0


def _reinitialise(step: Step, seen: Array) -> Step:
    """Start again, and report the checks of the update that is dropped."""
    dropped = step.update
    fresh = start(seen, type(dropped.belief.information.weights))
    checked = fresh._replace(predicted=dropped.predicted, misfit=dropped.misfit, log_loss=dropped.log_loss)
    return Step(checked, step.known, started=True, reinitialised=True)


def is_gap(belief: GraphBelief, has_events: bool) -> bool:
    """A period without any event is a gap in coverage if many ties were expected."""
    if has_events:
        return False
    return bool(belief.moments(belief.mean).partners[0].dot(belief.groups.sizes) > GAP_TIES)


def gap_step(prior: GraphBelief, known: GraphBelief) -> Step:
    """Predict only: m = a and C = R."""
    partners = prior.moments(prior.mean).partners
    return Step(Update(prior, Covariance(prior.information), partners), known, gap=True)


def start(seen: Array, backend: type[Weights] | None = None) -> Update:
    """p* fitted to one graph: an update from a = 0, R⁻¹ = P0."""
    backend = backend or backend_for(seen.shape[1])
    everyone = Groups.everyone(seen.shape[1])
    fitted = update(GraphBelief(np.zeros((2, 1)), Information.nothing(backend, everyone), everyone), seen)
    return Update(fitted.belief, fitted.covariance, fitted.partners)


def backend_for(actors: int) -> type[Weights]:
    return Dense if actors <= DENSE_UP_TO else LowRank


def predict(belief: GraphBelief, discount: float) -> GraphBelief:
    """a = m and R⁻¹ = δ·C⁻¹ + (1 − δ)·P0: only what the data added fades."""
    return belief._replace(information=belief.information.scaled(discount))


def update(prior: GraphBelief, seen: Array) -> Update:
    """m maximises ℓ(θ) − ½(θ − a)'R⁻¹(θ − a), and C⁻¹ = R⁻¹ + U(m)."""
    prior = prior.split(seen)
    evaluate = _posterior(prior, seen)
    before = evaluate(prior.mean)
    mean, after = maximise(evaluate, first_guess(evaluate, before))
    predicted, log_loss = _as_forecast(before)
    return Update(
        belief=GraphBelief(mean, after.covariance.information, prior.groups),
        covariance=after.covariance,
        partners=after.moments.partners,
        predicted=predicted,
        misfit=2 * (after.objective - before.objective) / after.covariance.trace(after.information),
        log_loss=log_loss,
    )


def predictive_check(prior: GraphBelief, seen: Array) -> tuple[Floats, float]:
    """The partners that `prior` expects of each actor, and its log loss on the graph seen."""
    prior = prior.split(seen)
    return _as_forecast(_posterior(prior, seen)(prior.mean))


def _posterior(prior: GraphBelief, seen: Array) -> Callable[[Floats], Posterior]:
    return partial(Posterior, prior, seen.take(prior.groups.member, axis=1).astype(float))


def _as_forecast(at_prediction: Posterior) -> tuple[Floats, float]:
    of_actor = at_prediction.prior.groups.of_actor
    pairs = len(of_actor) * (len(of_actor) - 1)
    return at_prediction.moments.partners.take(of_actor, axis=1), -at_prediction.objective / pairs
