"""Actors by time, as rows of coloured cells."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dgm.arrays import Array, Floats
from dgm.figures.marks import Marks, Rule
from dgm.figures.style import Canvas, Figure, Spec, as_text, translucent
from dgm.figures.time_axis import TimeAxis
from dgm.phrasing import number

_WARM = {
    "light": ("#f6f7f8", "#f6c982", "#d9701a", "#6b2400"),
    "dark": ("#1c2229", "#7a4310", "#e08a2b", "#ffe3ad"),
}
_COOL = {
    "light": ("#f6f7f8", "#9fd6cb", "#14907f", "#003c35"),
    "dark": ("#1c2229", "#12584f", "#2aa996", "#c4f5ec"),
}


_LUMINANCE_WEIGHTS = np.array([0.2126, 0.7152, 0.0722])  # of red, green and blue
_EVEN_CONTRAST = 0.179  # the luminance at which black and white stand out equally


class Shading(NamedTuple):
    """How a measure becomes colour."""

    title: str
    warm: bool
    logarithmic: bool  # already a log odds ratio
    hover: str


SHADINGS = {
    "surprise": Shading("Surprise", True, False, "surprise: <b>%{customdata:,.1f}</b>"),
    "level": Shading("Times the average", False, True, "<b>%{customdata:,.2~r}×</b> the average actor"),
    "partners": Shading("Partners seen", False, False, "partners seen: <b>%{customdata:,}</b>"),
    "events": Shading("Events", False, False, "events: <b>%{customdata:,}</b>"),
}


class Rows(NamedTuple):
    names: Sequence[str]
    do: str  # the edit that a click on a row makes
    values: Sequence[str]  # for that edit, row by row


def heat_map(marks: Marks, rows: Rows, values: Floats, measure: str, window: slice, canvas: Canvas) -> Figure:
    """`values` is (rows, periods in the window)."""
    shading, theme, em = SHADINGS[measure], canvas.colours, canvas.font
    time, names = TimeAxis(marks.timeline, window, canvas), rows.names
    values = np.where(marks.gap[window], np.nan, values)
    labels = [canvas.shorten(name, canvas.width * (0.3 if canvas.narrow else 0.28)) for name in names]
    margin = {
        "l": round(max(map(canvas.text_width, labels)) + em),
        "r": em,
        "t": round(3.6 * em),
        "b": time.depth,
    }
    room = canvas.height - margin["t"] - margin["b"]
    row = min(room / len(names), 3 * em)
    shade, ticks = _scale(values, shading)
    ramp = (_WARM if shading.warm else _COOL)[canvas.theme]
    trace: Spec = {
        "type": "heatmap",
        # Given the centres, Plotly names those on hover; given edges, it would name their midpoints.
        "x": time.x.tolist() if len(time.x) > 1 else time.spec()["range"],
        "y": list(range(len(names))),
        "z": shade.round(3),
        "zmin": min(ticks),
        "zmax": max(ticks),
        "ygap": 1,
        "customdata": np.ascontiguousarray(
            np.exp(values) if shading.logarithmic else values, dtype=np.float32
        ),
        "hoverongaps": False,
        "hovertemplate": f"%{{y}}, %{{x}}<br>{shading.hover}<extra></extra>",
        "colorscale": [[at / 3, colour] for at, colour in enumerate(ramp)],
        "colorbar": {
            "orientation": "h",
            "title": {"text": shading.title + "\u2002", "side": "right", "font": {"size": em - 1}},
            "x": 1,
            "xanchor": "right",
            "xpad": 0,
            "y": 1,
            "yanchor": "bottom",
            "ypad": em / 2,
            "lenmode": "pixels",
            "len": min(24 * em, canvas.width - 2 * em),
            "thickness": 0.6 * em,
            "outlinewidth": 0,
            "tickvals": list(ticks),
            "ticktext": list(ticks.values()),
            "tickangle": 0,
            "tickfont": {"size": em - 2},
        },
    }
    traces = [trace]
    if len(time.x) * 4 * em < canvas.width - margin["l"]:  # few enough cells to hold their numbers
        depth = (shade - min(ticks)) / (max(ticks) - min(ticks))
        traces.append(_numbers(trace["customdata"], depth, ramp, time, max(min(em - 1, row / 1.3), 7)))
    axis = canvas.axis(
        range=(len(names) - 0.5, -0.5),
        domain=(max(1 - row * len(names) / room, 0), 1),
        tickvals=list(range(len(names))),
        ticktext=[as_text(label) for label in labels],
        tickfont={"color": theme.ink, "size": max(min(em, row / 1.2), 7)},
        ticklabelstandoff=4,
        showgrid=False,
        ticks="",
    )
    markers = time.rules(
        marks.ruled(window, Rule.DASHED),
        -0.5,
        color=translucent(theme.ink, 0.45),
        width=1,
        dash=Rule.DASHED.value,
    )
    layout = canvas.layout(
        margin=margin,
        xaxis=time.spec(),
        yaxis=axis,
        shapes=[shape | {"layer": "above", "yref": "y domain"} for shape in markers],
        dragmode=False if canvas.narrow else "zoom",
        meta={"click": "row", "do": rows.do, "values": rows.values},
    )
    return {"data": traces, "layout": layout}


def _numbers(values: Array, depth: Floats, ramp: Sequence[str], time: TimeAxis, size: float) -> Spec:
    """Each in black or white, whichever stands out from its cell. `depth` runs from 0 to 1 along `ramp`."""
    row, column = np.nonzero(~np.isnan(values))
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in ramp]) / 255
    channels = [np.interp(depth[row, column], np.linspace(0, 1, len(ramp)), channel) for channel in stops.T]
    luminance = _LUMINANCE_WEIGHTS @ np.array(channels) ** 2.2
    return {
        "mode": "text",
        "x": time.x[column].tolist(),
        "y": row.tolist(),
        "text": [number(value).removesuffix(".0") for value in values[row, column].tolist()],
        "textfont": {"size": size, "color": np.where(luminance > _EVEN_CONTRAST, "#000", "#fff").tolist()},
        "hoverinfo": "skip",
    }


def _scale(values: Floats, shading: Shading) -> tuple[Floats, dict[float, str]]:
    """Counts are shaded by their square root, so that one great month does not blank the rest."""
    top = float(np.nanmax(values, initial=1))
    if shading.logarithmic:
        powers = range(-1, max(math.ceil(top / math.log(10)), 1) + 1)
        return values, {power * math.log(10): f"{10**power:,}×" if power >= 0 else "1/10" for power in powers}
    marks = {
        0,
        *(float(f"{top * share:.1g}") for share in (1 / 9, 4 / 9) if top * share >= 1),
        math.ceil(top),
    }
    return np.sqrt(values), {math.sqrt(mark): f"{mark:,.0f}" for mark in sorted(marks)}
