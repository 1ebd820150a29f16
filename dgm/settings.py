"""The settings of a fit, with their defaults and their checks."""

import math
from dataclasses import dataclass
from numbers import Real

from dgm.errors import InputError

DISCOUNT = 0.8
THRESHOLD = 4.0
METHODS = ("filter", "snapshots", "smoothing")


@dataclass(frozen=True, kw_only=True)
class Settings:
    period: str = "month"
    discount: float = DISCOUNT
    threshold: float = THRESHOLD  # infinite for no reinitialisation
    types: tuple[str, ...] = ()
    method: str = "filter"
    smooth: bool = False  # hindsight

    def __post_init__(self) -> None:
        check_discount(self.discount)
        if not isinstance(self.threshold, Real) or not self.threshold > 0:
            raise InputError(f"threshold must be above 0, or off, not {self.threshold!r}")
        if self.method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")
        if self.smooth and self.method != "filter":
            raise InputError(f"smooth (hindsight) goes with the filter, not with method {self.method}")


def check_discount(discount: float) -> None:
    if not isinstance(discount, Real) or not 0 < discount <= 1:
        raise InputError(f"discount must be above 0 and at most 1, not {discount!r}")


def parse_threshold(text: str) -> float:
    try:
        return math.inf if text.lower() in ("off", "none") else float(text)
    except ValueError:
        raise InputError(f"threshold must be a number, or off, not {text!r}") from None
