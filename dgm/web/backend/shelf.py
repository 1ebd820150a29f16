"""Results kept in the cache in slices, so that a request reads only the rows that it shows."""

import io
import pickle
import secrets
import threading
import zlib
from typing import Any

import numpy as np
from cachetools import LRUCache

from dgm.arrays import Array
from dgm.web.backend.caches import DiskCache, SharedCache

SLICE_BYTES = 256 * 1024
_MEMORY_BYTES = 256 * 1024**2
_ENTRY_OVERHEAD = 256


class LostSliceError(Exception):
    """Part of a result was evicted or damaged. The result has been forgotten: ask for it again."""


class Shelf:
    def __init__(self, cache: DiskCache | SharedCache, slice_bytes: int = SLICE_BYTES) -> None:
        self.cache = cache
        self._slice_bytes = slice_bytes
        self._recent: LRUCache[str, tuple[Any, int]] = LRUCache(_MEMORY_BYTES, lambda entry: entry[1])
        self._unstored: LRUCache[str, Any] = LRUCache(12)  # results that the cache would not take
        self._lock = threading.Lock()

    def get(self, key: str) -> Any:
        """The result, with its large arrays as `Sliced`; None if it is missing or damaged."""
        if (result := self.unstored(key)) is not None:
            return result
        if (result := self._recall(key)) is None and (head := self._read(key)) is not None:
            unpickler = pickle.Unpickler(io.BytesIO(head))
            unpickler.persistent_load = lambda spec: Sliced(self, key, *spec)  # type: ignore[method-assign]
            result = unpickler.load()
            self._remember(key, result, 4 * len(head))  # objects outweigh their pickles
        return result

    def put(self, key: str, result: Any) -> None:
        slices: dict[str, Array] = {}
        # A name of its own for each writing, so that slices of two writings can never mix.
        writing = f"{key}/{secrets.token_hex(4)}"

        def set_aside(value: Any) -> Any:
            if isinstance(value, Sliced):
                value = value[:]
            if not isinstance(value, np.ndarray) or value.nbytes <= self._slice_bytes:
                return None
            name, rows = f"{writing}/{len(slices)}", max(self._slice_bytes * len(value) // value.nbytes, 1)
            slices.update(
                {f"{name}/{at // rows}": value[at : at + rows] for at in range(0, len(value), rows)}
            )
            return name, value.shape, value.dtype, rows

        pickler = pickle.Pickler(head := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
        pickler.persistent_id = set_aside  # type: ignore[method-assign]
        pickler.dump(result)
        size = (
            head.tell() + sum(part.nbytes for part in slices.values()) + _ENTRY_OVERHEAD * (len(slices) + 1)
        )
        stored = (
            self.cache.make_room(size)
            and all(self._write(name, part.tobytes()) for name, part in slices.items())
            and self._write(key, head.getvalue())  # last, so that a result is never seen half written
        )
        if not stored:
            for name in slices:
                self.cache.delete(name)
            self.cache.tidy()
            self.hold(key, result)

    def hold(self, key: str, result: Any) -> None:
        """Keep in memory what the cache would not take."""
        with self._lock:
            self._unstored[key] = result

    def unstored(self, key: str) -> Any:
        with self._lock:
            return self._unstored.get(key)

    def forget(self, key: str) -> None:
        with self._lock:
            self._recent.pop(key, None)
            self._unstored.pop(key, None)
        self.cache.delete(key)

    def forget_all_of(self, name: str) -> None:
        """Every result from the data set `name`."""
        with self._lock:
            for memory in (self._recent, self._unstored):
                for key in [key for key in memory if key.startswith(f"{name}.")]:
                    del memory[key]
        self.cache.delete_all_of(name)

    def read_slice(self, key: str, name: str) -> bytes:
        content: bytes | None = self._recall(name)
        if content is None:
            if (content := self._read(name)) is None:
                self.forget(key)
                raise LostSliceError(key)
            self._remember(name, content, len(content))
        return content

    def _recall(self, key: str) -> Any:
        with self._lock:
            return self._recent.get(key, (None, 0))[0]

    def _remember(self, key: str, value: Any, size: int) -> None:
        with self._lock:
            self._recent[key] = value, min(size, _MEMORY_BYTES // 2)

    def _write(self, key: str, content: bytes) -> bool:
        return bool(self.cache.set(key, (zlib.crc32(content), content)))

    def _read(self, key: str) -> bytes | None:
        try:
            checksum, content = self.cache.get(key)
            return bytes(content) if zlib.crc32(content) == checksum else None
        except Exception:  # a miss is None, and unpickling a damaged entry can raise anything
            return None


class Sliced:
    """Stands in for an array, and loads the rows that it is indexed by."""

    def __init__(
        self, shelf: Shelf, key: str, name: str, shape: tuple[int, ...], dtype: np.dtype[Any], rows: int
    ) -> None:
        self._shelf, self._key, self._name, self._rows = shelf, key, name, rows
        self.shape, self.dtype = shape, dtype

    def __len__(self) -> int:
        return self.shape[0]

    def __reduce__(self) -> tuple[Any, ...]:
        """Sent to another process, it is a plain array."""
        return np.asarray, (self[:],)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int | np.integer):
            number, row = divmod(range(len(self))[index], self._rows)
            return self._slice(number)[row]
        if isinstance(index, slice):
            start, stop, _ = index.indices(len(self))
            first = start // self._rows
            parts = [self._slice(number) for number in range(first, -(-stop // self._rows))]
            rows = np.concatenate(parts) if parts else np.empty((0, *self.shape[1:]), self.dtype)
            return rows[start - first * self._rows : stop - first * self._rows]
        if isinstance(index, tuple):
            raise TypeError("index a cached array by its rows first")
        numbers, within = np.divmod(np.asarray(index, dtype=np.intp), self._rows)
        rows = np.empty((len(numbers), *self.shape[1:]), self.dtype)
        for number in np.unique(numbers).tolist():
            rows[numbers == number] = self._slice(number)[within[numbers == number]]
        return rows

    def _slice(self, number: int) -> Array:
        content = self._shelf.read_slice(self._key, f"{self._name}/{number}")
        return np.frombuffer(content, self.dtype).reshape(-1, *self.shape[1:])
