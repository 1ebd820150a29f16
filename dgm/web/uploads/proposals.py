"""What the dialog asks an upload to become. Nothing is stored until the owner saves it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dgm.errors import InputError
from dgm.events.reading.options import Options
from dgm.parameters import parameters_of
from dgm.web.uploads import store
from dgm.web.uploads.records import StoredFile, Upload

_BLOCK_BYTES = 1024**2


@dataclass(frozen=True)
class Proposal:
    upload: Upload  # as it is stored
    files: tuple[StoredFile, ...]  # that it would have
    texts: dict[str, list[str]]  # by reading option, as a command would give it
    has_own_sheets: bool  # they were ticked for these files, and are not those that were stored
    title: str
    batches: list[str]
    resent: list[StoredFile]  # new files that it has already, by name and content
    clashes: list[tuple[StoredFile, StoredFile]]  # an old and a new file of one name: the owner must choose

    @property
    def added(self) -> list[StoredFile]:
        own = set(self.upload.files)
        return [file for file in self.files if file not in own]

    @property
    def removed(self) -> list[StoredFile]:
        staying = set(self.files)
        return [file for file in self.upload.files if file not in staying]

    def options(self) -> tuple[Options, InputError | None]:
        """Those that can be read, and why the first of the others cannot."""
        values, refusals = {}, []
        for name, parameter in parameters_of(Options).items():
            try:
                value = parameter.read(name, self.texts[name])
                values[name] = getattr(Options, name) if value is None else value
            except InputError as refusal:
                refusals.append(refusal)
        return replace(self.upload.options, **values), next(iter(refusals), None)


def propose(upload: Upload, chosen: Mapping[str, Any]) -> Proposal:
    """`chosen` holds what differs from `upload`: reading options, and these.

    title: its new title.
    batches: the ids of files that wait.
    remove: the stored names of files to leave out, old or new.
    beside: those of new files that are kept beside an old one of the same name.
    """
    batches, remove = _texts(chosen.get("batches")), set(_texts(chosen.get("remove")))
    beside = set(_texts(chosen.get("beside")))
    sent = [file for batch in dict.fromkeys(batches) for file in store.files_of_batch(upload, batch)]
    sent = [file for file in sent if file.stored not in remove and file not in upload.files]
    leaving = [file for file in upload.files if file.stored in remove]
    files, resent, clashes = list(upload.files), [], []
    for new in sent:
        namesakes = [old for old in files if old.name == new.name and old.stored not in remove]
        if any(old.sha256 == new.sha256 for old in namesakes):
            resent.append(new)
        elif old := _outdated_by(new, namesakes, leaving, upload, is_only=len(sent) == 1):
            files[files.index(old)] = new
            leaving = [other for other in leaving if other != old]
        else:
            files.append(new)
            if namesakes and new.stored not in beside:
                clashes.append((namesakes[-1], new))
    texts = {
        name: _texts(chosen[name]) if name in chosen else parameter.texts(getattr(upload.options, name))
        for name, parameter in parameters_of(Options).items()
    }
    staying = tuple(file for file in files if file.stored not in remove)
    title = " ".join(str(chosen.get("title") or "").split()) or upload.title
    return Proposal(upload, staying, texts, "sheet" in chosen, title, batches, resent, clashes)


def _texts(value: Any) -> list[str]:
    if isinstance(value, list):
        return [str(one) for one in value]
    return [] if value is None else [line.strip() for line in str(value).splitlines() if line.strip()]


def _outdated_by(
    new: StoredFile,
    namesakes: Sequence[StoredFile],
    leaving: Sequence[StoredFile],
    upload: Upload,
    *,
    is_only: bool,
) -> StoredFile | None:
    """The file whose place it takes: one that the owner removes, or one that it only carries on."""
    for old in leaving:
        if old.name == new.name or (is_only and len(leaving) == 1 and not namesakes):
            return old
    return next((old for old in namesakes if _begins_with(upload, new, old)), None)


def _begins_with(upload: Upload, new: StoredFile, old: StoredFile) -> bool:
    if new.size <= old.size:
        return False
    with (
        (upload.folder / new.stored).open("rb") as longer,
        (upload.folder / old.stored).open("rb") as shorter,
    ):
        while block := shorter.read(_BLOCK_BYTES):
            if longer.read(len(block)) != block:
                return False
    return True
