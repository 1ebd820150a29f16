"""How busy the whole network is."""

from functools import partial

from dgm.analysis import tables
from dgm.figures import titles
from dgm.figures.density import density_figure
from dgm.figures.export import Chart
from dgm.web.page import explanation, markers, switches
from dgm.web.page.tabs.tab import Tab
from dgm.web.scene import Scene


def _chart(scene: Scene) -> Chart:
    estimates, marks = scene.estimates, markers.of_method(scene)
    key = f"The band is a 95% interval. {marks.key(scene.window)}"
    return Chart(
        "How busy the whole network was",
        f"{titles.setting(estimates, scene.window)} {key}".strip(),
        titles.credit(estimates),
        partial(density_figure, estimates, marks, scene.window, at=scene.at),
    )


TAB = Tab(
    name="density",
    label="Density",
    group="Network",
    chart=_chart,
    table=lambda scene: markers.with_strip_of_method(tables.density(scene.estimates, scene.window), scene),
    switches=switches.method,
    shortcuts=markers.shortcuts,
    details=explanation.details,
    details_table=explanation.events_table,
    caption=explanation.as_caption,
    explains=True,
    how_to_read={
        "The line": "The chance of a tie between two average actors, with its 95% band.",
        "Dots": "The share of all pairs that had a tie in each period.",
        **markers.HOW_TO_READ,
    },
)
