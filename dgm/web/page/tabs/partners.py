"""Whom one of the chosen actors dealt with."""

import numpy as np
import polars as pl
from dash import html
from dash.development.base_component import Component

from dgm.analysis import tables
from dgm.analysis.partners import Partners, main_partners
from dgm.figures import titles
from dgm.figures.export import Chart
from dgm.figures.heat_map import heat_map
from dgm.figures.style import Canvas, Figure, empty_figure
from dgm.web.page import controls, lists
from dgm.web.page.tabs.tab import Details, Tab
from dgm.web.scene import Scene

_SHOWN = 15


def subject(scene: Scene) -> int | None:
    named = scene.estimates.actors.find(scene.view.of) if scene.view.of else None
    return named if named in scene.actors else next(reversed(scene.actors), None)


def _partners(scene: Scene, actor: int) -> Partners:
    return main_partners(
        scene.backend.history(scene.source, scene.estimates.settings), actor, scene.window, _SHOWN
    )


def _counts(scene: Scene, partners: Partners) -> np.ndarray[tuple[int, ...], np.dtype[np.float64]]:
    """An undirected event is listed in both roles, and counts once."""
    roles = 2 if scene.estimates.origin.directed else 1
    return np.asarray(partners.events[..., :roles].sum(axis=-1), dtype=float)


def _chart(scene: Scene) -> Chart:
    estimates, actor = scene.estimates, subject(scene)
    setting, credit = titles.setting(estimates, scene.window), titles.credit(estimates)
    if actor is None:
        return Chart(
            "Main partners",
            setting,
            credit,
            lambda canvas: empty_figure("Pick an actor to see its partners", canvas),
        )
    partners = _partners(scene, actor)

    def draw(canvas: Canvas) -> Figure:
        if not partners.total:
            return empty_figure("No partners in these periods", canvas)
        return heat_map(
            estimates, partners.actors.tolist(), _counts(scene, partners), "events", scene.window, canvas
        )

    key = (
        f"The {len(partners.actors)} with most events, of {partners.total:,}."
        if partners.total > _SHOWN
        else ""
    )
    return Chart(
        f"{estimates.actors.names[actor]}: main partners over time",
        f"{setting} {key} {titles.markers_key(estimates, scene.window)}",
        credit,
        draw,
    )


def _details(scene: Scene) -> Details:
    actors, actor = scene.estimates.actors, subject(scene)
    if actor is None or not (partners := _partners(scene, actor)).total:
        return Details()
    directed, timeline = scene.estimates.origin.directed, scene.estimates.timeline
    rows = [
        [
            controls.show_actor(actors, partner),
            *(f"{count:,}" for count in events.sum(axis=0)[: 1 + directed]),
            timeline.briefly(scene.window.start + int(events.any(axis=1).argmax())),
            timeline.briefly(scene.window.start + int(events.sum(axis=1).argmax())),
        ]
        for partner, events in zip(partners.actors.tolist(), partners.events, strict=True)
    ]
    counts = ["Events to them", "Events from them"] if directed else ["Events"]
    table = lists.table(["Partner", *counts, "First", "Busiest"], rows, "numbers narrow")
    return Details([html.H2(f"Partners of {actors.names[actor]}"), table])


def _table(scene: Scene) -> pl.DataFrame:
    actor = subject(scene)
    if actor is None:
        return pl.DataFrame(schema=["period", "source", "target", "events"])
    partners = _partners(scene, actor)
    period, row, role = np.nonzero(
        partners.events[..., : 1 + scene.estimates.origin.directed].transpose(1, 0, 2)
    )
    other = partners.actors[row]
    ties = tables.pairs(scene.estimates.actors, np.where(role, other, actor), np.where(role, actor, other))
    starts = pl.DataFrame({"period": scene.estimates.timeline.starts(scene.window.start + period)})
    return starts.hstack(ties).with_columns(events=partners.events[row, period, role])


def _shortcuts(scene: Scene) -> list[Component]:
    actors = scene.events.actors
    others = [
        controls.change(actors.names[actor], {"of": actors.codes[actor]}, "pill")
        for actor in scene.actors
        if actor != subject(scene)
    ]
    return [html.Span("Show the partners of"), *others] if others else []


TAB = Tab(
    name="partners",
    label="Partners",
    chart=_chart,
    table=_table,
    shortcuts=_shortcuts,
    details=_details,
    how_to_read={"Rows": "The events between the actor and each partner, in both directions together."},
)
