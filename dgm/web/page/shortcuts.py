"""The line under the chart: the next thing to try on this tab, within reach of the keyboard too."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from dgm.web.page import controls
from dgm.web.page.tabs import partners
from dgm.web.scene import Scene
from dgm.web.view import View

_MARKERS = 5
_ORDERS = {"surprise": "Surprise", "level": "Level", "partners": "Partners seen"}


def ignores(view: View) -> tuple[str, ...]:
    return ("at", "find", "page", *(() if view.tab == "partners" else ("actors", "colours")))


def of(scene: Scene) -> list[Component]:
    actors = scene.estimates.actors
    if scene.view.tab in ("paths", "density"):
        return _periods(scene)
    if scene.view.tab == "actors":
        orders = [
            controls.choice(label, "sort", sort, clears=["page", "reverse"])
            for sort, label in _ORDERS.items()
        ]
        return [html.Span("Click an actor to chart it. Rank by"), *orders]
    if scene.view.tab == "partners" and len(scene.actors) > 1:
        subject = partners.subject(scene)
        others = [
            controls.change(actors.names[a], {"of": actors.codes[a]}, "pill")
            for a in scene.actors
            if a != subject
        ]
        return [html.Span("Show the partners of"), *others]
    return []


def _periods(scene: Scene) -> list[Component]:
    timeline, totals = scene.estimates.timeline, scene.estimates.totals[scene.window]
    markers = np.flatnonzero(totals["reinitialised"])
    strongest = np.sort(markers[np.argsort(-totals["misfit"][markers])[:_MARKERS]]).tolist()
    periods = [scene.window.start + at for at in strongest or [int(np.nan_to_num(totals["misfit"]).argmax())]]
    buttons = [
        controls.choice(timeline.briefly(at), "at", timeline.label(at), clears=["find", "page"])
        for at in periods
    ]
    return [html.Span("Why? Click any period, or"), *buttons]
