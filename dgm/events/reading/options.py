"""What a user can tell the reader, and the limits that it works within."""

import os
from dataclasses import dataclass

from dgm.errors import InputError
from dgm.parameters import SWITCH, Parameter, declare, one_of
from dgm.settings import Selection

MAX_ROWS = 100_000_000
MAX_FILES = 5000
MAX_NAME = 500  # characters
MAX_LINE = 4 * 1024**2


def max_unpacked() -> int:
    return megabytes("DGM_UNPACKED_MB", 4096)


def megabytes(variable: str, default: int) -> int:
    """A size from the environment, in bytes."""
    try:
        return int(float(os.environ.get(variable) or default) * 1024**2)
    except ValueError:
        raise InputError(f"{variable} must be a number of megabytes") from None


def _column(whose: str, label: str) -> Parameter:
    return Parameter(f"The {whose} column, by name or by number from 1.", metavar="COLUMN", label=label)


@dataclass(frozen=True, kw_only=True)
class Options(Selection):
    """How files are read. Whatever is None is worked out from the file."""

    date: str | None = declare(None, _column("date", "Date"))
    source: str | None = declare(None, _column("sender's", "Source"))
    target: str | None = declare(None, _column("receiver's", "Target"))
    type_column: str | None = declare(None, _column("event type's", "Type"))
    date_format: str | None = declare(
        None,
        Parameter(
            "Such as %d/%m/%Y; or day-first, month-first, unix, unix-ms, year, excel, number.",
            label="Date format",
        ),
    )
    undirected: bool | None = declare(
        None,
        Parameter(
            "Whether an event counts in both directions.", SWITCH, opposite="directed", label="Direction"
        ),
    )
    coding: str | None = declare(
        None, Parameter("Of event codes.", one_of("cameo", "weis"), label="Event coding")
    )
    encoding: str | None = declare(
        None,
        Parameter("Of text files, such as cp1252, should the detection be wrong.", label="Text encoding"),
    )


class NeedsOptionError(InputError):
    """The table itself is readable, and an option would settle how."""
