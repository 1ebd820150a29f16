"""Choosing a file's format by its ending, and writing it safely. Nothing heavy is imported here."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from dgm.errors import DgmError, InputError

FileName = str | os.PathLike[str]
TABLES = ("csv", "parquet")
GRAPHS = ("gexf", "graphml")
DIGESTS = ("md", "html", "json")
CHARTS = ("html", "png", "svg", "pdf")
CHART_WIDTH, CHART_HEIGHT = 900, 520  # pixels
LOCAL_ADDRESS = "http://127.0.0.1:8050/"  # where `dgm serve` listens, unless it is told otherwise
_SPELLINGS = {"htm": "html", "markdown": "md", "pq": "parquet"}


def format_of(name: FileName, formats: Sequence[str]) -> str:
    """The one of `formats` that the ending names. The first is text, and serves where it names none."""
    ending = Path(name).suffix.lower().removeprefix(".")
    if ending in ("", "txt"):
        return formats[0]
    if (named := _SPELLINGS.get(ending, ending)) not in formats:
        endings = " or ".join(f".{one}" for one in formats)
        raise InputError(f"{Path(name).name}: this result cannot be written as .{ending}, only as {endings}")
    return named


@contextmanager
def writing(name: FileName) -> Iterator[IO[bytes]]:
    """A file is replaced only by a whole one. Click's `atomic` would replace it after a failure too."""
    path = Path(name).expanduser()
    if name == "-" or (path.exists() and not path.is_file()):  # a pipe or a device cannot be replaced
        with click.open_file(path, "wb") as stream:
            yield stream
        return
    path = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".dgm-") as folder:
            with (draft := Path(folder) / path.name).open("wb") as file:
                yield file
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
    except OSError as error:
        raise DgmError(f"{name} could not be written ({error.strerror})") from None


def write(name: FileName, content: bytes) -> None:
    with writing(name) as file:
        file.write(content)
