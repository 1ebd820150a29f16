"""Controls say in their attributes what they do; assets/controls.js does it, and shows their state."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from dgm.events.actors import Actors


def attributes(**named: str) -> dict[str, Any]:
    """data-* and aria-* attributes, from names with underscores."""
    return {name.replace("_", "-"): value for name, value in named.items()}


def editing(do: str, **arguments: Any) -> dict[str, Any]:
    """Attributes that make a click one of the edits in dgm/web/edits."""
    return attributes(data_edit=json.dumps({"do": do, **arguments}))


def button(
    label: Any, does: Mapping[str, Any], css: str = "button", *, disabled: bool = False, **named: str
) -> Component:
    return html.Button(label, className=css, disabled=disabled, **does, **attributes(**named))


def change(label: Any, values: Mapping[str, Any], css: str = "button", **named: Any) -> Component:
    """Sets parameters, as a link would write them; None restores the default."""
    return button(label, editing("set", values=values), css, **named)


@lru_cache(1024)  # Dash is slow to make components, and most of these are in every answer
def choice(label: str, parameter: str, value: str, css: str = "pill", **named: str) -> Component:
    """One of several values; it shows as pressed while it holds."""
    return change(label, {parameter: value}, css, data_holds=parameter, data_value=value, **named)


def segments(title: str, parameter: str, options: Mapping[str, str]) -> Component:
    """A few choices side by side."""
    choices = [choice(label, parameter, value, "segment") for value, label in options.items()]
    return html.Div(choices, className="segments", role="group", **attributes(aria_label=title))


def toggle(label: Any, parameter: str, value: str, css: str = "tick", **named: Any) -> Component:
    """A tick box that adds or removes one value."""
    does = editing("toggle", name=parameter, value=value)
    return button(label, does, css, data_holds=parameter, data_value=value, **named)


def action(label: Any, name: str, css: str = "button", **named: Any) -> Component:
    """Something that only the browser can do, such as copying."""
    return button(label, attributes(data_action=name), css, **named)


def download(label: Any, file: str, css: str = "button") -> Component:
    return action(label, "download", css, data_file=file)


def show_actor(actors: Actors, actor: int) -> Component:
    name, does = actors.names[actor], editing("showActor", value=actors.codes[actor])
    return button(name, does, "actor", title=f"Add {name} to the chart", data_reveal="figure")


def link(label: Any, query: str, css: str = "") -> Component:
    """A whole other view."""
    return html.A(
        label, href=query, className=css, **editing("visit", value=query), **attributes(data_reveal="figure")
    )


def select(parameter: str, options: Mapping[str, str], label: str) -> Component:
    choices = [html.Option(text, value=value) for value, text in options.items()]
    return html.Select(choices, id=f"field-{parameter}", name=parameter, **attributes(aria_label=label))


def text_field(parameter: str, **options: Any) -> Component:
    return dcc.Input(id=f"field-{parameter}", name=parameter, value="", autoComplete="off", **options)


def labelled(label: str, control: Component, hint: str = "") -> Component:
    """The last line is for a refusal of what was typed, or for why the control is off."""
    name = control.id  # type: ignore[attr-defined]
    remark = html.Small(id=f"{name}-remark", className="why", role="status")
    return html.Div([html.Label(label, htmlFor=name), control, html.Small(hint), remark], className="field")


def dialog_heading(title: str, heading_id: str) -> Component:
    close = action("Close", "closeDialog", "button small")
    return html.Div([html.H2(title, id=heading_id), close], className="row")
