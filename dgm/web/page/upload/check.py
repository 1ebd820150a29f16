"""What was found in the files, or what a change would do, before it is kept."""

from dataclasses import replace
from typing import Any

from dash import html
from dash.development.base_component import Component

from dgm import phrasing
from dgm.errors import DgmError
from dgm.events.reading.options import NeedsOptionError
from dgm.events.reading.preview import Preview
from dgm.web.backend.service import Backend
from dgm.web.page.controls import action, attributes
from dgm.web.page.upload.files import sheets, stored_files
from dgm.web.page.upload.first_rows import first_rows
from dgm.web.page.upload.pickers import box, pickers
from dgm.web.page.upload.verdict import verdict
from dgm.web.uploads import routes, store
from dgm.web.uploads.proposals import propose
from dgm.web.uploads.records import Upload
from dgm.web.uploads.trial import Trial, try_out

_NOTHING_SEEN = Preview([], [], {}, [], "", [])


def check(upload: Upload, chosen: dict[str, Any], backend: Backend) -> list[Component]:
    trial = try_out(propose(upload, chosen), backend)
    seen = _preview(trial, backend)
    is_hopeless = seen is _NOTHING_SEEN and not (chosen or isinstance(trial.refusal, NeedsOptionError))
    if upload.is_draft and trial.refusal and is_hopeless:
        routes.discard(upload, backend)  # no picker could mend it
        raise trial.refusal
    listings = trial.events.origin.reading["sheets"] if trial.events else seen.sheets
    rows = first_rows(seen, trial.events, is_named=len(listings) > 1)
    if upload.is_draft:
        return [
            *verdict(trial),
            *rows,
            *pickers(trial, seen),
            *sheets(trial, listings),
            _finish(trial, chosen),
        ]
    return [
        html.P(
            ["Changing ", html.Strong(phrasing.quoted(upload.title)), ". Its link stays."], className="about"
        ),
        *verdict(trial),
        *stored_files(trial),
        *(rows if trial.proposal.added and not trial.refusal else []),
        *pickers(trial, seen),
        *sheets(trial, listings),
        _finish(trial, chosen),
    ]


def _preview(trial: Trial, backend: Backend) -> Preview:
    """Of an update that reads well, only the new files are opened again."""
    source, proposal = trial.source, trial.proposal
    if not proposal.files:
        return _NOTHING_SEEN
    if trial.events and not proposal.upload.is_draft and not trial.options.sheet:
        newest = tuple(proposal.added) or proposal.files[-1:]
        source = replace(proposal.upload, files=newest).source(trial.options)
    try:
        return backend.preview(source)
    except DgmError:
        return _NOTHING_SEEN


def _finish(trial: Trial, chosen: dict[str, Any]) -> Component:
    upload = trial.proposal.upload
    usual = upload.title or (store.free_title(upload, trial.events.origin.title) if trial.events else "")
    title = box("name", "Title", upload.title, usual, data_option="title", data_most=str(store.MAX_TITLE))
    if upload.is_draft:
        label, way_out = "Open the dashboard", action("Start again", "yourData")
    elif chosen.get("dropped"):
        label, way_out = "Add to this upload", action("Make a new upload", "uploadApart")
    else:
        label, way_out = "Save the changes", action("Cancel", "yourData")
    keep = html.Button(
        label,
        className="button primary",
        disabled=bool(trial.refusal),
        **attributes(data_action="keepUpload", data_state=upload.state),
    )
    return html.Div([html.Div(title, className="field"), way_out, keep], className="row finish")
