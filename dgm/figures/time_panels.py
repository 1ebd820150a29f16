"""Panels stacked on one time axis over the misfit strip, with markers, gaps and the chosen period."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dgm.analysis.estimates import Estimates
from dgm.figures.lines import Label, end_labels, leader_lines
from dgm.figures.style import Canvas, Figure, Spec, translucent
from dgm.figures.time_axis import Caption, TimeAxis, runs

_MOST_CAPTIONS = 40
_CROWD = 20  # markers; so many are drawn paler


class Panel(NamedTuple):
    axis: str
    domain: tuple[float, float]
    pixels: float


class TimePanels:
    def __init__(
        self,
        estimates: Estimates,
        window: slice,
        canvas: Canvas,
        panels: int,
        labels: Sequence[str],
        at: int | None,
    ) -> None:
        self.estimates, self.canvas = estimates, canvas
        self.time = TimeAxis(estimates.timeline, window, canvas)
        self.totals = estimates.totals[window]
        self._has_strip = estimates.settings.method == "filter"
        em = canvas.font
        right = (
            max([*map(canvas.text_width, labels), 2 * em if canvas.narrow else 6 * em])
            + (2 if len(labels) > 2 else 1) * em
        )
        margin = {"l": round(4.9 * em), "r": round(right), "t": round(2.9 * em), "b": self.time.depth}
        self.rows = _panels(panels, self._has_strip, canvas.height - margin["t"] - margin["b"], em)
        self._data: list[Spec] = []
        self._layout = canvas.layout(
            margin=margin,
            xaxis=self.time.spec(anchor=self.rows[-1].axis),
            hovermode="x unified",
            hoverdistance=-1,
            dragmode=False if canvas.narrow else "zoom",  # on a phone, dragging must scroll
            shapes=self._shapes(at),
            annotations=self._captions(canvas.width - margin["l"] - margin["r"], at),
            meta={"click": "period"},
        )

    def fill(self, panel: Panel, heading: str, axis: Spec, traces: Sequence[Spec]) -> None:
        self._layout[panel.axis.replace("y", "yaxis")] = axis | {"domain": panel.domain}
        canvas = self.canvas
        place = {
            "xshift": -self._layout["margin"]["l"],
            "yshift": canvas.font // 3,
            "bgcolor": canvas.colours.paper,
        }
        self._layout["annotations"].append(canvas.note(heading, 0, panel.domain[1], **place))
        self._data += [
            # With ids, Plotly reuses what it has drawn.
            trace | {"yaxis": panel.axis, "uid": f"{panel.axis}-{at}"}
            for at, trace in enumerate(traces or [{}])
        ]

    def label_ends(self, panel: Panel, labels: Sequence[Label], limits: tuple[float, float]) -> Spec:
        """The trace of the lines' names. Names that are pushed far from their lines are led back to them."""
        x = self.time.x[-1]
        trace = end_labels(labels, x, limits, panel.pixels, self.canvas)
        leaders = leader_lines(labels, trace, (limits[1] - limits[0]) / panel.pixels)
        # On the paper, since a shape on the time axis would be cut off at its end.
        place = {"xref": "paper", "xanchor": self.time.share_before_last, "yref": panel.axis}
        self._layout["shapes"] += [shape | place for shape in leaders]
        return trace | {"text": ["\u2003" + text for text in trace["text"]]} if leaders else trace

    def prompt(self, text: str) -> None:
        place = {"xanchor": "center", "bgcolor": self.canvas.colours.paper}
        self._layout["annotations"].append(self.canvas.note(text, 0.5, sum(self.rows[0].domain) / 2, **place))

    def figure(self) -> Figure:
        if self._has_strip:
            self._misfit_strip(self.rows[-1])
        return {"data": self._data, "layout": self._layout}

    def _misfit_strip(self, strip: Panel) -> None:
        canvas, theme, threshold = self.canvas, self.canvas.colours, self.estimates.settings.threshold
        highest = float(np.nanmax(self.totals["misfit"], initial=1))
        top = 1.15 * max(highest, min(threshold, 3 * highest + 4) if math.isfinite(threshold) else 0)
        axis = canvas.axis(range=(0, top), showgrid=False, tickvals=[int(highest)], ticklabelstandoff=4)
        traces: list[Spec] = [
            {
                "name": "Misfit",
                "mode": "lines" if len(self.totals) > 1 else "markers",
                "x": self.time.x.tolist(),
                "y": self.totals["misfit"].round(4),
                "line": {"color": theme.muted, "width": canvas.font / 11, "shape": "hvh"},
                "hovertemplate": "Misfit <b>%{y:.1f}</b><extra></extra>",
            }
        ]
        if threshold < top:
            axis |= {"tickvals": [threshold], "showgrid": True, "gridcolor": theme.muted, "griddash": "dot"}
            if not canvas.narrow:
                name = Label("threshold", theme.muted, threshold)
                label = end_labels([name], self.time.end, (0, top), strip.pixels, canvas)
                traces.append(label | {"textfont": {"color": theme.muted}})
        explanation = (
            "and its threshold" if canvas.narrow else "how far each period departs from what was expected"
        )
        self.fill(strip, canvas.heading("Misfit", explanation), axis, traces)

    def _shapes(self, at: int | None) -> list[Spec]:
        theme, periods = self.canvas.colours, self.time.periods
        breaks, shocks = (np.flatnonzero(self.totals[kind]) for kind in ("reinitialised", "shock"))
        strength = 0.55 if len(breaks) + len(shocks) < _CROWD else 0.2
        return [
            *self.time.shading(self.totals["gap"] | self.totals["partial"], theme.shade),
            *self.time.shading(periods == at, theme.highlight, at_least=5),
            *self.time.rules(shocks, color=translucent(theme.ink, 0.6 * strength), width=1, dash="1px,3px"),
            *self.time.rules(breaks, color=translucent(theme.ink, strength), width=1, dash="4px,3px"),
        ]

    def _captions(self, width: float, at: int | None) -> list[Spec]:
        """Where they crowd, the chosen period's wins, and then those of the largest misfits."""
        totals, periods = self.totals, self.time.periods
        marked = np.flatnonzero(totals["reinitialised"] | totals["shock"])
        marked = marked[np.argsort(-totals["misfit"][marked])][:_MOST_CAPTIONS]
        wanted = []
        for position in dict.fromkeys([*np.flatnonzero(periods == at).tolist(), *marked.tolist()]):
            text = self.time.timeline.briefly(periods[position])
            if self.canvas.narrow:
                text = "<br>".join(text.rsplit(" ", 1))
            elif totals["reinitialised"][position]:
                text = f"Reinitialised<br>{text}"
            elif totals["shock"][position]:
                text = f"Shock<br>{text}"
            is_chosen = periods[position] == at
            is_faint = totals["shock"][position] and not is_chosen
            wanted.append(Caption(position, f"<b>{text}</b>" if is_chosen else text, is_faint))
        wanted += [
            Caption(at, "Partly<br>covered", True) for at in np.flatnonzero(totals["partial"]).tolist()
        ]
        wanted += [Caption(at, "No data", True) for at in runs(totals["gap"])[0][:_MOST_CAPTIONS].tolist()]
        return self.time.captions(wanted, width)


def _panels(count: int, with_strip: bool, pixels: float, em: int) -> list[Panel]:
    """From the top down, each with room for a heading; the slim strip comes last."""
    heading = 2.6 * em
    strip = [max(2.4 * em, pixels * 0.08)] if with_strip else []
    headings = (count + len(strip) - 0.2) * heading
    heights = [max((pixels - sum(strip) - headings) / count, em)] * count + strip
    total = sum(heights) + headings
    panels, top = [], total + 0.2 * heading
    for number, height in enumerate(heights):
        top -= heading + height
        panels.append(
            Panel(f"y{number + 1}" if number else "y", (max(top / total, 0), (top + height) / total), height)
        )
    return panels
