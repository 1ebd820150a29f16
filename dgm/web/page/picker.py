"""The actor picker: a list beside the chart, searched on the server."""

from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from dgm.errors import DgmError
from dgm.events.actors import Actors
from dgm.figures import words
from dgm.figures.style import Canvas
from dgm.web.backend.service import Backend
from dgm.web.page.controls import actor_toggle, attributes, change
from dgm.web.scene import Scene, resolve

_LISTED = 40


def frame() -> Component:
    search = dcc.Input(
        id="search", type="search", placeholder="Name or code", autoComplete="off", maxLength=200
    )
    return html.Section(
        [
            html.H2(html.Label("Actors", htmlFor="search")),
            search,
            html.Div(id="matches"),
            html.Div(id="chosen"),  # last, so that picking never moves the list under the pointer
            dcc.Store(id="actors-of"),
        ],
        className="picker",
        **attributes(aria_label="Actor picker"),
    )


def chosen(scene: Scene, canvas: Canvas) -> list[Component]:
    actors = scene.estimates.actors
    chips = [
        html.Button(
            html.Span(actors.names[actor]),
            className="chip",
            style={"color": canvas.colour(colour)},
            **attributes(data_remove=actors.codes[actor], aria_label=f"Remove {actors.names[actor]}"),
        )
        for actor, colour in scene.colours.items()
    ]
    return chips + [change("Clear", {"actor": "", "colour": None}, "quiet")] * (len(chips) > 1)


def register(app: Dash, backend: Backend) -> None:
    @app.callback(
        Output("matches", "children"),
        Input("search", "value"),
        Input("actors-of", "data"),
        prevent_initial_call=True,
    )
    def search(text: str | None, query: str | None) -> list[Component]:
        if not query:
            return []
        try:
            return backend.attempt(lambda: _matches(resolve(query, backend).estimates.actors, text or ""))
        except DgmError:
            return []  # the chart says why


def _matches(actors: Actors, text: str) -> list[Component]:
    found = actors.search(text)
    if not found:
        return [html.P(f"No actor matches “{text}”.", className="hint")]
    rows = [
        actor_toggle(
            [html.Span(actors.names[actor]), html.Small(f"{actors.events[actor]:,}")],
            actors.codes[actor],
            "match",
            title=f"{actors.names[actor]} ({actors.codes[actor]})",
        )
        for actor in found[:_LISTED]
    ]
    heading = html.Div(
        [html.Span(words.counted(len(found), "actor")), html.Span("Events")], className="columns"
    )
    more = html.P(f"Search to find the other {len(found) - _LISTED:,}.", className="hint")
    return [
        heading,
        html.Div(rows + [more] * (len(found) > _LISTED), className="rows", **attributes(data_for=text)),
    ]
