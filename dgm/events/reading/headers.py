"""Which row names the columns, and which known layout a sheet has."""

import re
from collections.abc import Sequence

from dgm.events.reading.cells import begins_with, has_value, key
from dgm.events.reading.layouts import LAYOUTS, PLAIN, Layout
from dgm.events.reading.options import Options
from dgm.events.reading.sheets import Row, Sheet
from dgm.events.reading.usual_names import DATES, SIDE_SUFFIXES, SIDES

_HEADER_WITHIN = 50  # rows


def find_header(sheet: Sheet, options: Options) -> Row | None:
    """The last row above the data that names columns; titles and notes may come before it."""
    if sheet.named:
        return sheet.head[0]
    asked = [name for name in (options.date, options.source, options.target) if name]
    known = {key(name) for name in asked if not name.isdigit()} | {name for tier in DATES for name in tier}
    known |= {side + suffix for pair in SIDES for side in pair for suffix in SIDE_SUFFIXES}
    rows = [row for row in sheet.head if sum(map(bool, row.cells)) >= 2]
    # The names may be commented out, as in "# from to time".
    above = [row for row in sheet.comments if row.line < sheet.head[0].line][-1:]
    for row in rows[:_HEADER_WITHIN] + [
        Row(row.line, row.cells[1:] if row.cells[0] in ("#", "%") else row.cells) for row in above
    ]:
        keys = [key(cell) for cell in row.cells]
        if named_layout(keys) is not PLAIN or (
            len(keys) >= 3 and len(known.intersection(keys)) >= 2 and not has_value(row)
        ):
            return row
    full = [row for row in rows if sum(map(bool, row.cells)) >= 3]
    wordy = next((at for at, row in enumerate(full) if has_value(row)), 1)
    return full[wordy - 1] if wordy and full else None


def body_of(sheet: Sheet, header: Row | None) -> list[Row]:
    if header:
        return [row for row in sheet.head if row.line > header.line]
    first = next((at for at, row in enumerate(sheet.head) if len(row.cells) >= 3 and has_value(row)), 0)
    # Rows just above it that lack only their date are data too, and must be reported.
    while (
        first
        and len(above := sheet.head[first - 1].cells) == len(sheet.head[first].cells)
        and sum(map(bool, above)) >= 2
    ):
        first -= 1
    return sheet.head[first:]


def named_layout(keys: Sequence[str]) -> Layout:
    for layout in LAYOUTS:
        needed = [layout.date, *next(iter(layout.levels.values()))]
        if all(isinstance(name, str) and key(name) in keys for name in needed):
            return layout
    return PLAIN


def unnamed_layout(sheet: Sheet, body: list[Row]) -> Layout:
    def fits(layout: Layout, cells: list[str]) -> bool:
        # Re-saving a file may add an empty column at the end.
        is_wide = not layout.widths or any(
            len(cells) >= width and not any(cells[width:]) for width in layout.widths
        )
        return is_wide and all(
            at <= len(cells) and re.fullmatch(pattern, cells[at - 1]) for at, pattern in layout.patterns
        )

    for layout in LAYOUTS:
        possible = layout.patterns and begins_with(sheet, layout.comment_sign)
        if possible and sum(fits(layout, row.cells) for row in body) > len(body) / 2:
            return layout
    return PLAIN


def listing(header: Row | None, width: int) -> str:
    if header is None:
        return f"{width} columns without names, so count them from 1"
    return ", ".join(repr(cell[:40]) for cell in header.cells[:25] if cell) + ("…" if width > 25 else "")
