"""One result as a folder. Flask-Caching keeps its record; its large arrays lie beside that, to be mapped."""

import hashlib
import io
import math
import mmap
import os
import pickle
from pathlib import Path
from typing import Any

import numpy as np
from flask_caching.backends import FileSystemCache
from xxhash import xxh3_64, xxh3_64_hexdigest

from dgm.arrays import Array

ARRAYS = "arrays"
LARGE_BYTES = 256 * 1024  # smaller arrays stay in the record
MAP_ABOVE_BYTES = 8 * 1024**2  # a smaller file is read whole, and nothing done to it later can matter
_BLOCK_BYTES = 16 * 1024**2  # written at a time, so that a transposed array is never copied whole
_ALIGNMENT = 64
_RECORD_OVERHEAD = 256

_Place = tuple[int, tuple[int, ...], np.dtype[Any]]  # an array's offset in the file, shape and type


class Packed:
    """A result that is ready to be written, and whose size is known."""

    def __init__(self, result: object) -> None:
        self._arrays: dict[int, tuple[int, Array]] = {}  # by identity, each with its offset
        self._end = 0
        pickler = pickle.Pickler(pickled := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
        pickler.persistent_id = self._set_aside  # type: ignore[method-assign]
        pickler.dump(result)
        self._pickled = pickled.getvalue()
        self.size = len(self._pickled) + _RECORD_OVERHEAD + self._end

    def _set_aside(self, value: Any) -> _Place | None:
        if type(value) is not np.ndarray or value.nbytes <= LARGE_BYTES or value.dtype.hasobject:
            return None
        if id(value) not in self._arrays:
            self._arrays[id(value)] = self._end, value
            self._end += math.ceil(value.nbytes / _ALIGNMENT) * _ALIGNMENT
        return self._arrays[id(value)][0], value.shape, value.dtype

    def write(self, folder: Path) -> None:
        """Every array is laid out row by row, a transposed one too, so that reading a row touches little."""
        checksum = xxh3_64()
        with (folder / ARRAYS).open("wb") as file:
            for offset, array in self._arrays.values():
                checksum.update(padding := bytes(offset - file.tell()))
                file.write(padding)
                rows = max(_BLOCK_BYTES * len(array) // array.nbytes, 1)
                for first in range(0, len(array), rows):
                    checksum.update(block := array[first : first + rows].tobytes())
                    file.write(block)
        record = self._pickled, xxh3_64_hexdigest(self._pickled), checksum.hexdigest()
        if not _cache_in(folder).set("record", record):
            raise OSError("the result's record could not be written")


def read(folder: Path) -> Any:
    """The result, with its large arrays read-only; None if it is missing, unreadable or damaged."""
    try:
        # Flask-Caching would go on trying a forbidden file for 16 seconds.
        if not all(os.access(path, os.R_OK) for path in folder.iterdir()):
            return None
        pickled, of_pickled, of_arrays = _cache_in(folder).get("record")
        with (folder / ARRAYS).open("rb") as file:
            # Checked by reading, as going through the map would make the whole of it resident.
            found = hashlib.file_digest(file, xxh3_64).hexdigest()
            if (xxh3_64_hexdigest(pickled), found) != (of_pickled, of_arrays):
                return None
            if file.tell() > MAP_ABOVE_BYTES:
                content: mmap.mmap | bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            else:
                file.seek(0)
                content = file.read()
    except Exception:  # unpickling a damaged record can raise anything
        return None

    def array_at(place: _Place) -> Array:
        offset, shape, dtype = place
        return np.frombuffer(content, dtype, math.prod(shape), offset).reshape(shape)

    unpickler = pickle.Unpickler(io.BytesIO(pickled))
    unpickler.persistent_load = array_at  # type: ignore[method-assign]
    return unpickler.load()


def _cache_in(folder: Path) -> FileSystemCache:
    return FileSystemCache(str(folder), threshold=0, default_timeout=0)
