"""The next period's likeliest ties, each beside its usual rate."""

from collections.abc import Sequence

import polars as pl

from dgm.figures.style import Canvas, Figure, as_text, translucent
from dgm.phrasing import percent


def outlook_figure(ties: pl.DataFrame, directed: bool, links: Sequence[str], canvas: Canvas) -> Figure:
    """`ties` are rows of `Outlook.likeliest`. A click on one takes on its query in `links`."""
    theme, em, rows = canvas.colours, canvas.font, list(range(len(ties)))
    arrow, room = "→" if directed else "↔", canvas.width * (0.4 if canvas.narrow else 0.2)
    names = list(zip(ties["source_name"], ties["target_name"], strict=True))
    ends = [(f"{canvas.shorten(one, room)} {arrow}", canvas.shorten(other, room)) for one, other in names]
    lines = [list(pair) if canvas.narrow else [" ".join(pair)] for pair in ends]  # of each row's label
    widest = max(canvas.text_width(line) for label in lines for line in label)
    chance, usual = 100 * ties["probability"].to_numpy(), 100 * ties["usual"].to_numpy()
    margin = {"l": round(widest + em), "r": 6 * em, "t": 2 * em, "b": em}
    height = canvas.height - margin["t"] - margin["b"]
    row = min(height / len(rows), 3 * em)
    colour = canvas.colour("teal")
    bars = {
        "type": "bar",
        "name": "chance",
        "orientation": "h",
        "x": chance.round(4),
        "y": rows,
        "width": 0.58,
        "marker": {"color": translucent(colour, 0.75)},
        "hovertext": [as_text(f" {arrow} ".join(pair)) for pair in names],
        "customdata": usual.round(4),
        "hovertemplate": "%{hovertext}<br>"
        "chance <b>%{x:.2~r}&#37;</b> · usual %{customdata:.0f}&#37;<extra></extra>",
    }
    ticks = {
        "name": "usual rate",
        "mode": "markers",
        "x": usual.round(4),
        "y": rows,
        "marker": {"symbol": "line-ns", "size": 0.55 * row, "line": {"color": theme.ink, "width": 2}},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    top = 1.02 * float(max(chance.max(), usual.max()))
    numbers = {
        "mode": "text",
        "x": [top] * len(rows),
        "y": rows,
        "text": [
            f"\u2002<b>{as_text(percent(share))}</b>{' new' if is_new else ''}"
            for share, is_new in ties.select("probability", "new").iter_rows()
        ],
        "textposition": "middle right",
        "textfont": {"color": theme.ink, "size": min(em, row / 1.2)},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    layout = canvas.layout(
        margin=margin,
        xaxis=canvas.axis(
            range=(0, top), side="top", ticksuffix="%", nticks=3 if canvas.narrow else 6, tickangle=0
        ),
        yaxis=canvas.axis(
            range=(len(rows) - 0.5, -0.5),
            domain=(max(1 - row * len(rows) / height, 0), 1),
            tickvals=rows,
            ticktext=["<br>".join(map(as_text, label)) for label in lines],
            tickfont={"color": theme.ink, "size": min(em, row / 1.35 / len(lines[0]))},
            ticklabelstandoff=6,
            showgrid=False,
        ),
        hovermode="y",
        meta={"click": "row", "do": "adjust", "values": list(links)},
    )
    return {"data": [bars, ticks, numbers], "layout": layout}
