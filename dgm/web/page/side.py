"""The column beside the chart: actors, settings or slides. Only the open pane is filled in."""

from collections.abc import Callable
from typing import Any

from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from dgm.errors import DgmError
from dgm.events.table import Events
from dgm.web.backend.jobs import PendingError
from dgm.web.backend.service import Backend
from dgm.web.page import picker, settings, slides
from dgm.web.page.controls import action, attributes
from dgm.web.scene import open_data
from dgm.web.view import View


def frame() -> Component:
    panes: dict[str, Any] = {
        "actors": picker.frame(),
        "settings": html.Div(id="settings"),
        "slides": slides.form(),
    }
    switches = [action(name.capitalize(), "openPane", "switch", data_pane=name) for name in panes]
    return html.Aside(
        [
            html.Div(switches, className="tabs"),
            *(html.Div(content, className=f"pane {name}") for name, content in panes.items()),
            # Each holds the part of the URL that its pane depends on, set while the pane is open.
            *(dcc.Store(id=f"{name}-of") for name in panes),
        ],
        className="side",
        **attributes(aria_label="Actors, settings and slides"),
    )


def register(app: Dash, backend: Backend) -> None:
    def from_events(query: str | None, draw: Callable[[Events], list[Component]]) -> list[Component]:
        try:
            return (
                backend.attempt(lambda: draw(open_data(View.parse(query)[0], backend, [])[1].events))
                if query
                else []
            )
        except (DgmError, PendingError):
            return []  # the chart says why

    def callback(output: str, *inputs: Input) -> Callable[[Callable[..., Any]], Any]:
        return app.callback(Output(output, "children"), *inputs, prevent_initial_call=True)

    @callback("matches", Input("actors-of", "data"), Input("search", "value"))
    def search(query: str | None, text: str | None) -> list[Component]:
        return from_events(query, lambda events: picker.matches(events.actors, text or ""))

    @callback("settings", Input("settings-of", "data"))
    def fill_settings(query: str | None) -> list[Component]:
        return from_events(query, settings.pane)

    @callback("slides", Input("slides-of", "data"))
    def list_slides(query: str) -> list[Component]:
        return slides.listing(View.parse(query)[0])
