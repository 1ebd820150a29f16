"""From what a user points at (files, folders, archives) to plain files."""

import bz2
import glob
import gzip
import lzma
import os
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from dgm.errors import InputError, LimitError
from dgm.events.reading.options import MAX_FILES, max_unpacked

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# By ending: how such a file begins, and what opens it.
_COMPRESSED: dict[str, tuple[bytes, Callable[..., Any]]] = {
    ".gz": (rb"\x1f\x8b\x08", gzip.open),
    ".bz2": (rb"BZh[1-9]1AY&SY", bz2.open),
    ".xz": (rb"\xfd7zXZ\0", lzma.open),
}
_LITTER = (".", "~$", "__macosx", "thumbs.db", "desktop.ini")  # of systems and editors, not of the user
_DOCUMENT = re.compile(
    r"(?i)(^|/)(readme|licen[cs]e|copying|changelog|citation|meta)(\.(?!csv$|tsv$|tab$|xls|parquet|zip$)[^/]*)?$"
    r"|\.(pdf|docx?|odt|rtf|md|rst|tex|bib|html?|pptx?|png|jpe?g|gif|svg|r|rmd|do|py|ipynb|sh)$"
)
_MAX_DEPTH = 3


class File(NamedTuple):
    name: str  # as the user knows it, with its path inside a folder or an archive
    path: Path

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def is_document(self) -> bool:
        """By its name. A README may well show a table, which is only an example."""
        return bool(_DOCUMENT.search(self.name))

    def start(self) -> bytes:
        with self.path.open("rb") as content:
            return content.read(1024)


def find_files(sources: Sequence[str | os.PathLike[str]]) -> list[File]:
    found: dict[Path, File] = {}
    for source in sources:
        path = Path(source).expanduser()
        # Windows shells leave wildcards to the program.
        matches = [path] if path.exists() else [Path(one) for one in _in_order(glob.glob(str(path)))]  # noqa: PTH207
        if not matches and len(sources) > 1:  # a built-in series cannot be joined with files
            raise InputError(f"there is no file or folder {os.fspath(source)!r}")
        if not matches:
            raise InputError(f"there is no file, folder or built-in series {os.fspath(source)!r}")
        for match in matches:
            for file in _in_folder(match) if match.is_dir() else [File(match.name, match)]:
                found[file.path.resolve()] = file
                _check_count(len(found))
    if not found:
        raise InputError("no files were found there")
    if len({file.name for file in found.values()}) == len(found):
        return list(found.values())
    return [File(f"{path.parent.name}/{path.name}", file.path) for path, file in found.items()]


def _in_folder(folder: Path) -> list[File]:
    inside = [one.relative_to(folder).as_posix() for one in folder.rglob("*") if one.is_file()]
    return [File(name, folder / name) for name in _in_order(inside) if not _is_litter(name)]


def _order(name: str) -> list[str]:
    """Week 10 comes after week 2."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _in_order(names: list[str]) -> list[str]:
    return sorted(names, key=_order)


def _is_litter(name: str) -> bool:
    return any(part.lower().startswith(_LITTER) for part in name.split("/") if part.strip("."))


class _Member(NamedTuple):
    name: str
    size: int
    entry: Any


class Unpacker:
    """Unpacks into `folder`, under names of its own, and never more than the limit in all."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._left, self._files = folder, max_unpacked(), 0
        self.name_archives = False  # whether a member's name begins with that of its archive

    def plain(self, file: File, depth: int = 0) -> Iterator[File]:
        try:
            if depth > _MAX_DEPTH:
                raise InputError(f"{file.name}: archives are nested too deeply")
            yield from self._unpacked(file, depth)
        except (
            zipfile.BadZipFile,
            tarfile.TarError,
            zlib.error,
            lzma.LZMAError,
            EOFError,
            RuntimeError,
            OSError,  # all that bz2 raises
        ) as error:
            if isinstance(error, OSError) and error.errno:  # the disk's fault, not the file's
                raise
            raise InputError(f"{file.name} cannot be unpacked: {error}") from None

    def _unpacked(self, file: File, depth: int) -> Iterator[File]:
        if not file.path.is_file():  # a pipe can be read only once
            with file.path.open("rb") as content:
                yield from self._through_copy(file.name, content, depth)
            return
        start = file.start()
        endings = [ending for ending, (sign, _) in _COMPRESSED.items() if re.match(sign, start)]
        if endings or file.suffix in _COMPRESSED:
            name = file.name[: -len(file.suffix)] if file.suffix in _COMPRESSED else file.name
            with _COMPRESSED[[*endings, file.suffix][0]][1](file.path, "rb") as content:
                yield from self._through_copy(name, content, depth)
        elif start[257:262] == b"ustar":
            with tarfile.open(file.path) as tar:
                members = [_Member(one.name, one.size, one) for one in tar if one.isfile()]
                yield from self._members(file, members, tar.extractfile, depth)
        elif file.suffix == ".zip" or (start.startswith(b"PK\3\4") and not file.is_document):
            with zipfile.ZipFile(file.path) as archive:
                members = [_Member(one.filename, one.file_size, one) for one in archive.infolist()]
                if {"[Content_Types].xml", "mimetype"}.intersection(
                    archive.namelist()
                ) or file.suffix in WORKBOOKS:
                    self._spend(sum(member.size for member in members), file.name)
                    yield file
                else:
                    yield from self._members(file, members, archive.open, depth)
        else:
            yield file

    def _members(
        self, archive: File, members: list[_Member], opened: Callable[[Any], Any], depth: int
    ) -> Iterator[File]:
        members = [one for one in members if not one.name.endswith("/") and not _is_litter(one.name)]
        self._check_room(sum(member.size for member in members), archive.name)
        self._files += len(members)
        _check_count(self._files)
        if not members:
            raise InputError(f"{archive.name} holds no data files")
        for member in sorted(members, key=lambda member: _order(member.name)):
            name = "/".join(part for part in member.name.split("/") if part.strip("."))
            if (self.name_archives or (archive.suffix == ".zip" and depth)) and name not in archive.name:
                name = f"{archive.name}/{name}"
            with opened(member.entry) as content:
                yield from self._through_copy(name, content, depth)

    def _through_copy(self, name: str, content: IO[bytes], depth: int) -> Iterator[File]:
        with tempfile.TemporaryDirectory(dir=self.folder, ignore_cleanup_errors=True) as folder:
            with (path := Path(folder) / "content").open("wb") as copy:
                while block := content.read(1024**2):
                    self._spend(len(block), name)
                    copy.write(block)
            yield from self.plain(File(name, path), depth + 1)

    def _spend(self, size: int, name: str) -> None:
        self._check_room(size, name)
        self._left -= size

    def _check_room(self, size: int, name: str) -> None:
        if size > self._left:
            raise LimitError(f"{name} unpacks to more than the limit of {max_unpacked() / 1024**2:,.0f} MB")


def _check_count(files: int) -> None:
    if files > MAX_FILES:
        raise LimitError(f"there are more files than the limit of {MAX_FILES:,}")
