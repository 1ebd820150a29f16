"""Declaring a parameter once, as a field of a dataclass.

The command's option, the link's parameter, the page's control and the subtitle all follow from it.
Nothing heavy is imported here, so that `dgm --help` is instant.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, TypeVar

from dgm.errors import InputError, Remedy

T = TypeVar("T")


@dataclass(frozen=True)
class Syntax:
    """How one value is written as text. `read` raises ValueError for anything else."""

    expects: str = "text"  # completes "must be ..."
    read: Callable[[str], Any] = str
    write: Callable[[Any], str] = str
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Parameter:
    help: str
    syntax: Syntax = Syntax()
    many: bool = False  # its value is a tuple, and it may be repeated
    commas: bool = False  # several values may also be separated by commas
    metavar: str | None = None
    opposite: str = ""  # for a switch whose default is None: the flag that turns it off
    link_name: str = ""  # where that is not the field's name
    label: str = ""  # of its control on the page
    hint: str = ""  # under the control
    subtitle: Callable[[Any], str] | None = None  # says a value that is not the default
    methods: tuple[str, ...] = ()  # those that it applies to; none for all
    outdates: tuple[str, ...] = ()  # parameters of a link that lose their meaning when this one changes

    @property
    def is_switch(self) -> bool:
        return self.syntax is SWITCH

    def texts(self, value: Any) -> list[str]:
        if value is None:
            return []
        return [self.syntax.write(one) for one in (value if self.many else [value])]

    def pieces(self, texts: Iterable[str]) -> list[str]:
        """The texts that count: none that is empty, and only the last unless there may be many."""
        texts = list(texts)
        if self.commas:
            texts = [piece.strip() for text in texts for piece in text.split(",")]
        return [text for text in (texts if self.many else texts[-1:]) if text]

    def read_one(self, name: str, text: str) -> Any:
        try:
            return self.syntax.read(text)
        except InputError:
            raise
        except ValueError:
            cause = f"{name} must be {self.syntax.expects}, not {text[:60]!r}"
            raise InputError(cause, Remedy((name,), "change {}")) from None

    def read(self, name: str, texts: Iterable[str]) -> Any:
        """None if there is no value."""
        values = [self.read_one(name, text) for text in self.pieces(texts)]
        if not values:
            return None
        return tuple(dict.fromkeys(values)) if self.many else values[0]


def declare(default: T, parameter: Parameter) -> T:
    return field(default=default, metadata={"parameter": parameter})


@cache
def parameters_of(declaring: type) -> dict[str, Parameter]:
    return {one.name: one.metadata["parameter"] for one in fields(declaring) if "parameter" in one.metadata}


def read_given(declaring: type | Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Those of these parameters, or of the class's, that `given` holds, as text or as values, checked."""
    checked = {}
    for name, parameter in (
        declaring if isinstance(declaring, Mapping) else parameters_of(declaring)
    ).items():
        if (value := given.get(name)) is None:
            continue
        is_several = parameter.many and isinstance(value, Iterable) and not isinstance(value, str)
        values = value if is_several else [value]
        if (read := parameter.read(name, map(str, values))) is not None:
            checked[name] = read
    return checked


def subtitles(declared: Any) -> list[str]:
    """A phrase for each parameter of this instance that is not at its default."""
    declaring: type = type(declared)
    return [
        parameter.subtitle(value)
        for name, parameter in parameters_of(declaring).items()
        if parameter.subtitle and (value := getattr(declared, name)) != getattr(declaring, name)
    ]


def one_of(*choices: str) -> Syntax:
    def read(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError
        return text.lower()

    return Syntax(f"{', '.join(choices[:-1])} or {choices[-1]}", read, choices=choices)


def number(expects: str, is_allowed: Callable[[float], bool]) -> Syntax:
    """It may have a decimal comma, and "off" is infinity."""

    def read(text: str) -> float:
        value = math.inf if text.lower() in ("off", "none") else float(text.replace(",", "."))
        if not is_allowed(value):
            raise ValueError
        return value

    def write(value: float) -> str:
        return "off" if math.isinf(value) else repr(value).removesuffix(".0")

    return Syntax(expects, read, write)


def whole_number(least: int) -> Syntax:
    def read(text: str) -> int:
        if int(text) < least:
            raise ValueError
        return int(text)

    return Syntax(f"a whole number from {least}", read)


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9]{1,20}(\.[0-9]*)?(e[+-]?[0-9]{1,2})?", text))


def is_date(text: str) -> bool:
    clock = r"[T ][0-9]{2}(:[0-9]{2}){0,2}"
    return bool(re.fullmatch(rf"[0-9]{{4}}(-(0[1-9]|1[0-2])(-(0[1-9]|[12][0-9]|3[01])({clock})?)?)?", text))


def _read_time(text: str) -> str:
    """Whether a date or a plain number fits is known only once the data are."""
    if not is_date(text) and not is_number(text):
        raise ValueError
    return text


def _read_switch(text: str) -> bool:
    return one_of("1", "0", "true", "false").read(text) in ("1", "true")


TEXT = Syntax()
LOWER_CASE = Syntax(read=str.lower)
TIME = Syntax("a date such as 1998, 1998-08 or 1998-08-20", _read_time)
SWITCH = Syntax("1 or 0", _read_switch, lambda on: "1" if on else "0")
