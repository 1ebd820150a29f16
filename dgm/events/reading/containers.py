"""From what a user points at (files, folders, archives) to plain files."""

import bz2
import glob
import gzip
import lzma
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from dgm.errors import InputError, LimitError
from dgm.events.reading.options import MAX_FILES, max_unpacked

_COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_NOT_DATA = (".", "~$", "__macosx", "readme", "license", "licence", "meta.", "thumbs.db", "desktop.ini")
_MAX_DEPTH = 3


class File(NamedTuple):
    name: str  # as the user knows it
    path: Path

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


def find_files(sources: Sequence[str | os.PathLike[str]]) -> list[File]:
    found: dict[Path, File] = {}
    for source in sources:
        path = Path(source).expanduser()
        # Windows shells leave wildcards to the program.
        matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
        if not matches:
            raise InputError(f"there is no file, folder or built-in series {os.fspath(source)!r}")
        for match in matches:
            inside = (
                one
                for one in sorted(match.rglob("*"))
                if one.is_file() and _is_data(one.relative_to(match).parts)
            )
            for one in inside if match.is_dir() else [match]:
                found[one.resolve()] = File(one.name, one)
                _check_count(len(found))
    if not found:
        raise InputError("no files were found there")
    return list(found.values())


class Unpacker:
    """Unpacks into `folder`, under names of its own, and never more than the limit in all."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._left, self._files = folder, max_unpacked(), 0

    def plain(self, file: File, depth: int = 0) -> Iterator[File]:
        try:
            if depth > _MAX_DEPTH:
                raise InputError(f"{file.name}: archives are nested too deeply")
            if file.suffix == ".zip":
                yield from self._unzip(file, depth)
            elif file.suffix in _COMPRESSED:
                with _COMPRESSED[file.suffix](file.path, "rb") as content:
                    yield from self._through_copy(file.name[: -len(file.suffix)], content, depth)
            elif not file.path.is_file():  # a pipe can be read only once
                with file.path.open("rb") as content:
                    yield from self._through_copy(file.name, content, depth)
            else:
                if file.suffix in (".xlsx", ".xlsm", ".xlsb", ".ods"):  # these are zips too
                    with zipfile.ZipFile(file.path) as book:
                        self.spend(sum(member.file_size for member in book.infolist()), file.name)
                yield file
        except (
            zipfile.BadZipFile,
            zlib.error,
            lzma.LZMAError,
            EOFError,
            RuntimeError,
            OSError,  # all that bz2 raises
        ) as error:
            if isinstance(error, OSError) and error.errno:  # the disk's fault, not the file's
                raise
            raise InputError(f"{file.name} cannot be unpacked: {error}") from None

    def spend(self, size: int, name: str) -> None:
        self._check_room(size, name)
        self._left -= size

    def _check_room(self, size: int, name: str) -> None:
        if size > self._left:
            raise LimitError(f"{name} unpacks to more than the limit of {max_unpacked() / 1024**2:,.0f} MB")

    def _unzip(self, file: File, depth: int) -> Iterator[File]:
        with zipfile.ZipFile(file.path) as archive:
            members = [
                one for one in archive.infolist() if not one.is_dir() and _is_data(one.filename.split("/"))
            ]
            self._check_room(sum(member.file_size for member in members), file.name)
            self._files += len(members)
            _check_count(self._files)
            if not members:
                raise InputError(f"{file.name} holds no data files")
            for member in sorted(members, key=lambda member: member.filename):
                with archive.open(member) as content:
                    yield from self._through_copy(PurePosixPath(member.filename).name, content, depth)

    def _through_copy(self, name: str, content: IO[bytes], depth: int) -> Iterator[File]:
        with tempfile.TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as folder:
            with (path := Path(folder) / "content").open("wb") as copy:
                while block := content.read(1024**2):
                    self.spend(len(block), name)
                    copy.write(block)
            yield from self.plain(File(name, path), depth + 1)


def _is_data(parts: Sequence[str]) -> bool:
    return not any(part.lower().startswith(_NOT_DATA) for part in parts if part.strip("."))


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise LimitError(f"there are more files than the limit of {MAX_FILES:,}")
