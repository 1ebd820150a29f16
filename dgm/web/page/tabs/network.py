"""The static graph beside one period's."""

from functools import partial

import polars as pl

from dgm import phrasing
from dgm.analysis import tables
from dgm.figures import titles
from dgm.figures.export import Chart
from dgm.figures.network import network_figure
from dgm.web.page.tabs.tab import Tab
from dgm.web.scene import Scene


def _chart(scene: Scene) -> Chart:
    estimates = scene.estimates
    places = scene.backend.map(scene.source, estimates.settings)
    key = "Busier actors sit nearer the centre."
    if len(places.members) < len(estimates.actors):
        key = f"Only the {len(places.members)} most active of {len(estimates.actors):,} actors are drawn."
    if missing := [estimates.actors.names[actor] for actor in scene.actors if actor not in places.members]:
        key += f" That leaves out {phrasing.listed(missing)}."
    return Chart(
        f"The network: all events, and {estimates.timeline.in_words(scene.period)}",
        f"{titles.setting(estimates, slice(None))} {key}",
        titles.credit(estimates),
        partial(network_figure, estimates, places, scene.colours, scene.period),
    )


def _table(scene: Scene) -> pl.DataFrame:
    estimates = scene.estimates
    ties = tables.pairs(estimates.actors, *estimates.graphs.ties(scene.period))
    return ties.select(pl.lit(estimates.timeline.start(scene.period).item()).alias("period"), pl.all())


TAB = Tab("Network", _chart, _table, has_slider=True)
