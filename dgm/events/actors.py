"""The actors of a series, and finding them by what people type."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dgm.arrays import Ints
from dgm.errors import InputError


class Actor(NamedTuple):
    code: str
    name: str
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Actors:
    """Actors in the order of their codes. Everywhere else an actor is its position here."""

    codes: list[str]
    names: list[str]
    aliases: dict[int, tuple[str, ...]]
    events: Ints  # how many events each took part in

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def by_activity(self) -> Ints:
        return np.argsort(-self.events, kind="stable")

    def find(self, text: str) -> int | None:
        """The actor with this code or, failing that, the only one with this name or alias."""
        if text in self._by_code:
            return self._by_code[text]
        exact = f"\n{_plain(text)}\n"
        found = [actor for actor, words in self._search_index if exact in words]
        by_code = [actor for actor in found if _plain(self.codes[actor]) == _plain(text)]
        return (by_code or found)[0] if len(by_code or found) == 1 else None

    def require(self, texts: Iterable[str]) -> list[int]:
        chosen = []
        for text in texts:
            actor = self.find(text)
            if actor is None:
                near = ", ".join(self.codes[match] for match in self.search(text)[:5])
                raise InputError(f"there is no actor {text!r}" + (f"; did you mean {near}?" if near else ""))
            chosen.append(actor)
        return list(dict.fromkeys(chosen))

    def search(self, text: str) -> list[int]:
        """Actors whose code, name or alias holds `text`: exact matches, then the most active."""
        wanted = _plain(text)
        if not wanted:
            return list(self.by_activity.tolist())
        found = [entry for entry in self._search_index if wanted in entry[1]]
        found.sort(key=lambda entry: f"\n{wanted}\n" not in entry[1])
        return [actor for actor, _ in found]

    @cached_property
    def _by_code(self) -> dict[str, int]:
        return {code: actor for actor, code in enumerate(self.codes)}

    @cached_property
    def _search_index(self) -> list[tuple[int, str]]:
        def words(actor: int) -> str:
            spellings = (self.codes[actor], self.names[actor], *self.aliases.get(actor, ()))
            return "\n" + _plain("\n".join(spellings)) + "\n"

        return [(actor, words(actor)) for actor in self.by_activity.tolist()]


def _plain(text: str) -> str:
    """Without case or accents, so that "turkiye" finds "Türkiye"."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return text.casefold().strip()
