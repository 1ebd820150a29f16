"""The chosen actors' paths."""

import polars as pl
from dash.development.base_component import Component

from dgm import phrasing
from dgm.analysis import tables
from dgm.analysis.advice import marker_runs
from dgm.figures.export import Chart
from dgm.figures.paths import paths_chart
from dgm.web.page import controls, explanation, markers, notices, switches
from dgm.web.page.tabs.tab import Tab
from dgm.web.scene import Scene

_FEW_EVENTS = 10
_SCALES = {"effect": "Against the average", "partners": "Partners"}


def _chart(scene: Scene) -> Chart:
    rivals = [scene.estimates_by(method) for method in scene.view.compare]
    return paths_chart(
        scene.estimates, scene.colours, scene.window, scale=scene.view.scale, rivals=rivals, at=scene.at
    )


def _table(scene: Scene) -> pl.DataFrame:
    if not scene.actors:
        return tables.periods(scene.estimates, scene.window)
    table = tables.everything(scene.estimates, scene.actors, scene.window)
    for method in scene.view.compare:
        rival = tables.everything(scene.estimates_by(method), scene.actors, scene.window)
        drawn = pl.col("^(sender|receiver)(_times_average|_expected)?$")
        table = table.hstack(rival.select(drawn.name.prefix(f"{method}_")))
    return table


def _switches(scene: Scene) -> list[Component]:
    return [controls.segments("Scale", "scale", _SCALES), *switches.method(scene)]


def _remarks(scene: Scene) -> list[Component]:
    remarks = _scarce(scene)
    if runs := marker_runs(scene.estimates):
        adaptive = controls.change("Use adaptive", {"method": "adaptive"}, "inline")
        remarks.append(notices.remark(f"{runs.text}. ", adaptive))
    return remarks + notices.about_the_reading(scene)


def _scarce(scene: Scene) -> list[Component]:
    actors = scene.events.actors
    scarce = [
        f"{actors.names[actor]} has only {phrasing.counted(int(actors.events[actor]), 'event')}"
        for actor in scene.actors
        if actors.events[actor] < _FEW_EVENTS
    ]
    if not scarce:
        return []
    whose = "its path shows" if len(scarce) == 1 else "their paths show"
    return [notices.remark(f"{phrasing.listed(scarce, 4)} in this data set, so {whose} little but silence.")]


TAB = Tab(
    name="paths",
    label="Paths",
    chart=_chart,
    table=_table,
    switches=_switches,
    remarks=_remarks,
    shortcuts=markers.shortcuts,
    details=explanation.details,
    details_table=explanation.events_table,
    caption=explanation.as_caption,
    window_title=lambda scene: phrasing.listed([scene.events.actors.names[actor] for actor in scene.actors]),
    explains=True,
    how_to_read={
        "Lines": "How readily an actor sends events to others, and receives them. 10× means ten times the "
        "average actor’s odds of a tie. It is relative: when everyone gets busier, an actor can fall "
        "while its partners rise.",
        "Bands": "Where the true value lies, with 95% probability under the model.",
        "Filter or adaptive": "The filter forgets the past at one set rate, and starts afresh when the whole "
        "network breaks. Adaptive learns how fast actors change, and lets each one leap on its own.",
        "Dotted stretches": "The actor has had no tie in that role since the model last started, so the line "
        "shows only its silence and the model’s starting assumption.",
        "Triangles": "The actor’s own largest surprises: far more (▲) or fewer (▼) partners than expected.",
        **markers.HOW_TO_READ,
    },
)
