"""The one request that turns a URL into the page. Parts that have not changed are not sent.

It is a plain address and not a Dash callback: the renderer would add a third to every wait for a
chart, and cannot tell the page that a request has failed.
"""

import gzip
from dataclasses import replace
from typing import Any

import flask
from flask import Flask, Response

from dgm.errors import DgmError
from dgm.figures.export import Chart, to_json
from dgm.figures.style import BLANK, CONFIG, Canvas
from dgm.web.backend.jobs import PendingError
from dgm.web.backend.service import Backend
from dgm.web.page import notices, picker, shortcuts, status
from dgm.web.page.tabs import TABS, explanation
from dgm.web.scene import Scene, resolve
from dgm.web.view import View

_PARTS = ("notices", "remarks", "shortcuts", "chosen", "above", "below")


def register(server: Flask, backend: Backend) -> None:
    @server.post("/view")
    def view() -> Response:
        content = to_json(draw(backend, flask.request.get_json()), _plain)
        response = Response(content, mimetype="application/json")
        if flask.request.accept_encodings["gzip"]:  # lightly: a better ratio would cost more than it saves
            response.data, response.content_encoding = gzip.compress(content, 1), "gzip"
        return response

    @server.post("/cancel")
    def cancel() -> str:
        """The job goes on if anyone else is waiting for it."""
        backend.jobs.cancel(flask.request.get_data(as_text=True)[:200])
        return ""


def _plain(value: Any) -> Any:
    return value.to_plotly_json() if hasattr(value, "to_plotly_json") else value.tolist()


def draw(backend: Backend, request: dict[str, Any]) -> dict[str, Any]:
    """`request` has the query, the chart's size, and the keys of what is `drawn` already."""
    query = str(request["query"])
    try:
        return backend.attempt(
            lambda: _page(resolve(query, backend), request), polling=bool(request.get("polling"))
        )
    except PendingError as pending:
        return {"pending": {"activity": pending.activity, "share": pending.share, "key": pending.key}}
    except DgmError as error:
        view = View.parse(query)[0]
        return {
            "texts": {"title": "This view cannot be shown", "subtitle": "", "credit": ""},
            "figure": BLANK,
            "parts": dict.fromkeys(_PARTS) | {"remarks": notices.failure(view, error)},
            "drawn": {},
            "shown": status.of_failure(query, view),
        }


def chart_of(scene: Scene) -> Chart:
    """A slide's own words come first; what the chart shows then moves to its foot."""
    chart = TABS[scene.view.tab].chart(scene)
    title, caption = scene.slide[:2] if scene.slide else ("", "")
    if not caption and scene.view.present and scene.is_explaining:
        caption = explanation.as_caption(scene)
    chart = chart._replace(title=title or chart.title)
    return chart._replace(subtitle=caption, credit=f"{chart.subtitle} {chart.credit}") if caption else chart


def _page(scene: Scene, request: dict[str, Any]) -> dict[str, Any]:
    view, tab, canvas = scene.view, TABS[scene.view.tab], _canvas(request, scene.view)
    on_stage = view.present or view.embed
    bare, content = replace(view, deck=None), scene.source.content_hash
    keys = {
        "figure": f"{content} {bare.without(*tab.chart_ignores).query()} {canvas}",
        "details": "" if on_stage else f"{content} {bare.without(*tab.details_ignore).query()}",
        "shortcuts": bare.without(*shortcuts.ignores(view)).query(),
    }
    stale = {part for part, key in keys.items() if key != (request.get("drawn") or {}).get(part)}
    chart = chart_of(scene)
    parts: dict[str, Any] = {
        "notices": notices.above(scene),
        "remarks": notices.remarks(scene),
        "chosen": picker.chosen(scene, canvas),
    }
    if "details" in stale:
        parts["above"], parts["below"] = (None, None) if on_stage else tab.details(scene)
    if "shortcuts" in stale:
        parts["shortcuts"] = shortcuts.of(scene)
    return {
        "texts": {"title": chart.title, "subtitle": chart.subtitle, "credit": chart.credit},
        "figure": chart.draw(canvas) | {"config": CONFIG} if "figure" in stale else None,
        "parts": parts,
        "drawn": keys,
        "shown": status.of(scene, chart),
    }


def _canvas(request: dict[str, Any], view: View) -> Canvas:
    width, height = (min(max(int(request.get(side, 0)), 240), 8000) for side in ("width", "height"))
    font = 12 if width < 520 else 13 if width < 1300 else 15
    if view.present:
        font = max(font, round(min(width / 80, height / 33)))
    return Canvas(width=width, height=height, theme=view.theme, font=font)
