"""Turning points and unusual counts as symbols on a line, and as sentences in its hover."""

import textwrap
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dgm.analysis.change_list import change_in_words
from dgm.analysis.changes import Changes
from dgm.analysis.stances import Stance
from dgm.arrays import Array
from dgm.events.actors import Actors
from dgm.figures.style import Canvas, Spec, as_text
from dgm.figures.time_axis import TimeAxis
from dgm.models.turning_points import Kind

STANCE_COLOURS = {Stance.CONFLICT: "red", Stance.COOPERATION: "blue", None: "slate"}
_REACH_PIXELS = 6  # periods can be narrower than a symbol, and all of the symbol must answer to the pointer


class Told(NamedTuple):
    period: int
    is_lasting: bool
    sentence: str


def told(changes: Changes, actors: Actors, rows: Array) -> list[Told]:
    return [
        Told(int(row["period"]), bool(row["kind"] <= Kind.FALL), change_in_words(changes, actors, row))
        for row in rows
    ]


def symbols(time: TimeAxis, marked: Sequence[Told], heights: Sequence[float], colour: str) -> list[Spec]:
    """A diamond for each turning point, and a ring around each unusual count."""
    if not marked:
        return []
    em, paper = time.canvas.font, time.canvas.colours.paper
    marker = {
        "symbol": ["diamond" if one.is_lasting else "circle" for one in marked],
        "size": [em * (0.62 if one.is_lasting else 0.7) for one in marked],
        "color": [paper if one.is_lasting else "rgba(0,0,0,0)" for one in marked],
        "opacity": 1,
        "line": {"color": colour, "width": [em / (7.5 if one.is_lasting else 11) for one in marked]},
    }
    return [
        {
            "name": "changes",
            "mode": "markers",
            "x": [time.x[one.period - time.periods[0]] for one in marked],
            "y": np.round(heights, 4),
            "marker": marker,
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
    ]


def hover_texts(time: TimeAxis, marked: Sequence[Told]) -> Array:
    """(periods shown,): what the hover adds at and beside each symbol."""
    texts = np.full(len(time.periods), "", dtype=object)
    reach = int(_REACH_PIXELS * len(texts) / time.canvas.width + 0.5)
    for one in marked:
        at, sign = one.period - time.periods[0], "◇" if one.is_lasting else "○"
        texts[max(at - reach, 0) : at + reach + 1] += f"<br>{sign} {for_hover(one.sentence, time.canvas)}"
    return texts


def for_hover(sentence: str, canvas: Canvas) -> str:
    return _wrapped(sentence, 36 if canvas.narrow else 64)


@lru_cache(1024)  # one pick after another redraws mostly the same sentences
def _wrapped(sentence: str, letters: int) -> str:
    return "<br>".join(map(as_text, textwrap.wrap(sentence, letters)))
