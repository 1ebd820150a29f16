"""All events as one graph, beside the graph of one period."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dgm.analysis.estimates import Estimates
from dgm.analysis.network_map import NetworkMap
from dgm.arrays import Floats, Ints
from dgm.figures.placing import point_labels
from dgm.figures.style import Canvas, Figure, Spec, as_text, translucent
from dgm.phrasing import counted

MAX_TIES = 2500  # in one graph; beyond this the picture is only darker
_REACH = 1.07
_NAMED = 14


class _Graph(NamedTuple):
    title: str
    source: Ints  # positions among the map's members
    target: Ints
    effects: Floats  # (members, 2)


def network_figure(
    estimates: Estimates, places: NetworkMap, colours: Mapping[int, str], period: int, canvas: Canvas
) -> Figure:
    periods_tied = places.periods_tied
    ever = np.nonzero(periods_tied)
    strongest = np.argsort(-periods_tied[ever], kind="stable")
    now = places.among_members(*estimates.graphs.ties(period), len(estimates.actors))
    when = estimates.timeline.in_words(period)
    total = estimates.totals[period]
    states = (
        ("reinitialised", "reinitialised"),
        ("shock", "a shock"),
        ("gap", "no data"),
        ("partial", "partly covered"),
    )
    graphs = [
        _Graph("All events at once", ever[0][strongest], ever[1][strongest], places.effects),
        _Graph(
            ", ".join([when[0].upper() + when[1:], *(word for flag, word in states if total[flag])]),
            *now,
            estimates.by_period[period]["effect"][places.members],
        ),
    ]
    em = canvas.font
    margin = {"l": em // 2, "r": em // 2, "t": 2 * em, "b": (5 if canvas.narrow else 3) * em}
    width, height = canvas.width - em, canvas.height - margin["t"] - margin["b"]
    upright = height > width
    side = min(width, (height - 2 * em) / 2) if upright else min(height, width / 2 - em)
    layout = canvas.layout(
        margin=margin,
        hovermode="closest",
        annotations=[],
        shapes=[],
        showlegend=True,
        legend={
            "orientation": "h",
            "x": 0.5,
            "xanchor": "center",
            "y": 0,
            "yanchor": "top",
            "itemclick": False,
            "itemdoubleclick": False,
        },
    )
    data = []
    for number, graph in enumerate(graphs):
        suffix = str(number + 1) if number else ""
        centre = 0.5 if upright else 0.25 + number / 2
        top = 1 - number * (side + 2 * em) / height if upright else 0.5 + side / height / 2
        domains = {
            "x": (centre - side / width / 2, centre + side / width / 2),
            "y": (top - side / height, top),
        }
        for axis, other in ("xy", "yx"):
            domain = np.clip(domains[axis], 0, 1).tolist()
            layout[f"{axis}axis{suffix}"] = canvas.axis(
                visible=False, range=(-_REACH, _REACH), domain=domain, anchor=other + suffix
            )
        ties = counted(len(graph.source) // (1 if estimates.origin.directed else 2), "tie")
        heading = canvas.heading(
            graph.title, ties + (f", {MAX_TIES:,} drawn" if len(graph.source) > MAX_TIES else "")
        )
        layout["annotations"].append(canvas.note(heading, centre, top, xanchor="center"))
        traces, shapes = _draw(graph, estimates, places, colours, side, canvas)
        layout["shapes"] += [shape | {"xref": f"x{suffix}", "yref": f"y{suffix}"} for shape in shapes]
        data += [
            {"showlegend": False} | trace | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for trace in traces
        ]
    return {"data": data + _legend(estimates, colours, side, canvas), "layout": layout}


def _size(ratio: Floats, side: float) -> Floats:
    size: Floats = np.clip(side / 75 * ratio**0.36, 2.5, side / 17)
    return size


def _draw(
    graph: _Graph,
    estimates: Estimates,
    places: NetworkMap,
    colours: Mapping[int, str],
    side: float,
    canvas: Canvas,
) -> tuple[list[Spec], list[Spec]]:
    """The traces, and the shapes."""
    theme, members = canvas.colours, places.members.tolist()
    source, target = graph.source[:MAX_TIES], graph.target[:MAX_TIES]
    sizes = _size(np.exp(graph.effects).mean(axis=1), side)
    tied = np.bincount(np.concatenate([graph.source, graph.target]), minlength=len(members))
    chosen = {
        members.index(actor): canvas.colour(colour) for actor, colour in colours.items() if actor in members
    }

    strength = float(np.clip(4 / np.sqrt(len(source) + 1), 0.09, 0.5))
    groups = [
        (translucent(theme.ink, strength), ~np.isin(source, list(chosen)) & ~np.isin(target, list(chosen)))
    ]
    left = ~groups[0][1]
    for member, colour in chosen.items():
        own = left & ((source == member) | (target == member))
        groups.append((translucent(colour, min(3.5 * strength, 0.9)), own))
        left &= ~own
    ties = [
        {
            "type": "path",
            "path": _arrows(
                places.positions, sizes, source[own], target[own], side, estimates.origin.directed
            ),
            "line": {"color": colour, "width": side / 480},
            "layer": "below",
        }
        for colour, own in groups
        if own.any()
    ]

    names = [estimates.actors.names[actor] for actor in members]
    fills = [chosen.get(at) or (theme.muted if tied[at] else theme.shade) for at in range(len(members))]
    nodes = {
        "mode": "markers",
        "x": places.positions[:, 0].round(4),
        "y": places.positions[:, 1].round(4),
        "marker": {
            "size": sizes.round(1),
            "color": fills,
            "opacity": 1,
            "line": {"color": theme.paper, "width": 1},
        },
        "meta": {"do": "toggleActor"},
        "ids": [estimates.actors.codes[actor] for actor in members],
        "text": [as_text(name) for name in names],
        "customdata": np.ascontiguousarray(np.exp(graph.effects), dtype=np.float32),
        "hovertemplate": "<b>%{text}</b><br>"
        + (
            "sending %{customdata[0]:,.2~r}× · receiving %{customdata[1]:,.2~r}×"
            if estimates.origin.directed
            else "activity %{customdata[0]:,.2~r}×"
        )
        + "<extra></extra>",
    }
    busiest = [at for at in np.argsort(-tied, kind="stable")[:_NAMED].tolist() if tied[at]]
    named = list(dict.fromkeys([*chosen, *busiest]))
    labels = point_labels(
        [names[at] for at in named],
        [chosen.get(at, theme.ink) for at in named],
        places.positions[named],
        sizes[named],
        np.array([[-_REACH, _REACH]] * 2),
        (side, side),
        canvas,
        always=len(chosen),
    )
    return [nodes, labels], ties


def _arrows(positions: Floats, sizes: Floats, source: Ints, target: Ints, side: float, heads: bool) -> str:
    """Shafts and heads as one SVG path. As a trace, each tie would be an element of its own, and slow."""
    points, pixel = positions @ [1, 1j], 2 * _REACH / side
    along = (points[target] - points[source]) / np.abs(points[target] - points[source])
    tail = points[source] + along * pixel * sizes[source] / 2
    tip = points[target] - along * pixel * (sizes[target] / 2 + 1)
    barbs = [tip - along * np.exp(1j * turn) * _REACH / 44 for turn in (0.33, -0.33)]
    corners = np.column_stack([tail, tip, *barbs, tip] if heads else [tail, tip])
    template = ("M%.3f,%.3f" + "L%.3f,%.3f" * (corners.shape[1] - 1)) * len(corners)
    return str(template % tuple(corners.view(float).ravel().tolist()))


def _legend(estimates: Estimates, colours: Mapping[int, str], side: float, canvas: Canvas) -> list[Spec]:
    theme = canvas.colours
    entries = [
        ("average actor", theme.muted, 1, "circle"),
        ("10× as active", theme.muted, 10, "circle"),
        ("no tie", theme.shade, 1, "circle"),
        *[("chosen", canvas.colour(colour), 3, "circle") for colour in list(colours.values())[:1]],
    ]
    if estimates.origin.directed:
        entries.append(("points to the receiver", theme.muted, 3, "arrow-right"))
    return [
        {
            "name": name,
            "x": [None],
            "y": [None],
            "mode": "markers",
            "marker": {"color": colour, "symbol": symbol, "size": float(_size(np.array(ratio), side))},
        }
        for name, colour, ratio, symbol in entries
    ]
