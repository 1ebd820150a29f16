"""A deck lives wholly in its link, so it opens on any computer and needs no account.

Format 1: "1." and then URL-safe base64 of zlib of the JSON list of [title, caption, query].
"""

import base64
import zlib
from functools import cache
from typing import Any, NamedTuple

import orjson

from dgm.errors import InputError, LimitError
from dgm.folders import TABLES

STORY = "story"
MAX_SLIDES = 60
MAX_TITLE = 120
MAX_CAPTION = 400
MAX_ENCODED = 30_000
_MAX_DECODED = 1_000_000


class Slide(NamedTuple):
    title: str
    caption: str
    query: str


Deck = tuple[Slide, ...]


def encode(deck: Deck) -> str:
    _check(deck)
    packed = zlib.compress(orjson.dumps([list(slide) for slide in deck]), 9)
    text = "1." + base64.urlsafe_b64encode(packed).decode().rstrip("=")
    if len(text) > MAX_ENCODED:
        raise LimitError(
            f"this deck would need a link of over {MAX_ENCODED:,} characters; start a second deck"
        )
    return text


def decode(text: str) -> Deck:
    if text == STORY:
        return _story()
    version, _, body = text.partition(".")
    if version.isdigit() and version != "1":
        raise InputError("it was made by a newer version of dgm")
    try:
        packed = base64.urlsafe_b64decode(body + "==")
        deck = tuple(
            Slide(*fields) for fields in orjson.loads(zlib.decompressobj().decompress(packed, _MAX_DECODED))
        )
        if not all(isinstance(field, str) for slide in deck for field in slide):
            raise TypeError
    except (ValueError, TypeError, zlib.error):
        raise InputError("it is damaged, perhaps cut short by a mail or chat program") from None
    _check(deck)
    return deck


def edited(deck: Deck, command: dict[str, Any]) -> Deck:
    """`put` adds a slide, or replaces slide `at`; `move` takes it `to` another place; `remove` drops it."""
    slides, at = list(deck), command.get("at")
    if at is not None and at not in range(len(slides)):
        raise InputError("that slide is no longer in the deck")
    if command["do"] == "put":
        place = len(slides) if at is None else at
        slides[place : place + 1] = [Slide(*(str(command[field]).strip() for field in Slide._fields))]
    elif at is not None:
        slide = slides.pop(at)
        if command["do"] == "move":
            slides.insert(max(int(command["to"]), 0), slide)
    return tuple(slides)


def _check(deck: Deck) -> None:
    if len(deck) > MAX_SLIDES:
        raise LimitError(f"a deck holds up to {MAX_SLIDES} slides")
    if any(len(slide.title) > MAX_TITLE or len(slide.caption) > MAX_CAPTION for slide in deck):
        raise LimitError(f"a title holds up to {MAX_TITLE} characters, and a caption {MAX_CAPTION}")


@cache
def _story() -> Deck:
    return tuple(Slide(**slide) for slide in orjson.loads((TABLES / "story.json").read_bytes()))
