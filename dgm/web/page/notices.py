"""What the reader must be told before trusting the chart."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from dgm import phrasing
from dgm.errors import DataUnavailableError, DgmError
from dgm.events import series
from dgm.events.reading.options import Options
from dgm.parameters import parameters_of
from dgm.web.page.controls import change, link
from dgm.web.scene import Scene
from dgm.web.view import PARAMETERS, View

_MOST_FAULTS = 2  # more are folded away


def label_of(option: str) -> str:
    """An option as the page names it."""
    parameter = PARAMETERS.get(option) or parameters_of(Options).get(option)
    return phrasing.quoted((parameter and parameter.label) or option)


def remark(*parts: Any) -> Component:
    return html.P(list(parts), className="remark")


def above(scene: Scene) -> list[Component]:
    notices: list[Component] = [html.P(text, className="notice") for text in scene.notices]
    if not scene.view.present:
        notices += _faults(scene.source.faults)
    return [*notices, _simulated_banner()] if scene.origin.simulated else notices


def _faults(faults: tuple[str, ...]) -> list[Component]:
    """Of files that do not count as they now are."""
    if len(faults) <= _MOST_FAULTS:
        return [html.P(text, className="notice") for text in faults]
    summary = html.Summary(f"{len(faults):,} files could not be read")
    return [html.Details([summary, *map(html.P, faults)], className="notice")]


def not_updated(error: DgmError) -> Component:
    text = "The data have changed, but this is the view from before, as the new one cannot be shown. "
    return html.P(text + phrasing.sentence(error.worded(label_of)), className="notice")


def about_the_reading(scene: Scene) -> list[Component]:
    events, remarks = scene.events, []
    if events.strays:
        cut = {side: events.strays[side] for side in ("since", "until")}
        remarks.append(remark(f"{events.stray_note}. ", change("Leave them out", cut, "inline")))
    if events.cut_note and scene.source.files and not scene.view.present:
        remarks.append(remark(phrasing.sentence(events.cut_note.text)))
    if events.origin.notes and not scene.view.present:
        summary = "How the data were read"
        if events.origin.skipped:
            summary += f": {phrasing.counted(events.origin.skipped, 'row')} skipped"
        notes = [html.P(phrasing.sentence(note.text)) for note in events.origin.notes]
        remarks.append(html.Details([html.Summary(summary), *notes], className="remark"))
    return remarks


def failure(view: View, error: DgmError) -> list[Component]:
    mending = [name for name in (error.remedy.options if error.remedy else ()) if name in view.given]
    if mending:
        way_out = change(
            f"Show it without {phrasing.listed(list(map(label_of, mending)))}",
            dict.fromkeys(mending),
            "inline",
        )
    elif isinstance(error, DataUnavailableError):
        way_out = link("Open the simulated network", View(data=series.SIMULATED).query())
    else:
        way_out = link("Back to this data set’s first view", View(data=view.data).query())
    message = phrasing.sentence(error.cause if mending else error.worded(label_of))
    return [html.P(message, className="notice", role="alert"), html.P(way_out)]


def _simulated_banner() -> Component:
    casia = link("open CASIA", View(data="casia").query())
    advice: list[Any] = ["For real events, ", casia, "."]
    if not series.on_disk("casia"):
        fetch = html.Code("dgm fetch")
        advice = ["To get the real CASIA data, go online and run ", fetch, ", then ", casia, "."]
    lead: list[Any] = [html.Strong("This network is simulated."), " Its actors and events are invented. "]
    return html.P(lead + advice, className="notice banner")
