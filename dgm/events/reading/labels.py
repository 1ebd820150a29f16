"""From the distinct texts of a file to actors and event types."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dgm.arrays import Ints
from dgm.errors import LimitError, Remedy
from dgm.events import codes
from dgm.events.actors import Actor
from dgm.events.kinds import CAMEO, WEIS, Kind
from dgm.events.reading.options import MAX_NAME, NeedsOptionError
from dgm.phrasing import slug

MAX_TYPES = 1000
CODINGS = {"cameo": CAMEO, "weis": WEIS}


def tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(text.split())


class Names(NamedTuple):
    actors: list[Actor]  # one for each text
    merged: dict[str, list[str]]  # by name: all its spellings, where there are several


def name_actors(texts: Sequence[str], counts: Ints, *, coding: str | None, level: str, coded: bool) -> Names:
    """Texts that differ only in case, spaces or Unicode form are one actor, under the commonest spelling."""
    spellings: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    keys = []
    known = set(texts)
    for text, count in zip(texts, counts.tolist(), strict=True):
        name = tidy(text)
        if name.endswith(".0") and name[:-2].isdigit() and name[:-2] in known:
            name = name[:-2]  # ids are saved as 1.0 in a column where one is missing
        keys.append(name.casefold())
        if count:
            spellings[keys[-1]].append((-count, name, text))
    actors = {key: _actor(_checked(min(found)[1]), coding, level, coded) for key, found in spellings.items()}
    merged = {
        actors[key].code: sorted(text for *_, text in found)
        for key, found in spellings.items()
        if len(found) > 1
    }
    unused = Actor("", "")
    return Names([actors.get(key, unused) for key in keys], dict(sorted(merged.items())))


def _checked(name: str) -> str:
    if len(name) > MAX_NAME:
        raise LimitError(
            f"the name {name[:40]!r}… is longer than the limit of {MAX_NAME} characters; is that the "
            f"right column?"
        )
    if name.startswith(('["', "['")) and name.endswith("]"):
        raise NeedsOptionError(f"{name[:60]} is a list; give each source and target a row of their own")
    if "\ufffd" in name:
        raise NeedsOptionError(
            f"the name {name!r} has letters that could not be decoded",
            Remedy(("encoding",), "give {}, or mend the file"),
        )
    return name


def _actor(name: str, coding: str | None, level: str, coded: bool) -> Actor:
    if not coded:
        return Actor(name, name, codes.aliases_of(name))
    # A user's codes get names, but unlike the built-in series' they are never joined.
    code = name.upper()[: 3 if level == "country" else None]
    name_of = {"cameo": codes.cameo_actor, "weis": codes.weis_actor}.get(coding or "")
    return name_of(code, "code") if name_of else Actor(code, code)


def keds_coding(texts: Sequence[str]) -> str | None:
    """Only WEIS has categories 21 and 22; only CAMEO has four digits, or the commonplace 036 and 046."""
    found = {match[0] for text in texts if (match := re.match(r"\d+", text.strip()))}
    if any(len(code) == 4 or code.zfill(3) in ("036", "037", "046", "057") for code in found):
        return "cameo"
    return "weis" if any(len(code) == 3 and code[:2] in ("21", "22") for code in found) else None


def name_kinds(texts: Sequence[str], coding: str | None) -> tuple[tuple[Kind, ...], list[int]]:
    """The kinds, and each text's position among them, or -1."""
    if coding in CODINGS:
        scheme = CODINGS[coding]
        zeros_kept = any(text.strip().startswith("0") for text in texts)
        return scheme, [_category(text, len(scheme), zeros_kept) for text in texts]
    names = {slug(text): tidy(text)[:MAX_NAME] for text in sorted(texts, reverse=True) if slug(text)}
    position = {key: at for at, key in enumerate(sorted(names))}
    return tuple(Kind(key, names[key]) for key in position), [position.get(slug(text), -1) for text in texts]


def _category(text: str, categories: int, zeros_kept: bool) -> int:
    match = re.match(r"\d+", text.strip())
    if match is None:
        return -1
    code = match[0]
    # Spreadsheets drop a leading zero: 042 becomes 42.
    if int(code[:2]) > categories or (len(code) == 2 and not zeros_kept):
        code = "0" + code
    return int(code[:2]) - 1 if int(code[:2]) <= categories else -1
