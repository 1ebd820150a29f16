"""The dialog for bringing files: drop, check, open. assets/uploads.js drives it."""

from typing import Any

from dash import ClientsideFunction, Dash, Input, Output, dcc, html, no_update
from dash.development.base_component import Component

from dgm import phrasing
from dgm.errors import DgmError
from dgm.events.reading.options import NeedsOptionError, Options
from dgm.events.reading.preview import Preview
from dgm.events.table import Events
from dgm.parameters import parameters_of
from dgm.web.access import Access
from dgm.web.backend.jobs import PendingError
from dgm.web.backend.service import Backend
from dgm.web.page import controls
from dgm.web.page.controls import action, attributes
from dgm.web.scene import check_fittable
from dgm.web.uploads import routes, store
from dgm.web.view import View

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


def picker_label(option: str) -> str:
    return phrasing.quoted(
        parameters_of(Options)[option].label if option in parameters_of(Options) else option
    )


def dialog() -> Component:
    heading = html.Div(
        [html.H2("Your data", id="upload-title"), action("Close", "closeDialog", "button small")],
        className="row",
    )
    progress = [
        html.Span(id="upload-activity"),
        html.Progress(id="upload-progress", max="1", **attributes(aria_label="Progress")),
    ]
    parts = [
        heading,
        html.P(id="upload-error", className="notice", role="alert"),
        html.Div(progress, id="upload-waiting"),
        html.Div(id="upload-body"),
        dcc.Store(id="upload-request"),
        dcc.Store(id="upload-shown"),
    ]
    return html.Dialog(parts, id="upload", **attributes(aria_labelledby="upload-title"))


def register(app: Dash, backend: Backend, access: Access) -> None:
    @app.callback(
        Output("upload-body", "children"),
        Output("upload-shown", "data"),
        Input("upload-request", "data"),
        prevent_initial_call=True,
    )
    def answer(request: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        status = {"serial": request.get("serial")}
        if not request.get("id"):
            return _start(access), status
        try:
            return _check(routes.own_upload(request["id"]), request["chosen"], backend), status
        except PendingError as pending:
            return no_update, status | {"pending": pending.activity}
        except DgmError as error:
            return _start(access), status | {"failed": phrasing.sentence(str(error))}

    app.clientside_callback(
        ClientsideFunction("uploads", "shown"), Input("upload-shown", "data"), prevent_initial_call=True
    )


def _start(access: Access) -> list[Component]:
    offer: Component = html.P(routes.UPLOADS_OFF, className="lead")
    if access.allows_uploads:
        formats = (
            "Any table with a date, a source and a target: CSV, Excel, Parquet or JSON Lines, zipped "
            "or not, up to "
            f"{store.max_upload() / 1024**2:,.0f} MB. ICEWS, POLECAT, GDELT, Phoenix, KEDS, ACLED, "
            f"UCDP, SNAP and "
            "KONECT files are recognised."
        )
        parts = [
            html.Strong("Drop files here"),
            action("Choose files", "chooseFiles", "button primary"),
            html.P(formats),
        ]
        offer = html.Div(parts, className="drop")
    rows = [
        [
            controls.link(upload.title, View(data=upload.id).query()),
            upload.created[:10],
            action(
                "Delete",
                "deleteUpload",
                "button small",
                data_id=upload.id,
                data_title=upload.title,
                aria_label=f"Delete {upload.title}",
            ),
        ]
        for upload in store.owned_by(routes.secret())
    ]
    privacy = html.P(
        "Anyone with the link can open an upload. Only this browser lists it, or can delete it.",
        className="hint",
    )
    listing = [html.H3("Your uploads"), controls.table(["Title", "Uploaded", "Remove"], rows, "numbers")]
    return [offer, *listing * bool(rows), privacy]


def _check(draft: store.Upload, chosen: dict[str, Any], backend: Backend) -> list[Component]:
    options, events = routes.options_of(chosen), None
    try:
        events = backend.log(draft.source(options)).events
        verdict = _counts(events, chosen)
        check_fittable(events)
    except DgmError as error:
        if not (chosen or events or isinstance(error, NeedsOptionError)):
            routes.discard(draft, backend)  # no picker could mend it
            raise
        verdict = [
            html.P(phrasing.sentence(error.worded(picker_label)), className="notice", role="alert"),
            *(_strays(events, chosen) if events else []),
        ]
        events = None
    seen = backend.preview(draft.source(options))
    title = dcc.Input(
        id="upload-name",
        value=chosen.get("title") or "",
        maxLength=store.MAX_TITLE,
        placeholder=events.origin.title if events else "",
    )
    finish = html.Button(
        "Open the dashboard",
        className="button primary",
        disabled=not events,
        **attributes(data_action="keepUpload"),
    )
    return [
        *verdict,
        _table(seen),
        html.Div(_pickers(seen, chosen, events), className="pickers"),
        html.Div(
            [controls.labelled("Title", title), action("Start again", "restartUpload"), finish],
            className="row finish",
        ),
    ]


def _counts(events: Events, chosen: dict[str, Any]) -> list[Component]:
    first, last = events.span_in_words
    lead = f"{phrasing.counted(len(events), 'event')} among {phrasing.counted(len(events.actors), 'actor')}"
    facts = events.origin.reading
    rest = f", {first} to {last}. Layout: {facts['layout']}. Suggested period: {events.usual_period}."
    notes = [
        html.P(phrasing.sentence(note.worded(picker_label)), className="remark")
        for note in events.origin.notes
    ]
    return [html.P([html.Strong(lead), rest], className="lead"), *notes, *_strays(events, chosen)]


def _strays(events: Events, chosen: dict[str, Any]) -> list[Component]:
    if chosen.get("since"):
        text, label, cut = (
            f"Only {chosen['since']} to {chosen.get('until')} is read. ",
            "Read all dates",
            {"since": "", "until": ""},
        )
    elif events.strays:
        text, label, cut = f"{events.stray_note}. ", "Leave them out", events.strays
    else:
        return []
    return [
        html.P(
            [text, action(label, "cutUpload", "inline", data_since=cut["since"], data_until=cut["until"])],
            className="remark",
        )
    ]


def _table(seen: Preview) -> Component:
    role_of = {at: _ROLES[role] for role, columns in seen.roles.items() for at in columns}
    # In a wide file, the columns that are used come first.
    order = sorted(range(len(seen.names)), key=lambda at: len(seen.names) > 6 and at not in role_of)
    headings = [
        html.Th(
            [html.Strong(role_of.get(at, "\u00a0")), _column(seen, at)], className="used" * (at in role_of)
        )
        for at in order
    ]
    rows = [[html.Td(row[at], className="used" * (at in role_of)) for at in order] for row in seen.rows]
    region = attributes(aria_label="The first rows")
    return html.Div(
        controls.table(headings, rows, ""), className="preview", role="region", tabIndex=0, **region
    )


def _column(seen: Preview, at: int) -> str:
    return seen.names[at] or f"Column {at + 1}"


def _pickers(seen: Preview, chosen: dict[str, Any], events: Events | None) -> list[Component]:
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
    pickers = []
    for role, label in _ROLES.items():
        found = " + ".join(_column(seen, at) for at in seen.roles.get(role, ()))
        automatic = (
            "As found" if chosen.get(role) else found or ("None" if role == "type_column" else "Choose…")
        )
        pickers.append(picker(role, label, automatic, columns))
    directions = {"directed": "From source to target", "undirected": "Both ways"}
    direction = (
        "As found"
        if chosen.get("direction") or not events
        else list(directions.values())[not events.origin.directed]
    )
    return [
        *pickers,
        picker("date_format", "Date format", "As found", _DATE_FORMATS),
        picker("direction", "Direction", direction, directions),
        picker("coding", "Event coding", "As found", {"cameo": "CAMEO", "weis": "WEIS"}),
        picker("encoding", "Text encoding", "As found", _ENCODINGS),
    ]
