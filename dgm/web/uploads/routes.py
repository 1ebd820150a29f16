"""Receiving, keeping and deleting uploads. The uploader is known by a cookie, never by the link."""

import secrets
from typing import Any

from flask import Blueprint, Flask, Response, abort, jsonify, request
from werkzeug.exceptions import RequestEntityTooLarge

from dgm.analysis.limits import check_fittable
from dgm.errors import InputError, LimitError
from dgm.events.reading.options import Options
from dgm.web.access import Access, came_by_https
from dgm.web.backend.service import Backend
from dgm.web.uploads import store
from dgm.web.view import View

UPLOADS_OFF = "Uploads are off on this server. Its operator can turn them on with --uploads or DGM_UPLOADS=1."
FORM_OVERHEAD = 1024**2
_COOKIE = "dgm_uploader"
_COOKIE_SECONDS = 400 * 86_400  # the most that browsers allow; each visit renews it
_CHOOSABLE = (
    "date",
    "source",
    "target",
    "type_column",
    "date_format",
    "coding",
    "encoding",
    "since",
    "until",
)


def secret() -> str | None:
    return request.cookies.get(_COOKIE)


def own_upload(upload_id: str) -> store.Upload:
    upload = store.find(upload_id, drafts=True)
    if upload is None or not upload.belongs_to(secret()):
        raise InputError("this browser has no such upload")
    return upload


def options_of(chosen: dict[str, Any]) -> Options:
    texts: dict[str, Any] = {name: str(chosen[name]).strip()[:200] for name in _CHOOSABLE if chosen.get(name)}
    return Options(
        undirected={"undirected": True, "directed": False}.get(str(chosen.get("direction"))), **texts
    )


def discard(upload: store.Upload, backend: Backend) -> None:
    store.delete(upload)
    backend.store.forget(upload.id)


def register(server: Flask, backend: Backend, access: Access) -> None:
    uploads = Blueprint("uploads", __name__)

    @uploads.before_request
    def only_from_this_page() -> None:
        # Another site's form cannot set a header, and its scripts may not.
        if request.headers.get("X-Requested-With") != "dgm":
            abort(403)

    @uploads.errorhandler(OSError)
    def not_stored(error: OSError) -> tuple[Response, int]:
        return jsonify(error=f"The server could not store the upload ({error.strerror})."), 422

    @server.after_request
    def renew_cookie(response: Response) -> Response:
        return _with_cookie(response, known) if request.path == "/" and (known := secret()) else response

    @uploads.get("/uploads/room")
    def room() -> Response:
        """Asked first, so that a refusal comes before the bytes are sent."""
        _check_allowed(access)
        store.check_room(request.args.get("bytes", 0, type=int))
        backend.jobs.warm_up("reading")
        return jsonify()

    @uploads.post("/uploads")
    def receive() -> Response:
        _check_allowed(access)
        size = request.content_length or 0
        request.max_content_length = store.max_upload() + FORM_OVERHEAD
        request.max_form_parts = store.MAX_FILES
        try:
            store.check_room(size - FORM_OVERHEAD)
            files = [(file.filename or "file", file.stream) for file in request.files.getlist("files")]
            if not files:
                raise InputError("no files were sent")
            owner = secret() or secrets.token_urlsafe(32)
            size = sum(stream.seek(0, 2) - stream.seek(0) for _, stream in files)
            return _with_cookie(jsonify(id=store.receive(files, size, owner).id), owner)
        except RequestEntityTooLarge:
            raise LimitError(f"an upload can have up to {store.MAX_FILES:,} files; zip them") from None

    @uploads.put("/uploads/<upload_id>")
    def keep(upload_id: str) -> Response:
        _check_allowed(access)
        draft, chosen = own_upload(upload_id), request.get_json()
        options = options_of(chosen)
        events = backend.log(draft.source(options)).events
        check_fittable(events)
        store.keep(draft, str(chosen.get("title") or "").strip() or events.origin.title, options)
        return jsonify(query=View(data=draft.id).query())

    @uploads.delete("/uploads/<upload_id>")
    def delete(upload_id: str) -> Response:
        upload = own_upload(upload_id)
        if upload.is_draft or "draft" not in request.args:
            discard(upload, backend)
        return jsonify()

    server.register_blueprint(uploads)


def _check_allowed(access: Access) -> None:
    if not access.allows_uploads:
        raise InputError(UPLOADS_OFF)


def _with_cookie(response: Response, value: str) -> Response:
    response.set_cookie(
        _COOKIE, value, _COOKIE_SECONDS, httponly=True, samesite="Lax", secure=came_by_https()
    )
    return response
