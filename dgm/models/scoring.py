"""Fisher scoring with step halving, for every model that has a mode to find."""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from dgm.arrays import Floats
from dgm.errors import ConvergenceError

TOLERANCE = 1e-6
MAX_STEPS = 200
_MAX_HALVINGS = 60
# Close to the mode, a true gain is smaller than the rounding in a sum over all observations.
_ROUNDING = 1e-10


class Point(Protocol):
    """A log posterior, evaluated at one state."""

    @property
    def state(self) -> Floats: ...

    @property
    def objective(self) -> float: ...

    def step(self) -> Floats:
        """information⁻¹ · score"""

    def length(self, step: Floats) -> float: ...


P = TypeVar("P", bound=Point)


def maximise(evaluate: Callable[[Floats], P], point: P, tolerance: float = TOLERANCE) -> tuple[Floats, P]:
    """The mode, and the last point evaluated, which is within `tolerance` of it."""
    for _ in range(MAX_STEPS):
        step = point.step()
        if point.length(step) <= tolerance:
            return point.state + step, point
        point = _climb(evaluate, point, step)
    raise ConvergenceError(f"Fisher scoring did not converge in {MAX_STEPS} steps")


def _climb(evaluate: Callable[[Floats], P], point: P, step: Floats) -> P:
    floor = point.objective - _ROUNDING * (1 + abs(point.objective))
    for _ in range(_MAX_HALVINGS):
        # An overshoot may overflow; its objective is then no number, and fails the test below.
        with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
            candidate = evaluate(point.state + step)
        if candidate.objective >= floor:
            return candidate
        step = step / 2
    raise ConvergenceError("Fisher scoring did not converge: no step improves the fit")
