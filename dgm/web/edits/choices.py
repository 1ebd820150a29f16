"""Edits that set a link's parameters, or leave for another view."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dgm.errors import InputError
from dgm.web import deck
from dgm.web.edits.editor import Edit, Editor
from dgm.web.view import PARAMETERS, View, read_query


def set_values(editor: Editor, values: Mapping[str, str | list[str] | None]) -> View:
    """Values come as a link would write them; None restores the default."""
    read: dict[str, Any] = {}
    for name, texts in values.items():
        read[name] = PARAMETERS[name].read(name, [texts] if isinstance(texts, str) else texts or [])
    return editor.view.changed(_with_one_start(read))


def _with_one_start(values: dict[str, Any]) -> dict[str, Any]:
    """`from` and `last` both say where the periods shown begin, so each replaces the other."""
    if "from" in values:
        return {"last": None} | values
    return {"from": None} | values if values.get("last") else values


def type_value(editor: Editor, name: str, text: str) -> View:
    """What was typed into a box, or chosen from a list. A value that does not suit the data is refused."""
    view = set_values(editor, {name: text.strip()})
    ignored = editor.scene_of(view).ignored
    # A range is typed one end at a time, so the end that is now in the way gives way.
    other_end = {"from": "to", "to": "from"}.get(name)
    if ignored and other_end:
        view = view.changed({other_end: None})
        ignored = editor.scene_of(view).ignored
    if name in ignored:
        raise InputError(ignored[name])
    return view


def toggle(editor: Editor, name: str, value: str) -> View:
    parameter, held = PARAMETERS[name], editor.view.value(name)
    if parameter.is_switch:
        return editor.view.changed({name: not held})
    one, held = parameter.read_one(name, value), held or ()
    return editor.view.changed(
        {name: tuple(other for other in held if other != one) if one in held else (*held, one)}
    )


def adjust(editor: Editor, value: str) -> View:
    """Take on what the query `value` says, and keep the rest."""
    return editor.view.changed(_with_one_start(read_query(value, [])))


def visit(editor: Editor, value: str) -> View:
    """Another view altogether. The theme comes along, and so does the deck being built."""
    now, view = editor.view, Editor(value, editor.backend).view
    view = replace(view, theme=view.theme or now.theme)
    if view.deck is None:
        return replace(view, deck=now.kept or now.deck, editing=now.editing)
    is_building = now.deck not in (None, deck.STORY, view.deck)
    return replace(view, kept=now.deck) if view.slide and is_building else view


def reset_settings(editor: Editor) -> View:
    """Merged and dropped actors are the user's work, and are undone one by one."""
    names = [name for name in editor.view.given if PARAMETERS[name].label]
    editor.message, editor.can_undo = "The settings are reset", True
    return editor.view.changed(dict.fromkeys([*names, "scale", "compare", "from", "to", "last"]))


def restore(editor: Editor, value: str) -> View:
    """Back to exactly this link."""
    return Editor(value, editor.backend).view


EDITS: dict[str, Edit] = {
    "set": set_values,
    "type": type_value,
    "toggle": toggle,
    "adjust": adjust,
    "visit": visit,
    "resetSettings": reset_settings,
    "restore": restore,
}
