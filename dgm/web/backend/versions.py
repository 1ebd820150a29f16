"""Telling the states of a file apart."""

import os
from pathlib import Path
from typing import NamedTuple

from dgm.events.reading.containers import File

Stamp = tuple[int, int, int]  # a file's size, and when its content and its entry last changed


def stamp_of(path: str | Path) -> Stamp | None:
    try:
        stat = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


class Version(NamedTuple):
    """A file as it was when it was read."""

    file: File
    stamp: Stamp
    digest: str
