"""The chart with its title, notices and credit: redrawn whenever the URL changes."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from dgm.errors import DgmError
from dgm.events import series
from dgm.figures import words
from dgm.figures.paths import paths_figure
from dgm.figures.style import BLANK, CONFIG, Canvas
from dgm.web.backend.service import Backend
from dgm.web.page import picker
from dgm.web.page.controls import attributes, change, link
from dgm.web.scene import Scene, resolve
from dgm.web.view import View

_FEW_EVENTS = 10


def frame() -> Component:
    graph = dcc.Graph(id="chart", figure=BLANK, config=CONFIG, responsive=True)  # type: ignore[arg-type]
    return html.Section(
        [
            html.Div(id="notices", role="status"),
            html.Div([html.H1("Loading…", id="title"), html.P(id="subtitle")], className="heading"),
            html.Div(id="remarks"),
            html.Div(
                [graph, change("Show all periods", {"from": None, "to": None}, "button small unzoom")],
                id="chart-box",
                role="group",
                **attributes(aria_labelledby="title"),
            ),
            html.P(id="credit"),
        ],
        className="figure",
    )


def register(app: Dash, backend: Backend) -> None:
    parts = ("title", "subtitle", "notices", "remarks", "credit", "chosen")
    outputs = {name: Output(name, "children") for name in parts}
    outputs |= {"figure": Output("chart", "figure"), "shown": Output("shown", "data")}

    @app.callback(output=outputs, inputs=[Input("request", "data")], prevent_initial_call=True)
    def draw(request: dict[str, Any]) -> dict[str, Any]:
        query = str(request["query"])
        try:
            page = backend.attempt(lambda: _page(resolve(query, backend), _canvas(request)))
        except DgmError as error:
            page = dict.fromkeys(parts) | _failure(query, error)
        page["shown"] |= {"asked": query, "serial": request.get("serial")}
        return page

    app.clientside_callback(
        ClientsideFunction("dgm", "shown"), Input("shown", "data"), prevent_initial_call=True
    )
    app.clientside_callback(
        ClientsideFunction("dgm", "zoomed"), Input("chart", "relayoutData"), prevent_initial_call=True
    )


def _canvas(request: dict[str, Any]) -> Canvas:
    width, height = (min(max(int(request.get(side, 0)), 280), 8000) for side in ("width", "height"))
    return Canvas(width=width, height=height, font=12 if width < 520 else 13 if width < 1300 else 15)


def _page(scene: Scene, canvas: Canvas) -> dict[str, Any]:
    estimates, view = scene.estimates, scene.view
    names = [estimates.actors.names[actor] for actor in scene.actors]
    notices: list[Component] = [html.P(text, className="notice") for text in scene.notices]
    if estimates.origin.simulated:
        notices.append(_simulated_banner())
    return {
        "figure": paths_figure(estimates, scene.colours, scene.window, canvas),
        "title": words.title(estimates, scene.actors),
        "subtitle": words.subtitle(estimates, scene.window),
        "notices": notices,
        "remarks": _remarks(scene),
        "credit": words.credit(estimates),
        "chosen": picker.chosen(scene, canvas),
        "shown": {
            "query": view.query(),
            "exact": not scene.notices,
            "title": " · ".join(
                filter(None, [words.listed(names), estimates.origin.title, _zoom(view), "dgm"])
            ),
            "colours": dict(zip(view.actors or (), scene.colours.values(), strict=True)),
            "values": {"data": view.data},
            "flags": {"zoomed": bool(view.start or view.end)},
            "actorsOf": View(data=view.data).query(),
        },
    }


def _zoom(view: View) -> str:
    return " ".join(f"{word} {date}" for word, date in (("from", view.start), ("to", view.end)) if date)


def _remarks(scene: Scene) -> Component | None:
    actors = scene.estimates.actors
    scarce = [
        f"{actors.names[actor]} has only {words.counted(int(actors.events[actor]), 'event')}"
        for actor in scene.actors
        if actors.events[actor] < _FEW_EVENTS
    ]
    if not scarce:
        return None
    whose = "its path shows" if len(scarce) == 1 else "their paths show"
    return html.P(
        f"{words.listed(scarce, 4)} in this data set, so {whose} little but silence.", className="remark"
    )


def _simulated_banner() -> Component:
    casia = link("open CASIA", View(data="casia").query())
    advice: list[Any] = ["For real events, ", casia, "."]
    if not series.on_disk("casia"):
        advice = [
            "To get the real CASIA data, go online and run ",
            html.Code("dgm fetch"),
            ", then ",
            casia,
            ".",
        ]
    lead: list[Any] = [html.Strong("This network is simulated."), " Its actors and events are invented. "]
    return html.P(lead + advice, className="notice banner")


def _failure(query: str, error: DgmError) -> dict[str, Any]:
    way_out = link("Open the simulated network", View(data=series.SIMULATED).query())
    return {
        "figure": BLANK,
        "title": "This view cannot be shown",
        "remarks": [html.P(str(error), className="notice", role="alert"), html.P(way_out)],
        "shown": {
            "query": query,
            "exact": False,
            "title": "Not available · dgm",
            "colours": {},
            "values": {"data": View.parse(query)[0].data},
            "flags": {"failed": True},
            "actorsOf": None,
        },
    }
