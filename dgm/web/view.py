"""A page is a function of its URL: the `View`, parsed from the query and written back to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import parse_qs, quote, urlencode

from dgm.errors import InputError
from dgm.figures.style import COLOURS
from dgm.timeline import moment

MAX_QUERY_LENGTH = 60_000


@dataclass(frozen=True, kw_only=True)
class View:
    data: str | None = None  # None: whatever the server opens on
    actors: tuple[str, ...] | None = None  # None: the data set's usual first actor
    colours: tuple[tuple[str, str], ...] = ()  # only those that would otherwise come out differently
    start: str | None = None
    end: str | None = None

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


def quoted(text: str) -> str:
    return f"“{text[:60]}…”" if len(text) > 60 else f"“{text}”"


class _Parameter(NamedTuple):
    field: str
    read: Callable[[str], Any] = str
    write: Callable[[Any], str] = str
    repeats: bool = False


def _date(text: str) -> str:
    try:
        moment(text)
    except InputError:
        raise InputError("dates are written 1998, 1998-08 or 1998-08-20") from None
    return text


def _pinned_colour(text: str) -> tuple[str, str]:
    code, _, colour = text.rpartition(":")
    if colour not in COLOURS:
        raise InputError(f"write an actor, a colon and one of {', '.join(COLOURS)}")
    return code, colour


_DEFAULT = View()
_TRACKING = ("utm_", "fbclid", "gclid")  # added by mail and chat programs
_PARAMETERS = {
    "data": _Parameter("data"),
    "actor": _Parameter("actors", repeats=True),
    "colour": _Parameter("colours", _pinned_colour, ":".join, repeats=True),
    "from": _Parameter("start", _date),
    "to": _Parameter("end", _date),
}
