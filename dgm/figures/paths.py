"""The main chart: sender and receiver paths over a strip of the misfit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dgm.analysis.estimates import Estimates
from dgm.arrays import Array
from dgm.figures.lines import Label, Stretches, end_labels
from dgm.figures.scales import ratio_axis
from dgm.figures.style import Canvas, Figure, Spec, as_text, translucent
from dgm.figures.time_axis import TimeAxis, runs

Z95 = 1.959964
_ROLES = (("Sending", "sending"), ("Receiving", "receiving"))


class _Line(NamedTuple):
    name: str
    label: str
    colour: str
    cells: Array  # (periods,) of CELL
    rank: int


class _Panel(NamedTuple):
    axis: str
    domain: tuple[float, float]
    pixels: float


@dataclass(frozen=True)
class _Frame:
    """What every part of the chart needs."""

    canvas: Canvas
    time: TimeAxis
    totals: Array


def paths_figure(estimates: Estimates, colours: Mapping[int, str], window: slice, canvas: Canvas) -> Figure:
    """`colours` names a colour for each actor to draw."""
    frame = _Frame(canvas, TimeAxis(estimates.timeline, window, canvas), estimates.totals[window])
    lines = [
        _Line(
            estimates.actors.names[actor],
            _label(estimates, actor, canvas),
            canvas.colour(colour),
            estimates.by_actor[actor][window],
            rank,
        )
        for rank, (actor, colour) in enumerate(colours.items())
    ]
    em = canvas.font
    right = (
        max([canvas.text_width(line.label) for line in lines] + [4 * em if canvas.narrow else 6 * em]) + em
    )
    margin = {"l": round(4.9 * em), "r": round(right), "t": round(2.9 * em), "b": round(3.1 * em)}
    *panels, strip = _panels(len(_ROLES), canvas.height - margin["t"] - margin["b"], em)

    layout = canvas.layout(
        margin=margin,
        xaxis=frame.time.spec(anchor=strip.axis),
        hovermode="x unified",
        hoverdistance=-1,
        dragmode=False if canvas.narrow else "zoom",  # on a phone, dragging must scroll
        shapes=_marker_shapes(frame),
        annotations=_marker_captions(frame, canvas.width - margin["l"] - margin["r"]),
    )
    data = []
    limits = _limits(lines)
    for role, (panel, (title, verb)) in enumerate(zip(panels, _ROLES, strict=True)):
        traces = [band for line in lines for band in _bands(frame, line, role, len(lines))]
        traces += [trace for line in lines for trace in _path(frame, line, role)]
        if lines:
            labels = [Label(line.label, line.colour, line.cells["effect"][-1, role]) for line in lines]
            traces.append(end_labels(labels, frame.time.x[-1], limits, panel.pixels, canvas))
        data += [trace | {"yaxis": panel.axis} for trace in traces or [{}]]
        unit = "× the average actor" if canvas.narrow else f"times the average actor’s odds of {verb}"
        _add_panel(
            layout, panel, ratio_axis(limits, panel.pixels, canvas), canvas.heading(title, unit), canvas
        )
    data += _misfit_strip(frame, strip, estimates.settings.threshold, layout)
    if not lines:
        middle = sum(panels[0].domain) / 2
        prompt = "Pick an actor to see its path"
        layout["annotations"].append(
            canvas.note(prompt, 0.5, middle, xanchor="center", bgcolor=canvas.colours.paper)
        )
    return {"data": data, "layout": layout}


def _label(estimates: Estimates, actor: int, canvas: Canvas) -> str:
    name, code = estimates.actors.names[actor], estimates.actors.codes[actor]
    shortened = canvas.shorten(name, canvas.width * (0.23 if canvas.narrow else 0.2))
    return code if canvas.narrow and shortened != name and len(code) <= 6 else shortened


def _panels(count: int, pixels: float, em: int) -> list[_Panel]:
    """From the top down, each with room for a heading; the last is the slim strip."""
    heading, strip = 2.5 * em, max(2.6 * em, pixels * 0.085)
    heights = [max((pixels - strip - (count + 0.8) * heading) / count, em)] * count + [strip]
    total = sum(heights) + (count + 0.8) * heading
    panels, top = [], total + 0.2 * heading
    for number, height in enumerate(heights):
        top -= heading + height
        axis = f"y{number + 1}" if number else "y"
        panels.append(_Panel(axis, (max(top / total, 0), (top + height) / total), height))
    return panels


def _add_panel(layout: Spec, panel: _Panel, axis: Spec, heading: str, canvas: Canvas) -> None:
    layout[panel.axis.replace("y", "yaxis")] = axis | {"domain": panel.domain}
    place = {"xshift": -layout["margin"]["l"], "yshift": canvas.font // 3, "bgcolor": canvas.colours.paper}
    layout["annotations"].append(canvas.note(heading, 0, panel.domain[1], **place))


def _limits(lines: list[_Line]) -> tuple[float, float]:
    """One range for both panels. It holds the lines, and the bands that rest on evidence."""
    low, high = -math.log(2.2), math.log(2.2)
    for line in lines:
        reach = np.where(line.cells["evidence"], Z95 * line.cells["sd"], 0.5)
        low, high = (
            min(low, (line.cells["effect"] - reach).min()),
            max(high, (line.cells["effect"] + reach).max()),
        )
    padding = (high - low) * 0.03
    return float(low - padding), float(high + padding)


def _bands(frame: _Frame, line: _Line, role: int, crowd: int) -> list[Spec]:
    """Paler as more of them overlap; without evidence, paler still, and gone in a crowd."""
    effect, reach = line.cells["effect"][:, role], Z95 * line.cells["sd"][:, role]
    evidence = line.cells["evidence"][:, role]
    opacity = 0.19 / crowd**0.55
    up_to_evidence = ~evidence | np.concatenate([[False], ~evidence[:-1] & ~frame.totals["started"][1:]])
    kinds = [(evidence, opacity)] + [(up_to_evidence, opacity / 3)] * (crowd <= 2)
    return [
        stretches.band(effect - reach, effect + reach, fillcolor=translucent(line.colour, strength))
        for mask, strength in kinds
        if (stretches := Stretches(frame.time.x, mask, frame.totals["started"]))
    ]


def _path(frame: _Frame, line: _Line, role: int) -> list[Spec]:
    """A dotted line all the way, which carries the hover, under a solid one where there is evidence."""
    effect, reach = line.cells["effect"][:, role], Z95 * line.cells["sd"][:, role]
    ratios = np.exp([effect, effect - reach, effect + reach]).astype(np.float32)
    details = np.column_stack([*ratios, line.cells["seen"][:, role].astype(np.float32)])
    name = as_text(frame.canvas.shorten(line.name, frame.canvas.width * 0.4))
    hover = (
        f"{name}  <b>%{{customdata[0]:,.2~r}}×</b> (%{{customdata[1]:,.2~r}} to %{{customdata[2]:,.2~r}})"
        f"{'<br>' if frame.canvas.narrow else ' · '}partners seen: %{{customdata[3]:,}}<extra></extra>"
    )
    width = frame.canvas.font / 6.2
    everywhere = Stretches(frame.time.x, np.ones(len(effect), dtype=bool), frame.totals["started"])
    # Silent actors share one path; dots at different spacings keep each of them in sight.
    spacing = (1.5 + 0.6 * (line.rank % 3)) * width
    dotted = {"color": line.colour, "width": width * 0.7, "dash": f"{width:.1f}px,{spacing:.1f}px"}
    traces = [everywhere.line(effect, details, name=as_text(line.name), line=dotted, hovertemplate=hover)]
    known = line.cells["evidence"][:, role] & ~frame.totals["gap"]
    if solid := Stretches(frame.time.x, known, frame.totals["started"]):
        traces.append(solid.line(effect, line={"color": line.colour, "width": width}))
    return traces


def _misfit_strip(frame: _Frame, strip: _Panel, threshold: float, layout: Spec) -> list[Spec]:
    canvas, theme, misfit = frame.canvas, frame.canvas.colours, frame.totals["misfit"]
    bounded = math.isfinite(threshold)
    highest = float(np.nanmax(misfit, initial=1))
    top = 1.15 * max(highest, min(threshold, 3 * highest + 4) if bounded else 0)
    axis = canvas.axis(range=(0, top), showgrid=False, nticks=2, ticklabelstandoff=4)
    traces: list[Spec] = [
        {
            "name": "Misfit",
            "mode": "lines",
            "x": frame.time.x.tolist(),
            "y": misfit.round(4),
            "line": {"color": theme.muted, "width": 1.2, "shape": "hvh"},
            "hovertemplate": "Misfit <b>%{y:.1f}</b><extra></extra>",
        }
    ]
    if threshold < top:
        axis |= {"tickvals": [threshold], "showgrid": True, "gridcolor": theme.muted, "griddash": "dot"}
        name = Label("limit" if canvas.narrow else "threshold", theme.muted, threshold)
        label = end_labels([name], frame.time.x[-1], (0, top), strip.pixels, canvas)
        traces.append(label | {"textfont": {"color": theme.muted}})
    explanation = "" if canvas.narrow else "how far each period departs from what the filter expected"
    _add_panel(layout, strip, axis, canvas.heading("Misfit", explanation), canvas)
    return [trace | {"yaxis": strip.axis} for trace in traces]


def _marker_shapes(frame: _Frame) -> list[Spec]:
    theme = frame.canvas.colours
    markers = np.flatnonzero(frame.totals["reinitialised"])
    colour = translucent(theme.ink, 0.55 if len(markers) < 20 else 0.2)
    return [
        *frame.time.shading(frame.totals["gap"], theme.shade),
        *frame.time.rules(markers, color=colour, width=1, dash="4px,3px"),
    ]


def _marker_captions(frame: _Frame, width: float) -> list[Spec]:
    markers = np.flatnonzero(frame.totals["reinitialised"])
    markers = markers[np.argsort(-frame.totals["misfit"][markers])][:40]
    timeline, periods = frame.time.timeline, frame.time.periods
    dates = [(at, timeline.briefly(periods[at])) for at in markers.tolist()]
    gaps = [(at, "No data") for at in runs(frame.totals["gap"])[0][:40].tolist()]
    if frame.canvas.narrow:
        return frame.time.captions([(at, date.replace(" ", "<br>", 1)) for at, date in dates] + gaps, width)
    return frame.time.captions([(at, f"Reinitialised<br>{date}") for at, date in dates] + gaps, width)
