"""Sender against receiver in one period."""

from functools import partial

import polars as pl

from dgm.analysis import tables
from dgm.figures import titles
from dgm.figures.export import Chart
from dgm.figures.scatter import MAX_POINTS, scatter_figure
from dgm.web.page.tabs.tab import Tab
from dgm.web.scene import Scene


def _chart(scene: Scene) -> Chart:
    estimates = scene.estimates
    key = "Above the line, actors receive more readily than they send. Rings have had no tie."
    if not estimates.origin.directed:
        key = "These ties have no direction, so every actor lies on the line."
    if len(estimates.actors) > MAX_POINTS:
        key += f" The {MAX_POINTS:,} most active of {len(estimates.actors):,} are shown."
    return Chart(
        f"Senders and receivers in {estimates.timeline.in_words(scene.period)}",
        f"{titles.setting(estimates, None)} {key}",
        titles.credit(estimates),
        partial(scatter_figure, estimates, scene.colours, scene.period),
    )


def _table(scene: Scene) -> pl.DataFrame:
    return tables.everything(scene.estimates, None, slice(scene.period, scene.period + 1))


TAB = Tab("Sender vs receiver", _chart, _table, has_slider=True)
