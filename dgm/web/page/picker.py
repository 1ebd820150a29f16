"""The actor picker: a list beside the chart, searched on the server."""

from dash import dcc, html
from dash.development.base_component import Component

from dgm import phrasing
from dgm.events.actors import Actors
from dgm.figures.style import Canvas
from dgm.web.page.controls import action, attributes, change, toggle
from dgm.web.scene import Scene

_LISTED = 40


def frame() -> list[Component]:
    return [
        html.Label("Search actors", htmlFor="search", className="unseen"),
        dcc.Input(
            id="search",
            type="search",
            placeholder="Search by name or code",
            autoComplete="off",
            maxLength=200,
        ),
        html.Div(id="matches"),
        html.Div(id="chosen"),  # last, so that picking never moves the list under the pointer
    ]


def chosen(scene: Scene, canvas: Canvas) -> list[Component]:
    names, codes = scene.estimates.actors.names, scene.estimates.actors.codes
    chips = [
        action(
            names[actor], "removeActor", "chip", data_code=codes[actor], aria_label=f"Remove {names[actor]}"
        )
        for actor in scene.colours
    ]
    for chip, colour in zip(chips, scene.colours.values(), strict=True):
        chip.style = {"color": canvas.colour(colour)}  # type: ignore[attr-defined]
    return chips + [change("Clear", {"actor": "", "colour": None}, "quiet")] * (len(chips) > 1)


def matches(actors: Actors, text: str) -> list[Component]:
    found = actors.search(text)
    if not found:
        return [html.P(f"No actor matches “{text}”.", className="hint")]
    rows = [
        toggle(
            [actors.names[actor], html.Small(f"{actors.events[actor]:,}")],
            "actor",
            actors.codes[actor],
            title=actors.codes[actor],
        )
        for actor in found[:_LISTED]
    ]
    heading = html.Div(
        [html.Span(phrasing.counted(len(found), "actor")), html.Span("Events")], className="columns"
    )
    more = html.P(f"Search to find the other {len(found) - _LISTED:,}.", className="hint")
    return [
        heading,
        html.Div(rows + [more] * (len(found) > _LISTED), className="rows", **attributes(data_for=text)),
    ]
