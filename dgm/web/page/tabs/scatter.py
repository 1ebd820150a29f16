"""Sender against receiver in one period."""

from functools import partial

import polars as pl

from dgm.analysis import tables
from dgm.figures import titles
from dgm.figures.export import Chart
from dgm.figures.scatter import MAX_POINTS, scatter_figure
from dgm.web.page import switches
from dgm.web.page.markers import shown_period
from dgm.web.page.tabs.tab import Tab
from dgm.web.scene import Scene


def _chart(scene: Scene) -> Chart:
    estimates = scene.estimates
    key = "Above the line, actors receive more readily than they send. Rings have had no tie."
    if not estimates.origin.directed:
        key = "These ties have no direction, so every actor lies on the line."
    if len(estimates.actors) > MAX_POINTS:
        key += f" Up to {MAX_POINTS:,} spots are shown, the most active."
    return Chart(
        f"Senders and receivers in {estimates.timeline.in_words(shown_period(scene))}",
        f"{titles.setting(estimates, None)} {key}",
        titles.credit(estimates),
        partial(scatter_figure, estimates, scene.colours, shown_period(scene)),
    )


def _table(scene: Scene) -> pl.DataFrame:
    return tables.everything(scene.estimates, None, slice(shown_period(scene), shown_period(scene) + 1))


TAB = Tab(
    name="scatter",
    label="Sender vs receiver",
    group="Network",
    chart=_chart,
    table=_table,
    switches=switches.method,
    has_slider=True,
    how_to_read={
        "Dots": "Each is an actor in one period. Click one to choose it.",
        "The diagonal": "Actors above it receive more readily than they send.",
        "Numbers": "How many actors share one spot, as they do when their histories are alike.",
    },
)
