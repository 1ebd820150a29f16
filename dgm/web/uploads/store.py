"""Uploads on disk, under DGM_HOME/uploads/ID.

Files arrive first, as a draft or as a batch beside an upload's own, and are never altered. They count once
manifest.json names them. That is written in one atomic step, under a lock that all servers share.
"""

import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import IO

import orjson
from filelock import FileLock

from dgm import folders
from dgm.errors import DataUnavailableError, InputError, LimitError
from dgm.events.reading.options import Options, megabytes
from dgm.web.backend.tasks import Source
from dgm.web.uploads.records import StoredFile, Upload, decoded, encoded, hashed, root

MAX_TITLE = 120
MAX_FILES = 1000
CHANGED_MEANWHILE = "this upload was changed from elsewhere meanwhile; check it again before you save"
_DRAFT, _MANIFEST, _DELETED = "draft.json", "manifest.json", "deleted.json"
_BATCH = "[0-9a-f]{16}"
_WRITTEN_HERE = re.compile(rf"\d+|{_BATCH}-\d+|[0-9a-f]{{8}}\.tmp|draft\.json")
_DRAFTS_LAST_SECONDS = 6 * 3600

Sent = Sequence[tuple[str, IO[bytes]]]  # each file's name and content


def max_upload() -> int:
    return megabytes("DGM_UPLOAD_MB", 1024)


def max_storage() -> int:
    return megabytes("DGM_STORAGE_MB", 20 * 1024)


def is_id(text: str) -> bool:
    return bool(re.fullmatch("u-[0-9a-f]{32}", text))


def receive(files: Sent, size: int, secret: str) -> Upload:
    """A draft. `size` is at least that of all the files."""
    folder = root() / f"u-{secrets.token_hex(16)}"
    try:
        with _lock():  # so that two uploads cannot both take the last of the room
            check_room(size)
            folder.mkdir()
            saved, now = _save(files, folder, ""), _now()
            return _write(Upload(folder.name, "", now, now, hashed(secret), saved, Options(), is_draft=True))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def receive_batch(upload: Upload, files: Sent, size: int) -> str:
    """Files that wait to become part of `upload`. Gives the batch's id."""
    batch = secrets.token_hex(8)
    with _lock():
        check_room(size)
        try:
            saved = _save(files, _current(upload).folder, f"{batch}-")
            _write_whole(upload.folder / f"{batch}.batch", orjson.dumps(saved))
        finally:
            _remove_unlisted(upload.id)
    return batch


def files_of_batch(upload: Upload, batch: str) -> list[StoredFile]:
    with suppress(FileNotFoundError):
        if re.fullmatch(_BATCH, batch):
            return _listed_in(upload.folder / f"{batch}.batch")
    raise InputError("the new files are no longer waiting; if the upload does not list them, add them again")


def drop_batches(upload: Upload, batches: Iterable[str]) -> None:
    with _lock():
        _drop_batches(upload, batches)


def check_size(size: int) -> None:
    if size > max_upload():
        raise LimitError(
            f"an upload can be up to {max_upload() / 1024**2:,.0f} MB; try it zipped, or with dgm serve FILE"
        )


def check_room(size: int) -> None:
    check_size(size)
    used = 0
    for folder in _folders():
        with suppress(FileNotFoundError):
            used += sum(path.stat().st_size for path in folder.iterdir())
    if used + size > max_storage():
        raise LimitError(
            f"this server's {max_storage() / 1024**2:,.0f} MB for uploads are used up; delete one first"
        )
    if size > shutil.disk_usage(folders.private("uploads")).free:
        raise LimitError("the server's disk has no room for these files")


def keep(
    upload: Upload,
    title: str,
    options: Options,
    files: Sequence[StoredFile] | None = None,
    batches: Iterable[str] = (),
) -> Upload:
    """Saves a draft or a change, unless another change came first. `files` are its own or of `batches`."""
    if len(title) > MAX_TITLE:
        raise LimitError(f"a title can have up to {MAX_TITLE} characters")
    with _lock():
        current, files = _current(upload), upload.files if files is None else tuple(files)
        is_whole = all((upload.folder / file.stored).exists() for file in files)
        if (current.state, current.is_draft) != (upload.state, upload.is_draft) or not is_whole:
            raise InputError(CHANGED_MEANWHILE)
        title = current.title if title == upload.title else free_title(upload, title)
        updated = current.updated if files == current.files else _now()
        kept = _write(
            replace(current, title=title, updated=updated, files=files, options=options, is_draft=False)
        )
        _drop_batches(kept, batches)
    return kept


def free_title(upload: Upload, title: str) -> str:
    """Numbered, if its owner has another upload of that title."""
    taken = {other.title for other in _kept() if other.owner == upload.owner and other.id != upload.id}
    if title not in taken:
        return title
    numbered = (f"{title[: MAX_TITLE - len(f' ({number})')]} ({number})" for number in count(2))
    return next(other for other in numbered if other not in taken)


def find(upload_id: str, *, drafts: bool = False) -> Upload | None:
    if not is_id(upload_id):
        return None
    for name in (_MANIFEST, _DRAFT) if drafts else (_MANIFEST,):
        with suppress(FileNotFoundError):
            return decoded(upload_id, (root() / upload_id / name).read_bytes(), is_draft=name == _DRAFT)
    return None


def find_source(upload_id: str) -> Source | None:
    upload = find(upload_id)
    return upload.served if upload else None


def owned_by(secret: str | None) -> list[Upload]:
    owned = [upload for upload in _kept() if upload.belongs_to(secret)] if secret else []
    return sorted(owned, key=lambda upload: upload.updated, reverse=True)


def waiting_files(upload: Upload) -> list[StoredFile]:
    files = []
    for path in upload.folder.glob("*.batch"):
        with suppress(FileNotFoundError):
            files += _listed_in(path)
    return files


def delete(upload: Upload) -> None:
    """Its record is renamed first, so that it is never seen in part and the rest can be removed later."""
    with _lock():
        if upload.is_draft and (upload.folder / _MANIFEST).exists():  # it has been kept meanwhile
            return
        for name in (_DRAFT, _MANIFEST):
            with suppress(FileNotFoundError):
                (upload.folder / name).replace(upload.folder / _DELETED)
        with suppress(OSError):  # Windows keeps a file that a helper is still reading
            _remove(upload.folder)


def was_removed(name: str) -> bool:
    """Whether this is the id of an upload that is no longer here."""
    return is_id(name) and not any((root() / name / record).exists() for record in (_DRAFT, _MANIFEST))


def remove_abandoned() -> None:
    """Old drafts and batches, and whatever a deletion or a killed server left."""
    for folder in _folders():
        with suppress(OSError), _lock():
            if (folder / _DELETED).exists() or (_is_old(folder) and not (folder / _MANIFEST).exists()):
                _remove(folder)
            else:
                for batch in filter(_is_old, list(folder.glob("*.batch"))):
                    batch.unlink()
                _remove_unlisted(folder.name)


def _lock() -> FileLock:
    return FileLock(folders.private("uploads") / "lock")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _is_old(path: Path) -> bool:
    return path.stat().st_mtime < time.time() - _DRAFTS_LAST_SECONDS


def _folders() -> Iterator[Path]:
    return root().glob("u-*")


def _kept() -> Iterator[Upload]:
    for folder in _folders():
        with suppress(DataUnavailableError):
            if upload := find(folder.name):
                yield upload


def _current(upload: Upload) -> Upload:
    if (current := find(upload.id, drafts=True)) is None:
        raise InputError("this upload has been deleted")
    return current


def _listed_in(batch: Path) -> list[StoredFile]:
    return [StoredFile(**file) for file in orjson.loads(batch.read_bytes())]


def _drop_batches(upload: Upload, batches: Iterable[str]) -> None:
    for batch in batches:
        with suppress(OSError):
            if re.fullmatch(_BATCH, batch):
                (upload.folder / f"{batch}.batch").unlink()
    _remove_unlisted(upload.id)


def _remove_unlisted(upload_id: str) -> None:
    """Under the lock. What cannot go now goes in a later sweep; without a sound record, nothing goes."""
    with suppress(OSError, ValueError, DataUnavailableError):
        if upload := find(upload_id):
            listed = {file.stored for file in (*upload.files, *waiting_files(upload))}
            for path in list(upload.folder.iterdir()):
                if _WRITTEN_HERE.fullmatch(path.name) and path.name not in listed:
                    path.unlink()


def _remove(folder: Path) -> None:
    for path in sorted(folder.iterdir(), key=lambda path: path.name == _DELETED):
        path.unlink(missing_ok=True)
    folder.rmdir()


def _save(files: Sent, folder: Path, prefix: str) -> tuple[StoredFile, ...]:
    saved = []
    for number, (name, content) in enumerate(files):
        path, digest = folder / f"{prefix}{number}", hashlib.sha256()
        with path.open("wb") as file:
            while block := content.read(1024**2):
                digest.update(block)
                file.write(block)
            _flush(file)
        saved.append(StoredFile(name[-255:], path.stat().st_size, digest.hexdigest(), path.name))
    return tuple(saved)


def _write(upload: Upload) -> Upload:
    _write_whole(upload.folder / (_DRAFT if upload.is_draft else _MANIFEST), encoded(upload))
    return upload


def _write_whole(path: Path, content: bytes) -> None:
    temporary = path.with_name(f"{secrets.token_hex(4)}.tmp")
    try:
        with temporary.open("wb") as file:
            file.write(content)
            _flush(file)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    # The rename must reach the disk before files that it outdates are removed. Windows opens no folder.
    with suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _flush(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())
