"""The tabs above the chart. Each is one figure, its numbers, and perhaps details below it."""

from dgm.web.page.tabs import actors, density, forecasts, network, partners, paths, scatter
from dgm.web.page.tabs.tab import Tab

TABS: dict[str, Tab] = {
    "paths": paths.TAB,
    "actors": actors.TAB,
    "partners": partners.TAB,
    "network": network.TAB,
    "scatter": scatter.TAB,
    "density": density.TAB,
    "forecasts": forecasts.TAB,
}
