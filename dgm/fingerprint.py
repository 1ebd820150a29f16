"""Naming the code that computed something, so that nothing kept outlives it."""

import hashlib
import sys
from collections.abc import Iterable
from pathlib import Path


def of_code(files: Iterable[Path]) -> str:
    """A hash of these files, and of the versions of Python and of every installed library."""
    # An installed library's record is a folder named NAME-VERSION.dist-info.
    libraries = {record.name for folder in sys.path for record in Path(folder).glob("*.dist-info")}
    digest = hashlib.sha256(repr((sys.version_info[:3], sorted(libraries))).encode())
    for path in sorted(files):
        digest.update(path.read_bytes())
    return digest.hexdigest()
