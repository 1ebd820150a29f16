"""Lines and bands that break where they should, and labels at their ends."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dgm.arrays import Array, Bools, Floats, Ints
from dgm.figures.style import Canvas, Spec, as_text
from dgm.figures.time_axis import TimeAxis, runs


class Stretches:
    """The parts of a path where `mask` holds, cut at `breaks`."""

    def __init__(self, time: TimeAxis, mask: Bools, breaks: Bools, digits: int = 4) -> None:
        self._time, self._x, self._digits = time, time.x, digits
        self._parts = [np.arange(start, end) for start, end in zip(*runs(mask, breaks), strict=True)]

    def __bool__(self) -> bool:
        return bool(self._parts)

    def line(self, y: Floats, details: Array | None = None, text: Array | None = None, **trace: Any) -> Spec:
        order = _with_separators(self._parts)
        trace |= {"mode": "lines", **self._points(order, y)}
        if any(len(part) == 1 for part in self._parts):
            # A stretch of one period has no line to show.
            alone = np.isin(order, [part[0] for part in self._parts if len(part) == 1])
            size = 2 * trace["line"]["width"] + 1
            marker = {
                "size": np.where(alone, size, 0),
                "color": trace["line"]["color"],
                "opacity": 1,
                "line": {"width": 0},
            }
            trace |= {"mode": "lines+markers", "marker": marker}
        if text is not None:
            trace["text"] = text[order].tolist()
        return trace | ({"hoverinfo": "skip"} if details is None else {"customdata": details[order]})

    def band(self, low: Floats, high: Floats, **trace: Any) -> Spec:
        outline = _with_separators([np.concatenate([part, part[::-1] + len(low)]) for part in self._parts])
        points = self._points(outline, np.concatenate([low, high]))
        if alone := [part[0] for part in self._parts if len(part) == 1]:
            # Widened, or the band of a single period would have no area.
            left, right = (self._time.at(np.array(alone), offset) for offset in (-0.12, 0.12))
            below, above = low[alone], high[alone]
            points["x"] += (
                np.column_stack([np.full(len(alone), None), left, left, right, right]).ravel().tolist()
            )
            points["y"] = np.append(
                points["y"], np.column_stack([below * np.nan, below, above, above, below])
            )
        return {"mode": "none", "fill": "toself", "hoverinfo": "skip", **points, **trace}

    def _points(self, order: Ints, y: Floats) -> Spec:
        x = np.where(order < 0, None, self._x[order % len(self._x)])  # type: ignore[call-overload]
        return {"x": x.tolist(), "y": np.where(order < 0, np.nan, y[order].round(self._digits))}


def _with_separators(parts: Sequence[Ints]) -> Ints:
    return np.concatenate([piece for part in parts for piece in (part, [-1])])[:-1]


class Label(NamedTuple):
    text: str
    colour: str
    y: float


def short_name(name: str, code: str, canvas: Canvas) -> str:
    """What fits beside the end of a line."""
    shortened = canvas.shorten(name, canvas.width * (0.25 if canvas.narrow else 0.2))
    return code if canvas.narrow and shortened != name and len(code) <= 6 else shortened


def end_labels(
    labels: Sequence[Label], x: Any, limits: tuple[float, float], pixels: float, canvas: Canvas
) -> Spec:
    """Names to the right of the lines, moved apart as little as will keep them legible."""
    size = min(canvas.font, max(pixels / len(labels) / 1.12, 8))
    gap = 1.12 * size * (limits[1] - limits[0]) / pixels
    labels = sorted(labels, key=lambda label: label.y)
    return {
        "mode": "text",
        "x": [x] * len(labels),
        "y": spread([label.y for label in labels], gap, limits[0] + gap / 4, limits[1] - gap / 4),
        "text": ["\u2002" + as_text(label.text) for label in labels],
        "textposition": "middle right",
        "textfont": {"color": [label.colour for label in labels], "size": size, "weight": 600},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }


def leader_lines(labels: Sequence[Label], placed: Spec, per_pixel: float) -> list[Spec]:
    """Shapes from the lines' ends to their names, as `end_labels` has `placed` them; none if all are near."""
    labels, size = sorted(labels, key=lambda label: label.y), placed["textfont"]["size"]
    if all(abs(label.y - y) < size * per_pixel for label, y in zip(labels, placed["y"], strict=True)):
        return []
    ends = {"type": "line", "xsizemode": "pixel", "x0": 3, "x1": 1.35 * size}
    return [
        ends | {"y0": label.y, "y1": y, "line": {"color": label.colour, "width": 0.7}}
        for label, y in zip(labels, placed["y"], strict=True)
    ]


def spread(wanted: Sequence[float], gap: float, low: float, high: float) -> list[float]:
    """The nearest positions to ascending `wanted` that are `gap` apart and within the limits."""
    clusters: list[list[float]] = []  # each holds its members' wishes, less the room for those below
    for rank, position in enumerate(wanted):
        clusters.append([position - rank * gap])
        while len(clusters) > 1 and np.mean(clusters[-2]) > np.mean(clusters[-1]):
            clusters[-2:] = [clusters[-2] + clusters[-1]]
    top = high - (len(wanted) - 1) * gap
    bases = [max(min(sum(cluster) / len(cluster), top), low) for cluster in clusters for _ in cluster]
    return [base + rank * gap for rank, base in enumerate(bases)]
