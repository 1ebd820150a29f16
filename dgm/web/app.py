"""Builds the Dash app."""

import os

from dash import Dash
from flask import Flask
from flask_caching import Cache

from dgm import folders
from dgm.web import delivery, downloads
from dgm.web.backend.catalogue import Catalogue
from dgm.web.backend.service import Backend
from dgm.web.backend.shelf import Shelf
from dgm.web.page import drawing, layout, side

_CACHE_MEGABYTES = 8192


def create_app(source: str | None = None) -> Dash:
    server = Flask("dgm", static_folder=None)
    cache = Cache(
        server,
        with_jinja2_ext=False,
        config={
            "CACHE_TYPE": "dgm.web.backend.disk.BoundedDiskCache",
            "CACHE_DIR": str(folders.private("cache")),
            "CACHE_MAX_BYTES": int(float(os.environ.get("DGM_CACHE_MB", _CACHE_MEGABYTES)) * 1024**2),
        },
    )
    backend = Backend(Catalogue(source), Shelf(server.extensions["cache"][cache]))
    server.extensions["dgm"] = backend
    app = Dash(
        server=server,  # type: ignore[arg-type]
        title="dgm",
        update_title=None,
        assets_folder=str(folders.ASSETS),
        index_string=layout.INDEX,
        health_endpoint="health",
        add_log_handler=False,
        shared_storage=None,
        enable_mcp=False,
    )
    app.layout = layout.page(backend.catalogue)
    drawing.register(app, backend)
    side.register(app, backend)
    downloads.register(server, backend)
    delivery.install(app)
    return app
