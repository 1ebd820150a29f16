"""Charts that leave the page: with their title and source, as a picture or as one offline file."""

import textwrap
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import jinja2
import orjson

from dgm.figures.style import CONFIG, FONT, THEMES, Canvas, Figure, as_text


class _Stage(NamedTuple):
    """An offline slide is laid out at this size, in pixels, and scaled to the screen."""

    media: str
    width: int
    height: int
    margin: int
    title_size: int
    text_size: int
    credit_size: int
    chart_font: int


_STAGES = {
    "wide": _Stage("all", 1440, 810, 48, 34, 20, 13, 17),
    "upright": _Stage("(max-aspect-ratio: 4/5)", 400, 760, 14, 20, 13, 10, 12),
}
_LETTER_WIDTH = 0.56  # of the font's size, on average


class Chart(NamedTuple):
    title: str
    subtitle: str
    credit: str
    draw: Callable[[Canvas], Figure]


def titled(chart: Chart, canvas: Canvas) -> Figure:
    """The figure at `canvas`'s size, grown by a header and a footer."""
    em, theme = canvas.font, canvas.colours

    def wrapped(text: str, size: float) -> list[str]:
        return [as_text(line) for line in _lines(text, canvas.width, size * em)]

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

    figures = {name: [_on_stage(chart, stage, theme) for chart in charts] for name, stage in _STAGES.items()}
    payload = figures | {"config": CONFIG | {"doubleClick": "reset"}}
    return _template().render(
        charts=charts,
        theme=THEMES[theme],
        font=FONT,
        stages=_STAGES.values(),
        # No name can then close the script element.
        payload=to_json(payload).decode().replace("<", "\\u003c"),
        plotly=get_plotlyjs(),
        script=(files("dgm.figures") / "offline.js").read_text("utf-8"),
    )


def _on_stage(chart: Chart, stage: _Stage, theme: str) -> Figure:
    """For about the height that its words leave; the page then stretches it to the rest."""
    width = stage.width - 2 * stage.margin
    texts = {chart.title: stage.title_size, chart.subtitle: stage.text_size, chart.credit: stage.credit_size}
    words = sum(1.35 * size * len(_lines(text, width, size)) for text, size in texts.items())
    height = max(round(stage.height - stage.margin - words - 20), stage.height // 3)
    return chart.draw(Canvas(width=width, height=height, theme=theme, font=stage.chart_font))


def _lines(text: str, width: float, size: float) -> list[str]:
    """A caption's own line breaks are kept."""
    letters = int(width / (_LETTER_WIDTH * size))
    return [line for paragraph in text.splitlines() for line in textwrap.wrap(paragraph, letters) or [""]]


def to_json(value: object, plain: Callable[[Any], Any] = lambda array: array.tolist()) -> bytes:
    return orjson.dumps(value, default=plain, option=orjson.OPT_SERIALIZE_NUMPY)


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("dgm", "figures")
    return jinja2.Environment(loader=loader, autoescape=True).get_template("offline.html")
