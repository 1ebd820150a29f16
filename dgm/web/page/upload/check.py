"""What was found in the files, before they are kept."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from dgm import phrasing
from dgm.analysis.limits import check_fittable
from dgm.errors import DgmError
from dgm.events.reading.options import NeedsOptionError
from dgm.events.table import Events
from dgm.web.backend.service import Backend
from dgm.web.page import controls
from dgm.web.page.controls import action, attributes
from dgm.web.page.notices import label_of
from dgm.web.page.upload.pickers import first_rows, pickers
from dgm.web.uploads import routes, store


def check(draft: store.Upload, chosen: dict[str, Any], backend: Backend) -> list[Component]:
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
            html.P(phrasing.sentence(error.worded(label_of)), className="notice", role="alert"),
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
        first_rows(seen),
        html.Div(pickers(seen, chosen, events), className="pickers"),
        html.Div(
            [controls.labelled("Title", title), action("Start again", "yourData"), finish],
            className="row finish",
        ),
    ]


def _counts(events: Events, chosen: dict[str, Any]) -> list[Component]:
    first, last = events.span_in_words
    lead = f"{phrasing.counted(len(events), 'event')} among {phrasing.counted(len(events.actors), 'actor')}"
    facts = events.origin.reading
    rest = f", {first} to {last}. Layout: {facts['layout']}. Suggested period: {events.usual_period}."
    notes = [
        html.P(phrasing.sentence(note.worded(label_of)), className="remark") for note in events.origin.notes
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
