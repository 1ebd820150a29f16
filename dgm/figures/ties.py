"""Ties as arrows: the wider the more events, and the redder the more hostile."""

from itertools import product

import numpy as np

from dgm.analysis.history import TieCounts
from dgm.arrays import Bools, Floats
from dgm.figures.style import Canvas, Spec, as_text, translucent

# Ties alike share one shape, as Plotly is slow with many; so widths and colours come in a few steps.
_WIDTHS = (0.7, 1.5, 2.7, 4.4)  # pixels, in a graph of _USUAL_SIDE
_USUAL_SIDE = 440
_STEPS = (2, 3, 5, 10, 30, 100)  # times the events, from one width to the next
# About a third of all coded events are conflict, since mere comment counts as cooperation.
_MOODS = {"under 25% conflict": "blue", "25–50% conflict": "slate", "50% conflict or more": "red"}
_MIXED = (0.25, 0.5)  # shares of conflict


def width_steps(all_ties: TieCounts) -> list[int]:
    """The fewest events for each width. One scale serves all periods, so that they compare."""
    most = all_ties.events.max(initial=1)
    step = next((step for step in _STEPS if step ** (len(_WIDTHS) + 1) > most), _STEPS[-1])
    return [step**power for power in range(len(_WIDTHS))]


def tie_shapes(
    ties: TieCounts, arrows: Floats, is_chosen: Bools, steps: list[int], side: float, canvas: Canvas
) -> list[Spec]:
    """`arrows` (ties, coordinates) has each tie's corners. The chosen actors' ties are drawn stronger."""
    widths = np.searchsorted(steps, ties.events, side="right") - 1
    share = np.nan_to_num(ties.conflict_share, nan=_MIXED[0])
    moods = np.select([share < _MIXED[0], share >= _MIXED[1]], [0, 2], 1)
    strength = float(np.clip(6 / np.sqrt(len(arrows) + 1), 0.12, 0.7))
    template = "M%.3f,%.3f" + "L%.3f,%.3f" * (arrows.shape[1] // 2 - 1)
    shapes = []
    for chosen, width, (mood, colour) in product(
        (False, True), range(len(_WIDTHS)), enumerate(_MOODS.values())
    ):
        own = arrows[(is_chosen == chosen) & (widths == width) & (moods == mood)]
        if len(own):
            opacity = min(strength * (1 + width / 2) * (1.6 if chosen else 0.7), 0.9)
            line = {"color": translucent(canvas.colour(colour), opacity), "width": _pixels(width, side)}
            path = (template * len(own)) % tuple(own.ravel().tolist())
            shapes.append({"type": "path", "path": path, "line": line, "layer": "below"})
    return shapes


def _pixels(width: int, side: float) -> float:
    return round(_WIDTHS[width] * side / _USUAL_SIDE, 2)


def tie_legend(all_ties: TieCounts, side: float, canvas: Canvas) -> list[Spec]:
    entries = [
        ("1 event" if fewest == 1 else f"{fewest:,}+", canvas.colours.muted, width)
        for width, fewest in enumerate(width_steps(all_ties))
    ]
    if not np.isnan(all_ties.conflict_share).all():
        entries += [(name, canvas.colour(colour), 2) for name, colour in _MOODS.items()]
    blank = {"x": [None], "y": [None], "mode": "lines"}
    return [
        blank | {"name": as_text(name), "line": {"color": colour, "width": _pixels(width, side)}}
        for name, colour, width in entries
    ]
