"""The Kalman filter for graphs: start, predict, update, check, reinitialise (docs/model.md)."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from dgm.arrays import Array, Floats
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
    started: bool = False  # nothing carries over from the period before
    reinitialised: bool = False
    gap: bool = False


def run_filter(
    degrees: Iterable[Array],
    covered: Iterable[bool],
    *,
    discount: float,
    threshold: float,
    backend: type[Weights] | None = None,
) -> Iterator[Step]:
    """Filter graphs given by their degrees, (2, actors) for each period."""
    belief = None
    for seen, has_events in zip(degrees, covered, strict=True):
        if belief is None:
            step = Step(start(seen, backend), started=True)
        else:
            step = _advance(predict(belief, discount), seen, has_events, threshold)
        if belief is not None or seen.any():
            belief = step.update.belief
        yield step


def _advance(prior: GraphBelief, seen: Array, has_events: bool, threshold: float) -> Step:
    if not has_events and (gap := gap_step(prior)):
        return gap
    updated = update(prior, seen)
    if updated.misfit <= threshold:
        return Step(updated)
    fresh = start(seen, type(prior.information.weights))
    checked = fresh._replace(predicted=updated.predicted, misfit=updated.misfit, log_loss=updated.log_loss)
    return Step(checked, started=True, reinitialised=True)


def gap_step(prior: GraphBelief) -> Step | None:
    """A period without any event is a gap in coverage if many ties were expected: predict only."""
    partners = prior.moments(prior.mean).partners
    if partners[0].dot(prior.groups.sizes) <= GAP_TIES:
        return None
    return Step(Update(prior, Covariance(prior.information), partners), gap=True)


def start(seen: Array, backend: type[Weights] | None = None) -> Update:
    """p* fitted to one graph: an update from a = 0, R⁻¹ = P0."""
    backend = backend or (Dense if seen.shape[1] <= DENSE_UP_TO else LowRank)
    everyone = Groups.everyone(seen.shape[1])
    fitted = update(GraphBelief(np.zeros((2, 1)), Information.nothing(backend, everyone), everyone), seen)
    return Update(fitted.belief, fitted.covariance, fitted.partners)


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
