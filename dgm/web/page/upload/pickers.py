"""A file’s first rows, and the pickers that say how to read it."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from dgm.events.reading.preview import Preview
from dgm.events.table import Events
from dgm.web.page import controls, lists
from dgm.web.page.controls import attributes

_ROLES = {"date": "Date", "source": "Source", "target": "Target", "type_column": "Type"}
_DATE_FORMATS = {
    "day-first": "Day first: 31/01/2024",
    "month-first": "Month first: 01/31/2024",
    "%y-%m-%d": "Year first: 24-01-31",
    "%y/%m/%d": "Year first: 24/01/31",
    "yymmdd": "Packed: 240131",
    "year": "Years",
    "unix": "Unix seconds",
    "unix-ms": "Unix milliseconds",
    "excel": "Spreadsheet day numbers",
    "number": "Plain numbers",
}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "mac-roman": "Mac",
}


def first_rows(seen: Preview) -> Component:
    role_of = {at: _ROLES[role] for role, columns in seen.roles.items() for at in columns}
    # In a wide file, the columns that are used come first.
    order = sorted(range(len(seen.names)), key=lambda at: len(seen.names) > 6 and at not in role_of)
    css = ["used" if at in role_of else "" for at in range(len(seen.names))]
    headings = [
        html.Th([html.Strong(role_of.get(at, "\u00a0")), _column(seen, at)], className=css[at])
        for at in order
    ]
    rows = [[html.Td(row[at], className=css[at]) for at in order] for row in seen.rows]
    region = attributes(aria_label="The first rows")
    return html.Div(lists.table(headings, rows, ""), className="preview", role="region", tabIndex=0, **region)


def _column(seen: Preview, at: int) -> str:
    return seen.names[at] or f"Column {at + 1}"


def pickers(seen: Preview, chosen: dict[str, Any], events: Events | None) -> list[Component]:
    def picker(name: str, label: str, found: str, choices: dict[str, str]) -> Component:
        listed = [html.Option(text, value=value) for value, text in ({"": found} | choices).items()]
        marks = attributes(data_chosen=str(chosen.get(name) or ""))
        return controls.labelled(label, html.Select(listed, id=f"upload-{name}", name=name, **marks))

    # By name where that is unambiguous, so that files with their columns in another order still agree.
    columns = {
        name
        if name and not name.isdigit() and len(name) < 60 and seen.names.count(name) == 1
        else str(at + 1): _column(seen, at)
        for at, name in enumerate(seen.names)
    }
    for_columns = []
    for role, label in _ROLES.items():
        found = " + ".join(_column(seen, at) for at in seen.roles.get(role, ()))
        automatic = (
            "As found" if chosen.get(role) else found or ("None" if role == "type_column" else "Choose…")
        )
        for_columns.append(picker(role, label, automatic, columns))
    directions = {"directed": "From source to target", "undirected": "Both ways"}
    direction = (
        "As found"
        if chosen.get("direction") or not events
        else directions["directed" if events.origin.directed else "undirected"]
    )
    return [
        *for_columns,
        picker("date_format", "Date format", "As found", _DATE_FORMATS),
        picker("direction", "Direction", direction, directions),
        picker("coding", "Event coding", "As found", {"cameo": "CAMEO", "weis": "WEIS"}),
        picker("encoding", "Text encoding", "As found", _ENCODINGS),
    ]
