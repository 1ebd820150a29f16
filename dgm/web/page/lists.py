"""Tables, and paging through them."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from dash import html
from dash.development.base_component import Component

from dgm.web.page.controls import button, change, editing
from dgm.web.scene import Scene
from dgm.web.view import View


def table(headings: Sequence[Any], rows: Iterable[Sequence[Any]], css: str) -> Component:
    head = html.Tr([cell if isinstance(cell, html.Th) else html.Th(cell) for cell in headings])
    body = [html.Tr([cell if isinstance(cell, html.Td) else html.Td(cell) for cell in row]) for row in rows]
    return html.Table([html.Thead(head), html.Tbody(body)], className=css)


def pair_link(source: str, target: str) -> str:
    """What to take on, to show these two actors, by their codes."""
    return View(actors=(source,), partner=target, tab="pair").query()


def tie(scene: Scene, source: str, target: str, *, is_new: bool = False) -> list[Component]:
    """Two actors by their codes, leading to their history."""
    actors = scene.events.actors
    names = [actors.names[actors.require([code])[0]] for code in (source, target)]
    text = (" → " if scene.origin.directed else " ↔ ").join(names)
    opener = button(text, editing("adjust", value=pair_link(source, target)), "actor", data_reveal="figure")
    return [opener, html.Span("new", className="badge", title="Never seen before")] if is_new else [opener]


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

    def steps(self) -> list[Component]:
        if self.pages == 1:
            return []
        return [
            change(label, {"page": str(other)}, "button small", disabled=not 1 <= other <= self.pages)
            for label, other in (("Previous", self.number - 1), ("Next", self.number + 1))
        ]

    def buttons(self, *more: Component) -> Component:
        return html.Div([*self.steps(), html.Span(self.in_words), *more], className="row paging")
