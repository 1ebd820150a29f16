"""What an edit works with."""

from collections.abc import Callable
from functools import cached_property

from dgm.web.backend.service import Backend
from dgm.web.resolving import asked_for, resolve
from dgm.web.scene import Scene
from dgm.web.view import View


class Editor:
    """The view as it is, and what to tell the user about the change."""

    def __init__(self, query: str, backend: Backend) -> None:
        self.backend, self.view = backend, asked_for(query, backend)[0]
        self.message = ""
        self.can_undo = False

    @cached_property
    def scene(self) -> Scene:
        """Only edits that depend on the data use this, as it may have to wait for them."""
        return self.scene_of(self.view)

    def scene_of(self, view: View) -> Scene:
        return resolve(view.query(), self.backend)


Edit = Callable[..., View]  # takes an Editor, and the edit's other fields by name
