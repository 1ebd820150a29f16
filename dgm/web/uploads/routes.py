"""Receiving, changing and deleting uploads. The uploader is known by a cookie, never by the link."""

import secrets

from flask import Blueprint, Flask, Response, abort, jsonify, request
from werkzeug.exceptions import RequestEntityTooLarge

from dgm.errors import InputError, LimitError
from dgm.web.access import Access, came_by_https
from dgm.web.backend.service import Backend
from dgm.web.uploads import store
from dgm.web.uploads.proposals import propose
from dgm.web.uploads.records import Upload
from dgm.web.uploads.trial import try_out
from dgm.web.view import View

UPLOADS_OFF = "Uploads are off on this server. Its operator can turn them on with --uploads or DGM_UPLOADS=1."
FORM_OVERHEAD = 1024**2
_COOKIE = "dgm_uploader"
_COOKIE_SECONDS = 400 * 86_400  # the most that browsers allow; each visit renews it


def secret() -> str | None:
    return request.cookies.get(_COOKIE)


def own_upload(upload_id: str) -> Upload:
    upload = store.find(upload_id, drafts=True)
    if upload is None or not upload.belongs_to(secret()):
        raise InputError("this browser has no such upload")
    return upload


def query_of(upload: Upload) -> str:
    return View(data=upload.id).changed({"level": upload.options.level}).query()


def discard(upload: Upload, backend: Backend) -> None:
    store.delete(upload)
    if store.was_removed(upload.id):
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

    @uploads.get("/uploads/<upload_id>/owned")
    def is_owned(upload_id: str) -> Response:
        upload = store.find(upload_id)
        return jsonify(bool(upload and upload.belongs_to(secret())))

    @uploads.post("/uploads")
    def receive() -> Response:
        _check_allowed(access)
        owner = secret() or secrets.token_urlsafe(32)
        return _with_cookie(jsonify(id=store.receive(*_sent_files(), owner).id), owner)

    @uploads.post("/uploads/<upload_id>/batches")
    def receive_batch(upload_id: str) -> Response:
        _check_allowed(access)
        return jsonify(id=store.receive_batch(own_upload(upload_id), *_sent_files()))

    @uploads.delete("/uploads/<upload_id>/batches/<batch>")
    def drop_batch(upload_id: str, batch: str) -> Response:
        store.drop_batches(own_upload(upload_id), [batch])
        return jsonify()

    @uploads.put("/uploads/<upload_id>")
    def keep(upload_id: str) -> Response:
        _check_allowed(access)
        upload, chosen = own_upload(upload_id), request.get_json()
        if not upload.is_draft and chosen.get("state") != upload.state:  # as the dialog showed it
            raise InputError(store.CHANGED_MEANWHILE)
        proposal = propose(upload, chosen)
        trial = try_out(proposal, backend)
        if trial.refusal:
            raise trial.refusal
        title = proposal.title or (trial.events.origin.title if trial.events else "")
        kept = store.keep(upload, title, trial.options, proposal.files, proposal.batches)
        return jsonify(query=query_of(kept))

    @uploads.delete("/uploads/<upload_id>")
    def delete(upload_id: str) -> Response:
        upload = own_upload(upload_id)
        if upload.is_draft or "draft" not in request.args:
            discard(upload, backend)
        return jsonify()

    server.register_blueprint(uploads)


def _sent_files() -> tuple[store.Sent, int]:
    """With their size in all."""
    request.max_content_length = store.max_upload() + FORM_OVERHEAD
    request.max_form_parts = store.MAX_FILES
    store.check_room((request.content_length or 0) - FORM_OVERHEAD)
    try:
        files = [(file.filename or "file", file.stream) for file in request.files.getlist("files")]
    except RequestEntityTooLarge:
        raise LimitError(f"an upload can have up to {store.MAX_FILES:,} files; zip them") from None
    if not files:
        raise InputError("no files were sent")
    return files, sum(stream.seek(0, 2) - stream.seek(0) for _, stream in files)


def _check_allowed(access: Access) -> None:
    if not access.allows_uploads:
        raise InputError(UPLOADS_OFF)


def _with_cookie(response: Response, value: str) -> Response:
    response.set_cookie(
        _COOKIE, value, _COOKIE_SECONDS, httponly=True, samesite="Lax", secure=came_by_https()
    )
    return response
