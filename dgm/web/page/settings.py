"""What if? The settings, folded away beside the chart."""

from dash import html
from dash.development.base_component import Component

from dgm.events.kinds import CLASSES
from dgm.events.periods import choices
from dgm.events.table import Events
from dgm.phrasing import slug
from dgm.settings import METHODS
from dgm.web.page.controls import change, labelled, select, text_field, toggle

_RESET = (
    "period",
    "level",
    "types",
    "discount",
    "threshold",
    "smooth",
    "method",
    "scale",
    "compare",
    "from",
    "to",
    "since",
    "until",
)


def pane(events: Events) -> list[Component]:
    levels = {level: level.capitalize() for level in events.origin.levels}
    periods = choices(events.span, events.resolution) or [events.usual_period]
    return [
        _row(labelled("Show from", text_field("from")), labelled("to", text_field("to"))),
        labelled(
            "Scale",
            select("scale", {"effect": "Times the average actor", "partners": "Expected partners"}, "Scale"),
        ),
        _group("Overlay", [toggle(method.capitalize(), "compare", method) for method in METHODS[1:]], "pair"),
        html.Hr(),
        _row(
            labelled("Period", select("period", {unit: unit.capitalize() for unit in periods}, "Period")),
            labelled("Level", select("level", levels, "Level")),
        ),
        *_types(events),
        html.Hr(),
        _row(
            labelled("Discount", text_field("discount"), "Higher remembers longer; up to 1"),
            labelled("Threshold", text_field("threshold"), "Lower sets more markers"),
        ),
        html.Div(
            [
                toggle("Never reinitialise", "threshold", "off"),
                toggle("Hindsight", "smooth", "1", title="Let later periods inform earlier ones"),
                html.Small(id="why-not-smooth"),
            ]
        ),
        labelled("Method", select("method", {method: method.capitalize() for method in METHODS}, "Method")),
        change("Reset the settings", dict.fromkeys(_RESET), "quiet"),
    ]


def _types(events: Events) -> list[Component]:
    groups = {kind.group for kind in events.kinds}
    classes = [toggle(name.capitalize(), "types", slug(name)) for name in CLASSES if name in groups]
    categories = [
        toggle(kind.name[:1].upper() + kind.name[1:], "types", slug(kind.name)) for kind in events.kinds
    ]
    if not categories:
        return []
    single = html.Details([html.Summary("Single categories"), *categories])
    return [_group("Only these event types", [*classes, single])]


def _row(*fields: Component) -> Component:
    return html.Div(fields, className="pair")


def _group(title: str, members: list[Component], css: str = "") -> Component:
    return html.Fieldset([html.Legend(title), html.Div(members, className=css)])
