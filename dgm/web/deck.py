"""A deck lives wholly in its link, so it opens on any computer and needs no account.

It is its format's number, a dot, and URL-safe base64 of zlib of a JSON list of slides.
Format 2: [title, caption, query, whether the title is the chart's own].
Format 1: [title, caption, query].
"""

import base64
import zlib
from functools import cache, lru_cache
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

import orjson

from dgm.errors import InputError, LimitError
from dgm.folders import TABLES

FORMAT = 2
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
    is_automatic: bool = False  # the title is the chart's own, and is kept only for the list of slides


Deck = tuple[Slide, ...]


def encode(deck: Deck) -> str | None:
    """None for a deck without slides."""
    if not deck:
        return None
    _check(deck)
    packed = zlib.compress(orjson.dumps([list(slide) for slide in deck]), 9)
    text = f"{FORMAT}." + base64.urlsafe_b64encode(packed).decode().rstrip("=")
    if len(text) > MAX_ENCODED:
        raise LimitError(
            f"this deck would need a link of over {MAX_ENCODED:,} characters; start a second deck"
        )
    return text


@lru_cache(32)
def decode(text: str | None) -> Deck:
    if text is None:
        return ()
    if text == STORY:
        return _story()
    version, _, body = text.partition(".")
    if version.isdecimal() and version not in ("1", "2"):
        raise InputError("it was made by a newer version of dgm")
    try:
        content = zlib.decompressobj().decompress(base64.urlsafe_b64decode(body + "=="), _MAX_DECODED)
        deck = tuple(Slide(*fields) for fields in orjson.loads(content))
        if any(tuple(map(type, slide)) != (str, str, str, bool) for slide in deck):
            raise TypeError
    except (ValueError, TypeError, zlib.error):
        raise InputError("it is damaged, perhaps cut short by a mail or chat program") from None
    _check(deck)
    return tuple(map(_from_format_1, deck)) if version == "1" else deck


def _from_format_1(slide: Slide) -> Slide:
    """Its defaults were the filter, reinitialising at every shock, and its Forecasts tab drew the scores."""
    pairs = [
        ("view", "scores") if pair == ("view", "forecasts") else pair
        for pair in parse_qsl(slide.query.removeprefix("?"), keep_blank_values=True)
    ]
    if "method" not in dict(pairs):
        pairs.append(("method", "filter"))
    return slide._replace(query="?" + urlencode([*pairs, ("restart", "at-once")]))


def _check(deck: Deck) -> None:
    if len(deck) > MAX_SLIDES:
        raise LimitError(f"a deck holds up to {MAX_SLIDES} slides")
    if any(len(slide.title) > MAX_TITLE or len(slide.caption) > MAX_CAPTION for slide in deck):
        raise LimitError(f"a title holds up to {MAX_TITLE} characters, and a caption {MAX_CAPTION}")


@cache
def _story() -> Deck:
    return tuple(Slide(**slide) for slide in orjson.loads((TABLES / "story.json").read_bytes()))
