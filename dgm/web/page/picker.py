"""The actor picker: a list that is searched on the server, and what can be done with those ticked."""

from dash import dcc, html
from dash.development.base_component import Component

from dgm import phrasing
from dgm.events.actors import Actors
from dgm.figures.style import Canvas
from dgm.web.page.controls import action, attributes, button, editing, labelled
from dgm.web.scene import Scene
from dgm.web.view import MAX_FILTER_LENGTH, PARAMETERS

_AT_A_TIME = 40
_AS_A_PAIR = {"view": "pair", "with": None}


def frame() -> list[Component]:
    search = dcc.Input(
        id="search",
        type="search",
        placeholder="Search by name or code",
        autoComplete="off",
        maxLength=MAX_FILTER_LENGTH,
    )
    return [
        html.Label("Search actors", htmlFor="search", className="unseen"),
        search,
        html.Div(id="matches"),
        html.Div(id="chosen"),  # last, so that picking never moves the list under the pointer
    ]


def merge_dialog() -> Component:
    name = dcc.Input(id="merge-name", value="", maxLength=80, autoComplete="off")
    parts = [
        html.H2("Merge the chosen actors", id="merge-title"),
        html.P("Their events count as one actor’s, and those among them make no tie.", className="hint"),
        labelled("Name for them", name),
        html.Div(
            [action("Cancel", "closeDialog"), action("Merge", "merge", "button primary")],
            className="row finish",
        ),
    ]
    return html.Dialog(parts, id="merge", **attributes(aria_labelledby="merge-title"))


def chosen(scene: Scene, canvas: Canvas) -> list[Component]:
    actors = scene.events.actors
    chips: list[Component] = [
        html.Button(
            actors.names[actor],
            className="chip",
            style={"color": canvas.colour(colour)},
            **editing("toggleActor", value=actors.codes[actor]),
            **attributes(aria_label=f"Remove {actors.names[actor]}"),
        )
        for actor, colour in scene.colours.items()
    ]
    uses = []
    if len(chips) == 2:
        does = editing("set", values=_AS_A_PAIR)
        uses.append(
            button("As a pair", does, "quiet", title="The events between these two", data_reveal="figure")
        )
    if len(chips) > 1:
        uses += [button("Clear", editing("clearActors"), "quiet"), action("Merge…", "askToMerge", "quiet")]
    if chips:
        uses.append(
            button(
                "Drop from data", editing("dropActors"), "quiet", title="Leave their events out of the data"
            )
        )
        chips.append(html.Div(uses, className="uses"))
    return [*chips, *_undoers(scene)]


def _undoers(scene: Scene) -> list[Component]:
    texts = {("merge", merge): f"Merged: {merge.name}" for merge in scene.view.given.get("merge", ())}
    texts |= {("drop", code): f"Dropped: {code}" for code in scene.view.given.get("drop", ())}
    return [
        button(
            text,
            editing("toggle", name=name, value=PARAMETERS[name].syntax.write(value)),
            "chip undoer",
            aria_label=f"Undo: {text}",
        )
        for (name, value), text in texts.items()
    ]


def matches(actors: Actors, text: str, pages: int) -> list[Component]:
    found = actors.search(text)
    if not found:
        return [html.P(f"No actor matches “{text}”.", className="hint")]
    rows = [
        button(
            [actors.names[actor], html.Small(f"{actors.events[actor]:,}")],
            editing("toggleActor", value=actors.codes[actor]),
            "tick",
            title=actors.codes[actor],
            data_holds="actor",
            data_value=actors.codes[actor],
        )
        for actor in found[: pages * _AT_A_TIME]
    ]
    if len(found) > len(rows):
        rows.append(action(f"Show more of the other {len(found) - len(rows):,}", "listMore", "quiet"))
    heading = [html.Span(phrasing.counted(len(found), "actor")), html.Span("Events")]
    return [
        html.Div(heading, className="columns"),
        html.Div(rows, className="rows", **attributes(data_for=text)),
    ]
