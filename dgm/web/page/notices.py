"""What the reader must be told before trusting the chart."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from dgm.errors import DataUnavailableError, DgmError
from dgm.events import series
from dgm.figures import words
from dgm.web.page.controls import link
from dgm.web.scene import Scene
from dgm.web.view import View

_FEW_EVENTS = 10


def above(scene: Scene) -> list[Component]:
    notices: list[Component] = [html.P(text, className="notice") for text in scene.notices]
    return notices + [_simulated_banner()] * scene.estimates.origin.simulated


def remarks(scene: Scene) -> list[Component]:
    texts = [_scarce(scene)] if scene.view.tab == "paths" and not scene.slide else []
    return [html.P(text, className="remark") for text in texts if text]


def failure(view: View, error: DgmError) -> list[Component]:
    if isinstance(error, DataUnavailableError):
        way_out = link("Open the simulated network", View(data=series.SIMULATED).query())
    else:
        way_out = link("Back to this data set’s first view", View(data=view.data).query())
    reason = str(error)
    return [
        html.P(f"{reason[0].upper()}{reason[1:].rstrip('.')}.", className="notice", role="alert"),
        html.P(way_out),
    ]


def _scarce(scene: Scene) -> str:
    actors = scene.estimates.actors
    scarce = [
        f"{actors.names[actor]} has only {words.counted(int(actors.events[actor]), 'event')}"
        for actor in scene.actors
        if actors.events[actor] < _FEW_EVENTS
    ]
    whose = "its path shows" if len(scarce) == 1 else "their paths show"
    return f"{words.listed(scarce, 4)} in this data set, so {whose} little but silence." if scarce else ""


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
