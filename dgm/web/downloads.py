"""Addresses that give a view as a file, and the one that edits a deck."""

import io
from collections.abc import Callable
from dataclasses import replace

import orjson
import polars as pl
from flask import Flask, Response, abort, jsonify, request, send_file
from werkzeug.utils import secure_filename

from dgm.analysis.tables import write_csv
from dgm.errors import DgmError, InputError
from dgm.figures.export import offline_html, titled, to_json
from dgm.figures.style import Canvas
from dgm.web import deck
from dgm.web.backend.jobs import PendingError
from dgm.web.backend.service import Backend
from dgm.web.page.drawing import chart_of
from dgm.web.page.tabs import TABS
from dgm.web.scene import Scene, resolve
from dgm.web.view import View


def _csv(table: pl.DataFrame) -> bytes:
    file = io.BytesIO()
    file.write("\ufeff".encode())  # without this mark, Excel misreads accents
    write_csv(table, file)
    return file.getvalue()


def _deck(scene: Scene) -> bytes:
    view = scene.view
    if not view.deck or not (slides := deck.decode(view.deck)):
        raise InputError("this link has no deck")
    first = View(deck=view.deck, theme=view.theme)
    scenes = [resolve(replace(first, slide=at + 1).query(), scene.backend) for at in range(len(slides))]
    return offline_html([chart_of(slide) for slide in scenes], view.theme).encode()


def _picture(scene: Scene) -> bytes:
    """The browser turns this into PNG or SVG."""
    return to_json(titled(chart_of(scene), Canvas(width=1168, height=620, theme=scene.view.theme, font=16)))


_FILES: dict[str, Callable[[Scene], bytes]] = {
    "chart.csv": lambda scene: _csv(TABS[scene.view.tab].table(scene)),
    "details.csv": lambda scene: _csv(((tab := TABS[scene.view.tab]).details_table or tab.table)(scene)),
    "chart.html": lambda scene: offline_html([chart_of(scene)], scene.view.theme).encode(),
    "chart.json": _picture,
    "deck.html": _deck,
}


def register(server: Flask, backend: Backend) -> None:
    @server.get("/download/<file>")
    def download(file: str) -> Response:
        write = _FILES.get(file) or abort(404)
        query = request.query_string.decode(errors="replace")
        scene, content = backend.attempt(lambda: (scene := resolve(query, backend), write(scene)))
        return send_file(io.BytesIO(content), as_attachment=True, download_name=_name(scene, file))

    @server.post("/deck")
    def edit_deck() -> Response:
        try:
            command = orjson.loads(request.get_data())
            slides = deck.edited(deck.decode(command["deck"]) if command.get("deck") else (), command)
        except (orjson.JSONDecodeError, AttributeError, KeyError, TypeError):
            abort(400)
        return jsonify(deck=deck.encode(slides) if slides else None, slides=len(slides))

    @server.errorhandler(PendingError)
    def still_working(pending: PendingError) -> tuple[Response, int, dict[str, str]]:
        return (
            jsonify(activity=pending.activity, share=pending.share),
            202,
            {"Retry-After": "1", "Refresh": "1"},
        )

    @server.errorhandler(DgmError)
    def refuse(error: DgmError) -> tuple[Response, int]:
        return jsonify(error=str(error)), 422


def _name(scene: Scene, file: str) -> str:
    stem, suffix = file.split(".")
    subject = "slides" if stem == "deck" else chart_of(scene).title + " details" * (stem == "details")
    return f"{secure_filename(f'dgm {subject}'.lower()).replace('_', '-')[:80]}.{suffix}"
