"""What the page asks for: results by their content and settings, each computed once."""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from filelock import FileLock

from dgm import folders
from dgm.analysis.estimates import MODEL_VERSION, Estimates, estimate
from dgm.events.loading import load
from dgm.settings import Settings
from dgm.web.backend.catalogue import Catalogue
from dgm.web.backend.shelf import LostSliceError, Shelf

T = TypeVar("T")


class Backend:
    def __init__(self, catalogue: Catalogue, shelf: Shelf) -> None:
        self.catalogue, self.shelf = catalogue, shelf

    def estimates(self, data: str, settings: Settings) -> Estimates:
        identity = (MODEL_VERSION, _tables_hash(), self.catalogue.content_hash(data), settings)
        key = hashlib.sha256(repr(identity).encode()).hexdigest()
        if (result := self.shelf.get(key)) is None:
            with FileLock(folders.private("locks") / key):
                if (result := self.shelf.get(key)) is None:
                    self.shelf.put(key, result := estimate(load(data), settings))
        assert isinstance(result, Estimates)
        return result

    def attempt(self, draw: Callable[[], T]) -> T:
        """A slice may turn out lost halfway through drawing; the second attempt recomputes it."""
        try:
            return draw()
        except LostSliceError:
            return draw()


@cache
def _tables_hash() -> str:
    """The code tables decide who the actors are, so they are part of the content."""
    return hashlib.sha256(
        b"".join(path.read_bytes() for path in sorted(folders.TABLES.glob("*.csv")))
    ).hexdigest()
