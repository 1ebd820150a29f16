"""The events of a source. Each of its files is read once, and what it holds is kept by its content."""

import hashlib
import json
import logging
import shutil
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from xxhash import xxh3_128

from dgm.analysis.history import EventLog
from dgm.errors import DgmError, InputError
from dgm.events.loading import load, load_files
from dgm.events.reading.containers import File
from dgm.events.reading.options import Options
from dgm.events.reading.pieces import Piece, PieceReader, for_pieces
from dgm.events.reading.sources import Opened
from dgm.web.backend.result_store import ResultStore
from dgm.web.backend.tasks import Source, key_of, log_task
from dgm.web.backend.versions import Version, stamp_of

_IN_HAND = "in hand"  # a file in a helper's scratch folder, which says what it is reading


class ChangedError(DgmError):
    """A file is no longer as it was, and what it held has not been kept."""

    @classmethod
    def of(cls, file: File) -> "ChangedError":
        return cls(f"{file.name} has changed, and can no longer be read as it was")


class NotReadError(Exception):
    """The events are not in the store, and this process may not read them."""


class SourceReader:
    """For one job on one source. Only a helper, which has a `scratch` folder, may read files."""

    def __init__(self, store: ResultStore, source: Source, scratch: Path | None) -> None:
        self.store, self._source, self._scratch = store, source, scratch
        self._pieces: dict[str, Piece] = {}
        self._held = ExitStack()

    def close(self) -> None:
        self._held.close()

    def log(self) -> EventLog:
        log: EventLog | None = self.store.get(log_task(self._source).key)
        if log is None and self._scratch is None:
            raise NotReadError
        return log or self.read(self._source)

    def read(self, source: Source) -> EventLog:
        if not source.files:
            return EventLog.of(load(source.name, source.options))
        versions = source.versions or [version_of(file) for file in source.files]

        def opened(files: Sequence[File], options: Options) -> Generator[Opened, None, None]:
            for version in versions:
                yield from self.piece(version, options, alone=len(files) == 1)

        return EventLog.of(load_files(source.files, source.options, opened))

    def piece(self, version: Version, options: Options, *, alone: bool, copy: File | None = None) -> Piece:
        """What the file held. It is read, from `copy` if there is one, only if that has not been kept."""
        options = for_pieces(options)
        key = key_of(
            self._source.name, version.file.path.name, version.file.name, version.digest, options, alone
        )
        if (piece := self._pieces.get(key) or self.store.peek(key)) is None:
            with self._in_hand(key, version.file):
                if copy:
                    piece = self._reader.read(copy, options, alone=alone)
                else:
                    piece = self._read(version, options, alone)
            self.store.write(key, piece, make_room=False)  # the result that it goes into sees to that
        self._pieces[key] = piece
        return piece

    def snapshot(self, file: File, *, alone: bool) -> Version:
        """For a file that is written to more often than it can be read."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            copy = File(file.name, shutil.copyfile(file.path, Path(folder) / "copy"))
            version = version_of(copy)._replace(file=file)
            self.piece(version, self._source.options, alone=alone, copy=copy)
        return version

    @contextmanager
    def _in_hand(self, key: str, file: File) -> Iterator[None]:
        """However a reader fails on this file, it is the file that is blamed, and not the others."""
        assert self._scratch
        with suppress(OSError):
            (self._scratch / _IN_HAND).write_text(json.dumps([key, file.name]))
        try:
            yield
        except (DgmError, OSError, MemoryError):
            raise
        except Exception as error:
            logging.getLogger(__name__).exception("%r could not be read", file.name)
            raise InputError(f"{file.name} cannot be read ({type(error).__name__})") from None
        finally:
            (self._scratch / _IN_HAND).unlink(missing_ok=True)

    @cached_property
    def _reader(self) -> PieceReader:
        return PieceReader(
            Path(self._held.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        )

    def _read(self, version: Version, options: Options, alone: bool) -> Piece:
        """Nothing may be kept under a digest that is not of what was read."""
        file, stamp = version.file, stamp_of(version.file.path)
        if stamp != version.stamp and (stamp is None or version_of(file).digest != version.digest):
            raise ChangedError.of(file)
        try:
            return self._reader.read(file, options, alone=alone)
        finally:
            if stamp_of(file.path) != stamp:
                raise ChangedError.of(file)


def blame_file(store: ResultStore, scratch: Path) -> bool:
    """After a helper's crash: whether it was reading a file, which from now on is refused unread."""
    try:
        key, name = json.loads((scratch / _IN_HAND).read_text())
        (scratch / _IN_HAND).unlink()
    except (OSError, ValueError):
        return False
    cause = f"{name} crashed the reader, so it may be damaged or too large; try saving it again, as CSV"
    return store.write(key, [Opened(name, [], InputError(cause))])


def version_of(file: File) -> Version:
    if (stamp := stamp_of(file.path)) is None:
        raise ChangedError.of(file)
    with file.path.open("rb") as content:
        return Version(file, stamp, hashlib.file_digest(content, xxh3_128).hexdigest())
