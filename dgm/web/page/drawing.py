"""The one callback that turns a URL into the page. Parts that have not changed are not sent."""

from dataclasses import replace
from typing import Any

import flask
from dash import ClientsideFunction, Dash, Input, Output, State, no_update

from dgm.errors import DgmError
from dgm.figures.export import Chart
from dgm.figures.style import BLANK, Canvas
from dgm.web.backend.jobs import PendingError
from dgm.web.backend.service import Backend
from dgm.web.page import notices, picker, shortcuts, status
from dgm.web.page.tabs import TABS
from dgm.web.scene import Scene, resolve
from dgm.web.view import View

_PARTS = ("title", "subtitle", "credit", "notices", "remarks", "shortcuts", "chosen", "above", "below")
_OUTPUTS = {name: Output(name, "children") for name in _PARTS} | {
    "figure": Output("chart", "figure"),
    "drawn": Output("drawn", "data"),
    "shown": Output("shown", "data"),
}


def register(app: Dash, backend: Backend) -> None:
    @app.callback(
        output=_OUTPUTS,
        inputs=[Input("request", "data")],
        state=[State("drawn", "data")],
        prevent_initial_call=True,
    )
    def answer(request: dict[str, Any], drawn: dict[str, str] | None) -> dict[str, Any]:
        return dict.fromkeys(_OUTPUTS, no_update) | draw(
            backend, request, {} if request.get("afresh") else drawn or {}
        )

    app.clientside_callback(
        ClientsideFunction("dgm", "shown"), Input("shown", "data"), prevent_initial_call=True
    )
    for event in ("clickData", "clickAnnotationData", "relayoutData"):
        app.clientside_callback(
            ClientsideFunction("chart", event),
            Output("chart", event),
            Input("chart", event),
            prevent_initial_call=True,
        )

    @app.server.post("/cancel")  # type: ignore[untyped-decorator]
    def cancel() -> str:
        """The job goes on if anyone else is waiting for it."""
        backend.jobs.cancel(flask.request.get_data(as_text=True)[:200])
        return ""


def draw(backend: Backend, request: dict[str, Any], drawn: dict[str, str]) -> dict[str, Any]:
    query = str(request["query"])
    try:
        page = backend.attempt(
            lambda: _page(resolve(query, backend), request, drawn), polling=bool(request.get("polling"))
        )
    except PendingError as pending:
        page = {
            "shown": {"pending": {"activity": pending.activity, "share": pending.share, "key": pending.key}}
        }
    except DgmError as error:
        view = View.parse(query)[0]
        page = dict.fromkeys(_PARTS) | {"figure": BLANK, "drawn": {}, "shown": status.of_failure(query, view)}
        page |= {"title": "This view cannot be shown", "remarks": notices.failure(view, error)}
    page["shown"]["serial"] = request.get("serial")
    return page


def chart_of(scene: Scene) -> Chart:
    """A slide's own words come first; what the chart shows then moves to its foot."""
    chart = TABS[scene.view.tab].chart(scene)
    if scene.slide is None:
        return chart
    if not scene.slide.caption:
        return chart._replace(title=scene.slide.title or chart.title)
    return Chart(
        scene.slide.title or chart.title, scene.slide.caption, f"{chart.subtitle} {chart.credit}", chart.draw
    )


def _page(scene: Scene, request: dict[str, Any], drawn: dict[str, str]) -> dict[str, Any]:
    view, tab, canvas = scene.view, TABS[scene.view.tab], _canvas(request, scene.view)
    on_stage = view.present or view.embed
    bare = replace(view, deck=None)
    keys = {
        "figure": f"{bare.without(*tab.chart_ignores).query()} {canvas}",
        "details": "" if on_stage else bare.without(*tab.details_ignore).query(),
        "shortcuts": bare.without(*shortcuts.ignores(view)).query(),
    }
    chart = chart_of(scene)
    page: dict[str, Any] = {
        "title": chart.title,
        "subtitle": chart.subtitle,
        "credit": chart.credit,
        "drawn": keys,
    }
    page |= {
        "notices": notices.above(scene),
        "remarks": notices.remarks(scene),
        "chosen": picker.chosen(scene, canvas),
    }
    if keys["details"] != drawn.get("details"):
        page["above"], page["below"] = (None, None) if on_stage else tab.details(scene)
    if keys["shortcuts"] != drawn.get("shortcuts"):
        page["shortcuts"] = shortcuts.of(scene)
    if keys["figure"] != drawn.get("figure"):
        page["figure"] = chart.draw(canvas)
    return page | {"shown": status.of(scene, chart)}


def _canvas(request: dict[str, Any], view: View) -> Canvas:
    width, height = (min(max(int(request.get(side, 0)), 240), 8000) for side in ("width", "height"))
    font = 12 if width < 520 else 13 if width < 1300 else 15
    if view.present:
        font = max(font, round(min(width / 80, height / 33)))
    return Canvas(width=width, height=height, theme=view.theme, font=font)
