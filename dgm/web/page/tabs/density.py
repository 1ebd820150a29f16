"""How busy the whole network is."""

from functools import partial

from dgm.analysis import tables
from dgm.figures import titles
from dgm.figures.density import density_figure
from dgm.figures.export import Chart
from dgm.web.page.tabs import explanation
from dgm.web.page.tabs.tab import Tab
from dgm.web.scene import Scene


def _chart(scene: Scene) -> Chart:
    estimates = scene.estimates
    return Chart(
        "How busy the whole network was",
        f"{titles.setting(estimates, scene.window)} The band is a 95% interval.",
        titles.credit(estimates),
        partial(density_figure, estimates, scene.window, at=scene.at),
    )


TAB = Tab(
    "Density",
    _chart,
    lambda scene: tables.periods(scene.estimates, scene.window),
    explanation.details,
    explanation.events_table,
)
