"""A page is a function of its URL: the `View`, parsed from the query and written back to it."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import parse_qs, quote, urlencode

import numpy as np

from dgm.analysis.overview import SORTS
from dgm.errors import InputError
from dgm.figures.paths import SCALES
from dgm.figures.style import COLOURS, THEMES
from dgm.parameters import is_number, read_given
from dgm.phrasing import slug
from dgm.settings import DISCOUNT, METHODS, THRESHOLD, Settings
from dgm.timeline import bound
from dgm.web.deck import decode

MAX_QUERY_LENGTH = 60_000
TAB_NAMES = ("paths", "actors", "partners", "network", "scatter", "density", "forecasts")


@dataclass(frozen=True, kw_only=True)
class View:
    data: str | None = None  # None: whatever the server opens on
    actors: tuple[str, ...] | None = None  # None: the data set's usual first actor
    colours: tuple[tuple[str, str], ...] = ()  # only those that would otherwise come out differently
    start: str | None = None
    end: str | None = None
    at: str | None = None
    tab: str = "paths"
    scale: str = "effect"
    compare: tuple[str, ...] = ()
    # The data and the model.
    level: str | None = None
    since: str | None = None
    until: str | None = None
    period: str | None = None
    types: tuple[str, ...] = ()
    discount: float = DISCOUNT
    threshold: float = THRESHOLD
    method: str = "filter"
    smooth: bool = False
    restart: str = "confirmed"
    # Within a tab.
    of: str | None = None
    sort: str = "surprise"
    reverse: bool = False
    ties: str = "all"
    find: str = ""
    page: int = 1
    # On stage.
    theme: str = "light"
    present: bool = False
    embed: bool = False
    deck: str | None = None
    slide: int | None = None

    @classmethod
    def parse(cls, query: str) -> tuple["View", list[str]]:
        """The view, and a notice for each value that had to be ignored."""
        fields: dict[str, Any] = {}
        notices = []
        if len(query) > MAX_QUERY_LENGTH:
            return cls(), [f"This link is longer than the limit of {MAX_QUERY_LENGTH:,} characters."]
        for name, texts in parse_qs(query.removeprefix("?"), keep_blank_values=True).items():
            parameter = _PARAMETERS.get(name)
            if parameter is None:
                if not name.startswith(_TRACKING):
                    notices.append(f"The link has an unknown setting, {quoted(name)}, which was ignored.")
                continue
            values = []
            if parameter.lists:
                texts = ",".join(texts).split(",")
            for text in filter(None, texts if parameter.repeats else texts[-1:]):
                try:
                    values.append(parameter.read(text))
                except ValueError as error:
                    reason = error if isinstance(error, InputError) else "it is not a number"
                    notices.append(f"The link’s {quoted(f'{name}={text}')} was ignored: {reason}.")
            if parameter.repeats or values:
                fields[parameter.field] = tuple(dict.fromkeys(values)) if parameter.repeats else values[0]
        return cls(**fields), notices

    def query(self) -> str:
        """Only what differs from the default."""
        pairs = []
        for name, parameter in _PARAMETERS.items():
            value = getattr(self, parameter.field)
            if value != getattr(_DEFAULT, parameter.field):
                texts = map(parameter.write, value) if parameter.repeats else [parameter.write(value)]
                pairs += [(name, text) for text in list(texts) or [""]]
        return "?" + urlencode(pairs, safe=":,", quote_via=quote)

    def without(self, *fields: str) -> "View":
        return replace(self, **{field: getattr(_DEFAULT, field) for field in fields})

    @staticmethod
    @cache
    def defaults() -> dict[str, str]:
        """By parameter, for the controls to show when a link leaves it out."""
        values = ((name, entry, getattr(_DEFAULT, entry.field)) for name, entry in _PARAMETERS.items())
        return {name: entry.write(value) for name, entry, value in values if value}


def quoted(text: str) -> str:
    return f"“{text[:60]}…”" if len(text) > 60 else f"“{text}”"


class _Parameter(NamedTuple):
    field: str
    read: Callable[[str], Any] = str
    write: Callable[[Any], str] = str
    repeats: bool = False
    lists: bool = False  # its values may also be separated by commas


def _date(text: str) -> str:
    """Or a plain number: which of the two fits is known only once the data are."""
    if not is_number(text):
        bound(text, "since", np.empty(0, "datetime64[s]"), named=False)
    return text


def _pinned_colour(text: str) -> tuple[str, str]:
    code, _, colour = text.rpartition(":")
    if colour not in COLOURS:
        raise InputError(f"write an actor, a colon and one of {', '.join(COLOURS)}")
    return code, colour


def _period(text: str) -> str:
    """The slider and the keys name a period by its position, which the server then spells out."""
    return text if re.fullmatch("@[0-9]{1,9}", text) else _date(text)


def _one_of(*choices: str) -> Callable[[str], str]:
    def read(text: str) -> str:
        if text.lower() not in choices:
            raise InputError(f"choose from {', '.join(choices)}")
        return text.lower()

    return read


def _switch(field: str) -> _Parameter:
    return _Parameter(
        field, lambda text: _one_of("1", "0", "true", "false")(text) in ("1", "true"), lambda _: "1"
    )


def _from_one(text: str) -> int:
    if int(text) < 1:
        raise InputError("counting starts at 1")
    return int(text)


def _number(value: float) -> str:
    return "off" if math.isinf(value) else repr(value).removesuffix(".0")


def _deck(text: str) -> str:
    decode(text)
    return text


_DEFAULT = View()
_TRACKING = ("utm_", "fbclid", "gclid")  # added by mail and chat programs
_PARAMETERS = {
    "data": _Parameter("data"),
    "actor": _Parameter("actors", repeats=True),
    "colour": _Parameter("colours", _pinned_colour, ":".join, repeats=True),
    "from": _Parameter("start", _date),
    "to": _Parameter("end", _date),
    "at": _Parameter("at", _period),
    "view": _Parameter("tab", _one_of(*TAB_NAMES)),
    "scale": _Parameter("scale", _one_of(*SCALES)),
    "compare": _Parameter("compare", _one_of(*METHODS[1:]), repeats=True, lists=True),
    "level": _Parameter("level", str.lower),
    "since": _Parameter("since", _date),
    "until": _Parameter("until", _date),
    "period": _Parameter("period", str.lower),
    "types": _Parameter("types", slug, repeats=True, lists=True),
    "discount": _Parameter(
        "discount", lambda text: read_given(Settings, {"discount": text})["discount"], _number
    ),
    "threshold": _Parameter(
        "threshold", lambda text: read_given(Settings, {"threshold": text})["threshold"], _number
    ),
    "method": _Parameter("method", _one_of(*METHODS)),
    "smooth": _switch("smooth"),
    "of": _Parameter("of"),
    "sort": _Parameter("sort", _one_of(*SORTS)),
    "reverse": _switch("reverse"),
    "ties": _Parameter("ties", _one_of("all", "chosen", "new")),
    "find": _Parameter("find", lambda text: text[:200]),
    "page": _Parameter("page", _from_one),
    "theme": _Parameter("theme", _one_of(*THEMES)),
    "present": _switch("present"),
    "embed": _switch("embed"),
    "slide": _Parameter("slide", _from_one),
    "deck": _Parameter("deck", _deck),
}
