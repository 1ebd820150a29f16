"""The dialog for bringing files: drop, check, open. assets/uploads.js drives it."""

import flask
from dash import html
from dash.development.base_component import Component
from flask import Flask, Response

from dgm.web.access import Access
from dgm.web.backend.service import Backend
from dgm.web.page.controls import attributes, dialog_heading
from dgm.web.page.drawing import json_response
from dgm.web.page.upload.check import check
from dgm.web.page.upload.start import start
from dgm.web.uploads import routes


def dialog() -> Component:
    progress = [
        html.Span(id="upload-activity"),
        html.Progress(id="upload-progress", max="1", **attributes(aria_label="Progress")),
    ]
    parts = [
        dialog_heading("Your data", "upload-title"),
        html.P(id="upload-error", className="notice", role="alert"),
        html.Div(progress, id="upload-waiting"),
        html.Div(id="upload-body"),
    ]
    return html.Dialog(parts, id="upload", **attributes(aria_labelledby="upload-title"))


def register(server: Flask, backend: Backend, access: Access) -> None:
    @server.post("/uploads/dialog")
    def fill_dialog() -> Response:
        asked = flask.request.get_json()
        if not asked["id"]:
            return json_response(start(access))
        return json_response(
            backend.attempt(lambda: check(routes.own_upload(asked["id"]), asked["chosen"], backend))
        )
