"""The density path: how likely a tie is between two average actors."""

import numpy as np

from dgm.analysis import tables
from dgm.analysis.estimates import Estimates
from dgm.figures.lines import Stretches
from dgm.figures.marks import Marks
from dgm.figures.style import Canvas, Figure, translucent
from dgm.figures.time_panels import TimePanels


def density_figure(
    estimates: Estimates, marks: Marks, window: slice, canvas: Canvas, at: int | None
) -> Figure:
    panels = TimePanels(marks, window, canvas, 1, [], at)
    totals, colour, table = (
        estimates.totals[window],
        canvas.colour("slate"),
        tables.density(estimates, window),
    )
    centre, low, high, seen = (
        100 * table[name].to_numpy() for name in ("chance", "chance_low", "chance_high", "share_tied")
    )
    whole = Stretches(panels.time, np.ones(len(totals), dtype=bool), totals["started"], digits=8)
    hover = (
        "<b>%{y:.2~r}&#37;</b> (%{customdata[0]:.2~r} to %{customdata[1]:.2~r}) · "
        "ties seen: %{customdata[2]:,}<extra></extra>"
    )
    details = np.column_stack([low, high, table["ties"].to_numpy()])
    traces = [
        whole.band(low, high, fillcolor=translucent(colour, 0.16)),
        panels.time.dots(seen, colour),
        whole.line(
            centre,
            details,
            name="Density",
            line={"color": colour, "width": canvas.font / 6.2},
            hovertemplate=hover,
        ),
    ]
    top = 1.1 * float(max(np.nanmax(seen, initial=0), centre.max(), np.quantile(high, 0.95)))
    axis = canvas.axis(range=(0, top), ticksuffix="%", tickformat="~r", nticks=7, ticklabelstandoff=4)
    unit = (
        "chance of a tie"
        if canvas.narrow
        else "chance of a tie between average actors (line), and share of pairs tied (dots)"
    )
    panels.fill(panels.rows[0], canvas.heading("Density", unit), axis, traces)
    return panels.figure()
