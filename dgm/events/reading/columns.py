"""Which columns hold the date, the source and the target. Where that is unclear, the user is asked."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dgm.errors import InputError
from dgm.events.reading.layouts import LAYOUTS, Layout
from dgm.events.reading.options import NeedsOptionError, Options
from dgm.events.reading.sheets import Row, Sheet

_HEADER_WITHIN = 50  # rows
_DATES = (
    ("date", "eventdate", "datetime", "timestamp", "eventtime"),
    ("time", "ts", "unixts", "unixtime", "when", "created", "createdat", "sent", "sentat", "datum", "fecha"),
    ("period", "wave", "step", "t", "day", "week", "month", "quarter", "year"),
)
_DATE_PARTS = (("year", "iyear", "yr"), ("month", "imonth", "mon"), ("day", "iday"))
_SIDES = (
    ("source", "target"),
    ("src", "dst"),
    ("src", "tgt"),
    ("source", "destination"),
    ("from", "to"),
    ("sender", "receiver"),
    ("sender", "recipient"),
    ("origin", "destination"),
    ("actor", "target"),
    ("actor", "recipient"),
    ("caller", "callee"),
    ("ego", "alter"),
    ("subject", "object"),
    ("exporter", "importer"),
    ("actor1", "actor2"),
    ("node1", "node2"),
    ("u", "v"),
    ("i", "j"),
)
_SIDE_SUFFIXES = ("", "id", "name", "node", "nodeid", "actor", "country", "code", "user")
_TYPES = ("type", "eventtype", "kind", "category", "relation")
_DATE_LIKE = re.compile(
    r"\d{1,4}[-/.] ?\d{1,2}[-/.] ?\d{1,4}(?!\.?\d)|^\d{4}-\d\d$|^\d{8,19}(\.\d*)?$|^(1[6-9]|20)\d\d$"
    r"|^(?=.*\d\d)(.*[^a-z])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}([^a-z]|$)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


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


_PLAIN = Layout(name="plain table", date=0, levels={"name": (0, 0)})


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
    while keys and not keys[-1] and not _mostly(".", [" ".join(row.cells[len(keys) - 1 :]) for row in body]):
        keys.pop()  # a separator at the end of each line makes no column
    remarks = "\n".join(" ".join(row.cells) for row in sheet.comments)
    if re.match(r"%\s*bip\b", remarks):
        raise InputError(
            f"{sheet.name} is bipartite: its two columns number different sets of actors, so give each "
            f"its own names"
        )
    width = len(keys) or Counter(len(row.cells) for row in body).most_common(1)[0][0]
    layout = _named_layout(keys) if header else _unnamed_layout(sheet, body)

    def position(wanted: str | int | None, option: str) -> int | None:
        return None if wanted is None else _position(str(wanted), option, keys, width, sheet, header)

    asked = (options.date, options.source, options.target, options.type_column)
    date, source, target, kind = map(position, asked, ("date", "source", "target", "type-column"))
    level = options.level or next(iter(layout.levels))
    if level not in layout.levels:
        raise NeedsOptionError(f"level must be {' or '.join(layout.levels)} for {sheet.name}, not {level!r}")
    guessed = False
    if layout is _PLAIN:
        dates = (date,) if date is not None else _date_columns(sheet, keys, body, width, {source, target})
        source, target, guessed = _actor_columns(sheet, keys, body, width, dates, source, target)
        kind = kind if kind is not None else next((keys.index(name) for name in _TYPES if name in keys), None)
    else:
        own = [position(column, "level") for column in (layout.date, *layout.levels[level])]
        date, source, target = (
            mine if given is None else given for given, mine in zip((date, source, target), own, strict=True)
        )
        assert date is not None and source is not None and target is not None
        dates = (date,)
        if kind is None and (isinstance(layout.type, int) or key(layout.type or "?") in keys):
            kind = position(layout.type, "type-column")
    if len({dates[0], source, target}) < 3:
        raise NeedsOptionError(f"{sheet.name}: --date, --source and --target must be three different columns")
    symmetric = re.search(r"(?im)^(%\s*sym|#\s*undirected)\b", remarks)
    directed = layout.directed and not symmetric if options.undirected is None else not options.undirected
    first_line = header.line + 1 if header else body[0].line
    return Columns(layout, level, header, first_line, width, dates, source, target, kind, directed, guessed)


def key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


def find_header(sheet: Sheet, options: Options) -> Row | None:
    """The last row above the data that names columns; titles and notes may come before it."""
    if sheet.named:
        return sheet.head[0]
    asked = [name for name in (options.date, options.source, options.target) if name]
    known = {key(name) for name in asked if not name.isdigit()} | {name for tier in _DATES for name in tier}
    known |= {side + suffix for pair in _SIDES for side in pair for suffix in _SIDE_SUFFIXES}
    rows = [row for row in sheet.head if sum(map(bool, row.cells)) >= 2]
    # The names may be commented out, as in "# from to time".
    above = [row for row in sheet.comments if row.line < sheet.head[0].line][-1:]
    for row in rows[:_HEADER_WITHIN] + [
        Row(row.line, row.cells[row.cells[0] in ("#", "%") :]) for row in above
    ]:
        keys = [key(cell) for cell in row.cells]
        if _named_layout(keys) is not _PLAIN or (
            len(keys) >= 3 and len(known.intersection(keys)) >= 2 and not _has_value(row)
        ):
            return row
    full = [row for row in rows if sum(map(bool, row.cells)) >= 3]
    wordy = next((at for at, row in enumerate(full) if _has_value(row)), 1)
    return full[wordy - 1] if wordy and full else None


def body_of(sheet: Sheet, header: Row | None) -> list[Row]:
    if header:
        return [row for row in sheet.head if row.line > header.line]
    first = next((at for at, row in enumerate(sheet.head) if len(row.cells) >= 3 and _has_value(row)), 0)
    # Rows just above it that lack only their date are data too, and must be reported.
    while (
        first
        and len(above := sheet.head[first - 1].cells) == len(sheet.head[first].cells)
        and sum(map(bool, above)) >= 2
    ):
        first -= 1
    return sheet.head[first:]


def _has_value(row: Row) -> bool:
    return any(len(cell) < 45 and (_NUMBER.fullmatch(cell) or _DATE_LIKE.search(cell)) for cell in row.cells)


def _named_layout(keys: Sequence[str]) -> Layout:
    for layout in LAYOUTS:
        needed = [layout.date, *next(iter(layout.levels.values()))]
        if all(isinstance(name, str) and key(name) in keys for name in needed):
            return layout
    return _PLAIN


def _unnamed_layout(sheet: Sheet, body: list[Row]) -> Layout:
    def fits(layout: Layout, cells: list[str]) -> bool:
        # Re-saving a file may add an empty column at the end.
        is_wide = not layout.widths or any(
            len(cells) >= width and not any(cells[width:]) for width in layout.widths
        )
        return is_wide and all(
            at <= len(cells) and re.fullmatch(pattern, cells[at - 1]) for at, pattern in layout.patterns
        )

    for layout in LAYOUTS:
        possible = layout.patterns and _begins_with(sheet, layout.comment_sign)
        if possible and sum(fits(layout, row.cells) for row in body) > len(body) / 2:
            return layout
    return _PLAIN


def _begins_with(sheet: Sheet, sign: str) -> bool:
    return not sign or any(row.cells[0].startswith(sign) for row in sheet.comments)


def _position(wanted: str, option: str, keys: list[str], width: int, sheet: Sheet, header: Row | None) -> int:
    if (
        wanted.isdecimal()
        and header
        and wanted in header.cells
        and header.cells.index(wanted) != int(wanted) - 1
    ):
        raise NeedsOptionError(
            f"--{option} {wanted} could be a column's name or its place; name the columns with words"
        )
    if wanted.isdecimal() and 1 <= int(wanted) <= width:
        return int(wanted) - 1
    if header and header.cells.count(wanted) == 1:
        return header.cells.index(wanted)
    if key(wanted) and keys.count(key(wanted)) == 1:
        return keys.index(key(wanted))
    raise NeedsOptionError(
        f"--{option}: {sheet.name} has no single column {wanted!r}; it has {_listing(header, width)}"
    )


def _listing(header: Row | None, width: int) -> str:
    if header is None:
        return f"{width} columns without names, so count them from 1"
    return ", ".join(repr(cell[:40]) for cell in header.cells[:25] if cell) + "…" * (width > 25)


def _values(body: list[Row], column: int) -> list[str]:
    return [row.cells[column] for row in body if column < len(row.cells) and row.cells[column]]


def _mostly(pattern: re.Pattern[str] | str, values: list[str]) -> bool:
    return sum(len(value) < 45 and bool(re.search(pattern, value)) for value in values) > 0.7 * len(values)


def _date_columns(
    sheet: Sheet, keys: list[str], body: list[Row], width: int, taken: set[int | None]
) -> tuple[int, ...]:
    def only(candidates: list[int]) -> int:
        if len(candidates) > 1:
            which = " or ".join(repr(keys[at]) if keys else str(at + 1) for at in candidates[:6])
            raise NeedsOptionError(f"{sheet.name}: the date could be column {which}; choose with --date")
        return candidates[0]

    sides = {side for pair in _SIDES for side in pair} - {"from", "to"}
    free = [at for at in range(width) if at not in taken and not (keys and keys[at] in sides)]
    clocks = [at for at in free if keys and keys[at] == "time" and _mostly(r"^\d\d?:\d\d", _values(body, at))]
    dated = [at for at in free if _mostly(_DATE_LIKE, _values(body, at))]
    for tier in _DATES[:-1]:
        if named := [at for at in free if keys and keys[at] in tier and at not in clocks]:
            return (only(named), *clocks)
    parts = [next((at for at in free if keys and keys[at] in names), None) for names in _DATE_PARTS]
    if None not in parts[:2] and parts[1] not in dated:
        return tuple(at for at in parts if at is not None)
    # Long numbers may as well be ids or amounts, so under a header they need a name that says otherwise.
    hinted = [at for at in dated if keys and re.search("date|time|year", keys[at])]
    spelt = [at for at in dated if not _mostly(r"^[\d.]+$(?<!\.\d\d\d\d)", _values(body, at))]
    counted = [at for at in free if keys and keys[at] in _DATES[-1]]
    if found := sorted({*spelt, *hinted, *counted}) or ([] if keys else dated):
        return (only(found), *clocks)
    if not keys and width == 3 and not _begins_with(sheet, "%") and _is_clock(_values(body, 2)):
        return (2,)
    raise NeedsOptionError(
        f"{sheet.name} has no date column that could be recognised; if one holds dates or period "
        f"numbers, give it with --date"
    )


def _is_clock(values: list[str]) -> bool:
    """Seconds from the start of a study are large and mostly rise from row to row; weights do neither."""
    if len(values) < 3 or not all(map(_NUMBER.fullmatch, values)):
        return False
    numbers = [float(value) for value in values]
    rises = sum(after >= before for before, after in pairwise(numbers))
    return max(numbers) >= 1000 and rises >= 0.8 * (len(numbers) - 1)


def _actor_columns(
    sheet: Sheet,
    keys: list[str],
    body: list[Row],
    width: int,
    dates: tuple[int, ...],
    source: int | None,
    target: int | None,
) -> tuple[int, int, bool]:
    if source is not None and target is not None:
        return source, target, False
    pairs = {
        (one, other)
        for first, second in _SIDES
        for suffix in _SIDE_SUFFIXES
        for one, one_key in enumerate(keys)
        if one_key == first + suffix
        for other, other_key in enumerate(keys)
        if other_key == second + suffix
        and source in (None, one)
        and target in (None, other)
        and not {one, other} & set(dates)
    }
    if len(pairs) == 1:
        return *pairs.pop(), False
    rest = [at for at in range(width) if at not in (*dates, source, target) and _values(body, at)]
    if len(rest) == 1 and (source, target) != (None, None):
        return rest[0] if source is None else source, rest[0] if target is None else target, False
    if not keys and len(rest) == 2 and source is target is None:
        return rest[0], rest[1], True
    raise NeedsOptionError(
        f"{sheet.name}: it is not clear which columns hold the two actors; choose with --source and --target "
        f"(it has {_listing(sheet.head[0] if sheet.named else find_header(sheet, Options()), width)})"
    )
