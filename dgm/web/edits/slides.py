"""Edits that build and present a deck. Slides are numbered from 1."""

from collections.abc import Sequence
from dataclasses import replace

from dgm.errors import InputError
from dgm.web import deck
from dgm.web.deck import Slide
from dgm.web.edits.editor import Edit, Editor
from dgm.web.resolving import of_slide
from dgm.web.view import View


def _slides(editor: Editor, *numbers: int) -> list[Slide]:
    slides = list(deck.decode(editor.view.deck))
    if not all(1 <= number <= len(slides) for number in numbers):
        raise InputError("that slide is no longer in the deck")
    return slides


def _with_deck(editor: Editor, slides: Sequence[Slide], editing: int | None, message: str) -> View:
    editor.message, editor.can_undo = message, True
    return replace(editor.view, deck=deck.encode(tuple(slides)), editing=editing)


def _of_this_view(editor: Editor, title: str, caption: str) -> Slide:
    scene = editor.scene
    shown_title = title.strip() or scene.tab.chart(scene).title[: deck.MAX_TITLE]
    return Slide(shown_title, caption.strip(), scene.view.offstage().query(), is_automatic=not title.strip())


def add_slide(editor: Editor, title: str, caption: str) -> View:
    slides, slide = _slides(editor), _of_this_view(editor, title, caption)
    if slides[-1:] == [slide]:
        raise InputError(f"this view is already slide {len(slides)}")
    return _with_deck(editor, [*slides, slide], None, f"Added as slide {len(slides) + 1}")


def save_slide(editor: Editor, title: str, caption: str) -> View:
    number = editor.view.editing or 0
    slides = _slides(editor, number)
    slides[number - 1] = _of_this_view(editor, title, caption)
    return _with_deck(editor, slides, None, f"Slide {number} saved")


def edit_slide(editor: Editor, number: int) -> View:
    own = View.parse(_slides(editor, number)[number - 1].query)[0]
    return replace(own.offstage(), deck=editor.view.deck, theme=editor.view.theme, editing=number)


def move_slide(editor: Editor, number: int, to: int) -> View:
    slides = _slides(editor, number, to)
    order = list(range(1, len(slides) + 1))
    order.insert(to - 1, order.pop(number - 1))
    return _reordered(editor, order, f"Slide {number} is now slide {to}")


def remove_slide(editor: Editor, number: int) -> View:
    others = [other for other in range(1, len(_slides(editor, number)) + 1) if other != number]
    return _reordered(editor, others, f"Slide {number} removed")


def _reordered(editor: Editor, order: list[int], message: str) -> View:
    """The slide being edited stays so, wherever it now is."""
    slides, editing = _slides(editor), editor.view.editing
    followed = order.index(editing) + 1 if editing is not None and editing in order else None
    return _with_deck(editor, [slides[number - 1] for number in order], followed, message)


def new_deck(editor: Editor) -> View:
    return _with_deck(editor, [], None, "Started a new deck")


def present(editor: Editor) -> View:
    return replace(editor.view, present=True)


def show_slide(editor: Editor, number: int) -> View:
    """Past either end of the deck is that end. Presenting ends any editing."""
    view = editor.view
    slide = min(max(number, 1), len(_slides(editor, 1)))
    return View(deck=view.deck, kept=view.kept, theme=view.theme, embed=view.embed, slide=slide)


def step_slide(editor: Editor, by: int) -> View:
    return show_slide(editor, (editor.view.slide or 1) + by)


def stop_presenting(editor: Editor) -> View:
    view = of_slide(editor.view, [])[0]
    return replace(view, present=False, slide=None, deck=view.kept or view.deck, kept=None)


EDITS: dict[str, Edit] = {
    "addSlide": add_slide,
    "saveSlide": save_slide,
    "editSlide": edit_slide,
    "moveSlide": move_slide,
    "removeSlide": remove_slide,
    "newDeck": new_deck,
    "present": present,
    "showSlide": show_slide,
    "stepSlide": step_slide,
    "stopPresenting": stop_presenting,
}
