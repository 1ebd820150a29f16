"""What if? A control for every parameter that is declared with a label, folded away beside the chart."""

from collections.abc import Iterable

from dash import html
from dash.development.base_component import Component

from dgm.events import periods
from dgm.events.kinds import CLASSES
from dgm.events.table import Events
from dgm.parameters import Parameter, parameters_of
from dgm.phrasing import capitalised, slug
from dgm.settings import Selection, Settings
from dgm.web.page.controls import button, editing, labelled, select, text_field, toggle
from dgm.web.view import View


def pane(events: Events) -> list[Component]:
    sections: list[Component] = []
    for title, declaring in (("Chart", View), ("Model", Settings), ("Data", Selection)):
        fields = [
            _control(parameter.link_name or name, parameter, events)
            for name, parameter in parameters_of(declaring).items()
            if parameter.label
        ]
        sections += [html.H2(title), html.Div(fields, className="pair")]
    return [*sections, button("Reset the settings", editing("resetSettings"), "quiet")]


def _control(name: str, parameter: Parameter, events: Events) -> Component | None:
    if name == "types":
        return _types(parameter, events)
    if parameter.is_switch:
        why_not = html.Small(id=f"field-{name}-remark", className="why")
        return html.Div(
            [toggle(parameter.label, name, "1", title=parameter.help), why_not], className="whole"
        )
    offered = _choices(name, parameter, events)
    choices = {value: capitalised(value.replace("-", " ")) for value in offered}
    if parameter.many:
        return _group(parameter.label, [toggle(text, name, value) for value, text in choices.items()], "pair")
    field = select(name, choices, parameter.label) if choices else text_field(name)
    return labelled(parameter.label, field, parameter.hint)


def _choices(name: str, parameter: Parameter, events: Events) -> Iterable[str]:
    """Those that depend on the data, or else the declared ones."""
    if name == "level":
        return events.origin.levels
    if name == "period":
        return periods.choices(events.span, events.resolution) or [events.usual_period]
    return parameter.syntax.choices


def _types(parameter: Parameter, events: Events) -> Component | None:
    if not events.kinds:
        return None
    groups = {kind.group for kind in events.kinds}
    classes = [toggle(name.capitalize(), "types", slug(name)) for name in CLASSES if name in groups]
    categories = [toggle(capitalised(kind.name), "types", slug(kind.name)) for kind in events.kinds]
    return _group(parameter.label, [*classes, html.Details([html.Summary("Single categories"), *categories])])


def _group(title: str, members: list[Component], css: str = "") -> Component:
    return html.Fieldset([html.Legend(title), html.Div(members, className=css)], className="whole")
