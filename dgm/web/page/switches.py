"""The choices right above the chart that several tabs share."""

from dash import html
from dash.development.base_component import Component

from dgm.figures import titles
from dgm.web.page import controls
from dgm.web.scene import Scene


def method(scene: Scene) -> list[Component]:
    """The older approaches are in Settings, and show here only while one is chosen."""
    methods = dict.fromkeys(["filter", "adaptive", scene.settings.method])
    switch = controls.segments("Method", "method", {name: name.capitalize() for name in methods})
    if pace := scene.estimates.pace:
        return [switch, html.Small(titles.pace_in_words(pace, scene.timeline))]
    return [switch]
