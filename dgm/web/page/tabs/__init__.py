"""The tabs above the chart. Each is one figure, its numbers, and perhaps details below it."""

from dgm.web.page.tabs import (
    actors,
    changes,
    density,
    forecasts,
    network,
    pair,
    partners,
    paths,
    scatter,
    scores,
)
from dgm.web.page.tabs.tab import Tab

TABS: dict[str, Tab] = {
    module.TAB.name: module.TAB
    for module in (paths, changes, partners, pair, actors, network, scatter, density, forecasts, scores)
}
FIRST_TAB = next(iter(TABS.values()))


def groups() -> dict[str, list[Tab]]:
    """By the label that the bar of tabs shows."""
    grouped: dict[str, list[Tab]] = {}
    for tab in TABS.values():
        grouped.setdefault(tab.group or tab.label, []).append(tab)
    return grouped
