"""The frame of the page. What depends on the view is filled in by the other parts."""

from dash import dcc, html
from dash.development.base_component import Component

from dgm.web.backend.catalogue import Catalogue
from dgm.web.page import chart, picker
from dgm.web.page.controls import action, attributes, link, select
from dgm.web.view import View

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>
{%metas%}
<title>{%title%}</title>
<link rel="icon" href="assets/icon.svg" type="image/svg+xml">
{%css%}
</head>
<body>
{%app_entry%}
<noscript>dgm needs JavaScript to draw its charts.</noscript>
{%config%}{%scripts%}{%renderer%}
</body>
</html>"""

EXAMPLES = {
    "Pakistan": View(data="casia", actors=("PAK",)),
    "North and South Korea": View(data="casia", actors=("KON", "KOS")),
    "Iraq": View(data="casia", actors=("IRQ",)),
    "Kuwait": View(data="casia", actors=("KUW",)),
    "Iraq and Kuwait in the Gulf": View(data="gulf", actors=("IRQ", "KUW")),
}

_HOW_TO_READ = {
    "Lines": "How readily an actor sends events to others, and receives them. 10× means ten times the "
    "average actor’s odds of a tie. It is relative: when everyone gets busier, an actor can fall "
    "while its partners rise.",
    "Bands": "Where the true value lies, with 95% probability under the model.",
    "Dotted stretches": "The actor has had no tie in that role since the filter last started, so the line "
    "shows only its silence and the model’s starting assumption.",
    "Markers": "A dashed upright line marks a period whose misfit passed the threshold: the whole network "
    "changed, and the filter reinitialised. Levels on its two sides come from separate fits.",
    "Grey stripes": "Gaps in coverage: the data hold no event at all, and the filter only carries on.",
}


def page(catalogue: Catalogue) -> Component:
    examples = [link(name, view.query(), "pill") for name, view in EXAMPLES.items()]
    return html.Div(
        [
            html.Header(
                [
                    link([html.Img(src="assets/icon.svg", alt=""), "dgm"], "?", "wordmark"),
                    select("data", catalogue.titles(), "Data set"),
                    html.Div([action("Copy link", "copyLink", "button primary")], className="actions"),
                ],
                className="bar",
            ),
            html.Main(
                [
                    html.Nav(examples, className="examples", **attributes(aria_label="Examples")),
                    chart.frame(),
                    picker.frame(),
                    html.Div(_how_to_read(), className="below"),
                ]
            ),
            html.Div(id="toast", role="status"),
            dcc.Store(id="request"),
            dcc.Store(id="shown"),
        ],
        id="page",
    )


def _how_to_read() -> Component:
    entries = [html.Div([html.Dt(term), html.Dd(text)]) for term, text in _HOW_TO_READ.items()]
    return html.Details([html.Summary("How to read this"), html.Dl(entries)], className="how")
