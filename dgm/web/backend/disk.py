"""Flask-Caching's file-system cache, bounded in bytes and not in entries."""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from flask import Flask
from flask_caching.backends.filesystemcache import FileSystemCache


class BoundedDiskCache(FileSystemCache):
    def __init__(self, folder: str, max_bytes: int) -> None:
        super().__init__(folder, threshold=0, default_timeout=0)
        self.max_bytes = max_bytes

    @classmethod
    def factory(cls, app: Flask, config: dict[str, Any], args: list[Any], kwargs: dict[str, Any]) -> Self:
        return cls(config["CACHE_DIR"], config["CACHE_MAX_BYTES"])

    def get(self, key: str) -> Any:
        with suppress(OSError):
            os.utime(self._get_filename(key))  # so that what is in use goes last
        return super().get(key)

    def _get_filename(self, key: str) -> str:
        """Named after the data set, so that all of one can be deleted."""
        return str(
            Path(self._path) / f"{re.split('[./]', key)[0]}.{hashlib.sha256(key.encode()).hexdigest()}"
        )

    def delete_all_of(self, name: str) -> None:
        for path in Path(self._path).glob(f"{name}.*"):
            path.unlink(missing_ok=True)

    def make_room(self, needed: int) -> bool:
        """Drop the least recently used entries until `needed` more bytes fit, if they ever can."""
        if needed > self.max_bytes:
            return False
        files = []
        with suppress(OSError), os.scandir(self._path) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    files.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        excess = sum(size for _, size, _ in files) + needed - self.max_bytes
        for _, size, path in sorted(files):
            if excess <= 0:
                break
            with suppress(OSError):
                Path(path).unlink()
            excess -= size
        return True
