"""Edits that choose, merge and drop actors."""

from collections.abc import Sequence
from dataclasses import replace

from dgm.errors import InputError, LimitError
from dgm.figures.style import MAX_CHARTED_ACTORS
from dgm.phrasing import listed
from dgm.settings import Merge
from dgm.web.edits.editor import Edit, Editor
from dgm.web.scene import Scene
from dgm.web.view import View


def _codes(scene: Scene) -> list[str]:
    return list(scene.view.actors or ())


def _charting(scene: Scene, codes: Sequence[str]) -> View:
    """Actors that stay keep their colours."""
    if len(codes) > MAX_CHARTED_ACTORS:
        raise LimitError(f"a chart shows up to {MAX_CHARTED_ACTORS} actors; remove one to add another")
    colours = zip(_codes(scene), scene.colours.values(), strict=True)
    kept = tuple((code, colour) for code, colour in colours if code in codes)
    return replace(scene.view, actors=tuple(codes), colours=kept, of=None, partner=None)


def toggle_actor(editor: Editor, value: str) -> View:
    codes = _codes(editor.scene)
    return _charting(
        editor.scene, [code for code in codes if code != value] if value in codes else [*codes, value]
    )


def add_actor(editor: Editor, value: str) -> View:
    return _charting(editor.scene, list(dict.fromkeys([*_codes(editor.scene), value])))


def add_best_match(editor: Editor, value: str) -> View:
    actors = editor.scene.events.actors
    if not (found := actors.search(value)):
        raise InputError(f"no actor matches “{value}”")
    if found[0] in editor.scene.actors:
        editor.message = f"{actors.names[found[0]]} is already on the chart"
    return add_actor(editor, actors.codes[found[0]])


def show_actor(editor: Editor, value: str) -> View:
    """Add it, and go to its path."""
    return add_actor(editor, value).changed({"view": None})


def show_pair(editor: Editor, source: str, target: str) -> View:
    return _charting(editor.scene, [source]).changed({"view": "pair", "with": target})


def clear_actors(editor: Editor) -> View:
    return _charting(editor.scene, [])


def merge_actors(editor: Editor, name: str, members: Sequence[str] = ()) -> View:
    """These actors, or else the chosen ones, become one."""
    scene = editor.scene
    members = members or _codes(scene)
    names = [scene.events.actors.names[actor] for actor in scene.events.actors.require(members)]
    merge = Merge(" ".join(name.split()) or " + ".join(names), tuple(members))
    editor.message, editor.can_undo = f"{listed(names)} are merged as {merge.name}", True
    others = [code for code in _codes(scene) if code not in members]
    view = _charting(scene, [*others[: MAX_CHARTED_ACTORS - 1], merge.name])
    return view.changed({"merge": (*view.given.get("merge", ()), merge)})


def drop_actors(editor: Editor) -> View:
    scene = editor.scene
    names = [scene.events.actors.names[actor] for actor in scene.actors]
    editor.message, editor.can_undo = f"The events of {listed(names)} are left out", True
    dropped = (*scene.view.given.get("drop", ()), *_codes(scene))
    return _charting(scene, []).changed({"drop": dropped, "actor": None})


def carried_over(editor: Editor, view: View) -> View:
    """`view` selects other events: each chosen actor is followed into them, or the user is told."""
    before = editor.scene
    actors = editor.scene_of(replace(view, actors=None, partner=None)).events.actors

    def followed(code: str) -> list[str]:
        if code in actors.codes:
            return [code]
        for merge in before.view.given.get("merge", ()):
            if merge.name == code:
                return [member for member in merge.members if member in actors.codes]
        old = before.events.actors.find(code)
        new = None if old is None else actors.counterpart(code, before.events.actors.names[old])
        return [] if new is None else [actors.codes[new]]

    found = {code: followed(code) for code in view.actors or ()}
    known = before.events.actors
    if lost := [known.names[known.require([code])[0]] for code, codes in found.items() if not codes]:
        editor.message = f"These events have nothing of {listed(lost)}"
    codes = tuple(dict.fromkeys(code for codes in found.values() for code in codes))[:MAX_CHARTED_ACTORS]
    partner = next(iter(followed(view.partner)), None) if view.partner else None
    return replace(view, actors=codes if codes or view.actors == () else None, partner=partner)


EDITS: dict[str, Edit] = {
    "toggleActor": toggle_actor,
    "addBestMatch": add_best_match,
    "showActor": show_actor,
    "showPair": show_pair,
    "clearActors": clear_actors,
    "mergeActors": merge_actors,
    "dropActors": drop_actors,
}
