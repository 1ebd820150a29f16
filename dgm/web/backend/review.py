"""Which of a source's files count. A bad one is named and left out, or counts as it was when it was good."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from dgm.analysis.history import EventLog
from dgm.errors import InputError
from dgm.events.reading.containers import File
from dgm.events.reading.pieces import check_piece, is_cut_off
from dgm.web.backend.source_reader import ChangedError, SourceReader, version_of
from dgm.web.backend.tasks import Source, Task, log_task
from dgm.web.backend.versions import Version, stamp_of

_FEWEST_ROWS = 2  # of a table that may be there for a purpose of its own, such as a list of actors


@dataclass(frozen=True)
class Edition:
    """The files that count, in one state of a source."""

    offered: str  # names that state
    content_hash: str
    versions: tuple[Version, ...]
    faults: tuple[str, ...] = ()

    @cached_property
    def files(self) -> tuple[File, ...]:
        return tuple(version.file for version in self.versions)

    def of(self, offered: Source) -> Source:
        return replace(
            offered,
            content_hash=self.content_hash,
            files=self.files,
            versions=self.versions,
            faults=offered.faults + self.faults,
        )


def review_task(offered: Source, before: Edition | None) -> Task[Edition]:
    """The task's source has the files on offer, and the versions that counted before."""
    source = replace(offered, versions=before.versions if before else ())
    activity = "Reading the new files" if before else "Reading the events"
    after = before.offered + before.content_hash if before else None
    return Task(review_files, activity, source, after=after)


def review_files(source: Source, source_reader: SourceReader) -> Edition:
    return _Review(source, source_reader).edition()


@dataclass
class _Candidate:
    file: File
    earlier: Version | None
    offered: Version | None = None
    version: Version | None = None  # that counts: one of those two, or none
    fault: str = ""

    @property
    def is_new(self) -> bool:
        return self.version is not None and (
            self.earlier is None or self.earlier.digest != self.version.digest
        )


class _Review:
    def __init__(self, source: Source, source_reader: SourceReader) -> None:
        self._source, self._source_reader, self._alone = source, source_reader, len(source.files) == 1
        earlier = dict(zip(_identities(one.file for one in source.versions), source.versions, strict=True))
        self._candidates = [
            _Candidate(file, earlier.get(identity))
            for file, identity in zip(source.files, _identities(source.files), strict=True)
        ]

    def edition(self) -> Edition:
        if not self._source.versions and not self._source.place:  # an upload was checked as a whole
            return Edition("", self._source.content_hash, tuple(map(version_of, self._source.files)))
        for candidate in self._candidates:
            self._examine(candidate)
        log = self._read_what_fits()
        while any(one.is_new for one in self._candidates) and self._refuse_the_unread(log):
            log = self._read_what_fits()
        edition = self._as_it_stands()
        key = log_task(edition.of(self._source)).key
        if self._source_reader.store.get(key) is None:
            self._source_reader.store.write(key, log)
        return edition

    def _examine(self, candidate: _Candidate) -> None:
        file, earlier, options = candidate.file, candidate.earlier, self._source.options
        try:
            is_untouched = earlier and earlier.stamp == stamp_of(file.path)
            version = earlier._replace(file=file) if earlier and is_untouched else version_of(file)
            candidate.version = candidate.offered = version
            if not candidate.is_new:
                return
            try:
                piece = self._source_reader.piece(version, options, alone=self._alone)
            except ChangedError:
                candidate.version = candidate.offered = self._source_reader.snapshot(file, alone=self._alone)
                piece = self._source_reader.piece(candidate.version, options, alone=self._alone)
            check_piece(piece, options)
            if self._source.versions and is_cut_off(file, piece):
                raise InputError(f"{file.name} ends in the middle of a line, so it seems half written")
        except ChangedError:
            self._refuse(candidate, f"{file.name} is no longer there")
        except InputError as error:
            self._refuse(candidate, error.cause, error)
        except OSError as error:
            if os.access(file.path, os.R_OK):  # the disk's fault, not the file's
                raise
            self._refuse(candidate, f"{file.name} cannot be opened ({error.strerror})")

    def _refuse(self, candidate: _Candidate, cause: str, error: InputError | None = None) -> None:
        name, candidate.version = candidate.file.name, self._if_kept(candidate.earlier)
        outcome = "It counts as it was before." if candidate.version else "It is left out."
        candidate.fault = f"{cause if cause.startswith(name) else f'{name}: {cause}'}. {outcome}"
        if not any(one.version or not one.fault for one in self._candidates):
            raise error or InputError(cause)

    def _if_kept(self, version: Version | None) -> Version | None:
        try:
            if version:
                self._source_reader.piece(version, self._source.options, alone=self._alone)
        except (ChangedError, InputError, OSError):
            return None
        return version

    def _read_what_fits(self) -> EventLog:
        """Files that are sound on their own may not go together. Those that were there first stay."""
        try:
            return self._read()
        except InputError:
            if not self._source.versions:
                raise
        newcomers = [one for one in self._candidates if one.is_new]
        for candidate in newcomers:
            candidate.version = self._if_kept(candidate.earlier)
        for candidate in newcomers:
            candidate.version = candidate.offered
            try:
                self._read()
            except InputError as error:
                self._refuse(candidate, error.cause, error)
        return self._read()

    def _refuse_the_unread(self, log: EventLog) -> bool:
        """Whether a new file turned out to give no events, or mostly faulty rows."""
        listings = iter(log.events.origin.reading["sheets"])
        counting = [(one, one.version) for one in self._candidates if one.version]
        refused = []
        for candidate, version in counting:
            piece = self._source_reader.piece(version, self._source.options, alone=len(counting) == 1)
            own = list(islice(listings, sum(len(opened.sheets) or 1 for opened in piece)))
            if candidate.is_new and not candidate.file.is_document and (cause := self._why_unread(own)):
                refused.append((candidate, cause))
        for candidate, cause in refused:
            self._refuse(candidate, cause)
        return bool(refused)

    def _why_unread(self, listings: Sequence[dict[str, Any]]) -> str | None:
        if self._source.options.sheet or any(one["copy_of"] for one in listings):
            return None
        if read := [one for one in listings if one["read"]]:
            rows, skipped = (sum(one[count] for one in read) for count in ("rows", "faulty_rows"))
            if self._source.versions and skipped > rows / 2:
                return f"{skipped:,} of its {rows:,} rows lack a readable date, a source or a target"
            return None
        if not self._source.versions and any((one["rows"] or 0) >= _FEWEST_ROWS for one in listings):
            return None
        return str(listings[0]["why"])

    def _read(self) -> EventLog:
        source = self._as_it_stands().of(self._source)
        if not source.files:
            raise InputError("none of the files can be read")
        return self._source_reader.store.get(log_task(source).key) or self._source_reader.read(source)

    def _as_it_stands(self) -> Edition:
        versions = tuple(one.version for one in self._candidates if one.version)
        faults = tuple(one.fault for one in self._candidates if one.fault)
        if not self._source.place and all(
            one.version and one.version is one.offered for one in self._candidates
        ):
            return Edition("", self._source.content_hash, versions)  # its events may have been read already
        contents = repr([(one.file.name, one.digest) for one in versions])
        return Edition("", hashlib.sha256(contents.encode()).hexdigest(), versions, faults)


def _identities(files: Iterable[File]) -> Iterator[tuple[str, int]]:
    """An upload may have several files of one name."""
    seen: Counter[str] = Counter()
    for file in files:
        seen[file.name] += 1
        yield file.name, seen[file.name]
