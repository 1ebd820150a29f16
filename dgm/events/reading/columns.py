"""Which columns hold the date, the source and the target. Where that is unclear, the user is asked."""

import re
from collections import Counter
from typing import NamedTuple

from dgm.errors import InputError, Remedy
from dgm.events.reading.actor_columns import actor_columns
from dgm.events.reading.cells import key, mostly
from dgm.events.reading.date_columns import date_columns
from dgm.events.reading.headers import body_of, find_header, listing, named_layout, unnamed_layout
from dgm.events.reading.layouts import PLAIN, Layout
from dgm.events.reading.options import NeedsOptionError, Options
from dgm.events.reading.sheets import Row, Sheet
from dgm.events.reading.usual_names import TYPES


class Columns(NamedTuple):
    """Positions count from 0."""

    layout: Layout
    level: str
    header: Row | None
    first_line: int
    width: int
    date: tuple[int, ...]  # one column, or year, month and perhaps day, or date and time of day
    source: int
    target: int
    type: int | None
    directed: bool
    guessed: bool = False  # source and target were taken in order

    def name(self, column: int) -> str:
        named = self.header and column < len(self.header.cells) and self.header.cells[column]
        return named or str(column + 1)


def find_columns(sheet: Sheet, options: Options) -> Columns:
    if not sheet.head:
        raise InputError(f"{sheet.name} is empty")
    if max(len(row.cells) for row in sheet.head) < 3:
        raise InputError(
            f"{sheet.name} has fewer than three columns; events need a date column, a source and a target"
        )
    header = find_header(sheet, options)
    body = body_of(sheet, header)
    keys = [key(cell) for cell in header.cells] if header else []
    while keys and not keys[-1] and not mostly(".", [" ".join(row.cells[len(keys) - 1 :]) for row in body]):
        keys.pop()  # a separator at the end of each line makes no column
    remarks = "\n".join(" ".join(row.cells) for row in sheet.comments)
    if re.match(r"%\s*bip\b", remarks):
        raise InputError(
            f"{sheet.name} is bipartite: its two columns number different sets of actors, so give each "
            f"its own names"
        )
    width = len(keys) or Counter(len(row.cells) for row in body).most_common(1)[0][0]
    layout = named_layout(keys) if header else unnamed_layout(sheet, body)

    def position(wanted: str | int | None, option: str) -> int | None:
        return None if wanted is None else _position(str(wanted), option, keys, width, sheet, header)

    asked = (options.date, options.source, options.target, options.type_column)
    date, source, target, kind = map(position, asked, ("date", "source", "target", "type_column"))
    level = options.level or next(iter(layout.levels))
    if level not in layout.levels:
        raise NeedsOptionError(
            f"{sheet.name} has no level {level!r}",
            Remedy(("level",), "set {} to " + " or ".join(layout.levels)),
        )
    guessed = False
    if layout is PLAIN:
        dates = (date,) if date is not None else date_columns(sheet, keys, body, width, {source, target})
        source, target, guessed = actor_columns(sheet, keys, body, width, dates, source, target)
        kind = kind if kind is not None else next((keys.index(name) for name in TYPES if name in keys), None)
    else:
        own = [position(column, "level") for column in (layout.date, *layout.levels[level])]
        date, source, target = (
            mine if given is None else given for given, mine in zip((date, source, target), own, strict=True)
        )
        assert date is not None and source is not None and target is not None
        dates = (date,)
        if kind is None and (isinstance(layout.type, int) or key(layout.type or "?") in keys):
            kind = position(layout.type, "type_column")
    if len({dates[0], source, target}) < 3:
        raise NeedsOptionError(
            f"{sheet.name}: one column has two roles",
            Remedy(("date", "source", "target"), "choose different columns with {}"),
        )
    symmetric = re.search(r"(?im)^(%\s*sym|#\s*undirected)\b", remarks)
    directed = layout.directed and not symmetric if options.undirected is None else not options.undirected
    first_line = header.line + 1 if header else body[0].line
    return Columns(layout, level, header, first_line, width, dates, source, target, kind, directed, guessed)


def _position(wanted: str, option: str, keys: list[str], width: int, sheet: Sheet, header: Row | None) -> int:
    if (
        wanted.isdecimal()
        and header
        and wanted in header.cells
        and header.cells.index(wanted) != int(wanted) - 1
    ):
        raise NeedsOptionError(
            f"{wanted} could be a column's name or its place",
            Remedy((option,), "name the columns with words, and give one with {}"),
        )
    if wanted.isdecimal() and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    if header and header.cells.count(wanted) == 1:
        return header.cells.index(wanted)
    if key(wanted) and keys.count(key(wanted)) == 1:
        return keys.index(key(wanted))
    raise NeedsOptionError(
        f"{sheet.name} has no single column {wanted!r} (it has {listing(header, width)})",
        Remedy((option,), "choose with {}"),
    )
