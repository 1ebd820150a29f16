"""The chosen actors' paths."""

import polars as pl

from dgm.analysis import tables
from dgm.figures.export import Chart
from dgm.figures.paths import paths_chart
from dgm.web.page.tabs import explanation
from dgm.web.page.tabs.tab import Tab
from dgm.web.scene import Scene


def _chart(scene: Scene) -> Chart:
    rivals = [scene.estimates_by(method) for method in scene.view.compare]
    return paths_chart(
        scene.estimates, scene.colours, scene.window, scale=scene.view.scale, rivals=rivals, at=scene.at
    )


def _table(scene: Scene) -> pl.DataFrame:
    table = tables.everything(scene.estimates, scene.actors, scene.window)
    for method in scene.view.compare:
        rival = tables.paths(scene.estimates_by(method), scene.actors, scene.window)
        table = table.hstack(rival.select(pl.col("sender", "receiver").name.prefix(f"{method}_")))
    return table


TAB = Tab("Paths", _chart, _table, explanation.details, explanation.events_table)
