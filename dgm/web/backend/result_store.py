"""Results under DGM_HOME/cache, which every server, helper and worker shares. It is bounded in bytes.

A key begins with the name of its data set and a dot. Checksums are verified when a process opens a result;
while it stays open, a request costs one look at the file's size and date.
"""

import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from filelock import FileLock, Timeout

from dgm.web.backend import result_files

# A result that was used this recently stays open whatever else happens, so that a request that needs
# more results than the cache can hold, such as a long deck, still gets them all.
_IN_USE_SECONDS = 15
_MOST_IN_MEMORY = 12  # results that the disk would not take
_MOST_FROM_DISK = 32  # each takes some megabytes or a file descriptor
_LOCK_POLL_SECONDS = 0.05
_SMALL_SHARE = 0.001  # of the cache; room is always made for a larger result


@dataclass
class _Open:
    result: Any
    file: os.stat_result | None  # of its arrays when they were verified; None if it is only in memory
    used: float = field(default_factory=time.monotonic)


class ResultStore:
    def __init__(self, home: Path, max_bytes: int) -> None:
        self._home, self._max_bytes = home, max_bytes
        self._results, self._work = home / "cache", home / "work"
        self._notes = home / "editions"
        self.when_forgetting: list[Callable[[str], object]] = []  # each is told the data set's name
        self._open: dict[str, _Open] = {}
        self._opening: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the same folders, with nothing open."""
        return ResultStore, (self._home, self._max_bytes)

    def get(self, key: str) -> Any:
        """The result; None if it is missing or damaged."""
        with self._lock:
            opening = self._opening.setdefault(key, threading.Lock())
        with opening:  # all who ask at once share one verification
            entry = self._open.get(key)
            if entry is None or self._was_altered(key, entry):
                entry = self._read(key)
            if entry is None:
                return None
            entry.used = time.monotonic()
        with suppress(OSError):
            os.utime(self._results / key)  # so that what is in use is evicted last
        return entry.result

    def peek(self, key: str) -> Any:
        """Like `get`, for one use: nothing stays open."""
        if (result := result_files.read(self._results / key)) is not None:
            with suppress(OSError):
                os.utime(self._results / key)
        return result

    def write(self, key: str, result: object, *, make_room: bool = True) -> bool:
        """Whether the disk took it. Making room looks at every result, so of many only the last need."""
        packed = result_files.Packed(result)
        try:
            self._results.mkdir(mode=0o700, parents=True, exist_ok=True)
            _remove(self._results / key)  # a damaged one
            if packed.size > self._max_bytes:
                return False
            make_room = make_room or packed.size > self._max_bytes * _SMALL_SHARE
            if make_room and not self._shrink_to(self._max_bytes - packed.size):
                return False
            with tempfile.TemporaryDirectory(prefix=f"{key}.", dir=self._results) as draft:
                packed.write(Path(draft))
                Path(draft).rename(self._results / key)  # so that it is never seen half written
            if make_room:
                self._shrink_to(self._max_bytes)  # others may have written meanwhile
        except OSError:
            return False
        return True

    def note(self, key: str, content: bytes) -> None:
        """Keep something small that is never evicted. If the disk will not take it, the last one stays."""
        with suppress(OSError):
            self._notes.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=f"{key}.", dir=self._notes) as folder:
                (draft := Path(folder) / "note").write_bytes(content)
                draft.replace(self._notes / key)

    def recall(self, key: str) -> bytes:
        with suppress(OSError):
            return (self._notes / key).read_bytes()
        return b""

    def hold(self, key: str, result: object) -> None:
        """Keep in this process what the disk would not take."""
        self._keep_open(key, _Open(result, None))

    @contextmanager
    def working_on(self, key: str, while_waiting: Callable[[], object]) -> Iterator[Path]:
        """The sole right to compute `key`, and a scratch folder. However the work ends, it leaves nothing."""
        with ExitStack() as held:
            try:
                self._work.mkdir(mode=0o700, parents=True, exist_ok=True)
                while not self._claim(key, held):
                    while_waiting()
                    time.sleep(_LOCK_POLL_SECONDS)
                scratch = tempfile.mkdtemp(prefix=f"{key}.", dir=self._work)
            except OSError:  # DGM_HOME cannot be written; at worst the work is done twice
                scratch = held.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            yield Path(scratch)

    def data_sets(self) -> set[str]:
        """The names of those of which anything is kept."""
        names = [path.name for folder in (self._results, self._work, self._notes) for path in _listed(folder)]
        with self._lock:
            return {name.partition(".")[0] for name in (*names, *self._open)}

    def forget(self, data_set: str) -> None:
        """Windows keeps a file while any process maps it, so `data_sets` may still name this one after."""
        self._close(lambda key, _: key.startswith(f"{data_set}."))
        self._remove_all(f"{data_set}.")
        for listener in self.when_forgetting:
            listener(data_set)

    def forget_outdated(self, data_set: str, current: tuple[str, ...], unused_seconds: float) -> list[str]:
        """Its results whose keys begin with none of `current`, once unused. Gives those still in use."""
        in_use, long_ago = [], time.time() - unused_seconds
        for path in _listed(self._results):
            if path.name.startswith(f"{data_set}.") and not path.name.startswith(current):
                with suppress(OSError):
                    if path.stat().st_mtime > long_ago:
                        in_use.append(path.name)
                    else:
                        self._close(lambda key, _: key == path.name)  # noqa: B023
                        _remove(path)
        return in_use

    def forget_notes(self, data_set: str, *, but: str) -> None:
        for path in _listed(self._notes):
            if path.name.startswith(f"{data_set}.") and not path.name.startswith(but):
                _remove(path)

    def tidy(self) -> None:
        """Clear away what killed processes left, and let go of the files that others have evicted."""
        for key in {path.name.rpartition(".")[0] for path in _listed(self._work)}:
            with suppress(OSError), ExitStack() as held:
                self._claim(key, held)
        self._close(
            lambda key, entry: bool(entry.file) and _is_idle(entry) and not (self._results / key).exists()
        )

    def _claim(self, key: str, held: ExitStack) -> bool:
        try:
            held.enter_context(FileLock(self._work / f"{key}.lock", blocking=False))
        except Timeout:
            return False
        held.callback(self._remove_all, f"{key}.")  # scratch folders, drafts and the lock's own file
        return True

    def _remove_all(self, prefix: str) -> None:
        for path in (*_listed(self._results), *_listed(self._work), *_listed(self._notes)):
            if path.name.startswith(prefix):
                _remove(path)

    def _read(self, key: str) -> _Open | None:
        self._close(lambda other, _: other == key)
        file = self._stat(key)
        if file is None or (result := result_files.read(self._results / key)) is None:
            return None
        self._keep_open(key, entry := _Open(result, file))
        return entry

    def _stat(self, key: str) -> os.stat_result | None:
        with suppress(OSError):
            return (self._results / key / result_files.ARRAYS).stat()
        return None

    def _was_altered(self, key: str, entry: _Open) -> bool:
        """A map outlives the removal of its file, but shows any change to it."""
        then, now = entry.file, self._stat(key)
        if then is None or now is None:
            return False
        return (then.st_size, then.st_mtime_ns) != (now.st_size, now.st_mtime_ns)

    def _keep_open(self, key: str, entry: _Open) -> None:
        with self._lock:
            self._open[key] = entry
            latest_first = sorted(self._open, key=lambda key: self._open[key].used, reverse=True)
            from_disk = [key for key in latest_first if self._open[key].file]
            in_memory = [key for key in latest_first if not self._open[key].file]
        surplus = {*from_disk[_MOST_FROM_DISK:], *in_memory[_MOST_IN_MEMORY:]}
        self._close(lambda key, entry: key in surplus and _is_idle(entry))

    def _close(self, is_due: Callable[[str, _Open], bool]) -> None:
        """A file is unmapped when the last of its arrays goes, so a request in flight keeps what it has."""
        with self._lock:
            self._open = {key: entry for key, entry in self._open.items() if not is_due(key, entry)}

    def _shrink_to(self, size: int) -> bool:
        """Evict the least recently used. Those that Windows will not delete, being mapped, still count."""
        entries = []
        with suppress(OSError), os.scandir(self._results) as found:  # a feed has a result for each file
            for one in found:
                with suppress(OSError):
                    entries.append((one.stat().st_mtime_ns, _size_of(one), one.name))
        excess = sum(own for _, own, _ in entries) - size
        for _, own, name in sorted(entries):
            if excess <= 0:
                break
            path = self._results / name
            self._close(lambda key, entry: key == path.name and _is_idle(entry))  # noqa: B023
            if _remove(path):
                excess -= own
        return excess <= 0


def _is_idle(entry: _Open) -> bool:
    return time.monotonic() > entry.used + _IN_USE_SECONDS


def _listed(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(folder.iterdir())
    return []


def _size_of(entry: os.DirEntry[str]) -> int:
    return sum(file.stat().st_size for file in (list(os.scandir(entry)) if entry.is_dir() else [entry]))


def _remove(path: Path) -> bool:
    """Whether it is gone. A result whose arrays cannot be deleted stays whole."""
    try:
        if path.is_dir():
            (path / result_files.ARRAYS).unlink(missing_ok=True)
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except OSError:
        return False
    return True
