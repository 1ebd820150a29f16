"""How responses travel: compressed once, and unable to reach any other site."""

import mimetypes
from importlib.metadata import version
from importlib.resources import files

from dash import Dash
from dash.fingerprint import check_fingerprint
from flask import Response, request
from flask_compress import Compress

PLOTLY = f"plotly-{version('plotly')}.js"  # named by its version, so that browsers may keep it
_POLICY = (
    "default-src 'self'; script-src 'self' {hashes}; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'"
)


class _Bundles(dict[str, bytes]):
    """Compressed script bundles. Flask-Compress offers every response; others have an empty key."""

    def set(self, key: str, content: bytes) -> None:
        if not key.endswith(";"):
            self[key] = content


def _bundle_key(_: object) -> str:
    is_bundle = request.path.startswith(("/_dash-component-suites/", f"/{PLOTLY}"))
    return str(check_fingerprint(request.path)[0]) if is_bundle else ""


def install(app: Dash) -> None:
    # Windows takes these from its registry, where they are often wrong, and browsers then refuse the files.
    for suffix, kind in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(kind, suffix)
    server = app.server
    server.config.update(
        COMPRESS_ALGORITHM=["br", "gzip"],
        COMPRESS_BR_LEVEL=5,
        COMPRESS_CACHE_BACKEND=_Bundles,
        COMPRESS_CACHE_KEY=_bundle_key,
    )
    Compress(server)
    policy = _POLICY.format(hashes=" ".join(app.csp_hashes()))

    @server.get(f"/{PLOTLY}")  # type: ignore[untyped-decorator]
    def plotly() -> Response:
        script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
        return Response(
            script, mimetype="text/javascript", headers={"Cache-Control": "max-age=31536000, immutable"}
        )

    @server.after_request  # type: ignore[untyped-decorator]
    def protect(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"  # a link may hold a deck, or the id of an upload
        return response
