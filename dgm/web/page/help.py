"""How to read the chart, and the keys."""

from dash import html
from dash.development.base_component import Component

from dgm.web.page.controls import action, attributes

_HOW_TO_READ = {
    "Lines": "How readily an actor sends events to others, and receives them. 10× means ten times the "
    "average actor’s odds of a tie. It is relative: when everyone gets busier, an actor can fall "
    "while its partners rise.",
    "Bands": "Where the true value lies, with 95% probability under the model. For busy actors that change "
    "fast they are too narrow.",
    "Dotted stretches": "The actor has had no tie in that role since the filter last started, so the line "
    "shows only its silence and the model’s starting assumption.",
    "Markers": "A dashed upright line marks a period whose misfit passed the threshold: the whole network "
    "changed, and the filter reinitialised. Levels on its two sides come from separate fits.",
    "Triangles": "The actor’s own largest surprises: far more (▲) or fewer (▼) partners than expected.",
    "Grey stripes": "Gaps, where the data hold no event at all, and a first or last period that "
    "they only partly cover.",
}
_KEYS = {
    "/": "Search for an actor",
    "1 – 7": "Go to a tab",
    "[  ]": "Previous or next period",
    "m": "Next marker",
    "k": "Play or pause the network",
    "s": "Settings",
    "a": "Add this view as a slide",
    "c": "Copy the link",
    "p": "Present",
    "←  →": "Previous or next slide; a clicker works too",
    "f": "Full screen",
    "d": "Light or dark",
    "Esc": "Close, or stop presenting",
    "?": "This list",
}


def how_to_read() -> Component:
    return html.Details([html.Summary("How to read this"), _definitions(_HOW_TO_READ)], className="how")


def keys() -> Component:
    heading = html.Div(
        [html.H2("Keys", id="keys-title"), action("Close", "closeDialog", "button small")], className="row"
    )
    return html.Dialog([heading, _definitions(_KEYS)], id="keys", **attributes(aria_labelledby="keys-title"))


def _definitions(entries: dict[str, str]) -> Component:
    return html.Dl([html.Div([html.Dt(term), html.Dd(text)]) for term, text in entries.items()])
