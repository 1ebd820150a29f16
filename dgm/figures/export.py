"""Charts that leave the page: with their title and source, as a picture or as one offline file."""

import textwrap
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import jinja2
import orjson

from dgm.figures.style import CONFIG, FONT, THEMES, Canvas, Figure, as_text

# Slides are laid out once at this size, and scaled to the screen.
STAGE = (1440, 810)
_STAGE_MARGIN = 48


class Chart(NamedTuple):
    title: str
    subtitle: str
    credit: str
    draw: Callable[[Canvas], Figure]


def titled(chart: Chart, canvas: Canvas) -> Figure:
    """The figure at `canvas`'s size, grown by a header and a footer."""
    em, theme = canvas.font, canvas.colours

    def wrapped(text: str, size: float) -> list[str]:
        return [as_text(line) for line in textwrap.wrap(text, int(canvas.width / (0.56 * size * em)))]

    title, subtitle, credit = (
        wrapped(chart.title, 1.7),
        wrapped(chart.subtitle, 1),
        wrapped(chart.credit, 0.85),
    )
    figure = chart.draw(canvas)
    layout, inner = figure["layout"], figure["layout"]["margin"]
    below_title = round((1.3 * len(subtitle) + 0.8) * em)
    growth = {
        "l": em,
        "r": em,
        "t": below_title + round((2.2 * len(title) + 1.2) * em),
        "b": round((1.2 * len(credit) + 1.2) * em),
    }
    left = -inner["l"]
    notes = [
        canvas.note(
            "<br>".join(title),
            0,
            1,
            xshift=left,
            yshift=inner["t"] + below_title,
            font={"size": 1.7 * em, "weight": 700, "color": theme.ink},
        ),
        canvas.note("<br>".join(subtitle), 0, 1, xshift=left, yshift=inner["t"] + em // 2),
        canvas.note(
            "<br>".join(credit),
            0,
            0,
            xshift=left,
            yshift=-inner["b"],
            yanchor="top",
            font={"size": 0.85 * em},
        ),
    ]
    grown = {
        "width": canvas.width + 2 * em,
        "height": canvas.height + growth["t"] + growth["b"],
        "margin": {side: inner[side] + growth[side] for side in "lrtb"},
        "annotations": [*layout.get("annotations", []), *notes],
    }
    return {"data": figure["data"], "layout": layout | grown}


def offline_html(charts: Sequence[Chart], theme: str = "light") -> str:
    """One file, with Plotly inside it. Several charts make a deck."""
    from plotly.offline import get_plotlyjs

    width = STAGE[0] - 2 * _STAGE_MARGIN
    figures = []
    for chart in charts:
        lines = len(textwrap.wrap(chart.title, 68)) * 43 + len(textwrap.wrap(chart.subtitle, 118)) * 29
        canvas = Canvas(width=width, height=max(STAGE[1] - 104 - lines, 380), theme=theme, font=17)
        figure = chart.draw(canvas)
        figures.append(
            figure | {"layout": figure["layout"] | {"width": canvas.width, "height": canvas.height}}
        )
    payload = {"figures": figures, "config": CONFIG | {"doubleClick": "reset"}}
    return _template().render(
        charts=charts,
        theme=THEMES[theme],
        font=FONT,
        stage=STAGE,
        margin=_STAGE_MARGIN,
        # No name can then close the script element.
        payload=to_json(payload).decode().replace("<", "\\u003c"),
        plotly=get_plotlyjs(),
    )


def to_json(value: object, plain: Callable[[Any], Any] = lambda array: array.tolist()) -> bytes:
    return orjson.dumps(value, default=plain, option=orjson.OPT_SERIALIZE_NUMPY)


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("dgm", "figures")
    return jinja2.Environment(loader=loader, autoescape=True).get_template("offline.html")
