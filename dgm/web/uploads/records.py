"""What is known of an upload, and how that is written down (docs/serving.md gives the format)."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import orjson

from dgm import folders
from dgm.errors import DataUnavailableError
from dgm.events.reading.containers import File
from dgm.events.reading.options import Options, StoredOptions
from dgm.parameters import parameters_of
from dgm.web.backend.tasks import Source

FORMAT = 2
# Format 1 has no settings. These were the defaults when it was written, and its links rely on them.
_FORMAT_1_SETTINGS = {"method": "filter", "restart": "at-once"}


@dataclass(frozen=True)
class StoredFile:
    name: str  # as the user knows it
    size: int
    sha256: str
    stored: str  # its name in the upload's folder, which no other file ever has there


@dataclass(frozen=True)
class Upload:
    id: str
    title: str
    created: str
    updated: str
    owner: str  # the hash of the uploader's secret
    files: tuple[StoredFile, ...]  # where two have one event, the later counts
    options: Options
    is_draft: bool
    settings: dict[str, str] = field(default_factory=dict)  # where a link gives none

    @property
    def folder(self) -> Path:
        return root() / self.id

    @property
    def state(self) -> str:
        """Changes with the files, and with how they are read."""
        return hashed(repr((self.files, self.options)))

    def belongs_to(self, secret: str | None) -> bool:
        return bool(secret) and secrets.compare_digest(self.owner, hashed(secret or ""))

    def source(self, options: Options) -> Source:
        """Its files, to be read with these options."""
        files = tuple(File(file.name, self.folder / file.stored) for file in self.files)
        return Source(self.id, content_hashes(self.files)[-1], options, files, self.title, self.settings)

    @property
    def served(self) -> Source:
        """The level is left to the link, so that the page can change it."""
        return self.source(replace(self.options, level=None))


def root() -> Path:
    return folders.home() / "uploads"


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def content_hashes(files: Sequence[StoredFile]) -> list[str]:
    """Of none of the files, of the first, of the first two, and so on."""
    hashes = [""]
    for file in files:
        hashes.append(hashed(hashes[-1] + file.stored + file.sha256))
    return hashes


def encoded(upload: Upload) -> bytes:
    options = {
        name: parameter.texts(value) if parameter.many else value
        for name, parameter in parameters_of(Options).items()
        if (value := getattr(upload.options, name)) not in (None, ())
    }
    fields = {name: value for name, value in asdict(upload).items() if name not in ("id", "is_draft")}
    fields |= {"options": options, "lenient": isinstance(upload.options, StoredOptions)}
    return orjson.dumps({"format": FORMAT, **fields}, option=orjson.OPT_INDENT_2)


def decoded(upload_id: str, record: bytes, *, is_draft: bool) -> Upload:
    try:
        fields = orjson.loads(record)
        if (version := fields.pop("format")) > FORMAT:
            raise DataUnavailableError("This upload was stored by a newer version of dgm.")
        if version == 1:
            fields = _from_format_1(fields)
        declared = parameters_of(Options)
        options = {
            name: declared[name].read(name, value) if declared[name].many else value
            for name, value in fields["options"].items()
        }
        fields["options"] = (StoredOptions if fields.pop("lenient") else Options)(**options)
        fields["files"] = tuple(StoredFile(**file) for file in fields["files"])
        return Upload(id=upload_id, **fields, is_draft=is_draft)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise DataUnavailableError("This upload's record on the server is damaged.") from None


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """No file moves, so on disk the migration is one rename: that of the owner's first change."""
    files = [file | {"stored": str(number)} for number, file in enumerate(fields["files"])]
    return fields | {
        "updated": fields["created"],
        "files": files,
        "settings": _FORMAT_1_SETTINGS,
        "lenient": True,
    }
