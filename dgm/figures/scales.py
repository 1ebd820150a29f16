"""Vertical axes that need no statistics to read."""

import math

from dgm.figures.style import Canvas, Spec


def ratio_axis(limits: tuple[float, float], pixels: float, canvas: Canvas) -> Spec:
    """An axis of log odds ratios, labelled 10×, Average, 1/10."""
    per_decade = pixels * math.log(10) / (limits[1] - limits[0]) / canvas.font
    leading = (1, 2, 5) if per_decade > 9 else (1, 3) if per_decade > 3.6 else (1,)
    stride = math.ceil(1.6 / per_decade)
    ratios = [first * 10**power for power in range(0, 13, stride) for first in leading][1:]
    ticks = {0.0: "Average"}
    for ratio in ratios:
        ticks |= {math.log(ratio): f"{_short(ratio)}×", -math.log(ratio): f"1/{_short(ratio)}"}
    top = limits[1] - 0.4 * math.log(10) / per_decade  # a label any higher would run into the heading
    shown = sorted(value for value in ticks if limits[0] <= value <= top)
    return canvas.axis(
        range=limits,
        tickvals=shown,
        ticktext=[ticks[value] for value in shown],
        ticklabelstandoff=4,
        zeroline=True,
        zerolinecolor=canvas.colours.rule,
    )


def count_axis(limits: tuple[float, float], pixels: float, canvas: Canvas) -> Spec:
    """An axis whose ticks are whole numbers."""
    ticks = min(int(pixels / canvas.font / 2.2) + 1, int(limits[1]) + 1)
    return canvas.axis(range=limits, nticks=max(ticks, 2), ticklabelstandoff=4)


def _short(number: int) -> str:
    for size, suffix in ((10**9, "bn"), (10**6, "m"), (10**3, "k")):
        if number >= 10 * size or (number >= size > 10**3):
            return f"{number // size}{suffix}"
    return f"{number:,}"
