"""A file’s first rows, with the columns that are used."""

from dash import html
from dash.development.base_component import Component

from dgm.events.reading.options import Options
from dgm.events.reading.preview import Preview
from dgm.events.table import Events
from dgm.parameters import parameters_of
from dgm.web.page import lists
from dgm.web.page.controls import attributes

_WIDE = 6  # columns; past that, those that are used come first


def first_rows(seen: Preview, events: Events | None, *, is_named: bool) -> list[Component]:
    if not seen.names:
        return []
    declared = parameters_of(Options)
    roles = {role: columns for role, columns in seen.roles.items() if role in declared}
    if events and events.origin.reading["weight_unused"]:
        roles.pop("weight", None)
    role_of = {at: declared[role].label for role, columns in roles.items() for at in columns}
    order = sorted(range(len(seen.names)), key=lambda at: len(seen.names) > _WIDE and at not in role_of)
    css = ["used" if at in role_of else "" for at in range(len(seen.names))]
    headings = [
        html.Th([html.Strong(role_of.get(at, "\u00a0")), column_name(seen, at)], className=css[at])
        for at in order
    ]
    rows = [[html.Td(row[at], className=css[at]) for at in order] for row in seen.rows]
    region = attributes(aria_label="The first rows")
    table = html.Div(
        lists.table(headings, rows, ""), className="preview", role="region", tabIndex=0, **region
    )
    return [html.P(f"The first rows of {seen.sheet}", className="caption"), table] if is_named else [table]


def column_name(seen: Preview, at: int) -> str:
    return seen.names[at] or f"Column {at + 1}"
