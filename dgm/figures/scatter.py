"""Sender against receiver, for all actors in one period."""

import math
from collections.abc import Mapping

import numpy as np

from dgm.analysis.estimates import Estimates
from dgm.figures.placing import point_labels
from dgm.figures.scales import ratio_axis
from dgm.figures.style import Canvas, Figure, as_text, translucent
from dgm.phrasing import counted

MAX_POINTS = 1500
_NAMED = 30
_SPOT_DIGITS = 2  # of log odds, which is about a pixel


def scatter_figure(estimates: Estimates, colours: Mapping[int, str], period: int, canvas: Canvas) -> Figure:
    theme, em = canvas.colours, canvas.font
    everyone = estimates.by_period[period]
    # Actors with the same history lie on one spot, which is drawn once and says how many it stands for.
    others = np.setdiff1d(np.arange(len(everyone)), list(colours))
    spots = everyone["effect"][others].round(_SPOT_DIGITS) @ [1, 1j]
    _, first, sharing = np.unique(spots, return_index=True, return_counts=True)
    busiest = np.argsort(-everyone["effect"][others[first]].max(axis=1), kind="stable")[:MAX_POINTS]
    actors = [*colours, *others[first[busiest]].tolist()]
    counts = [1] * len(colours) + sharing[busiest].tolist()
    cells = everyone[actors]
    points, known = cells["effect"], cells["evidence"].any(axis=1)
    inks = [canvas.colour(colours[actor]) if actor in colours else theme.ink for actor in actors]
    fills = inks[: len(colours)] + [translucent(theme.muted, 0.6)] * (len(actors) - len(colours))
    sizes = np.where(np.arange(len(actors)) < len(colours), 1.05, 0.65) * em
    # The range holds still as periods play, so that movement shows; only its foot steps, by tens.
    low = min(math.floor(points.min() / math.log(10)), -1) * math.log(10)
    high = max(estimates.highest, 0.7)
    limits = float(low - 0.05 * (high - low)), float(high + 0.07 * (high - low))
    margin = {"l": round(4.9 * em), "r": 2 * em, "t": round(2.4 * em), "b": round(4.4 * em)}
    pixels = canvas.width - margin["l"] - margin["r"], canvas.height - margin["t"] - margin["b"]
    names = [estimates.actors.names[actor] for actor in actors]
    dots = {
        "mode": "markers",
        "x": points[:, 0].round(4),
        "y": points[:, 1].round(4),
        "meta": {"do": "toggleActor"},
        "ids": [estimates.actors.codes[actor] for actor in actors],
        "text": [
            as_text(name if count == 1 else f"{name} and {counted(count - 1, 'other')}")
            for name, count in zip(names, counts, strict=True)
        ],
        "marker": {
            "size": sizes,
            "color": fills,
            "opacity": 1,
            "line": {"width": 0.8, "color": fills},
            "symbol": np.where(known, "circle", "circle-open").tolist(),
        },
        "customdata": np.column_stack([np.exp(points), cells["seen"]]).astype(np.float32),
        "hovertemplate": "<b>%{text}</b>"
        "<br>sending %{customdata[0]:,.2~r}× · partners seen: %{customdata[2]:,}"
        "<br>receiving %{customdata[1]:,.2~r}× · partners seen: %{customdata[3]:,}<extra></extra>",
    }
    alone = [at for at in range(len(colours), len(actors)) if counts[at] == 1 and known[at]][:_NAMED]
    shared = sorted((at for at, count in enumerate(counts) if count > 1), key=lambda at: -counts[at])[:_NAMED]
    named = [*range(len(colours)), *shared, *alone]
    order = list(dict.fromkeys([*named, *range(min(len(actors), 3 * _NAMED))]))  # the rest are obstacles
    labels = point_labels(
        [names[at] if counts[at] == 1 else counted(counts[at], "actor") for at in named],
        [inks[at] if counts[at] == 1 else theme.muted for at in named],
        points[order],
        sizes[order],
        np.array([limits] * 2),
        pixels,
        canvas,
        len(colours),
    )
    unit = "× the average actor" if canvas.narrow else "times the average actor’s odds"
    diagonal = {
        "type": "line",
        "x0": limits[0],
        "y0": limits[0],
        "x1": limits[1],
        "y1": limits[1],
        "layer": "below",
    }
    layout = canvas.layout(
        margin=margin,
        xaxis=ratio_axis(limits, pixels[0] / 2.8, canvas)
        | {"title": {"text": canvas.heading("Sending", unit), "font": {"size": em}}, "tickangle": 0},
        yaxis=ratio_axis(limits, pixels[1], canvas),
        hovermode="closest",
        shapes=[diagonal | {"line": {"color": theme.rule, "width": 1, "dash": "dot"}}],
        annotations=[
            canvas.note(canvas.heading("Receiving", unit), 0, 1, xshift=-margin["l"], yshift=em // 3)
        ],
    )
    return {"data": [dots, labels], "layout": layout}
