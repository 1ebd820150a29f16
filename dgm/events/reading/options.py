"""What a user can tell the reader, and the limits that it works within."""

import os
from dataclasses import dataclass

from dgm.errors import InputError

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


@dataclass(frozen=True, kw_only=True)
class Options:
    """Columns go by name, or by number from 1. Whatever is None is worked out from the file."""

    date: str | None = None
    source: str | None = None
    target: str | None = None
    type_column: str | None = None
    date_format: str | None = None
    undirected: bool | None = None
    coding: str | None = None
    encoding: str | None = None
    level: str | None = None
    since: str | None = None
    until: str | None = None


class NeedsOptionError(InputError):
    """The table itself is readable, and an option would settle how."""
