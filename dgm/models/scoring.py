"""Fisher scoring with step halving, for every model that has a mode to find."""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from dgm.arrays import Floats
from dgm.errors import ConvergenceError

TOLERANCE = 1e-6
MAX_STEPS = 200
# With these links, a step that moves no linear predictor by more than 1 is sure to climb. Trusting
# that saves computing the objective, and near the mode its rounding would outweigh the true gain.
_SURE = 0.5
_LONGEST = 10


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
        if (length := point.length(step)) <= tolerance:
            return point.state + step, point
        if not np.isfinite(length):
            break
        point = _climb(evaluate, point, step, length)
    raise ConvergenceError(f"Fisher scoring did not converge in {MAX_STEPS} steps")


def _climb(evaluate: Callable[[Floats], P], point: P, step: Floats, length: float) -> P:
    while length > _SURE:
        if length <= _LONGEST and (candidate := evaluate(point.state + step)).objective >= point.objective:
            return candidate
        step, length = step / 2, length / 2
    return evaluate(point.state + step)
