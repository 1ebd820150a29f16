"""The column beside the chart: actors, settings or slides. Only the open pane is filled in."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import flask
from dash import html
from dash.development.base_component import Component
from flask import Flask, Response

from dgm.errors import DgmError
from dgm.web.backend.service import Backend
from dgm.web.page import picker, settings, slides
from dgm.web.page.controls import action, attributes
from dgm.web.page.drawing import changed_parts, json_response
from dgm.web.resolving import resolve
from dgm.web.view import View


class _Pane(NamedTuple):
    frame: Callable[[], Any]
    part: str  # the element in the frame that is filled in
    fill: Callable[[Backend, Mapping[str, Any]], list[Component]]


_PANES = {
    "actors": _Pane(
        picker.frame,
        "matches",
        lambda backend, asked: picker.matches(
            resolve(asked["query"], backend).events.actors, asked["search"], asked["listed"]
        ),
    ),
    "settings": _Pane(
        lambda: html.Div(id="settings"),
        "settings",
        lambda backend, asked: settings.pane(resolve(asked["query"], backend).events),
    ),
    "slides": _Pane(
        slides.form, "slides", lambda _, asked: slides.listing(View.parse(asked["query"])[0], asked["recent"])
    ),
}


def frame() -> Component:
    switches = [action(name.capitalize(), "openPane", "switch", data_pane=name) for name in _PANES]
    panes = [html.Div(pane.frame(), className=f"pane {name}") for name, pane in _PANES.items()]
    return html.Aside(
        [html.Div(switches, className="tabs"), *panes],
        id="side",
        className="side",
        tabIndex=-1,
        **attributes(aria_label="Actors, settings and slides"),
    )


def register(server: Flask, backend: Backend) -> None:
    @server.post("/pane")
    def fill_pane() -> Response:
        asked = flask.request.get_json()
        pane = _PANES[asked["pane"]]
        try:
            content = backend.meanwhile(lambda: pane.fill(backend, asked)).result
        except DgmError:
            content = []  # the chart says why
        return json_response(changed_parts({pane.part: content}, asked["drawn"]))
