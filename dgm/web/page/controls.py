"""Controls say what they change in the URL; assets/controls.js does it, and shows their state."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from dash import dcc, html
from dash.development.base_component import Component

from dgm.events.actors import Actors


def attributes(**named: str) -> dict[str, Any]:
    """data-* and aria-* attributes, from names with underscores."""
    return {name.replace("_", "-"): value for name, value in named.items()}


def setting(changes: Mapping[str, Any]) -> dict[str, Any]:
    """Attributes that make a click set parameters; None removes one."""
    return attributes(data_set=json.dumps(changes))


def change(label: Any, changes: Mapping[str, Any], css: str = "button", **named: str) -> Component:
    return html.Button(label, className=css, **setting(changes), **attributes(**named))


def choice(
    label: str, parameter: str, value: str, css: str = "pill", clears: Sequence[str] = ()
) -> Component:
    """One of several values; it shows as pressed while it holds."""
    return change(
        label, {parameter: value} | dict.fromkeys(clears), css, data_holds=parameter, data_value=value
    )


def toggle(label: Any, parameter: str, value: str, **named: str) -> Component:
    """A tick box that adds or removes one value."""
    return html.Button(
        label, className="tick", **attributes(data_toggle=parameter, data_value=value, **named)
    )


def action(label: Any, name: str, css: str = "button", **named: str) -> Component:
    return html.Button(label, className=css, **attributes(data_action=name, **named))


def download(label: Any, file: str, css: str = "button") -> Component:
    return action(label, "download", css, data_file=file)


def show_actor(actors: Actors, actor: int) -> Component:
    name = actors.names[actor]
    return action(name, "showActor", "actor", data_code=actors.codes[actor], title=f"Add {name} to the chart")


def link(label: Any, query: str, css: str = "") -> Component:
    """A whole other view."""
    return html.A(label, href=query, className=css, **attributes(data_view=""))


def select(parameter: str, options: Mapping[str, str], label: str) -> Component:
    choices = [html.Option(text, value=value) for value, text in options.items()]
    return html.Select(choices, id=f"field-{parameter}", name=parameter, **attributes(aria_label=label))


def text_field(parameter: str, **options: Any) -> Component:
    return dcc.Input(id=f"field-{parameter}", name=parameter, value="", autoComplete="off", **options)


def labelled(label: str, control: Component, hint: str = "") -> Component:
    parts = [html.Label(label, htmlFor=control.id), control, *[html.Small(hint)] * bool(hint)]  # type: ignore[attr-defined]
    return html.Div(parts, className="field")


def table(headings: Sequence[Any], rows: Iterable[Sequence[Any]], css: str) -> Component:
    head = html.Tr([cell if isinstance(cell, html.Th) else html.Th(cell) for cell in headings])
    body = [html.Tr([cell if isinstance(cell, html.Td) else html.Td(cell) for cell in row]) for row in rows]
    return html.Table([html.Thead(head), html.Tbody(body)], className=css)


def arrow(directed: bool) -> str:
    return "→" if directed else "↔"


def new_badge() -> Component:
    return html.Span("new", className="badge", title="Never seen before")


class Paging(NamedTuple):
    number: int
    pages: int
    rows: slice
    total: int

    @classmethod
    def of(cls, number: int, total: int, size: int) -> "Paging":
        pages = max(-(-total // size), 1)
        number = min(number, pages)
        return cls(number, pages, slice((number - 1) * size, min(number * size, total)), total)

    @property
    def in_words(self) -> str:
        return f"{min(self.rows.start + 1, self.total):,}–{self.rows.stop:,} of {self.total:,}"

    def buttons(self, *more: Component) -> Component:
        steps = [
            html.Button(
                label,
                className="button small",
                disabled=not 1 <= other <= self.pages,
                **setting({"page": other}),
            )
            for label, other in (("Previous", self.number - 1), ("Next", self.number + 1))
        ]
        return html.Div([*steps * (self.pages > 1), html.Span(self.in_words), *more], className="row paging")
