"""The files that an upload stores, and which of them and of their sheets are read."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from dgm.phrasing import capitalised, counted
from dgm.web.page.controls import action
from dgm.web.page.upload.pickers import fold
from dgm.web.uploads.records import StoredFile
from dgm.web.uploads.trial import Trial

_FEW = 6  # a longer list is folded away, unless something in it needs a look


def sheets(trial: Trial, listings: list[dict[str, Any]]) -> list[Component]:
    if len(listings) < 2:
        return []
    read = sum(one["read"] for one in listings)
    ticks = [
        action(
            [html.Span([one["name"], html.Em(_remark(one))]), html.Small(_rows(one, trial))],
            "tickSheet",
            "tick",
            disabled=one["read"] and read == 1,
            data_sheet=one["name"],
            aria_pressed="true" if one["read"] else "false",
        )
        for one in listings
    ]
    remedy = trial.refusal.remedy if trial.refusal else None
    is_notable = len(listings) <= _FEW or any(map(_remark, listings))
    is_open = bool(remedy and "sheet" in remedy.options) or (trial.proposal.upload.is_draft and is_notable)
    summary = f"Files and sheets: {read:,} of {len(listings):,} read"
    return [fold("sheets", summary, [html.Div(ticks, className="listing")], is_open=is_open)]


def _remark(listing: dict[str, Any]) -> str:
    if not listing["read"]:
        return capitalised(listing["why"] or "")
    if repeated := listing["repeated_rows"]:
        return f"{counted(repeated, 'row')} also in a later file, and counted once"
    return f"Dated {listing['date']} by its name" if listing["date"] else ""


def _rows(listing: dict[str, Any], trial: Trial) -> str:
    if listing["rows"] is None:
        return ""
    is_exact = trial.events and (listing["read"] or listing["copy_of"])
    return f"{'' if is_exact else 'about '}{counted(listing['rows'], 'row')}"


def stored_files(trial: Trial) -> list[Component]:
    """What changes comes first, and then the newest."""
    proposal = trial.proposal
    added, new_names = proposal.added, {file.name for file in proposal.added}
    rows = [_file(file, "New", _button("Remove", "removeFile", file)) for file in added]
    resent = {(file.name, file.sha256) for file in proposal.resent}
    for file in proposal.removed:
        if file.name in new_names:
            rows.append(_file(file, "Replaced", css="leaving"))
        else:
            rows.append(_file(file, "Removed", _button("Undo", "restoreFile", file), css="leaving"))
    is_resent = {
        file: (file.name, file.sha256) in resent for file in reversed(proposal.files) if file not in added
    }
    for file in sorted(is_resent, key=lambda file: not is_resent[file]):
        buttons = _button("Replace", "replaceFile", file), _button("Remove", "removeFile", file)
        rows.append(_file(file, "Already here" if is_resent[file] else "", *buttons))
    heading = html.H3(counted(len(proposal.files), "file"))
    return [
        html.Div([heading, action("Add files", "addFiles", "button small")], className="row heading"),
        html.Ul(rows, className="listing"),
    ]


def _button(label: str, name: str, file: StoredFile) -> Component:
    return action(label, name, "quiet", data_stored=file.stored, aria_label=f"{label} {file.name}")


def _file(file: StoredFile, status: str, *buttons: Component, css: str = "") -> Component:
    name = html.Span(file.name, className="name")
    about = [name, html.Small(size_in_words(file.size)), html.Span(status, className="status")]
    return html.Li([html.Span(about), *buttons], className=css)


def size_in_words(size: int) -> str:
    return f"{size / 1024**2:,.1f} MB" if size >= 1024**2 else f"{-(-size // 1024):,} KB"
