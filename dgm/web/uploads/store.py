"""Uploads on disk, under DGM_HOME/uploads/ID (docs/serving.md gives the format).

The files arrive first, as a draft. Writing manifest.json, in one atomic step, makes it an upload.
"""

import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

import orjson
from filelock import FileLock

from dgm import folders
from dgm.errors import DataUnavailableError, InputError, LimitError
from dgm.events.reading.containers import File
from dgm.events.reading.options import Options, StoredOptions, megabytes
from dgm.web.backend.tasks import Source

FORMAT = 2
# Format 1 has no settings. These were the defaults when it was written, and its links rely on them.
_FORMAT_1_SETTINGS = {"method": "filter", "restart": "at-once"}
MAX_TITLE = 120
MAX_FILES = 1000
_DRAFT, _MANIFEST, _DELETED = "draft.json", "manifest.json", "deleted.json"
_DRAFTS_LAST_SECONDS = 6 * 3600


def max_upload() -> int:
    return megabytes("DGM_UPLOAD_MB", 1024)


def max_storage() -> int:
    return megabytes("DGM_STORAGE_MB", 20 * 1024)


def is_id(text: str) -> bool:
    return bool(re.fullmatch("u-[0-9a-f]{32}", text))


@dataclass(frozen=True)
class Upload:
    id: str
    title: str
    created: str
    owner: str  # the hash of the uploader's secret
    files: list[dict[str, Any]]  # name, size and sha256; the nth is stored as the file "n"
    options: Options
    is_draft: bool
    settings: dict[str, str] = field(default_factory=dict)  # where a link gives none

    def belongs_to(self, secret: str | None) -> bool:
        return bool(secret) and secrets.compare_digest(self.owner, _hashed(secret or ""))

    def source(self, options: Options) -> Source:
        """Its files, to be read with these options."""
        files = tuple(
            File(entry["name"], _root() / self.id / str(number)) for number, entry in enumerate(self.files)
        )
        content_hash = hashlib.sha256(orjson.dumps(self.files)).hexdigest()
        return Source(self.id, content_hash, options, files, self.title, self.settings)


def receive(files: Sequence[tuple[str, IO[bytes]]], size: int, secret: str) -> Upload:
    """`size` is at least that of all the files."""
    folder = folders.private("uploads") / f"u-{secrets.token_hex(16)}"
    try:
        with FileLock(_root() / "lock"):  # so that two uploads cannot both take the last of the room
            check_room(size)
            folder.mkdir()
            entries = [
                _save(name, content, folder / str(number)) for number, (name, content) in enumerate(files)
            ]
        created = datetime.now(UTC).isoformat(timespec="seconds")
        return _write(Upload(folder.name, "", created, _hashed(secret), entries, Options(), is_draft=True))
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def check_room(size: int) -> None:
    if size > max_upload():
        raise LimitError(
            f"an upload can be up to {max_upload() / 1024**2:,.0f} MB; try it zipped, or with dgm serve FILE"
        )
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


def remove_abandoned() -> None:
    """Old drafts, and whatever a deletion or a killed server left of an upload."""
    for folder in _folders():
        with suppress(OSError):
            is_old = folder.stat().st_mtime < time.time() - _DRAFTS_LAST_SECONDS
            if (folder / _DELETED).exists() or (is_old and not (folder / _MANIFEST).exists()):
                _remove(folder)


def was_removed(name: str) -> bool:
    """Whether this is the id of an upload that is no longer here."""
    return is_id(name) and not any((_root() / name / record).exists() for record in (_DRAFT, _MANIFEST))


def keep(draft: Upload, title: str, options: Options) -> Upload:
    if len(title) > MAX_TITLE:
        raise LimitError(f"a title can have up to {MAX_TITLE} characters")
    if not draft.is_draft:
        raise InputError("this upload is already saved, and links rely on it as it is")
    upload = _write(replace(draft, title=title, options=options, is_draft=False))
    (_root() / draft.id / _DRAFT).unlink(missing_ok=True)
    return upload


def find(upload_id: str, *, drafts: bool = False) -> Upload | None:
    if not is_id(upload_id):
        return None
    for name in (_MANIFEST, _DRAFT) if drafts else (_MANIFEST,):
        try:
            fields = orjson.loads((_root() / upload_id / name).read_bytes())
            if (version := fields.pop("format")) > FORMAT:
                raise DataUnavailableError("This upload was stored by a newer version of dgm.")
            if version == 1:
                fields["settings"] = _FORMAT_1_SETTINGS
            options = (StoredOptions if version == 1 else Options)(**fields["options"])
            return Upload(id=upload_id, **fields | {"options": options}, is_draft=name == _DRAFT)
        except FileNotFoundError:
            continue
        except (ValueError, KeyError, TypeError):
            raise DataUnavailableError("This upload's record on the server is damaged.") from None
    return None


def find_source(upload_id: str) -> Source | None:
    upload = find(upload_id)
    return upload.source(upload.options) if upload else None


def owned_by(secret: str | None) -> list[Upload]:
    owned = []
    for folder in _folders() if secret else ():
        with suppress(DataUnavailableError):
            if (upload := find(folder.name)) and upload.belongs_to(secret):
                owned.append(upload)
    return sorted(owned, key=lambda upload: upload.created, reverse=True)


def delete(upload: Upload) -> None:
    """Its record is renamed first, so that it is never seen in part and the rest can be removed later."""
    folder = _root() / upload.id
    for name in (_DRAFT, _MANIFEST):
        with suppress(FileNotFoundError):
            (folder / name).replace(folder / _DELETED)
    with suppress(OSError):  # Windows keeps a file that a helper is still reading
        _remove(folder)


def _remove(folder: Path) -> None:
    for path in sorted(folder.iterdir(), key=lambda path: path.name == _DELETED):
        path.unlink(missing_ok=True)
    folder.rmdir()


def _root() -> Path:
    return folders.home() / "uploads"


def _folders() -> Iterator[Path]:
    return _root().glob("u-*")


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _save(name: str, content: IO[bytes], path: Path) -> dict[str, Any]:
    digest = hashlib.sha256()
    with path.open("wb") as file:
        while block := content.read(1024**2):
            digest.update(block)
            file.write(block)
        _flush(file)
    return {"name": name[-255:], "size": path.stat().st_size, "sha256": digest.hexdigest()}


def _write(upload: Upload) -> Upload:
    fields = {name: value for name, value in asdict(upload).items() if name not in ("id", "is_draft")}
    fields["options"] = {name: value for name, value in fields["options"].items() if value not in (None, ())}
    folder = _root() / upload.id
    temporary = folder / f"{secrets.token_hex(4)}.tmp"
    try:
        with temporary.open("wb") as file:
            file.write(orjson.dumps({"format": FORMAT, **fields}, option=orjson.OPT_INDENT_2))
            _flush(file)
        temporary.replace(folder / (_DRAFT if upload.is_draft else _MANIFEST))
    finally:
        temporary.unlink(missing_ok=True)
    return upload


def _flush(file: IO[bytes]) -> None:
    file.flush()
    os.fsync(file.fileno())
