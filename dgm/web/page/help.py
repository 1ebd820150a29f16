"""How to read the chart, and the keys."""

from collections.abc import Mapping

from dash import html
from dash.development.base_component import Component

from dgm.web.page.controls import attributes, dialog_heading
from dgm.web.page.tabs import groups

_KEYS = {
    "/": "Search for an actor",
    f"1 – {len(groups())}": "Go to a tab",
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
    return html.Details([html.Summary("How to read this"), html.Div(id="how")], className="how")


def keys() -> Component:
    parts = [dialog_heading("Keys", "keys-title"), definitions(_KEYS)]
    return html.Dialog(parts, id="keys", **attributes(aria_labelledby="keys-title"))


def definitions(entries: Mapping[str, str]) -> Component:
    return html.Dl([html.Div([html.Dt(term), html.Dd(text)]) for term, text in entries.items()])
