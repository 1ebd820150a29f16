"""Where files are dropped, and this browser’s uploads are listed."""

from dash import html
from dash.development.base_component import Component

from dgm.web.access import Access
from dgm.web.page import controls, lists
from dgm.web.page.controls import action
from dgm.web.uploads import routes, store
from dgm.web.view import View


def start(access: Access) -> list[Component]:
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
    if not rows:
        return [offer, privacy]
    return [
        offer,
        html.H3("Your uploads"),
        lists.table(["Title", "Uploaded", "Remove"], rows, "numbers"),
        privacy,
    ]
