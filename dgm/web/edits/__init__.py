"""What the user does, as edits of the link. The browser only names them, and never reads a URL itself."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dgm.errors import DgmError
from dgm.phrasing import sentence
from dgm.settings import Selection
from dgm.web.backend.service import Backend
from dgm.web.edits import actors, choices, periods, slides
from dgm.web.edits.editor import Editor
from dgm.web.view import View

EDITS = choices.EDITS | actors.EDITS | periods.EDITS | slides.EDITS
_LEAVING = (choices.visit, choices.restore, slides.edit_slide, slides.show_slide, slides.step_slide)


class Outcome(NamedTuple):
    link: str
    message: str = ""
    undo: str | None = None  # the link to go back to, where that is worth offering
    is_refused: bool = False


def apply_edit(query: str, edit: Mapping[str, Any], backend: Backend) -> Outcome:
    """`edit` has the name of what to `do`, and its arguments. A refused edit leaves the link as it was."""
    editor, do = Editor(query, backend), EDITS[edit["do"]]
    try:
        view = do(editor, **{name: value for name, value in edit.items() if name != "do"})
        if do not in _LEAVING:
            view = _made_consistent(editor, view)
    except DgmError as error:
        return Outcome(query, sentence(error.cause), is_refused=True)
    return Outcome(view.query(), editor.message, query if editor.can_undo else None)


def _made_consistent(editor: Editor, view: View) -> View:
    before = editor.view
    if before.slide:
        return view
    if view.given_of(Selection) != before.given_of(Selection) and _can_be_shown(editor):
        view = actors.carried_over(editor, view)
    has_moved = any(view.value(name) != before.value(name) for name in ("from", "to", "last", "at"))
    if has_moved and view.at and (view.start or view.end or view.last):
        view = periods.kept_in_window(editor, view)
    return view


def _can_be_shown(editor: Editor) -> bool:
    try:
        return bool(editor.scene)
    except DgmError:
        return False
