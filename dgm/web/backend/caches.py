"""The two Flask-Caching back ends, with what the shelf needs: room, locks and deleting by data set."""

import hashlib
import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from filelock import FileLock
from flask import Flask
from flask_caching import Cache
from flask_caching.backends.filesystemcache import FileSystemCache
from flask_caching.backends.rediscache import RedisCache

from dgm import folders
from dgm.events.reading.options import megabytes

LOCK_SECONDS = 5  # a lock in Redis outlives a killed holder by this long
_KEEP_SECONDS = 30 * 86_400
_OUTAGE_SECONDS = 2


def redis_url() -> str | None:
    return os.environ.get("DGM_REDIS_URL") or None


def open_cache(server: Flask | None = None) -> "DiskCache | SharedCache":
    server = server or Flask("dgm")
    kind = SharedCache if redis_url() else DiskCache
    cache = Cache(server, with_jinja2_ext=False, config={"CACHE_TYPE": f"{__name__}.{kind.__name__}"})
    opened: DiskCache | SharedCache = server.extensions["cache"][cache]
    return opened


class DiskCache(FileSystemCache):
    """Bounded in bytes, and not in entries."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self.folder, self.max_bytes = folder, max_bytes
        with suppress(OSError):  # without a folder to write to, results are kept in memory
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        super().__init__(os.curdir, threshold=0, default_timeout=0)
        self._path = str(folder)

    @classmethod
    def factory(cls, app: Flask, config: dict[str, Any], args: list[Any], kwargs: dict[str, Any]) -> Self:
        return cls(folders.home() / "cache", megabytes("DGM_CACHE_MB", 8192))

    def get(self, key: str) -> Any:
        with suppress(OSError):
            os.utime(self._get_filename(key))  # so that what is in use goes last
        return super().get(key)

    def _get_filename(self, key: str) -> str:
        """Named after the data set, so that all of one can be deleted."""
        return str(self.folder / f"{re.split('[./]', key)[0]}.{hashlib.sha256(key.encode()).hexdigest()}")

    def delete_all_of(self, name: str) -> None:
        self._delete(f"{name}.*")

    def tidy(self) -> None:
        """A write that fails leaves its temporary file."""
        self._delete(f"*{self._fs_transaction_suffix}")

    def _delete(self, pattern: str) -> None:
        for path in self.folder.glob(pattern):
            with suppress(OSError):
                path.unlink()

    def make_room(self, needed: int) -> bool:
        """Drop the least recently used entries until `needed` more bytes fit, if they ever can."""
        if needed > self.max_bytes or not os.access(self.folder, os.W_OK):
            return False
        files = []
        with suppress(OSError), os.scandir(self.folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    files.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
        excess = sum(size for _, size, _ in files) + needed - self.max_bytes
        for _, size, path in sorted(files) if excess > 0 else ():
            with suppress(OSError):
                Path(path).unlink()
            if (excess := excess - size) <= 0:
                break
        return True

    @contextmanager
    def lock(self, key: str) -> Iterator[None]:
        """Without a lock the work is at worst done twice, so failing to get one is no error."""
        with ExitStack() as held:
            with suppress(OSError):
                held.enter_context(FileLock(folders.private("locks") / key.rpartition(".")[2]))
            yield


class SharedCache(RedisCache):
    """While Redis is away, it acts as an empty cache that takes nothing."""

    def __init__(self, url: str) -> None:
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        self.client: Any = redis.Redis.from_url(
            url, socket_connect_timeout=1, socket_timeout=3, retry=Retry(NoBackoff(), 1)
        )
        self.url = url
        self._errors, self._away_until = (redis.RedisError, OSError), 0.0
        super().__init__(self.client, default_timeout=_KEEP_SECONDS, key_prefix="dgm:")

    @classmethod
    def factory(cls, app: Flask, config: dict[str, Any], args: list[Any], kwargs: dict[str, Any]) -> Self:
        return cls(os.environ["DGM_REDIS_URL"])

    @property
    def is_away(self) -> bool:
        return time.monotonic() < self._away_until

    @contextmanager
    def tolerant(self) -> Iterator[None]:
        """After a failure Redis is left alone for a moment, to spare every request its time-out."""
        try:
            yield
        except self._errors:
            self._away_until = time.monotonic() + _OUTAGE_SECONDS

    def get(self, key: str) -> Any:
        with self.tolerant():
            return None if self.is_away else super().get(key)

    def set(self, key: str, value: Any, timeout: Any = None) -> Any:
        with self.tolerant():
            return not self.is_away and super().set(key, value, timeout)

    def delete(self, key: str) -> Any:
        with self.tolerant():
            return not self.is_away and super().delete(key)

    def delete_all_of(self, name: str) -> None:
        with self.tolerant():
            for key in self.client.scan_iter(f"dgm:{name}.*", count=1000):
                self.client.unlink(key)

    def tidy(self) -> None:
        pass

    def make_room(self, needed: int) -> bool:
        """Redis evicts for itself; a result that it could never hold whole is not even begun."""
        with self.tolerant():
            return not self.is_away and not 0 < self.client.info("memory").get("maxmemory", 0) < 1.3 * needed
        return False

    def is_locked(self, key: str) -> bool:
        return bool(self.client.exists(f"dgm:{key}/lock"))

    @contextmanager
    def lock(self, key: str) -> Iterator[None]:
        lock = self.client.lock(f"dgm:{key}/lock", LOCK_SECONDS, sleep=0.02, thread_local=False)
        done = threading.Event()

        def keep_alive() -> None:
            with suppress(*self._errors):
                while not done.wait(LOCK_SECONDS / 5):
                    lock.reacquire()

        with self.tolerant():
            if not self.is_away and lock.acquire():
                threading.Thread(target=keep_alive, daemon=True).start()
        try:
            yield
        finally:
            done.set()
            if lock.local.token:
                with suppress(*self._errors):
                    lock.release()
