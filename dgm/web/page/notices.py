"""What the reader must be told before trusting the chart."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from dgm import phrasing
from dgm.analysis.advice import marker_runs
from dgm.errors import DataUnavailableError, DgmError
from dgm.events import series
from dgm.web.page.controls import change, link
from dgm.web.scene import Scene
from dgm.web.view import View

_FEW_EVENTS = 10


def above(scene: Scene) -> list[Component]:
    notices: list[Component] = [html.P(text, className="notice") for text in scene.notices]
    return [*notices, _simulated_banner()] if scene.estimates.origin.simulated else notices


def remarks(scene: Scene) -> list[Component]:
    if scene.view.tab != "paths" or scene.slide:
        return []
    events = scene.log.events
    found: list[Any] = [_scarce(scene)]
    if runs := marker_runs(scene.estimates):
        found.append([f"{runs[0]} ", runs[1] and change(f"Use {runs[1]}", {"period": runs[1]}, "inline")])
    if events.strays:
        cut = {side: events.strays[side] for side in ("since", "until")}
        found.append([f"{events.stray_note}. ", change("Leave them out", cut, "inline")])
    remarks: list[Component] = [html.P(text, className="remark") for text in found if text]
    if (notes := events.origin.notes) and not scene.view.present:
        skipped = f": {phrasing.counted(events.origin.skipped, 'row')} skipped" * bool(events.origin.skipped)
        remarks.append(
            html.Details(
                [
                    html.Summary(f"How the data were read{skipped}"),
                    *(html.P(f"{note.text}.") for note in notes),
                ],
                className="remark",
            )
        )
    return remarks


def failure(view: View, error: DgmError) -> list[Component]:
    if isinstance(error, DataUnavailableError):
        way_out = link("Open the simulated network", View(data=series.SIMULATED).query())
    else:
        way_out = link("Back to this data set’s first view", View(data=view.data).query())
    return [
        html.P(phrasing.sentence(str(error)), className="notice", role="alert"),
        html.P(way_out),
    ]


def _scarce(scene: Scene) -> str:
    actors = scene.estimates.actors
    scarce = [
        f"{actors.names[actor]} has only {phrasing.counted(int(actors.events[actor]), 'event')}"
        for actor in scene.actors
        if actors.events[actor] < _FEW_EVENTS
    ]
    whose = "its path shows" if len(scarce) == 1 else "their paths show"
    return f"{phrasing.listed(scarce, 4)} in this data set, so {whose} little but silence." if scarce else ""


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
