"""Failures that a user can act on. Each message is one line that names the cause."""

from collections.abc import Callable
from typing import NamedTuple


class Remedy(NamedTuple):
    """The options that would mend a fault, and what to do with them.

    Each interface spells an option in its own way: `--date-format`, `date_format`, or a control's label.
    """

    options: tuple[str, ...]  # as Python names them
    advice: str = "give {}"  # the one {} stands for the options

    def worded(self, spell: Callable[[str], str]) -> str:
        return self.advice.replace("{}", " and ".join(map(spell, self.options)), 1)


class Note(NamedTuple):
    """Something that the user must be told, without its full stop."""

    text: str
    remedy: Remedy | None = None

    def worded(self, spell: Callable[[str], str] = str) -> str:
        return f"{self.text}; {self.remedy.worded(spell)}" if self.remedy else self.text


def as_flag(option: str) -> str:
    return "--" + option.replace("_", "-")


class DgmError(Exception):
    """Base of every failure that dgm explains."""

    def __init__(self, cause: str, remedy: Remedy | None = None) -> None:
        """`cause` is one line. `remedy` names the options that would mend it, if any."""
        super().__init__(cause, remedy)
        self.cause, self.remedy = cause, remedy

    def __str__(self) -> str:
        return self.worded(str)

    def worded(self, spell: Callable[[str], str]) -> str:
        """`spell` writes an option's name as the user would give it."""
        return Note(self.cause, self.remedy).worded(spell)


class InputError(DgmError, ValueError):
    """An argument, a setting or a file cannot be used as given."""


class LimitError(InputError):
    """The job is past a documented size limit."""


class DataUnavailableError(DgmError):
    """A series is not on this computer and could not be fetched."""


class DgmWarning(UserWarning):
    """Something about the data that the user should know, such as skipped rows."""


class ConvergenceError(DgmError, ArithmeticError):
    """Fisher scoring did not settle, so there is no result."""
