"""How finely a series is dated, and which period suits it."""

import math
from typing import Any

import numpy as np

from dgm.arrays import Array
from dgm.timeline import UNITS, Timeline

MAX_PERIODS = 50_000
MAX_ACTOR_PERIODS = 30_000_000
# The finest period is taken that gives no more periods than this.
_COMFORTABLE = {"hour": 200, "day": 200, "week": 260, "month": 600, "quarter": 400, "year": math.inf}
_FINEST = {"s": "hour", "D": "day", "M": "month", "Y": "year"}
_FEWEST_EVENTS = 5  # a period


def resolution(time: Array) -> str:
    """The NumPy unit to which all times are rounded; for plain numbers, "1" if they are whole, else "0"."""
    if time.dtype.kind != "M":
        return str(int((time % 1 == 0).all()))
    for part in (time[:1000], time):  # the first few nearly always settle it
        if (part.view(np.int64) % 86_400).any():
            return "s"
    for unit, coarser in (("D", "M"), ("M", "Y")):
        if any((part.astype(f"datetime64[{coarser}]") != part).any() for part in (time[:1000], time)):
            return unit
    return "Y"


def after(last: Any, unit: str) -> Any:
    """Where data end whose last time is `last`: a date stands for its whole day."""
    return (
        last + int(unit)
        if unit.isdigit()
        else (last.astype(f"datetime64[{unit}]") + 1).astype("datetime64[s]")
    )


def choices(span: tuple[Any, Any], unit: str) -> list[str]:
    """The periods that are worth offering, finest first."""
    if not unit.isdigit():
        return list(UNITS)[list(UNITS).index(_FINEST[unit]) :]
    length = float(span[1] - span[0]) or 1
    widths = [first * 10.0**power for power in range(-12, 19) for first in (1, 2, 5)]
    widths += [3600, 86_400, 604_800] * (length > 1e5)
    return [
        f"{width:.15g}"
        for width in sorted(widths)
        if length / 2000 <= width <= max(length / 4, int(unit)) and width >= int(unit)
    ]


def suitable(span: tuple[Any, Any], unit: str, events: int, actors: int) -> str:
    options = choices(span, unit) or ["1"]
    counts = [Timeline.spanning(*span, period).count for period in options]
    for period, count, next_count in zip(options, counts, [*counts[1:], 0], strict=True):
        is_thin = (
            events < _FEWEST_EVENTS * count and next_count >= 3 and period not in ("month", "quarter", "1")
        )
        if count <= _COMFORTABLE.get(period, 200) and count * actors <= MAX_ACTOR_PERIODS and not is_thin:
            return period
    return options[-1]
