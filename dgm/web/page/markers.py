"""The periods that stand out, as the keys and the buttons under a chart offer them."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from dgm.web.page import controls
from dgm.web.scene import Scene, once_per_scene

_OFFERED = 5
HOW_TO_READ = {
    "Breaks": "A dashed upright line: the whole network changed and stayed changed, so the filter "
    "reinitialised. It forgot the past and began afresh, and the two sides are separate fits.",
    "Shocks": "A faint dotted upright line: a period far from what was expected, after which things went on "
    "as before. Often it is one news story.",
    "Grey stripes": "Gaps, where the data hold no event at all, and a first or last period that they only "
    "partly cover.",
}


def marked_periods(scene: Scene) -> list[int]:
    """Those among the periods shown that the charts mark, the most striking first."""
    totals = scene.estimates.totals[scene.window]
    marked = np.flatnonzero(totals["reinitialised"] | totals["shock"])
    return [scene.periods[at] for at in marked[np.argsort(-totals["misfit"][marked], kind="stable")]]


@once_per_scene
def most_eventful(scene: Scene) -> int:
    if marked := marked_periods(scene):
        return marked[0]
    totals = scene.estimates.totals[scene.window]
    departure = totals["misfit"]
    if np.isnan(departure).all():  # only the filter has a misfit
        departure = totals["edges"] - totals["predicted_edges"]
    return scene.periods[int(np.nan_to_num(departure).argmax())]


def shown_period(scene: Scene) -> int:
    """The period to show where one is needed."""
    return most_eventful(scene) if scene.at is None else scene.at


def shortcuts(scene: Scene) -> list[Component]:
    timeline = scene.timeline
    periods = sorted(marked_periods(scene)[:_OFFERED]) or [most_eventful(scene)]
    buttons = [controls.choice(timeline.briefly(at), "at", timeline.label(at)) for at in periods]
    return [html.Span("Why? Click any period, or"), *buttons]
