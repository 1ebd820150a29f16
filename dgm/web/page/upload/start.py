"""Where files are dropped, and this browser’s uploads are listed."""

from dash import html
from dash.development.base_component import Component

from dgm.phrasing import counted
from dgm.web.access import Access
from dgm.web.page import controls
from dgm.web.page.controls import action
from dgm.web.page.upload.files import size_in_words
from dgm.web.uploads import routes, store
from dgm.web.uploads.records import Upload

_FORMATS = "CSV and other text, Excel, OpenDocument, Parquet, Arrow, JSON, Stata, R, GEXF or GraphML"
_LAYOUTS = "ACLED, ICEWS, POLECAT, GDELT, Phoenix, KEDS, UCDP, Gephi, SNAP and KONECT"


def start(access: Access) -> list[Component]:
    offer: Component = html.P(routes.UPLOADS_OFF, className="lead")
    if access.allows_uploads:
        most = f"{store.max_upload() / 1024**2:,.0f} MB"
        parts = [
            html.Strong("Drop files here"),
            html.Span("Any table with a date, a source and a target"),
            action("Choose files", "chooseFiles", "button primary"),
            html.P(f"{_FORMATS}, packed or not, up to {most}. Files from {_LAYOUTS} are recognised."),
        ]
        offer = html.Div(parts, className="drop")
    rows = [_row(upload, access) for upload in store.owned_by(routes.secret())]
    privacy = html.P(
        "Anyone with the link can open an upload. Only this browser lists it, or can change or delete it.",
        className="hint",
    )
    if not rows:
        return [offer, privacy]
    return [offer, html.H3("Your uploads"), html.Ul(rows, className="listing whole"), privacy]


def _row(upload: Upload, access: Access) -> Component:
    files = upload.files[0].name if len(upload.files) == 1 else counted(len(upload.files), "file")
    size = size_in_words(sum(file.size for file in upload.files))
    verb = "uploaded" if upload.updated == upload.created else "updated"
    about = f"{files}, {size}, {verb} {upload.updated[:10]} at {upload.updated[11:16]} UTC"
    labels = {"editUpload": "Change"} if access.allows_uploads else {}
    buttons = [
        action(
            label,
            name,
            "button small",
            data_id=upload.id,
            data_title=upload.title,
            aria_label=f"{label} {upload.title}",
        )
        for name, label in (labels | {"deleteUpload": "Delete"}).items()
    ]
    return html.Li(
        [html.Span([controls.link(upload.title, routes.query_of(upload)), html.Em(about)]), *buttons]
    )
