"""Whether events can be fitted with some settings, found out before any work is done."""

from dgm.events.table import Events
from dgm.graphs import check_size
from dgm.network import hindsight
from dgm.settings import Settings
from dgm.timeline import Timeline


def check_settings(events: Events, settings: Settings) -> None:
    timeline = Timeline.spanning(*events.span, settings.period)
    check_size(len(events.actors), timeline)
    if settings.smooth and settings.method == "filter":
        hindsight.check_size(len(events.actors), timeline.count)


def check_fittable(events: Events) -> None:
    """With the period that suits them."""
    check_settings(events, Settings(period=events.usual_period))
