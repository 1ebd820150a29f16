"""The two older approaches. Both are the filter's start step, on other data."""

from collections.abc import Iterable, Iterator

from dgm.arrays import Array
from dgm.network.filter import Step, gap_step, is_gap, predictive_check, start


def run_smoothing(degrees: Iterable[Array], covered: Iterable[bool], *, discount: float) -> Iterator[Step]:
    """p* fitted to ŷ[t] = δ·ŷ[t−1] + (1 − δ)·y[t], by way of its degrees. δ = 0 gives snapshots."""
    belief = None
    for seen, has_events in zip(degrees, covered, strict=True):
        if belief is None:
            smoothed = seen
            fitted = start(seen)
            step = Step(fitted, fitted.belief, started=True)
        elif is_gap(belief, has_events):
            step = gap_step(belief, belief)
        else:
            smoothed = discount * smoothed + (1 - discount) * seen
            predicted, log_loss = predictive_check(belief, seen)
            fitted = start(smoothed)._replace(predicted=predicted, log_loss=log_loss)
            step = Step(fitted, fitted.belief)
        belief = step.update.belief
        yield step
