"""Controls say what they change in the URL; assets/navigation.js does it."""

import json
from collections.abc import Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component


def attributes(**named: str) -> dict[str, Any]:
    """data-* and aria-* attributes, from names with underscores."""
    return {name.replace("_", "-"): value for name, value in named.items()}


def change(label: Any, changes: Mapping[str, Any], css: str = "button", **named: str) -> Component:
    """A button that sets parameters; None removes one."""
    return html.Button(label, className=css, **attributes(data_set=json.dumps(changes), **named))


def action(label: Any, name: str, css: str = "button", **named: str) -> Component:
    return html.Button(label, className=css, **attributes(data_action=name, **named))


def actor_toggle(label: Any, code: str, css: str, **named: str) -> Component:
    return html.Button(label, className=css, **attributes(data_actor=code, **named))


def link(label: Any, query: str, css: str = "") -> Component:
    """A whole other view."""
    return html.A(label, href=query, className=css, **attributes(data_view=""))


def select(parameter: str, options: Mapping[str, str], label: str) -> Component:
    choices = [html.Option(text, value=value) for value, text in options.items()]
    return html.Select(choices, name=parameter, **attributes(aria_label=label, data_parameter=parameter))
