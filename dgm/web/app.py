"""Builds the Dash app."""

import os
from collections.abc import Sequence
from typing import Any

from dash import Dash
from flask import Flask, request

from dgm import folders
from dgm.events.reading.options import Options
from dgm.web import delivery, downloads, feed
from dgm.web.access import Access
from dgm.web.backend import limits
from dgm.web.backend.catalogue import Catalogue
from dgm.web.backend.service import Backend
from dgm.web.page import digest, drawing, layout, side, status, upload
from dgm.web.uploads import housekeeping, routes, store
from dgm.web.view import View

MAX_REQUEST = 1024**2


class _App(Dash):
    def interpolate_index(self, *parts: Any, **named: Any) -> str:
        """The page starts out dark or presenting if its link says so, before any script has run."""
        view = View.parse(request.query_string.decode(errors="replace"))[0]
        index: str = super().interpolate_index(*parts, **named)  # type: ignore[no-untyped-call]
        index = index.replace('class=""', f'class="{" ".join(status.modes(view))}"', 1)
        return index.replace("</head>", f"{feed.announcement(view)}</head>", 1)


def create_app(
    sources: Sequence[str] = (), options: Options | None = None, access: Access | None = None
) -> Dash:
    access = access or Access.under_another_server()
    server = Flask("dgm", static_folder=None)
    server.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST  # uploads raise it for themselves
    access.install(server)
    backend = Backend(Catalogue(sources, options, store.find_source), limits.open_store())
    server.extensions |= {"dgm": backend, "dgm.access": access}
    app = _App(
        server=server,  # type: ignore[arg-type]
        title="dgm",
        routes_pathname_prefix="/",
        requests_pathname_prefix=f"/{prefix}/"
        if (prefix := os.environ.get("DGM_URL_PREFIX", "").strip("/"))
        else "/",
        update_title=None,
        assets_folder=str(folders.ASSETS),
        assets_ignore=r".*\.js",  # they are modules, which the index loads itself
        index_string=layout.INDEX,
        health_endpoint="health",
        add_log_handler=False,
        shared_storage=None,
        enable_mcp=False,
    )
    app.layout = layout.page(backend.catalogue)
    drawing.register(server, backend)
    side.register(server, backend)
    digest.register(server, backend)
    feed.register(server, backend, app.config.requests_pathname_prefix)
    upload.register(server, backend, access)
    routes.register(server, backend, access)
    housekeeping.register(server, backend)
    downloads.register(server, backend)
    delivery.install(app)
    return app
